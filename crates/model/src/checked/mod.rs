//! A model whose names, types and well-formedness have been checked.
//!
//! It is elaborated: each object has its own copy of its machine, with redefinitions merged,
//! submachines expanded, parameters and constants folded, functions inlined, loops and quantifiers
//! unrolled, and arrays split into scalars. Ids ascend in the order of the text, object by object.

mod behavior;
mod machine;
mod property;
pub mod scenario;
mod time;
mod types;
mod walk;

pub use behavior::*;
pub use machine::*;
pub use property::*;
pub use time::common_unit;
pub use types::*;

use crate::Span;
use crate::arena::IdMap;

crate::id!(ObjectId);
crate::id!(VertexId);
crate::id!(RegionId);
crate::id!(TransitionId);
crate::id!(EventId);
crate::id!(VariableId);
crate::id!(LocalId);
crate::id!(StimulusId);
crate::id!(RequirementId);
crate::id!(RouteId);
crate::id!(
    /// A named condition that may go either way: `?ready`.
    UnknownId
);

/// A system of objects that is ready to run.
#[derive(Clone, Debug, Default)]
pub struct CheckedModel {
    pub objects: IdMap<ObjectId, Object>,
    pub vertices: IdMap<VertexId, Vertex>,
    pub regions: IdMap<RegionId, Region>,
    pub transitions: IdMap<TransitionId, Transition>,
    pub events: IdMap<EventId, Event>,
    pub variables: IdMap<VariableId, Variable>,
    pub locals: IdMap<LocalId, Local>,
    pub unknowns: IdMap<UnknownId, String>,
    pub environment: IdMap<StimulusId, Stimulus>,
    pub requirements: IdMap<RequirementId, Requirement>,
    pub options: Options,
    /// The routes whose messages a step tells of, in order, and whose senders a pool remembers.
    /// There are none, but in the copy of a model that is held against a sequence diagram.
    pub overheard: IdMap<RouteId, Route>,
    /// Each construct that needs time, by name, with its place. Empty in an untimed model.
    pub timed: Vec<(&'static str, Span)>,
    /// Its durations have units, and so are in milliseconds.
    pub has_units: bool,
}

#[derive(Clone, Debug)]
pub struct Object {
    /// `door`, or `phil[2]`.
    pub name: String,
    pub machine: String,
    /// The state that stands for the whole machine. Its regions are the top regions.
    pub root: VertexId,
    /// How many events its pool holds.
    pub queue: usize,
    /// The events that its machine names in a trigger, a `defer` or an `accept`, sorted.
    pub mentions: Vec<EventId>,
    pub span: Span,
}

/// A signal or an operation.
#[derive(Clone, Debug)]
pub struct Event {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub kind: EventKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    Signal,
    Operation { result: Option<Type> },
}

/// An attribute, a shared variable, or one element of either. An array's elements have consecutive ids.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Without the object's name: `credit`, `seen[1]`, or `Busy.n` for the submachine state `Busy`.
    pub name: String,
    /// `None` for a shared variable.
    pub owner: Option<ObjectId>,
    pub ty: Type,
    pub initial: Value,
    pub span: Span,
}

/// A name bound by `let`, `accept`, `entry sig(a)` or an inlined function. It is bound in one place.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    /// Holds every value that can be bound, so binding needs no check.
    pub ty: Type,
}

/// One signal that the environment may send to one object.
#[derive(Clone, Debug)]
pub struct Stimulus {
    pub event: EventId,
    /// One for each parameter; `None` is `any`.
    pub arguments: Vec<Option<Expr>>,
    pub target: ObjectId,
    pub when: Option<Expr>,
    pub fair: bool,
    /// The budget of `at most`.
    pub at_most: Option<u32>,
    pub every: Option<Interval>,
    pub span: Span,
}

/// One signal, call or reply from one sender to one object, with any arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    /// `None` is the environment.
    pub sender: Option<ObjectId>,
    pub receiver: ObjectId,
    pub event: EventId,
    pub is_reply: bool,
}

impl Route {
    pub fn new(sender: Option<ObjectId>, receiver: ObjectId, event: EventId) -> Self {
        Self { sender, receiver, event, is_reply: false }
    }

    pub fn reply(callee: ObjectId, caller: ObjectId, event: EventId) -> Self {
        Self { sender: Some(callee), receiver: caller, event, is_reply: true }
    }
}

impl CheckedModel {
    /// The route's id, if it is [overheard](Self::overheard).
    pub fn overhears(&self, route: Route) -> Option<RouteId> {
        self.overheard.ids().find(|&id| self.overheard[id] == route)
    }
}

/// The variation points.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `option environment = patient`.
    pub patient: bool,
    /// `option regions = ordered`.
    pub ordered_regions: bool,
    pub fairness: Fairness,
    pub lag: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fairness {
    None,
    #[default]
    Weak,
    Strong,
}
