//! The one block of memory that generated code works in, and how its functions end.
//!
//! In words, a frame holds all the words of the layout, the [`Cell`]s, and the registers of the
//! procedures that are cut (none recurses, so each needs one set). Then come a byte for each part,
//! set when it is touched, and a byte for each alarm, set while it is armed.

use veristate_ir::{Layout, ProcedureId, Program};
use veristate_model::arena::IdMap;

use crate::sizes::Sizes;

/// A word that generated code keeps for itself, or shares with its caller.
#[derive(Clone, Copy)]
pub(crate) enum Cell {
    /// Not 0 once this way has passed an armed alarm.
    Alarmed,
    /// The choices of this way, the first in the lowest bits.
    Choices,
    /// How many of those bits this way has used.
    ChoiceBits,
    /// The choices of the next way, or 0 if there is none.
    NextChoices,
    /// The position of the state at which a batch begins, or has stopped.
    Source,
    /// The number of states in the batch.
    Sources,
    /// How many successors are written, and how many there is room for.
    Written,
    Room,
    /// The address of a byte for each state, set if it has a step that fails.
    Failed,
    /// The address of what labelled code reports to.
    Host,
}

/// What a function returns.
pub(crate) mod status {
    pub const DONE: i64 = 0;
    /// A piece of a procedure has met `return`.
    pub const RETURNED: i64 = 1;
    pub const NO_STEP: i64 = 2;
    /// Labelled code has paused, or bare code has met something that it leaves to its caller.
    pub const SET_ASIDE: i64 = 3;
    /// And above: a violation, by the number of its alarm.
    pub const FAILED: i64 = 4;
}

#[derive(Clone)]
pub(crate) struct FrameMap {
    /// The words of the layout come before this.
    pub cells: usize,
    /// The word of the first register of each procedure that is cut.
    pub registers: IdMap<ProcedureId, usize>,
    /// In bytes.
    pub touched: usize,
    pub armed: usize,
}

impl FrameMap {
    pub fn new(program: &Program, layout: &Layout, sizes: &Sizes) -> Self {
        let mut end = layout.all_words + Cell::Host as usize + 1;
        let allot = |(id, procedure): (_, &veristate_ir::Procedure)| {
            let first = end;
            end += if sizes.is_cut(id) { procedure.registers as usize } else { 0 };
            first
        };
        let registers = program.procedures.iter().map(allot).collect();
        Self {
            cells: layout.all_words,
            registers,
            touched: 8 * end,
            armed: 8 * end + layout.parts.len(),
        }
    }

    pub fn word(&self, cell: Cell) -> usize {
        self.cells + cell as usize
    }
}

pub(crate) struct Frame<'m> {
    map: &'m FrameMap,
    pub words: Vec<u64>,
}

impl<'m> Frame<'m> {
    pub fn new(map: &'m FrameMap, alarms: usize) -> Self {
        Self { map, words: vec![0; (map.armed + alarms).div_ceil(8)] }
    }

    pub fn cell(&mut self, cell: Cell) -> &mut u64 {
        &mut self.words[self.map.word(cell)]
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the words are borrowed, and any bytes make a word.
        unsafe {
            std::slice::from_raw_parts_mut(self.words.as_mut_ptr().cast(), 8 * self.words.len())
        }
    }

    pub fn armed(&mut self) -> &mut [u8] {
        let first = self.map.armed;
        &mut self.bytes()[first..]
    }

    /// Calls `visit` with each part that was touched since the last call.
    pub fn take_touched(&mut self, visit: &mut dyn FnMut(u32)) {
        let range = self.map.touched..self.map.armed;
        for (part, flag) in (0..).zip(&mut self.bytes()[range]) {
            if std::mem::take(flag) != 0 {
                visit(part);
            }
        }
    }
}
