//! Step programs in the languages of other checkers.
//!
//! A translation keeps the model's names, states its requirements, carries a map back, and is made
//! without a search. Each target is a function from a [`Source`] to a [`Translation`]. All start from
//! a `frame`, name things by a `vocabulary`, and write terms with a `printer`. What a target cannot
//! say is refused or listed, never dropped.

#![forbid(unsafe_code)]

mod automata;
mod frame;
mod layout;
mod lines;
mod maude;
mod names;
mod nesting;
mod net;
mod pnml;
mod printer;
mod promela;
mod runs;
mod sal;
mod smv;
mod tchecker;
mod uppaal;
mod vocabulary;
mod words;
mod xml;

pub use maude::{maude, maude_diagrams};
pub use net::Pools;
pub use pnml::pnml;
pub use promela::{promela, promela_names};
pub use sal::sal;
pub use smv::smv;
pub use tchecker::{Question, tchecker};
pub use uppaal::uppaal;
use veristate_model::checked::CheckedModel;
use veristate_model::map::MapBack;
use veristate_model::{Diagnostic, Sources, Span};

/// A model, and the text that it was read from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub model: &'a CheckedModel,
    pub sources: &'a Sources,
    /// Of the whole diagram.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Translation {
    pub text: String,
    /// The text holds it too, in a comment.
    pub map: MapBack,
    /// What the model has and the text lacks. The text lists it too.
    pub left_out: Vec<Diagnostic>,
}

/// Why a target cannot say a model.
pub type Refusal = Box<Diagnostic>;
