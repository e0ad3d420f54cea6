//! Takes the steps of a saved trace on the model as it is now.
//!
//! Two steps can look alike and lead to different states, so all runs that fit so far are followed.

use std::collections::BTreeSet;
use std::path::Path;

use veristate_decide::TraceStep;
use veristate_semantics::SystemState;

use super::saved::{self, SavedStep, SavedTrace};
use super::{End, Outcome, Simulation, Simulator, Timed};
use crate::guard::guarded;
use crate::narrate::Narrator;
use crate::{Options, Report, Script, Trace};

const NO_STEP: &str = "there is no such step now";

/// A step of a run that fits so far, with the position of the one before it in the level before.
struct Fit {
    taken: Timed,
    before: usize,
}

impl Simulator {
    /// Replays a trace from `saved`, which holds reports in JSON, on the model at `path`.
    ///
    /// `result` is the id or the subject of the result whose trace is taken; by default the first
    /// error's, or else the first there is.
    ///
    /// # Errors
    /// As [`Simulator::open`], and if `saved` has no such trace.
    pub fn replay(
        path: impl AsRef<Path>,
        saved: impl AsRef<Path>,
        result: Option<&str>,
        options: &Options,
        script: &Script,
    ) -> Result<Simulation, Box<Report>> {
        let (trace, diagram) = saved::trace(saved.as_ref(), path.as_ref(), result)?;
        let diagram = options.diagram.clone().or(diagram.map(|number| number.to_string()));
        let simulator = Self::open(path, &Options { diagram, ..options.clone() }, script)?;
        guarded(&simulator.input.file, || Simulation::new(vec![simulator.follow(&trace)], true))
    }

    fn follow(&self, saved: &SavedTrace) -> Outcome {
        let narrator = self.narrator();
        let mut levels: Vec<Vec<Fit>> = Vec::new();
        for (number, wanted) in std::iter::once(&saved.start).chain(&saved.steps).enumerate() {
            match self.fits(levels.last(), wanted, &narrator) {
                Ok(level) => levels.push(level),
                Err(why) => {
                    let message =
                        format!("step {number} ({}) cannot be taken: {why}", wanted.title());
                    return self.ended(&levels, End::Diverged, message, None);
                }
            }
        }
        if let (Some(until), Some(level)) = (saved.until, levels.last_mut()) {
            let Ok(mut lasting) = self.after_waiting(level, until) else {
                let message =
                    format!("time can no longer pass until {}", self.model.show_time(until));
                return self.ended(&levels, End::Diverged, message, None);
            };
            level.swap(0, lasting.swap_remove(0).0);
        }
        let message = "the saved trace is still a run of the model".to_owned();
        self.ended(&levels, End::Replayed, message, Some(saved))
    }

    /// The states at `time` of the runs in which nothing need happen before, each after its position.
    fn after_waiting(&self, level: &[Fit], time: i64) -> Result<Vec<(usize, SystemState)>, String> {
        let system = self.system();
        let later = |(at, Fit { taken, .. }): (usize, &Fit)| {
            Some((
                at,
                system.advance(taken.step.outcome.as_ref().ok()?, time.checked_sub(taken.time)?)?,
            ))
        };
        let states = Vec::from_iter(level.iter().enumerate().filter_map(later));
        match states.is_empty() {
            true if level.iter().all(|it| it.taken.step.outcome.is_err()) => {
                Err(NO_STEP.to_owned())
            }
            true => Err(format!("time cannot pass until {}", self.model.show_time(time))),
            false => Ok(states),
        }
    }

    /// The steps after `level` that look like `wanted`, or what the nearest one does instead.
    fn fits(
        &self,
        level: Option<&Vec<Fit>>,
        wanted: &SavedStep,
        narrator: &Narrator,
    ) -> Result<Vec<Fit>, String> {
        let system = self.system();
        let time = level.map_or(0, |level| wanted.time.unwrap_or(level[0].taken.time));
        let origins = match level {
            None => vec![(0, None, system.initial_steps())],
            Some(level) => (self.after_waiting(level, time)?.into_iter())
                .map(|(at, state)| (at, Some(state.snapshot()), system.steps(&state)))
                .collect(),
        };
        let mut seen = BTreeSet::new();
        let mut fits = Vec::new();
        let mut instead = None;
        for (before, snapshot, steps) in origins {
            for step in steps {
                let told = narrator.step(&(&step).into(), snapshot.as_ref());
                if !wanted.has_event_of(&told) {
                    continue;
                }
                match wanted.difference(&told) {
                    Some(difference) => instead = instead.or(Some(difference)),
                    None if seen.insert(step.outcome.clone()) => {
                        fits.push(Fit { taken: Timed { step, time }, before })
                    }
                    None => {}
                }
            }
        }
        if fits.is_empty() { Err(instead.unwrap_or_else(|| NO_STEP.to_owned())) } else { Ok(fits) }
    }

    /// `whole` is the saved trace, if it was followed to its end.
    fn ended(
        &self,
        levels: &[Vec<Fit>],
        end: End,
        message: String,
        whole: Option<&SavedTrace>,
    ) -> Outcome {
        let mut at = 0;
        let mut back = |level: &Vec<Fit>| {
            let fit = &level[at];
            at = fit.before;
            fit.taken.clone()
        };
        let mut steps: Vec<_> = levels.iter().rev().map(&mut back).collect();
        steps.reverse();
        if steps.is_empty() {
            steps.extend(
                self.system()
                    .initial_steps()
                    .into_iter()
                    .take(1)
                    .map(|step| Timed { step, time: 0 }),
            );
        }
        let log = steps.iter().flat_map(|it| it.step.story.log.iter().cloned()).collect();
        let last = steps.last().expect("a model has a way to start");
        let now = whole.and_then(|saved| saved.until).unwrap_or(last.time);
        let loop_start = whole.and_then(|saved| saved.loop_start);
        Outcome {
            end,
            message: Some(message),
            trace: Some(Trace { loop_start, ..self.trace(&steps, now) }),
            ..Outcome::at(&TraceStep::from(&last.step).after, now, log, &self.narrator())
        }
    }
}
