//! Sequence diagrams as automata (docs/scenarios.md).
//!
//! What is left of a diagram after some events is a *term* (`term`): each lifeline's place, the
//! messages in flight, and the choices that some lifelines have yet to follow. An event takes a term
//! to others (`advance`, `rounds`), after Mahe, Gaston and Le Gall's semantics of interactions. These
//! are the states of an `automaton`, which is made as it is asked about. [`buchi`] makes all of it,
//! for other tools, and a [`Monitor`] holds it against the steps of a model.

#![forbid(unsafe_code)]

mod advance;
mod automaton;
mod buchi;
mod compile;
mod gaps;
mod monitor;
mod rounds;
mod rule;
mod term;

pub use buchi::{Export, buchi};
pub use monitor::{Account, Aim, Finding, Letter, Monitor, Seen};
pub use term::{Doubt, TooLarge, Truth};
use veristate_model::checked::Value;
use veristate_model::checked::scenario::{ArrowId, ChannelId};
use veristate_model::run::MessageEnd;

/// One end of a message, as it happens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub channel: ChannelId,
    pub end: MessageEnd,
    /// `None` is a value that no arrow fixes.
    pub arguments: Vec<Option<Value>>,
}

/// One end of a message, as it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Occurrence {
    pub arrow: ArrowId,
    pub end: MessageEnd,
}
