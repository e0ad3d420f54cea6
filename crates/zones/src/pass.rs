//! All reachable zones, breadth first, less those that others include.

use std::collections::BTreeMap;

use veristate_search::{
    AfterError, FirstPass, Gauge, GoalId, GoalSet, Limits, Raised, States, Stop, Witness, parallel,
};

use crate::exploration::{Exploration, Sighting};
use crate::level::{Link, Store, Zones};
use crate::locations::{LocationId, Locations, START};
use crate::matrix::Entry;
use crate::outline::{best_value, passes, without_clocks};
use crate::{Guard, Location, TimedSystem, TimedWorker};

/// The locations that a thread describes at a time.
const BATCH: usize = 256;
/// The batches of each thread, between two meetings.
const BATCHES_IN_A_ROUND: usize = 4;
const SAMPLE_STATES: usize = 1 << 12;

/// Finds every goal that `system` can meet, unless a limit or an error ends the search. Whatever the
/// number of threads, the result is the same unless a limit was reached.
pub fn explore(
    system: &dyn TimedSystem,
    limits: &Limits,
    after_error: AfterError,
    is_error: &dyn Fn(GoalId) -> bool,
) -> Exploration {
    let task = Task { system, limits: *limits, after_error, is_error };
    // Narrow entries are faster. A search begins again when it meets a constant that is too large.
    (task.search::<i16>().or_else(|| task.search::<i32>()).or_else(|| task.search::<i64>()))
        .expect("the widest entries serve every constant")
}

struct Task<'a> {
    system: &'a dyn TimedSystem,
    limits: Limits<'a>,
    after_error: AfterError,
    is_error: &'a dyn Fn(GoalId) -> bool,
}

enum Halt {
    Stop(Stop),
    TooNarrow,
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Stop(stop)
    }
}

struct Pass<'a, E> {
    task: &'a Task<'a>,
    gauge: Gauge<'a>,
    workers: Vec<Box<dyn TimedWorker + 'a>>,
    store: Store<E>,
    settled: GoalSet,
    zones_at_first_error: Option<usize>,
    found: Exploration,
}

impl Task<'_> {
    fn search<E: Entry>(&self) -> Option<Exploration> {
        let (threads, words) = (parallel::available(self.limits.threads), self.system.words());
        let mut pass = Pass {
            task: self,
            gauge: Gauge::new(self.limits),
            workers: (0..threads).map(|_| self.system.worker(self.limits)).collect(),
            store: Store::<E>::new(threads),
            settled: GoalSet::default(),
            zones_at_first_error: None,
            found: Exploration {
                pass: FirstPass {
                    states: 0,
                    steps: 0,
                    depth: 0,
                    stopped: None,
                    resumed: None,
                    raised: BTreeMap::new(),
                    sample: States::new(words),
                },
                locations: Locations::new(words, Location::default()),
                is_open: Vec::new(),
                links: Vec::new(),
                sightings: BTreeMap::new(),
            },
        };
        let stopped = match pass.run() {
            Ok(()) => None,
            Err(Halt::Stop(stop)) => Some(stop),
            Err(Halt::TooNarrow) => return None,
        };
        let Pass { store, mut found, .. } = pass;
        let met = if stopped.is_some() { found.locations.len() } else { 0 };
        let sample = (START + 1..met as LocationId).step_by(1 + met / SAMPLE_STATES);
        found.pass = FirstPass {
            states: store.zones() as u64,
            steps: store.steps,
            stopped,
            sample: found.locations.states(sample),
            ..found.pass
        };
        Some(found)
    }
}

