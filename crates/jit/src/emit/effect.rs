//! Choices, marks and violations: the statements in which the two forms differ.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types::I64};
use veristate_ir::{Expr, MarkId, Register};
use veristate_model::run::Violation;

use super::Emitter;
use crate::Alarm;
use crate::frame::{Cell, status};
use crate::host::Host;
use crate::module::Form;

/// Bare code cannot be interrupted, so it leaves a rule with more choices than this to its caller.
const MOST_CHOICE_BITS: i64 = 20;

impl Emitter<'_, '_> {
    pub fn cell(&mut self, cell: Cell) -> Value {
        self.word(self.module.compiler.frame.word(cell))
    }

    pub fn set_cell(&mut self, cell: Cell, value: Value) {
        let wrote = self.wrote;
        self.set_word(self.module.compiler.frame.word(cell), value);
        self.wrote = wrote;
    }

    /// Not 0 while the alarm is armed.
    pub fn is_armed(&mut self, alarm: Alarm) -> Value {
        let flag = (self.module.compiler.frame.armed + self.module.alarm(alarm)) as i32;
        self.builder.ins().uload8(I64, MemFlagsData::trusted(), self.parameters[0], flag)
    }

    pub(super) fn fail(&mut self, violation: Violation) -> bool {
        let alarm = Alarm::Violation(violation);
        if let Some(block) = self.builder.current_block() {
            self.builder.set_cold_block(block);
        }
        if self.module.form == Form::Bare {
            let is_armed = self.is_armed(alarm);
            self.stop_if(is_armed, status::SET_ASIDE);
        }
        let number = self.module.alarm(alarm);
        self.stop(status::FAILED + number as i64)
    }

    pub(super) fn mark(&mut self, mark: MarkId, values: &[Expr]) {
        if self.module.form == Form::Labelled {
            let arguments =
                [mark.0.into(), values.len() as i64].map(|number| self.constant(number));
            self.call_host(Host::mark as *const (), &arguments);
            for value in values {
                let value = self.value(value);
                self.call_host(Host::value as *const (), &[value]);
            }
        } else if let Some(fact) = self.module.compiler.program.marks[mark].fact() {
            let (before, is_armed) = (self.cell(Cell::Alarmed), self.is_armed(Alarm::Fact(fact)));
            let alarmed = self.builder.ins().bor(before, is_armed);
            self.set_cell(Cell::Alarmed, alarmed);
        }
    }

    pub(super) fn choose(&mut self, register: Register, count: &Expr) {
        let count = self.value(count);
        let choice = match self.module.form {
            Form::Labelled => self.call_host(Host::choose as *const (), &[count]),
            Form::Bare => self.take_choice(count),
        };
        self.set_register(register, choice);
    }

    /// Takes the next bits of this way's choices. If they are not yet the last choice here, the next
    /// way is, so far, the one that differs from this in them, with all later choices 0.
    fn take_choice(&mut self, count: Value) -> Value {
        let (choices, used) = (self.cell(Cell::Choices), self.cell(Cell::ChoiceBits));
        let (one, word) = (self.constant(1), self.constant(64));
        let last = self.builder.ins().isub(count, one);
        let zeros = self.builder.ins().clz(last);
        let bits = self.builder.ins().isub(word, zeros);
        let end = self.builder.ins().iadd(used, bits);
        let is_too_many =
            self.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, end, MOST_CHOICE_BITS);
        self.stop_if(is_too_many, status::SET_ASIDE);
        let mask = self.builder.ins().ishl(one, end);
        let mask = self.builder.ins().isub(mask, one);
        let so_far = self.builder.ins().band(choices, mask);
        let choice = self.builder.ins().ushr(so_far, used);
        let unit = self.builder.ins().ishl(one, used);
        let (next, before) = (self.builder.ins().iadd(so_far, unit), self.cell(Cell::NextChoices));
        let has_more = self.builder.ins().icmp(IntCC::UnsignedLessThan, choice, last);
        let next = self.builder.ins().select(has_more, next, before);
        self.set_cell(Cell::NextChoices, next);
        self.set_cell(Cell::ChoiceBits, end);
        choice
    }

    fn call_host(&mut self, method: *const (), arguments: &[Value]) -> Value {
        let arguments = [&[self.cell(Cell::Host)], arguments].concat();
        let signature = self.builder.import_signature(self.module.signature(arguments.len()));
        let address = self.constant(method.expose_provenance() as i64);
        let call = self.builder.ins().call_indirect(signature, address, &arguments);
        self.builder.inst_results(call)[0]
    }
}
