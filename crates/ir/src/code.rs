//! The statements and expressions of a step program.

use veristate_model::checked::{Operator, Value};
use veristate_model::run::Violation;

use crate::{MarkId, ProcedureId, QueueId, Register, SlotId};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stmt {
    Assign(Place, Expr),
    If(Expr, Block, Block),
    /// Cases are ranges of values, both ends included, ascending and disjoint. Last, the default.
    Switch(Expr, Vec<(Value, Value, Block)>, Block),
    /// Always ends.
    While(Expr, Block),
    Call(ProcedureId),
    /// Leaves this procedure.
    Return,
    /// The register takes each value from 0 up to, and without, the count, which is at least 1.
    Choose(Register, Expr),
    /// If false, this way through the rule is no step.
    Require(Expr),
    /// Ends the step in a violation.
    Fail(Violation),
    /// Ends the rule in the middle of a step, which the object's scheduler takes up.
    Pause,
    Mark(MarkId, Vec<Expr>),
    /// Appends an entry, which is above 0, to a queue that has room.
    Push(QueueId, Expr),
    /// Takes out the entry at a position below the capacity; those behind it move up.
    Remove(QueueId, Expr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(Register),
    Slot(SlotId),
    /// The slot `first + offset`, one of `length` slots with the same range and owner.
    Element {
        first: SlotId,
        length: u32,
        offset: Box<Expr>,
    },
}

/// An expression has no effect and cannot fail: statements before it have seen to it that no divisor
/// is zero and no offset out of range, in any operand. Truth is 1, and a condition is 0 or 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(Value),
    Read(Place),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
}

impl From<Value> for Expr {
    fn from(value: Value) -> Self {
        Expr::Constant(value)
    }
}

impl From<bool> for Expr {
    fn from(truth: bool) -> Self {
        Expr::Constant(truth.into())
    }
}

impl From<SlotId> for Place {
    fn from(slot: SlotId) -> Self {
        Place::Slot(slot)
    }
}

impl From<Register> for Place {
    fn from(register: Register) -> Self {
        Place::Register(register)
    }
}

impl From<SlotId> for Expr {
    fn from(slot: SlotId) -> Self {
        Expr::Read(slot.into())
    }
}

impl From<Register> for Expr {
    fn from(register: Register) -> Self {
        Expr::Read(register.into())
    }
}

