//! What it is to run one procedure of a program, whoever runs it.

use veristate_model::checked::Value;
use veristate_model::run::Violation;

use crate::{MarkId, ProcedureId};

/// Runs the procedure of a rule or a condition.
pub trait Executor {
    /// Calls `each` with every way through `procedure` from `slots` that no `require` stops, in
    /// ascending order of their choices, for as long as it returns true.
    fn run(
        &mut self,
        procedure: ProcedureId,
        slots: &[Value],
        each: &mut dyn FnMut(Path<'_>) -> bool,
    );
}

/// One way through a procedure.
#[derive(Clone, Copy, Debug)]
pub struct Path<'a> {
    pub end: End,
    /// All slots, as the procedure left them.
    pub slots: &'a [Value],
    /// In order, each with the number of its values.
    pub marks: &'a [(MarkId, u32)],
    /// The values of all the marks, one after another.
    pub values: &'a [Value],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Done,
    Paused,
    Failed(Violation),
}

/// Counts through the ways of a procedure that is run again for each.
#[derive(Clone, Debug, Default)]
pub struct Odometer {
    /// The value and the count of each choice.
    wheels: Vec<(Value, Value)>,
    /// How many of them this way has met.
    met: usize,
}

impl Odometer {
    /// This way's next choice, of `count`.
    pub fn choose(&mut self, count: Value) -> Value {
        if self.met == self.wheels.len() {
            self.wheels.push((0, count));
        }
        self.met += 1;
        self.wheels[self.met - 1].0
    }

    /// Turns to the next way. False if there is none.
    pub fn advance(&mut self) -> bool {
        self.met = 0;
        while let Some((value, count)) = self.wheels.pop() {
            if value + 1 < count {
                self.wheels.push((value + 1, count));
                return true;
            }
        }
        false
    }
}
