//! How a search went.

use serde::Serialize;

use super::Location;

/// The first pass over the states of a model, or its random runs.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Search {
    pub states: u64,
    pub steps: u64,
    /// Whether every reachable state was covered.
    pub complete: bool,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stopped>,
    /// After a search that was too big: the parts of the model that took the most values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub growth: Vec<Growth>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reductions: Vec<Reduction>,
    /// How many of the states came from a checkpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<ClusterSearch>,
}

/// The cluster that shared a search.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ClusterSearch {
    pub members: usize,
    /// By the member that gives this report.
    pub bytes_sent: u64,
    /// Names the member that ended the search early, and what happened to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<String>,
}

/// Why a search is not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stopped {
    Memory,
    Timeout,
    Interrupted,
    /// An error was found, and the search did not keep going.
    Error,
    /// Only random runs were taken.
    Random,
    /// Every way to start ends in a violation, of a check that was left out.
    NoStart,
    /// An ill-formed model is not searched.
    IllFormed,
    /// A member of the cluster has died, fallen silent or never come.
    Member,
}

/// A variable or a pool that multiplies the number of states.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Growth {
    pub subject: String,
    /// It took at least this many distinct values.
    pub values: u64,
    pub hint: String,
    pub location: Location,
}

/// A way to leave out states that keeps every finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reduction {
    PartialOrder,
    Symmetry,
    DeadSlots,
}

impl Search {
    /// For a diagram that has no states to search.
    pub(crate) fn needless() -> Self {
        Self { complete: true, ..Self::default() }
    }

    /// Why it was cut short, in words.
    pub(crate) fn reason(&self) -> Option<&str> {
        let trouble = self.cluster.as_ref().and_then(|it| it.trouble.as_deref());
        self.stopped.map(|stopped| trouble.unwrap_or(stopped.reason()))
    }

    pub(crate) fn sum<'a>(searches: impl Iterator<Item = &'a Search>) -> Self {
        let mut sum = searches.cloned().reduce(Search::plus).unwrap_or_default();
        sum.reductions.sort();
        sum.reductions.dedup();
        sum
    }

    fn plus(mut self, other: Search) -> Search {
        self.states += other.states;
        self.steps += other.steps;
        self.complete &= other.complete;
        self.seconds += other.seconds;
        self.stopped = self.stopped.or(other.stopped);
        self.resumed = self.resumed.or(other.resumed);
        self.cluster = self.cluster.or(other.cluster);
        self.growth.extend(other.growth);
        self.reductions.extend(other.reductions);
        self
    }
}

impl Stopped {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Stopped::Memory => "the search reached its memory limit",
            Stopped::Timeout => "the search ran out of time",
            Stopped::Interrupted => "the search was interrupted",
            Stopped::Error => "the search ended early, since it had found an error",
            Stopped::Random => {
                "only random runs were taken, which can find errors but prove nothing"
            }
            Stopped::Member => "a member of the cluster was lost",
            Stopped::NoStart => "no run gets past its start",
            Stopped::IllFormed => "an ill-formed model is not searched",
        }
    }
}
