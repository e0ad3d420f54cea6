//! Tests from a model, in the model's own names.

mod code;
mod prose;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use heck::ToSnakeCase;
use serde::Serialize;
use veristate_model::checked::{ObjectId, TransitionId};
use veristate_model::run::Message;
use veristate_read::files::DiskFiles;
use veristate_runs::suite::{self as planned, Action, Item, Reason};

use crate::guard::guarded;
use crate::load::Input;
use crate::narrate::Narrator;
use crate::render::json;
use crate::report::VERSION;
use crate::{Options, Remark, Report, Script, Time, Value, Verdict};

/// How many actions give a test its name.
const NAMED_AFTER: usize = 3;

/// What tests are to cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cover {
    States,
    #[default]
    Transitions,
    /// Two transitions in a row: one into a vertex, and the next out of it.
    Pairs,
}

/// A way to write tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SuiteFormat {
    #[default]
    Text,
    Json,
    Gherkin,
    Pytest,
    Rust,
    GoogleTest,
}

/// The tests of a model.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Suite {
    version: u32,
    /// `Incomplete` if a limit kept something from being covered, or there is no test.
    pub verdict: Verdict,
    pub cover: Cover,
    pub covered: usize,
    pub total: usize,
    pub uncovered: Vec<Uncovered>,
    /// The lines of a diagram that were not understood.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<Remark>,
    /// `ms`, in a model whose durations have units.
    #[serde(skip_serializing_if = "Option::is_none")]
    time_unit: Option<&'static str>,
    tests: Vec<Test>,
    #[serde(skip)]
    name: String,
}

