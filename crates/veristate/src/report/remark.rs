//! Words about a place in a file.

use serde::Serialize;
use veristate_model::Span;

use super::Severity;

/// A message with its place and, where the cure is known, a hint.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Remark {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
}

/// Another place that bears on a remark.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Related {
    pub message: String,
    pub location: Location,
}

/// A remark on the input or the options that is no result of a check.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    #[serde(flatten)]
    pub remark: Remark,
}

/// A place in a file. Lines and columns count from 1, and a column is a character.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The id of the element, in a file that a modelling tool wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    /// What to underline, in the sources of the report that holds this.
    #[serde(skip)]
    pub(crate) span: Span,
}

impl Remark {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, hint: None, related: Vec::new() }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl Diagnostic {
    pub(crate) fn error(remark: Remark) -> Self {
        Self { severity: Severity::Error, remark }
    }
}
