//! Where an object waits, as far as a snapshot tells. Deadlocks are told apart by these states.

use veristate_model::checked::{CheckedModel, ObjectId, VertexId};
use veristate_model::run::Snapshot;

/// The active states of the object that have no active state inside them.
pub(crate) fn active_leaves(
    model: &CheckedModel,
    snapshot: &Snapshot,
    object: ObjectId,
) -> Vec<VertexId> {
    let mut own = snapshot.active.clone();
    own.retain(|&state| model.vertices[state].object == object);
    let mut parents: Vec<_> =
        own.iter().filter_map(|&state| model.vertices[state].parent).collect();
    parents.sort_unstable();
    own.retain(|state| parents.binary_search(state).is_err());
    own
}

/// What stands for a suspended object. It may be between two states, and then this is its root.
pub(super) fn suspended_in(
    model: &CheckedModel,
    snapshot: &Snapshot,
    object: ObjectId,
) -> VertexId {
    active_leaves(model, snapshot, object).first().copied().unwrap_or(model.objects[object].root)
}
