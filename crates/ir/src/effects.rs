//! What the steps of one kind may ever read, write and send.
//!
//! A [`Footprint`](crate::Footprint) takes all of a rule's code. Here the dispatch of each event is
//! followed by itself, with sets of values in the place of values, so that only the code that it can
//! reach counts. Ways that end in a violation, or in no step, count like any other.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use veristate_model::checked::{CheckedModel, ObjectId, Value};

use crate::values::Values;
use crate::{
    Expr, Place, ProcedureId, Program, QueueId, Role, RuleKind, Run, SlotId, Stmt, Storage,
};

/// Past this much work on one kind of step, all of its rule's code counts.
const FUEL: usize = 50_000;

/// Some steps of one object. Every step of a running system is of some kind.
#[derive(Clone, Debug)]
pub struct StepKind {
    pub object: ObjectId,
    /// The steps dispatch an entry of the pool from the first of these to the second. `None` for
    /// those that need nothing in the pool.
    pub entries: Option<(Value, Value)>,
    pub effects: Effects,
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub reads: BTreeSet<Run>,
    /// By assignments.
    pub writes: BTreeSet<Run>,
    /// Each with the least and the greatest entry.
    pub pushes: BTreeSet<(QueueId, Value, Value)>,
    pub removals: BTreeSet<QueueId>,
}

impl StepKind {
    /// One for each event that a pool can hold, and one for the other steps of each object.
    pub fn all(model: &CheckedModel, program: &Program) -> Vec<Self> {
        let mut rules = program.objects.map(|_| (Vec::new(), Vec::new()));
        for rule in program.rules.values().filter(|rule| rule.kind.begins_step()) {
            let (of_pool, others) = &mut rules[rule.object];
            if rule.kind == RuleKind::Pool { of_pool } else { others }.push(rule.procedure);
        }
        let mut kinds = Vec::new();
        for (object, (of_pool, others)) in rules.iter() {
            let start = unfinished(model, program, object);
            let messages = program.objects[object].pool.iter().flat_map(|pool| &pool.messages);
            let events = messages.map(|it| (Some((it.first, it.first + it.count - 1)), of_pool));
            for (entries, procedures) in
                events.chain((!others.is_empty()).then_some((None, others)))
            {
                let offered = entries.map(|(first, last)| Values::range(first, last));
                let known = Known { offered, ..start.clone() };
                let effects = Analysis::of_steps(program, object, procedures, &known);
                kinds.push(Self { object, entries, effects });
            }
        }
        kinds
    }
}

/// What holds when a step of the object begins: had its only top region been final when the last one
/// ended, the object would have finished. A step that a call holds up has not ended.
fn unfinished(model: &CheckedModel, program: &Program, object: ObjectId) -> Known {
    let mut known = Known::default();
    let root = model.objects[object].root;
    if model.vertices[root].regions().len() != 1
        || program.objects[object].suspended.constant() != Some(0)
    {
        return known;
    }
    for (id, slot) in program.slots.iter() {
        if let Role::Region(states) = &slot.role
            && states.first().is_some_and(|&state| model.vertices[state].parent == Some(root))
        {
            let finals = (1..).zip(states).filter(|&(_, &state)| model.vertices[state].is_final());
            let finals: BTreeSet<Value> = finals.map(|(value, _)| value).collect();
            let others = (slot.low..=slot.high).filter(|value| !finals.contains(value));
            known.slots.extend(others.map(Values::single).reduce(Values::join).map(|it| (id, it)));
        }
    }
    known
}

/// What holds at some point of the code.
#[derive(Clone, Default)]
struct Known {
    /// A slot that is not here is as it may be when a step begins.
    slots: BTreeMap<SlotId, Values>,
    registers: Vec<Values>,
    /// What the object reads in its pool, until it takes an entry out. A deferred entry that it
    /// passes on the way changes nothing, and its guards count for its own kind of step.
    offered: Option<Values>,
}

struct Analysis<'p> {
    program: &'p Program,
    pool: Option<QueueId>,
    effects: Effects,
    fuel: usize,
    pauses: bool,
    /// What holds where the running procedure has returned.
    returned: Option<Known>,
    /// Statements are taken out of their order, so nothing is known of any slot.
    is_blind: bool,
}

impl<'p> Analysis<'p> {
    fn of_steps(
        program: &'p Program,
        object: ObjectId,
        procedures: &[ProcedureId],
        start: &Known,
    ) -> Effects {
        let code = &program.objects[object];
        let mut analysis = Self {
            program,
            pool: code.pool.as_ref().map(|pool| pool.queue),
            effects: Effects::default(),
            fuel: FUEL,
            pauses: false,
            returned: None,
            is_blind: false,
        };
        for &procedure in procedures {
            analysis.call(procedure, start.clone());
        }
        let is_given_up = analysis.fuel == 0;
        let mut whole = if is_given_up { procedures.to_vec() } else { Vec::new() };
        if is_given_up || analysis.pauses {
            whole.extend(code.scheduler.iter().map(|&rule| program.rules[rule].procedure));
        }
        analysis.take_whole(whole);
        analysis.effects
    }

