//! A command with some of its slots and choices filled, and what that decides.
//!
//! A slot is filled only when a term needs it. Two facts of every state decide more: a queue has no
//! gaps, and a region has an active state only while the state around it is active.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use veristate_ir::commands::{Choice, Term, TermId, Terms};
use veristate_ir::{Program, QueueId, Role, SlotId};
use veristate_model::checked::{CheckedModel, Operator, Value};

#[derive(Clone, Default)]
pub struct Filling {
    pub slots: BTreeMap<SlotId, Value>,
    pub choices: BTreeMap<Choice, Value>,
    /// The least and the greatest length that each queue can have, where that is known.
    lengths: BTreeMap<QueueId, (u32, u32)>,
}

/// What has to be filled next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Slot(SlotId),
    Choice(Choice),
    /// Whether this place of a queue holds anything.
    Occupied(SlotId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Partial {
    Known(Value),
    /// Whatever this slot holds, which is not filled.
    Slot(SlotId),
}

/// What holds in every state.
pub struct Shape<'p> {
    pub program: &'p Program,
    /// For the slot of a region inside a state: the slot and the value that say the state is active.
    around: FxHashMap<SlotId, (SlotId, Value)>,
}

pub struct Evaluator<'a> {
    shape: &'a Shape<'a>,
    terms: &'a Terms,
    filling: &'a Filling,
    memo: FxHashMap<TermId, Result<Partial, Need>>,
}

impl<'p> Shape<'p> {
    pub fn new(model: &CheckedModel, program: &'p Program) -> Self {
        Self { program, around: crate::nesting::around(model, program) }
    }

    /// The queue of a slot, and its position there.
    pub fn position(&self, slot: SlotId) -> Option<(QueueId, u32)> {
        let Role::Queued(queue) = self.program.slots[slot].role else { return None };
        Some((queue, slot.0 - self.program.queues[queue].first.0))
    }

    fn outwards(&self, slot: SlotId) -> impl Iterator<Item = (SlotId, Value)> {
        let around = |slot| self.around.get(&slot).copied();
        std::iter::successors(around(slot), move |&(outer, _)| around(outer))
    }
}

impl Filling {
    /// `None` if no state has these values together.
    pub fn with_slot(&self, shape: &Shape, slot: SlotId, value: Value) -> Option<Self> {
        if self.known(shape, slot).is_some_and(|known| known != value) {
            return None;
        }
        let mut filled = self.with_occupied(shape, slot, value != 0)?;
        filled.slots.insert(slot, value);
        Some(filled)
    }

    /// A slot that is no place of a queue adds nothing.
    pub fn with_occupied(&self, shape: &Shape, slot: SlotId, is_occupied: bool) -> Option<Self> {
        let mut filled = self.clone();
        if let Some((queue, position)) = shape.position(slot) {
            let (least, most) = self.length(shape, queue);
            let length = match is_occupied {
                true => (least.max(position + 1), most),
                false => (least, most.min(position)),
            };
            filled.lengths.insert(queue, Some(length).filter(|(least, most)| least <= most)?);
            filled.slots.retain(|&it, _| {
                shape.position(it).is_none_or(|it| it.0 != queue || it.1 <= length.1)
            });
        }
        Some(filled)
    }

    pub fn length(&self, shape: &Shape, queue: QueueId) -> (u32, u32) {
        self.lengths.get(&queue).copied().unwrap_or((0, shape.program.queues[queue].capacity))
    }

    /// Its value, be it filled or implied.
    pub fn known(&self, shape: &Shape, slot: SlotId) -> Option<Value> {
        if let Some(&value) = self.slots.get(&slot) {
            return Some(value);
        }
        if let Some((queue, position)) = shape.position(slot) {
            return (position >= self.length(shape, queue).1).then_some(0);
        }
        let is_shut = |(outer, open)| self.slots.get(&outer).is_some_and(|&it| it != open);
        let active = self.slots.iter().filter(|(_, value)| **value != 0);
        let mut opened = active.flat_map(|(&inner, _)| shape.outwards(inner));
        let implied = opened.find(|it| it.0 == slot).map(|it| it.1);
        implied.or(shape.outwards(slot).any(is_shut).then_some(0))
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(shape: &'a Shape, terms: &'a Terms, filling: &'a Filling) -> Self {
        Self { shape, terms, filling, memo: FxHashMap::default() }
    }

    pub fn value(&mut self, term: TermId) -> Result<Value, Need> {
        match self.partial(term)? {
            Partial::Known(value) => Ok(value),
            Partial::Slot(slot) => Err(Need::Slot(slot)),
        }
    }

    pub fn slot(&self, slot: SlotId) -> Partial {
        self.filling.known(self.shape, slot).map_or(Partial::Slot(slot), Partial::Known)
    }

    pub fn partial(&mut self, term: TermId) -> Result<Partial, Need> {
        if let Some(&known) = self.memo.get(&term) {
            return known;
        }
        let result = self.work_out(term);
        self.memo.insert(term, result);
        result
    }

    fn work_out(&mut self, term: TermId) -> Result<Partial, Need> {
        Ok(Partial::Known(match self.terms[term] {
            Term::Constant(value) => value,
            Term::Slot(slot) => return Ok(self.slot(slot)),
            Term::Choice(choice) => {
                *self.filling.choices.get(&choice).ok_or(Need::Choice(choice))?
            }
            Term::Binary(operator, left, right) => self.binary(operator, left, right)?,
            Term::Not(operand) => (self.value(operand)? == 0).into(),
            Term::And(ref all) => self.connective(all, 0)?,
            Term::Or(ref all) => self.connective(all, 1)?,
            Term::If(condition, then, otherwise) => {
                let taken = if self.value(condition)? != 0 { then } else { otherwise };
                return self.partial(taken);
            }
        }))
    }

    fn binary(&mut self, operator: Operator, left: TermId, right: TermId) -> Result<Value, Need> {
        if let (Operator::Equal | Operator::NotEqual, Terms::FALSE) = (operator, right)
            && let Partial::Slot(slot) = self.partial(left)?
            && let Some((queue, position)) = self.shape.position(slot)
        {
            let is_occupied = position < self.filling.length(self.shape, queue).0;
            return is_occupied
                .then_some((operator == Operator::NotEqual).into())
                .ok_or(Need::Occupied(slot));
        }
        // Arithmetic can overflow only on a way that the step does not take.
        Ok(operator.apply(self.value(left)?, self.value(right)?).unwrap_or(0))
    }

    /// One operand that is `decisive` settles it, whatever the others need.
    fn connective(&mut self, operands: &[TermId], decisive: Value) -> Result<Value, Need> {
        let mut result = Ok(1 - decisive);
        for &operand in operands {
            match self.value(operand) {
                Ok(value) if value == decisive => return Ok(decisive),
                Ok(_) => {}
                Err(need) => result = result.and(Err(need)),
            }
        }
        result
    }
}
