//! Holds the states that an outside tool has listed to those of the model.

use std::collections::BTreeSet;

use indexmap::IndexMap;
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
    Unknown,
}

/// Each state of an untimed model, with the one before it and the step from there.
type Reached = IndexMap<Option<SystemState>, (usize, Option<Step>)>;

/// Compares by what the map shows of a state. The extra states among `listed` do not count.
pub fn census(system: &System, listed: &[View], go_on: &dyn Fn() -> bool) -> Census {
    let known: BTreeSet<_> = listed.iter().collect();
    let (mut reached, mut shown) = (Reached::from([(None, (0, None))]), BTreeSet::new());
    let mut at = 0;
    while let Some((state, _)) = reached.get_index(at) {
        let steps = system.steps_while(state.as_ref(), &mut || go_on());
        let Some(steps) = steps.filter(|_| go_on() && reached.len() <= MOST_STATES) else {
            return Census::Unknown;
        };
        for step in steps {
            let Ok(state) = step.outcome.clone() else { continue };
            let view = View::State(state.snapshot());
            if !known.contains(&view) {
                let look = Look::Step(state.snapshot(), Vec::new());
                let only_model = Some((Some(TimedStep { step, time: 0 }), look));
                return Census::Lacks(Box::new(Difference {
                    run: run_to(&reached, at),
                    only_model,
                    only_text: None,
                }));
            }
            shown.insert(view);
            reached.entry(Some(state)).or_insert((at, Some(step)));
        }
        at += 1;
    }
    let is_extra =
        |view: &View| matches!(view, View::State(_) | View::Unfit(_)) && !shown.contains(view);
    listed.iter().position(is_extra).map_or(Census::Same, Census::Extra)
}

fn run_to(reached: &Reached, end: usize) -> Run {
    let back = std::iter::successors(Some(end), |&at| Some(reached[at].0));
    let steps = back.map_while(|at| reached[at].1.clone());
    let mut steps: Vec<_> = steps.map(|step| TimedStep { step, time: 0 }).collect();
    steps.reverse();
    Run { steps, time: 0 }
}
