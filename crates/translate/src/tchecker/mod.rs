//! Timed automata, for TChecker: a process for each object, and a label for each requirement.
//!
//! TChecker has no urgent edges, so every step is taken together with a scheduler. After each, the
//! scheduler *settles*: the observer reads the new state, and time may pass only if no step holds it
//! still. No constraint on a clock is strict, so a run stays one when its times are rounded down.

mod actors;
mod clocks;
mod expression;
mod observer;
mod process;
mod scheduler;

use std::collections::BTreeSet;

use indexmap::IndexSet;
use veristate_ir::commands::{Command, Commands, TermId};
use veristate_ir::{ClockId, Role};
use veristate_model::Diagnostic;
use veristate_model::arena::IdMap;
use veristate_model::checked::Value;
use veristate_model::map::{Datum, Entry, MapBack, Meaning};

use self::clocks::Clock;
use self::expression::Code;
pub use self::observer::Question;
use self::process::Process;
use crate::automata::{TooLarge, automata};
use crate::frame::Frame;
use crate::lines::{Lines, wrapped};
use crate::names::Names;
use crate::vocabulary::{Symbols, Vocabulary};
use crate::{Refusal, Source, Translation};

const KEYWORDS: &str = "clock edge event int location process sync system \
    if then else end while do local nop";

/// What the scheduler and the observer call their variables and events.
const OWN_NAMES: &str = "scheduler observer status stopwatch paused \
    step settle pause stay start place pick switch alarm violation";

/// TChecker may be built to compute with 32 bits.
const RANGE: (Value, Value) = (-(i32::MAX as Value), i32::MAX as Value);

/// The longest duration. A bound of a zone gives up one of those bits, and two bounds are added.
const LONGEST: Value = 500_000_000;

/// The value of `status` before the start. Those of the violations follow it.
const STARTING: Value = 1;

struct Writer<'a> {
    frame: Frame<'a>,
    vocabulary: Vocabulary,
    code: Code,
    clocks: IdMap<ClockId, Clock>,
    /// The checks that a step can break.
    violations: Vec<&'static str>,
    /// The observer also reads a state when time begins to pass in it.
    has_pauses: bool,
    /// It also reads one in which a run stays for ever.
    has_stays: bool,
    /// The events that are taken together.
    meetings: Vec<Vec<String>>,
    map: MapBack,
}

/// # Errors
/// If the model has a step that is no command, or numbers or automata too large for TChecker.
pub fn tchecker(source: Source) -> Result<Translation, Refusal> {
    let mut frame = Frame::new(source, "TChecker")?;
    let commands = frame.commands()?;
    let all_terms = commands.start.iter().chain(&commands.steps).flat_map(Command::terms);
    let answers = frame.predicates.conditions.values().flat_map(|it| [it.holds, it.fails]);
    frame.check_range(Vec::from_iter(all_terms.chain(answers)), RANGE)?;
    clocks::check_durations(&frame)?;
    let mut writer = Writer::new(frame);
    let text = writer.text(&commands).ok_or_else(|| {
        let message = "the automata are too large to be written in TChecker, which has an edge \
            for each value of a choice, and no functions";
        let hint = "give `any` a narrower type, shorten the pools, or export `--to uppaal`";
        Diagnostic::error(source.span, message).with_hint(hint)
    })?;
    Ok(writer.frame.finish(text, writer.map))
}

impl<'a> Writer<'a> {
    fn new(frame: Frame<'a>) -> Self {
        let names = Names::new(&format!("{KEYWORDS} {OWN_NAMES}"), '_');
        let mut vocabulary = Vocabulary::new(&frame, names, Symbols::Shared);
        // Values are numbers here, so their symbols take no name away.
        vocabulary.names = Names::new(&format!("{KEYWORDS} {OWN_NAMES}"), '_');
        vocabulary.slots.values().for_each(|name| _ = vocabulary.names.fresh(name));
        Self {
            map: vocabulary.map(&frame, true),
            code: Code::new(vocabulary.slots.clone()),
            frame,
            vocabulary,
            clocks: IdMap::default(),
            violations: Vec::new(),
            has_pauses: false,
            has_stays: false,
            meetings: Vec::new(),
        }
    }

