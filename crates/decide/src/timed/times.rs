//! The times of a run. The reference semantics takes each run once more, at its times.

use veristate_model::checked::{CheckedModel, Property, Value};

use veristate_semantics::System;
use veristate_zones::{Frame, Guard, Lasso, Stage, Timetable};

use crate::engine::{frame_of, timing_of};
use crate::replay::Replay;
use crate::{Check, Context, Error, Finding, Status, Trace, TraceStep};

/// Gives each step of each run the earliest time that the run allows. The runs of requirements with a
/// bound or a sequence diagram have theirs already.
pub(crate) fn add_times(context: &Context, findings: &mut [Finding]) -> Result<(), Error> {
    let has_times = |it: &Property| it.bound().is_some() || matches!(it, Property::Scenario(..));
    let requirements = &context.model.requirements;
    for Finding { check, status } in findings {
        let is_done =
            matches!(*check, Check::Requirement(id) if has_times(&requirements[id].property));
        let trace = match status {
            Status::Holds(trace) => trace.as_mut(),
            Status::Violated(violated) => violated.trace.as_mut(),
            Status::Unknown(_) => None,
        };
        if let Some(trace) = trace.filter(|_| !is_done) {
            give_times(context, trace)?;
        }
    }
    Ok(())
}

pub(crate) fn give_times(context: &Context, trace: &mut Trace) -> Result<(), Error> {
    let times = find_times(&context.system, trace)?;
    set_times(context.model, trace, &times)
}

/// `times` are those of the start, of each step, and of the end.
pub(super) fn set_times(
    model: &CheckedModel,
    trace: &mut Trace,
    times: &[Value],
) -> Result<(), Error> {
    let mut replay = Replay::new(System::new(model));
    for (step, stay) in
        std::iter::once(&mut trace.start).chain(&mut trace.steps).zip(times.windows(2))
    {
        step.time = stay[0];
        push(&mut replay, step)?;
        replay.wait(stay[1] - stay[0])?;
    }
    trace.until = times.last().copied().filter(|&end| end > trace.last().time);
    Ok(())
}

/// A loop is unrolled as far as its times need. `system` ignores the clocks.
fn find_times(system: &System, trace: &mut Trace) -> Result<Vec<Value>, Error> {
    let mut replay = Replay::new(system.clone());
    std::iter::once(&trace.start).chain(&trace.steps).try_for_each(|it| push(&mut replay, it))?;
    let (mut stages, mut from) = (Vec::new(), None);
    for step in replay.steps(0) {
        let (timing, _) = timing_of(from, step);
        from = step.outcome.as_ref().ok();
        let ended = || Frame { is_urgent: true, ..Frame::default() };
        stages.push(Stage { timing, frame: from.map_or_else(ended, |it| frame_of(system, it)) });
    }
    let untimely = || Error::Internal("no times fit the steps of a run".to_owned());
    let Some(start) = trace.loop_start.filter(|&start| start < trace.steps.len()) else {
        return Ok(Timetable::of(&stages, Guard::Always).ok_or_else(untimely)?.0);
    };
    let Lasso { stages: order, start, times } = Lasso::of(&stages, start).ok_or_else(untimely)?;
    trace.steps = order[1..].iter().map(|&at| trace.steps[at - 1].clone()).collect();
    let pauses = |&at: &usize| at != start && trace.pauses.contains(&order[at]);
    trace.pauses = (0..order.len()).filter(pauses).collect();
    trace.loop_start = Some(start);
    Ok(times.0)
}

fn push(replay: &mut Replay, step: &TraceStep) -> Result<(), Error> {
    replay.push(&step.label, step.violation.map_or(Ok(&step.after), Err))
}
