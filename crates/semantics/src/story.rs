//! What a caller learns about one step.

use veristate_model::Span;
use veristate_model::checked::{ObjectId, Occurrence, TransitionId, UnknownId, Value, VertexId};
use veristate_model::run::{Exchange, Fact, Label, Message, Snapshot, Timer, Violation};

use crate::SystemState;
use crate::execution::Note;

/// One way to go on from a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// One of the schedules that lead to this outcome. The story is that schedule's.
    pub label: Label,
    pub outcome: Result<SystemState, Stop>,
    /// Sorted, from every schedule that leads to this outcome. Empty after a violation.
    pub facts: Vec<Fact>,
    /// Each timer of the successor that ran all through the step, and which it was before. The others
    /// have just started.
    pub continued: Vec<(Timer, Timer)>,
    pub story: Story,
}

/// Where and why a step stopped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stop {
    pub violation: Violation,
    /// For a `range` violation, what did not fit.
    pub fault: Option<Fault>,
    pub snapshot: Snapshot,
}

/// The cause of a `range` violation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fault {
    /// A value that is stored, passed or used as an index lies outside `low..=high`.
    Outside {
        value: Value,
        low: Value,
        high: Value,
    },
    DivisionByZero,
    /// This index or reference selects nothing.
    NoSuchCase(Value),
    SendToNone,
    /// The bounds of a timer are the wrong way round.
    EmptyInterval {
        low: Value,
        high: Value,
    },
}

/// An expression that has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Failure {
    pub span: Span,
    pub fault: Fault,
}

/// What happened in a step, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Story {
    /// The object that stepped. `None` at the start, when all do.
    pub object: Option<ObjectId>,
    /// The signal or call that it dispatched, from its pool or from the environment.
    pub received: Option<Message>,
    /// The delayed or periodic signal that reached its pool.
    pub arrived: Option<Message>,
    /// The state whose completion event it dispatched.
    pub completed: Option<VertexId>,
    /// The transitions and segments that it began.
    pub fired: Vec<TransitionId>,
    pub sent: Vec<Sent>,
    /// Of the messages on overheard routes.
    pub exchanges: Vec<Exchange>,
    pub log: Vec<String>,
    /// The way that each condition `?name` went, if the step asked for it and ended well.
    pub decided: Vec<(UnknownId, bool)>,
}

/// A `send`, `broadcast` or `call`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sent {
    pub sender: ObjectId,
    pub message: Message,
    /// The one target, finished or not; or all that a broadcast reached, which may be nobody.
    pub receivers: Vec<ObjectId>,
}

impl Story {
    pub(crate) fn tell<'n>(
        object: Option<ObjectId>,
        notes: impl Iterator<Item = &'n Note>,
    ) -> Self {
        let mut story = Self { object, ..Self::default() };
        for note in notes {
            match note {
                Note::Received(message) => story.received = Some(message.clone()),
                Note::Arrived(message) => story.arrived = Some(message.clone()),
                Note::Completed(state) => story.completed = Some(*state),
                Note::Fired(transition) => story.fired.push(*transition),
                Note::Sent(sent) => story.sent.push(sent.clone()),
                Note::Exchange(exchange) => story.exchanges.push(exchange.clone()),
                Note::Log(line) => story.log.push(line.clone()),
                Note::Decided(unknown, way) => story.decided.push((*unknown, *way)),
                Note::Action(_) | Note::Picked(_) | Note::Fact(_) => {}
            }
        }
        story
    }

    /// Whether the step did what a requirement asks about.
    pub fn includes(&self, occurrence: &Occurrence) -> bool {
        let fits = |message: &Message, event, pattern: &[Option<Value>]| {
            let mut pairs = pattern.iter().zip(&message.arguments);
            message.event == event
                && pairs.all(|(fixed, value)| fixed.is_none_or(|it| it == *value))
        };
        // Nothing has happened in an initial state, whatever the initial transitions did.
        let Some(actor) = self.object else { return false };
        match occurrence {
            Occurrence::Received { object, event, arguments } => {
                actor == *object && self.received.iter().any(|it| fits(it, *event, arguments))
            }
            Occurrence::Sent { object, event, arguments } => {
                actor == *object && self.sent.iter().any(|it| fits(&it.message, *event, arguments))
            }
            Occurrence::Fired(transition) => self.fired.contains(transition),
        }
    }
}
