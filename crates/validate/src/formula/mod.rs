//! The formulas of a text's claims, and their truth on the graph of its states.
//!
//! This shares nothing with the search that decides the model's requirements but the translation
//! of LTL to automata.

mod branching;
mod linear;

use veristate_logic::TooLarge;
use veristate_model::checked::Runs;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// A condition on one state, which only the text's reader can evaluate.
    Atom(usize),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    /// An operator of LTL.
    Linear(Operator, Vec<Formula>),
    /// An operator of CTL.
    Branching(Runs, Operator, Vec<Formula>),
}

/// The last three have two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Next,
    Finally,
    Globally,
    Until,
    Release,
    WeakUntil,
}

/// States are numbered from 0.
pub struct Kripke {
    pub initial: Vec<usize>,
    pub successors: Vec<Vec<usize>>,
    /// For each atom, its truth in each state.
    pub atoms: Vec<Vec<bool>>,
}

impl Formula {
    /// Whether it holds in each initial state. It has operators of one logic only.
    pub fn holds(&self, graph: &Kripke) -> Result<bool, TooLarge> {
        let mut is_linear = false;
        self.walk(&mut |it| is_linear |= matches!(it, Formula::Linear(..)));
        // A state may have no successor, and `G` speaks of it all the same.
        if is_linear && self.atom_under(Runs::All, Operator::Globally).is_none() {
            return linear::holds(self, graph);
        }
        let truth = branching::truth(self, graph);
        Ok(graph.initial.iter().all(|&state| truth[state]))
    }

    /// Whether an endless run can break it, or is needed to satisfy it.
    pub fn speaks_of_endless_runs(&self) -> bool {
        let mut found = false;
        self.walk(&mut |it| {
            found |= matches!(
                it,
                Formula::Branching(Runs::All, Operator::Finally, _)
                    | Formula::Branching(Runs::Some, Operator::Globally, _)
            );
        });
        found
    }

    pub fn atom(&self) -> Option<usize> {
        match *self {
            Formula::Atom(atom) => Some(atom),
            _ => None,
        }
    }

    /// The operand, if the formula is this operator. One of LTL speaks of all runs.
    pub fn under(&self, runs: Runs, operator: Operator) -> Option<&Formula> {
        match self {
            Formula::Linear(it, operands) if (Runs::All, *it) == (runs, operator) => {
                operands.first()
            }
            Formula::Branching(which, it, operands) if (*which, *it) == (runs, operator) => {
                operands.first()
            }
            _ => None,
        }
    }

    pub fn atom_under(&self, runs: Runs, operator: Operator) -> Option<usize> {
        self.under(runs, operator)?.atom()
    }

    pub fn walk(&self, visit: &mut impl FnMut(&Formula)) {
        visit(self);
        match self {
            Formula::Atom(_) => {}
            Formula::Not(operand) => operand.walk(visit),
            Formula::Implies(left, right) => [left, right].iter().for_each(|it| it.walk(visit)),
            Formula::And(all)
            | Formula::Or(all)
            | Formula::Linear(_, all)
            | Formula::Branching(_, _, all) => all.iter().for_each(|it| it.walk(visit)),
        }
    }
}
