//! Timers: how each starts, stops and expires. Delayed signals are in `delay`.
//!
//! The timers of a state start just after its entry behaviour, and stop just before its exit behaviour.

use veristate_model::checked::{Interval, StimulusId, TransitionId, Trigger, VertexId};
use veristate_model::run::{Countdown, Message, Timer};

use crate::behavior::Reply;
use crate::dispatch::Response;
use crate::evaluate::Locals;
use crate::execution::{Execution, Halt};
use crate::{Failure, Fault};

/// A timer that runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Running {
    pub countdown: Countdown,
    /// Set only inside a step: the timer that it was when the step began, unless it has started since.
    pub was: Option<Timer>,
}

impl<'a> Execution<'a> {
    /// A timer that starts now.
    pub fn wind_up(&mut self, locals: &mut Locals, bounds: &Interval) -> Result<Running, Failure> {
        let low = self.compute(locals, |it| it.value(&bounds.low))?;
        let high = match &bounds.high {
            Some(high) => self.compute(locals, |it| it.value(high))?,
            None => low,
        };
        if low > high {
            return Err(Failure { span: bounds.span, fault: Fault::EmptyInterval { low, high } });
        }
        Ok(Running { countdown: Countdown { low, high, elapsed: 0 }, was: None })
    }

    pub fn start_timer(
        &mut self,
        timer: Timer,
        locals: &mut Locals,
        bounds: &Interval,
    ) -> Result<(), Failure> {
        let running = self.wind_up(locals, bounds)?;
        self.own_mut().timers.insert(timer, running);
        Ok(())
    }

    /// A transition with several sources waits for the last of them. With the root, the gaps before
    /// the object's timed signals begin.
    pub fn start_timers(&mut self, state: VertexId) -> Result<(), Failure> {
        for (transition, position, bounds) in self.afters(state) {
            if self.model.transitions[transition].sources.iter().all(|&it| self.is_active(it)) {
                self.start_timer(Timer::After(transition, position), &mut Locals::new(), bounds)?;
            }
        }
        if state == self.root() {
            for (id, stimulus) in self.model.environment.iter() {
                if stimulus.target == self.progress.object {
                    self.begin_gap(id)?;
                }
            }
        }
        Ok(())
    }

    pub fn stop_timers(&mut self, state: VertexId) {
        for (transition, position, _) in self.afters(state) {
            self.own_mut().timers.remove(&Timer::After(transition, position));
            self.own_mut().overdue.remove(&Timer::After(transition, position));
        }
    }

    fn afters(&self, state: VertexId) -> Vec<(TransitionId, usize, &'a Interval)> {
        let mut afters = Vec::new();
        for &transition in &self.model.vertices[state].outgoing {
            for (position, trigger) in
                self.model.transitions[transition].triggers.iter().enumerate()
            {
                if let Trigger::Time(bounds) = trigger {
                    afters.push((transition, position, bounds));
                }
            }
        }
        afters
    }

    fn begin_gap(&mut self, id: StimulusId) -> Result<(), Failure> {
        match &self.model.environment[id].every {
            Some(gap) if !self.is_spent(id) => {
                self.start_timer(Timer::Every(id), &mut Locals::new(), gap)
            }
            _ => Ok(()),
        }
    }

    /// Ends a timer. Whether it has run long enough is not asked here.
    pub fn open_expiry(&mut self, timer: Timer) -> Result<Vec<Response>, Halt> {
        let is_suspended = self.own().suspended.is_some();
        if let Timer::Delivery(_, position) = timer {
            return self.open_arrival(position);
        }
        let must_wait = matches!(timer, Timer::After(..))
            && !is_suspended
            && !self.own().completions.is_empty();
        if must_wait || self.own_mut().timers.remove(&timer).is_none() {
            return Ok(Vec::new());
        }
        match timer {
            Timer::After(..) if is_suspended => _ = self.own_mut().overdue.insert(timer),
            Timer::After(transition, _) => return Ok(self.fire_one_of(&[transition])?),
            Timer::Wait(state) => {
                let activity = self.own_mut().activities.get_mut(&state);
                activity.expect("an activity that waits runs").frame.reply = Some(Reply::Held(0));
                if !is_suspended {
                    return Ok(vec![Response::Activity(state)]);
                }
            }
            Timer::Every(stimulus) => {
                self.send_timed_signal(stimulus)?;
                self.begin_gap(stimulus)?;
            }
            Timer::Delivery(..) => unreachable!("an arrival has been opened"),
        }
        Ok(vec![Response::Nothing])
    }

    pub fn open_overdue(&mut self, timer: Timer) -> Result<Vec<Response>, Failure> {
        self.own_mut().overdue.remove(&timer);
        let Timer::After(transition, _) = timer else { unreachable!("only an `after` is overdue") };
        self.fire_one_of(&[transition])
    }

    /// While its assumption is false, the signal is left out.
    fn send_timed_signal(&mut self, id: StimulusId) -> Result<(), Halt> {
        let (stimulus, locals) = (&self.model.environment[id], &mut Locals::new());
        if let Some(assumption) = &stimulus.when
            && !self.compute(locals, |it| it.holds(assumption))?
        {
            return Ok(());
        }
        let mut arguments = Vec::new();
        let parameters = &self.model.events[stimulus.event].parameters;
        for (given, parameter) in stimulus.arguments.iter().zip(parameters) {
            arguments.push(match given {
                Some(given) => self.compute(locals, |it| it.value(given))?,
                None => self.journal.pick(&parameter.ty),
            });
        }
        self.spend(id);
        self.let_in(Message { event: stimulus.event, arguments }, None, stimulus.span)
    }
}
