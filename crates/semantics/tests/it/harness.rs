//! Reads a model, and runs it as `simulate --all` does.

use std::collections::BTreeSet;

use veristate_model::checked::{CheckedModel, ObjectId};
use veristate_model::run::Message;
use veristate_model::{Checked, Settings, Sources, Span, check};
use veristate_read::vsm;
use veristate_semantics::{Step, System, SystemState};

/// A model, and the events to send it.
pub struct Subject {
    pub model: CheckedModel,
    pub deliveries: Vec<(ObjectId, Message)>,
}

/// Where a run came to rest.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rest {
    pub leaves: Vec<String>,
    pub log: Vec<String>,
}

pub fn read(text: &str, sends: &[&str]) -> Subject {
    let mut sources = Sources::default();
    let (file, errors) = vsm::parse(text, sources.add("model.vsm", text));
    assert!(errors.is_empty(), "{errors:?}");
    let delivery = |&send: &&str| {
        vsm::delivery(send, Span::new(sources.add("--send", send), 0..send.len())).unwrap()
    };
    let deliveries = sends.iter().map(delivery).collect();
    let Checked { model, deliveries, diagnostics, .. } =
        check(&file, &Settings { deliveries, ..Settings::default() });
    Subject { model: model.unwrap_or_else(|| panic!("{diagnostics:?}")), deliveries }
}

/// Every way in which the model can come to rest after the events, each sent at rest.
pub fn simulate(text: &str, sends: &[&str]) -> BTreeSet<Rest> {
    let Subject { model, deliveries } = read(text, sends);
    let system = System::new(&model).with_logs().without_environment();
    let after = |step: Step, sent, log: &[String]| {
        (step.outcome.expect("no step is a violation"), sent, [log, &step.story.log].concat())
    };
    let mut pending: Vec<_> =
        steps(&system, None).into_iter().map(|it| after(it, 0, &[])).collect();
    let (mut seen, mut rests) = (BTreeSet::new(), BTreeSet::new());
    while let Some(point) = pending.pop() {
        if !seen.insert(point.clone()) {
            continue;
        }
        let (state, sent, log) = point;
        let steps = steps(&system, Some(&state));
        if !steps.is_empty() {
            pending.extend(steps.into_iter().map(|step| after(step, sent, &log)));
        } else if let Some((object, message)) = deliveries.get(sent) {
            pending.push((system.post(&state, *object, message.clone()).unwrap(), sent + 1, log));
        } else {
            rests.insert(Rest { leaves: leaves(&model, &state), log });
        }
    }
    rests
}

/// The steps of a state, or the initial ones. Each is replayed from its label on the way.
pub fn steps(system: &System, from: Option<&SystemState>) -> Vec<Step> {
    let steps = from.map_or_else(|| system.initial_steps(), |state| system.steps(state));
    for step in &steps {
        let same = |it: &Step| it.outcome == step.outcome && it.story.log == step.story.log;
        assert!(system.replay(from, &step.label).iter().any(same), "no replay of {:?}", step.label);
    }
    steps
}

/// The paths of the active leaf states, sorted.
pub fn leaves(model: &CheckedModel, state: &SystemState) -> Vec<String> {
    let active = state.snapshot().active;
    let leaves =
        active.iter().filter(|&&it| !active.iter().any(|&inner| model.is_inside(inner, it)));
    BTreeSet::from_iter(leaves.map(|&leaf| model.path(leaf))).into_iter().collect()
}

/// The signals and the operation that every small model may use.
const EVENTS: &str = "signal a, b, c, v(k: 0..2)\noperation ask(k: 0..2): 1..3\n";

/// A model of one machine, `M`, with this body.
pub fn machine(body: &str) -> String {
    model(&format!("machine M {{\n{body}\n}}"))
}

pub fn model(items: &str) -> String {
    format!("{EVENTS}{items}\n")
}

/// Each way to come to rest, as its log and its leaf states: `exit effect -> M.B`.
pub fn runs(text: &str, sends: &[&str]) -> Vec<String> {
    let show = |Rest { leaves, log }| [log, vec!["->".to_owned()], leaves].concat().join(" ");
    BTreeSet::from_iter(simulate(text, sends).into_iter().map(show)).into_iter().collect()
}
