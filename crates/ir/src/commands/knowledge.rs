//! What follows from the conditions that a way has passed. It is sound and not complete: a condition
//! that it cannot decide is kept.

use rustc_hash::FxHashMap;
use veristate_model::checked::{Operator, Value};

use super::terms::mirror;
use super::{Term, TermId, Terms};
use crate::values::Values;

/// How many terms are looked into for one question.
const GLANCE: u32 = 32;
/// How many cases are tried to refute a condition.
const CASES: u32 = 10;
/// How deep in connectives an operand is simplified by its neighbours.
const CONTEXT_DEPTH: u32 = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Knowledge(FxHashMap<TermId, Values>);

impl Knowledge {
    pub fn values(&self, terms: &Terms, term: TermId) -> Values {
        self.glance(terms, term, &mut { GLANCE })
    }

    fn glance(&self, terms: &Terms, term: TermId, budget: &mut u32) -> Values {
        let known = self.0.get(&term).copied().unwrap_or(terms.values(term));
        if known.only().is_some() || *budget == 0 {
            return known;
        }
        *budget -= 1;
        terms[term].values(|it| self.glance(terms, it, budget)).meet(known).unwrap_or(known)
    }

    pub fn decide(&self, terms: &Terms, condition: TermId) -> Option<bool> {
        self.values(terms, condition).only().map(|value| value != 0)
    }

    /// `term`, without the outer `If`s that are decided; or its value, if that is known.
    pub fn resolve(&self, terms: &mut Terms, mut term: TermId) -> TermId {
        while let Term::If(condition, then, otherwise) = terms[term]
            && let Some(truth) = self.decide(terms, condition)
        {
            term = if truth { then } else { otherwise };
        }
        self.values(terms, term).only().map_or(term, |value| terms.constant(value))
    }

    /// Learns that a truth holds. `None` if it cannot.
    pub fn assume(&mut self, terms: &mut Terms, condition: TermId) -> Option<()> {
        if self.decide(terms, condition) == Some(false) {
            return None;
        }
        if self.0.insert(condition, Values::single(1)) == Some(Values::single(1)) {
            return Some(());
        }
        self.0.insert(terms.not(condition), Values::single(0));
        match (Junction::of(terms, condition), &terms[condition]) {
            (Some(Junction::All(all)), _) => all.iter().try_for_each(|&it| self.assume(terms, it)),
            (Some(Junction::Any(mut open)), _) => {
                open.retain(|&it| self.decide(terms, it) != Some(false));
                if let [only] = open[..] { self.assume(terms, only) } else { Some(()) }
            }
            (None, &Term::Binary(operator, left, right)) => {
                self.bound(terms, operator, left, right)?;
                self.bound(terms, mirror(operator)?, right, left)
            }
            _ => Some(()),
        }
    }

    fn bound(
        &mut self,
        terms: &mut Terms,
        operator: Operator,
        term: TermId,
        other: TermId,
    ) -> Option<()> {
        let (own, other) = (self.values(terms, term), self.values(terms, other));
        let narrowed = match (operator, other.only()) {
            (Operator::Equal, _) => own.meet(other),
            (Operator::NotEqual, Some(value)) => own.without(value),
            (Operator::Less, _) => own.meet(Values::range(Value::MIN, other.high.checked_sub(1)?)),
            (Operator::LessOrEqual, _) => own.meet(Values::range(Value::MIN, other.high)),
            (Operator::Greater, _) => {
                own.meet(Values::range(other.low.checked_add(1)?, Value::MAX))
            }
            (Operator::GreaterOrEqual, _) => own.meet(Values::range(other.low, Value::MAX)),
            _ => Some(own),
        };
        if narrowed? == own {
            return Some(());
        }
        let narrowed = narrowed?;
        self.0.insert(term, narrowed);
        // The free places of a queue come last, and what lies in a state is in use only while it is active.
        let behind = terms.behind.get(&term).filter(|_| narrowed.only() == Some(0));
        let inside = terms.inside.get(&term).into_iter().flatten();
        let left =
            inside.filter(|it| narrowed.meet(Values::single(it.0)).is_none()).map(|it| &it.1);
        let keys = [(!narrowed.may_be_false()).then_some(None), narrowed.only().map(Some)];
        let around = keys.into_iter().flatten().filter_map(|it| terms.around.get(&(term, it)));
        let implied: Vec<_> =
            left.chain(behind).map(|&it| (it, 0)).chain(around.copied()).collect();
        implied.into_iter().try_for_each(|(slot, value)| {
            let value = terms.constant(value);
            self.bound(terms, Operator::Equal, slot, value)
        })
    }

