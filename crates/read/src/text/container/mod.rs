//! Finds the diagrams in a document. Their lines keep their places in it.

mod asciidoc;
mod markdown;

use veristate_model::Severity;

pub use self::asciidoc::asciidoc;
pub use self::markdown::markdown;
use super::line::{Line, take_until};
use super::reader::Reader;
use super::{mermaid, plantuml};
use crate::drawing::{Content, Drawing, Machine};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    PlantUml,
    Mermaid,
    /// Text or code, where only what lies between `@startuml` and `@enduml` is a diagram.
    Other,
}

impl Language {
    /// The language that the words after a fence name: `mermaid`, `{.plantuml caption="…"}`.
    fn named(info: &str) -> Self {
        let name = pattern!(r"[-%L]+").find(info).map(|name| name.as_str().to_ascii_lowercase());
        let name = name.unwrap_or_default();
        let is_one_of = |names: &[&str]| name.split(['-', '_']).any(|part| names.contains(&part));
        if is_one_of(&["mermaid", "mermaidjs", "mmd"]) {
            Self::Mermaid
        } else if is_one_of(&["plantuml", "puml", "uml", "pu"]) {
            Self::PlantUml
        } else {
            Self::Other
        }
    }
}

/// A stretch of a file in one language.
pub struct Block {
    language: Language,
    lines: Vec<Line>,
    /// AsciiDoc's `include::` lines are to be followed.
    has_includes: bool,
}

impl Block {
    pub fn new(language: Language, lines: Vec<Line>) -> Self {
        Self { language, lines, has_includes: false }
    }

    fn fenced(info: &str, mut lines: Vec<Line>) -> Self {
        if info.starts_with('{') {
            // MyST puts a directive's options, such as `:caption: …`, inside its fence.
            let options = lines.iter().take_while(|line| line.text.starts_with(':')).count();
            lines.drain(..options);
        }
        let is_mermaid = info.trim().is_empty() && mermaid::recognises(&lines);
        Self::new(if is_mermaid { Language::Mermaid } else { Language::named(info) }, lines)
    }

    pub fn read(self, reader: &mut Reader) -> Vec<Drawing> {
        let (lines, warnings) = if self.has_includes {
            asciidoc::follow_includes(self.lines, reader)
        } else {
            (self.lines, vec![])
        };
        let mut drawings = match self.language {
            Language::PlantUml => plantuml::read(&lines, reader),
            Language::Mermaid => mermaid::read(&lines),
            Language::Other => plantuml::read_marked(&lines, reader),
        };
        let mark = if self.language == Language::Mermaid { "%%" } else { "'" };
        drawings.iter_mut().for_each(|drawing| drawing.comment_mark = mark);
        let refusal = warnings.iter().find(|each| each.severity == Severity::Error);
        if let Some(refusal) = refusal.filter(|_| drawings.is_empty()) {
            drawings.push(Drawing::new(None, refusal.span, Content::Machine(Machine::default())));
        }
        if let Some(first) = drawings.first_mut() {
            first.diagnostics.extend(warnings);
        }
        drawings
    }
}

pub fn has_fenced_diagram(text: &str) -> bool {
    pattern!(r"(?m)^\s*(?:```|~~~|:::)+[`~:\s{.]*(?i-u:mermaid|plantuml|puml)").is_match(text)
}

/// Splits text into the blocks that `block_at` finds, and the prose between them. It is given a
/// line and those after it, and consumes the ones that belong to the block that the line opens.
fn scan(all: &[Line], block_at: impl Fn(&Line, &mut &[Line]) -> Option<Block>) -> Vec<Block> {
    let (mut blocks, mut prose, mut rest) = (Vec::new(), Vec::new(), all);
    while let Some(line) = rest.split_off_first() {
        match block_at(line, &mut rest) {
            Some(block) => {
                blocks.extend([Block::new(Language::Other, std::mem::take(&mut prose)), block])
            }
            None => prose.push(line.clone()),
        }
    }
    blocks.push(Block::new(Language::Other, prose));
    blocks
}

/// The lines up to the one that `is_end`, or else all that are left.
fn body(rest: &mut &[Line], is_end: impl FnMut(&str) -> bool) -> Vec<Line> {
    let all = *rest;
    take_until(rest, is_end).unwrap_or(all).to_vec()
}

/// The block that a line such as `` ```mermaid `` or `::: mermaid` opens.
fn fence_at(line: &Line, rest: &mut &[Line]) -> Option<Block> {
    let found = pattern!(r"^(`{3,}|~{3,}|:{3,})([^`]*)$").captures(&line.text)?;
    let (fence, info) = (&found[1], &found[2]);
    // Colons also fence admonitions, which hold more of the document.
    if fence.starts_with(':') && Language::named(info) == Language::Other {
        return None;
    }
    Some(Block::fenced(info, body(rest, |text| text.starts_with(fence))))
}
