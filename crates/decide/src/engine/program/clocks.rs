//! Reads the timers of a step program out of its packed states.

use veristate_ir::{ClockChange, Position, RuleId, RuleKind, SlotId};
use veristate_model::checked::Value;
use veristate_zones::{ClockId, Frame, Guard, Timing};

use super::Executable;

/// When a step can be taken.
#[derive(Clone, Copy)]
pub struct Readiness {
    pub guard: Guard,
    /// It is the expiry of a timer whose high end is 0.
    pub is_instant: bool,
}

impl Executable {
    /// The clocks that run in `state`. Whether it is urgent is for its steps to say.
    pub fn frame(&self, state: &[u64]) -> Frame {
        let mut frame = Frame::default();
        for timer in self.program.timers.values() {
            if let Some((low, high)) = timer.bounds(|slot| self.read(state, slot)) {
                frame.add_timer(ClockId(timer.clock.0), low, high);
            }
        }
        frame
    }

    /// What a step by `rule` has to wait for. `None` if the rule is the expiry of a timer that does not run.
    pub fn readiness(&self, rule: RuleId, state: &[u64]) -> Option<Readiness> {
        let RuleKind::Expiry(timer) = self.program.rules[rule].kind else {
            return Some(Readiness { guard: Guard::Always, is_instant: false });
        };
        let timer = &self.program.timers[timer];
        let (low, high) = timer.bounds(|slot| self.read(state, slot))?;
        Some(Readiness {
            guard: Guard::AtLeast(ClockId(timer.clock.0), low),
            is_instant: high == 0,
        })
    }

    /// Takes out of `successor` what its step did to the clocks that ran in `from`.
    pub fn take_timing(&self, from: &Frame, guard: Guard, successor: &mut [u64]) -> Timing {
        let mut timing = Timing { guard, ..Timing::default() };
        for (id, clock) in self.program.clocks.iter() {
            let origin = match clock.changed(self.read(successor, clock.change)) {
                ClockChange::Kept => Some(ClockId(id.0)),
                ClockChange::Moved(other) => Some(ClockId(other.0)),
                ClockChange::Restarted => None,
            };
            let origin = origin.filter(|&it| from.position(it).is_some());
            timing.carried.extend(origin.map(|it| (ClockId(id.0), it)));
            let bits = self.layout.positions[clock.change].bits;
            successor[bits.word] &= !(bits.limit() << bits.shift);
        }
        timing
    }

    fn read(&self, state: &[u64], slot: SlotId) -> Value {
        let Position { bits, low, .. } = self.layout.positions[slot];
        low.wrapping_add_unsigned(bits.read(state))
    }
}
