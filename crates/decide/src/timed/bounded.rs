//! `within` and `not before`: a search of zones for each, and if it fails, the bound that would hold.

use std::collections::BTreeMap;

use veristate_model::checked::{Requirement, RequirementId, Value};
use veristate_search::Stop;
use veristate_zones::{ENDLESS, Path, Time, Timetable, explore};

use super::finer::Finer;
use super::times::set_times;
use super::watched::{ALARM, ALARM_IN_A_STAY, PAUSE_LENGTH, READING, Watched, is_running};
use super::watcher::Watcher;
use crate::conditions::Purpose;
use crate::engine::{Cast, Telling};
use crate::reduce::{MergedSystem, Merger};
use crate::trace::{Halt, Tracer};
use crate::{
    AfterError, Check, Context, Defect, Error, Status, Subject, TightBound, Trace, Undecided,
    Violated,
};

/// A `not before` is broken by up to three strict bounds: on two stays, and on the delay. With a unit
/// so many times finer, some run that meets them has whole times.
const FINER: Time = 3;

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
    let (watcher, horizon) =
        Watcher::of(&requirement.property, context.model.time_unit()).expect("it has a bound");
    let is_own = |&at: &usize| context.conditions[at].purpose == Purpose::Proposition(id);
    let conditions: Vec<usize> = (0..context.conditions.len()).filter(is_own).collect();
    let merger = Merger::keeping(context, &conditions);
    let lettered = context.backend.timed(Telling::Letters(&conditions));
    let system = &MergedSystem { merger: &merger, system: &*lettered };
    let watched = Watched { system, stay: Cast::of(context.model).stay(), watcher, horizon };

    let found = explore(&watched, &context.limits, AfterError::FailFast, &|goal| goal != READING);
    let alarm = [ALARM, ALARM_IN_A_STAY].into_iter().find(|it| found.pass.raised.contains_key(it));
    let run = match (alarm, found.pass.stopped) {
        (Some(alarm), _) => Some(run(context, &merger, watched, found.path(alarm))?),
        (None, Some(stop)) => return Err(stop.into()),
        (None, None) => None,
    };
    drop(found);
    let (trace, since) = run.unzip();
    let is_on_steps = conditions.iter().any(|&at| context.conditions[at].on_step);
    if trace.is_none()
        && watcher == Watcher::Delay
        && is_on_steps
        && is_early_in_a_short_stay(context, watched)?
    {
        return Ok(Status::Unknown(Undecided::ShortStay));
    }
    if trace.is_some() == (watcher == Watcher::Reach) {
        return Ok(Status::Holds(trace));
    }
    let tight = tight_bound(context, watched).unwrap_or(TightBound::Unknown);
    let (defect, subject) = (Defect::Untimely { since, tight }, Subject::Requirement(id));
    Ok(Status::Violated(Violated { defect, subject, span: requirement.span, trace }))
}

/// Whether a stay of less than one unit, which no trace can show, sets off the alarm.
fn is_early_in_a_short_stay(context: &Context, watched: Watched) -> Result<bool, Stop> {
    let system = &Finer { inner: watched.system, times: FINER };
    let watched = Watched { system, horizon: watched.horizon * FINER, ..watched };
    let found = explore(&watched, &context.limits, AfterError::FailFast, &|_| true);
    match found.pass.stopped {
        Some(stop) if found.pass.raised.is_empty() => Err(stop),
        _ => Ok(!found.pass.raised.is_empty()),
    }
}

/// The run that sets off the alarm, and the time from which its stopwatch counts.
fn run(
    context: &Context,
    merger: &Merger,
    watched: Watched,
    path: Path,
) -> Result<(Trace, Value), Halt> {
    let (path, since) = watched.unwatched(path);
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
    let looks_for_late = watched.watcher.looks_for_late();
    // Such a search would not end if a run could be late by any amount.
    if looks_for_late && search(0)?.may_linger(is_running, &context.limits)? {
        return Ok(TightBound::None);
    }
    let found = search(ENDLESS - PAUSE_LENGTH)?;
    let in_a_stay = found.best_value(ALARM_IN_A_STAY).map(|it| it - PAUSE_LENGTH);
    let best = match looks_for_late {
        true => found.best_value(READING),
        false => found.best_value(ALARM).into_iter().chain(in_a_stay).min(),
    };
    Ok(best.map_or(TightBound::None, TightBound::Is))
}
