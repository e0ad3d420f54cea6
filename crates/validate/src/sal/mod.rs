//! The part of SAL that we write: one context with one base module of guarded commands.
//!
//! It is read by the grammar of the SAL language manual, and its types are checked. A variable that a
//! command does not assign keeps its value, and `ELSE` is enabled where no other command is.

mod context;
mod expression;

use std::collections::HashMap;
use std::sync::Arc;

use veristate_model::checked::Value;
use veristate_model::map::Datum;
use veristate_model::{Diagnostic, FileId};

use crate::code::{Code, Evaluator, Place, Term};
use crate::text::{Claim, Claims, Move, State, Text};

#[derive(Default)]
pub struct Module {
    code: Code,
    /// Each cell, and each variable that a `DEFINITION` gives, by its name.
    cells: HashMap<String, usize>,
    definitions: HashMap<String, usize>,
    initial: Vec<Value>,
    commands: Vec<Command>,
    claims: Vec<Claim>,
    atoms: Vec<Term>,
}

struct Command {
    name: Arc<str>,
    /// The values of its locals: one list for each command of a family.
    ways: Vec<Vec<Value>>,
    /// `None` for `ELSE`.
    guard: Option<Term>,
    assignments: Vec<(Place, Term)>,
}

impl Module {
    pub fn read(file: FileId, text: &str) -> Result<Self, Box<Diagnostic>> {
        context::read(file, text)
    }
}

impl Command {
    /// `None` if its guard is false.
    fn take(&self, evaluator: &mut Evaluator) -> Result<Option<State>, String> {
        if !self.guard.as_ref().map_or(Ok(true), |guard| evaluator.holds(guard))? {
            return Ok(None);
        }
        let mut after = State::from(&*evaluator.cells);
        for (place, value) in &self.assignments {
            let (cell, value) = (evaluator.cell(place)?, evaluator.value(value)?);
            after[cell] = evaluator.fitted(cell, value)?;
        }
        Ok(Some(after))
    }
}

impl Text for Module {
    fn moves(&self, from: Option<&[Value]>) -> Vec<Move> {
        let Some(from) = from else {
            let to = Ok(self.initial.clone().into());
            return vec![Move { name: Some("INITIALIZATION".into()), to }];
        };
        let mut evaluator = Evaluator::new(&self.code, from);
        let mut moves = Vec::new();
        for command in &self.commands {
            let is_barred = command.guard.is_none() && !moves.is_empty();
            for way in command.ways.iter().filter(|_| !is_barred) {
                evaluator.locals.clone_from(way);
                let to = command.take(&mut evaluator).transpose();
                moves.extend(to.map(|to| Move { name: Some(command.name.clone()), to }));
            }
        }
        moves
    }

    fn value(&self, state: &[Value], variable: &str) -> Option<Datum> {
        if let Some(&cell) = self.cells.get(variable) {
            return Some(self.code.cells[cell].datum(state[cell]));
        }
        let call = Term::Call(*self.definitions.get(variable)?, Vec::new());
        Evaluator::new(&self.code, state).value(&call).ok().map(Datum::Number)
    }

    fn claims(&self) -> Option<&dyn Claims> {
        Some(self)
    }
}

impl Claims for Module {
    fn all(&self) -> &[Claim] {
        &self.claims
    }

    fn holds(&self, atom: usize, state: &[Value]) -> Result<bool, String> {
        Evaluator::new(&self.code, state).holds(&self.atoms[atom])
    }
}
