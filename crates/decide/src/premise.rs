//! The premise of a requirement: a condition without which it has nothing to say.

use veristate_model::checked::{Branching, Expr, ExprKind, Formula, Linear, Property, Runs};

/// `None` if its form has no premise.
pub(crate) fn of(property: &Property) -> Option<Expr> {
    match property {
        Property::Always(claim) => of_claim(claim),
        Property::LeadsTo(premise, _)
        | Property::LeadsToWithin(premise, ..)
        | Property::LeadsToNotBefore(premise, ..)
        | Property::Precedes(_, premise)
        | Property::NeverBetween { opens: premise, .. } => Some(premise.clone()),
        Property::Ltl(formula) => of_formula(formula, false, &|operator| match operator {
            Linear::Globally(operand) => Some(operand),
            _ => None,
        }),
        Property::Ctl(formula) => of_formula(formula, false, &|operator| match operator {
            Branching::Globally(Runs::All, operand) => Some(operand),
            _ => None,
        }),
        _ => None,
    }
}

/// The `P` of `P implies Q`.
fn of_claim(claim: &Expr) -> Option<Expr> {
    match &claim.kind {
        ExprKind::Or(operands) => match &operands.first()?.kind {
            ExprKind::Not(premise) => Some((**premise).clone()),
            _ => None,
        },
        ExprKind::And(claims) => any_of(claims.iter().map(of_claim)),
        _ => None,
    }
}

/// The `P` of `G (P -> …)`. `globally` gives the operand of a `G`, and `is_inside` says that the
/// formula stands in one.
fn of_formula<T>(
    formula: &Formula<T>,
    is_inside: bool,
    globally: &dyn Fn(&T) -> Option<&Formula<T>>,
) -> Option<Expr> {
    match formula {
        Formula::Temporal(operator) => of_formula(globally(operator)?, true, globally),
        Formula::And(all) => any_of(all.iter().map(|it| of_formula(it, is_inside, globally))),
        Formula::Condition(claim) if is_inside => of_claim(claim),
        Formula::Implies(premise, _) if is_inside => match &**premise {
            Formula::Condition(premise) => Some(premise.clone()),
            _ => None,
        },
        _ => None,
    }
}

/// Implications that must all hold have something to say if any of them has.
fn any_of(premises: impl Iterator<Item = Option<Expr>>) -> Option<Expr> {
    let premises: Vec<Expr> = premises.collect::<Option<_>>()?;
    let span = premises.first()?.span;
    Some(Expr::truth(ExprKind::Or(premises), span))
}
