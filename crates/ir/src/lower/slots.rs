//! What each slot is for. A slot is made when it is first used.

use veristate_model::checked::{
    self as model, EventId, EventKind, LocalId, ObjectId, Occurrence, RegionId, StimulusId,
    TransitionId, Type, UnknownId, Value, VariableId, VertexId,
};

use super::Lowering;
use super::plan::UNBOUNDED;
use super::route::Track;
use super::routine::Routine;
use crate::{Block, Expr, Role, Slot, SlotId, Stmt, Storage, Tie};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Region(RegionId),
    /// The state that the region last left.
    Memory(RegionId),
    Finished(ObjectId),
    /// How often the environment has sent this.
    Budget(StimulusId),
    /// The statement that a behaviour runs next.
    Point(Routine),
    /// 0, or 1 plus how far the result of the behaviour's call lies above its type's default.
    Reply(Routine),
    /// 0, or the overheard route on which that result is to come.
    ReplyRoute(Routine),
    Local(LocalId),
    /// The action whose call holds up the step.
    Suspended(ObjectId),

    /// The event being dispatched: see [`event_code`].
    Event(ObjectId),
    Argument(EventId, usize, ObjectId),
    /// Who waits for this step's result.
    Caller(ObjectId),
    /// How far the result lies above its type's default.
    Result(ObjectId),
    /// The action that is parked here.
    Track(Track),
    /// The leg that goes on when the region has been left.
    Then(RegionId),
    /// The segment that was picked out of a pseudostate, in one of its groups.
    Way(VertexId, usize),

    Surveyed(VertexId),
    /// Some path along this segment has true guards.
    Open(TransitionId),
    /// Some path out of this pseudostate has true guards.
    Passable(VertexId),
    /// Of those paths, the depth of the outermost region that the most modest one leaves.
    Best(VertexId),
    /// The same, of the path that goes furthest out.
    Worst(VertexId),
    /// The same, of the path that has just been picked.
    Reach(ObjectId),

    /// 0 until it is decided, then 1 for false and 2 for true.
    Unknown(UnknownId, Option<ObjectId>),
    /// The place in the pool of the event being offered.
    Position(ObjectId),
    Deferred(ObjectId),
    ActivityReady(ObjectId),
    /// The action that has just run took its failure back.
    Halted(ObjectId),
    /// See [`ObjectCode::care`](crate::ObjectCode::care).
    Care(ObjectId),
    /// How much the step has added to the variable or, if the flag is not set, taken from it.
    Tally(VariableId, bool, ObjectId),

    /// The step did the occurrence at this position.
    Observed(usize),
}

/// How long a slot keeps its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Life {
    State,
    /// Until the step ends, so part of the state only if the step can be suspended.
    Step,
    /// While the step picks its transitions and paths.
    Survey,
    Scratch,
    Observation,
}

/// The value of [`Use::Event`] in a step that dispatches `event`.
pub(super) fn event_code(event: EventId) -> Value {
    Value::from(event.0) + 1
}

impl Use {
    pub fn life(self) -> Life {
        use Use::*;
        match self {
            Region(_) | Memory(_) | Finished(_) | Budget(_) | Point(_) | Reply(_)
            | ReplyRoute(_) | Local(_) | Suspended(_) => Life::State,
            Event(_) | Argument(..) | Caller(_) | Result(_) | Track(_) | Then(_) | Way(..) => {
                Life::Step
            }
            Surveyed(_) | Open(_) | Passable(_) | Best(_) | Worst(_) | Reach(_) => Life::Survey,
            Unknown(..) | Position(_) | Deferred(_) | ActivityReady(_) | Halted(_) | Care(_)
            | Tally(..) => Life::Scratch,
            Observed(_) => Life::Observation,
        }
    }
}

