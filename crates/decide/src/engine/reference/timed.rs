//! The reference semantics as a timed system. A timer's position in its state is its clock.

use veristate_model::run::{Cause, Countdown, Exchange, Timer};
use veristate_search::{GoalSet, Limits, States, Stop};
use veristate_semantics::{self as semantics, Story, System, SystemState};
use veristate_zones::{
    ClockId, Frame, Guard, Location, Step, TimedSystem, TimedWorker, Timing, Words,
};

use super::{Reference, answers, goals_of_state};
use crate::engine::{Cast, Goal, Letter, Move, Telling};

pub(super) struct ReferenceSystem<'a> {
    reference: &'a Reference<'a>,
    telling: Telling<'a>,
    cast: Cast,
}

impl<'a> ReferenceSystem<'a> {
    pub fn new(reference: &'a Reference<'a>, telling: Telling<'a>) -> Self {
        Self { reference, telling, cast: Cast::of(reference.system.model()) }
    }

    /// `None` stands before the start.
    fn location(&self, from: Option<&[u64]>, limits: &Limits) -> Result<Location, Stop> {
        let Reference { system, conditions, .. } = self.reference;
        let mut location = Location::default();
        for (actor, step) in self.reference.steps(from, limits)? {
            let Move { label, outcome, goals, exchanges, timing, is_instant } = step;
            let group = self.cast.group(actor, is_instant && !label.cause.holds_time_still());
            self.raise(&goals, timing.guard, &mut location);
            location.steps.push(match outcome {
                Ok(target) => {
                    let letter = self.letter(&target, &goals, &exchanges);
                    Step { group, target: Some(target.into()), timing, letter }
                }
                Err(_) => Step::failing(group, timing.guard),
            });
        }
        let Some(packed) = from else { return Ok(location) };
        let state = self.reference.unpack(packed);
        location.frame = frame_of(system, &state);
        let goals = goals_of_state(system, conditions, &state, !location.steps.is_empty());
        self.raise(&goals, Guard::Always, &mut location);
        if let Telling::Letters(_) = self.telling {
            let goals = answers(system, conditions, &state, Some(&Story::default()));
            let carried = location.frame.clocks.iter().map(|it| (it.id, it.id)).collect();
            location.steps.push(Step {
                group: self.cast.stay(),
                target: Some(packed.into()),
                timing: Timing { guard: Guard::Always, carried },
                letter: self.letter(packed, &goals, &[]),
            });
        }
        Ok(location)
    }

    fn raise(&self, met: &[Goal], guard: Guard, location: &mut Location) {
        if let Telling::Goals(goals) = self.telling {
            location.raised.extend(met.iter().filter_map(|&it| Some((guard, goals.id(it)?))));
        }
    }

    /// Of a step to `target` that meets these goals.
    fn letter(&self, target: &[u64], of_step: &[Goal], exchanges: &[Exchange]) -> Words {
        let Telling::Letters(asked) = self.telling else { return Words::new() };
        let Reference { system, conditions, .. } = self.reference;
        let of_state = answers(system, conditions, &self.reference.unpack(target), None);
        let letter = Letter::of_goals(asked, &[of_step, &of_state].concat());
        letter.into_iter().chain(self.reference.transcripts.word(exchanges)).collect()
    }
}

impl TimedSystem for ReferenceSystem<'_> {
    fn words(&self) -> usize {
        1
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn TimedWorker + 'a> {
        Box::new(Describer { system: self, limits })
    }
}

struct Describer<'a> {
    system: &'a ReferenceSystem<'a>,
    limits: Limits<'a>,
}

impl TimedWorker for Describer<'_> {
    fn start(&mut self) -> Result<Location, Stop> {
        self.system.location(None, &self.limits)
    }

    fn locations(&mut self, from: &States, _: &GoalSet) -> Result<Vec<Location>, Stop> {
        from.iter().map(|state| self.system.location(Some(state), &self.limits)).collect()
    }
}

/// How time passes in a state of a `system` that ignores its clocks.
pub(crate) fn frame_of(system: &System, state: &SystemState) -> Frame {
    let mut frame = Frame { is_urgent: system.longest_delay(state) == Some(0), ..Frame::default() };
    (0..)
        .zip(state.timers())
        .for_each(|(at, (_, it))| frame.add_timer(ClockId(at), it.low, it.high));
    frame
}

/// What `step` asks of the clocks and does to them, and whether it is [instant](Move::is_instant).
pub(crate) fn timing_of(from: Option<&SystemState>, step: &semantics::Step) -> (Timing, bool) {
    let [before, after] = [from, step.outcome.as_ref().ok()]
        .map(|it| it.map(SystemState::timers).unwrap_or_default());
    let position = |timers: &[(Timer, Countdown)], timer| {
        timers.iter().position(|it| it.0 == timer).expect("the timer runs")
    };
    let clock = |timers, timer| ClockId(position(timers, timer) as u32);
    let (mut timing, mut is_instant) = (Timing::default(), step.label.cause.holds_time_still());
    if let Cause::Expiry(timer) = step.label.cause {
        let Countdown { low, high, .. } = before[position(&before, timer)].1;
        (timing.guard, is_instant) = (Guard::AtLeast(clock(&before, timer), low), high == 0);
    }
    let continued = step.continued.iter().filter(|_| step.outcome.is_ok());
    timing.carried.extend(continued.map(|&(now, was)| (clock(&after, now), clock(&before, was))));
    timing.carried.sort_unstable();
    (timing, is_instant)
}
