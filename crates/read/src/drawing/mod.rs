//! Diagrams as drawn: what every reader of a diagram format produces.
//!
//! A drawing says what is in the picture and nothing of what it means; `sketch` decides that.
//! Spans lie in the outer file. Texts are plain: the format's markup and escapes are resolved, and
//! a line break in a label is `'\n'`.

mod interaction;
mod machine;

pub use interaction::*;
pub use machine::*;
use veristate_model::{Diagnostic, Span};

/// One diagram of a file.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// Its title or name, if the author gave one.
    pub name: Option<String>,
    /// Its first line, or its element.
    pub span: Span,
    pub content: Content,
    /// Each line of a comment that starts with `veristate:`, without that word.
    pub directives: Vec<Text>,
    /// What starts a comment in its format. Empty in the file of a modelling tool.
    pub comment_mark: &'static str,
    /// The habits of a tool that the reader saw through.
    pub assumptions: Vec<Assumption>,
    /// `not-understood` warnings, and errors that make this one diagram unreadable.
    pub diagnostics: Vec<Diagnostic>,
}

impl Drawing {
    pub fn new(name: Option<String>, span: Span, content: Content) -> Self {
        Self {
            name,
            span,
            content,
            directives: vec![],
            comment_mark: "",
            assumptions: vec![],
            diagnostics: vec![],
        }
    }
}

#[derive(Clone, Debug)]
pub enum Content {
    Machine(Machine),
    Interaction(Interaction),
}

/// Words of the author. If `text` is as long as `span`, offsets in one are offsets in the other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub text: String,
    pub span: Span,
}

impl Text {
    pub fn new(text: impl Into<String>, span: Span) -> Self {
        Self { text: text.into(), span }
    }
}

/// A reading that was taken where the diagram leaves room for several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// Which reading, in kebab case, such as `prose-guard`.
    pub id: &'static str,
    /// The reading in a few words that fit every place where it is taken, for the summary:
    /// "a guard in prose may be true or false".
    pub reading: &'static str,
    /// What it was applied to: a label, a state's name, `Source -> Target`.
    pub subject: String,
    pub span: Span,
}

/// The warning for a line or an element that is left out of the model.
pub fn not_understood(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(span, message).of_check("not-understood")
}