impl Lowering<'_> {
    pub(super) fn declare_variables(&mut self) {
        for (id, variable) in self.model.variables.iter() {
            let (low, high) = variable.ty.bounds();
            let slot = self.program.slots.push(Slot {
                name: variable.name.clone(),
                owner: variable.owner,
                role: Role::Variable(id),
                storage: Storage::Stored,
                low,
                high,
                initial: variable.initial,
            });
            self.program.variables.push(slot);
        }
    }

    pub(super) fn declare_held_slots(&mut self) {
        for (object, uses) in self.uses.iter().filter(|it| self.mail.suspends(it.0)) {
            let held = uses.iter().filter(|(purpose, _)| {
                purpose.life() == Life::Step || matches!(purpose, Use::Suspended(_))
            });
            self.program.objects[object].held = held.map(|&(_, slot)| slot).collect();
        }
    }

    pub(super) fn slot(&mut self, purpose: Use) -> SlotId {
        if let Some(&slot) = self.slots.get(&purpose) {
            return slot;
        }
        let owner = self.owner(purpose);
        let storage = match purpose.life() {
            Life::State => Storage::Stored,
            Life::Step if owner.is_some_and(|object| self.can_suspend(object)) => Storage::Stored,
            Life::Observation => Storage::Observed,
            _ => Storage::Transient,
        };
        let (name, role, (low, high)) = self.describe(purpose);
        let slot =
            self.program.slots.push(Slot { name, owner, role, storage, low, high, initial: low });
        let state = match purpose {
            Use::Region(region) => Some(self.model.regions[region].state),
            Use::Point(Routine::Activity(state)) => Some(state),
            _ => None,
        };
        self.program.ties.extend(state.map(|state| Tie { slot, value: None, state }));
        self.slots.insert(purpose, slot);
        if let Some(owner) = owner {
            self.uses[owner].push((purpose, slot));
        }
        slot
    }

    /// Stores a code, and widens the slot to hold it.
    pub(super) fn set_code(&mut self, purpose: Use, code: Value) -> Stmt {
        let slot = self.slot(purpose);
        self.program.slots[slot].high = self.program.slots[slot].high.max(code);
        Stmt::set(slot, code)
    }

    pub(super) fn clear(&mut self, purpose: Use) -> Stmt {
        let slot = self.slot(purpose);
        Stmt::set(slot, self.program.slots[slot].low)
    }

    /// Clears those of the object's slots that `wanted` accepts.
    pub(super) fn clear_all(&self, object: ObjectId, wanted: impl Fn(Use, &Slot) -> bool) -> Block {
        let slots =
            self.uses[object].iter().map(|&(purpose, id)| (purpose, id, &self.program.slots[id]));
        slots
            .filter(|&(purpose, _, slot)| wanted(purpose, slot))
            .map(|(_, id, slot)| Stmt::set(id, slot.low))
            .collect()
    }

    pub(super) fn is_set(&mut self, purpose: Use) -> Expr {
        Expr::differ(self.slot(purpose), 0)
    }

    pub(super) fn is_active(&mut self, state: VertexId) -> Expr {
        match self.model.vertices[state].container {
            Some(region) => Expr::equal(self.slot(Use::Region(region)), self.shape.codes[state]),
            None => true.into(),
        }
    }

    /// A `switch` on the active state of a region.
    pub(super) fn on_state(
        &mut self,
        region: RegionId,
        cases: Vec<(VertexId, Block)>,
        default: Block,
    ) -> Block {
        let cases =
            cases.into_iter().map(|(state, body)| (self.shape.codes[state], body)).collect();
        Stmt::switch(self.slot(Use::Region(region)).into(), cases, default)
    }

    pub(super) fn is_finished(&mut self, object: ObjectId) -> Expr {
        self.slots.get(&Use::Finished(object)).map_or(false.into(), |&slot| slot.into())
    }

    pub(super) fn is_suspended(&mut self, object: ObjectId) -> Expr {
        if self.can_suspend(object) { self.is_set(Use::Suspended(object)) } else { false.into() }
    }

    /// An argument of the event being dispatched, which is one of these.
    pub(super) fn argument(&mut self, positions: &[(EventId, usize)]) -> Expr {
        let object = self.frame.object();
        let mut value = None;
        for &(event, position) in positions {
            let this = Expr::from(self.slot(Use::Argument(event, position, object)));
            value = Some(match value {
                None => this,
                Some(other) => Expr::select(self.is_dispatching(event), this, other),
            });
        }
        value.expect("some event binds the argument")
    }

    pub(super) fn is_dispatching(&mut self, event: EventId) -> Expr {
        Expr::equal(self.slot(Use::Event(self.frame.object())), event_code(event))
    }

    pub(super) fn unknown_slot(&mut self, name: UnknownId) -> SlotId {
        self.slot(Use::Unknown(name, self.frame.object))
    }

    pub(super) fn observed(&mut self, occurrence: &Occurrence) -> SlotId {
        let position = self.shape.occurrences.iter().position(|each| each == occurrence);
        self.slot(Use::Observed(position.expect("the occurrences of all conditions are listed")))
    }

    /// Notes each occurrence that a condition asks about and for which `matches` gives a test.
    pub(super) fn observe(&mut self, matches: impl Fn(&Occurrence) -> Option<Expr>) -> Block {
        let tests = self.shape.occurrences.iter().map(matches).enumerate();
        let tests: Vec<_> = tests.filter_map(|(position, test)| Some((position, test?))).collect();
        let note = |(position, test)| {
            Stmt::when(test, vec![Stmt::set(self.slot(Use::Observed(position)), 1)])
        };
        tests.into_iter().flat_map(note).collect()
    }

    pub(super) fn type_of(&self, place: &model::Place) -> Type {
        let (model::Place::Variable(first) | model::Place::Element { first, .. }) = place;
        self.model.variables[*first].ty.clone()
    }

    /// Slots of one object that another's code touches name it; all others are made by their own.
    fn owner(&self, purpose: Use) -> Option<ObjectId> {
        let model = self.model;
        match purpose {
            Use::Region(region) => Some(model.vertices[model.regions[region].state].object),
            Use::Finished(object) | Use::Suspended(object) | Use::Caller(object) => Some(object),
            Use::Reply(routine) | Use::ReplyRoute(routine) => Some(routine.object(model)),
            Use::Observed(position) => Some(match self.shape.occurrences[position] {
                Occurrence::Received { object, .. } | Occurrence::Sent { object, .. } => object,
                Occurrence::Fired(transition) => model.transitions[transition].object,
            }),
            _ => self.frame.object,
        }
    }

    fn describe(&self, purpose: Use) -> (String, Role, (Value, Value)) {
        let model = self.model;
        let control = |name: &str, high: Value| (name.to_owned(), Role::Control, (0, high));
        let point = |name: &str| (name.to_owned(), Role::Point, (0, 0));
        let held = |name: &str, ty: &Type| (name.to_owned(), Role::Held(ty.clone()), ty.bounds());
        let at = |what: &str, vertex, high| {
            control(&format!("{what} at {}", model.vertices[vertex].name), high)
        };
        match purpose {
            Use::Region(region) => {
                let states = self.shape.states[region].clone();
                let high = (states.len() + self.shape.meetings[region].len()) as Value;
                (self.track_name(Track::Region(region)), Role::Region(states), (0, high))
            }
            Use::Memory(region) => {
                let name = format!("history of {}", self.track_name(Track::Region(region)));
                let states = self.shape.states[region].clone();
                let high = states.len() as Value;
                (name, Role::History(states), (0, high))
            }
            Use::Finished(_) => control("finished", 1),
            Use::Budget(stimulus) => {
                let stimulus = &model.environment[stimulus];
                let name = format!("budget of {}", model.events[stimulus.event].name);
                control(&name, stimulus.at_most.map_or(0, Value::from))
            }
            Use::Point(routine) => point(&format!("point in {}", routine.name(model))),
            Use::Reply(routine) => {
                control(&format!("reply to {}", routine.name(model)), self.widest_result() + 1)
            }
            Use::ReplyRoute(routine) => control(
                &format!("route to {}", routine.name(model)),
                self.count_replies_to(routine),
            ),
            Use::Local(local) => held(&model.locals[local].name, &model.locals[local].ty),
            Use::Suspended(_) => point("suspended"),
            Use::Event(_) => control("event", model.events.len() as Value),
            Use::Argument(event, position, _) => {
                let (event, parameter) =
                    (&model.events[event], &model.events[event].parameters[position]);
                held(&format!("{}({})", event.name, parameter.name), &parameter.ty)
            }
            Use::Caller(_) => control("caller", self.mail.calling().count() as Value),
            Use::Result(_) => control("result", self.widest_result()),
            Use::Unknown(name, _) => control(&format!("?{}", model.unknowns[name]), 2),
            Use::Track(track) => point(&format!("track of {}", self.track_name(track))),
            Use::Then(region) => {
                point(&format!("after {}", self.track_name(Track::Region(region))))
            }
            Use::Way(vertex, group) => at(&format!("way{group}"), vertex, 0),
            Use::Surveyed(vertex) => at("surveyed", vertex, 1),
            Use::Open(segment) => control(&format!("open{}", segment.0), 1),
            Use::Passable(vertex) => at("passable", vertex, 1),
            Use::Best(vertex) => at("best", vertex, UNBOUNDED),
            Use::Worst(vertex) => at("worst", vertex, UNBOUNDED),
            Use::Reach(_) => control("reach", UNBOUNDED),
            Use::Position(object) => control("position", model.objects[object].queue as Value),
            Use::Deferred(_) => control("deferred", 1),
            Use::ActivityReady(_) => control("activity ready", 1),
            Use::Halted(_) => control("halted", 1),
            Use::Care(_) => control("care", crate::IN_DOUBT),
            Use::Tally(variable, up, _) => {
                let (name, (low, high)) =
                    (&model.variables[variable].name, model.variables[variable].ty.bounds());
                control(
                    &format!("{} {name}", if up { "added to" } else { "taken from" }),
                    high - low + 1,
                )
            }
            Use::Observed(position) => match self.shape.occurrences[position] {
                Occurrence::Received { event, .. } => {
                    control(&format!("received {}", model.events[event].name), 1)
                }
                Occurrence::Sent { event, .. } => {
                    control(&format!("sent {}", model.events[event].name), 1)
                }
                Occurrence::Fired(transition) => {
                    let transition = &model.transitions[transition];
                    control(
                        &format!(
                            "fired {}",
                            transition.name.as_ref().unwrap_or(&transition.subject)
                        ),
                        1,
                    )
                }
            },
        }
    }

    /// How far a result can lie above its type's default.
    fn widest_result(&self) -> Value {
        let width = |event: &model::Event| match &event.kind {
            EventKind::Operation { result: Some(ty) } => ty.bounds().1 - ty.bounds().0,
            _ => 0,
        };
        self.model.events.values().map(width).max().unwrap_or(0)
    }

    fn track_name(&self, track: Track) -> String {
        let name = |vertex: VertexId| &self.model.vertices[vertex].name;
        match track {
            Track::Root(object) => self.model.objects[object].machine.clone(),
            Track::Point(point) => name(point).clone(),
            Track::Region(region) => match &self.model.regions[region] {
                model::Region { name: Some(own), state, .. } => format!("{}.{own}", name(*state)),
                model::Region { state, .. } => name(*state).clone(),
            },
        }
    }

    /// Notes that the step began `transition`.
    pub(super) fn observe_firing(&mut self, transition: TransitionId) -> Block {
        self.observe(|each| (*each == Occurrence::Fired(transition)).then(|| true.into()))
    }
}
