//! Timers and clocks.
//!
//! Rules never read a clock. Whoever keeps the time holds a value for each clock beside the slots,
//! and follows these rules:
//!
//! - The slots say which [`Timer`]s run, and with what bounds. Both stay as they are until the timer
//!   stops, and its clock tells how long it has run. A clock that no running timer uses means nothing.
//! - Time may pass only where no rule that [holds it still](crate::RuleKind::holds_time_still) has a
//!   step, be it a violation, and only while no running timer's clock is past its high bound.
//! - The [expiry](crate::RuleKind::Expiry) of a timer has steps only while the timer runs. They may be taken
//!   where its clock has reached the low bound. No other rule depends on time.
//! - A successor says in [`Clock::change`] what the step did to each clock. These slots are packed with
//!   the stored ones, so that every engine hands them on, but are no part of a state: read them, and
//!   then set them to 0. In an initial state, every clock is 0.
//!
//! Objects of one machine have their clocks and timers in the same order, and each object's are
//! consecutive. An object also owns those of the signals that are on their way to it.

use std::ops::RangeInclusive;

use veristate_model::checked::{ObjectId, Value};
use veristate_model::{id, run};

use crate::{Expr, Program, SlotId};

id!(ClockId);
id!(TimerId);

/// The value of [`Clock::change`] for a restart. Above it, each value is one clock of a family.
pub(crate) const RESTARTED: Value = 1;

/// Timers share a clock if they start together, or never run together.
#[derive(Clone, Debug)]
pub struct Clock {
    /// Without the owner's name.
    pub name: String,
    pub owner: ObjectId,
    /// See [`Clock::changed`].
    pub change: SlotId,
    /// The first of the consecutive clocks whose values it can take; itself, if it takes none. Only
    /// the clocks of delayed signals do, as these move up and down their list.
    pub family: ClockId,
}

/// What a step did to a clock. All clocks change at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockChange {
    Kept,
    /// It is 0.
    Restarted,
    /// It has the value that this clock had before the step.
    Moved(ClockId),
}

#[derive(Clone, Debug)]
pub struct Timer {
    /// No two timers that run together have the same.
    pub name: run::Timer,
    pub clock: ClockId,
    /// It runs while this slot, which is its owner's, has one of `running`.
    pub slot: SlotId,
    pub running: RangeInclusive<Value>,
    /// While it runs, `0 <= low <= high <= LONGEST`.
    pub low: Bound,
    pub high: Bound,
}

/// A length of time, in the model's unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Constant(Value),
    /// It was evaluated when the timer started.
    Slot(SlotId),
}

impl Bound {
    pub fn slot(self) -> Option<SlotId> {
        if let Bound::Slot(slot) = self { Some(slot) } else { None }
    }
}

impl From<Bound> for Expr {
    fn from(bound: Bound) -> Self {
        match bound {
            Bound::Constant(value) => value.into(),
            Bound::Slot(slot) => slot.into(),
        }
    }
}

impl Clock {
    /// What `value` means in the slot [`change`](Self::change).
    pub fn changed(&self, value: Value) -> ClockChange {
        match value {
            0 => ClockChange::Kept,
            RESTARTED => ClockChange::Restarted,
            _ => ClockChange::Moved(ClockId(self.family.0 + (value - RESTARTED - 1) as u32)),
        }
    }
}

impl Timer {
    /// Its low and high bound if it runs, where `read` gives the value of a slot.
    pub fn bounds(&self, read: impl Fn(SlotId) -> Value) -> Option<(Value, Value)> {
        let value = |bound| match bound {
            Bound::Constant(value) => value,
            Bound::Slot(slot) => read(slot),
        };
        self.running.contains(&read(self.slot)).then(|| (value(self.low), value(self.high)))
    }
}

impl Program {
    /// The least and the greatest value that a bound can have.
    pub fn range_of(&self, bound: Bound) -> (Value, Value) {
        match bound {
            Bound::Constant(value) => (value, value),
            Bound::Slot(slot) => (self.slots[slot].low, self.slots[slot].high),
        }
    }

    /// Takes out of a successor what its step did to each clock.
    pub fn take_clock_changes(&self, slots: &mut [Value]) -> Vec<ClockChange> {
        let take =
            |clock: &Clock| clock.changed(std::mem::take(&mut slots[clock.change.0 as usize]));
        self.clocks.values().map(take).collect()
    }
}
