//! The expressions and functions that SAL and Uppaal have in common, with names already resolved.

mod evaluate;
mod infix;
mod tokens;

use std::sync::Arc;

pub use evaluate::{Evaluator, FORGOTTEN};
pub use infix::{Grammar, Infix};
pub use tokens::{Lexicon, Read, Tokens};
use veristate_model::checked::{Operator, Runs, Value};
use veristate_model::map::Datum;

use crate::formula::{self, Formula};

/// The least and the greatest value of a type.
pub type Range = (Value, Value);

/// The cells of a state, and the functions over them.
#[derive(Default)]
pub struct Code {
    pub cells: Vec<Cell>,
    pub functions: Vec<Function>,
}

/// A variable, or one element of an array.
pub struct Cell {
    /// As the map spells it: `credit`, `pool[0]`.
    pub name: String,
    pub range: Range,
    /// The names of its values, if they have any.
    pub symbols: Arc<[Arc<str>]>,
    pub is_clock: bool,
}

pub struct Function {
    pub name: String,
    /// They are the first locals.
    pub parameters: Vec<Range>,
    pub result: Option<Range>,
    pub body: Statement,
    /// It writes to a cell.
    pub has_effect: bool,
}

/// Truth is 1, and a symbol is its position.
#[derive(Clone, Debug)]
pub enum Term {
    Constant(Value),
    Read(Place),
    Not(Box<Term>),
    Binary(Operator, Box<Term>, Box<Term>),
    /// The value, which must not be negative.
    Natural(Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
    Implies(Box<Term>, Box<Term>),
    If(Box<[Term; 3]>),
    /// Sets the local, and gives the last term.
    Let(Box<(Place, Term)>, Box<Term>),
    Call(usize, Vec<Term>),
    Assign(Place, Box<Term>),
    /// Uppaal's `deadlock`.
    Deadlock,
    /// Only in a claim, and only under connectives. An operator of LTL speaks of no runs.
    Temporal(Option<Runs>, formula::Operator, Vec<Term>),
}

#[derive(Clone, Debug)]
pub enum Place {
    Cell(usize),
    Element { first: usize, length: usize, index: Box<Term> },
    Local(usize, Range),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Do(Term),
    Block(Vec<Statement>),
    If(Term, Box<Statement>, Box<Statement>),
    /// The local takes each value of the range.
    For(usize, Range, Box<Statement>),
    Return(Option<Term>),
}

impl Term {
    pub fn binary(operator: Operator, left: Term, right: Term) -> Self {
        if let (Term::Constant(left), Term::Constant(right)) = (&left, &right)
            && let Some(value) = operator.apply(*left, *right)
        {
            return Term::Constant(value);
        }
        Term::Binary(operator, left.into(), right.into())
    }

    /// The formula of a claim. Each greatest part without a temporal operator is added to `atoms`.
    pub fn formula(self, atoms: &mut Vec<Term>) -> Formula {
        if !self.is_temporal() {
            atoms.push(self);
            return Formula::Atom(atoms.len() - 1);
        }
        let mut each = |all: Vec<Term>| all.into_iter().map(|it| it.formula(atoms)).collect();
        match self {
            Term::And(all) => Formula::And(each(all)),
            Term::Or(all) => Formula::Or(each(all)),
            Term::Temporal(None, operator, all) => Formula::Linear(operator, each(all)),
            Term::Temporal(Some(runs), operator, all) => {
                Formula::Branching(runs, operator, each(all))
            }
            Term::Not(operand) => Formula::Not(operand.formula(atoms).into()),
            Term::Implies(left, right) => {
                Formula::Implies(left.formula(atoms).into(), right.formula(atoms).into())
            }
            _ => unreachable!("only connectives are temporal"),
        }
    }

    fn is_temporal(&self) -> bool {
        match self {
            Term::Temporal(..) => true,
            Term::Not(operand) => operand.is_temporal(),
            Term::And(all) | Term::Or(all) => all.iter().any(Term::is_temporal),
            Term::Implies(left, right) => left.is_temporal() || right.is_temporal(),
            _ => false,
        }
    }
}

impl Place {
    pub fn element(first: usize, length: usize, index: Term) -> Self {
        match index {
            Term::Constant(index) if (0..length as Value).contains(&index) => {
                Place::Cell(first + index as usize)
            }
            index => Place::Element { first, length, index: index.into() },
        }
    }
}

impl Cell {
    pub fn new(name: String, range: Range) -> Self {
        Self { name, range, symbols: [].into(), is_clock: false }
    }

    pub fn datum(&self, value: Value) -> Datum {
        let symbol = usize::try_from(value).ok().and_then(|it| self.symbols.get(it));
        symbol.map_or(Datum::Number(value), |it| Datum::Symbol(it.clone()))
    }
}

/// Each way to give the ranges values, or `None` if there are too many.
pub fn each_way(ranges: &[Range]) -> Option<Vec<Vec<Value>>> {
    let mut ways = vec![Vec::new()];
    for &(low, high) in ranges {
        let count = usize::try_from(high.checked_sub(low)?).ok()? + 1;
        count.checked_mul(ways.len()).filter(|&it| it <= MOST_WAYS)?;
        let extended = |way: Vec<Value>| (low..=high).map(move |it| [&way[..], &[it]].concat());
        ways = ways.into_iter().flat_map(extended).collect();
    }
    Some(ways)
}

/// The most values that the choices of one command or edge may take together.
pub const MOST_WAYS: usize = 1 << 20;
/// The most elements of an array.
pub const LONGEST_ARRAY: Value = 1 << 16;
