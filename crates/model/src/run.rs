//! The words in which every engine describes a step, so that one can replay or judge another's.

use crate::Span;
use crate::arena::IdMap;
use crate::checked::{
    CheckedModel, EventId, ObjectId, RouteId, StimulusId, TransitionId, Value, VariableId, VertexId,
};

/// One step, with its schedule: enough to take it again without trying other orders.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    pub cause: Cause,
    /// Sorted, each once: the transitions of the firing set, and each segment of every path that
    /// the step picked, whether or not it got that far.
    pub picked: Vec<TransitionId>,
    /// In order, up to the step's end, its suspension or its violation.
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// All objects take their initial transitions.
    Start,
    Completion(ObjectId),
    Pool(ObjectId),
    Environment(StimulusId, Vec<Value>),
    Change(ObjectId),
    /// A do-activity runs one statement.
    Activity(ObjectId),
    Return(ObjectId),
    /// The timer ends, at some moment in its interval. If that of an `after` or a `wait` does so while
    /// its object is suspended, the step does no more than stop it.
    Expiry(Timer),
    /// The transition of an `after` that expired while its object was suspended is tried.
    Overdue(Timer),
}

impl Cause {
    /// Whether no time passes, and a `patient` environment waits, while such a step is possible.
    pub fn holds_time_still(&self) -> bool {
        !matches!(self, Cause::Environment(..) | Cause::Expiry(_))
    }

    /// The object that takes the step. `None` at the start, when all do.
    pub fn actor(&self, model: &CheckedModel) -> Option<ObjectId> {
        match *self {
            Cause::Start => None,
            Cause::Environment(stimulus, _) => Some(model.environment[stimulus].target),
            Cause::Expiry(timer) | Cause::Overdue(timer) => Some(timer.owner(model)),
            Cause::Completion(object)
            | Cause::Pool(object)
            | Cause::Change(object)
            | Cause::Activity(object)
            | Cause::Return(object) => Some(object),
        }
    }
}

/// Something that ends at some moment in an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Timer {
    /// The `after` at this position among the transition's triggers.
    After(TransitionId, usize),
    /// The `wait` at which the do-activity of this state stands.
    Wait(VertexId),
    /// The gap before the next of these signals.
    Every(StimulusId),
    /// The delayed signal at this position among those on their way to the object. They are ordered by
    /// low bound, high bound, sender, the place of the `send` unless the bounds are equal, and age.
    Delivery(ObjectId, usize),
}

impl Timer {
    /// The object whose step its expiry is.
    pub fn owner(self, model: &CheckedModel) -> ObjectId {
        match self {
            Timer::After(transition, _) => model.transitions[transition].object,
            Timer::Wait(state) => model.vertices[state].object,
            Timer::Every(stimulus) => model.environment[stimulus].target,
            Timer::Delivery(object, _) => object,
        }
    }
}

/// A timer that runs, with time in whole units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Countdown {
    pub low: Value,
    pub high: Value,
    /// At most `high`.
    pub elapsed: Value,
}

/// Each is recorded as it begins, before its behaviour runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// A state or final state is left.
    Exit(VertexId),
    /// A segment's turn between its exits and its entries, with or without an effect.
    Traverse(TransitionId),
    /// A state or final state is entered.
    Enter(VertexId),
    /// The do-activity of this state runs one statement, or takes the event at its `accept`.
    Activity(VertexId),
    /// In a behaviour: the value that `any` or `?` gave, or the position of the branch of a `choose`.
    Pick(Value),
}

/// What stops a step, which then has no successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Violation {
    /// At the statement that sends, to the object whose pool is full.
    QueueOverflow(Span, ObjectId),
    /// At the statement.
    Assertion(Span),
    /// At the expression that fails; for a send to `none` or a result that does not fit, the statement.
    Range(Span),
    /// At the pseudostate where a path had to be picked and none was open.
    StuckChoice(VertexId),
    /// The step of this object can go round for ever.
    Livelock(ObjectId),
}

impl Violation {
    /// The id of the built-in check that it breaks.
    pub fn check(self) -> &'static str {
        match self {
            Violation::QueueOverflow(..) => "queue-overflow",
            Violation::Assertion(_) => "assertion",
            Violation::Range(_) => "range",
            Violation::StuckChoice(_) => "stuck-choice",
            Violation::Livelock(_) => "livelock",
        }
    }
}

/// What a step shows about the model besides its successor. It counts only if the step ends well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    Entered(VertexId),
    Traversed(TransitionId),
    /// Both are enabled for one event, conflict, and no priority decides. The lesser comes first.
    Conflict(TransitionId, TransitionId),
    /// The object took the event from its pool, and nothing fired or accepted it.
    Unhandled(ObjectId, EventId),
    /// The statement sent or called to an object that had finished.
    SentToFinished(Span, ObjectId),
    /// With the same choices, the outcome of this object's step depends on how its regions interleave.
    RegionOrder(ObjectId),
}

/// An event in a pool.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Message {
    pub event: EventId,
    pub arguments: Vec<Value>,
}

/// One end of a message on an overheard route. The environment's sending is not told.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Exchange {
    pub route: RouteId,
    pub end: MessageEnd,
    /// Of a reply, its result if it has one.
    pub arguments: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MessageEnd {
    Sending,
    /// It is dispatched, even if it fires nothing; or a caller takes its result.
    Receipt,
}

/// The part of a state of the system that users are shown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Snapshot {
    /// Sorted: the active states and final states at every depth, without roots.
    pub active: Vec<VertexId>,
    pub variables: IdMap<VariableId, Value>,
    /// Oldest first.
    pub pools: IdMap<ObjectId, Vec<Message>>,
}
