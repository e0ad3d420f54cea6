//! The seam between whatever makes timed steps and whatever searches them.

use smallvec::SmallVec;
use veristate_search::{GoalId, GoalSet, GroupId, Limits, States, Stop};

/// A moment or a length of time. No constant is negative or above [`ENDLESS`].
pub type Time = i64;

/// Longer than any run that can be searched.
pub const ENDLESS: Time = i64::MAX / 8;

pub type Words = SmallVec<[u64; 3]>;

/// Packed states with clocks. Steps take no time, and all clocks run at one rate.
pub trait TimedSystem: Sync {
    /// The words of a packed state.
    fn words(&self) -> usize;

    /// What one thread needs to describe locations.
    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn TimedWorker + 'a>;
}

pub trait TimedWorker: Send {
    /// The steps to the initial states, as if from a location without clocks.
    fn start(&mut self) -> Result<Location, Stop>;

    /// One for each state of `from`, in order. Goals in `settled` need not be raised.
    fn locations(&mut self, from: &States, settled: &GoalSet) -> Result<Vec<Location>, Stop>;
}

/// All that can happen at a packed state, whatever the clocks say.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub frame: Frame,
    pub steps: Vec<Step>,
    /// Each is met where its guard holds.
    pub raised: Vec<(Guard, GoalId)>,
}

/// How time passes at a location.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    /// Those that run, in ascending order of their ids.
    pub clocks: Vec<Clock>,
    /// No time passes.
    pub is_urgent: bool,
    /// Like the swaps of a bubble sort, these are of neighbours in rows that do not overlap.
    pub twins: Vec<Twins>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clock {
    pub id: ClockId,
    /// No [`Guard::AtLeast`] asks for more, until the clock is restarted.
    pub low: Time,
    pub high: High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum High {
    /// Time passes only until the clock has this value. No step that carries the clock lowers it.
    Deadline(Time),
    /// The clock runs on for ever. No [`Guard::Below`] asks for more, until it is restarted.
    Watched(Time),
}

/// Two parts of a system that can change places, and that differ here in nothing but their clocks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Twins {
    /// What the system calls their swap.
    pub swap: usize,
    /// Each running clock of the first part, with its counterpart.
    pub clocks: Vec<[ClockId; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub group: GroupId,
    /// `None` for a step that has no successor, and yet counts as a step.
    pub target: Option<Words>,
    pub timing: Timing,
    /// Anything that the system tells of the step, in the same number of words for each.
    pub letter: Words,
}

/// What a step asks of the clocks, and does to them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timing {
    /// Never [`Guard::Below`].
    pub guard: Guard,
    /// Ascending: clocks after the step, each with the one that had its value before. A clock that
    /// runs after the step and is not listed starts at 0.
    pub carried: SmallVec<[(ClockId, ClockId); 8]>,
}

/// A question about a running clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Guard {
    #[default]
    Always,
    AtLeast(ClockId, Time),
    /// Of a [watched](High::Watched) clock.
    Below(ClockId, Time),
}

impl Step {
    /// A step that has no successor.
    pub fn failing(group: GroupId, guard: Guard) -> Self {
        let timing = Timing { guard, ..Timing::default() };
        Self { group, target: None, timing, letter: Words::new() }
    }
}

impl Frame {
    /// Adds a timer that ends when its clock is between `low` and `high`. Timers may share a clock if
    /// they started together.
    pub fn add_timer(&mut self, id: ClockId, low: Time, high: Time) {
        match self.clocks.binary_search_by_key(&id, |clock| clock.id) {
            Ok(at) => {
                let clock = &mut self.clocks[at];
                clock.low = clock.low.max(low);
                clock.high = High::Deadline(clock.deadline().map_or(high, |it| it.min(high)));
            }
            Err(at) => self.clocks.insert(at, Clock { id, low, high: High::Deadline(high) }),
        }
    }

    /// Whether any time can pass here, if the clocks have just started.
    pub fn lets_time_pass(&self) -> bool {
        !self.is_urgent && self.clocks.iter().all(|clock| clock.high != High::Deadline(0))
    }

    /// Whether time can pass here for ever.
    pub fn may_stay(&self) -> bool {
        !self.is_urgent && self.clocks.iter().all(|clock| clock.deadline().is_none())
    }

    /// The position of a clock, if it runs.
    pub fn position(&self, id: ClockId) -> Option<usize> {
        self.clocks.binary_search_by_key(&id, |clock| clock.id).ok()
    }

    /// The row and the column of a running clock in a matrix.
    pub(crate) fn index(&self, id: ClockId) -> usize {
        1 + self.position(id).expect("only running clocks are read")
    }

    /// Its largest constant.
    pub(crate) fn largest(&self) -> Time {
        let largest = |clock: &Clock| {
            let (High::Deadline(high) | High::Watched(high)) = clock.high;
            high.max(clock.low)
        };
        self.clocks.iter().map(largest).max().unwrap_or(0)
    }
}

impl Clock {
    pub fn deadline(&self) -> Option<Time> {
        match self.high {
            High::Deadline(high) => Some(high),
            High::Watched(_) => None,
        }
    }
}

impl ClockId {
    /// What it is called once each of `pairs` have changed places.
    pub fn swapped(self, pairs: &[[ClockId; 2]]) -> Self {
        let other = |&[left, right]: &[ClockId; 2]| if left == self { right } else { left };
        pairs.iter().find(|pair| pair.contains(&self)).map_or(self, other)
    }
}

impl Guard {
    /// The same question, once each of `pairs` have changed places.
    pub fn swapped(self, pairs: &[[ClockId; 2]]) -> Self {
        match self {
            Guard::Always => self,
            Guard::AtLeast(clock, least) => Guard::AtLeast(clock.swapped(pairs), least),
            Guard::Below(clock, limit) => Guard::Below(clock.swapped(pairs), limit),
        }
    }
}

impl Timing {
    /// Makes it the step from the source in which each of `pairs` have changed places.
    pub fn swap_before(&mut self, pairs: &[[ClockId; 2]]) {
        self.guard = self.guard.swapped(pairs);
        self.carried.iter_mut().for_each(|(_, before)| *before = before.swapped(pairs));
    }

    /// Makes it the step to the target in which each of `pairs` have changed places.
    pub fn swap_after(&mut self, pairs: &[[ClockId; 2]]) {
        self.carried.iter_mut().for_each(|(after, _)| *after = after.swapped(pairs));
        self.carried.sort_unstable();
    }

    /// For each clock that runs in `to` after this step, the one whose value it has, if any.
    pub(crate) fn origins(&self, to: &Frame) -> impl Iterator<Item = Option<ClockId>> {
        let mut carried = self.carried.iter().peekable();
        to.clocks.iter().map(move |clock| {
            while carried.next_if(|(after, _)| *after < clock.id).is_some() {}
            carried.next_if(|(after, _)| *after == clock.id).map(|&(_, before)| before)
        })
    }
}
