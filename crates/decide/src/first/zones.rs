//! The first pass of a model with timers: a search of zones.

use std::time::Instant;

use veristate_search::States;
use veristate_zones::explore;

use super::{Pass, summary};
use crate::engine::{Cast, Goals, Telling};
use crate::reduce::{MergedSystem, Merger};
use crate::shown::{choose, is_error, with_grace, with_runs};
use crate::trace::Tracer;
use crate::{Context, Error};

pub(super) fn exhaustive(context: &Context, goals: &Goals) -> Result<Pass, Error> {
    let began = Instant::now();
    let (merger, system) = (Merger::new(context), context.backend.timed(Telling::Goals(goals)));
    let merged = MergedSystem { merger: &merger, system: &*system };
    let is_error = |id| context.has_failed || is_error(context, goals.goal(id));
    let found = explore(&merged, &context.limits, context.settings.after_error, &is_error);
    let met = merger.sightings(goals, &found.pass, |_| true);
    let chosen = choose(context, met.iter().map(|(&goal, at)| (at.depth(), goal)).collect(), false);

    let mut tracer = Tracer::new(context, with_grace(context.limits, began));
    let shown = with_runs(
        chosen,
        |_| true,
        |goal| match met[&goal].witness {
            Some((id, _)) => {
                let course = merger.real_course(&mut tracer, &found.path(id), &met[&goal].swaps)?;
                tracer.run_by(goal, &course.states, |at, step| course.fits(at, step))
            }
            None => tracer.run_to(goal, &States::new(1)),
        },
    )?;
    let (cast, is_complete) = (Cast::of(context.model), found.pass.stopped.is_none());
    Ok(Pass {
        search: summary(context, &found.pass, &tracer, merger.used().collect()),
        least_states: found.pass.states,
        may_complete_for_ever: is_complete && found.may_go_round(|_, group| cast.completes(group)),
        may_lock_time: is_complete && found.has_trap(|_, group| cast.is_instant(group)),
        ignores_clocks: is_complete && found.ignores_clocks(),
        met: met.into_keys().collect(),
        shown,
    })
}
