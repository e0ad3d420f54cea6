//! The questions that a search asks of each state or step. Each is true where something is found.

use veristate_model::Span;
use veristate_model::checked::{CheckedModel, Expr, ExprKind, Property, RequirementId, VertexId};

use crate::{BuiltIn, Check, Propositions, Settings, premise};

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
    /// Where this is never true, the requirement holds for an empty reason.
    Premise(RequirementId),
    /// One of the [`Propositions`] of a requirement on runs, in the order of their numbers; or a
    /// condition of one with a bound, in the order of the text.
    Proposition(RequirementId),
}

impl Purpose {
    pub fn check(self) -> Check {
        match self {
            Purpose::Invariant(..) => BuiltIn::Invariant.into(),
            Purpose::Breach(id)
            | Purpose::Aim(id)
            | Purpose::Home(id)
            | Purpose::Proposition(id) => Check::Requirement(id),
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
                    let active = Expr::truth(ExprKind::In(id), invariant.span);
                    let broken = ExprKind::And(vec![active, invariant.condition.negated()]);
                    let purpose = Purpose::Invariant(id, invariant.span);
                    all.push(Self::new(Expr::truth(broken, invariant.span), purpose));
                }
            }
        }
        for (id, requirement) in model.requirements.iter() {
            if settings.wants(Check::Requirement(id)) {
                all.extend(Self::of_requirement(id, &requirement.property));
            }
            if settings.wants(BuiltIn::Vacuous) {
                let premise = premise::of(&requirement.property);
                all.extend(premise.map(|it| Self::new(it, Purpose::Premise(id))));
            }
        }
        all
    }

    fn of_requirement(id: RequirementId, property: &Property) -> Vec<Self> {
        match property {
            Property::Always(claim) => vec![Self::new(claim.negated(), Purpose::Breach(id))],
            Property::Never(claim) => vec![Self::new(claim.clone(), Purpose::Breach(id))],
            Property::Reachable(aim) => vec![Self::new(aim.clone(), Purpose::Aim(id))],
            Property::AlwaysReachable(home) => vec![Self::new(home.clone(), Purpose::Home(id))],
            _ if is_temporal(property) => {
                let condition = |&it: &&Expr| Self::new(it.clone(), Purpose::Proposition(id));
                Propositions::of(property.conditions()).conditions().iter().map(condition).collect()
            }
            _ if property.bound().is_some() => {
                let condition = |it: &Expr| Self::new(it.clone(), Purpose::Proposition(id));
                property.conditions().into_iter().map(condition).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn new(expression: Expr, purpose: Purpose) -> Self {
        let mut on_step = false;
        expression.walk(&mut |each| on_step |= matches!(each.kind, ExprKind::Happened(_)));
        Self { expression, purpose, on_step }
    }
}

/// Whether requirements of this form speak of whole runs, and are decided on a graph of letters.
pub(crate) fn is_temporal(property: &Property) -> bool {
    property.assumes_fairness()
        || matches!(property, Property::Precedes(..) | Property::NeverBetween { .. })
}
