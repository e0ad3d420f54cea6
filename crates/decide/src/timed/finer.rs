//! A timed system in a finer unit of time.

use veristate_search::{GoalSet, Limits, States, Stop};
use veristate_zones::{Guard, High, Location, Time, TimedSystem, TimedWorker};

/// Every duration of `inner` is so many `times` as long.
pub(super) struct Finer<T> {
    pub inner: T,
    pub times: Time,
}

impl TimedSystem for Finer<&dyn TimedSystem> {
    fn words(&self) -> usize {
        self.inner.words()
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn TimedWorker + 'a> {
        Box::new(Finer { inner: self.inner.worker(limits), times: self.times })
    }
}

impl TimedWorker for Finer<Box<dyn TimedWorker + '_>> {
    fn start(&mut self) -> Result<Location, Stop> {
        Ok(stretched(self.inner.start()?, self.times))
    }

    fn locations(&mut self, from: &States, met: &GoalSet) -> Result<Vec<Location>, Stop> {
        let all = self.inner.locations(from, met)?;
        Ok(all.into_iter().map(|it| stretched(it, self.times)).collect())
    }
}

fn stretched(mut location: Location, times: Time) -> Location {
    for clock in &mut location.frame.clocks {
        let (High::Deadline(high) | High::Watched(high)) = &mut clock.high;
        *high *= times;
        clock.low *= times;
    }
    let of_steps = location.steps.iter_mut().map(|step| &mut step.timing.guard);
    for guard in of_steps.chain(location.raised.iter_mut().map(|it| &mut it.0)) {
        if let Guard::AtLeast(_, time) | Guard::Below(_, time) = guard {
            *time *= times;
        }
    }
    location
}
