//! Which of some variables are live at each value of one region's slot.
//!
//! Code is run with only that slot known. A variable is *old* while it may still hold the value with
//! which the code began. It is live at a value if a step or condition from there may read it while it
//! is old, or a step may leave it old at a value where it is live.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use veristate_model::checked::Value;

use super::Relevance;
use crate::{Expr, Place, ProcedureId, Program, SlotId, Stmt};

/// A bit for each variable.
type Variables = u64;

pub(super) const MOST_VARIABLES: usize = Variables::BITS as usize;

/// The analysis gives up at calls that nest deeper.
const MOST_CALLS: usize = 100;

/// The values that the region may have at some point of the code, each with what is old there.
type Flow = BTreeMap<Value, Variables>;

/// What a procedure may do, from one value of the region and with all variables old.
#[derive(Default)]
struct Summary {
    reads: Variables,
    exits: Flow,
}

/// What is known of an expression's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Knowledge {
    Is(Value),
    /// It depends on these variables, and perhaps on other slots and on registers.
    Needs(Variables),
}

pub(super) struct Liveness<'a> {
    program: &'a Program,
    relevance: &'a Relevance<'a>,
    region: SlotId,
    /// Ascending.
    variables: &'a [SlotId],
    summaries: FxHashMap<(ProcedureId, Value), Rc<Summary>>,
    /// The procedures that are being summed up, outermost first.
    calls: Vec<ProcedureId>,
    /// How many more statements may be visited. Once it runs out, each method gives `None`.
    fuel: &'a mut usize,
}

impl<'a> Liveness<'a> {
    pub fn new(
        program: &'a Program,
        relevance: &'a Relevance<'a>,
        region: SlotId,
        variables: &'a [SlotId],
        fuel: &'a mut usize,
    ) -> Self {
        let (summaries, calls) = Default::default();
        Self { program, relevance, region, variables, summaries, calls, fuel }
    }

    /// For each value of the region, the variables that are dead. `roots` are all steps and
    /// conditions that read the variables or write the region.
    pub fn dead(mut self, roots: &[ProcedureId]) -> Option<Vec<Vec<SlotId>>> {
        let mut live = Flow::new();
        let mut ways_in = FxHashMap::<Value, Flow>::default();
        for value in self.values() {
            for &root in roots {
                let summary = self.summary(root, value)?;
                add(&mut live, value, summary.reads);
                for (&to, &old) in &summary.exits {
                    add(ways_in.entry(to).or_default(), value, old);
                }
            }
        }
        let mut changed = Vec::from_iter(live.keys().copied());
        while let Some(to) = changed.pop() {
            for (&from, &old) in ways_in.get(&to).into_iter().flatten() {
                let needed = old & live[&to];
                if add(&mut live, from, needed) {
                    changed.push(from);
                }
            }
        }
        let dead_at = |value| {
            let is_dead = |&slot: &SlotId| live.get(&value).unwrap_or(&0) & self.bit(slot) == 0;
            self.variables.iter().copied().filter(is_dead).collect()
        };
        Some(self.values().map(dead_at).collect())
    }

    fn values(&self) -> RangeInclusive<Value> {
        self.program.slots[self.region].low..=self.program.slots[self.region].high
    }

    fn bit(&self, slot: SlotId) -> Variables {
        self.variables.binary_search(&slot).map_or(0, |position| 1 << position)
    }

    fn spend(&mut self, fuel: usize) -> Option<()> {
        *self.fuel = self.fuel.checked_sub(fuel)?;
        Some(())
    }

    fn summary(&mut self, procedure: ProcedureId, value: Value) -> Option<Rc<Summary>> {
        if let Some(known) = self.summaries.get(&(procedure, value)) {
            return Some(known.clone());
        }
        if self.calls.len() == MOST_CALLS {
            return None;
        }
        self.calls.push(procedure);
        let mut summary = Summary::default();
        let body = &self.program.procedures[procedure].body;
        let end = self.block(body, Flow::from([(value, Variables::MAX)]), &mut summary)?;
        join(&mut summary.exits, end);
        self.calls.pop();
        Some(self.summaries.entry((procedure, value)).or_insert(Rc::new(summary)).clone())
    }

    /// The flow at the end of `block`. What it reads, and where it returns, goes into `summary`.
    fn block(&mut self, block: &[Stmt], mut flow: Flow, summary: &mut Summary) -> Option<Flow> {
        for statement in block {
            if flow.is_empty() {
                break;
            }
            self.spend(flow.len())?;
            self.note_reads(statement, &flow, summary);
            flow = self.statement(statement, flow, summary)?;
        }
        Some(flow)
    }

    fn note_reads(&self, statement: &Stmt, flow: &Flow, summary: &mut Summary) {
        let procedure = *self.calls.last().expect("a statement stands in a procedure");
        if self.relevance.has_statement(procedure, statement) {
            for operand in statement.operands() {
                for (&value, &old) in flow {
                    summary.reads |= old & self.know(operand, value).needs();
                }
            }
        }
    }

