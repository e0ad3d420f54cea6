//! Formulas in negation normal form, each stored once, and rewritten so that they unfold into few states.
//!
//! A formula is *eventual* if it equals `F` of itself, and *universal* if it equals `G` of itself
//! (Etessami and Holzmann, "Optimizing Büchi automata").

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::limits::{MAX_PROPOSITIONS, TooLarge};
use crate::{Literal, Ltl};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FormulaId(usize);

/// An operator or its dual. Each law is written once, for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// `or` and `U`, of which `false` is the empty `or`.
    Some,
    /// `and` and `R`, of which `true` is the empty `and`.
    All,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Formula {
    Literal(Literal),
    Junction(Kind, BTreeSet<FormulaId>),
    Next(FormulaId),
    Temporal(Kind, FormulaId, FormulaId),
}

/// Each with whether it is eventual, and whether it is universal.
#[derive(Default)]
pub(crate) struct Formulas(IndexMap<Formula, [bool; 2]>);

impl Kind {
    fn dual(self) -> Self {
        if self == Self::Some { Self::All } else { Self::Some }
    }
}

impl std::ops::Index<FormulaId> for Formulas {
    type Output = Formula;

    fn index(&self, id: FormulaId) -> &Formula {
        self.0.get_index(id.0).expect("the id is ours").0
    }
}

impl Formulas {
    /// Adds `formula`, or its negation.
    pub fn add(&mut self, formula: &Ltl, positive: bool) -> Result<FormulaId, TooLarge> {
        let (some, all) = if positive { (Kind::Some, Kind::All) } else { (Kind::All, Kind::Some) };
        let kind = match formula {
            Ltl::Constant(false) | Ltl::Or(_) | Ltl::Eventually(_) | Ltl::Until(..) => some,
            _ => all,
        };
        Ok(match formula {
            Ltl::Constant(_) => self.empty(kind),
            Ltl::Proposition(MAX_PROPOSITIONS..) => return Err(TooLarge::Propositions),
            &Ltl::Proposition(proposition) => {
                self.store(Formula::Literal(Literal { proposition, value: positive }))
            }
            Ltl::Not(operand) => self.add(operand, !positive)?,
            Ltl::And(operands) | Ltl::Or(operands) => {
                let operands = operands.iter().map(|it| self.add(it, positive));
                let operands = operands.collect::<Result<_, _>>()?;
                self.junction(kind, operands)
            }
            Ltl::Next(operand) => {
                let operand = self.add(operand, positive)?;
                self.next(operand)
            }
            Ltl::Eventually(operand) | Ltl::Always(operand) => {
                let operand = self.add(operand, positive)?;
                self.unary(kind, operand)
            }
            Ltl::Until(left, right) | Ltl::Release(left, right) => {
                let (left, right) = (self.add(left, positive)?, self.add(right, positive)?);
                self.temporal(kind, left, right)
            }
            Ltl::WeakUntil(left, right) => {
                let (left, right) = (self.add(left, positive)?, self.add(right, positive)?);
                let either = self.junction(some, vec![left, right]);
                self.temporal(all, right, either)
            }
        })
    }

    fn store(&mut self, formula: Formula) -> FormulaId {
        let is = |kind| match &formula {
            Formula::Literal(_) => false,
            Formula::Junction(_, operands) => operands.iter().all(|&it| self.absorbs(kind, it)),
            Formula::Next(operand) => self.absorbs(kind, *operand),
            &Formula::Temporal(own, left, right) => {
                let unary = self.is_empty(own.dual(), left);
                unary && own == kind
                    || self.absorbs(kind, right) && (own == kind || self.absorbs(kind, left))
            }
        };
        let classes = [is(Kind::Some), is(Kind::All)];
        FormulaId(self.0.insert_full(formula, classes).0)
    }

    /// Whether it is eventual (`Some`) or universal (`All`).
    fn absorbs(&self, kind: Kind, id: FormulaId) -> bool {
        self.0[id.0][kind as usize]
    }

    /// Whether no finite beginning of a word bears on it.
    fn ignores_prefixes(&self, id: FormulaId) -> bool {
        self.0[id.0] == [true, true]
    }

