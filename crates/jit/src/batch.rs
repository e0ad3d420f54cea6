//! The function of bare code that loops over a batch, and over the ways through each procedure.
//!
//! Its parameters are the frame, the states, and where successors and their sources go. A procedure
//! that fits is inlined whole, and the few words that it writes are held in variables. Any other works
//! on a copy of the state in the frame, which is put right after each way.

use std::collections::BTreeSet;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::Variable;
use veristate_ir::{Footprint, ProcedureId};

use crate::emit::{Emitter, Exits};
use crate::frame::Cell;
use crate::{Alarm, Task};

/// What the function returns.
pub(crate) mod ended {
    pub const DONE: i64 = 0;
    pub const REFERRED: i64 = 1;
    pub const FULL: i64 = 2;
}

const MOST_HELD: usize = 8;
/// More words than this are copied in a loop.
const MOST_UNROLLED: usize = 16;

pub(crate) struct Batch<'a, 'f, 'c> {
    code: &'a mut Emitter<'f, 'c>,
    task: &'a Task,
    /// The position of the state at hand, and its address.
    position: Value,
    state: Value,
    written: Variable,
    /// Whether the frame holds a copy of the state at hand.
    is_copied: bool,
    refer: Block,
    full: Block,
}

impl<'a, 'f, 'c> Batch<'a, 'f, 'c> {
    pub fn emit(code: &'a mut Emitter<'f, 'c>, task: &'a Task) {
        let [position, written] = [Cell::Source, Cell::Written].map(|cell| {
            let initial = code.cell(cell);
            code.variable(initial)
        });
        let head = code.begin_loop();
        let [done, refer, full] = [(); 3].map(|()| code.builder.create_block());
        let (at, before) = (code.builder.use_var(position), code.builder.use_var(written));
        let count = code.cell(Cell::Sources);
        let is_done = code.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, at, count);
        code.jump_if(is_done, done);
        let state = address(code, code.parameters[1], at, 8 * task.words);
        let mut batch =
            Batch { code, task, position: at, state, written, is_copied: false, refer, full };
        task.procedures.iter().for_each(|&procedure| batch.ways(procedure));
        let next = code.builder.ins().iadd_imm_s(at, 1);
        code.builder.def_var(position, next);
        code.jump(head);
        // A state that is not finished leaves no successors behind.
        for (block, status) in [(done, ended::DONE), (refer, ended::REFERRED), (full, ended::FULL)]
        {
            code.enter(block);
            code.builder.set_cold_block(block);
            code.set_cell(Cell::Source, at);
            code.set_cell(Cell::Written, before);
            let status = code.constant(status);
            code.builder.ins().return_(&[status]);
        }
    }

    fn ways(&mut self, procedure: ProcedureId) {
        let plan = Plan::new(self.code, self.task, procedure);
        if plan.needs_copy && !std::mem::replace(&mut self.is_copied, true) {
            self.copy(self.code.parameters[0]);
        }
        let zero = self.code.constant(0);
        let choices = self.code.variable(zero);
        let way = self.code.begin_loop();
        let [no_step, untouched, failed] = [(); 3].map(|()| self.code.builder.create_block());
        self.begin_way(&plan, choices);
        self.code.exits = Some(Exits { no_step, untouched, set_aside: self.refer, failed });
        let ends = if plan.is_inlined {
            self.code.inline(procedure)
        } else {
            self.code.call_procedure(procedure)
        };
        if ends {
            self.end_well(procedure, &plan);
            self.code.jump(no_step);
        }

        self.code.enter(failed);
        self.code.builder.set_cold_block(failed);
        let (flags, one) = (self.code.cell(Cell::Failed), self.code.constant(1));
        let flag = address(self.code, flags, self.position, 1);
        self.code.builder.ins().istore8(MemFlagsData::trusted(), one, flag, 0);
        self.code.jump(no_step);

        self.code.enter(no_step);
        self.restore(&plan.written_in_frame);
        self.code.jump(untouched);

        self.code.enter(untouched);
        if plan.chooses {
            let next = self.code.cell(Cell::NextChoices);
            self.code.builder.def_var(choices, next);
            self.code.jump_if(next, way);
        }
        self.code.builder.seal_block(way);
        self.code.held.clear();
    }

    fn begin_way(&mut self, plan: &Plan, choices: Variable) {
        self.code.source = (!plan.needs_copy).then_some(self.state);
        for &word in &plan.held {
            let value = self.original(word);
            let variable = self.code.variable(value);
            self.code.held.insert(word, variable);
        }
        let (zero, choices) = (self.code.constant(0), self.code.builder.use_var(choices));
        let cells = [
            (Cell::Alarmed, zero),
            (Cell::Choices, choices),
            (Cell::ChoiceBits, zero),
            (Cell::NextChoices, zero),
        ];
        for (cell, value) in cells.into_iter().take(if plan.chooses { 4 } else { 1 }) {
            if plan.is_inlined {
                let variable = self.code.variable(value);
                self.code.held.insert(self.code.module.compiler.frame.word(cell), variable);
            } else {
                self.code.set_cell(cell, value);
            }
        }
        self.code.wrote = false;
    }

    fn end_well(&mut self, procedure: ProcedureId, plan: &Plan) {
        if !self.task.are_rules {
            let is_armed = self.code.is_armed(Alarm::Holds(procedure));
            return self.code.jump_if(is_armed, self.refer);
        }
        let alarmed = self.code.cell(Cell::Alarmed);
        self.code.jump_if(alarmed, self.refer);
        let (written, room) = (self.code.builder.use_var(self.written), self.code.cell(Cell::Room));
        let is_full =
            self.code.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, written, room);
        self.code.jump_if(is_full, self.full);
        let successor = address(self.code, self.code.parameters[2], written, 8 * self.task.words);
        let mut words: Vec<_> = (0..self.task.words).collect();
        if words.len() > MOST_UNROLLED {
            self.copy_in_loop(self.code.source.unwrap_or(self.code.parameters[0]), successor);
            words.retain(|word| plan.held.contains(word));
        }
        for word in words {
            let value = self.code.word(word);
            self.code.store(successor, word, value);
        }
        let source = address(self.code, self.code.parameters[3], written, 4);
        self.code.builder.ins().istore32(MemFlagsData::trusted(), self.position, source, 0);
        let written = self.code.builder.ins().iadd_imm_s(written, 1);
        self.code.builder.def_var(self.written, written);
    }

    /// A word of the layout, as it is before the step.
    fn original(&mut self, word: usize) -> Value {
        if word < self.task.words {
            self.code.load(self.state, word)
        } else {
            self.code.constant(0)
        }
    }

    /// Copies the state to the frame. The words behind it are zero there between two ways.
    fn copy(&mut self, frame: Value) {
        if self.task.words > MOST_UNROLLED {
            self.copy_in_loop(self.state, frame);
        } else {
            self.restore(&(0..self.task.words).collect());
        }
    }

    fn restore(&mut self, words: &BTreeSet<usize>) {
        let (frame, state_words) = (self.code.parameters[0], self.task.words);
        let is_many = words.range(..state_words).count() > MOST_UNROLLED;
        if is_many {
            self.copy_in_loop(self.state, frame);
        }
        for &word in words.range(if is_many { state_words } else { 0 }..) {
            let value = self.original(word);
            self.code.store(frame, word, value);
        }
    }

    fn copy_in_loop(&mut self, from: Value, to: Value) {
        let code = &mut *self.code;
        let first = code.constant(0);
        let index = code.variable(first);
        let head = code.begin_loop();
        let at = code.builder.use_var(index);
        let (from, to) = (address(code, from, at, 8), address(code, to, at, 8));
        let value = code.load(from, 0);
        code.store(to, 0, value);
        let next = code.builder.ins().iadd_imm_s(at, 1);
        code.builder.def_var(index, next);
        let goes_on =
            code.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, next, self.task.words as i64);
        code.jump_if(goes_on, head);
        code.builder.seal_block(head);
    }
}

