//! What a formula of LTL still asks of a run, after each of its states (Bacchus and Kabanza's
//! progression).
//!
//! Only what a finite run can break is kept. So `F` asks nothing, and `U` is the same as `W`.

use std::collections::BTreeSet;

use veristate_model::arena::IdMap;
use veristate_model::checked::{Expr, Formula, Linear, Ltl};

use crate::TooLarge;

veristate_model::id!(TermId);

/// The most alternatives that may be open at once.
const MOST_ALTERNATIVES: usize = 1024;

/// A formula with its negations pushed down to the conditions.
pub struct Terms {
    terms: IdMap<TermId, Term>,
    root: TermId,
}

enum Term {
    Is(Expr, bool),
    All(Vec<TermId>),
    Any(Vec<TermId>),
    Next(TermId),
    Until(TermId, TermId),
    Release(TermId, TermId),
}

/// All the terms of one alternative must hold from the next state on. None includes another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Obligation(BTreeSet<BTreeSet<TermId>>);

type Progress = Result<Obligation, TooLarge>;

impl Terms {
    pub fn new(formula: &Ltl) -> Self {
        let mut terms = IdMap::default();
        let root = add(&mut terms, formula, true);
        Self { terms, root }
    }

    /// What is asked before the first state.
    pub fn obligation(&self) -> Obligation {
        Obligation::next(self.root)
    }

    /// What is left of `owed` after a state in which `holds` gives the conditions.
    pub fn progress(&self, owed: &Obligation, holds: &mut impl FnMut(&Expr) -> bool) -> Progress {
        let mut left = Obligation::broken();
        for alternative in &owed.0 {
            left = left.or(self.all(alternative.iter().copied(), holds)?)?;
        }
        Ok(left)
    }

    fn all(
        &self,
        mut terms: impl Iterator<Item = TermId>,
        holds: &mut impl FnMut(&Expr) -> bool,
    ) -> Progress {
        terms.try_fold(Obligation::met(), |all, term| all.and(&self.term(term, holds)?))
    }

    fn term(&self, id: TermId, holds: &mut impl FnMut(&Expr) -> bool) -> Progress {
        let again = Obligation::next(id);
        match &self.terms[id] {
            Term::Is(condition, wanted) if holds(condition) == *wanted => Ok(Obligation::met()),
            Term::Is(..) => Ok(Obligation::broken()),
            Term::All(terms) => self.all(terms.iter().copied(), holds),
            Term::Any(terms) => (terms.iter())
                .try_fold(Obligation::broken(), |any, &term| any.or(self.term(term, holds)?)),
            Term::Next(term) => Ok(Obligation::next(*term)),
            Term::Until(left, right) => {
                self.term(*right, holds)?.or(self.term(*left, holds)?.and(&again)?)
            }
            Term::Release(left, right) => {
                self.term(*right, holds)?.and(&self.term(*left, holds)?.or(again)?)
            }
        }
    }
}

/// Adds `formula`, or if not `wanted` its negation.
fn add(terms: &mut IdMap<TermId, Term>, formula: &Ltl, wanted: bool) -> TermId {
    let junction =
        |all: bool, operands| if all { Term::All(operands) } else { Term::Any(operands) };
    let mut each = |operands: &[Ltl]| operands.iter().map(|it| add(terms, it, wanted)).collect();
    let term = match formula {
        Formula::Condition(condition) => Term::Is(condition.clone(), wanted),
        Formula::Not(operand) => return add(terms, operand, !wanted),
        Formula::And(operands) => junction(wanted, each(operands)),
        Formula::Or(operands) => junction(!wanted, each(operands)),
        Formula::Implies(premise, conclusion) => {
            junction(!wanted, vec![add(terms, premise, !wanted), add(terms, conclusion, wanted)])
        }
        Formula::Temporal(operator) => match (&**operator, wanted) {
            (Linear::Next(operand), _) => Term::Next(add(terms, operand, wanted)),
            (Linear::Finally(_), true) | (Linear::Globally(_), false) => Term::All(Vec::new()),
            (Linear::Finally(operand), false) | (Linear::Globally(operand), true) => {
                Term::Release(terms.push(Term::Any(Vec::new())), add(terms, operand, wanted))
            }
            (Linear::Until(left, right) | Linear::WeakUntil(left, right), true)
            | (Linear::Release(left, right), false) => {
                Term::Until(add(terms, left, wanted), add(terms, right, wanted))
            }
            (Linear::Until(left, right) | Linear::WeakUntil(left, right), false)
            | (Linear::Release(left, right), true) => {
                Term::Release(add(terms, left, wanted), add(terms, right, wanted))
            }
        },
    };
    terms.push(term)
}

impl Obligation {
    pub fn is_broken(&self) -> bool {
        self.0.is_empty()
    }

    fn broken() -> Self {
        Self(BTreeSet::new())
    }

    fn met() -> Self {
        Self([BTreeSet::new()].into())
    }

    fn next(term: TermId) -> Self {
        Self([[term].into()].into())
    }

    fn or(self, other: Self) -> Progress {
        other.0.into_iter().try_fold(self, Self::with)
    }

    fn and(&self, other: &Self) -> Progress {
        let mut products = self.0.iter().flat_map(|own| other.0.iter().map(move |it| own | it));
        products.try_fold(Self::broken(), Self::with)
    }

    fn with(mut self, alternative: BTreeSet<TermId>) -> Progress {
        if !self.0.iter().any(|easier| easier.is_subset(&alternative)) {
            self.0.retain(|harder| !alternative.is_subset(harder));
            self.0.insert(alternative);
        }
        if self.0.len() > MOST_ALTERNATIVES { Err(TooLarge) } else { Ok(self) }
    }
}
