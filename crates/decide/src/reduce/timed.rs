//! Merged states with their clocks. Objects that differ only in those are left to the search to sort.

use veristate_search::{GoalSet, Limits, States, Stop};
use veristate_zones::{Guard, Location, Path, TimedSystem, TimedWorker, Timing, Twins};

use super::Merger;
use super::symmetry::Swaps;
use crate::Error;
use crate::engine::Move;
use crate::trace::{Halt, Tracer};

pub(crate) struct MergedSystem<'a> {
    pub merger: &'a Merger,
    pub system: &'a dyn TimedSystem,
}

impl TimedSystem for MergedSystem<'_> {
    fn words(&self) -> usize {
        self.system.words()
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn TimedWorker + 'a> {
        let inner = self.system.worker(limits);
        if self.merger.is_empty() { inner } else { Box::new(Worker { merger: self.merger, inner }) }
    }
}

struct Worker<'a> {
    merger: &'a Merger,
    inner: Box<dyn TimedWorker + 'a>,
}

impl TimedWorker for Worker<'_> {
    fn start(&mut self) -> Result<Location, Stop> {
        let mut start = self.inner.start()?;
        self.merge_targets(&mut start);
        Ok(start)
    }

    fn locations(&mut self, from: &States, settled: &GoalSet) -> Result<Vec<Location>, Stop> {
        let symmetry = &self.merger.symmetry;
        let mut locations = self.inner.locations(from, settled)?;
        for (location, state) in locations.iter_mut().zip(from.iter()) {
            self.merge_targets(location);
            let twins = |swap| {
                let running = symmetry.clocks(swap).iter().copied();
                let clocks: Vec<_> =
                    running.filter(|it| location.frame.position(it[0]).is_some()).collect();
                (!clocks.is_empty()).then_some(Twins { swap, clocks })
            };
            location.frame.twins = symmetry.ties(state).filter_map(twins).collect();
        }
        Ok(locations)
    }
}

impl Worker<'_> {
    fn merge_targets(&self, location: &mut Location) {
        for step in &mut location.steps {
            if let Some(target) = &mut step.target {
                self.merger.merge(target, |swap| {
                    step.timing.swap_after(self.merger.symmetry.clocks(swap))
                });
            }
        }
    }
}

/// The steps of a real run, for [`Tracer::follow`].
pub(crate) struct Course {
    pub states: States,
    /// Of the step to each state.
    timings: Vec<Timing>,
    /// Of a step from the last.
    guard: Guard,
}

impl Course {
    pub fn fits(&self, position: usize, step: &Move) -> bool {
        self.timings.get(position).map_or(step.timing.guard == self.guard, |it| *it == step.timing)
    }
}

impl Merger {
    /// A real run along `path`, which is not empty. It ends where `turn` takes the path's end.
    pub fn real_course(
        &self,
        tracer: &mut Tracer,
        path: &Path,
        turn: &Swaps,
    ) -> Result<Course, Halt> {
        let symmetry = &self.symmetry;
        let mut steps: Vec<(Vec<u64>, Timing)> = Vec::new();
        let mut to_merged = Swaps::new();
        for hop in &path.hops {
            let arrives = |step: Move| {
                let real = (step.outcome.ok()?, step.timing);
                let ((mut state, mut timing), mut swaps) = (real.clone(), Swaps::new());
                symmetry.apply_to_step(&to_merged, &mut state, &mut timing);
                self.merge(&mut state, |swap| swaps.push(swap));
                swaps.iter().for_each(|&swap| timing.swap_after(symmetry.clocks(swap)));
                (state == hop.target && timing == hop.timing).then_some((real, swaps))
            };
            let missing = || Error::Internal("a merged step stands for no real one".to_owned());
            let (real, swaps) = match self.is_empty() {
                true => ((hop.target.clone(), hop.timing.clone()), Swaps::new()),
                false => {
                    let moves = tracer.moves(steps.last().map(|it| &it.0[..]))?;
                    moves.into_iter().find_map(arrives).ok_or_else(missing)?
                }
            };
            steps.push(real);
            to_merged = symmetry.shortened(&[&to_merged[..], &swaps, &hop.swaps].concat());
        }
        to_merged.extend(turn);
        let guard =
            turn.iter().fold(path.guard, |guard, &swap| guard.swapped(symmetry.clocks(swap)));
        let mut course =
            Course { states: States::new(steps[0].0.len()), timings: Vec::new(), guard };
        for (mut state, mut timing) in steps {
            symmetry.apply_to_step(&to_merged, &mut state, &mut timing);
            course.states.push(&state);
            course.timings.push(timing);
        }
        Ok(course)
    }
}
