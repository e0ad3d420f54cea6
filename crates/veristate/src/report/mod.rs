//! What a check gives back, as plain data. Its JSON is documented in docs/cli.md.

mod remark;
mod search;
mod trace;
mod validation;

use std::sync::Arc;

pub use remark::{Diagnostic, Location, Related, Remark};
pub use search::{ClusterSearch, Growth, Reduction, Search, Stopped};
use serde::Serialize;
pub use trace::{Cause, Fired, Step, Time, Trace, Value};
pub use validation::{Answers, Difference, Relation, Sides, Validation};
use veristate_model::Sources;

use crate::load::Input;

/// The version of the JSON that the program writes.
pub(crate) const VERSION: u32 = 1;

/// The file name of what was said in options.
pub(crate) const COMMAND_LINE: &str = "<command line>";

/// The kind of assumption that takes a state with no way out as meant.
pub(crate) const INTENDED_END: &str = "intended-end";
/// The kind of assumption that leaves out what follows a violation that is not checked.
pub(crate) const RUNS_CUT_OFF: &str = "runs-cut-off";
/// The kind of assumption that takes two triggers one letter apart as different.
pub(crate) const SIMILAR_TRIGGERS: &str = "similar-triggers";
/// The kind of the assumptions on a diagram's words.
pub(crate) const SCENARIO_PROSE: &str = "scenario-prose";

/// All that was found in one file. It prints as the text report, without colour.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    pub(crate) version: u32,
    pub file: String,
    /// The worst of its diagrams' verdicts, or `Invalid` if a diagnostic is an error.
    pub verdict: Verdict,
    /// The sum over its diagrams.
    pub model: Size,
    /// The sum over its diagrams.
    pub search: Search,
    pub results: Vec<CheckResult>,
    pub diagrams: Vec<Diagram>,
    pub assumptions: Vec<Assumption>,
    /// What is wrong with the input or the options, as opposed to the design.
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    pub(crate) sources: Arc<Sources>,
    /// What was checked, for pictures. `None` if the file could not be read.
    #[serde(skip)]
    pub(crate) input: Option<Arc<Input>>,
}

/// The answer for a file or a diagram, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The search was complete, and found no error.
    Pass,
    /// No error so far, but the search was cut short or a check of severity error is undecided.
    Incomplete,
    /// An error was found.
    Fail,
    /// The input or the options could not be understood.
    Invalid,
}

/// Whether a violation fails the check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

/// The answer for one check or requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Holds,
    Violated,
    Unknown,
}

/// One subject that violates a check or requirement, or its one answer if none does.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CheckResult {
    /// The id of a built-in check, or the name of a requirement.
    pub id: String,
    pub status: Status,
    pub severity: Severity,
    /// The dotted path of a state, or `Source -> Target`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// For a requirement: what it asks, in plain words, with the fairness that it assumes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sentence: Option<String>,
    /// What is wrong, or why the answer is unknown.
    #[serde(flatten)]
    pub remark: Option<Remark>,
    /// A run to the violation, or one that shows a requirement to hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// An index into [`Report::diagrams`].
    pub diagram: usize,
    /// Whether an earlier result already tells of this one, so that the text report does not.
    #[serde(skip)]
    pub(crate) folded: bool,
}

/// One diagram of a file. A `.vsm` file is one diagram, whatever it imports.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagram {
    pub name: String,
    pub kind: DiagramKind,
    pub line: usize,
    pub verdict: Verdict,
    pub model: Size,
    pub search: Search,
    /// The checks and requirements that the options or a comment leave out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
}

/// What a diagram shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DiagramKind {
    State,
    Sequence,
}

/// How much is drawn, before submachines are expanded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Size {
    pub machines: usize,
    /// Final states too, but no pseudostates.
    pub states: usize,
    /// Initial and internal ones too.
    pub transitions: usize,
    /// Only where there is a sequence diagram.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub messages: Option<usize>,
}

