//! Blocks, branches and calls: what is inlined, and where a long procedure is cut.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_module::{FuncId, Module as _};
use veristate_ir::{Block, Expr, ProcedureId, Stmt};
use veristate_model::checked::Value;

use super::{Emitter, Running};
use crate::frame::status;
use crate::sizes::{self, FUNCTION, TRIFLE};

/// Code of one procedure that can be a function of its own.
#[derive(Clone, Copy)]
pub(crate) enum Piece<'c> {
    Block(&'c [Stmt]),
    /// Some of the cases of a switch, and its default.
    Cases(&'c Expr, &'c [(Value, Value, Block)], &'c [Stmt]),
}

impl Piece<'_> {
    /// Tells the pieces of a procedure apart by where they lie.
    pub fn identity(self) -> [usize; 3] {
        match self {
            Piece::Block(block) => [0, block.as_ptr().addr(), block.len()],
            Piece::Cases(selector, cases, _) => {
                [std::ptr::from_ref(selector).addr(), cases.as_ptr().addr(), cases.len()]
            }
        }
    }

    fn size(self) -> usize {
        match self {
            Piece::Block(block) => sizes::of_block(block),
            Piece::Cases(_, cases, _) => {
                cases.iter().map(|case| 1 + sizes::of_block(&case.2)).sum()
            }
        }
    }
}

