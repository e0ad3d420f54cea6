//! The timers of an object, and the clocks that they share.
//!
//! The `after`s of one state start together and have one clock, and the `wait`s of one do-activity have
//! another. The states of a region are never active together, so they take their clocks from one stock.

use rustc_hash::FxHashMap;
use veristate_model::checked::{
    Guard, Interval, ObjectId, StatementKind, StimulusId, TransitionId, Trigger, Value, VertexId,
};
use veristate_model::run;

use super::Lowering;
use super::delay::Berth;
use super::key::Key;
use super::route;
use super::routine::{Points, Routine};
use super::slots::Use;
use crate::{Bound, Clock, ClockId, Role, RuleKind, Slot, SlotId, Storage, Timer, TimerId};

/// The values, above 0, of a slot that only says whether a timer runs.
pub(super) const RUNNING: Value = 1;
pub(super) const OVERDUE: Value = 2;

/// What winds a timer up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Spring {
    After(TransitionId, usize),
    /// With the point at which the state's activity stands while it waits.
    Wait(VertexId, Value),
    Every(StimulusId),
}

/// The timers and the slots of time that have been declared.
#[derive(Default)]
pub(super) struct Timing {
    pub timers: FxHashMap<Spring, TimerId>,
    pub slots: FxHashMap<ObjectId, Vec<SlotId>>,
    pub berths: FxHashMap<ObjectId, Vec<Berth>>,
}

impl<'m> Lowering<'m> {
    pub(super) fn declare_timers(&mut self, object: ObjectId) {
        let (model, root) = (self.model, self.model.objects[object].root);
        let first = self.program.clocks.next_id();
        self.declare_timers_in(root, first, first);
        for state in self.shape.vertices[object].clone() {
            for (transition, position, bounds) in self.afters(state) {
                if let [source, _, ..] = model.transitions[transition].sources[..]
                    && source == state
                {
                    let clock = self.numbered_clock(self.program.clocks.next_id(), first);
                    self.declare_after(transition, position, bounds, clock);
                }
            }
        }
        for (id, gap) in self.gaps(object) {
            let name = format!("every {}", model.events[model.environment[id].event].name);
            let clock = self.declare_clock(format!("clock of {name}"), None);
            let slot = self.declare_time_slot(name.clone(), Role::Timer, (0, RUNNING));
            self.declare_spring(Spring::Every(id), &name, gap, clock, (slot, RUNNING));
        }
        self.declare_berths(object);
    }

    /// Gives the state and those inside it their clocks, from `next` on. Returns the first that is left.
    fn declare_timers_in(&mut self, state: VertexId, first: ClockId, mut next: ClockId) -> ClockId {
        let model = self.model;
        let mut afters = self.afters(state);
        afters.retain(|&(transition, ..)| model.transitions[transition].sources.len() == 1);
        if !afters.is_empty() {
            let clock = self.numbered_clock(next, first);
            afters
                .into_iter()
                .for_each(|(id, at, bounds)| self.declare_after(id, at, bounds, clock));
            next.0 += 1;
        }
        let waits = self.waits(state);
        if !waits.is_empty() {
            let clock = self.numbered_clock(next, first);
            waits.into_iter().for_each(|(at, bounds)| self.declare_wait(state, at, bounds, clock));
            next.0 += 1;
        }
        for &region in model.vertices[state].regions() {
            let states = self.shape.states[region].clone().into_iter();
            next = states
                .map(|inner| self.declare_timers_in(inner, first, next))
                .max()
                .unwrap_or(next);
        }
        next
    }

    /// Each `after` of the transitions out of the state, with its position among the triggers.
    pub(super) fn afters(&self, state: VertexId) -> Vec<(TransitionId, usize, &'m Interval)> {
        let mut afters = Vec::new();
        for &id in &self.model.vertices[state].outgoing {
            for (position, trigger) in self.model.transitions[id].triggers.iter().enumerate() {
                if let Trigger::Time(bounds) = trigger {
                    afters.push((id, position, bounds));
                }
            }
        }
        afters
    }

    /// Each point at which the state's activity waits for time.
    pub(super) fn waits(&self, state: VertexId) -> Vec<(Value, &'m Interval)> {
        let points = Points::of(self.model, Routine::Activity(state));
        let waits = points.iter().filter_map(|(code, point)| match &point.statement.kind {
            StatementKind::Wait(bounds) if point.has_begun => Some((code, bounds)),
            _ => None,
        });
        waits.collect()
    }

    /// The timed signals that the environment sends to the object.
    pub(super) fn gaps(&self, object: ObjectId) -> Vec<(StimulusId, &'m Interval)> {
        let own = self.model.environment.iter().filter(|(_, stimulus)| stimulus.target == object);
        own.filter_map(|(id, stimulus)| Some((id, stimulus.every.as_ref()?))).collect()
    }

