//! Stepping through a model by hand.

use std::fmt;

use veristate_decide::TraceStep;
use veristate_semantics::{self as semantics, SystemState};

use super::{Outcome, Simulator, Timed, time};
use crate::printable::printable;
use crate::render::table;
use crate::{Remark, Step, Trace};

/// A run that its user picks step by step. It prints as the state of the system and the numbered
/// steps that are possible in it.
pub struct Session<'a> {
    simulator: &'a Simulator,
    /// From the start. Empty while there are several ways to start, and none has been picked.
    taken: Vec<Timed>,
    /// For each time that time was let pass: after how many steps, and until when.
    waits: Vec<(usize, i64)>,
    possible: Vec<semantics::Step>,
}

impl<'a> Session<'a> {
    pub(super) fn new(simulator: &'a Simulator) -> Self {
        let possible = simulator.system().initial_steps();
        let mut session = Self { simulator, taken: Vec::new(), waits: Vec::new(), possible };
        if session.possible.len() == 1 {
            session.take(0);
        }
        session
    }

    /// After the first `steps` steps of `trace`. `None` if that is no run of the model.
    pub(crate) fn along(simulator: &'a Simulator, trace: &Trace, steps: usize) -> Option<Self> {
        let possible = simulator.system().initial_steps();
        let mut session = Self { simulator, taken: Vec::new(), waits: Vec::new(), possible };
        for Step { taken, .. } in std::iter::once(&trace.start).chain(trace.steps.get(..steps)?) {
            if taken.time > session.now() {
                session.waits.push((session.taken.len(), taken.time));
                session.look_ahead();
            }
            let is_it = |step: &semantics::Step| {
                let step = TraceStep::from(step);
                (&step.label, &step.after) == (&taken.label, &taken.after)
            };
            session.take(session.possible.iter().position(is_it)?);
        }
        Some(session)
    }

    /// The steps that can be taken now.
    pub fn possible(&self) -> Vec<Step> {
        let before = self.taken.last().map(|last| TraceStep::from(&last.step).after);
        let narrator = self.simulator.narrator();
        let tell = |step: &semantics::Step| {
            let timed = Timed { step: step.clone(), time: self.now() };
            self.simulator.step(&narrator, &timed, before.as_ref())
        };
        self.possible.iter().map(tell).collect()
    }

    /// Takes the step at `index` in [`Session::possible`]. False if there is none.
    pub fn take(&mut self, index: usize) -> bool {
        let exists = index < self.possible.len();
        if exists {
            let timed = Timed { step: self.possible.swap_remove(index), time: self.now() };
            self.taken.push(timed);
            self.look_ahead();
        }
        exists
    }

    /// Whether the model has timers, or requirements with a length of time.
    pub fn has_time(&self) -> bool {
        self.simulator.model.has_time()
    }

    /// Lets a length of time such as `5` or `2s` pass; with `None`, until another timer may expire or
    /// one must.
    ///
    /// # Errors
    /// If that is no length of time, or a step has to be taken before it is over.
    pub fn wait(&mut self, length: Option<&str>) -> Result<(), Remark> {
        let model = &self.simulator.model;
        let length = length.map(|text| time::length(model, text)).transpose()?;
        let state = self.state().ok_or_else(|| Remark::new("no time can pass here"))?;
        let longest = self.simulator.system().longest_delay(&state);
        let opening = state.timers().into_iter().map(|(_, it)| it.low - it.elapsed);
        let next = opening.filter(|&wait| wait > 0).chain(longest).min();
        match (length.or(next), longest) {
            (None, _) => Err(Remark::new("no timer runs")),
            (_, Some(0)) => Err(Remark::new("a step has to be taken before time can pass")),
            (Some(length), Some(longest)) if length > longest => {
                let longest = model.show_time(longest);
                Err(Remark::new(format!("a timer expires after {longest} at the latest")))
            }
            (Some(length), _) => {
                self.waits.push((self.taken.len(), self.now() + length));
                self.look_ahead();
                Ok(())
            }
        }
    }

    /// Takes back the last step or wait. False at the start.
    pub fn undo(&mut self) -> bool {
        let forced = usize::from(self.simulator.system().initial_steps().len() == 1);
        let steps = self.taken.len();
        let is_undone = self.waits.pop_if(|wait| wait.0 == steps).is_some()
            || steps > forced && self.taken.pop().is_some();
        self.look_ahead();
        is_undone
    }

    /// The run so far, once it has started.
    pub fn trace(&self) -> Option<Trace> {
        (!self.taken.is_empty()).then(|| self.simulator.trace(&self.taken, self.now()))
    }

    /// Those that run, in words.
    pub(crate) fn timers(&self) -> Vec<String> {
        self.state().iter().flat_map(|it| time::timers(&self.simulator.model, it)).collect()
    }

    fn now(&self) -> i64 {
        self.waits.last().map_or(0, |&(_, until)| until)
    }

    /// `None` before the start, and after a violation.
    fn state(&self) -> Option<SystemState> {
        let Timed { step, time } = self.taken.last()?;
        self.simulator.system().advance(step.outcome.as_ref().ok()?, self.now() - time)
    }

    fn look_ahead(&mut self) {
        let system = self.simulator.system();
        self.possible = match self.state() {
            Some(state) => system.steps(&state),
            None if self.taken.is_empty() => system.initial_steps(),
            None => Vec::new(),
        };
    }

    /// Why no step is possible.
    pub(crate) fn ending(&self) -> &'static str {
        let system = self.simulator.system();
        let mut objects = self.simulator.model.objects.ids();
        match self.state() {
            None => "the last step is a violation, and the run ends there",
            Some(state) if !state.timers().is_empty() => "no step is possible until time passes",
            Some(state) if objects.all(|object| system.is_idle(&state, object)) => {
                "no step is possible: every object has finished or is idle"
            }
            Some(_) => "no step is possible: this is a deadlock",
        }
    }
}

impl fmt::Display for Session<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let narrator = self.simulator.narrator();
        if let Some(last) = self.taken.last() {
            let log = self.taken.iter().flat_map(|it| it.step.story.log.iter().cloned());
            let after = TraceStep::from(&last.step).after;
            Outcome::at(&after, self.now(), log.collect(), &narrator).fmt(f)?;
            for timer in self.timers() {
                writeln!(f, "timer:     {}", printable(&timer))?;
            }
            for (text, value) in self.simulator.step(&narrator, last, None).watched {
                writeln!(f, "watched:   {}", printable(&format!("{text}: {value}")))?;
            }
            writeln!(f)?;
            if self.possible.is_empty() {
                return writeln!(f, "{}", self.ending());
            }
        }
        let row =
            |(index, step): (usize, &Step)| table::row(index + 1, step, narrator.several_objects());
        let rows = self.possible().iter().enumerate().map(row).collect();
        writeln!(f, "{}", table::steps_table("next", rows))
    }
}
