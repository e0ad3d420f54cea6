//! Mermaid: what comes before a diagram's first word, and what its kinds have in common.

mod sequence;
mod state;
mod statement;

use super::line::{Line, keyword, never_closed, take_until};
use super::markup::Markup;
use crate::drawing::{Content, Drawing, Machine, Text};

/// The diagrams of a text. Mermaid takes one, but people keep several in a file.
pub fn read(lines: &[Line]) -> Vec<Drawing> {
    let mut drawings = Vec::new();
    let mut rest = lines;
    loop {
        let preamble = Preamble::take(&mut rest);
        let Some(first) = rest.split_off_first() else { return drawings };
        let any_header = pattern!(
            r"^(?:(?:state|sequence|class|er)Diagram(?:-v2)?|(?:flowchart|graph)\s+[A-Z]{2})$"
        );
        let is_next = |line: &Line| any_header.is_match(&line.text);
        let (body, others) = rest.split_at(rest.iter().position(is_next).unwrap_or(rest.len()));
        rest = others;
        let Some((kind, after)) = header(first) else { continue };
        let mut drawing =
            Drawing::new(preamble.title, first.span, Content::Machine(Machine::default()));
        drawing.directives = preamble.directives;
        let body = without_settings(&[&[after], body].concat(), &mut drawing);
        match kind {
            Kind::State => state::read(&body, &mut drawing),
            Kind::Sequence => sequence::read(&body, &mut drawing),
        }
        drawings.push(drawing);
    }
}

/// Whether a text starts as a state or sequence diagram does.
pub fn recognises(mut lines: &[Line]) -> bool {
    Preamble::take(&mut lines);
    lines.first().and_then(header).is_some()
}

enum Kind {
    State,
    Sequence,
}

fn header(line: &Line) -> Option<(Kind, Line)> {
    let header =
        pattern!(r"^(?:%%\{.*\}%%\s*)?(?i-u:(state)Diagram(?:-v2)?|sequenceDiagram)(?:[\s;]|$)");
    let found = header.captures(&line.text)?;
    let kind = if found.get(1).is_some() { Kind::State } else { Kind::Sequence };
    Some((kind, line.part(&line.text[found[0].len()..])))
}

/// Front matter, settings and comments.
#[derive(Default)]
struct Preamble {
    title: Option<String>,
    directives: Vec<Text>,
}

impl Preamble {
    fn take(lines: &mut &[Line]) -> Self {
        let mut preamble = Self::default();
        while let Some((line, mut rest)) = lines.split_first() {
            if line.text == "---" {
                let matter = take_until(&mut rest, |text| text == "---").unwrap_or_default();
                let title = matter.iter().find_map(|line| line.text.strip_prefix("title:"));
                preamble.title = title
                    .map(|title| Markup::Mermaid.plain(title.trim().trim_matches(['"', '\''])));
            } else if header(line).is_some()
                || !(line.text.is_empty() || line.text.starts_with("%%"))
            {
                break;
            } else if opens_settings(line) {
                take_until(&mut rest, closes_settings);
            } else {
                preamble.directives.extend(directive(line));
            }
            *lines = rest;
        }
        preamble
    }
}

fn opens_settings(line: &Line) -> bool {
    line.text.starts_with("%%{") && !closes_settings(&line.text)
}

fn closes_settings(text: &str) -> bool {
    pattern!(r"\}\s*%%").is_match(text)
}

/// Leaves out blank lines, `%%{init: …}%%`, and the texts for screen readers.
fn without_settings(mut lines: &[Line], drawing: &mut Drawing) -> Vec<Line> {
    let mut kept = Vec::new();
    while let Some(line) = lines.split_off_first() {
        let (word, rest) = keyword(&line.text);
        let rest = rest.trim_start();
        let is_accessible =
            matches!(word.as_str(), "acctitle" | "accdescr") && rest.starts_with([':', '{']);
        if opens_settings(line) {
            if take_until(&mut lines, closes_settings).is_none() {
                drawing.diagnostics.push(never_closed(line, "}%%"));
            }
        } else if is_accessible && rest.starts_with('{') && !rest.contains('}') {
            if take_until(&mut lines, |text| text.contains('}')).is_none() {
                drawing.diagnostics.push(never_closed(line, "}"));
            }
        } else if !is_accessible && !line.text.is_empty() {
            kept.push(line.clone());
        }
    }
    kept
}

/// What a `%% veristate:` comment says.
fn directive(comment: &Line) -> Option<Text> {
    comment.part(comment.text.trim_start_matches('%')).directive()
}

/// Splits `text` at the first of the `stops` that is no part of an entity such as `#59;`.
fn split_at_stop<'a>(text: &'a str, stops: &[char]) -> (&'a str, &'a str) {
    let mut at = 0;
    while let Some(found) = text[at..].find(|c| c == '#' || stops.contains(&c)) {
        at += found;
        match entity(&text[at..]) {
            Some(entity) => at += entity.len(),
            None if text[at..].starts_with(stops) => return text.split_at(at),
            None => at += 1,
        }
    }
    text.split_at(text.len())
}

/// The entity that `text` starts with.
fn entity(text: &str) -> Option<&str> {
    pattern!(r"^#[0-9A-Za-z_]+;").find(text).map(|found| found.as_str())
}

/// Splits off a `%%` comment. Mermaid shows one that follows a label, but no author means it to.
fn split_comment(text: &str) -> (&str, &str) {
    text.split_at(text.find("%%").unwrap_or(text.len()))
}
