//! A checked model to a step program.

use veristate_model::Diagnostic;
use veristate_model::checked::{CheckedModel, Expr};

use crate::Program;

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// Conditions to compile, in the order of their ids in the program.
    pub conditions: &'a [Expr],
    /// Keeps `log` statements, and tells apart steps that differ only in their logs.
    pub logs: bool,
}

/// Compiles an untimed model. It is refused only past a limit of size.
pub fn lower(_model: &CheckedModel, _settings: Settings<'_>) -> Result<Program, Box<Diagnostic>> {
    todo!("the lowering")
}
