//! The map back: what the variables of a translation say about the model.
//!
//! A translation carries its map in a comment, so that the text can be judged without whoever wrote
//! it. The map covers what users are shown of a state. The rest, such as history, has no entry.

mod spelling;
mod text;
mod view;

use std::fmt;
use std::sync::Arc;

pub use spelling::Spelling;
pub use text::Unreadable;
pub use view::View;

use crate::checked::{EventId, ObjectId, RequirementId, Value, VariableId, VertexId};
use crate::run::Message;

/// The id, in maps and reports, of the check that no region has two active states.
pub const ONE_STATE_PER_REGION: &str = "one-state-per-region";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapBack {
    pub entries: Vec<Entry>,
}

/// Each string is a name in the translation, without white space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The meaning holds while the variable has the value.
    When {
        variable: String,
        value: Datum,
        meaning: Meaning,
    },
    /// The variable holds the model's, as a number or as a [`Entry::Literal`].
    Variable {
        variable: String,
        of: VariableId,
    },
    Literal {
        symbol: String,
        value: Value,
    },
    /// Oldest first. A place holds a [`Entry::Message`] or one of the [`Entry::Codes`]. It is free if
    /// it holds 0 or any other symbol.
    Pool {
        places: Vec<String>,
        object: ObjectId,
    },
    Message {
        symbol: String,
        message: Message,
    },
    /// In the object's pool, `count` numbers from `first` stand for the event. Each argument adds its
    /// stride for each step that it lies above the least value of its type.
    Codes {
        object: ObjectId,
        event: EventId,
        first: Value,
        count: Value,
        strides: Vec<Value>,
    },
    /// The theorem, query or formula of this name states the requirement.
    Requirement {
        name: String,
        id: RequirementId,
    },
    /// The theorem, query or formula of this name states that the built-in check holds.
    Check {
        name: String,
        check: String,
    },
    /// The command or template of this name is no step of the model: it lets a run stay where it is for ever.
    Stay {
        name: String,
    },
}

/// The value of a variable of a translation. Truth is the number 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Number(Value),
    Symbol(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    Active(VertexId),
    Value(VariableId, Value),
    /// The event is at this position of the pool.
    Queued(ObjectId, usize, Message),
    /// The event is somewhere in the pool, as many times as the variable says, whatever the value.
    Counted(ObjectId, Message),
    /// The extra state before the initial ones.
    Start,
    /// An extra state in the middle of a step.
    Between,
    /// The extra state that a violation leads to, with the id of its check if the text tells.
    Violation(Option<String>),
}

impl Datum {
    /// A value as any of the targets prints it.
    pub fn read(word: &str) -> Self {
        let truth =
            ["false", "true"].iter().position(|it| word == *it || word == it.to_uppercase());
        match truth.map(|it| it as Value).or(word.parse().ok()) {
            Some(number) => Datum::Number(number),
            None => Datum::Symbol(word.into()),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Datum::Number(number) => number.fmt(f),
            Datum::Symbol(symbol) => symbol.fmt(f),
        }
    }
}
