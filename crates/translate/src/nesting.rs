//! How the slots of regions lie inside each other.

use rustc_hash::FxHashMap;
use veristate_ir::{Program, Role, SlotId};
use veristate_model::checked::{CheckedModel, Value, VertexId};

/// For each state: the slot and the value that say it is active.
pub fn codes(program: &Program) -> FxHashMap<VertexId, (SlotId, Value)> {
    let regions = program.slots.iter().filter_map(|(id, slot)| match &slot.role {
        Role::Region(states) => Some((id, states)),
        _ => None,
    });
    regions
        .flat_map(|(id, states)| (1..).zip(states).map(move |(code, &it)| (it, (id, code))))
        .collect()
}

/// For the slot of each region inside a state: the slot and the value that say that state is active.
/// In any other state of the system, the inner slot is 0.
pub fn around(model: &CheckedModel, program: &Program) -> FxHashMap<SlotId, (SlotId, Value)> {
    let codes = codes(program);
    let outer = |(&state, &(slot, _)): (&VertexId, _)| {
        Some((slot, *codes.get(&model.vertices[state].parent?)?))
    };
    codes.iter().filter_map(outer).collect()
}
