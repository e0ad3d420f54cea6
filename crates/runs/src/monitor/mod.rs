//! Holds a log against a model, by keeping the set of the model's states that explain it so far.
//!
//! Each `entry` of the log becomes an `observation`, in the `names` of the model. `explain` takes a
//! set past it, hiding the steps that are out of `sight`, and `memory` remembers the result.

mod entry;
mod explain;
mod follow;
mod memory;
mod names;
mod observation;
mod sight;

use std::io::Read;

use veristate_model::checked::{
    CheckedModel, EventId, ObjectId, RequirementId, TransitionId, Value,
};
use veristate_model::run::Snapshot;

use self::follow::Follower;
pub use crate::log::Complaint;
use crate::log::Log;
pub use crate::requirement::{Breach, is_monitored};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The log is named as a CSV file is.
    pub is_table: bool,
    pub pattern: Option<String>,
    /// The field whose values are runs of their own.
    pub by: Option<String>,
    /// What a bare number counts as a time, such as `ms`.
    pub time_unit: Option<String>,
    /// When the system started: a time, or `any`.
    pub start: Option<String>,
    /// The events between objects that the log shows.
    pub observed: Vec<EventId>,
    /// The signals of the environment that it does not show.
    pub hidden: Vec<EventId>,
    pub allows_unhandled: bool,
    pub allows_broken_invariants: bool,
    pub requirements: Vec<RequirementId>,
    /// The limit on the explanations of one line.
    pub most: usize,
}

/// What has come of a log, up to its end or its first fault.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// How many entries were read.
    pub lines: u64,
    /// How many lines did not match the pattern.
    pub skipped: u64,
    /// How many lines above the header of a table were taken as its title.
    pub titles: u64,
    /// How many entries were passed over, since the model does not have their events.
    pub foreign: u64,
    pub runs: usize,
    /// The model has time, and this many entries have none.
    pub untimed: u64,
    /// The fields that mean nothing to the model.
    pub ignored: Vec<String>,
    /// Each transition as drawn, and whether every run that explains the log fires it.
    pub coverage: Vec<(TransitionId, bool)>,
    /// What the system is about to break at the end of the log, unless a signal comes first.
    pub doom: Option<Breach>,
    pub stop: Option<Stop>,
}

/// The line at which the log was not followed further.
#[derive(Clone, Debug)]
pub struct Stop {
    pub line: u64,
    pub text: String,
    /// The event as the line has it.
    pub event: String,
    /// The value of the field that tells runs apart.
    pub run: Option<String>,
    pub fault: Fault,
    pub allowed: Vec<Allowed>,
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// The event cannot come in any of these states.
    NotAllowed(Vec<Snapshot>),
    /// The event leads to these states, and none has the line's states and values.
    Fields(Vec<Snapshot>),
    /// Something that the log would show has to happen before the line's time.
    Late,
    /// The line says what no run can show.
    Impossible(Complaint),
    /// Every run that explains the line has broken something, such as this.
    Breach(Breach),
    Unreadable(Complaint),
    TooLarge,
}

/// An event that could have come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allowed {
    pub object: ObjectId,
    pub event: EventId,
    /// `None` stands for too many lists to give.
    pub arguments: Option<Vec<Value>>,
}

/// Follows the log to its end or its first fault.
///
/// # Errors
/// If the settings cannot be understood.
pub fn monitor(
    model: &CheckedModel,
    settings: &Settings,
    log: impl Read,
) -> Result<Summary, Complaint> {
    let log = Log::new(log, settings.is_table, settings.pattern.as_deref())?;
    Ok(Follower::new(model, settings)?.follow(log))
}
