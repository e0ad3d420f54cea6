//! What a procedure may read and write, with all that it calls.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::{Place, ProcedureId, Program, QueueId, SlotId, Stmt};

/// Consecutive slots of one range and owner, any of which an access may be to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Run {
    pub first: SlotId,
    pub length: u32,
}

impl Run {
    /// `None` for a register.
    pub fn of_place(place: &Place) -> Option<Self> {
        match *place {
            Place::Register(_) => None,
            Place::Slot(first) => Some(Self { first, length: 1 }),
            Place::Element { first, length, .. } => Some(Self { first, length }),
        }
    }

    pub fn of_queue(program: &Program, queue: QueueId) -> Self {
        Self { first: program.queues[queue].first, length: program.queues[queue].capacity }
    }

    pub fn slots(self) -> impl DoubleEndedIterator<Item = SlotId> {
        (self.first.0..self.first.0 + self.length).map(SlotId)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub reads: BTreeSet<Run>,
    pub writes: BTreeSet<Run>,
    /// Whether there may be more than one way through.
    pub chooses: bool,
    /// Whether some way may end in a violation.
    pub fails: bool,
    /// With each procedure counted once.
    pub statements: usize,
}

impl Footprint {
    pub fn of(program: &Program, procedures: impl IntoIterator<Item = ProcedureId>) -> Self {
        let mut footprint = Self::default();
        let mut pending = Vec::from_iter(procedures);
        let mut seen = FxHashSet::default();
        while let Some(procedure) = pending.pop() {
            if seen.insert(procedure) {
                Stmt::walk(&program.procedures[procedure].body, &mut |statement| match statement {
                    Stmt::Call(callee) => pending.push(*callee),
                    other => footprint.add(program, other),
                });
            }
        }
        footprint
    }

    fn add(&mut self, program: &Program, statement: &Stmt) {
        self.statements += 1;
        for operand in statement.operands() {
            operand.for_each_read(&mut |place| self.reads.extend(Run::of_place(place)));
        }
        match statement {
            Stmt::Assign(place, _) => self.writes.extend(Run::of_place(place)),
            Stmt::Push(queue, _) | Stmt::Remove(queue, _) => {
                self.reads.insert(Run::of_queue(program, *queue));
                self.writes.insert(Run::of_queue(program, *queue));
            }
            Stmt::Choose(..) => self.chooses = true,
            Stmt::Fail(_) => self.fails = true,
            _ => {}
        }
    }

    /// What is read or written.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.reads.union(&self.writes).copied()
    }
}