    fn statement(&mut self, statement: &Stmt, flow: Flow, summary: &mut Summary) -> Option<Flow> {
        let mut after = Flow::new();
        match statement {
            Stmt::Assign(place, new) => after = self.assign(place, new, flow)?,
            Stmt::If(test, then, otherwise) => {
                after = self.block(then, self.where_it_may_be(true, test, &flow), summary)?;
                let rest = self.where_it_may_be(false, test, &flow);
                join(&mut after, self.block(otherwise, rest, summary)?);
            }
            Stmt::Switch(selector, cases, _) => {
                let blocks = statement.blocks();
                for (block, flow) in self.by_case(selector, cases, flow)? {
                    join(&mut after, self.block(blocks[block], flow, summary)?);
                }
            }
            Stmt::While(test, body) => {
                let mut head = flow;
                loop {
                    let round =
                        self.block(body, self.where_it_may_be(true, test, &head), summary)?;
                    if !join(&mut head, round) {
                        break;
                    }
                    self.note_reads(statement, &head, summary);
                }
                after = self.where_it_may_be(false, test, &head);
            }
            Stmt::Call(callee) => {
                for (value, old) in flow {
                    let called = self.summary(*callee, value)?;
                    summary.reads |= old & called.reads;
                    join(&mut after, called.exits.iter().map(|(&to, &kept)| (to, old & kept)));
                }
            }
            Stmt::Require(test) => after = self.where_it_may_be(true, test, &flow),
            Stmt::Return => _ = join(&mut summary.exits, flow),
            // The scheduler is not followed: it may read anything.
            Stmt::Pause => flow.values().for_each(|old| summary.reads |= old),
            Stmt::Fail(_) => {}
            Stmt::Choose(..) | Stmt::Mark(..) | Stmt::Push(..) | Stmt::Remove(..) => after = flow,
        }
        Some(after)
    }

    fn assign(&mut self, place: &Place, new: &Expr, mut flow: Flow) -> Option<Flow> {
        // An element of an array may be any, so none is sure to be written. A region is in no array.
        let Place::Slot(slot) = *place else { return Some(flow) };
        if slot != self.region {
            flow.values_mut().for_each(|old| *old &= !self.bit(slot));
            return Some(flow);
        }
        let mut after = Flow::new();
        for (value, old) in flow {
            let values = match self.know(new, value) {
                Knowledge::Is(known) => known..=known,
                Knowledge::Needs(_) => self.values(),
            };
            self.spend(values.clone().count())?;
            join(&mut after, values.map(|value| (value, old)));
        }
        Some(after)
    }

    /// The flow into each case, by its position. The default comes after the last.
    fn by_case(
        &mut self,
        selector: &Expr,
        cases: &[(Value, Value, Vec<Stmt>)],
        flow: Flow,
    ) -> Option<BTreeMap<usize, Flow>> {
        let mut flows = BTreeMap::<usize, Flow>::new();
        for (value, old) in flow {
            let taken = match self.know(selector, value) {
                Knowledge::Is(known) => {
                    let next = cases.partition_point(|case| case.1 < known);
                    let fits = cases.get(next).is_some_and(|case| case.0 <= known);
                    let only = if fits { next } else { cases.len() };
                    only..only + 1
                }
                Knowledge::Needs(_) => 0..cases.len() + 1,
            };
            self.spend(taken.len())?;
            taken.for_each(|case| _ = add(flows.entry(case).or_default(), value, old));
        }
        Some(flows)
    }

    fn where_it_may_be(&self, truth: bool, test: &Expr, flow: &Flow) -> Flow {
        let mut kept = flow.clone();
        kept.retain(|&value, _| self.know(test, value).truth() != Some(!truth));
        kept
    }

    /// While the region has `value`.
    fn know(&self, expr: &Expr, value: Value) -> Knowledge {
        use Knowledge::{Is, Needs};
        let know = |operand: &Expr| self.know(operand, value);
        match expr {
            Expr::Constant(constant) => Is(*constant),
            Expr::Read(Place::Slot(slot)) if *slot == self.region => Is(value),
            Expr::Read(place) => {
                let of_offset = match place {
                    Place::Element { offset, .. } => know(offset).needs(),
                    Place::Slot(_) | Place::Register(_) => 0,
                };
                Needs(place.slots().fold(of_offset, |all, slot| all | self.bit(slot)))
            }
            Expr::Binary(operator, left, right) => match (know(left), know(right)) {
                (Is(left), Is(right)) => operator.apply(left, right).map_or(Needs(0), Is),
                (left, right) => Needs(left.needs() | right.needs()),
            },
            Expr::Not(operand) => match know(operand) {
                Is(known) => Is((known == 0).into()),
                unknown => unknown,
            },
            Expr::And(all) => Knowledge::connect(all.iter().map(know), true),
            Expr::Or(all) => Knowledge::connect(all.iter().map(know), false),
            Expr::If(test, then, otherwise) => match know(test) {
                Is(known) => know(if known != 0 { then } else { otherwise }),
                Needs(needs) => Needs(needs | know(then).needs() | know(otherwise).needs()),
            },
        }
    }
}

impl Knowledge {
    fn needs(self) -> Variables {
        match self {
            Knowledge::Is(_) => 0,
            Knowledge::Needs(variables) => variables,
        }
    }

    fn truth(self) -> Option<bool> {
        match self {
            Knowledge::Is(value) => Some(value != 0),
            Knowledge::Needs(_) => None,
        }
    }

    /// A conjunction if truth is `neutral`, else a disjunction.
    fn connect(operands: impl Iterator<Item = Knowledge>, neutral: bool) -> Knowledge {
        let mut whole = Knowledge::Is(neutral.into());
        for operand in operands {
            match operand.truth() {
                Some(truth) if truth == neutral => {}
                Some(truth) => return Knowledge::Is(truth.into()),
                None => whole = Knowledge::Needs(whole.needs() | operand.needs()),
            }
        }
        whole
    }
}

/// Whether that changed `flow`.
fn add(flow: &mut Flow, value: Value, variables: Variables) -> bool {
    let before = flow.get(&value).copied();
    let after = before.unwrap_or(0) | variables;
    flow.insert(value, after);
    before != Some(after)
}

/// Whether that changed `flow`.
fn join(flow: &mut Flow, other: impl IntoIterator<Item = (Value, Variables)>) -> bool {
    other.into_iter().fold(false, |changed, (value, old)| add(flow, value, old) | changed)
}