    fn take_whole(&mut self, mut pending: Vec<ProcedureId>) {
        self.is_blind = true;
        let (program, mut seen) = (self.program, FxHashSet::default());
        while let Some(procedure) = pending.pop() {
            if seen.insert(procedure) {
                Stmt::walk(&program.procedures[procedure].body, &mut |statement| match statement {
                    Stmt::Call(callee) => pending.push(*callee),
                    other => self.perform(other, &mut Known::default()),
                });
            }
        }
    }

    /// Here and below, `None` if the code never gets to its end.
    fn call(&mut self, procedure: ProcedureId, mut known: Known) -> Option<Known> {
        let procedure = &self.program.procedures[procedure];
        let fresh = vec![Values::ANY; procedure.registers as usize];
        let registers = std::mem::replace(&mut known.registers, fresh);
        let outer = self.returned.take();
        let at_end = self.block(&procedure.body, known);
        let returned = std::mem::replace(&mut self.returned, outer);
        Some(Known { registers, ..self.either(at_end, returned)? })
    }

    fn block(&mut self, block: &[Stmt], known: Known) -> Option<Known> {
        self.fuel = self.fuel.saturating_sub(1 + block.len() + known.slots.len() / 4);
        if self.fuel == 0 {
            return None;
        }
        block.iter().try_fold(known, |known, statement| self.statement(statement, known))
    }

    fn statement(&mut self, statement: &Stmt, mut known: Known) -> Option<Known> {
        match statement {
            Stmt::If(condition, then, otherwise) => {
                let truth = self.value(condition, &known);
                let ways = [(truth.may_be_true(), then), (truth.may_be_false(), otherwise)];
                self.any_of(ways.into_iter(), &known)
            }
            Stmt::Switch(selector, cases, default) => {
                let values = self.value(selector, &known);
                let is_covered = cases.iter().any(|it| it.0 <= values.low && values.high <= it.1);
                let ways = cases.iter().map(|(low, high, body)| {
                    (values.meet(Values::range(*low, *high)).is_some(), body)
                });
                self.any_of(ways.chain([(!is_covered, default)]), &known)
            }
            Stmt::While(condition, body) => self.repeat(condition, body, known),
            Stmt::Call(procedure) => self.call(*procedure, known),
            Stmt::Return => {
                let before = self.returned.take();
                self.returned = self.either(before, Some(known));
                None
            }
            Stmt::Require(condition) => {
                self.value(condition, &known).may_be_true().then_some(known)
            }
            Stmt::Fail(_) => None,
            Stmt::Pause => {
                self.pauses = true;
                None
            }
            _ => {
                self.perform(statement, &mut known);
                Some(known)
            }
        }
    }

    /// Notes what the statement itself does, without the blocks in it.
    fn perform(&mut self, statement: &Stmt, known: &mut Known) {
        let operands = statement.operands().into_iter();
        let Some(values) = operands.map(|operand| self.value(operand, known)).reduce(|_, it| it)
        else {
            return;
        };
        match statement {
            Stmt::Assign(place, _) => self.store(place, values, known),
            Stmt::Choose(register, _) => {
                self.store(&(*register).into(), Values::range(0, values.high.max(1) - 1), known);
            }
            Stmt::Push(queue, _) => {
                self.effects.pushes.insert((*queue, values.low, values.high));
            }
            Stmt::Remove(queue, _) => {
                self.effects.removals.insert(*queue);
                known.offered.take_if(|_| self.pool == Some(*queue));
            }
            _ => {}
        }
    }

    fn any_of<'b>(
        &mut self,
        ways: impl Iterator<Item = (bool, &'b Vec<Stmt>)>,
        known: &Known,
    ) -> Option<Known> {
        ways.filter(|&(is_open, _)| is_open).fold(None, |ends, (_, body)| {
            let end = self.block(body, known.clone());
            self.either(ends, end)
        })
    }

    /// The first round is taken by itself. What changes after the second is no longer known.
    fn repeat(&mut self, condition: &Expr, body: &[Stmt], mut known: Known) -> Option<Known> {
        let (mut exit, mut is_first) = (None, true);
        loop {
            let truth = self.value(condition, &known);
            exit = self.either(exit, truth.may_be_false().then(|| known.clone()));
            let after = truth.may_be_true().then(|| self.block(body, known.clone()));
            let Some(after) = after.flatten() else { return exit };
            if std::mem::take(&mut is_first) {
                known = after;
            } else if !self.absorb(&mut known, &after, |_| Values::ANY) {
                return exit;
            }
        }
    }

