//! Words, slots, registers and queues. A slot is used where it lies, and nothing is unpacked.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types::I64};
use cranelift_frontend::Variable;
use veristate_ir::{Bits, Expr, Place, QueueId, Register, Run};

use super::Emitter;

const TRUSTED: MemFlagsData = MemFlagsData::trusted();
/// For what does not change while the function runs: such loads can be merged, and put off.
const UNCHANGING: MemFlagsData = TRUSTED.with_readonly().with_can_move();

/// Bits that have been found.
#[derive(Clone, Copy)]
struct Field {
    word: Word,
    shift: Value,
    limit: u64,
}

#[derive(Clone, Copy)]
enum Word {
    Known(usize),
    At(Value),
}

/// In bytes.
fn offset(word: usize) -> i32 {
    i32::try_from(8 * word).expect("size limits keep a frame small")
}

impl Emitter<'_, '_> {
    pub fn load(&mut self, address: Value, word: usize) -> Value {
        let is_source = self.source == Some(address);
        self.builder.ins().load(
            I64,
            if is_source { UNCHANGING } else { TRUSTED },
            address,
            offset(word),
        )
    }

    pub fn store(&mut self, address: Value, word: usize, value: Value) {
        self.builder.ins().store(TRUSTED, value, address, offset(word));
    }

    /// Where the words of the layout that are not held are read.
    fn base(&self) -> Value {
        self.source.unwrap_or(self.parameters[0])
    }

    /// A word of the frame, wherever it is kept.
    pub fn word(&mut self, word: usize) -> Value {
        let is_of_layout = word < self.module.compiler.layout.all_words;
        match self.held.get(&word) {
            Some(&variable) => self.builder.use_var(variable),
            None => self.load(if is_of_layout { self.base() } else { self.parameters[0] }, word),
        }
    }

    pub fn set_word(&mut self, word: usize, value: Value) {
        match self.held.get(&word) {
            Some(&variable) => self.builder.def_var(variable, value),
            None => {
                self.wrote = true;
                self.store(self.parameters[0], word, value);
            }
        }
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        if let Place::Register(register) = place {
            return match self.register_in_frame(*register) {
                Some(word) => self.word(word),
                None => {
                    let variable = self.register(*register);
                    self.builder.use_var(variable)
                }
            };
        }
        let (field, low) = self.find(place);
        let number = self.get(field);
        self.builder.ins().iadd_imm_s(number, low)
    }

    pub(super) fn assign(&mut self, place: &Place, value: &Expr) {
        let value = self.value(value);
        if let Place::Register(register) = place {
            return self.set_register(*register, value);
        }
        let (field, low) = self.find(place);
        let number = self.builder.ins().iadd_imm_s(value, low.wrapping_neg());
        self.set(field, number);
    }

    pub(super) fn set_register(&mut self, register: Register, value: Value) {
        match self.register_in_frame(register) {
            Some(word) => self.set_word(word, value),
            None => {
                let variable = self.register(register);
                self.builder.def_var(variable, value);
            }
        }
    }

    fn register_in_frame(&self, register: Register) -> Option<usize> {
        Some(self.module.compiler.frame.registers[self.procedure.cut?] + register.0 as usize)
    }

    fn register(&mut self, register: Register) -> Variable {
        *self.procedure.registers.entry(register.0).or_insert_with(|| self.builder.declare_var(I64))
    }

    /// The bits of a slot, and its low end.
    fn find(&mut self, place: &Place) -> (Field, i64) {
        let run = Run::of_place(place).expect("the place is no register");
        let index = match place {
            Place::Element { offset, .. } => self.value(offset),
            _ => self.constant(0),
        };
        self.touch(run);
        (self.element(run, index), self.module.compiler.layout.positions[run.first].low)
    }

    fn element(&mut self, run: Run, index: Value) -> Field {
        let layout = self.module.compiler.layout;
        let bits = layout.positions[run.first].bits;
        let width = i64::from(bits.count);
        if layout.words_of(run).len() <= 1 {
            let shift = self.builder.ins().imul_imm_s(index, width);
            let shift = self.builder.ins().iadd_imm_s(shift, i64::from(bits.shift));
            return Field { word: Word::Known(bits.word), shift, limit: bits.limit() };
        }
        // The program has checked the index. Memory stays safe even if it has not.
        let last = self.constant(i64::from(run.length) - 1);
        let index = self.builder.ins().umin(index, last);
        let index = self.builder.ins().iadd_imm_s(index, i64::from(bits.shift) / width);
        let word = self.builder.ins().udiv_imm_s(index, 64 / width);
        let before = self.builder.ins().imul_imm_s(word, 64 / width);
        let within = self.builder.ins().isub(index, before);
        let bytes = self.builder.ins().imul_imm_s(word, 8);
        let bytes = self.builder.ins().iadd_imm_s(bytes, i64::from(offset(bits.word)));
        let base = self.base();
        let word = Word::At(self.builder.ins().iadd(base, bytes));
        Field { word, shift: self.builder.ins().imul_imm_s(within, width), limit: bits.limit() }
    }

    fn whole_word(&mut self, word: Word) -> Value {
        match word {
            Word::Known(word) => self.word(word),
            Word::At(address) => self.load(address, 0),
        }
    }

