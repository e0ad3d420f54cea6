//! Runs a model unattended: each event is sent once the system has come to rest.

use veristate_model::checked::{CheckedModel, ObjectId};
use veristate_model::run::{Message, Snapshot};

use crate::{Engine, Error, Trace};

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub engine: Engine,
    pub events: Vec<(ObjectId, Message)>,
    /// Follow every run, and not only the first.
    pub all: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simulation {
    /// Each distinct one once, sorted.
    pub endings: Vec<Ending>,
    /// Set if runs were left out, because they pass more than this many states.
    pub cut_short: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub end: End,
    pub snapshot: Snapshot,
    pub log: Vec<String>,
    /// One run that ends so. Putting an event of the script in its pool is no step of it.
    pub trace: Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    /// All events were sent, and no object has a step.
    Rest,
    /// The last step of the trace is a violation.
    Broken,
    /// The pool of this event of the script was full.
    PoolFull(usize),
    /// The run goes round the trace's loop, and never comes to rest.
    Restless,
}

pub fn simulate(model: &CheckedModel, script: &Script) -> Result<Simulation, Error> {
    let _ = (model, script);
    Err(Error::Internal("simulation has not landed".into()))
}
