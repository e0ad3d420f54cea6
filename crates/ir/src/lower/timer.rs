//! How timers start, stop and expire.
//!
//! The timers of a state start just after its entry behaviour, and stop just before its exit behaviour.

use veristate_model::checked::{Interval, ObjectId, Operator, Route, StimulusId, Value, VertexId};
use veristate_model::run::{self, Violation};

use super::Lowering;
use super::clocks::{OVERDUE, RUNNING, Spring};
use super::commute::Resource;
use super::key::{Key, Summary};
use crate::time::RESTARTED;
use crate::{Block, Expr, Mark, Role, SlotId, Stmt, TimerId};

impl Lowering<'_> {
    /// The low and the high bound, as they are now.
    pub(super) fn interval(&mut self, bounds: &Interval, out: &mut Block) -> [Expr; 2] {
        let low = self.value(&bounds.low, out);
        let low = self.keep(low, out);
        let Some(given) = &bounds.high else { return [low.clone(), low] };
        let high = self.value(given, out);
        let high = self.keep(high, out);
        if bounds.low.bounds.1 > given.bounds.0 {
            let is_empty = Expr::binary(Operator::Greater, low.clone(), high.clone());
            self.fail_if(is_empty, Violation::Range(bounds.span), out);
        }
        [low, high]
    }

    pub(super) fn start_timer(&mut self, spring: Spring, bounds: &Interval) -> Block {
        let (id, mut out) = (self.timing.timers[&spring], Block::new());
        let values = self.interval(bounds, &mut out);
        out.extend(
            self.bound_slots(id).zip(values).flat_map(|(slot, it)| Some(Stmt::set(slot?, it))),
        );
        out.extend(self.own_slot(id).map(|slot| Stmt::set(slot, RUNNING)));
        out.push(self.note_clock(id, RESTARTED));
        out
    }

    /// The slot that holds the low bound, and the one that holds only the high bound.
    fn bound_slots(&self, id: TimerId) -> impl Iterator<Item = Option<SlotId>> + use<> {
        let timer = &self.program.timers[id];
        [timer.low.slot(), timer.high.slot().filter(|_| timer.high != timer.low)].into_iter()
    }

    /// The slot that says whether the timer runs, if it says nothing else.
    fn own_slot(&self, id: TimerId) -> Option<SlotId> {
        let slot = self.program.timers[id].slot;
        (self.program.slots[slot].role == Role::Timer).then_some(slot)
    }

    fn note_clock(&self, id: TimerId, change: Value) -> Stmt {
        Stmt::set(self.program.clocks[self.program.timers[id].clock].change, change)
    }

    fn is_running(&self, id: TimerId) -> Expr {
        Expr::equal(self.program.timers[id].slot, *self.program.timers[id].running.start())
    }

    fn stop_timer(&self, id: TimerId) -> Block {
        self.reset(self.bound_slots(id).flatten().chain(self.own_slot(id)))
    }

    /// Stops timers that may have started in this very step.
    fn cancel_timers(&self, springs: impl IntoIterator<Item = Spring>) -> Block {
        let timers = Vec::from_iter(springs.into_iter().map(|spring| self.timing.timers[&spring]));
        let mut forget = Vec::from_iter(timers.iter().map(|&id| self.note_clock(id, 0)));
        forget.dedup();
        timers.into_iter().flat_map(|id| self.stop_timer(id)).chain(forget).collect()
    }

    pub(super) fn reset(&self, slots: impl IntoIterator<Item = SlotId>) -> Block {
        slots.into_iter().map(|slot| Stmt::set(slot, self.program.slots[slot].low)).collect()
    }

    /// Called where the state has been entered.
    pub(super) fn call_timers(&mut self, state: VertexId) -> Block {
        let has_any = !self.afters(state).is_empty() || !self.gaps_at(state).is_empty();
        Vec::from_iter(has_any.then(|| self.call(Key::StartTimers(state))))
    }

    /// With the root, the gaps before the object's timed signals begin.
    fn gaps_at(&self, state: VertexId) -> Vec<StimulusId> {
        let vertex = &self.model.vertices[state];
        let gaps = if vertex.parent.is_none() { self.gaps(vertex.object) } else { Vec::new() };
        gaps.into_iter().map(|(id, _)| id).collect()
    }

    /// A transition with several sources waits for the last of them.
    pub(super) fn start_timers(&mut self, state: VertexId) -> Block {
        self.frame.in_behavior = true;
        let mut out = Block::new();
        for (transition, position, bounds) in self.afters(state) {
            let mut others = Vec::new();
            for &source in
                self.model.transitions[transition].sources.iter().filter(|&&it| it != state)
            {
                self.reads(Resource::Active(source));
                others.push(self.is_active(source));
            }
            let start = self.start_timer(Spring::After(transition, position), bounds);
            out.extend(Stmt::when(Expr::all(others), start));
        }
        out.dedup_by(|next, kept| {
            matches!(next, Stmt::Assign(_, Expr::Constant(_))) && next == kept
        });
        for stimulus in self.gaps_at(state) {
            out.extend(self.begin_gap(stimulus));
        }
        self.frame.trace.impact.fails_late = self.frame.trace.impact.may_fail;
        out
    }

    pub(super) fn stop_timers(&self, state: VertexId) -> Block {
        self.cancel_timers(self.afters(state).into_iter().map(|(id, at, _)| Spring::After(id, at)))
    }

    pub(super) fn stop_waiting(&self, state: VertexId) -> Block {
        self.cancel_timers(self.waits(state).into_iter().map(|(at, _)| Spring::Wait(state, at)))
    }

    /// Whether the activity is still to wait, given that it stands at this point.
    pub(super) fn is_waiting(&self, state: VertexId, point: Value) -> Expr {
        let id = self.timing.timers[&Spring::Wait(state, point)];
        self.own_slot(id).map_or(true.into(), |_| self.is_running(id))
    }

    /// An object that finishes keeps no timer, and no signal that is on its way.
    pub(super) fn stop_all_timers(&self, object: ObjectId) -> Block {
        self.reset(self.timing.slots.get(&object).into_iter().flatten().copied())
    }

    fn begin_gap(&mut self, id: StimulusId) -> Block {
        let gap = self.model.environment[id].every.as_ref().expect("the signal is timed");
        Stmt::when(self.has_budget(id), self.start_timer(Spring::Every(id), gap))
    }

    pub(super) fn expiry_rule(&mut self, id: TimerId) -> Block {
        let object = self.frame.object();
        let ending = match self.program.timers[id].name {
            run::Timer::Delivery(_, position) => return self.arrival_rule(position),
            run::Timer::After(..) => {
                let is_free = Expr::negate(self.has_completion_pending(object));
                let now = vec![Stmt::Require(is_free), self.call(Key::Timeout(id))];
                let later = vec![Stmt::set(self.program.timers[id].slot, OVERDUE)];
                Stmt::branch(self.is_suspended(object), later, now)
            }
            run::Timer::Wait(state) => {
                let go_on = vec![self.call(Key::ActivityStatement(state))];
                Stmt::when(Expr::negate(self.is_suspended(object)), go_on)
            }
            run::Timer::Every(stimulus) => self.send_timed_signal(stimulus),
        };
        [vec![Stmt::Require(self.is_running(id))], self.stop_timer(id), ending].concat()
    }

    pub(super) fn overdue_rule(&mut self, id: TimerId) -> Block {
        let slot = self.program.timers[id].slot;
        let ready = Expr::all([Expr::equal(slot, OVERDUE), self.is_free(self.frame.object())]);
        vec![Stmt::Require(ready), Stmt::set(slot, 0), self.call(Key::Timeout(id))]
    }

    /// Tries the transition of an `after`, once and alone.
    pub(super) fn timeout(&mut self, id: TimerId) -> Block {
        let run::Timer::After(transition, _) = self.program.timers[id].name else {
            unreachable!("only an `after` has a transition")
        };
        let source = self.model.transitions[transition].sources[0];
        let mut out = self.fire_one_of(source, vec![transition], false, Block::new());
        out.push(self.call_last(Summary::EndStep(self.frame.object())));
        out
    }

    /// While its assumption is false, the signal is left out.
    fn send_timed_signal(&mut self, id: StimulusId) -> Block {
        self.frame.in_behavior = true;
        let stimulus = &self.model.environment[id];
        let (mut out, mut send, mut arguments) = (Block::new(), Block::new(), Vec::new());
        let holds = stimulus.when.as_ref().map_or(true.into(), |it| self.value(it, &mut out));
        let parameters = &self.model.events[stimulus.event].parameters;
        for (given, parameter) in stimulus.arguments.iter().zip(parameters) {
            let value = match given {
                Some(given) => self.value(given, &mut send),
                None => self.any_value(&parameter.ty, &mut send),
            };
            send.extend(given.is_none().then(|| self.mark_with(Mark::Pick, vec![value.clone()])));
            arguments.push(value);
        }
        send.extend(self.spend(id));
        let route = Route::new(None, stimulus.target, stimulus.event);
        send.extend(self.deliver(route, &arguments, None, stimulus.span));
        out.extend(Stmt::when(holds, send));
        out.extend(self.begin_gap(id));
        out
    }
}
