//! The slots, rules and conditions of a system.
//!
//! Equal states have equal slots: a slot that is out of use holds its low end. Procedures do not
//! recurse, and every value that is stored fits its slot.

use veristate_model::arena::IdMap;
use veristate_model::checked::{
    EventId, ObjectId, RouteId, StimulusId, TransitionId, Type, Value, VariableId, VertexId,
};
use veristate_model::run::{Action, Fact, Message, MessageEnd, Snapshot};
use veristate_model::{Span, id};

pub use crate::code::{Block, Expr, Place, Stmt};
use crate::{Clock, ClockId, Timer, TimerId};

id!(SlotId);
id!(QueueId);
id!(ProcedureId);
id!(RuleId);
id!(ConditionId);
id!(MarkId);
id!(
    /// A whole number that belongs to one procedure. It is written before it is read.
    Register
);

/// The values, above 0, of [`ObjectCode::care`].
pub const CAREFUL: Value = 1;
pub const IN_DOUBT: Value = 2;

/// A value for each slot.
pub type Slots = Vec<Value>;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub slots: IdMap<SlotId, Slot>,
    pub queues: IdMap<QueueId, Queue>,
    pub procedures: IdMap<ProcedureId, Procedure>,
    pub marks: IdMap<MarkId, Mark>,
    pub rules: IdMap<RuleId, Rule>,
    /// Those that the lowering was given, in their order.
    pub conditions: IdMap<ConditionId, Condition>,
    pub objects: IdMap<ObjectId, ObjectCode>,
    /// The slot of each variable of the model.
    pub variables: IdMap<VariableId, SlotId>,
    /// The rules of the environment run only in a state where no rule that holds time still has a step.
    pub patient: bool,
    /// Both are empty in an untimed model.
    pub clocks: IdMap<ClockId, Clock>,
    pub timers: IdMap<TimerId, Timer>,
    pub ties: Vec<Tie>,
}

/// True in every state that can be reached: while the slot has the value, the `state` is active.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    pub slot: SlotId,
    /// `None` stands for any but 0.
    pub value: Option<Value>,
    pub state: VertexId,
}

#[derive(Clone, Debug)]
pub struct Slot {
    /// Without the owner's name.
    pub name: String,
    /// `None` for what all objects share. Objects of one machine have their slots in the same order.
    pub owner: Option<ObjectId>,
    pub role: Role,
    pub storage: Storage,
    /// Both ends are included.
    pub low: Value,
    pub high: Value,
    /// The value before any object has started.
    pub initial: Value,
}

/// What a slot stands for in the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Variable(VariableId),
    /// A region. The value `n + 1` means that the state `n` of these is active; any other, that none is.
    Region(Vec<VertexId>),
    /// What a region remembers: the state `n` of these as `n + 1`, or nothing.
    History(Vec<VertexId>),
    /// A place in a queue.
    Queued(QueueId),
    /// A value that a do-activity or a step holds.
    Held(Type),
    /// Whether a timer runs, or one of its bounds. Whoever keeps the time reads it, even if no rule does.
    Timer,
    /// See [`Clock::change`].
    ClockChange,
    /// Where a branch, a behaviour or a suspended step goes on.
    Point,
    /// Anything else, such as budgets.
    Control,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Part of the state.
    Stored,
    /// At its low end when a step begins, and forgotten when it ends.
    Transient,
    /// Transient, but conditions on the step that was just taken read it.
    Observed,
}

/// Consecutive slots, oldest first. Each entry is above 0; the free places come last and hold 0.
#[derive(Clone, Debug)]
pub struct Queue {
    pub first: SlotId,
    pub capacity: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Procedure {
    pub name: String,
    pub registers: u32,
    pub body: Block,
}

/// One kind of step of one object. Each way through its procedure is a step, or a piece of one.
#[derive(Clone, Debug)]
pub struct Rule {
    pub object: ObjectId,
    pub kind: RuleKind,
    pub procedure: ProcedureId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// Takes the object's initial transitions.
    Start,
    Completion,
    Pool,
    Environment(StimulusId),
    Change,
    Activity,
    Return,
    /// The timer ends. Its steps may be taken only where its clock has reached the low bound.
    Expiry(TimerId),
    /// Tries the transition of an `after` that expired while its object was suspended.
    Overdue(TimerId),
    /// Goes on after [`Stmt::Pause`]: one branch acts.
    Branch,
    /// Goes on after [`Stmt::Pause`]: a do-activity runs a statement in the middle of the step.
    Interlude,
}

impl RuleKind {
    /// Whether a step of a running system begins with such a rule.
    pub fn begins_step(self) -> bool {
        !matches!(self, RuleKind::Start | RuleKind::Branch | RuleKind::Interlude)
    }

