//! Random timed automata, and what they do in whole units of time.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use veristate_search::{GoalId, GoalSet, GroupId, Limits, States, Stop};
use veristate_zones::*;

const LOCATIONS: u64 = 7;
/// No guard tells this from more.
const LATE: Time = 8;

/// A packed state is the position of a location.
#[derive(Clone)]
pub struct Automaton(pub Vec<Location>);

/// A location, and the values of its clocks.
pub type Point = (usize, Vec<Time>);

impl Automaton {
    /// All its constants are multiples of `scale`.
    pub fn random(seed: u64, scale: Time) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut clocks = Vec::new();
        for id in (0..random.u32(1..=4)).map(ClockId) {
            let (low, more) = (random.i64(0..4), random.i64(0..4));
            let high = match random.u8(..4) {
                0 => High::Watched(2 * more * scale),
                _ => High::Deadline((low + more) * scale),
            };
            let own = Clock { id, low: low * scale, high };
            let twin = clocks.last().filter(|_| random.u8(..3) == 0).map(|&it| Clock { id, ..it });
            clocks.push(twin.unwrap_or(own));
        }
        let mut goals = (0..).map(GoalId);
        let location = |_| {
            let clocks: Vec<_> = clocks.iter().copied().filter(|_| random.u8(..4) > 0).collect();
            let mut guards = vec![Guard::Always];
            for clock in &clocks {
                guards.push(Guard::AtLeast(clock.id, clock.low));
                if let High::Watched(high) = clock.high {
                    guards.push(Guard::Below(clock.id, high));
                }
            }
            let frame = Frame { clocks, is_urgent: random.u8(..4) == 0, twins: Vec::new() };
            Location {
                frame,
                steps: Vec::new(),
                raised: guards.into_iter().zip(&mut goals).collect(),
            }
        };
        let mut locations: Vec<Location> = (0..LOCATIONS).map(location).collect();
        for location in &mut locations {
            for _ in 0..random.u8(..4) {
                location.steps.push(random_step(&mut random, &location.frame, &clocks));
            }
        }
        Self(locations)
    }

    pub fn frame(&self, state: &[u64]) -> &Frame {
        &self.0[state[0] as usize].frame
    }

    pub fn holds(&self, (location, values): &Point, guard: Guard) -> bool {
        let value = |clock| values[self.0[*location].frame.position(clock).unwrap()];
        match guard {
            Guard::Always => true,
            Guard::AtLeast(clock, least) => value(clock) >= least,
            Guard::Below(clock, limit) => value(clock) < limit,
        }
    }

    pub fn start_point(&self) -> Point {
        (0, vec![0; self.0[0].frame.clocks.len()])
    }

    pub fn wait(&self, (location, values): &Point, time: Time) -> Option<Point> {
        let frame = &self.0[*location].frame;
        let values: Vec<Time> = values.iter().map(|value| (value + time).min(LATE)).collect();
        let is_late = |(clock, &value): (&Clock, _)| clock.deadline().is_some_and(|it| value > it);
        let is_barred =
            frame.is_urgent && time > 0 || frame.clocks.iter().zip(&values).any(is_late);
        (!is_barred).then_some((*location, values))
    }

    pub fn take(&self, from: &Point, timing: &Timing, target: &[u64]) -> Option<Point> {
        let value = |clock: &Clock| {
            let origin = timing.carried.iter().find(|it| it.0 == clock.id);
            origin.map_or(0, |it| from.1[self.0[from.0].frame.position(it.1).unwrap()])
        };
        let values = self.frame(target).clocks.iter().map(value).collect();
        self.holds(from, timing.guard).then_some((target[0] as usize, values))
    }

    pub fn successors(&self, from: &Point) -> Vec<Point> {
        let take = |step: &Step| self.take(from, &step.timing, step.target.as_ref()?);
        self.0[from.0].steps.iter().filter_map(take).collect()
    }

    /// Every point that can be reached, with the fewest steps that lead to it.
    pub fn points(&self) -> BTreeMap<Point, usize> {
        let mut depths = BTreeMap::new();
        let mut queue = VecDeque::from([(self.start_point(), 0)]);
        while let Some((point, depth)) = queue.pop_front() {
            if let Entry::Vacant(entry) = depths.entry(point) {
                let point = entry.key();
                self.wait(point, 1).into_iter().for_each(|it| queue.push_front((it, depth)));
                queue.extend(self.successors(point).into_iter().map(|it| (it, depth + 1)));
                entry.insert(depth);
            }
        }
        depths
    }
}

pub fn step_to(location: u64, timing: Timing) -> Step {
    let target = Some([location][..].into());
    Step { group: GroupId(0), target, timing, letter: Default::default() }
}

fn random_step(random: &mut Rng, from: &Frame, clocks: &[Clock]) -> Step {
    let ending = random.choice(&from.clocks).filter(|_| random.u8(..4) > 0);
    let guard = ending.map_or(Guard::Always, |clock| Guard::AtLeast(clock.id, clock.low));
    let carry = |clock: &Clock| {
        let alike = from.clocks.iter().filter(|it| (it.low, it.high) == (clock.low, clock.high));
        let origin = random.choice(alike.collect::<Vec<_>>()).filter(|_| random.u8(..3) > 0)?;
        Some((clock.id, origin.id))
    };
    let timing = Timing { guard, carried: clocks.iter().filter_map(carry).collect() };
    step_to(random.u64(..LOCATIONS), timing)
}

impl TimedSystem for Automaton {
    fn words(&self) -> usize {
        1
    }

    fn worker<'a>(&'a self, _: Limits<'a>) -> Box<dyn TimedWorker + 'a> {
        Box::new(self)
    }
}

impl TimedWorker for &Automaton {
    fn start(&mut self) -> Result<Location, Stop> {
        let step = step_to(0, Timing::default());
        Ok(Location { steps: vec![step], ..Location::default() })
    }

    fn locations(&mut self, from: &States, _: &GoalSet) -> Result<Vec<Location>, Stop> {
        Ok(from.iter().map(|state| self.0[state[0] as usize].clone()).collect())
    }
}
