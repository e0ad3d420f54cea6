//! Which of the goals that were met are reported, and which of them get a run.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use veristate_search::Limits;

use crate::conditions::Purpose;
use crate::engine::Goal;
use crate::replay::Run;
use crate::trace::Halt;
use crate::{Context, Error, blame};

/// How many steps the runs of all warnings may have together.
const STEPS_FOR_WARNINGS: u64 = 50_000;
/// The least time that is left for finding runs after a search was cut short.
const GRACE: Duration = Duration::from_secs(2);

/// Of the goals that were met at these depths, those to report, and whether each gets its run.
pub(crate) fn choose(
    context: &Context,
    mut met: Vec<(u64, Goal)>,
    is_large: bool,
) -> Vec<(Goal, bool)> {
    met.sort_unstable();
    let mut keys = HashSet::new();
    met.retain(|&(_, goal)| is_reported(context, goal) && keys.insert(blame::key(context, goal)));
    let needs_run = |goal| needs_run(context, goal);
    // A large model is searched again only as deep as these need.
    let deepest = met.iter().rfind(|(_, goal)| needs_run(*goal)).map_or(0, |(depth, _)| *depth);
    let mut steps = 0;
    let mut may_have_run = |depth| {
        steps += depth;
        steps <= STEPS_FOR_WARNINGS && (!is_large || depth <= deepest)
    };
    met.into_iter().map(|(depth, goal)| (goal, needs_run(goal) || may_have_run(depth))).collect()
}

pub(crate) fn is_error(context: &Context, goal: Goal) -> bool {
    goal.breaks(context.conditions).is_some_and(|check| context.settings.is_error(check))
}

pub(crate) fn is_reported(context: &Context, goal: Goal) -> bool {
    match goal.breaks(context.conditions) {
        Some(check) => context.settings.wants(check),
        None => is_proof(context, goal),
    }
}

pub(crate) fn needs_run(context: &Context, goal: Goal) -> bool {
    is_error(context, goal) || is_proof(context, goal)
}

/// Whether the goal shows that a `reachable` holds.
fn is_proof(context: &Context, goal: Goal) -> bool {
    matches!(goal, Goal::Condition(index) if matches!(context.conditions[index].purpose, Purpose::Aim(_)))
}

/// A goal whose run is lost to a limit is reported without one.
pub(crate) fn with_runs(
    chosen: Vec<(Goal, bool)>,
    is_shortest: impl Fn(Goal) -> bool,
    mut run_to: impl FnMut(Goal) -> Result<Run, Halt>,
) -> Result<Vec<(Goal, Option<Run>)>, Error> {
    let mut run = |goal| -> Result<Run, Halt> {
        let mut run = run_to(goal)?;
        run.trace.shortest = is_shortest(goal);
        Ok(run)
    };
    let with_run =
        |(goal, gets_run)| Ok((goal, if gets_run { Halt::split(run(goal))?.ok() } else { None }));
    chosen.into_iter().map(with_run).collect()
}

/// Once the time is up or the search is interrupted, runs still get a part of the time it took.
pub(crate) fn with_grace(limits: Limits<'_>, began: Instant) -> Limits<'_> {
    let end = Instant::now() + GRACE.max(began.elapsed() / 4);
    match limits.check_time() {
        Ok(()) => Limits { deadline: limits.deadline.map(|it| it.max(end)), ..limits },
        Err(_) => Limits { deadline: Some(end), interrupt: None, ..limits },
    }
}
