//! Takes out of a program what has no effect, and puts each object's slots side by side.

use veristate_model::arena::IdMap;

use crate::{Block, Bound, Expr, Place, Procedure, ProcedureId, Program, SlotId, Stmt, Storage};

pub(crate) fn tidy(program: &mut Program) {
    let order = callees_first(program);
    let read = slots_read(program, &order);
    let is_kept = |slot: SlotId| program.slots[slot].storage != Storage::Transient || read[slot];
    let mut kept: Vec<SlotId> = program.slots.ids().filter(|&slot| is_kept(slot)).collect();
    kept.sort_by_key(|&slot| program.slots[slot].owner);
    let mut rewriter = Rewriter {
        slots: program.slots.map(|_| None),
        procedures: program.procedures.map(|_| None),
        rewritten: IdMap::default(),
    };
    for (new, &old) in kept.iter().enumerate() {
        rewriter.slots[old] = Some(SlotId(new as u32));
    }
    for old in order {
        let Procedure { name, registers, body } = std::mem::take(&mut program.procedures[old]);
        let body = rewriter.block(body);
        rewriter.procedures[old] =
            Some(rewriter.rewritten.push(Procedure { name, registers, body }));
    }
    program.slots = kept.iter().map(|&slot| program.slots[slot].clone()).collect();
    program.queues.values_mut().for_each(|queue| rewriter.slot(&mut queue.first));
    program.variables.values_mut().for_each(|slot| rewriter.slot(slot));
    program.ties.iter_mut().for_each(|tie| rewriter.slot(&mut tie.slot));
    for object in program.objects.values_mut() {
        object.care = object.care.and_then(|slot| rewriter.slots[slot]);
        object.held.iter_mut().for_each(|slot| rewriter.slot(slot));
        rewriter.expr(&mut object.finished);
        rewriter.expr(&mut object.suspended);
    }
    program.clocks.values_mut().for_each(|clock| rewriter.slot(&mut clock.change));
    for timer in program.timers.values_mut() {
        rewriter.slot(&mut timer.slot);
        for bound in [&mut timer.low, &mut timer.high] {
            if let Bound::Slot(slot) = bound {
                rewriter.slot(slot);
            }
        }
    }
    let rules = program.rules.values_mut().map(|rule| &mut rule.procedure);
    for procedure in rules.chain(program.conditions.values_mut().map(|each| &mut each.procedure)) {
        *procedure = rewriter.procedure(*procedure);
    }
    program.procedures = rewriter.rewritten;
}

/// The procedures that some rule or condition can run, each after all that it calls.
pub(crate) fn callees_first(program: &Program) -> Vec<ProcedureId> {
    let rules = program.rules.values().map(|rule| rule.procedure);
    let roots = rules.chain(program.conditions.values().map(|condition| condition.procedure));
    let mut stack: Vec<_> = roots.rev().map(|root| (root, false)).collect();
    let mut seen = program.procedures.map(|_| false);
    let mut order = Vec::new();
    while let Some((procedure, expanded)) = stack.pop() {
        if expanded {
            order.push(procedure);
        } else if !std::mem::replace(&mut seen[procedure], true) {
            stack.push((procedure, true));
            stack.extend(
                program.procedures[procedure].callees().into_iter().rev().map(|c| (c, false)),
            );
        }
    }
    order
}

/// The slots whose values matter: those read by anything but an assignment to one that does not.
fn slots_read(program: &Program, procedures: &[ProcedureId]) -> IdMap<SlotId, bool> {
    let mut feeding = program.slots.map(|_| Vec::new());
    let mut pending = Vec::new();
    for &procedure in procedures {
        Stmt::walk(&program.procedures[procedure].body, &mut |statement| {
            let readers = match *statement {
                Stmt::Assign(Place::Slot(to), _)
                    if program.slots[to].storage == Storage::Transient =>
                {
                    &mut feeding[to]
                }
                _ => &mut pending,
            };
            for operand in statement.operands() {
                operand.for_each_read(&mut |place| readers.extend(place.slots()));
            }
        });
    }
    let mut read = program.slots.map(|_| false);
    while let Some(slot) = pending.pop() {
        read[slot] = true;
        pending.append(&mut feeding[slot]);
    }
    read
}

struct Rewriter {
    /// `None` for a slot that is dropped.
    slots: IdMap<SlotId, Option<SlotId>>,
    procedures: IdMap<ProcedureId, Option<ProcedureId>>,
    rewritten: IdMap<ProcedureId, Procedure>,
}

impl Rewriter {
    fn block(&self, block: Block) -> Block {
        block.into_iter().flat_map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, mut statement: Stmt) -> Block {
        match &mut statement {
            Stmt::Assign(Place::Slot(slot), _) if self.slots[*slot].is_none() => {
                return Block::new();
            }
            Stmt::Assign(place, value) => {
                self.place(place);
                self.expr(value);
            }
            Stmt::Call(procedure) => {
                *procedure = self.procedure(*procedure);
                if self.rewritten[*procedure].body.is_empty() {
                    return Block::new();
                }
            }
            Stmt::If(operand, ..)
            | Stmt::Switch(operand, ..)
            | Stmt::While(operand, _)
            | Stmt::Choose(_, operand)
            | Stmt::Require(operand)
            | Stmt::Push(_, operand)
            | Stmt::Remove(_, operand) => self.expr(operand),
            Stmt::Mark(_, values) => values.iter_mut().for_each(|value| self.expr(value)),
            Stmt::Return | Stmt::Fail(_) | Stmt::Pause => {}
        }
        match statement {
            Stmt::If(test, then, otherwise) => {
                Stmt::branch(test, self.block(then), self.block(otherwise))
            }
            Stmt::Switch(selector, cases, default) => {
                let cases =
                    cases.into_iter().map(|(low, high, body)| (low, high, self.block(body)));
                Stmt::switch_ranges(selector, cases.collect(), self.block(default))
            }
            Stmt::While(test, body) => vec![Stmt::While(test, self.block(body))],
            Stmt::Require(Expr::Constant(1)) => Block::new(),
            other => vec![other],
        }
    }

    fn expr(&self, expr: &mut Expr) {
        match expr {
            Expr::Constant(_) => {}
            Expr::Read(place) => self.place(place),
            Expr::Binary(_, left, right) => {
                [left, right].into_iter().for_each(|each| self.expr(each))
            }
            Expr::Not(operand) => self.expr(operand),
            Expr::And(all) | Expr::Or(all) => all.iter_mut().for_each(|each| self.expr(each)),
            Expr::If(a, b, c) => [a, b, c].into_iter().for_each(|each| self.expr(each)),
        }
    }

    fn place(&self, place: &mut Place) {
        match place {
            Place::Register(_) => {}
            Place::Slot(slot) => self.slot(slot),
            Place::Element { first, offset, .. } => {
                self.slot(first);
                self.expr(offset);
            }
        }
    }

    fn slot(&self, slot: &mut SlotId) {
        *slot = self.slots[*slot].expect("a slot that is read is kept");
    }

    fn procedure(&self, procedure: ProcedureId) -> ProcedureId {
        self.procedures[procedure].expect("procedures do not recurse")
    }
}
