//! Gives each dead variable of a packed state its initial value.

use std::collections::BTreeMap;

use veristate_ir::{Bits, DeadSlots, Layout, Position, Program, SlotId};

#[derive(Default)]
pub(super) struct Resets {
    /// For each number that the bits can hold, what is dead then. No bits hold only 0.
    tables: Vec<(Bits, Vec<Vec<Patch>>)>,
}

/// The values for some bits of one word.
struct Patch {
    word: usize,
    mask: u64,
    values: u64,
}

impl Resets {
    pub fn new(program: &Program, layout: &Layout) -> Self {
        let patches = |slots: &Vec<SlotId>| {
            let mut by_word = BTreeMap::new();
            for &slot in slots {
                let Position { bits: bits @ Bits { word, shift, .. }, low, .. } =
                    layout.positions[slot];
                let patch = by_word.entry(word).or_insert(Patch { word, mask: 0, values: 0 });
                patch.mask |= bits.limit() << shift;
                patch.values |= program.slots[slot].initial.abs_diff(low) << shift;
            }
            by_word.into_values().collect()
        };
        let DeadSlots { everywhere, by_region } = DeadSlots::of(program);
        let everywhere =
            (!everywhere.is_empty()).then(|| (Bits::default(), vec![patches(&everywhere)]));
        let by_region = by_region.iter().map(|(region, dead)| {
            (layout.positions[*region].bits, dead.iter().map(patches).collect())
        });
        Self { tables: everywhere.into_iter().chain(by_region).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    /// Whether that changed `state`.
    pub fn apply(&self, state: &mut [u64]) -> bool {
        let mut changes = 0;
        for (bits, table) in &self.tables {
            for patch in &table[bits.read(state) as usize] {
                let change = (state[patch.word] & patch.mask) ^ patch.values;
                state[patch.word] ^= change;
                changes |= change;
            }
        }
        changes != 0
    }
}
