//! Formulas of LTL and CTL.

use super::Checker;
use super::report::{Outcome, all};
use crate::checked::{Branching, Formula, Linear, Runs, Temporal};
use crate::syntax::{self, ExprKind, Quantifier};

/// Operators that can be made from their spelling. The parser lets only a logic's own through.
pub(super) trait Spelled: Temporal {
    fn spelled(operator: &str, operands: Vec<Formula<Self>>) -> Self;
}

impl<'a> Checker<'a> {
    pub(super) fn formula<T: Spelled>(&mut self, formula: &'a syntax::Expr) -> Outcome<Formula<T>> {
        if !is_temporal(formula) {
            return self.claim(formula).map(Formula::Condition);
        }
        self.nested(formula.span, |this| {
            Ok(match &formula.kind {
                ExprKind::Temporal(operator, operands) => {
                    T::spelled(operator, this.formulas(operands)?).into()
                }
                ExprKind::And(operands) => Formula::And(this.formulas(operands)?),
                ExprKind::Or(operands) => Formula::Or(this.formulas(operands)?),
                ExprKind::Not(operand) => Formula::Not(this.formula(operand)?.into()),
                ExprKind::Implies(premise, conclusion) => {
                    let (premise, conclusion) = (this.formula(premise), this.formula(conclusion));
                    Formula::Implies(premise?.into(), conclusion?.into())
                }
                ExprKind::Quantified(quantifier, range, body) => {
                    let rounds = this.unroll_loop(range, |this| this.formula(body))?;
                    match quantifier {
                        Quantifier::Forall => Formula::And(rounds),
                        _ => Formula::Or(rounds),
                    }
                }
                _ => unreachable!("nothing else is temporal"),
            })
        })
    }

    fn formulas<T: Spelled>(&mut self, each: &'a [syntax::Expr]) -> Outcome<Vec<Formula<T>>> {
        all(each.iter().map(|it| self.formula(it)))
    }
}

/// Whether a temporal operator stands here, or under connectives alone.
fn is_temporal(formula: &syntax::Expr) -> bool {
    match &formula.kind {
        ExprKind::Temporal(..) => true,
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().any(is_temporal),
        ExprKind::Implies(premise, conclusion) => is_temporal(premise) || is_temporal(conclusion),
        ExprKind::Not(operand)
        | ExprKind::Quantified(Quantifier::Forall | Quantifier::Exists, _, operand) => {
            is_temporal(operand)
        }
        _ => false,
    }
}

impl Spelled for Linear {
    fn spelled(operator: &str, operands: Vec<Formula<Self>>) -> Self {
        let mut next = in_turn(operands);
        match operator {
            "X" => Linear::Next(next()),
            "F" => Linear::Finally(next()),
            "G" => Linear::Globally(next()),
            "U" => Linear::Until(next(), next()),
            "R" => Linear::Release(next(), next()),
            "W" => Linear::WeakUntil(next(), next()),
            _ => unreachable!("`{operator}` is no operator of LTL"),
        }
    }
}

impl Spelled for Branching {
    fn spelled(operator: &str, operands: Vec<Formula<Self>>) -> Self {
        let mut next = in_turn(operands);
        let runs = if operator.starts_with('A') { Runs::All } else { Runs::Some };
        match &operator[1..] {
            "X" => Branching::Next(runs, next()),
            "F" => Branching::Finally(runs, next()),
            "G" => Branching::Globally(runs, next()),
            "U" => Branching::Until(runs, next(), next()),
            _ => unreachable!("`{operator}` is no operator of CTL"),
        }
    }
}

fn in_turn<T>(operands: Vec<T>) -> impl FnMut() -> T {
    let mut operands = operands.into_iter();
    move || operands.next().expect("an operator has its operands")
}
