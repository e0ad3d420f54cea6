//! The questions that a search asks of each state or step. Each is true where something is found.

use veristate_model::Span;
use veristate_model::checked::{CheckedModel, Expr, ExprKind, Property, RequirementId, VertexId};

use crate::{BuiltIn, Check, Settings};

#[derive(Clone, Debug)]
pub struct Condition {
    pub expression: Expr,
    pub purpose: Purpose,
    /// It asks about the step that was just taken.
    pub on_step: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The state's invariant, written here, is broken.
    Invariant(VertexId, Span),
    /// An `always` or a `never` is broken.
    Breach(RequirementId),
    /// What a `reachable` asks for.
    Aim(RequirementId),
    /// What an `always reachable` asks for.
    Home(RequirementId),
    /// The premise of an `always (P implies Q)`.
    Premise(RequirementId),
}

impl Purpose {
    pub fn check(self) -> Check {
        match self {
            Purpose::Invariant(..) => BuiltIn::Invariant.into(),
            Purpose::Breach(id) | Purpose::Aim(id) | Purpose::Home(id) => Check::Requirement(id),
            Purpose::Premise(_) => BuiltIn::Vacuous.into(),
        }
    }
}

impl Condition {
    /// The conditions of the checks that `settings` wants.
    pub fn all(model: &CheckedModel, settings: &Settings) -> Vec<Self> {
        let mut all = Vec::new();
        if settings.wants(BuiltIn::Invariant) {
            for (id, vertex) in model.vertices.iter() {
                for invariant in vertex.state().iter().flat_map(|state| &state.invariants) {
                    let active = truth(ExprKind::In(id), invariant.span);
                    let broken = ExprKind::And(vec![active, negation(&invariant.condition)]);
                    let purpose = Purpose::Invariant(id, invariant.span);
                    all.push(Self::new(truth(broken, invariant.span), purpose));
                }
            }
        }
        for (id, requirement) in model.requirements.iter() {
            let own = match &requirement.property {
                Property::Always(claim) => Self::new(negation(claim), Purpose::Breach(id)),
                Property::Never(claim) => Self::new(claim.clone(), Purpose::Breach(id)),
                Property::Reachable(aim) => Self::new(aim.clone(), Purpose::Aim(id)),
                Property::AlwaysReachable(home) => Self::new(home.clone(), Purpose::Home(id)),
                _ => continue,
            };
            all.extend(settings.wants(Check::Requirement(id)).then_some(own));
            if let Property::Always(claim) = &requirement.property
                && settings.wants(BuiltIn::Vacuous)
            {
                all.extend(premise(claim).map(|it| Self::new(it, Purpose::Premise(id))));
            }
        }
        all
    }

    fn new(expression: Expr, purpose: Purpose) -> Self {
        let mut on_step = false;
        expression.walk(&mut |each| on_step |= matches!(each.kind, ExprKind::Happened(_)));
        Self { expression, purpose, on_step }
    }
}

/// The `P` of `P implies Q`. Of several implications that must all hold, any of their premises.
fn premise(claim: &Expr) -> Option<Expr> {
    match &claim.kind {
        ExprKind::Or(operands) => match &operands.first()?.kind {
            ExprKind::Not(premise) => Some((**premise).clone()),
            _ => None,
        },
        ExprKind::And(claims) => {
            let premises: Vec<Expr> = claims.iter().map(premise).collect::<Option<_>>()?;
            let span = premises.first()?.span;
            Some(truth(ExprKind::Or(premises), span))
        }
        _ => None,
    }
}

fn negation(operand: &Expr) -> Expr {
    truth(ExprKind::Not(Box::new(operand.clone())), operand.span)
}

fn truth(kind: ExprKind, span: Span) -> Expr {
    Expr { kind, bounds: (0, 1), span }
}
