//! Takes the steps of a saved trace on the model as it is now.
//!
//! Two steps can look alike and lead to different states, so all runs that fit so far are followed.

use std::collections::BTreeSet;
use std::path::Path;

use veristate_decide::TraceStep;
use veristate_semantics as semantics;

use super::saved::{self, SavedStep, SavedTrace};
use super::{End, Outcome, Simulation, Simulator};
use crate::guard::guarded;
use crate::narrate::Narrator;
use crate::{Options, Report, Script, Trace};

/// A step of a run that fits so far, with the position of the one before it in the level before.
struct Fit {
    step: semantics::Step,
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
        let message = "the saved trace is still a run of the model".to_owned();
        self.ended(&levels, End::Replayed, message, saved.loop_start)
    }

    /// The steps after `level` that look like `wanted`, or what the nearest one does instead.
    fn fits(
        &self,
        level: Option<&Vec<Fit>>,
        wanted: &SavedStep,
        narrator: &Narrator,
    ) -> Result<Vec<Fit>, String> {
        let system = self.system();
        let origins = match level {
            None => vec![(0, None, system.initial_steps())],
            Some(level) => {
                let states = level
                    .iter()
                    .enumerate()
                    .filter_map(|(at, it)| Some((at, it.step.outcome.as_ref().ok()?)));
                states
                    .map(|(at, state)| (at, Some(state.snapshot()), system.steps(state)))
                    .collect()
            }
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
                    None if seen.insert(step.outcome.clone()) => fits.push(Fit { step, before }),
                    None => {}
                }
            }
        }
        if fits.is_empty() {
            Err(instead.unwrap_or_else(|| "there is no such step now".to_owned()))
        } else {
            Ok(fits)
        }
    }

    fn ended(
        &self,
        levels: &[Vec<Fit>],
        end: End,
        message: String,
        loop_start: Option<usize>,
    ) -> Outcome {
        let mut at = 0;
        let mut back = |level: &Vec<Fit>| {
            let fit = &level[at];
            at = fit.before;
            fit.step.clone()
        };
        let mut steps: Vec<_> = levels.iter().rev().map(&mut back).collect();
        steps.reverse();
        if steps.is_empty() {
            steps.extend(self.system().initial_steps().into_iter().take(1));
        }
        let log = steps.iter().flat_map(|step| step.story.log.iter().cloned()).collect();
        let last = TraceStep::from(steps.last().expect("a model has a way to start"));
        Outcome {
            end,
            message: Some(message),
            trace: Some(Trace { loop_start, ..self.trace(&steps) }),
            ..Outcome::at(&last.after, log, &self.narrator())
        }
    }
}
