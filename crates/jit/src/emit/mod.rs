//! One function of Cranelift's, in the making.
//!
//! Every value is 64 bits wide but a condition. Methods that translate statements return whether
//! control can reach their end; if not, the current block is finished, and nothing may be added.

mod control;
mod effect;
mod expression;
mod storage;

use cranelift_codegen::ir::{Block, InstBuilder, Value, types::I64};
use cranelift_frontend::{FunctionBuilder, Variable};
use rustc_hash::FxHashMap;
use veristate_ir::ProcedureId;

use crate::frame::status;
use crate::module::Module;
pub(crate) use control::Piece;

pub(crate) struct Emitter<'f, 'c> {
    pub module: &'f mut Module<'c>,
    pub builder: FunctionBuilder<'f>,
    /// The first is the address of the frame.
    pub parameters: Vec<Value>,
    /// The words of the frame that are kept in variables instead.
    pub held: FxHashMap<usize, Variable>,
    /// A state to read the other words of the layout from, where none of those is written.
    pub source: Option<Value>,
    /// `None` in a function that returns its status.
    pub exits: Option<Exits>,
    /// Whether a word in the frame may have been written on the way to here.
    pub wrote: bool,
    /// The size of what has been translated.
    pub spent: usize,
    procedure: Running,
    /// Parts whose touch is recorded on every way to here.
    touched: Vec<u32>,
}

/// Where a way through a rule goes when it does not reach the end.
#[derive(Clone, Copy)]
pub(crate) struct Exits {
    pub no_step: Block,
    /// The same, where nothing in the frame has to be restored.
    pub untouched: Block,
    pub set_aside: Block,
    pub failed: Block,
}

/// The innermost procedure that is being translated.
#[derive(Default)]
struct Running {
    /// `Some` if it is cut, so that its registers are in the frame.
    cut: Option<ProcedureId>,
    registers: FxHashMap<u32, Variable>,
    /// Whether it is inlined, and if so where `return` goes, once there is one.
    end: Option<Option<Block>>,
}

impl<'f, 'c> Emitter<'f, 'c> {
    pub fn new(module: &'f mut Module<'c>, mut builder: FunctionBuilder<'f>) -> Self {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        Self {
            module,
            parameters: builder.block_params(entry).to_vec(),
            builder,
            held: FxHashMap::default(),
            source: None,
            exits: None,
            wrote: false,
            spent: 0,
            procedure: Running::default(),
            touched: Vec::new(),
        }
    }

    pub fn finish(mut self) {
        self.builder.seal_all_blocks();
        self.builder.finalize(self.module.compiler.quick.frontend_config());
    }

    /// The whole body of a function that runs `piece` of `procedure`.
    pub fn function(&mut self, procedure: ProcedureId, piece: Piece<'c>) {
        self.procedure.cut = self.module.compiler.sizes.is_cut(procedure).then_some(procedure);
        if self.open_up(piece) {
            self.stop(status::DONE);
        }
    }

    pub fn constant(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(I64, value)
    }

    pub fn variable(&mut self, initial: Value) -> Variable {
        let variable = self.builder.declare_var(I64);
        self.builder.def_var(variable, initial);
        variable
    }

    pub fn jump(&mut self, to: Block) {
        self.builder.ins().jump(to, &[]);
    }

    /// Goes on in a block to which all jumps have been made.
    pub fn enter(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    /// Begins a block to which there will be jumps back.
    pub fn begin_loop(&mut self) -> Block {
        let head = self.builder.create_block();
        self.jump(head);
        self.builder.switch_to_block(head);
        head
    }

    pub fn jump_if(&mut self, condition: Value, to: Block) {
        let otherwise = self.builder.create_block();
        self.builder.ins().brif(condition, to, &[], otherwise, &[]);
        self.enter(otherwise);
    }

    /// Translates what runs on one side of a branch. True unless neither side reaches its end.
    pub fn either(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> bool,
        otherwise: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        let [first, second, end] = [(); 3].map(|()| self.builder.create_block());
        self.builder.ins().brif(condition, first, &[], second, &[]);
        let goes_on = self.side(first, end, then) | self.side(second, end, otherwise);
        if goes_on {
            self.enter(end);
        }
        goes_on
    }

    fn side(&mut self, start: Block, end: Block, body: impl FnOnce(&mut Self) -> bool) -> bool {
        self.enter(start);
        let touched = self.touched.len();
        let goes_on = body(self);
        self.touched.truncate(touched);
        if goes_on {
            self.jump(end);
        }
        goes_on
    }

    /// Runs `body` for as long as `condition` is true.
    pub fn repeat(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Value,
        body: impl FnOnce(&mut Self) -> bool,
    ) {
        let head = self.begin_loop();
        let [start, end] = [(); 2].map(|()| self.builder.create_block());
        let condition = condition(self);
        self.builder.ins().brif(condition, start, &[], end, &[]);
        self.side(start, head, body);
        self.builder.seal_block(head);
        self.enter(end);
    }

    /// Ends this way through the rule.
    fn stop(&mut self, status: i64) -> bool {
        match (self.exits, status) {
            (None, _) => {
                let status = self.constant(status);
                self.builder.ins().return_(&[status]);
            }
            (Some(exits), status::NO_STEP) => {
                self.jump(if self.wrote { exits.no_step } else { exits.untouched })
            }
            (Some(exits), status::SET_ASIDE) => self.jump(exits.set_aside),
            (Some(exits), _) => self.jump(exits.failed),
        }
        false
    }

    fn stop_if(&mut self, condition: Value, status: i64) {
        self.either(condition, |this| this.stop(status), |_| true);
    }
}
