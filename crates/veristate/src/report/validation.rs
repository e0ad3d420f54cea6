//! What a validation gives back, as plain data. Its JSON is documented in docs/validation.md.

use std::sync::Arc;

use serde::Serialize;
use veristate_model::Sources;

use super::{Remark, Status, Trace, Verdict};

/// How one translation compares with its model. It prints as the text report, without colour.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Validation {
    pub(crate) version: u32,
    pub file: String,
    /// The target, as `--against` spells it.
    pub against: &'static str,
    /// The file that was judged in place of a fresh export.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
    /// Never [`Verdict::Invalid`].
    pub verdict: Verdict,
    pub result: Relation,
    /// Who ran the text.
    pub judge: String,
    /// What was compared, and what the result rests on.
    pub compared: Vec<String>,
    pub states: Sides<Option<u64>>,
    /// The requirements and checks that the text answers.
    pub results: Vec<Answers>,
    /// The requirements of which the text says nothing.
    pub not_stated: Vec<String>,
    /// The lines of a diagram that neither side has.
    pub not_understood: Vec<Remark>,
    /// The first thing that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// Where the text includes the model's runs: one that only it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_run: Option<Difference>,
    /// Why the comparison is not complete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Remark>,
    #[serde(skip)]
    pub(crate) sources: Arc<Sources>,
}

/// What a translation is to its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Relation {
    /// They have the same states and steps.
    Equivalent,
    /// It has every run of the model, and perhaps more.
    Includes,
    /// An outside tool gives the same verdicts and counts.
    Agrees,
    Differs,
    /// No difference so far, but the comparison was cut short.
    Unknown,
}

/// One value for the model, and one for its translation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Sides<T> {
    pub model: T,
    pub text: T,
}

/// What the two sides say of one requirement or check.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Answers {
    pub id: String,
    #[serde(flatten)]
    pub status: Sides<Status>,
    /// Why one of them is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The run that an outside tool gave, as the model takes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

/// Something that one side has and the other lacks.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Difference {
    pub message: String,
    /// What each side does there.
    pub details: Vec<String>,
    /// The run that leads there. If a step of the model is what the text lacks, that is its last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

impl Difference {
    pub(crate) fn new(message: String) -> Self {
        Self { message, details: Vec::new(), trace: None }
    }
}
