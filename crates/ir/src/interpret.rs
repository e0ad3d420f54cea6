//! Runs step programs by walking them.
//!
//! The ways through a procedure are found by running it again for each: an odometer holds the
//! choices of the way being taken.

use std::cell::Cell;

use veristate_model::checked::Value;

use crate::{
    End, Executor, Expr, MarkId, Odometer, Path, Place, ProcedureId, Program, SlotId, Stmt,
};

pub struct Interpreter<'p> {
    program: &'p Program,
    slots: Vec<Value>,
    /// Each slot that this way has written, with the value before.
    undo: Vec<(usize, Value)>,
    /// The registers of all running procedures; those of the innermost start at `frame`.
    registers: Vec<Value>,
    frame: usize,
    odometer: Odometer,
    /// For each slot, what has been done to it.
    touched: Vec<Cell<Access>>,
    marks: Vec<(MarkId, u32)>,
    values: Vec<Value>,
}

/// What was done to a slot, on any way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(4))]
pub struct Access {
    /// By an expression.
    pub read: bool,
    pub assigned: bool,
    /// It was passed or filled by a [`Stmt::Push`].
    pub pushed: bool,
    /// It was moved by a [`Stmt::Remove`].
    pub removed: bool,
}

/// Why the rest of a block does not run.
enum Stop {
    Return,
    NoStep,
    End(End),
}

impl Executor for Interpreter<'_> {
    fn run(
        &mut self,
        procedure: ProcedureId,
        slots: &[Value],
        each: &mut dyn FnMut(Path<'_>) -> bool,
    ) {
        self.slots.clear();
        self.slots.extend_from_slice(slots);
        loop {
            let end = match self.call(procedure) {
                Ok(()) | Err(Stop::Return) => Some(End::Done),
                Err(Stop::End(end)) => Some(end),
                Err(Stop::NoStep) => None,
            };
            if let Some(end) = end
                && !each(Path { end, slots: &self.slots, marks: &self.marks, values: &self.values })
            {
                self.odometer = Odometer::default();
            }
            if !self.rewind_to_next_way() {
                return;
            }
        }
    }
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            slots: Vec::new(),
            undo: Vec::new(),
            registers: Vec::new(),
            frame: 0,
            odometer: Odometer::default(),
            touched: vec![Cell::default(); program.slots.len()],
            marks: Vec::new(),
            values: Vec::new(),
        }
    }

    /// The slots that were read or written since they were last taken.
    pub fn take_accesses(&mut self) -> impl Iterator<Item = (SlotId, Access)> {
        let slots = self.program.slots.ids().zip(self.touched.iter().map(Cell::take));
        slots.filter(|&(_, access)| access != Access::default())
    }

    fn rewind_to_next_way(&mut self) -> bool {
        while let Some((slot, value)) = self.undo.pop() {
            self.slots[slot] = value;
        }
        self.marks.clear();
        self.values.clear();
        self.odometer.advance()
    }

    fn call(&mut self, procedure: ProcedureId) -> Result<(), Stop> {
        let procedure = &self.program.procedures[procedure];
        let caller = std::mem::replace(&mut self.frame, self.registers.len());
        self.registers.resize(self.frame + procedure.registers as usize, 0);
        let result = self.block(&procedure.body);
        self.registers.truncate(self.frame);
        self.frame = caller;
        match result {
            Err(Stop::Return) => Ok(()),
            other => other,
        }
    }

    fn block(&mut self, block: &[Stmt]) -> Result<(), Stop> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Stop> {
        match statement {
            Stmt::Assign(place, value) => self.store(place, self.value(value)),
            Stmt::If(condition, then, otherwise) => {
                self.block(if self.value(condition) != 0 { then } else { otherwise })?;
            }
            Stmt::Switch(selector, cases, default) => {
                let value = self.value(selector);
                let case = cases.get(cases.partition_point(|&(_, high, _)| high < value));
                self.block(case.filter(|case| case.0 <= value).map_or(default, |case| &case.2))?;
            }
            Stmt::While(condition, body) => {
                while self.value(condition) != 0 {
                    self.block(body)?;
                }
            }
            Stmt::Call(procedure) => self.call(*procedure)?,
            Stmt::Return => return Err(Stop::Return),
            Stmt::Choose(register, count) => {
                let count = self.value(count);
                self.registers[self.frame + register.0 as usize] = self.odometer.choose(count);
            }
            Stmt::Require(condition) if self.value(condition) == 0 => return Err(Stop::NoStep),
            Stmt::Require(_) => {}
            Stmt::Fail(violation) => return Err(Stop::End(End::Failed(*violation))),
            Stmt::Pause => return Err(Stop::End(End::Paused)),
            Stmt::Mark(mark, values) => {
                self.marks.push((*mark, values.len() as u32));
                for value in values {
                    self.values.push(self.value(value));
                }
            }
            Stmt::Push(queue, entry) => {
                let free = self.program.queues[*queue].range().find(|&at| {
                    self.touched[at].get_mut().pushed = true;
                    self.slots[at] == 0
                });
                self.write(free.expect("the program makes sure of room"), self.value(entry));
            }
            Stmt::Remove(queue, position) => {
                let places = self.program.queues[*queue].range();
                for at in places.start + self.value(position) as usize..places.end {
                    self.touched[at].get_mut().removed = true;
                    self.write(at, if at + 1 < places.end { self.slots[at + 1] } else { 0 });
                }
            }
        }
        Ok(())
    }

    fn store(&mut self, place: &Place, value: Value) {
        let slot = match place {
            Place::Register(register) => {
                return self.registers[self.frame + register.0 as usize] = value;
            }
            Place::Slot(slot) => slot.0 as usize,
            Place::Element { first, offset, .. } => first.0 as usize + self.value(offset) as usize,
        };
        self.touched[slot].get_mut().assigned = true;
        self.write(slot, value);
    }

    fn read(&self, slot: usize) -> Value {
        self.touched[slot].update(|access| Access { read: true, ..access });
        self.slots[slot]
    }

    fn write(&mut self, slot: usize, value: Value) {
        let declared = &self.program.slots[SlotId(slot as u32)];
        assert!(
            (declared.low..=declared.high).contains(&value),
            "{value} does not fit {declared:?}"
        );
        self.undo.push((slot, std::mem::replace(&mut self.slots[slot], value)));
    }

    /// The value of an expression that reads no register.
    pub fn evaluate(&mut self, expr: &Expr, slots: &[Value]) -> Value {
        slots.clone_into(&mut self.slots);
        self.value(expr)
    }

    fn value(&self, expr: &Expr) -> Value {
        match expr {
            Expr::Constant(value) => *value,
            Expr::Read(Place::Register(register)) => {
                self.registers[self.frame + register.0 as usize]
            }
            Expr::Read(Place::Slot(slot)) => self.read(slot.0 as usize),
            Expr::Read(Place::Element { first, offset, .. }) => {
                self.read(first.0 as usize + self.value(offset) as usize)
            }
            Expr::Binary(operator, left, right) => operator
                .apply(self.value(left), self.value(right))
                .expect("the program makes sure that arithmetic succeeds"),
            Expr::Not(operand) => (self.value(operand) == 0).into(),
            Expr::And(all) => all.iter().all(|each| self.value(each) != 0).into(),
            Expr::Or(all) => all.iter().any(|each| self.value(each) != 0).into(),
            Expr::If(condition, then, otherwise) => {
                self.value(if self.value(condition) != 0 { then } else { otherwise })
            }
        }
    }
}
