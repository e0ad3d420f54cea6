//! The functions that are compiled together, and the memory that holds their code.

use cranelift_codegen::ir::{AbiParam, Signature, types::I64};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module as _, default_libcall_names};
use rustc_hash::FxHashMap;
use veristate_ir::ProcedureId;

use crate::emit::{Emitter, Piece};
use crate::{Alarm, Compiler, Unavailable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Bare,
    Labelled,
}

/// Owns machine code.
pub(crate) struct Code(Option<JITModule>);

// SAFETY: nothing uses the module through a shared reference. It is kept only to be freed.
unsafe impl Sync for Code {}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: each address of a function is private to a value that owns this one, and is
            // called only while that is borrowed.
            unsafe { module.free_memory() }
        }
    }
}

pub(crate) struct Module<'c> {
    pub compiler: &'c Compiler<'c>,
    pub form: Form,
    /// For each part, whether touching it is recorded.
    pub watched: Vec<bool>,
    pub alarms: Vec<Alarm>,
    alarm_numbers: FxHashMap<Alarm, usize>,
    code: Code,
    declared: FxHashMap<(ProcedureId, [usize; 3]), FuncId>,
    /// Declared, and not yet defined.
    pending: Vec<(FuncId, ProcedureId, Piece<'c>)>,
}

impl<'c> Module<'c> {
    pub fn new(compiler: &'c Compiler<'c>, form: Form, watched: Vec<bool>) -> Self {
        let isa = if form == Form::Bare { &compiler.optimising } else { &compiler.quick };
        let builder = JITBuilder::with_isa(isa.clone(), default_libcall_names());
        Self {
            compiler,
            form,
            watched,
            alarms: Vec::new(),
            alarm_numbers: FxHashMap::default(),
            code: Code(Some(JITModule::new(builder))),
            declared: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    pub fn jit(&mut self) -> &mut JITModule {
        self.code.0.as_mut().expect("the module is there until it is dropped")
    }

    pub fn alarm(&mut self, alarm: Alarm) -> usize {
        *self.alarm_numbers.entry(alarm).or_insert_with(|| {
            self.alarms.push(alarm);
            self.alarms.len() - 1
        })
    }

    /// That of a C function from so many words to one.
    pub fn signature(&mut self, parameters: usize) -> Signature {
        let mut signature = self.jit().make_signature();
        signature.params = vec![AbiParam::new(I64); parameters];
        signature.returns = vec![AbiParam::new(I64)];
        signature
    }

    pub fn declare(&mut self, parameters: usize) -> FuncId {
        let signature = self.signature(parameters);
        self.jit().declare_anonymous_function(&signature).expect("a function with no name is new")
    }

    /// A function from a frame to a status, which runs a piece of `procedure`.
    pub fn function_for(&mut self, procedure: ProcedureId, piece: Piece<'c>) -> FuncId {
        let key = (procedure, piece.identity());
        if let Some(&function) = self.declared.get(&key) {
            return function;
        }
        let function = self.declare(1);
        self.declared.insert(key, function);
        self.pending.push((function, procedure, piece));
        function
    }

    pub fn function_for_whole(&mut self, procedure: ProcedureId) -> FuncId {
        self.function_for(
            procedure,
            Piece::Block(&self.compiler.program.procedures[procedure].body),
        )
    }

    pub fn define(
        &mut self,
        function: FuncId,
        emit: impl FnOnce(&mut Emitter<'_, 'c>),
    ) -> Result<(), Unavailable> {
        let mut context = self.jit().make_context();
        context.func.signature =
            self.jit().declarations().get_function_decl(function).signature.clone();
        let mut scratch = FunctionBuilderContext::new();
        let mut emitter = Emitter::new(self, FunctionBuilder::new(&mut context.func, &mut scratch));
        emit(&mut emitter);
        emitter.finish();
        self.jit()
            .define_function(function, &mut context)
            .map_err(|error| Unavailable(format!("{error:?}")))
    }

    /// Compiles all that is called, and gives the addresses of `functions`.
    pub fn finish(
        mut self,
        functions: &[FuncId],
    ) -> Result<(Code, Vec<*const u8>, Vec<Alarm>), Unavailable> {
        if self.compiler.quick.pointer_type() != I64 {
            return Err(Unavailable::because("addresses are not 64 bits wide"));
        }
        while let Some((function, procedure, piece)) = self.pending.pop() {
            self.define(function, |emitter| emitter.function(procedure, piece))?;
        }
        self.jit().finalize_definitions().map_err(Unavailable::because)?;
        let addresses = functions.iter().map(|&it| self.jit().get_finalized_function(it)).collect();
        Ok((self.code, addresses, self.alarms))
    }
}