/// A state, a transition or a pair that no test covers.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Uncovered {
    pub subject: String,
    /// `unreachable`, `race`, `unsettled`, `no-test` or `limit`.
    pub reason: &'static str,
    #[serde(flatten)]
    pub remark: Remark,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Test {
    /// Lower-case ASCII letters, digits and underscores.
    name: String,
    start: Step,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Step {
    /// As `--send` spells it.
    #[serde(skip_serializing_if = "Option::is_none")]
    send: Option<String>,
    /// The arrow with no trigger that the signal stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    later: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait: Option<Time>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    assume: BTreeMap<String, bool>,
    outcomes: Vec<Outcome>,
    covers: Vec<String>,
    #[serde(skip)]
    signal: Option<Signal>,
}

#[derive(Clone, Debug)]
struct Signal {
    object: String,
    name: String,
    arguments: Vec<Value>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Outcome {
    active: Vec<String>,
    variables: BTreeMap<String, Value>,
    log: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    assumed_away: bool,
}

/// Plans tests for the one state machine of a file, or the one that [`Options::diagram`] picks.
///
/// # Errors
/// If the file cannot be understood, or the model is ill-formed.
pub fn tests(
    path: impl AsRef<Path>,
    cover: Cover,
    options: &Options,
) -> Result<Suite, Box<Report>> {
    let path = path.as_ref();
    guarded(&path.display().to_string(), || {
        let input = Input::load_named(path, &DiskFiles, options, &Script::default())?;
        let machine = input.machine()?;
        let diagram = &input.diagrams[machine.diagram];
        let narrator = Narrator::new(&machine.model, &input.places, &diagram.invented);
        let wanted = match cover {
            Cover::States => planned::Cover::States,
            Cover::Transitions => planned::Cover::Transitions,
            Cover::Pairs => planned::Cover::Pairs,
        };
        let planned::Suite { tests, total, uncovered } =
            planned::plan(&machine.model, wanted, options.state_limit());
        let is_open = tests.is_empty() || uncovered.iter().any(|it| it.1 == Reason::CutShort);
        let mut names = BTreeSet::new();
        Ok(Suite {
            version: VERSION,
            verdict: if is_open { Verdict::Incomplete } else { Verdict::Pass },
            cover,
            covered: total - uncovered.len(),
            total,
            uncovered: uncovered.iter().map(|&(item, why)| left(&narrator, item, why)).collect(),
            left_out: input.not_understood(diagram),
            time_unit: machine.model.has_units.then_some("ms"),
            tests: tests.iter().map(|steps| test(&narrator, steps, &mut names)).collect(),
            name: diagram.name.clone(),
        })
    })?
}

impl Suite {
    pub fn write(&self, format: SuiteFormat) -> String {
        match format {
            SuiteFormat::Text => prose::text(self),
            SuiteFormat::Json => json::line(self),
            SuiteFormat::Gherkin => prose::gherkin(self),
            SuiteFormat::Pytest => code::write(self, code::Language::Python),
            SuiteFormat::Rust => code::write(self, code::Language::Rust),
            SuiteFormat::GoogleTest => code::write(self, code::Language::Cpp),
        }
    }
}

impl Test {
    fn all_steps(&self) -> impl Iterator<Item = &Step> {
        std::iter::once(&self.start).chain(&self.steps)
    }
}

/// `names` are those of the earlier tests.
fn test(narrator: &Narrator, steps: &[planned::Step], names: &mut BTreeSet<String>) -> Test {
    let mut steps = steps.iter().map(|it| step(narrator, it));
    let start = steps.next().expect("a test has a start");
    let steps: Vec<Step> = steps.collect();
    let actions = steps.iter().take(NAMED_AFTER);
    let words: Vec<&str> =
        actions.map(|it| it.signal.as_ref().map_or("wait", |it| &it.name)).collect();
    let ascii: String = words.join(" ").chars().filter(char::is_ascii).take(60).collect();
    let stem =
        Some(ascii.to_snake_case()).filter(|it| !it.is_empty()).unwrap_or("start".to_owned());
    let mut spellings = std::iter::once(stem.clone()).chain((2..).map(|it| format!("{stem}_{it}")));
    let name = spellings.find(|it| names.insert(it.clone())).expect("some number is free");
    Test { name, start, steps }
}

fn step(narrator: &Narrator, step: &planned::Step) -> Step {
    let model = narrator.model;
    let (sent, wait) = match &step.action {
        Action::Start => (None, None),
        Action::Send(object, message) => (Some((*object, message)), None),
        Action::Wait(length) => (None, narrator.time(*length)),
    };
    let outcome = |outcome: &planned::Outcome| Outcome {
        active: narrator.leaves(&outcome.snapshot),
        variables: narrator.variables(&outcome.snapshot, |_| true),
        log: outcome.log.clone(),
        assumed_away: outcome.assumed_away,
    };
    Step {
        send: sent.map(|(object, it)| narrator.delivery(object, it.event, Some(&it.arguments))),
        later: sent
            .and_then(|(object, it)| narrator.later_arrow(object, it.event))
            .map(String::from),
        wait,
        assume: step.assumed.iter().map(|(&id, &way)| (model.unknowns[id].clone(), way)).collect(),
        outcomes: step.outcomes.iter().map(outcome).collect(),
        covers: step.covers.iter().map(|&item| subject(narrator, item)).collect(),
        signal: sent.map(|(object, message)| signal(narrator, object, message)),
    }
}

fn signal(narrator: &Narrator, object: ObjectId, message: &Message) -> Signal {
    let event = &narrator.model.events[message.event];
    let arguments = event.parameters.iter().zip(&message.arguments);
    Signal {
        object: narrator.model.objects[object].name.clone(),
        name: event.name.clone(),
        arguments: arguments.map(|(it, &value)| narrator.value(&it.ty, value)).collect(),
    }
}

fn subject(narrator: &Narrator, item: Item) -> String {
    let arrow = |id: TransitionId| &narrator.model.transitions[id].subject;
    match item {
        Item::State(state) => narrator.model.vertices[state].subject.clone(),
        Item::Transition(transition) => arrow(transition).clone(),
        Item::Pair(first, second) => format!("{}, then {}", arrow(first), arrow(second)),
    }
}

fn left(narrator: &Narrator, item: Item, reason: Reason) -> Uncovered {
    let (model, places) = (narrator.model, narrator.places);
    let (reason, why) = match reason {
        Reason::Unreachable => ("unreachable", "no run of the model reaches it"),
        Reason::Race => (
            "race",
            "a run reaches it only if a signal comes before the system is at rest, or between the \
             moments that tests wait for",
        ),
        Reason::Unsettled => {
            ("unsettled", "the step to it can end in a violation, or never comes to rest")
        }
        Reason::NoTest => ("no-test", "no test gets there by steps that end well and come to rest"),
        Reason::CutShort => ("limit", "the search for a test was cut short; raise `--max-states`"),
    };
    let (span, first) = match item {
        Item::State(state) => (model.vertices[state].span, None),
        Item::Transition(transition) => (model.transitions[transition].span, None),
        Item::Pair(first, second) => (model.transitions[second].span, Some(first)),
    };
    let subject = subject(narrator, item);
    let related =
        first.map(|it| places.related(model.transitions[it].span, "the first of the pair"));
    let remark = places.remark(span, format!("`{subject}` is not covered: {why}"));
    Uncovered { subject, reason, remark: Remark { related: Vec::from_iter(related), ..remark } }
}
