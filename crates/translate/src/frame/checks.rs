//! The built-in checks and the conditions of requirements, as terms.

use veristate_ir::commands::{Answer, TermId, Terms};
use veristate_ir::{ConditionId, Place, Role};
use veristate_model::checked::{
    CheckedModel, Expr, ExprKind, ObjectId, Property, RequirementId, Value, VertexId,
};

use super::Frame;

/// A requirement on single states.
#[derive(Clone, Copy)]
pub enum Sought {
    /// It holds if no reachable state has this.
    Breach(TermId),
    /// It holds if one has.
    Aim(TermId),
}

impl<'a> Frame<'a> {
    /// The built-in checks that a state can break, each with the truth that it does.
    pub fn state_checks(&mut self) -> Vec<(&'static str, TermId)> {
        let (has_step, unfinished) = (self.has_step(), self.is_unfinished());
        let no_step = self.terms.not(has_step);
        let mut checks = vec![("deadlock", self.terms.all([no_step, unfinished]))];
        let others =
            [("invariant", self.broken_invariant()), ("range", self.undefined_condition())];
        checks.extend(others.into_iter().filter(|it| it.1 != Terms::FALSE));
        checks
    }

    /// A condition of a requirement.
    pub fn answer(&self, condition: &Expr) -> Answer {
        let position = self.conditions.iter().position(|it| it == condition);
        self.predicates.conditions[ConditionId(position.expect("it was lowered") as u32)]
    }

    /// For `always`, `never` and `reachable`. Where a condition has no value, nothing is found.
    pub fn sought(&mut self, id: RequirementId) -> Option<Sought> {
        Some(match &self.model.requirements[id].property {
            Property::Always(claim) => Sought::Breach(self.is_true(&claim.negated())),
            Property::Never(claim) => Sought::Breach(self.is_true(claim)),
            Property::Reachable(aim) => Sought::Aim(self.is_true(aim)),
            _ => return None,
        })
    }

    /// The truth that a condition of a requirement has a value, and is true.
    pub fn is_true(&mut self, condition: &Expr) -> TermId {
        let Answer { holds, fails } = self.answer(condition);
        let has_value = self.terms.not(fails);
        self.terms.all([holds, has_value])
    }

    /// Some state is active, and its invariant is false.
    pub fn broken_invariant(&mut self) -> TermId {
        let each: Vec<_> = invariants(self.model).map(|(_, it)| self.is_true(&it)).collect();
        self.terms.any(each)
    }

    /// An invariant or a condition of a requirement has no value, which is a `range` violation.
    pub fn undefined_condition(&mut self) -> TermId {
        self.terms.any(self.predicates.conditions.values().map(|it| it.fails))
    }

    pub fn is_active(&mut self, state: VertexId) -> TermId {
        let found = self.program.slots.iter().find_map(|(id, slot)| match &slot.role {
            Role::Region(states) => Some((id, states.iter().position(|&it| it == state)?)),
            _ => None,
        });
        let Some((slot, position)) = found else { return Terms::TRUE };
        let code = position as Value + 1;
        self.terms.between(self.terms.slot(slot), code, code)
    }

    /// The object may not stay as it is for ever: it is suspended, or has an active leaf state that
    /// is not final, `idle` or inside an `idle` state.
    pub fn is_blocked(&mut self, object: ObjectId) -> TermId {
        let read = &mut |terms: &mut Terms, place: &Place| {
            terms.slot(place.slots().next().expect("it reads slots"))
        };
        let suspended = self.terms.of_expr(&self.program.objects[object].suspended, read);
        let waiting = self.waits_inside(self.model.objects[object].root);
        self.terms.any([suspended, waiting])
    }

    fn waits_inside(&mut self, state: VertexId) -> TermId {
        let model = self.model;
        let mut cases = Vec::new();
        for inner in self.substates(state) {
            if self.never_rests(inner) {
                cases.push(self.is_active(inner));
            } else if model.vertices[inner].state().is_some_and(|it| !it.idle) {
                let below: Vec<_> = self.substates(inner).map(|it| self.is_active(it)).collect();
                let has_substate = self.terms.any(below);
                let is_leaf = self.terms.not(has_substate);
                let parts = [self.is_active(inner), self.waits_inside(inner)];
                let waits = self.terms.any([is_leaf, parts[1]]);
                cases.push(self.terms.all([parts[0], waits]));
            }
        }
        let is_idle = model.vertices[state].state().is_some_and(|it| it.idle);
        self.terms.any(cases.into_iter().filter(|_| !is_idle))
    }

    /// Neither the state nor any inside it is final or `idle`.
    fn never_rests(&self, state: VertexId) -> bool {
        self.model.vertices[state].state().is_some_and(|it| !it.idle)
            && self.substates(state).all(|it| self.never_rests(it))
    }

    fn substates(&self, state: VertexId) -> impl Iterator<Item = VertexId> + use<'a> {
        let model = self.model;
        let inside =
            model.vertices[state].regions().iter().flat_map(|&it| &model.regions[it].vertices);
        inside.copied().filter(|&it| model.vertices[it].pseudostate().is_none())
    }

    /// Some object is blocked. A state with this and no step is a deadlock.
    pub fn is_unfinished(&mut self) -> TermId {
        let each: Vec<_> = self.model.objects.ids().map(|it| self.is_blocked(it)).collect();
        self.terms.any(each)
    }

    /// Some rule has a step, whatever the clocks say.
    pub fn has_step(&mut self) -> TermId {
        let outside = self.program.rules.iter().filter(|(_, rule)| !rule.kind.holds_time_still());
        let others: Vec<_> = outside.map(|(id, _)| self.predicates.enabled[id]).collect();
        self.terms.any([self.predicates.busy].into_iter().chain(others))
    }
}

/// For each invariant, its state and the condition that it is broken.
pub(super) fn invariants(model: &CheckedModel) -> impl Iterator<Item = (VertexId, Expr)> {
    model.vertices.iter().flat_map(|(id, vertex)| {
        vertex.state().into_iter().flat_map(|state| &state.invariants).map(move |invariant| {
            let active = Expr::truth(ExprKind::In(id), invariant.span);
            (
                id,
                Expr::truth(
                    ExprKind::And(vec![active, invariant.condition.negated()]),
                    invariant.span,
                ),
            )
        })
    })
}
