//! What the two sides have in common: numbered states, and edges that carry all that can be seen.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexSet;
use veristate_model::checked::Value;
use veristate_model::run::Snapshot;

use crate::{MOST_STATES, Subject};

/// A state of one side.
pub type Node = usize;
/// Before the start. Its edges are the ways to start.
pub const ROOT: Node = 0;
/// Where the edges lead that have no successor.
pub const END: Node = 1;
/// The states are numbered from here.
pub const FIRST: Node = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// A position in [`Looks`].
    pub look: usize,
    pub to: Node,
    /// What the side needs to tell of it.
    pub origin: usize,
}

/// What can be seen of a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Look {
    /// The state that it leads to, and what the conditions and observers of each subject say there.
    Step(Snapshot, Vec<(Subject, Value)>),
    /// One unit of time passes.
    Delay,
    /// With the id of the check, if the text tells them apart.
    Violation(Option<String>),
    /// No step: the state is a deadlock, or the text calls it one.
    Deadlock,
    /// The text breaks its target's rules, or comes to what is no state of the model.
    Unfit(String),
}

/// Each look once, for both sides.
#[derive(Default)]
pub struct Looks(RefCell<IndexSet<Look>>);

/// A graph that is made as it is asked for.
pub trait Side {
    fn edges(&mut self, from: Node) -> Result<Rc<[Edge]>, Stopped>;

    fn look(&self, edge: Edge) -> Look;

    /// How many states it has met.
    fn states(&self) -> usize;
}

/// Why a comparison has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    ByCaller,
    /// There are more than [`MOST_STATES`].
    TooManyStates,
}

#[derive(Clone, Copy)]
pub struct Budget<'a>(pub &'a dyn Fn() -> bool);

impl Looks {
    pub fn number(&self, look: Look) -> usize {
        self.0.borrow_mut().insert_full(look).0
    }

    pub fn get(&self, number: usize) -> Look {
        self.0.borrow()[number].clone()
    }
}

impl Budget<'_> {
    /// Whether work that holds this many states may go on.
    pub fn allows(self, states: usize) -> Result<(), Stopped> {
        match states {
            _ if !self.0() => Err(Stopped::ByCaller),
            0..=MOST_STATES => Ok(()),
            _ => Err(Stopped::TooManyStates),
        }
    }
}