    fn get(&mut self, field: Field) -> Value {
        if field.limit == 0 {
            return self.constant(0);
        }
        let word = self.whole_word(field.word);
        let shifted = self.builder.ins().ushr(word, field.shift);
        self.builder.ins().band_imm_s(shifted, field.limit as i64)
    }

    /// `number` is at most the field's limit.
    fn set(&mut self, field: Field, number: Value) {
        if field.limit == 0 {
            return;
        }
        let (word, limit) = (self.whole_word(field.word), self.constant(field.limit as i64));
        let mask = self.builder.ins().ishl(limit, field.shift);
        let mask = self.builder.ins().bnot(mask);
        let cleared = self.builder.ins().band(word, mask);
        let shifted = self.builder.ins().ishl(number, field.shift);
        let changed = self.builder.ins().bor(cleared, shifted);
        match field.word {
            Word::Known(word) => self.set_word(word, changed),
            Word::At(address) => {
                self.wrote = true;
                self.store(address, 0, changed);
            }
        }
    }

    fn touch(&mut self, run: Run) {
        for part in self.module.compiler.layout.parts_of(run) {
            if self.module.watched[part as usize] && !self.touched.contains(&part) {
                self.touched.push(part);
                let (one, flags) = (self.constant(1), self.module.compiler.frame.touched);
                self.builder.ins().istore8(
                    TRUSTED,
                    one,
                    self.parameters[0],
                    flags as i32 + part as i32,
                );
            }
        }
    }

    /// A queue's places, the bits of each, and all of them as one field if one word holds them.
    fn queue(&mut self, queue: QueueId) -> (Run, i64, Option<Field>) {
        let (run, layout) =
            (Run::of_queue(self.module.compiler.program, queue), self.module.compiler.layout);
        self.touch(run);
        let first = run.slots().next().map_or(Bits::default(), |slot| layout.positions[slot].bits);
        let whole = (layout.words_of(run).len() <= 1).then(|| Field {
            word: Word::Known(first.word),
            shift: self.constant(first.shift.into()),
            limit: Bits { count: first.count * run.length, ..first }.limit(),
        });
        (run, first.count.into(), whole)
    }

    pub(super) fn push(&mut self, queue: QueueId, entry: &Expr) {
        let entry = self.value(entry);
        match self.queue(queue) {
            (Run { length: 1, .. }, _, Some(whole)) | (_, 0, Some(whole)) => self.set(whole, entry),
            (_, width, Some(whole)) => {
                // No entry is 0, so the highest set bit shows how many there are.
                let entries = self.get(whole);
                let (zeros, top) = (self.builder.ins().clz(entries), self.constant(63 + width));
                let rounded_up = self.builder.ins().isub(top, zeros);
                // Divides by the width, exactly for numbers this small.
                let count = self.builder.ins().imul_imm_s(rounded_up, (1 << 16) / width + 1);
                let count = self.builder.ins().ushr_imm_s(count, 16);
                let shift = self.builder.ins().imul_imm_s(count, width);
                let entry = self.builder.ins().ishl(entry, shift);
                let entries = self.builder.ins().bor(entries, entry);
                self.set(whole, entries);
            }
            (run, _, None) => {
                let first = self.constant(0);
                let free = self.walk_entries(run, first, |_, _| {});
                self.set(free, entry);
            }
        }
    }

    pub(super) fn remove(&mut self, queue: QueueId, position: &Expr) {
        let (position, zero) = (self.value(position), self.constant(0));
        match self.queue(queue) {
            (Run { length: 1, .. }, _, Some(whole)) => self.set(whole, zero),
            (_, width, Some(whole)) => {
                let (entries, all) = (self.get(whole), self.constant(-1));
                let shift = self.builder.ins().imul_imm_s(position, width);
                let behind = self.builder.ins().ishl(all, shift);
                let moved = self.builder.ins().ushr_imm_s(entries, width);
                let entries = self.builder.ins().bitselect(behind, moved, entries);
                self.set(whole, entries);
            }
            (run, _, None) => {
                let end = self.walk_entries(run, position, |this, index| {
                    let next = this.builder.ins().iadd_imm_s(index, 1);
                    let (from, to) = (this.element(run, next), this.element(run, index));
                    let entry = this.get(from);
                    this.set(to, entry);
                });
                self.set(end, zero);
            }
        }
    }

    /// Visits the places from `first` on, up to and without the first free or the last one, which
    /// it returns.
    fn walk_entries(
        &mut self,
        run: Run,
        first: Value,
        visit: impl FnOnce(&mut Self, Value),
    ) -> Field {
        let position = self.variable(first);
        let goes_on = |this: &mut Self| {
            let index = this.builder.use_var(position);
            let place = this.element(run, index);
            let entry = this.get(place);
            let is_taken = this.builder.ins().icmp_imm_s(IntCC::NotEqual, entry, 0);
            let last = i64::from(run.length) - 1;
            let is_inner = this.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, index, last);
            this.builder.ins().band(is_taken, is_inner)
        };
        self.repeat(goes_on, |this| {
            let index = this.builder.use_var(position);
            visit(this, index);
            let next = this.builder.ins().iadd_imm_s(index, 1);
            this.builder.def_var(position, next);
            true
        });
        let index = self.builder.use_var(position);
        self.element(run, index)
    }
}