    /// A timer whose expiry always leaves its state runs just while that is active, and needs no slot.
    fn declare_after(
        &mut self,
        id: TransitionId,
        position: usize,
        bounds: &Interval,
        clock: ClockId,
    ) {
        let (model, transition) = (self.model, &self.model.transitions[id]);
        let (source, suspends) = (transition.sources[0], self.can_suspend(transition.object));
        let name = format!("timer of {}", transition.subject);
        let holds_source = |&region: &_| route::child_in(model, region, source).is_some();
        let always_leaves = !suspends
            && transition.sources.len() == 1
            && !transition.targets.is_empty()
            && matches!(transition.guard, Guard::None)
            && route::scope(model, id).iter().any(holds_source)
            && self.outlook(id).certain;
        let running = if always_leaves {
            (self.slot(Use::Region(self.container(source))), self.shape.codes[source])
        } else {
            let high = if suspends { OVERDUE } else { RUNNING };
            (self.declare_time_slot(name.clone(), Role::Timer, (0, high)), RUNNING)
        };
        let timer = self.declare_spring(Spring::After(id, position), &name, bounds, clock, running);
        if suspends {
            self.rule(RuleKind::Overdue(timer), Key::Overdue(timer));
        }
    }

    /// Only in an object that can be suspended does an activity stand at a `wait` that is over.
    fn declare_wait(&mut self, state: VertexId, point: Value, bounds: &Interval, clock: ClockId) {
        let routine = Routine::Activity(state);
        let name = format!("wait{point} in {}", routine.name(self.model));
        let running = match self.can_suspend(self.frame.object()) {
            true => (self.declare_time_slot(name.clone(), Role::Timer, (0, RUNNING)), RUNNING),
            false => (self.slot(Use::Point(routine)), point),
        };
        self.declare_spring(Spring::Wait(state, point), &name, bounds, clock, running);
    }

    fn declare_spring(
        &mut self,
        spring: Spring,
        name: &str,
        bounds: &Interval,
        clock: ClockId,
        (slot, value): (SlotId, Value),
    ) -> TimerId {
        let low = self.declare_bound(format!("low of {name}"), bounds.low.bounds);
        let high = bounds.high.as_ref();
        let high = high.map_or(low, |it| self.declare_bound(format!("high of {name}"), it.bounds));
        let name = match spring {
            Spring::After(transition, position) => run::Timer::After(transition, position),
            Spring::Wait(state, _) => run::Timer::Wait(state),
            Spring::Every(stimulus) => run::Timer::Every(stimulus),
        };
        self.declare_expiry();
        let timer = Timer { name, clock, slot, running: value..=value, low, high };
        let id = self.program.timers.push(timer);
        self.timing.timers.insert(spring, id);
        id
    }

    /// The rule of the timer that is declared next.
    pub(super) fn declare_expiry(&mut self) {
        let timer = self.program.timers.next_id();
        self.rule(RuleKind::Expiry(timer), Key::Expiry(timer));
    }

    /// A slot, unless there is only one value to hold.
    pub(super) fn declare_bound(&mut self, name: String, (low, high): (Value, Value)) -> Bound {
        if low == high {
            return Bound::Constant(low);
        }
        Bound::Slot(self.declare_time_slot(name, Role::Timer, (low, high)))
    }

    /// The clock `id` of an object whose first is `first`. It is declared when it is first asked for.
    fn numbered_clock(&mut self, id: ClockId, first: ClockId) -> ClockId {
        if id == self.program.clocks.next_id() {
            self.declare_clock(format!("clock{}", id.0 - first.0), None);
        }
        id
    }

    /// A clock with a `family` can take the value of any of so many, from that one on.
    pub(super) fn declare_clock(
        &mut self,
        name: String,
        family: Option<(ClockId, Value)>,
    ) -> ClockId {
        let (family, size) = family.unwrap_or((self.program.clocks.next_id(), 0));
        let values = (0, crate::time::RESTARTED + size);
        let change = self.declare_time_slot(format!("change of {name}"), Role::ClockChange, values);
        self.program.clocks.push(Clock { name, owner: self.frame.object(), change, family })
    }

    pub(super) fn declare_time_slot(
        &mut self,
        name: String,
        role: Role,
        (low, high): (Value, Value),
    ) -> SlotId {
        let (owner, storage) = (self.frame.object, Storage::Stored);
        let slot = Slot { name, owner, role, storage, low, high, initial: low };
        let slot = self.program.slots.push(slot);
        self.timing.slots.entry(self.frame.object()).or_default().push(slot);
        slot
    }
}