    /// `None` if it would be too long.
    fn text(&mut self, commands: &Commands) -> Option<String> {
        let Frame { model, program, terms, .. } = &mut self.frame;
        let automata = automata(model, program, commands, terms).map_err(|TooLarge(_)| ()).ok()?;
        let steps = automata.iter().flat_map(|it| &it.edges).map(|it| &it.command);
        let failures = steps.chain(&commands.start).filter_map(|it| it.outcome.as_ref().err());
        self.violations = BTreeSet::from_iter(failures.map(|it| it.check())).into_iter().collect();
        self.clocks = self.name_clocks(&automata);
        let initial = self.frame.initial_state(commands);
        let mut processes: Vec<Process> =
            automata.iter().map(|it| self.actor(it)).collect::<Option<_>>()?;
        let placed = automata.iter().zip(&processes).filter(|(it, _)| it.initial != 1);
        let placed = Vec::from_iter(placed.map(|(_, process)| process.name.clone()));
        processes.extend(self.keepers()?);
        let (observer, questions) = self.observer()?;
        let start = if initial.is_some() { &[][..] } else { &commands.start };
        processes.extend([self.scheduler(start, &placed)?, observer]);

        let mut out = Lines::default();
        out.lines(self.header(&questions).iter().map(|line| format!("# {line}")));
        out.gap();
        out.line(format!("system:{}", Names::new(KEYWORDS, '_').fresh(&self.frame.stem())));
        out.gap();
        self.declare_variables(&mut out, initial);
        out.gap();
        let events = IndexSet::<_>::from_iter(processes.iter().flat_map(Process::events));
        let met = self.meetings.iter().flatten().filter_map(|it| Some(it.split_once('@')?.1));
        let events = IndexSet::<_>::from_iter(events.into_iter().chain(met));
        out.lines(events.iter().map(|event| format!("event:{event}")));
        processes.iter().for_each(|process| process.write(&mut out));
        out.gap();
        out.lines(self.meetings.iter().map(|parties| format!("sync:{}", parties.join(":"))));
        out.gap();
        out.lines(self.map.lines(self.frame.model).iter().map(|line| format!("# {line}")));
        Some(out.finish())
    }

    fn header(&self, questions: &[String]) -> Vec<String> {
        let file = format!("{}.tck", self.frame.stem());
        let mut lines = vec![
            self.frame.title("TChecker"),
            String::new(),
            format!("  tck-reach -a covreach -C concrete -l LABEL {file}"),
        ];
        lines.extend(
            self.map
                .entries
                .iter()
                .any(|it| self.asks_for_a_cycle(it))
                .then(|| format!("  tck-liveness -a couvscc -C symbolic -l LABEL {file}")),
        );
        lines.extend([String::new(), "The labels:".to_owned()]);
        lines.extend(questions.iter().map(|line| format!("  {line}")));
        lines.push(String::new());
        lines.push("No other built-in check is stated.".to_owned());
        lines.extend(self.frame.model.has_units.then(|| "Time counts in milliseconds.".to_owned()));
        lines.extend(self.frame.omissions());
        lines
    }

    fn declare_variables(&mut self, out: &mut Lines, initial: Option<Vec<Value>>) {
        let has_start = initial.is_none();
        let values = initial.unwrap_or_else(|| self.frame.program.blank());
        let legend = |words: Vec<String>| {
            let numbered = words.iter().enumerate().map(|(value, word)| format!("{value} {word}"));
            format!("# {}", wrapped(numbered, ", ", "# "))
        };
        let mut last = None;
        for id in self.frame.stored().into_iter().chain(self.frame.observed()) {
            let (slot, symbols) = (&self.frame.program.slots[id], self.vocabulary.symbols(id));
            let is_next_place = matches!(slot.role, Role::Queued(_)) && last == symbols;
            out.lines(symbols.filter(|_| !is_next_place).map(|it| legend(it.to_vec())));
            let (name, value) = (&self.vocabulary.slots[id], values[id.0 as usize]);
            out.line(format!("int:1:{}:{}:{value}:{name}", slot.low, slot.high));
            last = symbols;
        }
        if has_start || !self.violations.is_empty() {
            let words = ["in a state of the model", "starting"].iter().chain(&self.violations);
            out.line(legend(words.map(|&it| it.to_owned()).collect()));
            let last = STARTING + self.violations.len() as Value;
            out.line(format!("int:1:0:{last}:{}:status", Value::from(has_start)));
            let broken = self.violations.iter().map(|&it| Meaning::Violation(Some(it.to_owned())));
            let meanings = (STARTING..).zip([Meaning::Start].into_iter().chain(broken));
            self.map.entries.extend(meanings.map(|(value, meaning)| Entry::When {
                variable: "status".to_owned(),
                value: Datum::Number(value),
                meaning,
            }));
        }
        let keepers = self.clocks.values().filter_map(|it| it.keeper.as_ref());
        out.lines(keepers.map(|it| format!("int:1:0:1:0:{}", it.flag)));
        out.gap();
        out.lines(self.clocks.values().map(|it| format!("clock:1:{}", it.name)));
        out.line("clock:1:stopwatch");
        out.lines(self.has_pauses.then_some("clock:1:paused"));
    }

    /// The parts of a guard that says `term` is true.
    fn guard(&mut self, term: TermId) -> Option<Vec<String>> {
        self.code.guard(&self.frame.terms, term)
    }

    /// The processes take these events together, each as `process@event`.
    fn meet(&mut self, parties: impl IntoIterator<Item = String>) {
        let parties = Vec::from_iter(parties);
        if parties.len() > 1 && !self.meetings.contains(&parties) {
            self.meetings.push(parties);
        }
    }
}

/// The label, and the name of each location, that stand for a violation of a built-in check.
fn label_of(check: &str) -> String {
    check.replace('-', "_")
}
