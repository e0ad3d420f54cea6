//! A file in the model language: its parts, their `veristate:` comments and their imports.
//!
//! A line of three dashes parts two models that have nothing to do with each other.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use veristate_model::{FileId, Severity, Sources, Span, syntax};

use crate::contents::{Contents, Elements, contents};
use crate::document::{Diagram, DiagramKind, Options};
use crate::drawing::Text;
use crate::files::{Files, Loaded, Loader};
use crate::vsm::editing::Layout;
use crate::{import, sketch, vsm};

pub(crate) fn read(
    loader: &mut Loader,
    opened: &Loaded,
    file: FileId,
    name: &str,
    strict: bool,
) -> (Vec<Diagram>, Elements) {
    let parts = parts(loader.sources.text(file), file);
    let (mut diagrams, mut elements) = (Vec::new(), Elements::new());
    for (bytes, comments) in &parts {
        let text = &loader.sources.text(file)[bytes.clone()];
        let (mut model, diagnostics) = vsm::parse_at(text, Span::new(file, bytes.clone()));
        let own_name =
            model.machines().next().filter(|_| parts.len() > 1).map(|first| &*first.name.text);
        let start = Span::new(file, bytes.start..bytes.start);
        let plain = Diagram::new(own_name.unwrap_or(name).to_owned(), DiagramKind::Model, start);
        let mut diagram = Diagram { counts: model.counts().into(), diagnostics, ..plain };
        sketch::read_settings(comments, &model, &mut diagram);
        elements.extend(import::resolve(loader, opened, &mut model, &mut diagram, strict));
        let is_sound = diagram.diagnostics.iter().all(|each| each.severity != Severity::Error);
        diagram.model = is_sound.then_some(model);
        diagrams.push(diagram);
    }
    (diagrams, elements)
}

/// All that can be read of a file that may be half typed.
pub struct Draft {
    pub sources: Sources,
    pub file: FileId,
    /// One for each part, with what it imports.
    pub models: Vec<syntax::File>,
    /// Whether no line had to be left out.
    pub is_whole: bool,
}

/// `None` unless the file is in the model language. Blocks that are open end with their part.
pub fn read_draft(path: &Path, files: &dyn Files, options: &Options) -> Option<Draft> {
    let mut loader = Loader::new(files, &options.project);
    let opened = loader.open(path).ok()?;
    let Ok(Contents::Model(file)) = contents(&mut loader, &opened) else { return None };
    let mut said = Diagram::new(String::new(), DiagramKind::Model, Span::new(file, 0..0));
    let mut models = Vec::new();
    for (bytes, _) in parts(loader.sources.text(file), file) {
        let text = &loader.sources.text(file)[bytes.clone()];
        let closed = text.to_owned() + &"\n}".repeat(Layout::of(text).open_blocks());
        let (mut model, diagnostics) = vsm::parse_at(&closed, Span::new(file, bytes));
        said.diagnostics.extend(diagnostics);
        import::resolve(&mut loader, &opened, &mut model, &mut said, options.strict);
        models.push(model);
    }
    let is_whole = said.diagnostics.iter().all(|each| each.severity != Severity::Error);
    Some(Draft { sources: loader.sources, file, models, is_whole })
}

/// Where each part lies, with its `veristate:` comments.
fn parts(text: &str, file: FileId) -> Vec<(Range<usize>, Vec<Text>)> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let skipped = r#"//.*|/\*(?s:.*?)(?:\*/|\z)|`[^`\n]*`|"(?:[^"\\\n]|\\.)*""#;
        Regex::new(&format!(r"(?mR)(^---[ \t]*$)|//[ \t]*veristate:(.*)|{skipped}"))
            .expect("the pattern is valid")
    });
    let (mut parts, mut start, mut comments) = (Vec::new(), 0, Vec::new());
    for found in MARK.captures_iter(text) {
        if let Some(dashes) = found.get(1) {
            parts.push((start..dashes.start(), std::mem::take(&mut comments)));
            start = dashes.end();
        }
        comments.extend(
            found.get(2).map(|words| Text::new(words.as_str(), Span::new(file, words.range()))),
        );
    }
    parts.push((start..text.len(), comments));
    parts
}
