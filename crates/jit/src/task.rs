//! What bare code is asked to do, and what makes it turn to its caller.

use veristate_ir::ProcedureId;
use veristate_model::run::{Fact, Violation};

/// What to compile.
#[derive(Clone, Debug)]
pub struct Task {
    /// Run in this order at each state.
    pub procedures: Vec<ProcedureId>,
    /// Whether they are those of rules, which have successors, rather than of conditions.
    pub are_rules: bool,
    /// The words of a state and of a successor: those of a packed state, or all of the layout's.
    pub words: usize,
    /// For each part of the layout, whether to record that it is touched.
    pub watched: Vec<bool>,
}

/// Something at which bare code refers the state to its caller, for as long as that asks it to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alarm {
    /// A step that ends well shows this.
    Fact(Fact),
    Violation(Violation),
    /// The condition with this procedure is true.
    Holds(ProcedureId),
}
