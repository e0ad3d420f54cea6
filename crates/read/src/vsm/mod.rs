//! The model language of docs/language.md: whole files, and the fragments that stand in diagrams
//! and on the command line.
//!
//! A fragment's `base` is where its text lies. Places in the text are counted from `base.start`
//! and never pass `base.end`, so text that was unescaped or joined still points into its label.

mod dialect;
pub mod editing;
mod expression;
mod item;
mod lexer;
mod member;
mod parser;
mod requirement;
mod statement;

use std::collections::HashSet;

use parser::{Logic, Names, Parser};
use veristate_model::syntax::{
    Behavior, Delivery, EventPattern, Expr, File, Item, Label, Member, Name, Path, Requirement,
    Trigger,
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
pub fn parse(text: &str, file: FileId) -> (File, Vec<Diagnostic>) {
    parse_at(text, Span::new(file, 0..text.len()))
}

/// Reads a whole model that is a part of a file.
pub(crate) fn parse_at(text: &str, base: Span) -> (File, Vec<Diagnostic>) {
    // Whether `Initial` or `None` is a keyword depends on the names that the file declares, later
    // as well as earlier. A first reading finds them.
    let no_names = HashSet::new();
    let mut first = Parser::new(text, base, Names::Declared(&no_names));
    first.file();
    let mut parser = Parser::new(text, base, Names::Declared(&first.declared));
    (parser.file(), parser.diagnostics)
}

fn fragment(text: &str, base: Span) -> Parser<'_> {
    Parser::new(text, base, Names::Unknown)
}

/// `triggers [guard] / effect`, where each part is optional.
pub fn label(text: &str, base: Span) -> Parsed<Label> {
    fragment(text, base).whole(|parser| parser.label(Parser::behavior_lines))
}

/// One trigger, or several between commas.
pub fn triggers(text: &str, base: Span) -> Parsed<Vec<Trigger>> {
    fragment(text, base).whole(Parser::triggers)
}

/// An expression, such as a guard without its brackets.
pub fn expression(text: &str, base: Span) -> Parsed<Expr> {
    fragment(text, base).whole(Parser::expression)
}

/// The bounds of a timer: `5`, `1s..2s`.
pub(crate) fn interval(text: &str, base: Span) -> Parsed<veristate_model::syntax::Interval> {
    fragment(text, base).whole(Parser::interval)
}

/// Statements, between `;` or on lines of their own.
pub fn behavior(text: &str, base: Span) -> Parsed<Behavior> {
    fragment(text, base).whole(Parser::behavior_lines)
}

/// The text of a comment after `veristate:`.
pub fn directive(text: &str, base: Span) -> Parsed<Directive> {
    fragment(text, base).whole(Parser::directive)
}

/// What follows the colon of a `check`.
pub fn requirement(text: &str, base: Span) -> Parsed<Requirement> {
    fragment(text, base).whole(Parser::requirement)
}

/// A formula of LTL, without the word `ltl`.
pub fn ltl(text: &str, base: Span) -> Parsed<Expr> {
    fragment(text, base).whole(|parser| parser.formula(Logic::Linear))
}

/// A signal or a call with some arguments fixed: `take`, `put(1, _)`.
pub(crate) fn event_pattern(text: &str, base: Span) -> Parsed<EventPattern> {
    fragment(text, base).whole(Parser::event_pattern)
}

/// An event such as `coin`, `take(2)` or `door.kick`.
pub fn delivery(text: &str, base: Span) -> Parsed<Delivery> {
    fragment(text, base).whole(Parser::delivery)
}
