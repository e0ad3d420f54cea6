//! A timed system with a [`Watcher`] beside it: one more word in each state, and one more clock.
//!
//! While time passes, nothing is received, sent or fired. Where that is news to the watcher, the stay
//! is split into [phases](Phase) by steps of the stay's group, which are no steps of the model.

use veristate_search::{GoalId, GoalSet, GroupId, Limits, States, Stop};
use veristate_zones::{
    Clock, ClockId, Frame, Guard, High, Hop, Location, Path, Step, Time, TimedSystem, TimedWorker,
    Timetable, Timing, Words,
};

use super::watcher::{Memory, Watcher};
use crate::engine::Letter;

/// The stopwatch is read, and is late or early.
pub(super) const ALARM: GoalId = GoalId(0);
/// It was early as a stay began, which has since lasted for a [pause](PAUSE_LENGTH).
pub(super) const ALARM_IN_A_STAY: GoalId = GoalId(1);
/// It is read, whatever it shows.
pub(super) const READING: GoalId = GoalId(2);

/// The least time that a stay takes.
pub(super) const PAUSE_LENGTH: Time = 1;

const STOPWATCH: ClockId = ClockId(u32::MAX - 1);
/// Runs in [`Phase::Waiting`].
const PAUSE: ClockId = ClockId(u32::MAX);

#[derive(Clone, Copy)]
pub(super) struct Watched<'a> {
    /// Its letters have the conditions of the requirement, and each location has its stay.
    pub system: &'a dyn TimedSystem,
    pub stay: GroupId,
    pub watcher: Watcher,
    /// The least time that is late, or no longer early. The stopwatch is exact up to there.
    pub horizon: Time,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The watcher has read the letter of the last step.
    Arrived,
    /// It has read that of the stay, so some time must pass.
    Waiting,
    Rested,
}

fn pack(memory: Memory, phase: Phase) -> u64 {
    let flags = [memory.is_running, memory.is_read, memory.has_premise];
    flags.into_iter().fold(phase as u64, |word, flag| word << 1 | u64::from(flag))
}

fn unpack(word: u64) -> (Memory, Phase) {
    let [is_running, is_read, has_premise] = [4, 2, 1].map(|bit| word & bit != 0);
    let phase = [Phase::Arrived, Phase::Waiting, Phase::Rested][word as usize >> 3];
    (Memory { is_running, is_read, has_premise }, phase)
}

/// Whether the stopwatch runs in this packed state.
pub(super) fn is_running(state: &[u64]) -> bool {
    unpack(state[state.len() - 1]).0.is_running
}

impl TimedSystem for Watched<'_> {
    fn words(&self) -> usize {
        self.system.words() + 1
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn TimedWorker + 'a> {
        Box::new(Worker { watched: *self, inner: self.system.worker(limits) })
    }
}

struct Worker<'a> {
    watched: Watched<'a>,
    inner: Box<dyn TimedWorker + 'a>,
}

impl TimedWorker for Worker<'_> {
    fn start(&mut self) -> Result<Location, Stop> {
        let memory = self.watched.watcher.before_the_start();
        let mut steps = self.inner.start()?.steps;
        steps = steps
            .into_iter()
            .filter_map(|it| self.watched.follow(memory, it, Phase::Arrived))
            .collect();
        steps.iter_mut().for_each(|step| step.timing.carried.clear());
        Ok(Location { steps, ..Location::default() })
    }

    fn locations(&mut self, from: &States, _: &GoalSet) -> Result<Vec<Location>, Stop> {
        let words = self.watched.system.words();
        let mut states = States::new(words);
        from.iter().for_each(|state| states.push(&state[..words]));
        let inner = self.inner.locations(&states, &GoalSet::all())?;
        Ok(inner
            .into_iter()
            .zip(from.iter())
            .map(|(it, at)| self.watched.location(it, at))
            .collect())
    }
}