    /// Whether no time passes, and a `patient` environment waits, while such a rule has a step.
    pub fn holds_time_still(self) -> bool {
        self.begins_step() && !matches!(self, RuleKind::Environment(_) | RuleKind::Expiry(_))
    }
}

#[derive(Clone, Debug)]
pub struct ObjectCode {
    pub name: String,
    pub start: RuleId,
    /// The rules that go on after a pause. Empty if the object's steps never pause.
    pub scheduler: Vec<RuleId>,
    /// A transient slot. A step that pauses with [`IN_DOUBT`] in it is taken again from its start, with
    /// [`CAREFUL`].
    pub care: Option<SlotId>,
    /// Over its own slots.
    pub finished: Expr,
    /// Over its own slots: a call holds up its step.
    pub suspended: Expr,
    /// The stored slots that hold a suspended step. At all other times they are at their low ends.
    pub held: Vec<SlotId>,
    /// `None` if nothing is ever sent to it.
    pub pool: Option<Pool>,
    /// The pending completion events, where several can be pending.
    pub completions: Option<QueueId>,
}

#[derive(Clone, Debug)]
pub struct Pool {
    pub queue: QueueId,
    /// Ascending, and without gaps from 1.
    pub messages: Vec<MessageCodes>,
}

/// The entries that stand for one event: `first`, plus a number whose digits are the fields.
#[derive(Clone, Debug)]
pub struct MessageCodes {
    pub event: EventId,
    pub first: Value,
    pub count: Value,
    pub arguments: Vec<Field>,
    /// For an operation: who waits for the result.
    pub caller: Option<Field>,
    /// For an event that is overheard from some sender: on which route it came.
    pub route: Option<Field>,
}

/// The value `low + (entry - first) / stride % size`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub low: Value,
    pub size: Value,
    pub stride: Value,
}

/// A question about a state. It is true if some way through its procedure reaches the end, and a
/// `range` violation if some way fails. It writes only transient slots.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub procedure: ProcedureId,
    /// It reads observed slots, so it is asked of each step's successor before duplicates are dropped.
    pub on_step: bool,
}

/// Something that a rule records on its way. Only a mark with a [`fact`](Mark::fact) bears on a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Fact(Fact),
    Action(Action),
    /// The segment is on a path that the step picked.
    Picked(TransitionId),
    /// With the value that `any`, `?` or `choose` gave.
    Pick,
    /// With the arguments of the environment's signal.
    Arguments,
    /// With the values that the statement here writes into the log.
    Log(Span),
    /// With the arguments of a message on an overheard route.
    Exchange(RouteId, MessageEnd),
    /// An action begins that [`Mark::Retract`] may take back.
    Attempt,
    /// Takes back the marks since the last attempt. The step will not end well.
    Retract,
}

impl Mark {
    /// What the mark shows about the model, if the step ends well.
    pub fn fact(&self) -> Option<Fact> {
        match *self {
            Mark::Fact(fact) => Some(fact),
            Mark::Action(Action::Enter(vertex)) => Some(Fact::Entered(vertex)),
            Mark::Action(Action::Traverse(transition)) => Some(Fact::Traversed(transition)),
            _ => None,
        }
    }
}

impl Procedure {
    /// In the order of the code, once for each call.
    pub fn callees(&self) -> Vec<ProcedureId> {
        Stmt::callees(&self.body)
    }
}

impl Queue {
    pub fn slots(&self) -> impl Iterator<Item = SlotId> + use<> {
        (self.first.0..self.first.0 + self.capacity).map(SlotId)
    }

    pub fn range(&self) -> std::ops::Range<usize> {
        self.first.0 as usize..(self.first.0 + self.capacity) as usize
    }
}

impl Pool {
    /// The event that an entry stands for.
    pub fn message(&self, entry: Value) -> Message {
        let codes = &self.messages[self.messages.partition_point(|each| each.first <= entry) - 1];
        let read = |field: &Field| field.low + (entry - codes.first) / field.stride % field.size;
        Message { event: codes.event, arguments: codes.arguments.iter().map(read).collect() }
    }

    pub fn codes(&self, event: EventId) -> Option<&MessageCodes> {
        self.messages.iter().find(|each| each.event == event)
    }
}

impl Program {
    /// The slots before any object has started.
    pub fn blank(&self) -> Slots {
        self.slots.values().map(|slot| slot.initial).collect()
    }

    /// Makes a step's successor a state: forgets what is not stored.
    pub fn forget_step(&self, slots: &mut [Value]) {
        for (slot, value) in self.slots.values().zip(slots) {
            if slot.storage != Storage::Stored {
                *value = slot.low;
            }
        }
    }

    pub fn snapshot(&self, slots: &[Value]) -> Snapshot {
        let active_in = |(slot, &value): (&Slot, &Value)| match &slot.role {
            Role::Region(states) => states.get(usize::try_from(value - 1).ok()?).copied(),
            _ => None,
        };
        let mut active: Vec<_> = self.slots.values().zip(slots).filter_map(active_in).collect();
        active.sort_unstable();
        let messages = |pool: &Pool| {
            let entries = slots[self.queues[pool.queue].range()].iter();
            entries.take_while(|&&entry| entry != 0).map(|&entry| pool.message(entry)).collect()
        };
        Snapshot {
            active,
            variables: self.variables.map(|slot| slots[slot.0 as usize]),
            pools: self.objects.map(|object| object.pool.as_ref().map_or_else(Vec::new, messages)),
        }
    }
}
