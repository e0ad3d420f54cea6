//! Step programs as machine code.
//!
//! Both forms work on the words of a [`Layout`], and one translation of statements serves both:
//!
//! - [`Bare`] code runs some rules over a batch of packed states, and makes successors and nothing
//!   else. A state at which there is more to say is referred back to the caller.
//! - [`Labelled`] code runs one procedure and reports every mark, as the interpreter does.

mod bare;
mod batch;
mod emit;
mod frame;
mod host;
mod labelled;
mod module;
mod sizes;
mod task;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use veristate_ir::{Layout, Program};

pub use bare::{Bare, BareRunner, Ended, Output};
pub use labelled::{Labelled, LabelledExecutor};
pub use task::{Alarm, Task};

/// Machine code cannot be made or run here, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unavailable(pub String);

impl Unavailable {
    fn because(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }
}

pub struct Compiler<'p> {
    program: &'p Program,
    layout: &'p Layout,
    sizes: sizes::Sizes,
    frame: frame::FrameMap,
    optimising: OwnedTargetIsa,
    /// For labelled code, which spends its time reporting marks.
    quick: OwnedTargetIsa,
}

impl<'p> Compiler<'p> {
    /// A compiler for the processor that this runs on. `layout` is to be that of `program`.
    pub fn new(program: &'p Program, layout: &'p Layout) -> Result<Self, Unavailable> {
        let sizes = sizes::Sizes::new(program);
        Ok(Self {
            program,
            layout,
            frame: frame::FrameMap::new(program, layout, &sizes),
            sizes,
            optimising: processor("speed")?,
            quick: processor("none")?,
        })
    }
}

fn processor(opt_level: &str) -> Result<OwnedTargetIsa, Unavailable> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", opt_level),
        ("enable_verifier", verify),
        ("unwind_info", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).expect("Cranelift has these settings");
    }
    let target = cranelift_native::builder().map_err(Unavailable::because)?;
    target.finish(settings::Flags::new(flags)).map_err(Unavailable::because)
}
