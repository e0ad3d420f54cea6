//! Finds the model's run for one that an outside tool has shown.

use indexmap::IndexMap;
use veristate_model::checked::Value;
use veristate_model::map::View;
use veristate_semantics::{Step, System, SystemState};

use crate::{MOST_STATES, Run, TimedStep};

/// How many views a run has passed and its state, with the point before it and the step from there.
type Points = IndexMap<(usize, Option<SystemState>), (usize, Option<Step>)>;

/// What a tool has said of the steps between its views.
#[derive(Clone, Debug, Default)]
pub enum Pace {
    /// Time passes as needed, and a view that repeats the one before need take no step.
    #[default]
    Loose,
    /// Time passes as needed.
    Stepwise,
    /// The time of each view and, if there is one more, that until which the run then waits.
    Timed(Vec<Value>),
}

/// A run of the model whose steps lead to these views in turn, and for each view how many steps it
/// has taken by then. An extra state takes no step.
///
/// # Errors
/// The position of the first view that no run leads to. It is past them all if the last wait is too
/// long, or if the search was cut short.
pub fn follow(
    system: &System,
    views: &[View],
    pace: &Pace,
    go_on: &dyn Fn() -> bool,
) -> Result<(Run, Vec<usize>), usize> {
    let unit = system.model().time_unit().max(1);
    let mut points = Points::from([((0, None), (0, None))]);
    let mut at = 0;
    while let Some(((passed, state), (_, last))) = points.get_index(at) {
        let (passed, state) = (*passed, state.clone());
        let has_failed = last.as_ref().is_some_and(|step| step.outcome.is_err());
        if points.len() > MOST_STATES || !go_on() {
            return Err(views.len());
        }
        let state = match (state, pace.wait_before(passed)) {
            (Some(state), wait @ 1..) => match system.advance(&state, wait) {
                None => {
                    at += 1;
                    continue;
                }
                later => later,
            },
            (state, _) => state,
        };
        let Some(view) = views.get(passed) else { return Ok(run_to(&points, at, unit, pace)) };
        let is_over = has_failed || state.is_none() && views[..passed].iter().any(is_violation);
        let steps = match view {
            View::State(_) | View::Violation(_) if !is_over => {
                system.steps_while(state.as_ref(), &mut || go_on()).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        for step in steps.into_iter().filter(|step| leads_to(step, view)) {
            points.entry((passed + 1, step.outcome.clone().ok())).or_insert((at, Some(step)));
        }
        let may_repeat = matches!(pace, Pace::Loose) && views[..passed].last() == Some(view);
        if matches!(view, View::Start | View::Between) || may_repeat {
            points.entry((passed + 1, state.clone())).or_insert((at, None));
        }
        let free = state.filter(|_| !matches!(pace, Pace::Timed(_)));
        if let Some(later) = free.and_then(|state| system.advance(&state, unit)) {
            points.entry((passed, Some(later))).or_insert((at, None));
        }
        at += 1;
    }
    Err(points.keys().map(|(passed, _)| *passed).max().unwrap_or(0))
}

impl Pace {
    fn wait_before(&self, view: usize) -> Value {
        match self {
            Pace::Timed(times) if (1..times.len()).contains(&view) => times[view] - times[view - 1],
            _ => 0,
        }
    }
}

fn is_violation(view: &View) -> bool {
    matches!(view, View::Violation(_))
}

fn leads_to(step: &Step, view: &View) -> bool {
    match (&step.outcome, view) {
        (Ok(state), View::State(snapshot)) => state.snapshot() == *snapshot,
        (Err(stop), View::Violation(check)) => {
            check.as_ref().is_none_or(|check| check == stop.violation.check())
        }
        _ => false,
    }
}

fn run_to(points: &Points, end: usize, unit: Value, pace: &Pace) -> (Run, Vec<usize>) {
    let back = std::iter::successors(Some(end), |&at| Some(points[at].0));
    let way: Vec<usize> = back.take_while(|&at| at > 0).collect();
    let (mut run, mut taken) = (Run::default(), Vec::new());
    for at in way.into_iter().rev() {
        let ((passed, _), (_, step)) = points.get_index(at).expect("the way has only known points");
        run.time += pace.wait_before(taken.len());
        run.steps.extend(step.clone().map(|step| TimedStep { step, time: run.time }));
        match *passed > taken.len() {
            true => taken.push(run.steps.len()),
            false => run.time += unit,
        }
    }
    run.time += pace.wait_before(taken.len());
    (run, taken)
}