/// A reading that was taken where a diagram leaves room. The verdict rests on it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Assumption {
    /// A name for the reading, the same wherever it is taken.
    pub kind: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// An index into [`Report::diagrams`].
    pub diagram: usize,
    /// The reading in a few words, for the closing line.
    #[serde(skip)]
    pub(crate) gist: &'static str,
}

impl Report {
    /// The results that are violated, errors and warnings alike.
    pub fn findings(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|result| result.status == Status::Violated)
    }

    /// A report that has nothing to say yet. [`Report::summed`] completes it.
    pub(crate) fn empty(file: impl Into<String>, sources: Arc<Sources>) -> Self {
        Self {
            version: VERSION,
            file: file.into(),
            verdict: Verdict::Invalid,
            model: Size::default(),
            search: Search::default(),
            results: Vec::new(),
            diagrams: Vec::new(),
            assumptions: Vec::new(),
            diagnostics: Vec::new(),
            sources,
            input: None,
        }
    }

    /// A report on a file that could not be checked at all.
    pub(crate) fn invalid(file: impl Into<String>, remark: Remark) -> Self {
        Self { diagnostics: vec![Diagnostic::error(remark)], ..Self::empty(file, Arc::default()) }
    }

    /// Fills in the top level from the diagrams. With no diagram, nothing has passed.
    pub(crate) fn summed(self) -> Self {
        let worst = self.diagrams.iter().map(|diagram| diagram.verdict).max();
        let refused = self.diagnostics.iter().any(|each| each.severity == Severity::Error);
        Self {
            verdict: worst.filter(|_| !refused).unwrap_or(Verdict::Invalid),
            model: self.diagrams.iter().fold(Size::default(), |sum, each| sum.plus(each.model)),
            search: Search::sum(self.diagrams.iter().map(|diagram| &diagram.search)),
            ..self
        }
    }
}

impl CheckResult {
    /// A result with nothing to remark.
    pub(crate) fn new(id: impl Into<String>, status: Status, severity: Severity) -> Self {
        let (subject, sentence, remark, trace) = Default::default();
        Self {
            id: id.into(),
            status,
            severity,
            subject,
            sentence,
            remark,
            trace,
            diagram: 0,
            folded: false,
        }
    }

    pub(crate) fn is_failure(&self) -> bool {
        self.status == Status::Violated && self.severity == Severity::Error
    }
}

impl Assumption {
    /// One that belongs to no place.
    pub(crate) fn new(kind: &'static str, gist: &'static str, message: String) -> Self {
        Self { kind, message, subject: None, location: None, diagram: 0, gist }
    }
}

impl Verdict {
    /// The program's exit status: 0, 3, 1 and 2, from the best to the worst.
    pub fn exit_status(self) -> u8 {
        match self {
            Verdict::Pass => 0,
            Verdict::Fail => 1,
            Verdict::Invalid => 2,
            Verdict::Incomplete => 3,
        }
    }

    pub(crate) fn with_exit_status(status: u8) -> Self {
        let known = [Verdict::Pass, Verdict::Fail, Verdict::Incomplete];
        known.into_iter().find(|it| it.exit_status() == status).unwrap_or(Verdict::Invalid)
    }

    /// The verdict on a well-formed diagram.
    pub(crate) fn of(results: &[CheckResult], search: &Search) -> Self {
        let is_open =
            |it: &CheckResult| it.status == Status::Unknown && it.severity == Severity::Error;
        if results.iter().any(CheckResult::is_failure) {
            Verdict::Fail
        } else if results.iter().any(is_open) || !search.complete {
            Verdict::Incomplete
        } else {
            Verdict::Pass
        }
    }
}

impl Size {
    fn plus(self, other: Size) -> Size {
        Size {
            machines: self.machines + other.machines,
            states: self.states + other.states,
            transitions: self.transitions + other.transitions,
            messages: self.messages.into_iter().chain(other.messages).reduce(|a, b| a + b),
        }
    }
}

impl From<veristate_model::Severity> for Severity {
    fn from(severity: veristate_model::Severity) -> Self {
        match severity {
            veristate_model::Severity::Warning => Severity::Warning,
            veristate_model::Severity::Error => Severity::Error,
        }
    }
}
