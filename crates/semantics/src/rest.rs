//! Where an object may rest for ever, and so which states without a step are deadlocks.

use veristate_model::checked::{ObjectId, VertexId};

use crate::branch::Act;
use crate::{System, SystemState};

impl System<'_> {
    /// Whether the object may stay as it is for ever: it has finished, or is idle.
    pub fn is_idle(&self, state: &SystemState, object: ObjectId) -> bool {
        self.blocked_states(state, object).is_empty()
    }

    /// Sorted: the leaf states that keep the object from being idle, or for a suspended object the
    /// vertex at which it called. A state with no step is a deadlock if any object has one.
    pub fn blocked_states(&self, state: &SystemState, object: ObjectId) -> Vec<VertexId> {
        let (model, own) = (self.model, state.object(object));
        if let Some((call, _)) = own.suspended.as_ref().and_then(|turn| turn.interrupted.as_ref()) {
            return vec![match call.act {
                Act::Exit(state) | Act::Enter(state) => state,
                _ => call.branch.place(model),
            }];
        }
        let marked_idle = |it: VertexId| model.vertices[it].state().is_some_and(|state| state.idle);
        let top = model.vertices[model.objects[object].root].regions();
        let mut leaves: Vec<_> = top.iter().flat_map(|&region| own.leaves(model, region)).collect();
        leaves.retain(|&it| !model.vertices[it].is_final() && !model.lineage(it).any(marked_idle));
        leaves.sort();
        leaves
    }
}
