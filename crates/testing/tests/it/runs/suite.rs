//! Each test is replayed as `simulate --send` would, and what it leaves uncovered is searched for.

use std::collections::BTreeSet;

use veristate_model::Span;
use veristate_model::checked::{CheckedModel, Value};
use veristate_model::run::{Fact, Snapshot};
use veristate_runs::suite::{Action, Cover, Item, Reason, Test, plan};
use veristate_semantics::{Step, System, SystemState};

/// A state or a transition as drawn, and whether it is a state.
type Drawn = (bool, Span, String);

#[test]
fn replay_confirms_the_outcomes_and_the_coverage() {
    let (mut steps, mut searched) = (0, 0);
    for (seed, text, mut model) in super::models(9) {
        let cover = [Cover::Transitions, Cover::States, Cover::Pairs][seed as usize % 3];
        let suite = plan(&model, cover, 60);
        model.environment.values_mut().for_each(|stimulus| stimulus.every = None);
        let claimed: BTreeSet<_> = suite.tests.iter().flatten().flat_map(|it| &it.covers).collect();
        assert_eq!(claimed.len() + suite.uncovered.len(), suite.total, "{text}");
        for test in &suite.tests {
            replay(&model, test, &text);
            steps += test.len();
        }
        let is_plain = cover != Cover::Pairs && !model.has_time();
        let Some(by_any_run) = reachable(&model).filter(|_| is_plain) else { continue };
        model.options.patient = true;
        let at_rest = reachable(&model).expect("these runs are among the others");
        for &(item, reason) in &suite.uncovered {
            let drawn = drawn(&model, item).remove(0);
            let found = (by_any_run.contains(&drawn), at_rest.contains(&drawn));
            match reason {
                Reason::Unreachable => assert_eq!(found, (false, false), "{drawn:?} in {text}"),
                Reason::Race => assert_eq!(found, (true, false), "{drawn:?} in {text}"),
                _ => {}
            }
        }
        searched += 1;
    }
    println!("{steps} steps were replayed, and {searched} models searched");
    assert!(steps > 50 && searched > 0, "{steps} steps, {searched} searches");
}

fn drawn(model: &CheckedModel, item: Item) -> Vec<Drawn> {
    match item {
        Item::State(id) => {
            vec![(true, model.vertices[id].span, model.vertices[id].subject.clone())]
        }
        Item::Transition(id) => {
            vec![(false, model.transitions[id].span, model.transitions[id].subject.clone())]
        }
        Item::Pair(first, second) => {
            [second, first].map(|it| drawn(model, Item::Transition(it))).concat()
        }
    }
}

fn met(model: &CheckedModel, step: &Step) -> BTreeSet<Drawn> {
    let items = step.facts.iter().filter_map(|fact| match *fact {
        Fact::Entered(state) => Some(Item::State(state)),
        _ => None,
    });
    let fired = step.story.fired.iter().filter(|_| step.outcome.is_ok());
    items.chain(fired.map(|&it| Item::Transition(it))).flat_map(|it| drawn(model, it)).collect()
}

/// All that any run meets, unless the model is large.
fn reachable(model: &CheckedModel) -> Option<BTreeSet<Drawn>> {
    let system = System::new(model).watching_transitions();
    let (mut pending, mut states, mut all) =
        (system.initial_steps(), BTreeSet::new(), BTreeSet::new());
    while let Some(step) = pending.pop() {
        all.extend(met(model, &step));
        if let Ok(state) = step.outcome
            && states.insert(state.clone())
        {
            pending.extend(system.steps(&state));
        }
        if states.len() > 200 {
            return None;
        }
    }
    Some(all)
}

/// A run within one step of a test.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    state: SystemState,
    time_left: Value,
    log: Vec<String>,
    /// What it has met of that which the step claims.
    met: BTreeSet<Drawn>,
}

fn replay(model: &CheckedModel, test: &Test, text: &str) {
    let system = System::new(model).with_logs().watching_transitions().without_environment();
    let mut states: BTreeSet<SystemState> = BTreeSet::new();
    for (number, step) in test.iter().enumerate() {
        let claimed: BTreeSet<_> =
            step.covers.iter().map(|&it| drawn(model, it).remove(0)).collect();
        let after = |log: &[String], before: &BTreeSet<Drawn>, time_left, step: Step| {
            let met = before | &(&met(model, &step) & &claimed);
            Some(Run {
                state: step.outcome.ok()?,
                time_left,
                log: [log, &step.story.log].concat(),
                met,
            })
        };
        let fresh = |state, time_left| Run { state, time_left, log: Vec::new(), met: [].into() };
        let mut pending: Vec<Run> = match &step.action {
            Action::Start => system
                .initial_steps()
                .into_iter()
                .filter_map(|it| after(&[], &[].into(), 0, it))
                .collect(),
            Action::Send(object, message) => (states.iter())
                .filter_map(|it| Some(fresh(system.post(it, *object, message.clone()).ok()?, 0)))
                .collect(),
            Action::Wait(length) => states.iter().map(|it| fresh(it.clone(), *length)).collect(),
        };
        let (mut seen, mut resting) = (BTreeSet::new(), Vec::new());
        while let Some(run) = pending.pop() {
            if !seen.insert(run.clone()) {
                continue;
            }
            let steps = system.steps(&run.state).into_iter();
            pending.extend(steps.filter_map(|it| after(&run.log, &run.met, run.time_left, it)));
            match system.advance(&run.state, 1) {
                Some(_) if run.time_left == 0 => resting.push(run),
                Some(state) => pending.push(Run { state, time_left: run.time_left - 1, ..run }),
                None => {}
            }
        }
        let shown = |run: &Run| {
            (Snapshot { pools: Default::default(), ..run.state.snapshot() }, run.log.clone())
        };
        let listed =
            Vec::from_iter(step.outcomes.iter().map(|it| (it.snapshot.clone(), it.log.clone())));
        let found = BTreeSet::from_iter(resting.iter().map(shown));
        assert_eq!(found, BTreeSet::from_iter(listed.clone()), "step {number} of {test:?}\n{text}");
        resting.retain(|run| shown(run) == listed[0]);
        assert!(resting.iter().any(|run| run.met == claimed), "step {number} of {test:?}\n{text}");
        assert!(!step.outcomes[0].assumed_away, "step {number} of {test:?}\n{text}");
        states = resting.into_iter().map(|run| run.state).collect();
    }
}