    fn empty(&mut self, kind: Kind) -> FormulaId {
        self.store(Formula::Junction(kind, BTreeSet::new()))
    }

    fn is_empty(&self, kind: Kind, id: FormulaId) -> bool {
        matches!(&self[id], Formula::Junction(own, operands) if *own == kind && operands.is_empty())
    }

    /// The operands of an `or` or an `and`; of any other formula, itself.
    pub fn operands(&self, kind: Kind, id: FormulaId) -> Vec<FormulaId> {
        match &self[id] {
            Formula::Junction(own, operands) if *own == kind => operands.iter().copied().collect(),
            _ => vec![id],
        }
    }

    /// `F` or `G`.
    fn unary(&mut self, kind: Kind, operand: FormulaId) -> FormulaId {
        let left = self.empty(kind.dual());
        self.temporal(kind, left, operand)
    }

    /// The operand, if this is an `F` or a `G`.
    fn under(&self, kind: Kind, id: FormulaId) -> Option<FormulaId> {
        match self[id] {
            Formula::Temporal(own, left, right) if own == kind => {
                self.is_empty(kind.dual(), left).then_some(right)
            }
            _ => None,
        }
    }

    fn next(&mut self, operand: FormulaId) -> FormulaId {
        if self.ignores_prefixes(operand) { operand } else { self.store(Formula::Next(operand)) }
    }

    /// The comments speak of `U`.
    fn temporal(&mut self, kind: Kind, left: FormulaId, right: FormulaId) -> FormulaId {
        if left == right || self.is_empty(kind, left) || self.absorbs(kind, right) {
            return right;
        }
        let unary = self.is_empty(kind.dual(), left);
        match (self[left].clone(), self[right].clone()) {
            // a U (a U b) = a U b, and F (a U b) = F b
            (_, Formula::Temporal(own, inner, goal)) if own == kind && (unary || inner == left) => {
                return self.temporal(kind, left, goal);
            }
            // F X a = X F a
            (_, Formula::Next(goal)) if unary => {
                let inner = self.unary(kind, goal);
                return self.next(inner);
            }
            // X a U X b = X (a U b)
            (Formula::Next(left), Formula::Next(right)) => {
                let inner = self.temporal(kind, left, right);
                return self.next(inner);
            }
            // F (a and G F b) = F a and G F b, and likewise with `or`
            (_, Formula::Junction(own, operands)) => {
                let (mut outside, inside): (Vec<_>, Vec<_>) =
                    operands.iter().partition(|&&it| self.ignores_prefixes(it));
                if !outside.is_empty() {
                    let inside = self.junction(own, inside);
                    outside.push(self.temporal(kind, left, inside));
                    return self.junction(own, outside);
                }
            }
            _ => {}
        }
        self.store(Formula::Temporal(kind, left, right))
    }

    /// The comments speak of `or`.
    fn junction(&mut self, kind: Kind, operands: Vec<FormulaId>) -> FormulaId {
        let flat: BTreeSet<_> = operands.iter().flat_map(|&it| self.operands(kind, it)).collect();
        let decides = |&id: &FormulaId| match self[id] {
            Formula::Literal(it) => {
                let opposite = Formula::Literal(Literal { value: !it.value, ..it });
                self.0.get_index_of(&opposite).is_some_and(|it| flat.contains(&FormulaId(it)))
            }
            _ => self.is_empty(kind.dual(), id),
        };
        if flat.iter().any(decides) {
            return self.empty(kind.dual());
        }
        // G F a or G F b = G F (a or b)
        let recurring = |id| self.under(kind, self.under(kind.dual(), id)?);
        let goals: Vec<_> = flat.iter().filter_map(|&it| recurring(it)).collect();
        if goals.len() > 1 {
            let mut rest: Vec<_> = flat.into_iter().filter(|&it| recurring(it).is_none()).collect();
            let goal = self.junction(kind, goals);
            let once = self.unary(kind, goal);
            rest.push(self.unary(kind.dual(), once));
            return self.junction(kind, rest);
        }
        match flat.first() {
            Some(&only) if flat.len() == 1 => only,
            _ => self.store(Formula::Junction(kind, flat)),
        }
    }
}
