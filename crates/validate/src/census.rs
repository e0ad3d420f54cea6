//! Holds the states that an outside tool has listed to those of the model.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use veristate_model::checked::Value;
use veristate_model::map::View;
use veristate_semantics::{Step, System, SystemState};

use crate::{Difference, Look, MOST_STATES, Run, TimedStep};

#[derive(Clone, Debug)]
pub enum Census {
    Same,
    /// The shortest run to a state of the model that is not listed.
    Lacks(Box<Difference>),
    /// The position of a listed state that the model lacks.
    Extra(usize),
    /// The first [`MOST_TIMED_STATES`] are listed, and the model has more.
    SameSoFar,
    Unknown,
}

/// How many states of a model with time are looked at. Each value of its timers makes another.
pub const MOST_TIMED_STATES: usize = 50_000;

/// Each state of the model, and how it was first reached.
type Reached = IndexMap<Option<SystemState>, Arrival>;

struct Arrival {
    from: usize,
    /// `None` for a wait.
    step: Option<Step>,
    time: Value,
}

/// Compares by what the map shows of a state. The extra states among `listed` do not count.
pub fn census(system: &System, listed: &[View], go_on: &dyn Fn() -> bool) -> Census {
    let known: BTreeSet<_> = listed.iter().collect();
    let (unit, is_timed) = (system.model().time_unit().max(1), system.model().has_time());
    let mut reached = Reached::from([(None, Arrival { from: 0, step: None, time: 0 })]);
    let (mut shown, mut at) = (BTreeSet::new(), 0);
    while let Some((state, &Arrival { time, .. })) = reached.get_index(at) {
        if is_timed && at > MOST_TIMED_STATES {
            return Census::SameSoFar;
        }
        let steps = system.steps_while(state.as_ref(), &mut || go_on());
        let Some(steps) = steps.filter(|_| go_on() && reached.len() <= MOST_STATES) else {
            return Census::Unknown;
        };
        let waits = state.as_ref().map(|state| waits(system, state, unit)).unwrap_or_default();
        for step in steps {
            let Ok(state) = step.outcome.clone() else { continue };
            let view = View::State(state.snapshot());
            if !known.contains(&view) {
                let look = Look::Step(state.snapshot(), Vec::new());
                let only_model = Some((Some(TimedStep { step, time }), look));
                return Census::Lacks(Box::new(Difference {
                    run: run_to(&reached, at),
                    only_model,
                    only_text: None,
                }));
            }
            shown.insert(view);
            reached.entry(Some(state)).or_insert(Arrival { from: at, step: Some(step), time });
        }
        for (length, later) in waits {
            reached.entry(Some(later)).or_insert(Arrival {
                from: at,
                step: None,
                time: time + length,
            });
        }
        at += 1;
    }
    let is_extra =
        |view: &View| matches!(view, View::State(_) | View::Unfit(_)) && !shown.contains(view);
    listed.iter().position(is_extra).map_or(Census::Same, Census::Extra)
}

/// The shortest wait, and the longest, so that what lies behind a long timer is met early.
fn waits(system: &System, state: &SystemState, unit: Value) -> Vec<(Value, SystemState)> {
    if state.timers().is_empty() {
        return Vec::new();
    }
    let longest = system.longest_delay(state).filter(|&it| it > 0);
    let lengths = longest.into_iter().flat_map(|longest| [longest, unit]);
    lengths.filter_map(|length| Some((length, system.advance(state, length)?))).collect()
}

fn run_to(reached: &Reached, end: usize) -> Run {
    let back = std::iter::successors(Some(end), |&at| (at > 0).then(|| reached[at].from));
    let step =
        |at: usize| Some(TimedStep { step: reached[at].step.clone()?, time: reached[at].time });
    let mut steps: Vec<_> = back.filter_map(step).collect();
    steps.reverse();
    Run { steps, time: reached[end].time }
}