/// Constructors that fold what is constant.
impl Expr {
    pub fn constant(&self) -> Option<Value> {
        match *self {
            Expr::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn binary(operator: Operator, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        use Operator::{Add, Divide, Multiply, Remainder, Subtract};
        let (left, right) = (left.into(), right.into());
        if let (Some(left), Some(right)) = (left.constant(), right.constant())
            && let Some(value) = operator.apply(left, right)
        {
            return value.into();
        }
        match (operator, left.constant(), right.constant()) {
            (Add | Subtract, _, Some(0)) | (Multiply | Divide, _, Some(1)) => left,
            (Add, Some(0), _) => right,
            (Remainder, _, Some(1)) => 0.into(),
            _ => Expr::Binary(operator, Box::new(left), Box::new(right)),
        }
    }

    pub fn equal(left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        Expr::binary(Operator::Equal, left, right)
    }

    pub fn differ(left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        Expr::binary(Operator::NotEqual, left, right)
    }

    pub fn plus(left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        Expr::binary(Operator::Add, left, right)
    }

    /// Balanced, so that a long sum does not nest deep.
    pub fn sum(terms: &[Expr]) -> Expr {
        match terms {
            [] => 0.into(),
            [only] => only.clone(),
            _ => {
                let (left, right) = terms.split_at(terms.len() / 2);
                Expr::plus(Expr::sum(left), Expr::sum(right))
            }
        }
    }

    pub fn negate(operand: impl Into<Expr>) -> Expr {
        match operand.into() {
            Expr::Constant(value) => (value == 0).into(),
            Expr::Not(inner) => *inner,
            Expr::Binary(Operator::Equal, a, b) => Expr::Binary(Operator::NotEqual, a, b),
            Expr::Binary(Operator::NotEqual, a, b) => Expr::Binary(Operator::Equal, a, b),
            other => Expr::Not(Box::new(other)),
        }
    }

    pub fn all(operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::connect(operands, true, Expr::And)
    }

    pub fn any(operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::connect(operands, false, Expr::Or)
    }

    fn connect(
        operands: impl IntoIterator<Item = Expr>,
        neutral: bool,
        connective: fn(Vec<Expr>) -> Expr,
    ) -> Expr {
        let mut kept = Vec::new();
        for operand in operands {
            match operand.constant() {
                Some(value) if (value != 0) == neutral => {}
                Some(_) => return (!neutral).into(),
                None => kept.push(operand),
            }
        }
        match kept.len() {
            0 => neutral.into(),
            1 => kept.remove(0),
            _ => connective(kept),
        }
    }

    pub fn select(condition: Expr, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
        match condition.constant() {
            Some(0) => otherwise.into(),
            Some(_) => then.into(),
            None => {
                Expr::If(Box::new(condition), Box::new(then.into()), Box::new(otherwise.into()))
            }
        }
    }

    /// Calls `visit` with each place that is read.
    pub fn for_each_read(&self, visit: &mut impl FnMut(&Place)) {
        match self {
            Expr::Constant(_) => {}
            Expr::Read(place) => {
                if let Place::Element { offset, .. } = place {
                    offset.for_each_read(visit);
                }
                visit(place);
            }
            Expr::Binary(_, left, right) => {
                [left, right].iter().for_each(|e| e.for_each_read(visit))
            }
            Expr::Not(operand) => operand.for_each_read(visit),
            Expr::And(all) | Expr::Or(all) => all.iter().for_each(|each| each.for_each_read(visit)),
            Expr::If(a, b, c) => [a, b, c].iter().for_each(|each| each.for_each_read(visit)),
        }
    }
}

impl Place {
    /// The slots that this may be.
    pub fn slots(&self) -> impl Iterator<Item = SlotId> + use<> {
        match *self {
            Place::Register(_) => 0..0,
            Place::Slot(slot) => slot.0..slot.0 + 1,
            Place::Element { first, length, .. } => first.0..first.0 + length,
        }
        .map(SlotId)
    }
}

impl Stmt {
    pub fn set(place: impl Into<Place>, value: impl Into<Expr>) -> Stmt {
        Stmt::Assign(place.into(), value.into())
    }

    /// An `if`, or what is left of it where the condition is constant or the blocks are empty.
    pub fn branch(condition: Expr, then: Block, otherwise: Block) -> Block {
        match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then.is_empty() && otherwise.is_empty() => Block::new(),
            None if then.is_empty() => vec![Stmt::If(Expr::negate(condition), otherwise, then)],
            None => vec![Stmt::If(condition, then, otherwise)],
        }
    }

    pub fn when(condition: Expr, then: Block) -> Block {
        Stmt::branch(condition, then, Block::new())
    }

    /// A `switch` on single values, in any order.
    pub fn switch(selector: Expr, cases: Vec<(Value, Block)>, default: Block) -> Block {
        let ranges = cases.into_iter().map(|(value, body)| (value, value, body));
        Stmt::switch_ranges(selector, ranges.collect(), default)
    }

    /// A `switch` on disjoint ranges, in any order, or something simpler that does the same.
    pub fn switch_ranges(
        selector: Expr,
        mut cases: Vec<(Value, Value, Block)>,
        default: Block,
    ) -> Block {
        if let Some(value) = selector.constant() {
            let taken = cases.into_iter().find(|case| (case.0..=case.1).contains(&value));
            return taken.map_or(default, |case| case.2);
        }
        cases.retain(|case| case.2 != default);
        cases.sort_by_key(|case| case.0);
        cases.dedup_by(|next, kept| {
            let joins = kept.1 + 1 == next.0 && kept.2 == next.2;
            if joins {
                kept.1 = next.1;
            }
            joins
        });
        match &mut cases[..] {
            [] => default,
            [(low, high, body)] if low == high => {
                Stmt::branch(Expr::equal(selector, *low), std::mem::take(body), default)
            }
            _ => vec![Stmt::Switch(selector, cases, default)],
        }
    }

    /// The blocks directly inside this statement.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Switch(_, cases, default) => {
                cases.iter().map(|case| &case.2).chain([default]).collect()
            }
            Stmt::While(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// The expressions that this statement itself evaluates.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Stmt::Assign(Place::Element { offset, .. }, value) => vec![offset, value],
            Stmt::Assign(_, operand)
            | Stmt::If(operand, ..)
            | Stmt::Switch(operand, ..)
            | Stmt::While(operand, _)
            | Stmt::Choose(_, operand)
            | Stmt::Require(operand)
            | Stmt::Push(_, operand)
            | Stmt::Remove(_, operand) => vec![operand],
            Stmt::Mark(_, values) => values.iter().collect(),
            Stmt::Call(_) | Stmt::Return | Stmt::Fail(_) | Stmt::Pause => Vec::new(),
        }
    }

    /// The procedures that `block` calls, in the order of the code, once for each call.
    pub fn callees(block: &[Stmt]) -> Vec<ProcedureId> {
        let mut callees = Vec::new();
        Stmt::walk(block, &mut |statement| {
            if let Stmt::Call(callee) = statement {
                callees.push(*callee);
            }
        });
        callees
    }

    /// Calls `visit` with each statement of `block`, at any depth, outer ones first.
    pub fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
        for statement in block {
            visit(statement);
            statement.blocks().into_iter().for_each(|inner| Stmt::walk(inner, visit));
        }
    }
}
