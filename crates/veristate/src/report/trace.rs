//! A run, in the model's own names.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use veristate_decide::TraceStep;

use super::Location;

/// A run of the system. It prints as a table.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Trace {
    /// How all objects took their initial transitions.
    pub start: Step,
    pub steps: Vec<Step>,
    /// If the run goes round for ever: the index of the first step that is repeated. If that is the
    /// number of steps, the run stays for ever where it ends.
    pub loop_start: Option<usize>,
    /// After so many steps the run stays for a moment, where that bears on the requirement.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pauses: Vec<usize>,
    /// Whether it is known that no shorter run shows the same.
    pub shortest: bool,
    /// After the last step, time passes until this moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
    /// `ms`, where the model's durations have units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_unit: Option<&'static str>,
    /// Whether there are several objects, so that a table has to name them.
    #[serde(skip)]
    pub(crate) several_objects: bool,
}

/// One step of one object, and where it leaves the system.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Step {
    /// `None` at the start, when all objects step.
    pub object: Option<String>,
    /// The signal or call that it took, with its arguments: `take(2)`.
    pub event: Option<String>,
    pub cause: Cause,
    /// When it was taken. `None` in a model with no time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// The delayed or periodic signal that reached the object's pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrived: Option<String>,
    /// The active leaf states of all objects, sorted: `door.Closed.Locked`.
    pub active: Vec<String>,
    pub fired: Vec<Fired>,
    /// Each as its receiver and the event: `lock.open(1)`.
    pub sent: Vec<String>,
    /// The variables that have a new value.
    pub changed: BTreeMap<String, Value>,
    /// The pools that are not empty, oldest event first.
    pub pools: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
    /// The value of each watched expression after the step.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub watched: BTreeMap<String, Value>,
    /// The id of the check that stopped the step halfway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<String>,
    /// At the start: `active`, without the name of the object if there is only one.
    #[serde(skip)]
    pub(crate) first_states: Vec<String>,
    /// The same in the model's ids, for pictures and to go on from.
    #[serde(skip)]
    pub(crate) taken: TraceStep,
}

/// A moment of a run. It prints as the model would write it, and is a number in JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Time {
    /// Since the start: milliseconds if the model's durations have units, else its own unit.
    pub elapsed: i64,
    #[serde(skip)]
    pub(crate) words: String,
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.words.fmt(f)
    }
}

/// Why a step was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cause {
    Start,
    /// A signal came from outside.
    Environment,
    /// An arrow with no trigger in a sketch was taken "at some later moment".
    Later,
    /// The object took an event from its pool.
    Pool,
    /// A state had completed.
    Completion,
    /// The condition of a `when(…)` was true.
    Change,
    /// A do-activity ran one statement.
    Activity,
    /// A call returned.
    Return,
    /// The timer of an `after(…)` expired.
    After,
    /// The `wait` of a do-activity ended.
    Wait,
    /// The time had come for a signal that the environment sends `every` so often.
    Every,
    /// A delayed signal reached the object's pool.
    Arrival,
}

/// A transition, or a segment of one, that a step began.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Fired {
    /// `Source -> Target`.
    pub transition: String,
    pub location: Location,
    /// The bare names of its ends, for tables. An internal transition has no target.
    #[serde(skip)]
    pub(crate) source: String,
    #[serde(skip)]
    pub(crate) target: Option<String>,
    #[serde(skip)]
    pub(crate) is_initial: bool,
}

/// The value of a variable or an expression.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    Bool(bool),
    Number(i64),
    /// A literal, an object or `none`.
    Name(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(value) => value.fmt(f),
            Value::Number(value) => value.fmt(f),
            Value::Name(name) => name.fmt(f),
        }
    }
}
