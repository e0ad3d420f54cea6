//! The part of Uppaal that we write: a network of timed automata, run in whole units of time.
//!
//! It follows the semantics in Uppaal's language reference: binary, broadcast and urgent channels,
//! urgent and committed locations, invariants, and `select`. Templates have no parameters.
//!
//! A clock stops counting once it is past every bound that it is compared with. A clock that no
//! invariant and no query reads in a state is forgotten there. If it is read again before it is set,
//! that was wrong: it is kept from then on, and the comparison starts afresh.

mod declaration;
mod document;
mod expression;
mod run;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use veristate_model::checked::Value;
use veristate_model::map::Datum;
use veristate_model::{Diagnostic, FileId};

use crate::code::{Code, Term};
use crate::text::{Claim, Claims, Move, State, Text};

#[derive(Default)]
pub struct Network {
    code: Code,
    /// A process's own are `process.name`. The cell of its location has its name.
    cells: HashMap<String, usize>,
    initial: Vec<Value>,
    /// For each clock, the greatest bound that it is compared with.
    ceilings: HashMap<usize, Value>,
    /// It divides every bound.
    unit: Value,
    channels: Vec<Channel>,
    processes: Vec<Process>,
    claims: Vec<Claim>,
    atoms: Vec<Term>,
    /// The atoms that name `deadlock`.
    on_deadlock: BTreeSet<usize>,
    open_bound: Option<Box<Diagnostic>>,
    /// The clocks that are never forgotten.
    kept: RefCell<BTreeSet<usize>>,
    has_learnt: Cell<bool>,
    deadlocks: RefCell<HashMap<State, bool>>,
}

#[derive(Clone, Copy)]
struct Channel {
    is_urgent: bool,
    is_broadcast: bool,
}

struct Process {
    /// The cell that holds its location.
    cell: usize,
    locations: Vec<Location>,
}

struct Location {
    invariant: Term,
    is_urgent: bool,
    is_committed: bool,
    edges: Vec<Edge>,
}

struct Edge {
    name: Arc<str>,
    /// The values that `select` can give its locals.
    ways: Vec<Vec<Value>>,
    guard: Term,
    sync: Option<(usize, Direction)>,
    updates: Vec<Term>,
    target: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Sends,
    Receives,
}

impl Network {
    /// Time goes in the greatest unit that divides `unit` and every bound in the text.
    pub fn read(file: FileId, text: &str, unit: Value) -> Result<Self, Box<Diagnostic>> {
        document::read(file, text, unit)
    }

    /// A guard or an invariant that leaves out an end of its interval. Whole units of time can show
    /// that such a text differs from its model, but not that it is equivalent.
    pub fn open_bound(&self) -> Option<&Diagnostic> {
        self.open_bound.as_deref()
    }
}

impl Text for Network {
    fn moves(&self, from: Option<&[Value]>) -> Vec<Move> {
        let Some(from) = from else {
            let to = self.settle(self.initial.clone().into()).transpose();
            let to = to.unwrap_or_else(|| Err("the initial state breaks an invariant".to_owned()));
            return vec![Move { name: Some("the initial state".into()), to }];
        };
        let (mut moves, later) = self.successors(from);
        moves.extend(later.map(|to| Move { name: None, to }));
        moves
    }

    fn value(&self, state: &[Value], variable: &str) -> Option<Datum> {
        self.cells.get(variable).map(|&cell| self.code.cells[cell].datum(state[cell]))
    }

    fn time_unit(&self) -> Option<Value> {
        Some(self.unit.max(1))
    }

    fn must_start_afresh(&self) -> bool {
        self.deadlocks.take();
        self.has_learnt.take()
    }

    fn claims(&self) -> Option<&dyn Claims> {
        Some(self)
    }
}

impl Claims for Network {
    fn all(&self) -> &[Claim] {
        &self.claims
    }

    fn holds(&self, atom: usize, state: &[Value]) -> Result<bool, String> {
        let deadlock = self.on_deadlock.contains(&atom) && self.is_deadlock(state);
        self.truth(&self.atoms[atom], state, |it| it.deadlock = deadlock)
    }
}
