//! The text form of a program, for people and for tests.

use std::fmt::{self, Display, Formatter, Write};

use crate::{Bound, Expr, Mark, Place, Program, QueueId, SlotId, Stmt, Storage};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (id, slot) in self.slots.iter() {
            let storage = match slot.storage {
                Storage::Stored => "slot",
                Storage::Transient => "transient",
                Storage::Observed => "observed",
            };
            write!(out, "{storage} {}: {}..{}", self.slot_name(id), slot.low, slot.high)?;
            if slot.initial != slot.low {
                write!(out, " = {}", slot.initial)?;
            }
            writeln!(out)?;
        }
        for (id, timer) in self.timers.iter() {
            let (clock, slot) = (&self.clocks[timer.clock], self.slot_name(timer.slot));
            let [low, high] = [timer.low, timer.high].map(|bound| match bound {
                Bound::Constant(value) => value.to_string(),
                Bound::Slot(slot) => self.slot_name(slot),
            });
            let clock = format!("{}.{}", self.objects[clock.owner].name, clock.name);
            writeln!(
                out,
                "timer {}: {low}..{high} on {clock}, while {slot} in {:?}",
                id.0, timer.running
            )?;
        }
        for rule in self.rules.values() {
            writeln!(out, "rule {:?}: {}", rule.kind, self.procedures[rule.procedure].name)?;
        }
        for condition in self.conditions.values() {
            writeln!(out, "condition: {}", self.procedures[condition.procedure].name)?;
        }
        for procedure in self.procedures.values() {
            writeln!(out, "\nprocedure {}", procedure.name)?;
            Printer { program: self, out }.block(&procedure.body, 1)?;
        }
        Ok(())
    }
}

impl Program {
    /// With its owner's name, if it has one.
    pub fn slot_name(&self, slot: SlotId) -> String {
        let slot = &self.slots[slot];
        match slot.owner {
            Some(owner) => format!("{}.{}", self.objects[owner].name, slot.name),
            None => slot.name.clone(),
        }
    }
}

struct Printer<'a, W> {
    program: &'a Program,
    out: &'a mut W,
}

impl<W: Write> Printer<'_, W> {
    fn block(&mut self, block: &[Stmt], depth: usize) -> fmt::Result {
        for statement in block {
            self.line(depth, &self.heading(statement))?;
            match statement {
                Stmt::If(_, then, otherwise) => {
                    self.block(then, depth + 1)?;
                    self.otherwise(otherwise, depth)?;
                }
                Stmt::Switch(_, cases, default) => {
                    for (low, high, body) in cases {
                        let upto = if low == high { String::new() } else { format!("..{high}") };
                        self.line(depth, &format!("case {low}{upto}"))?;
                        self.block(body, depth + 1)?;
                    }
                    self.otherwise(default, depth)?;
                }
                Stmt::While(_, body) => self.block(body, depth + 1)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn otherwise(&mut self, block: &[Stmt], depth: usize) -> fmt::Result {
        if !block.is_empty() {
            self.line(depth, "else")?;
        }
        self.block(block, depth + 1)
    }

    fn line(&mut self, depth: usize, text: &str) -> fmt::Result {
        writeln!(self.out, "{:1$}{text}", "", 2 * depth)
    }

    fn heading(&self, statement: &Stmt) -> String {
        match statement {
            Stmt::Assign(place, value) => format!("{} = {}", self.place(place), self.expr(value)),
            Stmt::If(condition, ..) => format!("if {}", self.expr(condition)),
            Stmt::Switch(selector, ..) => format!("switch {}", self.expr(selector)),
            Stmt::While(condition, _) => format!("while {}", self.expr(condition)),
            Stmt::Call(procedure) => format!("call {}", self.program.procedures[*procedure].name),
            Stmt::Return => "return".to_owned(),
            Stmt::Choose(register, count) => {
                format!("r{} = choose {}", register.0, self.expr(count))
            }
            Stmt::Require(condition) => format!("require {}", self.expr(condition)),
            Stmt::Fail(violation) => format!("fail {}", violation.check()),
            Stmt::Pause => "pause".to_owned(),
            Stmt::Mark(mark, values) => {
                let name = match self.program.marks[*mark] {
                    Mark::Fact(fact) => format!("{fact:?}"),
                    Mark::Action(action) => format!("{action:?}"),
                    Mark::Log(_) => "Log".to_owned(),
                    other => format!("{other:?}"),
                };
                values
                    .iter()
                    .fold(format!("mark {name}"), |line, each| line + " " + &self.expr(each))
            }
            Stmt::Push(queue, entry) => {
                format!("push {}, {}", self.queue(*queue), self.expr(entry))
            }
            Stmt::Remove(queue, at) => format!("remove {}, {}", self.queue(*queue), self.expr(at)),
        }
    }

    fn queue(&self, queue: QueueId) -> String {
        self.program.slot_name(self.program.queues[queue].first) + ".."
    }

    fn place(&self, place: &Place) -> String {
        match place {
            Place::Register(register) => format!("r{}", register.0),
            Place::Slot(slot) => self.program.slot_name(*slot),
            Place::Element { first, offset, .. } => {
                format!("{}..[{}]", self.program.slot_name(*first), self.expr(offset))
            }
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let list =
            |all: &[Expr], by| all.iter().map(|e| self.operand(e)).collect::<Vec<_>>().join(by);
        match expr {
            Expr::Constant(value) => value.to_string(),
            Expr::Read(place) => self.place(place),
            Expr::Binary(operator, left, right) => {
                format!("{} {} {}", self.operand(left), operator.symbol(), self.operand(right))
            }
            Expr::Not(operand) => format!("not {}", self.operand(operand)),
            Expr::And(all) => list(all, " and "),
            Expr::Or(all) => list(all, " or "),
            Expr::If(a, b, c) => {
                format!("if {} then {} else {}", self.operand(a), self.operand(b), self.operand(c))
            }
        }
    }

    fn operand(&self, expr: &Expr) -> String {
        match expr {
            Expr::Constant(_) | Expr::Read(_) => self.expr(expr),
            _ => format!("({})", self.expr(expr)),
        }
    }
}
