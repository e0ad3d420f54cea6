//! `within` and `not before`: a search of zones for each, and if it fails, the bound that would hold.

use std::collections::BTreeMap;

use veristate_model::checked::{Requirement, RequirementId, Value};
use veristate_search::Stop;
use veristate_zones::{ENDLESS, Exploration, Timetable, explore};

use super::times::set_times;
use super::watched::{ALARM, READING, Watched, is_running};
use super::watcher::Watcher;
use crate::conditions::Purpose;
use crate::engine::{Cast, Telling};
use crate::reduce::{MergedSystem, Merger};
use crate::trace::{Halt, Tracer};
use crate::{
    AfterError, Check, Context, Defect, Error, Status, Subject, TightBound, Trace, Undecided,
    Violated,
};

/// After a complete first pass: adds the status of each such requirement that is wanted.
pub(crate) fn decide_bounded(
    context: &Context,
    statuses: &mut BTreeMap<RequirementId, Status>,
) -> Result<(), Error> {
    let fails_fast = context.settings.after_error == AfterError::FailFast;
    for (id, requirement) in context.model.requirements.iter() {
        if requirement.property.bound().is_some() && context.settings.wants(Check::Requirement(id))
        {
            let has_failed = statuses.values().any(|it| matches!(it, Status::Violated(_)));
            let status = match fails_fast && has_failed {
                true => Err(Stop::Error),
                false => Halt::split(status(context, id, requirement))?,
            };
            let unknown = |stop: Stop| Status::Unknown(Undecided::CutShort(stop.into()));
            statuses.insert(id, status.unwrap_or_else(unknown));
        }
    }
    Ok(())
}

fn status(context: &Context, id: RequirementId, requirement: &Requirement) -> Result<Status, Halt> {
    let (watcher, horizon) = Watcher::of(&requirement.property).expect("it has a bound");
    let is_own = |&at: &usize| context.conditions[at].purpose == Purpose::Proposition(id);
    let conditions: Vec<usize> = (0..context.conditions.len()).filter(is_own).collect();
    let merger = Merger::keeping(context, &conditions);
    let lettered = context.backend.timed(Telling::Letters(&conditions));
    let system = &MergedSystem { merger: &merger, system: &*lettered };
    let watched = Watched { system, stay: Cast::of(context.model).stay(), watcher, horizon };

    let found = explore(&watched, &context.limits, AfterError::FailFast, &|goal| goal == ALARM);
    let run = match found.pass.stopped {
        _ if found.pass.raised.contains_key(&ALARM) => {
            Some(run(context, &merger, watched, &found)?)
        }
        Some(stop) => return Err(stop.into()),
        None => None,
    };
    drop(found);
    let (trace, since) = run.unzip();
    if trace.is_some() == (watcher == Watcher::Reach) {
        return Ok(Status::Holds(trace));
    }
    let tight = tight_bound(context, watched).unwrap_or(TightBound::Unknown);
    let (defect, subject) = (Defect::Untimely { since, tight }, Subject::Requirement(id));
    Ok(Status::Violated(Violated { defect, subject, span: requirement.span, trace }))
}

/// The run that sets off the alarm, and the time from which its stopwatch counts.
fn run(
    context: &Context,
    merger: &Merger,
    watched: Watched,
    found: &Exploration,
) -> Result<(Trace, Value), Halt> {
    let (path, since) = watched.unwatched(found.path(ALARM));
    let mut tracer = Tracer::new(context, context.limits);
    let course = merger.real_course(&mut tracer, &path, &Vec::new())?;
    let mut trace = tracer.follow(&course.states, |at, step| course.fits(at, step))?.trace(0);
    let Timetable(times) = &path.times;
    set_times(context.model, &mut trace, times)?;
    Ok((trace, since))
}

/// The stopwatch is let run without a limit, and the most or the least that it shows is the bound.
fn tight_bound(context: &Context, watched: Watched) -> Result<TightBound, Stop> {
    let search = |horizon| {
        let watched = Watched { horizon, ..watched };
        let found = explore(&watched, &context.limits, AfterError::KeepGoing, &|_| false);
        found.pass.stopped.map_or(Ok(found), Err)
    };
    let goal = if watched.watcher.looks_for_late() { READING } else { ALARM };
    // Such a search would not end if a run could be late by any amount.
    if goal == READING && search(0)?.may_linger(is_running, &context.limits)? {
        return Ok(TightBound::None);
    }
    Ok(search(ENDLESS)?.best_value(goal).map_or(TightBound::None, TightBound::Is))
}
