//! The model language of docs/language.md: whole files, and the fragments that stand in diagrams
//! and on the command line.
//!
//! A fragment's `base` is where its text lies. Places in the text are counted from `base.start`
//! and never pass `base.end`, so text that was unescaped or joined still points into its label.

use veristate_model::syntax::{
    Behavior, Delivery, Expr, File, Item, Label, Member, Name, Path, Requirement, Trigger,
};
use veristate_model::{Diagnostic, FileId, Span};

/// A fragment, or its first error.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// What follows `veristate:` in a diagram's comment.
#[derive(Clone, Debug)]
pub enum Directive {
    /// What can only stand at the top level. `signal a, b` gives two.
    Items(Vec<Item>),
    /// What can stand in a machine, `var` and `function` included.
    Member(Box<Member>),
    /// `allow id, …`
    Allow(Vec<Name>),
    /// `idle S, …`
    Idle(Vec<Path>),
}

/// Reads a whole file. After an error it goes on at the next item.
pub fn parse(_text: &str, _file: FileId) -> (File, Vec<Diagnostic>) {
    todo!()
}

pub fn label(_text: &str, _base: Span) -> Parsed<Label> {
    todo!()
}

pub fn triggers(_text: &str, _base: Span) -> Parsed<Vec<Trigger>> {
    todo!()
}

pub fn expression(_text: &str, _base: Span) -> Parsed<Expr> {
    todo!()
}

pub fn behavior(_text: &str, _base: Span) -> Parsed<Behavior> {
    todo!()
}

pub fn directive(_text: &str, _base: Span) -> Parsed<Directive> {
    todo!()
}

pub fn requirement(_text: &str, _base: Span) -> Parsed<Requirement> {
    todo!()
}

pub fn delivery(_text: &str, _base: Span) -> Parsed<Delivery> {
    todo!()
}
