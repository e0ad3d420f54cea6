//! A model as it was written, in the terms of docs/language.md, with no name resolved.
//!
//! Every reader produces this tree, and [`check`](crate::check) gives it a meaning. Lists keep the
//! order of the text.

mod behavior;
mod counts;
pub mod interaction;
mod machine;

pub use behavior::*;
pub use counts::Counts;
pub use machine::*;

use crate::Span;

/// How deep states may nest. Readers refuse more, so that a pass may recurse over the tree.
pub const MAX_STATE_DEPTH: usize = 256;

/// How deep expressions, statements and types may nest, together.
pub const MAX_EXPRESSION_DEPTH: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
}

impl File {
    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.items.iter().filter_map(|item| match item {
            Item::Machine(machine) => Some(machine),
            _ => None,
        })
    }
}

/// Any text, without the backticks that it may have been written in.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    pub fn new(text: impl Into<String>, span: Span) -> Self {
        Self { text: text.into(), span }
    }
}

/// A tail of a vertex's dotted path. Never empty.
#[derive(Clone, Debug)]
pub struct Path(pub Vec<Name>);

impl Path {
    pub fn last(&self) -> &Name {
        self.0.last().expect("a path is never empty")
    }

    pub fn span(&self) -> Span {
        self.0[0].span.to(self.last().span)
    }
}

impl From<Name> for Path {
    fn from(name: Name) -> Self {
        Self(vec![name])
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<&str> = self.0.iter().map(|name| name.text.as_str()).collect();
        out.write_str(&names.join("."))
    }
}

#[derive(Clone, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "a file has few items, and readers build them by hand"
)]
pub enum Item {
    Constant(Name, Expr),
    Type(Name, Type),
    Enum(Name, Vec<Name>),
    Signal(Event),
    Operation(Event),
    Variable(Variable),
    Function(Function),
    Machine(Machine),
    Object(Object),
    /// Even an empty one turns the implicit environment off.
    Environment(Vec<Stimulus>),
    Check(Check),
    /// `option name = value`; the value is a word or a number.
    Option(Name, Name),
    /// The reader replaces it with what the file declares. The checker refuses one that is left.
    Import(Import),
    /// A sequence diagram, which a requirement may name.
    Scenario(Name, interaction::Interaction),
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Bool,
    Range(Box<Expr>, Box<Expr>),
    /// A `type`, an enum or a machine.
    Named(String),
    Array(Box<Type>, Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
}

/// A signal or an operation. Only an operation has a result.
#[derive(Clone, Debug)]
pub struct Event {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
}

impl Event {
    /// One without parameters or result.
    pub fn plain(name: Name) -> Self {
        Self { name, parameters: Vec::new(), result: None }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub initial: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub body: Expr,
}

/// `[i: N]`, after the name of an object or a requirement.
#[derive(Clone, Debug)]
pub struct Family {
    pub index: Name,
    pub count: Expr,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub name: Name,
    pub family: Option<Family>,
    pub machine: Instantiation,
}

/// `Machine(arguments)`, for an object or a submachine state.
#[derive(Clone, Debug)]
pub struct Instantiation {
    pub machine: Name,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub path: String,
    pub alias: Option<Name>,
    /// Of the path.
    pub span: Span,
}

/// A line of an `environment`.
#[derive(Clone, Debug)]
pub enum Stimulus {
    Send(Box<Sending>),
    For(Box<Loop>, Vec<Stimulus>),
}

#[derive(Clone, Debug)]
pub struct Sending {
    pub signals: Vec<EventPattern>,
    /// May be left out where there is one object.
    pub target: Option<Expr>,
    pub fair: bool,
    pub when: Option<Expr>,
    pub at_most: Option<Expr>,
    pub every: Option<Interval>,
    pub span: Span,
}

impl Sending {
    /// `send signals to target`, with no further clause.
    pub fn new(signals: Vec<EventPattern>, target: Option<Expr>, span: Span) -> Self {
        Self { signals, target, fair: false, when: None, at_most: None, every: None, span }
    }
}

/// An event for an object's pool, as `door.take(2)`. The object may be left out.
#[derive(Clone, Debug)]
pub struct Delivery {
    pub target: Option<Expr>,
    pub message: Message,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub name: Name,
    pub family: Option<Family>,
    pub requirement: Requirement,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub property: Property,
    /// As it was written, after the colon.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Property {
    /// Also `A[] P`.
    Always(Expr),
    Never(Expr),
    /// Also `E<> P`.
    Reachable(Expr),
    AlwaysReachable(Expr),
    /// Also `A<> P`.
    Eventually(Expr),
    Repeatedly(Expr),
    /// `E[] P`.
    PossiblyAlways(Expr),
    /// Also `P --> Q`.
    LeadsTo(Expr, Expr),
    /// `P leads to Q within T`.
    LeadsToWithin(Expr, Expr, Expr),
    /// `P leads to Q not before T`.
    LeadsToNotBefore(Expr, Expr, Expr),
    ReachableWithin(Expr, Expr),
    EventuallyWithin(Expr, Expr),
    Precedes(Expr, Expr),
    /// `never P between Q and R`.
    NeverBetween(Expr, Expr, Expr),
    /// `never P after Q`.
    NeverAfter(Expr, Expr),
    Ltl(Expr),
    Ctl(Expr),
    Scenario(Name, Modality),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modality {
    Possible,
    Never,
    Always,
}
