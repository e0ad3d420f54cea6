//! Statements and expressions.

use super::{Binding, Name, Path};
use crate::Span;
pub use crate::operator::Operator;

#[derive(Clone, Debug)]
pub struct Behavior {
    pub body: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// A place is written as an expression: a name, perhaps with indices.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// `operator` is `Add` for `+=` and `Subtract` for `-=`.
    Assign {
        place: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    AssignAny(Expr),
    Let(Name, Expr),
    /// `else if` is an `otherwise` that holds one `If`.
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Choose(Vec<Vec<Statement>>),
    For(Loop, Vec<Statement>),
    Send {
        message: Message,
        target: Option<Expr>,
        delay: Option<Box<Interval>>,
    },
    Broadcast(Message),
    Call {
        message: Message,
        target: Expr,
        result: Option<Expr>,
    },
    Return(Option<Expr>),
    Assert(Expr),
    Log(Vec<LogPart>),
    Accept(Binding),
    Wait(Interval),
}

/// `i in low..high`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub index: Name,
    pub low: Expr,
    pub high: Expr,
}

/// `sig` or `sig(arguments)`.
#[derive(Clone, Debug)]
pub struct Message {
    pub event: Name,
    pub arguments: Vec<Expr>,
}

/// `sig(1, _)` in a requirement, `sig(1, any)` in the environment. `None` leaves an argument open.
#[derive(Clone, Debug)]
pub struct EventPattern {
    pub event: Name,
    /// Empty leaves them all open.
    pub arguments: Vec<Option<Expr>>,
}

#[derive(Clone, Debug)]
pub enum LogPart {
    Text(String),
    Value(Expr),
}

/// `5` or `2..5`.
#[derive(Clone, Debug)]
pub struct Interval {
    pub low: Expr,
    pub high: Option<Expr>,
}

impl Interval {
    pub fn span(&self) -> Span {
        self.low.span.to(self.high.as_ref().unwrap_or(&self.low).span)
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl From<Name> for Expr {
    fn from(name: Name) -> Self {
        Self { kind: ExprKind::Name(name.text), span: name.span }
    }
}

/// Where an object is `None`, it is the machine's own, or the only one.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Integer(i64),
    Duration(i64, Unit),
    Bool(bool),
    None,
    SelfObject,
    Name(String),
    /// `obj.x` or `Colour.Red`.
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Array(Vec<Expr>),
    /// Of a function, or of `min`, `max` or `abs`.
    Call(Name, Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Never `Min` or `Max`, which are calls.
    Binary(Operator, Box<Expr>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Implies(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Quantified(Quantifier, Box<Loop>, Box<Expr>),
    /// `?` or `?name`.
    Unknown(Option<String>),
    In(Option<Box<Expr>>, Path),
    Finished(Option<Box<Expr>>),
    Received(Option<Box<Expr>>, Box<EventPattern>),
    Sent(Option<Box<Expr>>, Box<EventPattern>),
    Fired(Option<Box<Expr>>, Path),
    /// Only in `ltl` and `ctl`: an operator as it is written (`G`, `U`, `AG`; `AU` for `A[P U Q]`),
    /// and its one or two operands.
    Temporal(&'static str, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Milliseconds,
    Seconds,
    Minutes,
    Hours,
}

impl Unit {
    pub const ALL: [Unit; 4] = [Unit::Milliseconds, Unit::Seconds, Unit::Minutes, Unit::Hours];

    pub fn suffix(self) -> &'static str {
        match self {
            Unit::Milliseconds => "ms",
            Unit::Seconds => "s",
            Unit::Minutes => "min",
            Unit::Hours => "h",
        }
    }

    pub fn milliseconds(self) -> i64 {
        match self {
            Unit::Milliseconds => 1,
            Unit::Seconds => 1_000,
            Unit::Minutes => 60_000,
            Unit::Hours => 3_600_000,
        }
    }
}
