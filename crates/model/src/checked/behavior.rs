//! Statements and expressions, on scalars.
//!
//! The checker has shown that no arithmetic leaves the range of [`Value`]. An expression can fail
//! only as a `range` violation: in [`ExprKind::Within`], in a division, or in a selection.

use super::{
    EventId, LocalId, ObjectId, TransitionId, Type, UnknownId, Value, VariableId, VertexId,
};
use crate::Span;
pub use crate::operator::Operator;

#[derive(Clone, Debug)]
pub struct Behavior {
    /// For `entry sig(a) / …` and its like: the local that each argument of the event is bound to.
    pub parameters: Vec<Option<LocalId>>,
    pub body: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// A value that is stored or passed is already wrapped in [`ExprKind::Within`] where it might not fit.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// Evaluates all values and places, then stores. Several only where a whole array is assigned.
    Assign(Vec<(Place, Expr)>),
    /// `x = any`: each place takes any value of its type.
    AssignAny(Vec<Place>),
    /// In scope to the end of the enclosing list of statements. Several only for an array.
    Let(Vec<(LocalId, Expr)>),
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Choose(Vec<Vec<Statement>>),
    /// One round of an unrolled `for`: a scope, and no statement of its own.
    Block(Vec<Statement>),
    /// `target` is a reference. Arguments are evaluated before it.
    Send {
        event: EventId,
        arguments: Vec<Expr>,
        target: Expr,
        delay: Option<Interval>,
    },
    Broadcast {
        event: EventId,
        arguments: Vec<Expr>,
    },
    /// The place of the result is evaluated, and the result checked against its type, on return.
    Call {
        event: EventId,
        arguments: Vec<Expr>,
        target: Expr,
        result: Option<Place>,
    },
    /// The value is checked against the result type of the operation being dispatched, if any.
    Return(Option<Expr>),
    Assert(Expr),
    Log(Vec<LogPart>),
    Accept {
        event: EventId,
        parameters: Vec<Option<LocalId>>,
    },
    Wait(Interval),
}

#[derive(Clone, Debug)]
pub enum LogPart {
    Text(String),
    Value(Expr, Type),
}

/// The longest duration, in the model's unit: over 31 years in milliseconds.
pub const LONGEST: Value = 1_000_000_000_000;

/// Bounds of a duration, both included, in the model's unit. Each lies in `0..=LONGEST`, or fails.
#[derive(Clone, Debug)]
pub struct Interval {
    pub low: Expr,
    /// `None` if one expression is both bounds.
    pub high: Option<Expr>,
    /// Where `range` is violated if the low bound turns out greater than the high one.
    pub span: Span,
}

impl Interval {
    pub fn high(&self) -> &Expr {
        self.high.as_ref().unwrap_or(&self.low)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Variable(VariableId),
    /// The variable `first + offset`. The offset lies in `0..length`, or fails on the way there.
    Element {
        first: VariableId,
        length: u32,
        offset: Box<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    /// No value lies outside these.
    pub bounds: (Value, Value),
    pub span: Span,
}

impl Expr {
    /// An expression that is true or false.
    pub fn truth(kind: ExprKind, span: Span) -> Self {
        Self { kind, bounds: (0, 1), span }
    }

    /// This condition under a `not`, with nothing folded.
    pub fn negated(&self) -> Self {
        Self::truth(ExprKind::Not(Box::new(self.clone())), self.span)
    }
}

/// Operands are evaluated from the left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    Constant(Value),
    Read(Place),
    Local(LocalId),
    /// An argument of the event being dispatched: its position, for each event that can lead here.
    Argument(Vec<(EventId, usize)>),
    /// The state is active. A root always is.
    In(VertexId),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// Stops at the first operand that is false. Also `forall`.
    And(Vec<Expr>),
    /// Stops at the first operand that is true. Also `implies` and `exists`.
    Or(Vec<Expr>),
    /// `count`: how many operands are true.
    Count(Vec<Expr>),
    Abs(Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Evaluates only the case that has the selector's value; `range` if there is none. It stands
    /// for an index into objects or constants, and for `obj.x` or `obj in S` through a reference.
    Select {
        selector: Box<Expr>,
        cases: Vec<(Value, Expr)>,
    },
    /// The value, or `range` if it lies outside `low..=high`.
    Within {
        value: Box<Expr>,
        low: Value,
        high: Value,
    },
    /// The body of an inlined function, with its arguments bound in order.
    Let(Vec<(LocalId, Expr)>, Box<Expr>),
    /// `?`, which is decided anew each time that it is evaluated, or `?name`, once in a step.
    Unknown(Option<UnknownId>),
    /// Only in requirements.
    Finished(ObjectId),
    /// Only in requirements.
    Happened(Occurrence),
}

/// Something that the step just taken may have done. An argument that is `None` may be anything.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Occurrence {
    Received { object: ObjectId, event: EventId, arguments: Vec<Option<Value>> },
    Sent { object: ObjectId, event: EventId, arguments: Vec<Option<Value>> },
    Fired(TransitionId),
}
