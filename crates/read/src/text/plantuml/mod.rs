//! PlantUML: the diagrams of a text, each preprocessed and then read as the kind that it is.

mod common;
mod kind;
mod preprocess;
mod sequence;
mod source;
mod state;

use veristate_model::Span;

use self::kind::Kind;
use super::line::Line;
use super::reader::Reader;
use crate::drawing::{Content, Drawing, Machine};

/// The diagrams of a text that is known to be PlantUML, so that it needs no `@startuml`.
pub fn read(lines: &[Line], reader: &mut Reader) -> Vec<Drawing> {
    if source::has_start(lines) {
        return read_marked(lines, reader);
    }
    let first = lines.iter().find(|line| !line.text.is_empty());
    first.and_then(|first| diagram(None, first.span, lines, reader)).into_iter().collect()
}

/// The diagrams that `@startuml` marks in any text.
pub fn read_marked(lines: &[Line], reader: &mut Reader) -> Vec<Drawing> {
    let marked = source::marked(lines).into_iter();
    marked.filter_map(|each| diagram(each.name, each.start, &each.lines, reader)).collect()
}

/// Whether a text with no `@startuml` is a state diagram, and not prose that quotes one.
pub fn is_bare_machine(lines: &[Line]) -> bool {
    let mut lines = source::without_comments(lines, &mut vec![]);
    lines.retain(|line| !line.text.starts_with(['!', '\'']));
    kind::is_mostly_machine(&state::parse(&lines))
}

fn diagram(
    name: Option<String>,
    start: Span,
    lines: &[Line],
    reader: &mut Reader,
) -> Option<Drawing> {
    let mut drawing = Drawing::new(name, start, Content::Machine(Machine::default()));
    let Some(lines) = preprocess::run(lines, reader, &mut drawing) else {
        return Some(drawing);
    };
    match kind::decide(&lines)? {
        Kind::State(statements) => state::build(&statements, &mut drawing),
        Kind::Sequence(statements) => sequence::build(&statements, &mut drawing),
    }
    Some(drawing)
}
