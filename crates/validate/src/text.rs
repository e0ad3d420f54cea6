//! A translation as a reader gives it: states, moves and claims, in the text's own names.

use std::sync::Arc;

use veristate_model::checked::{Operator, Value};
use veristate_model::map::Datum;

use crate::formula::Formula;

/// Only its reader knows what the numbers mean. Equal states have equal numbers.
pub type State = Box<[Value]>;

pub trait Text {
    /// The moves of a state, or with `None` the ways to start.
    fn moves(&self, from: Option<&[Value]>) -> Vec<Move>;

    /// The value of a variable that the map may name.
    fn value(&self, state: &[Value], variable: &str) -> Option<Datum>;

    /// How much time passes in one delay, if any does.
    fn time_unit(&self) -> Option<Value> {
        None
    }

    /// Whether the moves given so far rest on a guess that has proved wrong, and is not made again.
    fn must_start_afresh(&self) -> bool {
        false
    }

    /// `None` if the format has no place for any.
    fn claims(&self) -> Option<&dyn Claims> {
        None
    }
}

/// The theorems or queries of a text.
pub trait Claims {
    fn all(&self) -> &[Claim];

    /// The truth of a [`Formula::Atom`], or why it has none.
    fn holds(&self, atom: usize, state: &[Value]) -> Result<bool, String>;
}

pub struct Move {
    /// `None` if one unit of time passes.
    pub name: Option<Arc<str>>,
    /// The error is what the target's rules forbid, such as a value outside its type.
    pub to: Result<State, String>,
}

pub struct Claim {
    pub name: String,
    pub formula: Formula,
    /// Its parts, if it could be a query on an observer.
    pub watch: Option<Watch>,
}

/// A query that demands something of the states in which an observer is armed.
pub struct Watch {
    /// The atom that picks these states.
    pub premise: usize,
    pub demand: Demand,
}

pub enum Demand {
    Atom(usize),
    /// The clock of this name, compared with a bound.
    Time(String, Operator, Value),
}
