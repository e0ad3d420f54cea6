//! What a reader or the checker has to say about a place in a file.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Warning,
    Error,
}

/// A message in the user's words, with its place and, where we know the cure, a hint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The built-in check that this is a finding of, such as `ill-formed` or `not-understood`.
    /// An error without one means that the input could not be understood.
    pub check: Option<&'static str>,
    /// The dotted path of a state, or `Source -> Target`.
    pub subject: Option<String>,
    pub message: String,
    pub span: Span,
    pub hint: Option<String>,
    /// Other places that bear on it, each with a few words.
    pub related: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            check: None,
            subject: None,
            message: message.into(),
            span,
            hint: None,
            related: Vec::new(),
        }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn of_check(self, check: &'static str) -> Self {
        Self { check: Some(check), ..self }
    }

    pub fn about(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn with_related(mut self, span: Span, words: impl Into<String>) -> Self {
        self.related.push((span, words.into()));
        self
    }
}