    /// What is known in both cases.
    pub fn join(&mut self, other: &Self) {
        self.0.retain(|term, own| other.0.get(term).map(|&it| *own = own.join(it)).is_some());
    }

    /// Whether a truth is shown not to hold, by trying a few cases.
    pub fn refutes(&self, terms: &mut Terms, condition: TermId) -> bool {
        self.clone().has_no_case(terms, condition, &mut { CASES })
    }

    fn has_no_case(mut self, terms: &mut Terms, condition: TermId, budget: &mut u32) -> bool {
        let evidence = |this: &Self, terms: &Terms| {
            terms[condition].values(|it| this.values(terms, it)).only().map(|it| it != 0)
        };
        if let Some(truth) = self.decide(terms, condition) {
            return !truth;
        }
        let Some(atom) = self.open_atom(terms, condition).filter(|_| *budget > 0) else {
            return self.assume(terms, condition).is_none()
                || evidence(&self, terms) == Some(false);
        };
        *budget -= 1;
        [atom, terms.not(atom)].into_iter().all(|case| {
            let mut known = self.clone();
            known.assume(terms, case).is_none() || known.has_no_case(terms, condition, budget)
        })
    }

    /// The first innermost truth in `term` that is not decided.
    fn open_atom(&self, terms: &Terms, mut term: TermId) -> Option<TermId> {
        let mut atom = None;
        loop {
            atom = terms.is_truth(term).then_some(term).or(atom);
            let open = |&it: &TermId| {
                !terms[it].operands().is_empty() && self.values(terms, it).only().is_none()
            };
            let Some(inner) = terms[term].operands().into_iter().find(open) else { return atom };
            term = inner;
        }
    }

    /// `term`, without what is decided in it.
    pub fn simplify(
        &self,
        terms: &mut Terms,
        term: TermId,
        memo: &mut FxHashMap<TermId, TermId>,
    ) -> TermId {
        if let Some(&done) = memo.get(&term) {
            return done;
        }
        let resolved = self.resolve(terms, term);
        let rebuilt = terms.rebuild(resolved, |terms, it| self.simplify(terms, it, memo));
        let result = if rebuilt == resolved { rebuilt } else { self.resolve(terms, rebuilt) };
        memo.insert(term, result);
        result
    }

    /// A truth, without the operands of its connectives that their neighbours decide.
    pub fn tighten(&self, terms: &mut Terms, condition: TermId) -> TermId {
        self.tighten_to(terms, condition, CONTEXT_DEPTH)
    }

    fn tighten_to(&self, terms: &mut Terms, condition: TermId, depth: u32) -> TermId {
        let condition = self.resolve(terms, condition);
        let (mut operands, is_all) = match Junction::of(terms, condition).filter(|_| depth > 0) {
            Some(Junction::All(operands)) => (operands, true),
            Some(Junction::Any(operands)) => (operands, false),
            None => return condition,
        };
        // Each operand matters only where those before it, and then those after it, leave it open.
        for _ in 0..2 {
            let mut known = self.clone();
            for operand in &mut operands {
                *operand = known.tighten_to(terms, *operand, depth - 1);
                let passed = if is_all { *operand } else { terms.not(*operand) };
                if known.assume(terms, passed).is_none() {
                    return if is_all { Terms::FALSE } else { Terms::TRUE };
                }
            }
            operands.reverse();
        }
        if is_all { terms.all(operands) } else { terms.any(operands) }
    }
}

/// A connective, with a `Not` around it moved inwards.
enum Junction {
    All(Vec<TermId>),
    Any(Vec<TermId>),
}

impl Junction {
    fn of(terms: &mut Terms, condition: TermId) -> Option<Self> {
        match terms[condition] {
            Term::And(ref all) => Some(Junction::All(all.clone())),
            Term::Or(ref all) => Some(Junction::Any(all.clone())),
            Term::Not(inner) => {
                let negated = terms[inner].operands().into_iter().map(|it| terms.not(it)).collect();
                let is_all = matches!(terms[inner], Term::Or(_));
                Some(if is_all { Junction::All(negated) } else { Junction::Any(negated) })
            }
            _ => None,
        }
    }
}
