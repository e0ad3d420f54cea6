//! The time of a simulation, in whole units.

use veristate_model::checked::Value;
use veristate_model::run::{Cause, Countdown, Timer};
use veristate_semantics::Step;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Clocks {
    pub now: Value,
    timers: Vec<(Timer, Countdown)>,
}

impl Clocks {
    /// After a step of a system that ignores clocks.
    pub fn after(&self, step: &Step) -> Self {
        let mut timers = step.outcome.as_ref().map(|state| state.timers()).unwrap_or_default();
        for (timer, countdown) in &mut timers {
            let was = step.continued.iter().find(|it| it.0 == *timer).and_then(|it| self.of(it.1));
            countdown.elapsed = was.map_or(0, |it| it.elapsed);
        }
        Self { now: self.now, timers }
    }

    fn of(&self, timer: Timer) -> Option<Countdown> {
        self.timers.iter().find(|it| it.0 == timer).map(|it| it.1)
    }

    pub fn allow(&self, cause: &Cause) -> bool {
        let Cause::Expiry(timer) = cause else { return true };
        self.of(*timer).is_some_and(|it| it.elapsed >= it.low)
    }

    /// Whether some timer has to expire before any time passes.
    pub fn are_due(&self) -> bool {
        self.timers.iter().any(|(_, it)| it.elapsed == it.high)
    }

    /// At the next moment when a timer may expire, or at `until`. In an interval, each `grain` is one.
    pub fn later(&self, until: Value, grain: Value) -> Self {
        let waits = self.timers.iter().map(|(_, it)| (it.low - it.elapsed).max(grain));
        let amount = waits.fold(until - self.now, Value::min);
        let mut later = Self { now: self.now + amount, timers: self.timers.clone() };
        later.timers.iter_mut().for_each(|(_, it)| it.elapsed += amount);
        later
    }
}
