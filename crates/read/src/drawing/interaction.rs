//! A sequence diagram as drawn.
//!
//! Fragments are in their order from top to bottom. Notes, activations and dividers mean nothing
//! and are left out. A reader bounds the nesting, so a walk may recurse.

use veristate_model::Span;
use veristate_model::arena::IdMap;

use super::Text;

veristate_model::id!(
    /// A lifeline of a drawn [`Interaction`].
    LifelineId
);

#[derive(Clone, Debug, Default)]
pub struct Interaction {
    pub lifelines: IdMap<LifelineId, Lifeline>,
    pub fragments: Vec<Fragment>,
}

impl Interaction {
    /// Every message, at any depth, from top to bottom.
    pub fn messages(&self) -> Vec<&Message> {
        let mut messages = Vec::new();
        let mut pending: Vec<&Fragment> = self.fragments.iter().rev().collect();
        while let Some(fragment) = pending.pop() {
            match fragment {
                Fragment::Message(message) => messages.push(message),
                Fragment::Combined { operands, .. } => {
                    pending.extend(operands.iter().flat_map(|each| &each.fragments).rev());
                }
                Fragment::Reference(_) => {}
            }
        }
        messages
    }

    pub fn message_count(&self) -> usize {
        self.messages().len()
    }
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
pub enum Fragment {
    Message(Message),
    Combined {
        operator: Operator,
        operands: Vec<Operand>,
        span: Span,
    },
    /// `ref`, with the name of another diagram.
    Reference(Text),
}

#[derive(Clone, Debug)]
pub struct Message {
    /// `None` for a found message.
    pub sender: Option<LifelineId>,
    /// `None` for a lost message.
    pub receiver: Option<LifelineId>,
    /// As typed, arguments included. May be empty.
    pub label: Text,
    /// It is drawn dashed, or its tool calls it a reply.
    pub is_reply: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Operand {
    /// The condition without its brackets; for a loop, also its bounds; for `consider` and
    /// `ignore`, the messages; for a plain group, its heading.
    pub guard: Option<Text>,
    pub fragments: Vec<Fragment>,
}

/// UML's interaction operators. A plain group is `Seq`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Seq,
    Alt,
    Opt,
    Loop,
    Break,
    Par,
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
