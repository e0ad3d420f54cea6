//! The variables and registers whose values can flow into anything but others that do not matter.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Place, ProcedureId, Program, Register, Role, Run, SlotId, Stmt};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Slot(SlotId),
    Register(ProcedureId, Register),
}

pub(super) struct Relevance<'p> {
    program: &'p Program,
    relevant: FxHashSet<Cell>,
}

impl<'p> Relevance<'p> {
    /// The slots in `watched` matter, whoever reads them.
    pub fn of(program: &'p Program, watched: impl Iterator<Item = Run>) -> Self {
        let mut pending: Vec<_> = watched.flat_map(Run::slots).map(Cell::Slot).collect();
        let mut feeding = FxHashMap::<Cell, Vec<Cell>>::default();
        for (id, procedure) in program.procedures.iter() {
            Stmt::walk(&procedure.body, &mut |statement| {
                let read = match copy_target(program, id, statement) {
                    Some(target) => feeding.entry(target).or_default(),
                    None => &mut pending,
                };
                for operand in statement.operands() {
                    operand.for_each_read(&mut |place| match *place {
                        Place::Register(register) => read.push(Cell::Register(id, register)),
                        _ => read.extend(place.slots().map(Cell::Slot)),
                    });
                }
            });
        }
        let mut relevant = FxHashSet::default();
        while let Some(cell) = pending.pop() {
            relevant.insert(cell);
            pending.extend(feeding.remove(&cell).unwrap_or_default());
        }
        Self { program, relevant }
    }

    pub fn has_slot(&self, slot: SlotId) -> bool {
        self.relevant.contains(&Cell::Slot(slot))
    }

    /// Whether it matters what this statement of `procedure` reads.
    pub fn has_statement(&self, procedure: ProcedureId, statement: &Stmt) -> bool {
        copy_target(self.program, procedure, statement).is_none_or(|it| self.relevant.contains(&it))
    }
}

/// The variable or register that is all that `statement` affects.
fn copy_target(program: &Program, procedure: ProcedureId, statement: &Stmt) -> Option<Cell> {
    match *statement {
        Stmt::Assign(Place::Register(register), _) => Some(Cell::Register(procedure, register)),
        Stmt::Assign(Place::Slot(slot), _) => {
            matches!(program.slots[slot].role, Role::Variable(_)).then_some(Cell::Slot(slot))
        }
        _ => None,
    }
}
