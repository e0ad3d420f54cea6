//! Time in whole units. All bounds are closed, so these give every order of steps that dense time does.

use veristate_model::checked::{ObjectId, Value};
use veristate_model::run::{Cause, Countdown, Message, Timer};

use crate::dispatch::own_causes;
use crate::schedule::explore;
use crate::timer::Running;
use crate::{System, SystemState};

impl System<'_> {
    /// How much time may pass before a step has to be taken. `None` if there is no limit.
    pub fn longest_delay(&self, state: &SystemState) -> Option<Value> {
        let mut causes = self.model.objects.ids().flat_map(|object| own_causes(state, object));
        let has_step =
            |cause| explore(self, state, &cause, None, &mut || true).is_some_and(|it| it.has_end());
        if causes.any(has_step) {
            return Some(0);
        }
        state.timers().into_iter().map(|(_, it)| it.high - it.elapsed).min()
    }

    /// The state after `amount` of time in which no step is taken, if that much may pass.
    pub fn advance(&self, state: &SystemState, amount: Value) -> Option<SystemState> {
        if amount < 0 || amount > 0 && self.longest_delay(state).is_some_and(|it| amount > it) {
            return None;
        }
        let mut later = state.clone();
        later.for_each_timer(|_, running| running.countdown.elapsed += amount);
        Some(later)
    }

    /// Whether the time has come for steps with this cause.
    pub(crate) fn is_time_for(&self, cause: &Cause, state: &SystemState) -> bool {
        let Cause::Expiry(timer) = cause else { return true };
        let has_run = |it: &Countdown| self.ignores_clocks || it.elapsed >= it.low;
        state.timers().iter().any(|(each, countdown)| each == timer && has_run(countdown))
    }
}

impl SystemState {
    /// The timers that run, object by object.
    pub fn timers(&self) -> Vec<(Timer, Countdown)> {
        let mut timers = Vec::new();
        for (object, own) in self.objects.iter() {
            timers.extend(own.timers.iter().map(|(&timer, it)| (timer, it.countdown)));
            let delayed = own.on_the_way.iter().enumerate();
            timers
                .extend(delayed.map(|(at, it)| (Timer::Delivery(object, at), it.timer.countdown)));
        }
        timers
    }

    /// The signal of a [`Timer::Delivery`] that runs.
    pub fn on_the_way(&self, object: ObjectId, position: usize) -> &Message {
        &self.object(object).on_the_way[position].message
    }

    /// The state as a step begins, in which each timer notes which it is.
    pub(crate) fn with_timers_traced(&self) -> Self {
        let mut traced = self.clone();
        traced.for_each_timer(|timer, running| running.was = Some(timer));
        traced
    }

    /// Makes a step's successor a state. Gives each timer that ran all through it, and which it was.
    pub(crate) fn take_traces(&mut self) -> Vec<(Timer, Timer)> {
        let mut continued = Vec::new();
        self.for_each_timer(|timer, it| continued.extend(it.was.take().map(|was| (timer, was))));
        continued
    }

    fn for_each_timer(&mut self, mut change: impl FnMut(Timer, &mut Running)) {
        for object in self.objects.ids() {
            if self.object(object).timers.is_empty() && self.object(object).on_the_way.is_empty() {
                continue;
            }
            let own = self.object_mut(object);
            own.timers.iter_mut().for_each(|(&timer, running)| change(timer, running));
            for (position, delayed) in own.on_the_way.iter_mut().enumerate() {
                change(Timer::Delivery(object, position), &mut delayed.timer);
            }
        }
    }
}
