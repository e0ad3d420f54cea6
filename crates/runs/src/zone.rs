//! Sets of clock values, as difference bound matrices.
//!
//! These are few and small, but exact to a log's nanosecond, where a search's are packed and count
//! the model's units. Time is in whole ticks, so every bound is closed. A zone is never empty, and
//! every bound is as tight as the others imply, so equal sets are equal values.

pub type Ticks = i128;

/// The clock that is always zero.
pub const ZERO: usize = 0;
/// The clock that measures the time since something was last seen from outside.
pub const SINCE: usize = 1;
/// The clock of a state's first timer. The others follow it.
pub const TIMERS: usize = 2;

const UNBOUNDED: Ticks = Ticks::MAX;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Zone {
    clocks: usize,
    /// Row by row: the most by which one clock exceeds another.
    bounds: Vec<Ticks>,
}

impl Zone {
    /// No timer runs, and no time has passed.
    pub fn origin() -> Self {
        Self { clocks: TIMERS, bounds: vec![0; TIMERS * TIMERS] }
    }

    pub fn lowest(&self, clock: usize) -> Ticks {
        -self.bound(ZERO, clock)
    }

    pub fn highest(&self, clock: usize) -> Ticks {
        self.bound(clock, ZERO)
    }

    pub fn includes(&self, other: &Zone) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(own, other)| own >= other)
    }

    /// Lets any time pass.
    pub fn elapse(mut self) -> Self {
        for clock in SINCE..self.clocks {
            self.bounds[clock * self.clocks] = UNBOUNDED;
        }
        self
    }

    pub fn at_most(self, clock: usize, ticks: Ticks) -> Option<Self> {
        self.constrain(clock, ZERO, ticks)
    }

    pub fn at_least(self, clock: usize, ticks: Ticks) -> Option<Self> {
        self.constrain(ZERO, clock, -ticks)
    }

    /// Lets [`SINCE`] have any value.
    pub fn unmeasured(mut self) -> Self {
        for other in (0..self.clocks).filter(|&other| other != SINCE) {
            self.bounds[SINCE * self.clocks + other] = UNBOUNDED;
            self.bounds[other * self.clocks + SINCE] = self.highest(other);
        }
        self
    }

    /// Starts [`SINCE`] again.
    pub fn measured_from_now(&self) -> Self {
        self.copied(&Vec::from_iter([ZERO, ZERO].into_iter().chain(TIMERS..self.clocks)))
    }

    /// The zone of other timers, each with the value of one of these clocks.
    pub fn with_timers(&self, sources: &[usize]) -> Self {
        self.copied(&[&[ZERO, SINCE], sources].concat())
    }

    fn copied(&self, sources: &[usize]) -> Self {
        let row = |&left| sources.iter().map(move |&right| self.bound(left, right));
        Self { clocks: sources.len(), bounds: sources.iter().flat_map(row).collect() }
    }

    fn bound(&self, left: usize, right: usize) -> Ticks {
        self.bounds[left * self.clocks + right]
    }

    /// The part in which `left - right <= ticks`.
    fn constrain(mut self, left: usize, right: usize, ticks: Ticks) -> Option<Self> {
        let sum = |a: Ticks, b: Ticks| if a.max(b) == UNBOUNDED { UNBOUNDED } else { a + b };
        if sum(self.bound(right, left), ticks) < 0 {
            return None;
        }
        if ticks < self.bound(left, right) {
            for from in 0..self.clocks {
                for to in 0..self.clocks {
                    let through = sum(sum(self.bound(from, left), ticks), self.bound(right, to));
                    self.bounds[from * self.clocks + to] = through.min(self.bound(from, to));
                }
            }
        }
        Some(self)
    }
}
