//! Two objects that change places, with all that they hold.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;
use veristate_model::checked::{CheckedModel, ObjectId, TransitionId, Value, VertexId};
use veristate_model::run::{Action, Fact, Violation};

use super::badges::{Badges, badges};
use crate::sharing::{Users, rules_by_object};
use crate::{ConditionId, Footprint, Mark, Program, Role, SlotId};

/// Another name for each thing that belongs to an object.
pub trait Renaming {
    fn object(&self, object: ObjectId) -> ObjectId;

    fn slot(&self, slot: SlotId) -> SlotId;

    /// For a constant that is stored in `slot`, or that it is tested for.
    fn value(&self, slot: SlotId, value: Value) -> Value;

    fn vertex(&self, vertex: VertexId) -> VertexId;

    fn transition(&self, transition: TransitionId) -> TransitionId;

    fn violation(&self, violation: Violation) -> Violation {
        match violation {
            Violation::QueueOverflow(span, to) => Violation::QueueOverflow(span, self.object(to)),
            Violation::StuckChoice(vertex) => Violation::StuckChoice(self.vertex(vertex)),
            Violation::Livelock(object) => Violation::Livelock(self.object(object)),
            Violation::Assertion(_) | Violation::Range(_) => violation,
        }
    }

    fn fact(&self, fact: Fact) -> Fact {
        match fact {
            Fact::Entered(vertex) => Fact::Entered(self.vertex(vertex)),
            Fact::Traversed(transition) => Fact::Traversed(self.transition(transition)),
            Fact::Conflict(a, b) => Fact::Conflict(self.transition(a), self.transition(b)),
            Fact::Unhandled(object, event) => Fact::Unhandled(self.object(object), event),
            Fact::SentToFinished(span, to) => Fact::SentToFinished(span, self.object(to)),
            Fact::RegionOrder(object) => Fact::RegionOrder(self.object(object)),
        }
    }

    fn mark(&self, mark: Mark) -> Mark {
        match mark {
            Mark::Fact(fact) => Mark::Fact(self.fact(fact)),
            Mark::Action(action) => Mark::Action(match action {
                Action::Exit(state) => Action::Exit(self.vertex(state)),
                Action::Traverse(segment) => Action::Traverse(self.transition(segment)),
                Action::Enter(state) => Action::Enter(self.vertex(state)),
                Action::Activity(state) => Action::Activity(self.vertex(state)),
                Action::Pick(_) => action,
            }),
            Mark::Picked(segment) => Mark::Picked(self.transition(segment)),
            Mark::Pick
            | Mark::Arguments
            | Mark::Log(_)
            | Mark::Exchange(..)
            | Mark::Attempt
            | Mark::Retract => mark,
        }
    }
}

/// It undoes itself, and keeps the order of the things of one object.
#[derive(Clone, Debug)]
pub struct Swap {
    pub objects: [ObjectId; 2],
    /// Each slot of the first object, ascending, with its counterpart, which has the same range.
    pub slot_pairs: Vec<(SlotId, SlotId)>,
    /// Shared variables, each with the values that stand for the two objects in it.
    pub badges: Vec<(SlotId, [Value; 2])>,
    slots: FxHashMap<SlotId, SlotId>,
    vertices: FxHashMap<VertexId, VertexId>,
    transitions: FxHashMap<TransitionId, TransitionId>,
    pub(super) conditions: FxHashMap<ConditionId, ConditionId>,
}

impl Swap {
    /// The condition that says of the swapped state what `condition` says of the state.
    pub fn condition(&self, condition: ConditionId) -> ConditionId {
        image(&self.conditions, condition)
    }
}

impl Renaming for Swap {
    fn object(&self, object: ObjectId) -> ObjectId {
        let position = self.objects.iter().position(|&each| each == object);
        position.map_or(object, |position| self.objects[1 - position])
    }

    fn slot(&self, slot: SlotId) -> SlotId {
        image(&self.slots, slot)
    }

    fn value(&self, slot: SlotId, value: Value) -> Value {
        let pair = self.badges.iter().find(|it| it.0 == slot && it.1.contains(&value));
        pair.map_or(value, |&(_, [first, second])| if value == first { second } else { first })
    }

    fn vertex(&self, vertex: VertexId) -> VertexId {
        image(&self.vertices, vertex)
    }

    fn transition(&self, transition: TransitionId) -> TransitionId {
        image(&self.transitions, transition)
    }
}