impl<'c> Emitter<'_, 'c> {
    /// Translates a procedure in place, with all that it calls.
    pub fn inline(&mut self, procedure: ProcedureId) -> bool {
        let callee = Running { end: Some(None), ..Running::default() };
        let (caller, touched) =
            (std::mem::replace(&mut self.procedure, callee), self.touched.len());
        let goes_on =
            self.open_up(Piece::Block(&self.module.compiler.program.procedures[procedure].body));
        self.touched.truncate(touched);
        let Some(end) = std::mem::replace(&mut self.procedure, caller).end.flatten() else {
            return goes_on;
        };
        if goes_on {
            self.jump(end);
        }
        self.enter(end);
        true
    }

    pub fn fits(&self, procedure: ProcedureId) -> bool {
        self.module.compiler.sizes.expanded[procedure] <= FUNCTION.saturating_sub(self.spent)
    }

    pub fn call_procedure(&mut self, procedure: ProcedureId) -> bool {
        let function = self.module.function_for_whole(procedure);
        self.call(function, status::RETURNED)
    }

    /// Goes on if the function's status is at most `goes_on`.
    fn call(&mut self, function: FuncId, goes_on: i64) -> bool {
        let function = self.module.jit().declare_func_in_func(function, self.builder.func);
        let call = self.builder.ins().call(function, &self.parameters[..1]);
        let status = self.builder.inst_results(call)[0];
        self.wrote = true;
        let stopped = self.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, status, goes_on);
        let pass_on = |this: &mut Self| {
            if this.exits.is_none() {
                this.builder.ins().return_(&[status]);
                return false;
            }
            for case in [status::NO_STEP, status::SET_ASIDE] {
                let is_case = this.builder.ins().icmp_imm_s(IntCC::Equal, status, case);
                this.stop_if(is_case, case);
            }
            this.stop(status::FAILED)
        };
        self.either(stopped, pass_on, |_| true)
    }

    /// Translates a piece here, or calls it if its procedure is cut and this function is full.
    fn piece(&mut self, piece: Piece<'c>) -> bool {
        let Some(procedure) = self.procedure.cut else { return self.open_up(piece) };
        let size = piece.size();
        let is_worth_splitting = size > FUNCTION && self.spent < FUNCTION / 2;
        if size <= TRIFLE / 4 || self.spent + size <= FUNCTION || is_worth_splitting {
            return self.open_up(piece);
        }
        self.spent += TRIFLE / 4;
        let function = self.module.function_for(procedure, piece);
        self.call(function, status::DONE)
    }

    pub(super) fn open_up(&mut self, piece: Piece<'c>) -> bool {
        match piece {
            Piece::Block(block) if block.len() > 1 && self.procedure.cut.is_some() => {
                let (first, second) = block.split_at(block.len() / 2);
                self.piece(Piece::Block(first)) && self.piece(Piece::Block(second))
            }
            Piece::Block(block) => block.iter().all(|statement| self.statement(statement)),
            Piece::Cases(selector, cases, default) => self.cases(selector, cases, default),
        }
    }

    fn statement(&mut self, statement: &'c Stmt) -> bool {
        self.spent += sizes::of_statement_alone(statement);
        match statement {
            Stmt::If(condition, then, otherwise) => {
                let condition = self.condition(condition);
                let side =
                    |block: &'c [Stmt]| move |this: &mut Self| this.piece(Piece::Block(block));
                return self.either(condition, side(then), side(otherwise));
            }
            Stmt::Switch(selector, cases, default) => return self.cases(selector, cases, default),
            Stmt::While(condition, body) => {
                // A later round runs after what the body writes.
                self.wrote = true;
                self.repeat(
                    |this| this.condition(condition),
                    |this| this.piece(Piece::Block(body)),
                );
            }
            Stmt::Call(callee) => {
                let sizes = &self.module.compiler.sizes;
                let pays = sizes.expanded[*callee] <= TRIFLE || sizes.callers[*callee] == 1;
                let is_inlined = self.exits.is_some() || (pays && self.fits(*callee));
                return if is_inlined {
                    self.inline(*callee)
                } else {
                    self.call_procedure(*callee)
                };
            }
            Stmt::Return => {
                let Some(end) = &mut self.procedure.end else { return self.stop(status::RETURNED) };
                let end = *end.get_or_insert_with(|| self.builder.create_block());
                self.jump(end);
                return false;
            }
            Stmt::Require(condition) => {
                let condition = self.condition(condition);
                self.either(condition, |_| true, |this| this.stop(status::NO_STEP));
            }
            Stmt::Pause => return self.stop(status::SET_ASIDE),
            Stmt::Fail(violation) => return self.fail(*violation),
            Stmt::Assign(place, value) => self.assign(place, value),
            Stmt::Choose(register, count) => self.choose(*register, count),
            Stmt::Mark(mark, values) => self.mark(*mark, values),
            Stmt::Push(queue, entry) => self.push(*queue, entry),
            Stmt::Remove(queue, position) => self.remove(*queue, position),
        }
        true
    }

    fn cases(
        &mut self,
        selector: &'c Expr,
        cases: &'c [(Value, Value, Block)],
        default: &'c [Stmt],
    ) -> bool {
        let value = self.value(selector);
        let [fallback, end] = [(); 2].map(|()| self.builder.create_block());
        let switch = Switch { selector, value, default, fallback, end };
        let goes_on = self.search(switch, cases)
            | self.side(fallback, end, |it| it.piece(Piece::Block(default)));
        if goes_on {
            self.enter(end);
        }
        goes_on
    }

    /// Finds the case by halving. Finishes the current block, and says whether it jumps to the end.
    fn search(&mut self, switch: Switch<'c>, cases: &'c [(Value, Value, Block)]) -> bool {
        let [first, second] = [(); 2].map(|()| self.builder.create_block());
        match cases {
            [] => {
                self.jump(switch.fallback);
                false
            }
            [(low, high, block)] => {
                let above = self.builder.ins().iadd_imm_s(switch.value, low.wrapping_neg());
                let span = high.wrapping_sub(*low);
                let is_inside =
                    self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThanOrEqual, above, span);
                self.builder.ins().brif(is_inside, first, &[], switch.fallback, &[]);
                self.side(first, switch.end, |this| this.piece(Piece::Block(block)))
            }
            _ => {
                let (lower, upper) = cases.split_at(cases.len() / 2);
                let is_lower =
                    self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, switch.value, upper[0].0);
                self.builder.ins().brif(is_lower, first, &[], second, &[]);
                self.half(switch, first, lower) | self.half(switch, second, upper)
            }
        }
    }

    fn half(
        &mut self,
        switch: Switch<'c>,
        start: ir::Block,
        cases: &'c [(Value, Value, Block)],
    ) -> bool {
        if self.procedure.cut.is_some() && cases.len() > 1 {
            let piece = Piece::Cases(switch.selector, cases, switch.default);
            return self.side(start, switch.end, |this| this.piece(piece));
        }
        self.enter(start);
        self.search(switch, cases)
    }
}

/// A switch that is being translated.
#[derive(Clone, Copy)]
struct Switch<'c> {
    selector: &'c Expr,
    value: ir::Value,
    default: &'c [Stmt],
    /// Where the default runs.
    fallback: ir::Block,
    end: ir::Block,
}
