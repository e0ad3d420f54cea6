//! Where unattended runs end.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use veristate_model::run::Snapshot;

use crate::narrate::Narrator;
use crate::printable::printable;
use crate::render::json;
use crate::report::VERSION;
use crate::{Time, Trace, Value, Verdict};

/// The outcomes of a script or a replay. It prints as text.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Simulation {
    version: u32,
    /// `Fail` after a violation or a replay that diverges; `Incomplete` if a run never rests, or
    /// some were left out.
    pub verdict: Verdict,
    /// Whether no run was left out for being too many.
    pub complete: bool,
    /// Each distinct one once.
    pub outcomes: Vec<Outcome>,
}

/// The system at the end of a run.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Outcome {
    /// The active leaf states of all objects, sorted.
    pub active: Vec<String>,
    pub variables: BTreeMap<String, Value>,
    pub log: Vec<String>,
    /// `None` in a model with no time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// The pools that are not empty, oldest event first.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pools: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "End::is_rest")]
    pub end: End,
    /// Why the run ended, unless it came to rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// A run that ends so. Of all runs, only those that go wrong or are watched have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

/// How a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum End {
    /// All events were sent, and no object has a step.
    Rest,
    Violation,
    /// The objects go on for ever by themselves.
    Restless,
    /// A saved trace was followed to its end.
    Replayed,
    /// A step of a saved trace cannot be taken.
    Diverged,
}

impl End {
    fn is_rest(&self) -> bool {
        *self == End::Rest
    }
}

impl Simulation {
    pub(super) fn new(outcomes: Vec<Outcome>, complete: bool) -> Self {
        let verdicts = outcomes.iter().map(|outcome| match outcome.end {
            End::Rest | End::Replayed => Verdict::Pass,
            End::Restless => Verdict::Incomplete,
            End::Violation | End::Diverged => Verdict::Fail,
        });
        let at_best = if complete { Verdict::Pass } else { Verdict::Incomplete };
        Self { version: VERSION, verdict: verdicts.fold(at_best, Ord::max), complete, outcomes }
    }

    /// One object on one line.
    pub fn to_json(&self) -> String {
        json::line(self)
    }
}

impl Outcome {
    /// A run that has come to rest at `snapshot`.
    pub(super) fn at(snapshot: &Snapshot, now: i64, log: Vec<String>, narrator: &Narrator) -> Self {
        Self {
            active: narrator.leaves(snapshot),
            variables: narrator.variables(snapshot, |_| true),
            log,
            time: narrator.time(now),
            pools: narrator.pools(snapshot),
            end: End::Rest,
            message: None,
            trace: None,
        }
    }
}

impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, outcome) in self.outcomes.iter().enumerate() {
            if self.outcomes.len() > 1 {
                let gap = if index == 0 { "" } else { "\n" };
                writeln!(f, "{gap}outcome {} of {}", index + 1, self.outcomes.len())?;
            }
            outcome.fmt(f)?;
        }
        if !self.complete {
            writeln!(f, "\nincomplete: there are too many runs to follow them all")?;
        }
        Ok(())
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(trace) = &self.trace {
            writeln!(f, "{trace}")?;
        }
        let variables = self.variables.iter().map(|(name, value)| format!("{name} = {value}"));
        let pools =
            self.pools.iter().map(|(object, events)| format!("{object}: [{}]", events.join(", ")));
        let lines = [
            ("time", self.time.iter().map(Time::to_string).collect()),
            ("active", self.active.join(", ")),
            ("variables", variables.collect::<Vec<_>>().join(", ")),
            ("pools", pools.collect::<Vec<_>>().join(", ")),
            ("log", self.log.join(" | ")),
            ("end", self.message.clone().unwrap_or_default()),
        ];
        for (heading, text) in lines.iter().filter(|(_, text)| !text.is_empty()) {
            writeln!(f, "{:11}{}", format!("{heading}:"), printable(text))?;
        }
        Ok(())
    }
}
