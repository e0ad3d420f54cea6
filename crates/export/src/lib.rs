//! Writers of models in other notations.
//!
//! Each writes a [`syntax::File`] so that reading the text back gives a model with the same states,
//! steps and findings. What a picture cannot say goes into `veristate:` comments.

#![forbid(unsafe_code)]

mod picture;
mod remarks;
mod settings;
mod vsm;

pub use picture::Notation;
use veristate_model::{Span, syntax};
pub use vsm::{instantiation, label, member_text, word as as_name};

/// One system of a file, with what is said of it outside the model.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub model: &'a syntax::File,
    /// Prose to keep beside the state or the transition that has the span.
    pub remarks: &'a [(Span, String)],
    /// The states, by the span of their name, in which a deadlock is only a warning.
    pub doubtful_ends: &'a [(Span, &'static str)],
    pub allow: &'a [String],
    pub deny: &'a [String],
}

/// The model language. A line of three dashes stands between two parts.
pub fn vsm(parts: &[Part]) -> String {
    let part = |part: &Part| {
        let settings =
            settings::comments(part).into_iter().map(|line| format!("// veristate: {line}\n"));
        let (settings, model) = (settings.collect::<String>(), vsm::file(part.model, part.remarks));
        if settings.is_empty() { model } else { format!("{settings}\n{model}") }
    };
    parts.iter().map(part).collect::<Vec<_>>().join("\n---\n\n")
}

/// PlantUML, with one diagram for each part.
///
/// # Errors
/// If a name cannot be drawn.
pub fn plantuml(parts: &[Part]) -> Result<String, String> {
    let diagrams = parts.iter().map(|part| picture::write(part, picture::Notation::PlantUml));
    Ok(diagrams.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

/// Mermaid. A file of it holds one diagram, so several parts become Markdown with a fence each.
///
/// # Errors
/// If a name cannot be drawn.
pub fn mermaid(parts: &[Part]) -> Result<String, String> {
    let diagrams = parts.iter().map(|part| picture::write(part, picture::Notation::Mermaid));
    let mut diagrams = diagrams.collect::<Result<Vec<_>, _>>()?;
    if diagrams.len() > 1 {
        diagrams.iter_mut().for_each(|diagram| *diagram = format!("```mermaid\n{diagram}```\n"));
    }
    Ok(diagrams.join("\n"))
}