impl<E: Entry> Pass<'_, E> {
    fn run(&mut self) -> Result<(), Halt> {
        self.found.locations = Locations::new(self.task.system.words(), self.workers[0].start()?);
        let mut level = Zones::default();
        level.push(START, Link::default(), |entries| entries.extend(without_clocks::<E>()));
        for depth in 0.. {
            let first = self.found.links.len();
            if first + level.heads.len() > u32::MAX as usize {
                return Err(Stop::Memory.into());
            }
            self.gauge.spend(level.heads.len() * size_of::<Link>())?;
            self.found.links.extend(level.heads.iter().map(|head| head.link));
            self.found.pass.depth = depth;
            self.raise(&level, (depth, first as u32));
            let targets = self.open_edges(&level);
            self.describe(&targets, depth)?;
            let place = (depth, first as u32);
            level = self.store.advance(&self.found.locations, &level, place, &self.gauge)?;
            if depth == 0 {
                self.store.steps = 0;
            }
            let since_error =
                self.zones_at_first_error.map(|then| self.store.zones().saturating_sub(then));
            if level.heads.is_empty() {
                break;
            } else if since_error.is_some_and(|it| self.task.after_error.has_had_enough(it as u64))
            {
                return Err(Stop::Error.into());
            }
        }
        Ok(())
    }

    /// Notes the goals that `level` meets. The start is at depth 0.
    fn raise(&mut self, level: &Zones<E>, (depth, first): (usize, u32)) {
        let Exploration { locations, pass, sightings, .. } = &mut self.found;
        for (zone, (head, outline)) in (first..).zip(level.iter()) {
            let frame = locations.frame(head.location);
            for &(guard, goal) in locations.raised(head.location) {
                if !passes(outline, frame, guard) {
                    continue;
                }
                let value = best_value(outline, frame, guard);
                let known = sightings.entry(goal).or_insert(Sighting { zone, guard, best: value });
                known.best = match guard {
                    Guard::Below(..) => known.best.min(value),
                    _ => known.best.max(value),
                };
                if !self.settled.contains(goal) {
                    self.settled.insert(goal);
                    let witness =
                        |level| Witness { level, state: locations.state(head.location).to_vec() };
                    let at = depth.checked_sub(1).map(witness);
                    pass.raised.insert(goal, at.map_or(Raised::AtStart, Raised::At));
                    if (self.task.is_error)(goal) {
                        self.zones_at_first_error.get_or_insert(self.store.zones());
                    }
                }
            }
        }
    }

    /// Notes the edges that `level` can take, and returns their targets that are not yet described.
    fn open_edges(&mut self, level: &Zones<E>) -> Vec<LocationId> {
        let Exploration { locations, is_open, .. } = &mut self.found;
        is_open.resize(locations.edge_count(), false);
        let mut targets = Vec::new();
        for (head, outline) in level.iter() {
            let frame = locations.frame(head.location);
            for edge in locations.edges(head.location) {
                let is_open = &mut is_open[edge as usize];
                if !*is_open && passes(outline, frame, locations.label(edge).timing.guard) {
                    *is_open = true;
                    targets
                        .extend(locations.target(edge).filter(|&to| !locations.is_described(to)));
                }
            }
        }
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    fn describe(&mut self, ids: &[LocationId], depth: usize) -> Result<(), Halt> {
        let locations = &mut self.found.locations;
        for round in ids.chunks(BATCH * BATCHES_IN_A_ROUND * self.workers.len()) {
            self.gauge.tick(self.store.zones(), depth)?;
            let mut answers = vec![Vec::new(); round.len().div_ceil(BATCH)];
            let tasks = round.chunks(BATCH).zip(&mut answers);
            parallel::share(&mut self.workers, tasks, |worker, (batch, answer)| {
                let states = locations.states(batch.iter().copied());
                worker.locations(&states, &self.settled).map(|it| *answer = it)
            })?;
            let steps = answers.iter().flatten().map(|location| location.steps.len()).sum();
            self.gauge.spend(locations.bytes_for(steps) as usize)?;
            for (&id, location) in round.iter().zip(answers.into_iter().flatten()) {
                locations.describe(id, location);
            }
        }
        if locations.largest <= E::LARGEST { Ok(()) } else { Err(Halt::TooNarrow) }
    }
}
