//! Terms: sets of traces, each kept once in a table.
//!
//! A term with no lifeline is [`EMPTY`] or [`NONE`], and `NONE` is no part of another.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use veristate_model::checked::scenario::{Guard, LifelineId, Rounds};

use crate::Occurrence;

/// How many terms and parts of terms one automaton may have.
const MAX_SIZE: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(u32);

/// No trace at all.
pub(crate) const NONE: Term = Term(0);
/// The trace of no events.
pub(crate) const EMPTY: Term = Term(1);

/// A bit for each.
pub(crate) type Lifelines = u128;
pub(crate) const ALL: Lifelines = Lifelines::MAX;

pub(crate) fn only(lifeline: LifelineId) -> Lifelines {
    1 << lifeline.0
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    None,
    Empty,
    Event(Lifelines, Occurrence),
    /// In order on each lifeline but those that are `free`: none in weak sequence, and all in `par`.
    Seq {
        free: Lifelines,
        parts: Vec<Term>,
    },
    Strict(Vec<Term>),
    /// Once its guards have been read, they are all the default.
    Alt(Vec<(Guard, Term)>),
    Loop(Loop),
    /// A loop that has begun: rounds, and the loops that some lifelines may yet run between them.
    Running(Vec<Term>),
    /// `absent` are the lifelines that have yet to enter it, where that counts towards the lag.
    Round {
        absent: Lifelines,
        rest: Term,
    },
    Critical {
        covered: Lifelines,
        is_entered: bool,
        body: Term,
    },
    /// The operand of a `neg` or an `assert`, after its premise.
    Conclusion {
        needs_event: bool,
        body: Term,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loop {
    pub body: Term,
    pub rounds: Rounds,
    /// Between the bounds, what another round needs.
    pub again: Guard,
    pub leave: Guard,
    /// Whether the lag bounds how far a lifeline runs ahead in it.
    pub has_lag: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    /// Those that may still have an event in it.
    pub lifelines: Lifelines,
    /// Those of the critical regions that have been entered.
    pub locked: Lifelines,
    pub has_guard: bool,
}

/// A bit for each condition that may be taken to hold, and for each that may be taken to fail. One
/// that has no value is in neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Truth {
    pub holding: u64,
    pub failing: u64,
}

impl Truth {
    pub(crate) const EITHER: Self = Self { holding: u64::MAX, failing: u64::MAX };
    pub(crate) const NEITHER: Self = Self { holding: 0, failing: 0 };
}

/// Why some traces may have been missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Doubt {
    /// A lifeline ran further ahead in a loop than the lag allows.
    Lag,
    /// A guard had no value when it was read.
    Guard,
}

/// The automaton has passed its limit of size, which this says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TooLarge(pub String);

pub(crate) struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    summaries: Vec<Summary>,
    size: usize,
    pub lag: usize,
    /// Set by whatever leaves traces out.
    pub doubt: Option<Doubt>,
}

impl Terms {
    pub fn new(lag: usize) -> Self {
        let nodes = IndexSet::from_iter([Node::None, Node::Empty]);
        Self { nodes, summaries: vec![Summary::default(); 2], size: 0, lag, doubt: None }
    }

    /// From the moment that it fails, the operations on terms may leave anything out.
    pub fn check_size(&self) -> Result<(), TooLarge> {
        match self.size <= MAX_SIZE {
            true => Ok(()),
            false => Err(TooLarge(format!("its states have more than {MAX_SIZE} parts in all"))),
        }
    }

    pub fn spend(&mut self, size: usize) {
        self.size += size;
    }

    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    pub fn summary(&self, term: Term) -> Summary {
        self.summaries[term.0 as usize]
    }

    /// The term of `node`, made as simple as can be seen at a glance.
    pub fn add(&mut self, mut node: Node) -> Term {
        if let Some(term) = self.simplify(&mut node) {
            return term;
        }
        if let Some(known) = self.nodes.get_index_of(&node) {
            return Term(known as u32);
        }
        self.size += 1 + node.parts().len();
        self.summaries.push(self.summarise(&node));
        Term(self.nodes.insert_full(node).0 as u32)
    }

    pub fn sequence(&mut self, parts: Vec<Term>) -> Term {
        self.add(Node::Seq { free: 0, parts })
    }

