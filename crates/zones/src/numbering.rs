//! Zones by number, for searches that tell all of them apart.
//!
//! A run lets time diverge if, again and again, it comes to a *tick*: a location where time can pass,
//! and where every clock with a deadline has started since the tick before. A unit of time fits in at
//! each tick, since all bounds include their ends; and in a run that diverges, old clocks do reach
//! their deadlines. So a zone also says which clocks are old. That takes the place of an extra clock,
//! with which the number of zones would grow with the ratio of the longest timer to the shortest.

use std::cmp::Ordering;
use std::sync::{Mutex, MutexGuard};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::outline::{Stepper, passes, without_clocks};
use crate::{ClockId, Frame, Guard, Time, Timing};

pub struct Numbering {
    table: Mutex<Table>,
}

struct Table {
    zones: IndexSet<Zone, FxBuildHasher>,
    stepper: Stepper<Time>,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Zone {
    outline: Vec<Time>,
    is_tick: bool,
    /// The clocks with deadlines that have run since the last tick, or run at this one.
    old: Vec<ClockId>,
}

impl Default for Numbering {
    fn default() -> Self {
        let start = Zone { outline: without_clocks().to_vec(), ..Zone::default() };
        let table = Table { zones: IndexSet::from_iter([start]), stepper: Stepper::default() };
        Self { table: Mutex::new(table) }
    }
}

impl Numbering {
    /// The zone before the start.
    pub const START: u64 = 0;

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().expect("no thread panics while it numbers a zone")
    }

    /// Whether `guard` holds anywhere in `zone`, which belongs to `frame`.
    pub fn passes(&self, zone: u64, frame: &Frame, guard: Guard) -> bool {
        guard == Guard::Always || passes(&self.table().zones[zone as usize].outline, frame, guard)
    }

    /// The zones after some steps whose guards pass, each of which comes with the frame of its target.
    pub fn after<'s>(
        &self,
        zone: u64,
        from: &Frame,
        steps: impl IntoIterator<Item = (&'s Timing, &'s Frame)>,
    ) -> Vec<u64> {
        let Table { zones, stepper } = &mut *self.table();
        stepper.leave(&zones[zone as usize].outline, from);
        let number = |(timing, to): (&Timing, &Frame)| {
            let mut next = Zone::default();
            stepper.step(from, timing, to);
            stepper.arrive(&mut next.outline);
            let was_old = |clock| zones[zone as usize].old.contains(&clock);
            let clocks = to.clocks.iter().zip(timing.origins(to));
            next.old.extend(clocks.filter(|it| it.1.is_some_and(was_old)).map(|it| it.0.id));
            next.is_tick = next.old.is_empty() && to.lets_time_pass();
            if next.is_tick {
                next.old
                    .extend(to.clocks.iter().filter(|it| it.deadline().is_some()).map(|it| it.id));
            }
            zones.insert_full(next).0 as u64
        };
        steps.into_iter().map(number).collect()
    }

    /// The steps of an infinite path can be taken as time diverges exactly if it has infinitely many
    /// such zones. A zone in which time can pass for ever is one.
    pub fn is_tick(&self, zone: u64) -> bool {
        self.table().zones[zone as usize].is_tick
    }

    /// An order that does not depend on when the zones were met.
    pub fn compare(&self, left: u64, right: u64) -> Ordering {
        let zones = &self.table().zones;
        zones[left as usize].cmp(&zones[right as usize])
    }
}