fn address(code: &mut Emitter, base: Value, index: Value, size: usize) -> Value {
    let bytes = code.builder.ins().imul_imm_s(index, size as i64);
    code.builder.ins().iadd(base, bytes)
}

/// Where one procedure keeps the words that it uses.
struct Plan {
    is_inlined: bool,
    chooses: bool,
    held: BTreeSet<usize>,
    written_in_frame: BTreeSet<usize>,
    /// Whether the words that are not held are those of the frame, rather than of the state itself.
    needs_copy: bool,
}

impl Plan {
    fn new(code: &Emitter, task: &Task, procedure: ProcedureId) -> Self {
        let layout = code.module.compiler.layout;
        let footprint = Footprint::of(code.module.compiler.program, [procedure]);
        let used = || footprint.runs().map(|run| layout.words_of(run));
        let written: BTreeSet<_> =
            footprint.writes.iter().flat_map(|&run| layout.words_of(run)).collect();
        // What the state does not have cannot be read from it.
        let changing = &written | &used().flatten().filter(|&word| word >= task.words).collect();
        let indexed = used().filter(|words| words.len() > 1).flatten().collect();
        let is_inlined = code.fits(procedure);
        let mut held = &changing - &indexed;
        if !is_inlined || held.len() > MOST_HELD {
            held.clear();
        }
        let needs_copy = !is_inlined || held.len() < changing.len();
        Self {
            is_inlined,
            chooses: footprint.chooses,
            written_in_frame: &written - &held,
            held,
            needs_copy,
        }
    }
}
