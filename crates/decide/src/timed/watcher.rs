//! What each requirement with a bound remembers of a run, and when it looks at its stopwatch.

use veristate_model::checked::{Property, Value, common_unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Watcher {
    /// `P leads to Q within`: the stopwatch runs from the oldest P that has had no Q.
    Response,
    /// `eventually P within`: it runs from the start until P.
    Arrival,
    /// `P leads to Q not before`: it runs from where P last became true.
    Delay,
    /// `reachable P within`: it runs from the start.
    Reach,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Memory {
    /// The stopwatch runs.
    pub is_running: bool,
    /// What it shows now matters: whether it is late, or for the others whether it is early.
    pub is_read: bool,
    /// The premise of a `not before` holds.
    pub has_premise: bool,
}

impl Watcher {
    /// With the least time that is late, or that is no longer early. `unit` divides the bounds of all
    /// timers: a run that can be late at all can be so by a whole unit, and then has round times.
    pub fn of(property: &Property, unit: Value) -> Option<(Self, Value)> {
        let late = |bound| bound + common_unit(bound, unit).max(1);
        Some(match *property {
            Property::LeadsToWithin(_, _, bound) => (Watcher::Response, late(bound)),
            Property::EventuallyWithin(_, bound) => (Watcher::Arrival, late(bound)),
            Property::LeadsToNotBefore(_, _, bound) => (Watcher::Delay, bound),
            Property::ReachableWithin(_, bound) => (Watcher::Reach, bound + 1),
            _ => return None,
        })
    }

    /// Whether it looks for a run that is late, rather than one that is early.
    pub fn looks_for_late(self) -> bool {
        matches!(self, Watcher::Response | Watcher::Arrival)
    }

    pub fn before_the_start(self) -> Memory {
        Memory {
            is_running: matches!(self, Watcher::Arrival | Watcher::Reach),
            ..Memory::default()
        }
    }

    /// The memory once the conditions of the requirement have these values, and whether the stopwatch
    /// starts again.
    pub fn read(self, before: Memory, holds: impl Fn(usize) -> bool) -> (Memory, bool) {
        let pending = |is_running| Memory { is_running, is_read: is_running, has_premise: false };
        match self {
            Watcher::Response => {
                let is_running = (before.is_running || holds(0)) && !holds(1);
                (pending(is_running), is_running && !before.is_running)
            }
            Watcher::Arrival => (pending(before.is_running && !holds(0)), false),
            Watcher::Delay => {
                let starts = holds(0) && !before.has_premise;
                let is_running = starts || before.is_running;
                (
                    Memory { is_running, is_read: is_running && holds(1), has_premise: holds(0) },
                    starts,
                )
            }
            Watcher::Reach => (Memory { is_read: before.is_read || holds(0), ..before }, false),
        }
    }

    /// Whether nothing that comes later matters.
    pub fn is_done(self, memory: Memory) -> bool {
        match self {
            Watcher::Arrival => !memory.is_running,
            Watcher::Reach => memory.is_read,
            Watcher::Response | Watcher::Delay => false,
        }
    }
}
