//! A sequence diagram, with no name resolved.
//!
//! Fragments are in their order from top to bottom. Notes, activations and dividers mean nothing
//! and are left out. A reader bounds the nesting, so a walk may recurse. `L` is a message's label and
//! `H` an operand's heading: mere text in a drawing, and parsed in a syntax tree.

use super::{EventPattern, Expr, Name};
use crate::Span;
use crate::arena::IdMap;

/// How deep fragments may nest, with those of the diagrams that they refer to.
pub const MAX_FRAGMENT_DEPTH: usize = 256;

crate::id!(
    /// A lifeline of an [`Interaction`].
    LifelineId
);

#[derive(Clone, Debug)]
pub struct Interaction<L = Caption, H = Heading> {
    pub lifelines: IdMap<LifelineId, Lifeline>,
    pub fragments: Vec<Fragment<L, H>>,
}

#[derive(Clone, Debug)]
pub struct Lifeline {
    /// What messages call it in a text format, or its name in a tool's file.
    pub name: String,
    /// What the picture shows, if that is something else: `participant "Long" as id`.
    pub display: Option<String>,
    pub is_actor: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Fragment<L = Caption, H = Heading> {
    Message(Message<L>),
    Combined {
        operator: Operator,
        operands: Vec<Operand<L, H>>,
        span: Span,
    },
    /// `ref`, with the name of another diagram.
    Reference(Name),
}

#[derive(Clone, Debug)]
pub struct Message<L = Caption> {
    /// `None` for a found message.
    pub sender: Option<LifelineId>,
    /// `None` for a lost message.
    pub receiver: Option<LifelineId>,
    /// Arguments included. May be empty.
    pub label: L,
    /// It is drawn dashed, or its tool calls it a reply.
    pub is_reply: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Operand<L = Caption, H = Heading> {
    /// The condition without its brackets; for a loop, also its bounds; for `consider` and
    /// `ignore`, the messages; for a coregion, its lifelines; for the others, a caption.
    pub guard: Option<H>,
    pub fragments: Vec<Fragment<L, H>>,
}

/// A message's label, and the ways in which it parses. The model says which one is meant.
#[derive(Clone, Debug)]
pub struct Caption {
    /// On one line.
    pub words: Name,
    /// As a signal or a call: `m`, `m(1, _)`.
    pub message: Option<EventPattern>,
    /// As the result of a call: `3`, `m(): 3`.
    pub result: Option<Expr>,
}

/// An operand's heading, and the ways in which it parses. The operator says which one is meant.
#[derive(Clone, Debug)]
pub struct Heading {
    /// On one line, and without the bounds of a loop.
    pub words: Name,
    pub rounds: Option<Rounds>,
    pub condition: Option<Expr>,
    /// As a list: `{a, b}`.
    pub names: Vec<Name>,
}

/// The bounds of a loop. The default is zero or more times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rounds {
    pub least: u32,
    pub most: Option<u32>,
}

/// UML's interaction operators, and its coregion. A plain group is `Seq`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Seq,
    Alt,
    Opt,
    Loop,
    Break,
    Par,
    Coregion,
    Strict,
    Critical,
    Neg,
    Assert,
    Consider,
    Ignore,
}

impl Operator {
    /// The operator that UML spells so, in any case.
    pub fn named(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "seq" => Self::Seq,
            "alt" => Self::Alt,
            "opt" => Self::Opt,
            "loop" => Self::Loop,
            "break" => Self::Break,
            "par" => Self::Par,
            "coregion" => Self::Coregion,
            "strict" => Self::Strict,
            "critical" => Self::Critical,
            "neg" => Self::Neg,
            "assert" => Self::Assert,
            "consider" => Self::Consider,
            "ignore" => Self::Ignore,
            _ => return None,
        })
    }
}

impl<L, H> Default for Interaction<L, H> {
    fn default() -> Self {
        Self { lifelines: IdMap::default(), fragments: Vec::new() }
    }
}

impl<L, H> Interaction<L, H> {
    /// Every message, at any depth, from top to bottom.
    pub fn messages(&self) -> Vec<&Message<L>> {
        self.fragments.iter().flat_map(Fragment::messages).collect()
    }

    pub fn message_count(&self) -> usize {
        self.messages().len()
    }
}

impl<L, H> Fragment<L, H> {
    /// Every message, at any depth, from top to bottom.
    pub fn messages(&self) -> Vec<&Message<L>> {
        match self {
            Fragment::Message(message) => vec![message],
            Fragment::Combined { operands, .. } => {
                operands.iter().flat_map(|each| &each.fragments).flat_map(Self::messages).collect()
            }
            Fragment::Reference(_) => Vec::new(),
        }
    }
}
