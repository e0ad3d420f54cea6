//! Decides a model's checks by search, and replays what it finds.

#![forbid(unsafe_code)]

mod outcome;
mod settings;
mod simulate;

pub use outcome::*;
pub use settings::*;
pub use simulate::{End, Ending, Script, Simulation, simulate};
use veristate_model::Span;
use veristate_model::checked::CheckedModel;
use veristate_semantics::{Step, System};

/// Why a model got no answer at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The constructs that need time, by name.
    Timed(Vec<(&'static str, Span)>),
    /// The compiled engine was asked for, and this build or this processor has none.
    NoCompiler,
    /// A fault of ours, such as a run that does not replay. Never a finding.
    Internal(String),
}

pub fn check(model: &CheckedModel, settings: &Settings, watch: Watch) -> Result<Outcome, Error> {
    let _ = (reference(model)?, settings, watch);
    Err(Error::Internal("the search has not landed".into()))
}

/// The reference semantics of a model, for stepping through it by hand.
pub fn reference(model: &CheckedModel) -> Result<System<'_>, Error> {
    if model.timed.is_empty() {
        Ok(System::new(model))
    } else {
        Err(Error::Timed(model.timed.clone()))
    }
}

impl From<&Step> for TraceStep {
    fn from(step: &Step) -> Self {
        let (after, violation, fault) = match &step.outcome {
            Ok(state) => (state.snapshot(), None, None),
            Err(stop) => (stop.snapshot.clone(), Some(stop.violation), stop.fault),
        };
        Self { label: step.label.clone(), story: step.story.clone(), after, violation, fault }
    }
}
