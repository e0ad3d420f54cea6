//! Completion events: a state raises one at the moment when it becomes complete.

use veristate_model::checked::{TransitionId, VertexId};

use crate::branch::Act;
use crate::execution::Execution;

impl Execution<'_> {
    /// The complete states that have a completion transition.
    pub fn complete_states(&self) -> Vec<VertexId> {
        let model = self.model;
        let listens = |state: VertexId| {
            let mut outgoing = model.vertices[state].outgoing.iter();
            outgoing.any(|&transition| model.transitions[transition].triggers.is_empty())
        };
        let active = self.own().active.values().copied();
        active.filter(|&state| listens(state) && self.is_complete(state)).collect()
    }

    /// Raises the event of each state that is complete now and was not `before`.
    pub fn raise_completions(&mut self, before: &[VertexId]) {
        for state in self.complete_states() {
            if !before.contains(&state) && !self.own().completions.contains(&state) {
                self.own_mut().completions.push(state);
            }
        }
    }

    /// The transitions that the state's completion event triggers.
    pub fn completion_transitions(&self, state: VertexId) -> Vec<TransitionId> {
        let ready = |&it: &VertexId| it == state || self.is_active(it) && self.is_complete(it);
        let mut outgoing = self.model.vertices[state].outgoing.clone();
        outgoing.retain(|&transition| {
            let it = &self.model.transitions[transition];
            it.triggers.is_empty() && it.sources.iter().all(ready)
        });
        outgoing
    }

    fn is_complete(&self, state: VertexId) -> bool {
        let (model, own, turn) = (self.model, self.own(), &self.progress.turn);
        let at_rest = |region| {
            !own.waiting.contains_key(region)
                && own.active.get(region).is_none_or(|&inner| model.vertices[inner].is_final())
        };
        let in_own_behavior = (turn.interrupted.iter())
            .any(|(it, _)| it.act == Act::Enter(state) || it.act == Act::Exit(state));
        !in_own_behavior
            && !own.activities.contains_key(&state)
            && model.vertices[state].regions().iter().all(at_rest)
            && !turn.branches.iter().any(|branch| model.is_inside(branch.place(model), state))
    }
}
