//! A checked model to a step program: docs/semantics.md, compiled.
//!
//! Nothing is flattened. Each piece of work that a branch can do, such as leaving a region or entering
//! a state on the way to a target, is one procedure, named by a `Key` and made when it is first called.
//!
//! Branches run one after another, as plain calls. Where the order could matter, a branch *parks* before
//! an action instead: it notes the action in its *track* and returns, and the scheduler takes up every
//! order of the parked actions. Which actions park is found from a first lowering in which none does.

mod action;
mod activity;
mod builder;
mod call;
mod clocks;
mod commute;
mod completion;
mod delay;
mod dispatch;
mod enter;
mod expression;
mod history;
mod interest;
mod key;
mod leave;
mod mail;
mod overhear;
mod plan;
mod pool;
mod route;
mod routine;
mod rules;
mod scheduler;
mod segment;
mod select;
mod slots;
mod statement;
mod timer;
mod update;

use veristate_model::Diagnostic;
use veristate_model::checked::{CheckedModel, Expr};

use self::builder::Lowering;
use self::commute::Verdicts;
use crate::Program;

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// Conditions to compile, in the order of their ids in the program.
    pub conditions: &'a [Expr],
    /// Keeps `log` statements, and tells apart steps that differ only in their logs.
    pub logs: bool,
}

/// How one of several options is picked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choosing {
    /// Among those that are open, so that no way is run in vain.
    Counted,
    /// Among all, and the way ends unless it is open. No number then depends on the state.
    Guarded,
}

/// Why a model cannot be compiled.
type Refusal = Box<Diagnostic>;

/// Compiles a model. It is refused if the messages of a pool are too many to number, or a
/// path that is picked in advance could go round for ever.
pub fn lower(model: &CheckedModel, settings: Settings<'_>) -> Result<Program, Refusal> {
    lower_with(model, settings, Choosing::Counted)
}

/// The same steps, in the form that gives the simplest [commands](crate::commands).
pub fn lower_for_commands(
    model: &CheckedModel,
    settings: Settings<'_>,
) -> Result<Program, Refusal> {
    lower_with(model, settings, Choosing::Guarded)
}

fn lower_with(
    model: &CheckedModel,
    settings: Settings<'_>,
    choosing: Choosing,
) -> Result<Program, Refusal> {
    let mut lowering = Lowering::new(model, settings, choosing, Verdicts::default())?;
    let verdicts = lowering.verdicts()?;
    if !verdicts.is_empty() {
        lowering = Lowering::new(model, settings, choosing, verdicts)?;
    }
    lowering.declare_held_slots();
    let mut program = lowering.program;
    crate::tidy::tidy(&mut program);
    Ok(program)
}
