//! A step program with its layout, and whoever is to run it.

use veristate_ir::{Executor, Interpreter, Layout, Mark, Path, ProcedureId, Program};
use veristate_model::checked::Value;

use crate::engine::Transcripts;
use crate::{Engine, Error};

pub struct Executable {
    pub program: Program,
    pub layout: Layout,
    pub transcripts: Transcripts,
    #[cfg(feature = "jit")]
    pub(super) engine: Engine,
    /// Present with [`Engine::Compiled`], where nothing is interpreted.
    #[cfg(feature = "jit")]
    labelled: Option<veristate_jit::Labelled>,
}

/// Runs one procedure at a time.
pub enum Runner<'e> {
    Interpreter(Interpreter<'e>),
    #[cfg(feature = "jit")]
    Compiled(veristate_jit::LabelledExecutor<'e>),
}

impl Executable {
    #[cfg(feature = "jit")]
    pub fn new(program: Program, engine: Engine) -> Result<Self, Error> {
        use veristate_jit::{Compiler, Labelled};
        let layout = Layout::new(&program);
        let compile = || Labelled::compile(&Compiler::new(&program, &layout)?);
        let labelled = (engine == Engine::Compiled).then(compile).transpose();
        let labelled = labelled.map_err(|_| Error::NoCompiler)?;
        Ok(Self { transcripts: transcripts(&program), labelled, program, layout, engine })
    }

    #[cfg(not(feature = "jit"))]
    pub fn new(program: Program, engine: Engine) -> Result<Self, Error> {
        match engine {
            Engine::Compiled => Err(Error::NoCompiler),
            _ => Ok(Self {
                layout: Layout::new(&program),
                transcripts: transcripts(&program),
                program,
            }),
        }
    }

    pub fn runner(&self) -> Runner<'_> {
        #[cfg(feature = "jit")]
        if let Some(labelled) = &self.labelled {
            return Runner::Compiled(labelled.executor());
        }
        Runner::Interpreter(Interpreter::new(&self.program))
    }
}

fn transcripts(program: &Program) -> Transcripts {
    Transcripts::new(program.marks.values().any(|it| matches!(it, Mark::Exchange(..))))
}

impl Runner<'_> {
    /// Calls `visit` with each part of `layout` that was read or written since the last call.
    pub(super) fn take_touched(&mut self, layout: &Layout, visit: &mut dyn FnMut(u32)) {
        match self {
            Runner::Interpreter(interpreter) => {
                let accesses = interpreter.take_accesses();
                accesses.filter_map(|(slot, _)| layout.positions[slot].part).for_each(visit);
            }
            #[cfg(feature = "jit")]
            Runner::Compiled(executor) => executor.take_touched(visit),
        }
    }
}

impl Executor for Runner<'_> {
    fn run(
        &mut self,
        procedure: ProcedureId,
        slots: &[Value],
        each: &mut dyn FnMut(Path<'_>) -> bool,
    ) {
        match self {
            Runner::Interpreter(interpreter) => interpreter.run(procedure, slots, each),
            #[cfg(feature = "jit")]
            Runner::Compiled(executor) => executor.run(procedure, slots, each),
        }
    }
}
