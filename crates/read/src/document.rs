//! What reading a file gives.

use std::path::PathBuf;

use veristate_model::{Diagnostic, Sources, Span, syntax};

use crate::drawing::{Assumption, Drawing, Text};
use crate::files::Refusal;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Take no readings but those on prose, and hold diagrams to UML.
    pub strict: bool,
    /// The folder that no include, import or href may lead out of.
    pub project: PathBuf,
}

/// One file, with all that it refers to.
#[derive(Debug)]
pub struct Document {
    pub sources: Sources,
    /// Never an empty list.
    pub content: Result<Vec<Diagram>, Unread>,
    /// The tool's id of each element that has one, by its place.
    pub elements: Vec<(Span, String)>,
}

/// Why a file gave no diagram.
#[derive(Debug)]
pub enum Unread {
    /// It holds no state machine and no interaction, in any notation that is known.
    NoDiagram,
    /// It is in this notation, which runs differently from UML.
    OtherNotation(&'static str),
    Refused(Refusal),
    Invalid(Vec<Diagnostic>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagramKind {
    /// A whole file in the model language.
    Model,
    StateMachine,
    Sequence,
}

/// The size of a diagram as it is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub machines: usize,
    pub states: usize,
    pub transitions: usize,
    pub messages: usize,
}

impl From<syntax::Counts> for Counts {
    fn from(syntax::Counts { machines, states, transitions }: syntax::Counts) -> Self {
        Self { machines, states, transitions, messages: 0 }
    }
}

/// A part of a file that is checked on its own.
#[derive(Clone, Debug)]
pub struct Diagram {
    pub name: String,
    pub kind: DiagramKind,
    pub span: Span,
    pub counts: Counts,
    /// `None` if there is nothing to search: in a sequence diagram, in a submachine that is checked
    /// as part of another diagram, or after an error.
    pub model: Option<syntax::File>,
    /// Of a sequence diagram.
    pub interaction: Option<syntax::interaction::Interaction>,
    /// It was read as its author most likely meant it, not to the letter of UML.
    pub is_sketch: bool,
    pub assumptions: Vec<Assumption>,
    /// An error that is of no check means that the diagram could not be understood.
    pub diagnostics: Vec<Diagnostic>,
    /// As [`Drawing::comment_mark`].
    pub comment_mark: &'static str,
    /// The ids after `veristate: allow`.
    pub allow: Vec<Text>,
    /// The ids after `veristate: deny`.
    pub deny: Vec<Text>,
    /// The signals that stand for "at some later moment" on an arrow with no trigger.
    pub invented: Vec<String>,
    /// States with no way out that may well be meant so, each with the reason. A deadlock in which
    /// only such states wait depends on the reading, and is no more than a warning.
    pub doubtful_ends: Vec<(Span, &'static str)>,
    /// The author's words that the model leaves out, by the span of the state or transition that
    /// they stood on: captions, descriptions, and labels in prose.
    pub remarks: Vec<(Span, String)>,
    /// Its machines as their authors drew them, submachines and imports too, each with a name. One
    /// in the model language has no drawing, and nor has a picture that is only a view of a model.
    pub drawings: Vec<Drawing>,
}

impl Diagram {
    pub(crate) fn new(name: String, kind: DiagramKind, span: Span) -> Self {
        Self {
            name,
            kind,
            span,
            counts: Counts::default(),
            model: None,
            interaction: None,
            is_sketch: false,
            assumptions: vec![],
            diagnostics: vec![],
            comment_mark: "",
            allow: vec![],
            deny: vec![],
            invented: vec![],
            doubtful_ends: vec![],
            remarks: vec![],
            drawings: vec![],
        }
    }
}