    /// The term that `node` comes to, if that is one of its parts or has no lifeline.
    fn simplify(&self, node: &mut Node) -> Option<Term> {
        match node {
            Node::Seq { parts, .. } | Node::Strict(parts) => {
                parts.retain(|&part| part != EMPTY);
                match parts[..] {
                    _ if parts.contains(&NONE) => Some(NONE),
                    [] => Some(EMPTY),
                    [only] => Some(only),
                    _ => None,
                }
            }
            Node::Running(parts) => {
                parts.retain(|&part| part != EMPTY);
                match parts[..] {
                    _ if parts.contains(&NONE) => Some(NONE),
                    [] => Some(EMPTY),
                    [only] if matches!(self.node(only), Node::Loop(_)) => Some(only),
                    _ => None,
                }
            }
            Node::Alt(operands) => {
                operands.retain(|&(_, body)| body != NONE);
                operands.sort_unstable();
                operands.dedup();
                match operands[..] {
                    [] => Some(NONE),
                    [(guard, only)] if guard == Guard::default() => Some(only),
                    _ => operands.iter().all(|&(_, body)| body == EMPTY).then_some(EMPTY),
                }
            }
            Node::Loop(Loop { body, rounds, .. }) => match *body {
                _ if rounds.most == Some(0) => Some(EMPTY),
                NONE if rounds.least > 0 => Some(NONE),
                NONE | EMPTY => Some(EMPTY),
                _ => None,
            },
            Node::Round { absent, rest } => {
                *absent &= self.summary(*rest).lifelines;
                matches!(*rest, NONE | EMPTY).then_some(*rest)
            }
            Node::Conclusion { needs_event: true, body: EMPTY } => Some(NONE),
            Node::Critical { body, .. } | Node::Conclusion { body, .. } => {
                matches!(*body, NONE | EMPTY).then_some(*body)
            }
            Node::None | Node::Empty | Node::Event(..) => None,
        }
    }

    fn summarise(&self, node: &Node) -> Summary {
        let is_guard = |guard: &Guard| *guard != Guard::default();
        let mut own = Summary::default();
        match node {
            Node::Event(lifeline, _) => own.lifelines = *lifeline,
            Node::Alt(operands) => own.has_guard = operands.iter().any(|it| is_guard(&it.0)),
            Node::Loop(it) => own.has_guard = is_guard(&it.again) || is_guard(&it.leave),
            Node::Critical { covered, is_entered: true, .. } => own.locked = *covered,
            _ => {}
        }
        node.parts().into_iter().map(|part| self.summary(part)).fold(own, |all, part| Summary {
            lifelines: all.lifelines | part.lifelines,
            locked: all.locked | part.locked,
            has_guard: all.has_guard || part.has_guard,
        })
    }

    /// The fewest events of a trace, however the guards go.
    pub fn shortest(&self, term: Term) -> u64 {
        let parts = self.node(term).parts().into_iter().map(|part| self.shortest(part));
        match self.node(term) {
            Node::Event(..) => 1,
            Node::Alt(_) => parts.min().unwrap_or(0),
            Node::Loop(it) => parts.sum::<u64>().saturating_mul(it.rounds.least.into()),
            _ => parts.fold(0, u64::saturating_add),
        }
    }

    /// Whether the guard may hold.
    pub fn holds(&mut self, guard: Guard, truth: Truth) -> bool {
        if (guard.holding | guard.failing) & !(truth.holding | truth.failing) != 0 {
            self.doubt.get_or_insert(Doubt::Guard);
        }
        guard.holding & !truth.holding | guard.failing & !truth.failing == 0
    }
}

impl Node {
    pub fn parts(&self) -> Vec<Term> {
        match self {
            Node::None | Node::Empty | Node::Event(..) => Vec::new(),
            Node::Seq { parts, .. } | Node::Strict(parts) | Node::Running(parts) => parts.clone(),
            Node::Alt(operands) => operands.iter().map(|&(_, body)| body).collect(),
            Node::Loop(Loop { body, .. })
            | Node::Round { rest: body, .. }
            | Node::Critical { body, .. }
            | Node::Conclusion { body, .. } => vec![*body],
        }
    }
}
