//! Follows an engine's steps on the reference semantics, which tells their stories.

use veristate_model::checked::Value;
use veristate_model::run::{Label, Snapshot, Violation};
use veristate_semantics::{Step, System, SystemState};

use crate::{Error, Trace, TraceStep};

/// A run so far. A label does not say how a guard's `?` went, so several runs may fit: each layer
/// has the steps that do, with the position of the one before.
pub(crate) struct Replay<'m> {
    system: System<'m>,
    layers: Vec<Vec<(Step, usize)>>,
}

pub(crate) struct Run {
    pub trace: Trace,
    /// `None` after a violation.
    pub end: Option<SystemState>,
}

impl<'m> Replay<'m> {
    pub fn new(system: System<'m>) -> Self {
        Self { system, layers: Vec::new() }
    }

    /// Takes the step with this label, which must end as the engine says.
    pub fn push(&mut self, label: &Label, end: Result<&Snapshot, Violation>) -> Result<(), Error> {
        let sources: Vec<Option<&SystemState>> = match self.layers.last() {
            Some(layer) => layer.iter().map(|(step, _)| step.outcome.as_ref().ok()).collect(),
            None => vec![None],
        };
        let mut layer: Vec<(Step, usize)> = Vec::new();
        for (position, source) in sources.into_iter().enumerate() {
            for step in self.system.replay(source, label) {
                let fits = match &step.outcome {
                    Ok(state) => end == Ok(&state.snapshot()),
                    Err(stop) => end == Err(stop.violation),
                };
                if fits && !layer.iter().any(|(known, _)| *known == step) {
                    layer.push((step, position));
                }
            }
        }
        if layer.is_empty() {
            let number = self.layers.len();
            return Err(Error::Internal(format!(
                "step {number} of a run does not replay: {label:?}"
            )));
        }
        self.layers.push(layer);
        Ok(())
    }

    /// Keeps those of the last steps that `fits` accepts, of which there must be one.
    pub fn confirm(&mut self, fits: impl Fn(&Step) -> bool) -> Result<(), Error> {
        let number = self.layers.len() - 1;
        self.layers[number].retain(|(step, _)| fits(step));
        match self.layers[number].is_empty() {
            true => Err(Error::Internal(format!("the semantics does not confirm step {number}"))),
            false => Ok(()),
        }
    }

    /// Lets so much time pass after the last step, which the semantics must allow.
    pub fn wait(&mut self, amount: Value) -> Result<(), Error> {
        let (system, number) = (&self.system, self.layers.len() - 1);
        self.layers[number].retain_mut(|(step, _)| match &mut step.outcome {
            Ok(state) => system.advance(state, amount).map(|later| *state = later).is_some(),
            Err(_) => amount == 0,
        });
        self.confirm(|_| true)
    }

    pub fn pop(&mut self) {
        self.layers.pop();
    }

    /// The ways in which the last step may have gone.
    pub fn last_steps(&self) -> impl Iterator<Item = &Step> {
        self.layers.last().into_iter().flatten().map(|(step, _)| step)
    }

    /// The position of a last step that ends as one does which `wanted` accepts, whatever its label.
    /// The semantics gives such steps as one, with the facts of all.
    pub fn find_twin(&self, wanted: impl Fn(&Step) -> bool) -> Option<usize> {
        let (last, earlier) = self.layers.split_last()?;
        last.iter().position(|(step, before)| {
            let all = match earlier.last().map(|layer| &layer[*before].0.outcome) {
                Some(Ok(source)) => self.system.steps(source),
                _ => self.system.initial_steps(),
            };
            let is_twin =
                |it: &&Step| it.label.cause == step.label.cause && it.outcome == step.outcome;
            all.iter().filter(is_twin).any(&wanted)
        })
    }

    /// The run that ends with this one of the [last steps](Self::last_steps).
    pub fn run(&self, position: usize) -> Run {
        let end = self.last_steps().nth(position).and_then(|step| step.outcome.clone().ok());
        Run { trace: self.trace(position), end }
    }

    pub fn trace(&self, position: usize) -> Trace {
        let mut steps = self.steps(position).into_iter().map(TraceStep::from);
        Trace {
            start: steps.next().expect("a run has started"),
            steps: steps.collect(),
            loop_start: None,
            pauses: Vec::new(),
            passed_over: Vec::new(),
            shortest: false,
            until: None,
        }
    }

    /// The steps of that run, from its start.
    pub fn steps(&self, mut position: usize) -> Vec<&Step> {
        let mut steps = Vec::new();
        for layer in self.layers.iter().rev() {
            let (step, before) = &layer[position];
            steps.push(step);
            position = *before;
        }
        steps.reverse();
        steps
    }
}

impl From<&Step> for TraceStep {
    fn from(step: &Step) -> Self {
        let (after, violation, fault) = match &step.outcome {
            Ok(state) => (state.snapshot(), None, None),
            Err(stop) => (stop.snapshot.clone(), Some(stop.violation), stop.fault),
        };
        Self {
            label: step.label.clone(),
            time: 0,
            story: step.story.clone(),
            after,
            violation,
            fault,
        }
    }
}