impl Watched<'_> {
    fn location(&self, Location { mut frame, mut steps, .. }: Location, state: &[u64]) -> Location {
        let (memory, phase) = unpack(state[state.len() - 1]);
        let stay =
            steps.pop_if(|step| step.group == self.stay).expect("each location has its stay");
        let rested = self.follow(memory, stay, Phase::Waiting).expect("a stay does not fail");
        let has_news =
            rested.target.as_ref().is_some_and(|it| unpack(it[state.len() - 1]).0 != memory);
        let raised = self.readings(memory, phase);
        frame.clocks.extend(memory.is_running.then(|| self.stopwatch()));
        if phase == Phase::Waiting {
            let steps = vec![self.end_of_pause(&frame, state, memory)];
            frame.clocks.push(Clock { id: PAUSE, low: PAUSE_LENGTH, high: High::Watched(0) });
            return Location { frame, steps, raised };
        }
        if self.watcher.is_done(memory) {
            return Location { frame, steps: Vec::new(), raised };
        }
        steps =
            steps.into_iter().filter_map(|it| self.follow(memory, it, Phase::Arrived)).collect();
        if phase == Phase::Arrived && has_news && frame.lets_time_pass() {
            frame.is_urgent = true;
            steps.push(rested);
        }
        Location { frame, steps, raised }
    }

    fn stopwatch(&self) -> Clock {
        let (low, high) = if self.watcher.looks_for_late() {
            (self.horizon, 0)
        } else {
            (0, self.horizon + PAUSE_LENGTH)
        };
        Clock { id: STOPWATCH, low, high: High::Watched(high) }
    }

    /// What is early in a stay counts only once time has passed there, since it may be unable to.
    fn readings(&self, memory: Memory, phase: Phase) -> Vec<(Guard, GoalId)> {
        let late = [(self.horizon, ALARM), (0, READING)];
        match (memory.is_read, self.watcher.looks_for_late()) {
            (false, _) => Vec::new(),
            (true, true) => {
                late.map(|(least, goal)| (Guard::AtLeast(STOPWATCH, least), goal)).into()
            }
            (true, false) => match phase {
                Phase::Arrived => vec![(Guard::Below(STOPWATCH, self.horizon), ALARM)],
                Phase::Waiting => Vec::new(),
                Phase::Rested => {
                    vec![(Guard::Below(STOPWATCH, self.horizon + PAUSE_LENGTH), ALARM_IN_A_STAY)]
                }
            },
        }
    }

    /// `step`, as the watcher follows it. `None` if it fails.
    fn follow(&self, before: Memory, mut step: Step, phase: Phase) -> Option<Step> {
        let (target, letter) = (step.target.as_mut()?, std::mem::take(&mut step.letter));
        let (after, starts) = self.watcher.read(before, |at| Letter(&letter).holds(at));
        target.push(pack(after, phase));
        step.timing.carried.extend((after.is_running && !starts).then_some((STOPWATCH, STOPWATCH)));
        Some(step)
    }

    fn end_of_pause(&self, frame: &Frame, state: &[u64], memory: Memory) -> Step {
        let mut target = Words::from(&state[..state.len() - 1]);
        target.push(pack(memory, Phase::Rested));
        let carried = frame.clocks.iter().map(|clock| (clock.id, clock.id)).collect();
        let timing = Timing { guard: Guard::AtLeast(PAUSE, PAUSE_LENGTH), carried };
        Step { group: self.stay, target: Some(target), timing, letter: Words::new() }
    }

    /// `path` as the system alone takes it, and the time at which the stopwatch last started.
    pub fn unwatched(&self, Path { hops, times: Timetable(times), .. }: Path) -> (Path, Time) {
        let is_own = |&(clock, _): &(ClockId, ClockId)| clock == STOPWATCH;
        let started = hops.iter().rposition(|hop| !hop.timing.carried.iter().any(is_own));
        let (mut own_hops, mut own_times) = (Vec::<Hop>::new(), Vec::new());
        for (mut hop, &time) in hops.into_iter().zip(&times) {
            if let Some(last) = own_hops.last_mut().filter(|_| hop.group == self.stay) {
                last.swaps.append(&mut hop.swaps);
                continue;
            }
            hop.target.pop();
            hop.timing.carried.retain(|it| !is_own(it));
            own_hops.push(hop);
            own_times.push(time);
        }
        own_times.extend(times.last());
        let path = Path { hops: own_hops, guard: Guard::Always, times: Timetable(own_times) };
        (path, times[started.expect("the start carries no clock")])
    }
}
