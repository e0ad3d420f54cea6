//! Diagrams written as text: PlantUML and Mermaid, alone or inside a document.
//!
//! Each language is read as its own tool reads it, so that the model is the picture that the author
//! sees. A line that the tool would reject is read if its meaning is plain, and is `not-understood`
//! if not. Diagrams of other kinds yield nothing. docs/formats.md says what is read.

/// A regular expression that is compiled on first use, with the shorthands of [`line::compile`].
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::text::line::compile($source));
        &*PATTERN
    }};
}

mod container;
mod interaction;
mod line;
mod machine;
mod markup;
mod mermaid;
mod plantuml;
mod reader;

use veristate_model::FileId;

use self::reader::Reader;
use crate::drawing::Drawing;
use crate::files::Loader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    PlantUml,
    Mermaid,
    Markdown,
    AsciiDoc,
}

/// The state and sequence diagrams of a file, in order.
pub fn read(syntax: Syntax, file: FileId, loader: &mut Loader) -> Vec<Drawing> {
    let text = loader.sources.text(file);
    let lines = || line::split(file, text, 0..text.len());
    let blocks = match syntax {
        Syntax::PlantUml => vec![container::Block::new(container::Language::PlantUml, lines())],
        Syntax::Mermaid if !container::has_fenced_diagram(text) => {
            vec![container::Block::new(container::Language::Mermaid, lines())]
        }
        // A Mermaid file is often saved with the fence that it was copied in.
        Syntax::Mermaid | Syntax::Markdown => container::markdown(file, text),
        Syntax::AsciiDoc => container::asciidoc(&lines()),
    };
    let mut reader = Reader::new(loader);
    blocks.into_iter().flat_map(|block| block.read(&mut reader)).collect()
}

/// The syntax of a text whose file name does not tell. Prose and code have none.
pub fn sniff(text: &str) -> Option<Syntax> {
    let lines = || line::split(FileId(0), text, 0..text.len());
    if container::has_fenced_diagram(text) {
        Some(Syntax::Markdown)
    } else if pattern!(r"(?m)^\s*(?i-u:@startuml)").is_match(text) {
        Some(Syntax::PlantUml)
    } else if pattern!(r"(?i-u:(?:state|sequence)Diagram)").is_match(text) {
        mermaid::recognises(&lines()).then_some(Syntax::Mermaid)
    } else {
        (text.contains("[*]") && plantuml::is_bare_machine(&lines())).then_some(Syntax::PlantUml)
    }
}