fn image<T: Copy + Eq + Hash>(exchanged: &FxHashMap<T, T>, thing: T) -> T {
    exchanged.get(&thing).copied().unwrap_or(thing)
}

fn exchange<T: Copy + Eq + Hash>(left: &[T], right: &[T]) -> FxHashMap<T, T> {
    left.iter().zip(right).flat_map(|(&a, &b)| [(a, b), (b, a)]).collect()
}

/// What would change places with each object.
pub(super) struct Holdings<'a> {
    pub model: &'a CheckedModel,
    program: &'a Program,
    /// A slot's owner. A shared one, such as `wants[i]`, goes with the only object that writes it.
    pub holders: IdMap<SlotId, Option<ObjectId>>,
    pub badges: Badges,
    held: IdMap<ObjectId, Held>,
}

#[derive(Default)]
struct Held {
    slots: Vec<SlotId>,
    vertices: Vec<VertexId>,
    transitions: Vec<TransitionId>,
}

impl<'a> Holdings<'a> {
    pub fn of(model: &'a CheckedModel, program: &'a Program) -> Self {
        let rules = rules_by_object(program);
        let writes = rules.iter().flat_map(|(object, rules)| {
            let footprint = Footprint::of(program, rules.iter().map(|rule| rule.procedure));
            footprint.writes.into_iter().map(move |run| (object, run))
        });
        let writers = Users::of_slots(program, writes);
        let holders: IdMap<SlotId, _> = (program.slots.iter())
            .map(|(id, slot)| match (slot.owner, writers[id]) {
                (Some(holder), _) | (None, Users::Only(holder)) => Some(holder),
                (None, Users::Nobody | Users::Several) => None,
            })
            .collect();
        let mut held = program.objects.map(|_| Held::default());
        for (slot, holder) in holders.iter() {
            holder.iter().for_each(|&holder| held[holder].slots.push(slot));
        }
        model.vertices.iter().for_each(|(id, it)| held[it.object].vertices.push(id));
        model.transitions.iter().for_each(|(id, it)| held[it.object].transitions.push(id));
        Self { model, program, holders, badges: badges(program), held }
    }

    /// Equal for objects that can be swapped.
    pub fn shape(&self, object: ObjectId) -> [usize; 3] {
        let held = &self.held[object];
        [held.slots.len(), held.vertices.len(), held.transitions.len()]
    }

    /// For two objects of one shape: their swap, if all that is not code allows it.
    pub fn swap(&self, first: ObjectId, second: ObjectId) -> Option<Swap> {
        let (left, right) = (&self.held[first], &self.held[second]);
        let badges = (self.badges.iter()).filter_map(|(&slot, badges)| {
            Some((slot, [*badges.get(&first)?, *badges.get(&second)?]))
        });
        let swap = Swap {
            objects: [first, second],
            badges: badges.collect(),
            slot_pairs: left.slots.iter().copied().zip(right.slots.iter().copied()).collect(),
            slots: exchange(&left.slots, &right.slots),
            vertices: exchange(&left.vertices, &right.vertices),
            transitions: exchange(&left.transitions, &right.transitions),
            conditions: FxHashMap::default(),
        };
        let fits = left.slots.iter().all(|&slot| self.keeps_slot(&swap, slot))
            && left.vertices.iter().all(|&vertex| self.keeps_vertex(&swap, vertex));
        fits.then_some(swap)
    }

    fn keeps_slot(&self, swap: &Swap, id: SlotId) -> bool {
        let (slot, other) = (&self.program.slots[id], &self.program.slots[swap.slot(id)]);
        let keeps_role = match (&slot.role, &other.role) {
            (Role::Region(states), Role::Region(others))
            | (Role::History(states), Role::History(others)) => {
                states.iter().map(|&state| swap.vertex(state)).eq(others.iter().copied())
            }
            (role, other) => std::mem::discriminant(role) == std::mem::discriminant(other),
        };
        keeps_role
            && (slot.storage, slot.low, slot.high) == (other.storage, other.low, other.high)
            && slot.owner.map(|owner| swap.object(owner)) == other.owner
    }

    /// No rule says where an object may rest, and a deadlock depends on it.
    fn keeps_vertex(&self, swap: &Swap, id: VertexId) -> bool {
        let [vertex, other] = [id, swap.vertex(id)].map(|it| &self.model.vertices[it]);
        vertex.parent.map(|parent| swap.vertex(parent)) == other.parent
            && vertex.is_final() == other.is_final()
            && vertex.state().map(|it| it.idle) == other.state().map(|it| it.idle)
    }
}
