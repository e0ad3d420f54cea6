//! Numbers code, so that pieces with the same number do the same.
//!
//! A number stands for a head and the numbers of its operands, in an exact table. A call is its
//! callee's body. Operands that commute are sorted, which is safe as an expression has no effect and
//! cannot fail. Statements keep their order.

use std::collections::BTreeSet;
use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;
use veristate_model::checked::{ObjectId, Operator, Value};
use veristate_model::run::Violation;

use super::{Renaming, badges};
use crate::sharing::rules_by_object;
use crate::{
    ConditionId, Expr, Mark, Place, ProcedureId, Program, QueueId, Register, Rule, RuleKind, Run,
    SlotId, Stmt, Timer,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(usize);

/// Code that a swap must map as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Unit {
    Object(ObjectId),
    Condition(ConditionId),
}

#[derive(PartialEq, Eq, Hash)]
enum Head {
    Object,
    Rule(Discriminant<RuleKind>),
    Condition {
        on_step: bool,
    },
    Block,
    Statement(Discriminant<Stmt>),
    Case(Value, Value),
    Violation(Violation),
    Mark(Mark),
    Constant(Value),
    Register(Register),
    Slot(SlotId),
    Run(Run),
    /// Slots that were consecutive, and are not under their new names.
    Scattered,
    Element,
    Binary(Operator),
    Not,
    And,
    Or,
    If,
}

pub(super) struct Terms<'p> {
    program: &'p Program,
    rules: IdMap<ObjectId, Vec<&'p Rule>>,
    numbers: FxHashMap<(Head, Vec<Term>), Term>,
}

impl<'p> Terms<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, rules: rules_by_object(program), numbers: FxHashMap::default() }
    }

    /// The number of `unit`, once all that it names is renamed.
    pub fn of(&mut self, unit: Unit, names: &dyn Renaming) -> Term {
        let Self { program, rules, numbers } = self;
        let mut writer = Writer { program, names, numbers, procedures: FxHashMap::default() };
        match unit {
            Unit::Object(object) => writer.object(object, &rules[object]),
            Unit::Condition(id) => {
                let condition = program.conditions[id];
                let body = writer.procedure(condition.procedure);
                writer.term(Head::Condition { on_step: condition.on_step }, vec![body])
            }
        }
    }
}

struct Writer<'a> {
    program: &'a Program,
    names: &'a dyn Renaming,
    numbers: &'a mut FxHashMap<(Head, Vec<Term>), Term>,
    procedures: FxHashMap<ProcedureId, Term>,
}