    fn either(&self, one: Option<Known>, other: Option<Known>) -> Option<Known> {
        match (one, other) {
            (Some(mut one), Some(other)) => {
                self.absorb(&mut one, &other, |both| both);
                Some(one)
            }
            (one, other) => one.or(other),
        }
    }

    /// Makes `known` allow what `other` does, with `widen` applied to each set that has to grow.
    /// False if none had to.
    fn absorb(&self, known: &mut Known, other: &Known, widen: fn(Values) -> Values) -> bool {
        let mut has_grown = known.offered.take_if(|own| other.offered != Some(*own)).is_some();
        for &slot in other.slots.keys() {
            known.slots.entry(slot).or_insert_with(|| self.at_start(slot));
        }
        let slots = known.slots.iter_mut().map(|(&slot, own)| (own, self.held(slot, other)));
        for (own, more) in slots.chain(known.registers.iter_mut().zip(other.registers.clone())) {
            if own.join(more) != *own {
                (*own, has_grown) = (widen(own.join(more)), true);
            }
        }
        has_grown
    }

    fn store(&mut self, place: &Place, values: Values, known: &mut Known) {
        if let Place::Register(register) = place {
            known.registers.get_mut(register.0 as usize).into_iter().for_each(|it| *it = values);
            return;
        }
        let run = self.run_of(place, known);
        self.effects.writes.insert(run);
        if let Role::Queued(_) = self.program.slots[run.first].role {
            known.offered = None;
        } else if run.length == 1 {
            known.slots.insert(run.first, values);
        } else {
            self.fuel = self.fuel.saturating_sub(run.length as usize);
            let slots = run.slots().filter(|_| !self.is_blind);
            known.slots.extend(slots.map(|slot| (slot, Values::ANY)));
        }
    }

    /// The slots that `place`, which is no register, may be here.
    fn run_of(&mut self, place: &Place, known: &Known) -> Run {
        let whole = Run::of_place(place).expect("the place is a slot or an element");
        let Place::Element { offset, .. } = place else { return whole };
        let offsets =
            self.value(offset, known).meet(Values::range(0, Value::from(whole.length) - 1));
        offsets.map_or(whole, |it| Run {
            first: SlotId(whole.first.0 + it.low as u32),
            length: (it.high - it.low) as u32 + 1,
        })
    }

    fn value(&mut self, expr: &Expr, known: &Known) -> Values {
        match expr {
            Expr::Constant(value) => Values::single(*value),
            Expr::Read(Place::Register(register)) => {
                known.registers.get(register.0 as usize).copied().unwrap_or(Values::ANY)
            }
            Expr::Read(place) => self.read(place, known),
            Expr::Binary(operator, left, right) => {
                self.value(left, known).apply(*operator, self.value(right, known))
            }
            Expr::Not(operand) => {
                let truth = self.value(operand, known);
                Values::truth(truth.may_be_true(), truth.may_be_false())
            }
            Expr::And(operands) | Expr::Or(operands) => {
                let truths = Vec::from_iter(operands.iter().map(|each| self.value(each, known)));
                let mut may_fail = truths.iter().map(|it| it.may_be_false());
                let mut may_hold = truths.iter().map(|it| it.may_be_true());
                match expr {
                    Expr::And(_) => Values::truth(may_fail.any(|it| it), may_hold.all(|it| it)),
                    _ => Values::truth(may_fail.all(|it| it), may_hold.any(|it| it)),
                }
            }
            Expr::If(condition, then, otherwise) => {
                self.value(condition, known);
                self.value(then, known).join(self.value(otherwise, known))
            }
        }
    }

    fn read(&mut self, place: &Place, known: &Known) -> Values {
        let run = self.run_of(place, known);
        self.effects.reads.insert(run);
        let slot = &self.program.slots[run.first];
        let range = Values::range(slot.low, slot.high);
        match slot.role {
            Role::Queued(queue) => known.offered.filter(|_| self.pool == Some(queue)),
            _ if self.is_blind || run.length > 1 => None,
            _ => self.held(run.first, known).meet(range),
        }
        .unwrap_or(range)
    }

    fn held(&self, slot: SlotId, known: &Known) -> Values {
        known.slots.get(&slot).copied().unwrap_or_else(|| self.at_start(slot))
    }

    fn at_start(&self, slot: SlotId) -> Values {
        let slot = &self.program.slots[slot];
        if slot.storage == Storage::Stored { Values::ANY } else { Values::single(slot.low) }
    }
}
