//! Stepping through a model by hand.

use std::fmt;

use veristate_decide::TraceStep;
use veristate_semantics as semantics;

use super::{Outcome, Simulator};
use crate::render::printable::printable;
use crate::render::table;
use crate::{Step, Trace};

/// A run that its user picks step by step. It prints as the state of the system and the numbered
/// steps that are possible in it.
pub struct Session<'a> {
    simulator: &'a Simulator,
    /// From the start. Empty while there are several ways to start, and none has been picked.
    taken: Vec<semantics::Step>,
    possible: Vec<semantics::Step>,
}

impl<'a> Session<'a> {
    pub(super) fn new(simulator: &'a Simulator) -> Self {
        let possible = simulator.system().initial_steps();
        let mut session = Self { simulator, taken: Vec::new(), possible };
        if session.possible.len() == 1 {
            session.take(0);
        }
        session
    }

    /// The steps that can be taken now.
    pub fn possible(&self) -> Vec<Step> {
        let before = self.taken.last().map(|step| TraceStep::from(step).after);
        let narrator = self.simulator.narrator();
        self.possible
            .iter()
            .map(|step| self.simulator.step(&narrator, step, before.as_ref()))
            .collect()
    }

    /// Takes the step at `index` in [`Session::possible`]. False if there is none.
    pub fn take(&mut self, index: usize) -> bool {
        let exists = index < self.possible.len();
        if exists {
            self.taken.push(self.possible.swap_remove(index));
            self.look_ahead();
        }
        exists
    }

    /// Takes back the last step. False at the start.
    pub fn undo(&mut self) -> bool {
        let forced = usize::from(self.simulator.system().initial_steps().len() == 1);
        let possible = self.taken.len() > forced;
        if possible {
            self.taken.pop();
            self.look_ahead();
        }
        possible
    }

    /// The run so far, once it has started.
    pub fn trace(&self) -> Option<Trace> {
        (!self.taken.is_empty()).then(|| self.simulator.trace(&self.taken))
    }

    fn look_ahead(&mut self) {
        let system = self.simulator.system();
        self.possible = match self.taken.last().map(|step| &step.outcome) {
            None => system.initial_steps(),
            Some(Ok(state)) => system.steps(state),
            Some(Err(_)) => Vec::new(),
        };
    }

    /// Why no step is possible after `last`.
    fn ending(&self, last: &semantics::Step) -> &'static str {
        let system = self.simulator.system();
        let mut objects = self.simulator.model.objects.ids();
        match &last.outcome {
            Err(_) => "the last step is a violation, and the run ends there",
            Ok(state) if objects.all(|object| system.is_idle(state, object)) => {
                "no step is possible: every object has finished or is idle"
            }
            Ok(_) => "no step is possible: this is a deadlock",
        }
    }
}

impl fmt::Display for Session<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let narrator = self.simulator.narrator();
        if let Some(last) = self.taken.last() {
            let log = self.taken.iter().flat_map(|step| step.story.log.iter().cloned());
            Outcome::at(&TraceStep::from(last).after, log.collect(), &narrator).fmt(f)?;
            for (text, value) in self.simulator.step(&narrator, last, None).watched {
                writeln!(f, "watched:   {}", printable(&format!("{text}: {value}")))?;
            }
            writeln!(f)?;
            if self.possible.is_empty() {
                return writeln!(f, "{}", self.ending(last));
            }
        }
        let row =
            |(index, step): (usize, &Step)| table::row(index + 1, step, narrator.several_objects());
        let rows = self.possible().iter().enumerate().map(row).collect();
        writeln!(f, "{}", table::steps_table("next", rows))
    }
}