impl Writer<'_> {
    fn term(&mut self, head: Head, operands: Vec<Term>) -> Term {
        let fresh = Term(self.numbers.len());
        *self.numbers.entry((head, operands)).or_insert(fresh)
    }

    fn leaf(&mut self, head: Head) -> Term {
        self.term(head, Vec::new())
    }

    /// Its rules, and what the scheduler and the test for a deadlock ask of it.
    fn object(&mut self, object: ObjectId, rules: &[&Rule]) -> Term {
        let code = &self.program.objects[object];
        let mut parts = vec![self.expr(&code.suspended)];
        parts.extend(code.completions.map(|queue| self.queue(queue)));
        for rule in rules {
            let body = self.procedure(rule.procedure);
            let mut operands = vec![body];
            if let RuleKind::Expiry(timer) = rule.kind {
                operands.push(self.timer(&self.program.timers[timer]));
            }
            parts.push(self.term(Head::Rule(discriminant(&rule.kind)), operands));
        }
        self.term(Head::Object, parts)
    }

    /// When it runs, its bounds, and its clock, which is known by the slot of its changes.
    fn timer(&mut self, timer: &Timer) -> Term {
        let clock = self.program.clocks[timer.clock].change;
        let parts = [timer.slot.into(), timer.low.into(), timer.high.into(), clock.into()];
        let parts = parts.iter().map(|it| self.expr(it)).collect();
        self.term(Head::Case(*timer.running.start(), *timer.running.end()), parts)
    }

    fn procedure(&mut self, root: ProcedureId) -> Term {
        let (mut pending, mut missing) = (vec![root], BTreeSet::new());
        while let Some(id) = pending.pop() {
            if !self.procedures.contains_key(&id) && missing.insert(id) {
                pending.extend(self.program.procedures[id].callees());
            }
        }
        // Ascending, since a tidy program numbers each procedure after all that it calls.
        for id in missing {
            let body = self.block(&self.program.procedures[id].body);
            self.procedures.insert(id, body);
        }
        self.procedures[&root]
    }

    fn block(&mut self, block: &[Stmt]) -> Term {
        let statements = block.iter().map(|each| self.statement(each)).collect();
        self.term(Head::Block, statements)
    }

    fn statement(&mut self, statement: &Stmt) -> Term {
        let mut parts = match statement {
            Stmt::Assign(place, _) => vec![self.place(place)],
            Stmt::Switch(_, cases, _) => {
                cases.iter().map(|case| self.leaf(Head::Case(case.0, case.1))).collect()
            }
            Stmt::Call(callee) => vec![self.procedures[callee]],
            Stmt::Choose(register, _) => vec![self.leaf(Head::Register(*register))],
            Stmt::Fail(violation) => {
                vec![self.leaf(Head::Violation(self.names.violation(*violation)))]
            }
            Stmt::Mark(mark, _) => {
                vec![self.leaf(Head::Mark(self.names.mark(self.program.marks[*mark])))]
            }
            Stmt::Push(queue, _) | Stmt::Remove(queue, _) => vec![self.queue(*queue)],
            Stmt::If(..) | Stmt::While(..) | Stmt::Return | Stmt::Require(_) | Stmt::Pause => {
                Vec::new()
            }
        };
        match badges::stored(statement) {
            Some((slot, value)) => parts.push(self.value(slot, value)),
            None => parts.extend(statement.operands().into_iter().map(|each| self.expr(each))),
        }
        parts.extend(statement.blocks().into_iter().map(|each| self.block(each)));
        self.term(Head::Statement(discriminant(statement)), parts)
    }

    fn expr(&mut self, expr: &Expr) -> Term {
        let (head, mut operands) = match expr {
            Expr::Constant(value) => (Head::Constant(*value), Vec::new()),
            Expr::Read(place) => return self.place(place),
            Expr::Binary(operator, ..) if let Some((slot, value)) = badges::tested(expr) => {
                let parts = vec![self.place(&slot.into()), self.value(slot, value)];
                return self.term(Head::Binary(*operator), parts);
            }
            Expr::Binary(operator, left, right) => {
                (Head::Binary(*operator), vec![&**left, &**right])
            }
            Expr::Not(operand) => (Head::Not, vec![&**operand]),
            Expr::And(all) => (Head::And, all.iter().collect()),
            Expr::Or(all) => (Head::Or, all.iter().collect()),
            Expr::If(a, b, c) => (Head::If, vec![&**a, &**b, &**c]),
        };
        if head.associates() {
            operands = head.flatten(operands);
        }
        let mut terms: Vec<_> = operands.into_iter().map(|each| self.expr(each)).collect();
        if head.associates() || matches!(head, Head::Binary(Operator::Equal | Operator::NotEqual)) {
            terms.sort_unstable();
        }
        self.term(head, terms)
    }

    fn value(&mut self, slot: SlotId, value: Value) -> Term {
        self.leaf(Head::Constant(self.names.value(slot, value)))
    }

    fn place(&mut self, place: &Place) -> Term {
        match *place {
            Place::Register(register) => self.leaf(Head::Register(register)),
            Place::Slot(slot) => self.leaf(Head::Slot(self.names.slot(slot))),
            Place::Element { first, length, ref offset } => {
                let parts = vec![self.run(Run { first, length }), self.expr(offset)];
                self.term(Head::Element, parts)
            }
        }
    }

    fn queue(&mut self, queue: QueueId) -> Term {
        self.run(Run::of_queue(self.program, queue))
    }

    fn run(&mut self, run: Run) -> Term {
        let renamed = Run { first: self.names.slot(run.first), ..run };
        let stays_whole = run.slots().map(|slot| self.names.slot(slot)).eq(renamed.slots());
        self.leaf(if stays_whole { Head::Run(renamed) } else { Head::Scattered })
    }
}

impl Head {
    /// Whether neither the order nor the grouping of its operands matters.
    fn associates(&self) -> bool {
        use Operator::{Add, Max, Min, Multiply};
        matches!(self, Head::And | Head::Or | Head::Binary(Add | Multiply | Min | Max))
    }

    /// Replaces each of `operands` that has this head with its own.
    fn flatten<'e>(&self, mut operands: Vec<&'e Expr>) -> Vec<&'e Expr> {
        let mut flat = Vec::new();
        while let Some(operand) = operands.pop() {
            match (self, operand) {
                (Head::And, Expr::And(all)) | (Head::Or, Expr::Or(all)) => operands.extend(all),
                (Head::Binary(outer), Expr::Binary(inner, left, right)) if outer == inner => {
                    operands.extend([&**left, &**right]);
                }
                _ => flat.push(operand),
            }
        }
        flat
    }
}
