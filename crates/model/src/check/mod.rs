//! Gives a [`syntax::File`] its meaning: names, types, elaboration and well-formedness.

use crate::checked::{CheckedModel, Expr, ObjectId, Type};
use crate::run::Message;
use crate::{Diagnostic, syntax};

/// What the command line adds to a file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// New values for constants.
    pub defines: Vec<(syntax::Name, syntax::Expr)>,
    /// Names and values that override the file's options.
    pub options: Vec<(syntax::Name, syntax::Name)>,
    /// Requirements after the file's own.
    pub requirements: Vec<syntax::Check>,
    /// Scalar expressions to resolve as a requirement's conditions are.
    pub watches: Vec<syntax::Expr>,
    /// Events to resolve.
    pub deliveries: Vec<syntax::Delivery>,
    /// Also enforce the constraints of UML that the language relaxes.
    pub strict: bool,
}

/// The outcome of [`check`].
#[derive(Clone, Debug, Default)]
pub struct Checked {
    /// Present unless a diagnostic is an error.
    pub model: Option<CheckedModel>,
    /// With a model, one for each of [`Settings::watches`].
    pub watches: Vec<(Expr, Type)>,
    /// With a model, one for each of [`Settings::deliveries`].
    pub deliveries: Vec<(ObjectId, Message)>,
    /// In the order of the text, and each once however many objects share a machine.
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks `file` and elaborates it into a model that is ready to run.
pub fn check(_file: &syntax::File, _settings: &Settings) -> Checked {
    Checked::default()
}
