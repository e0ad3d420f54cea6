//! Diagrams in AsciiDoc: a block or a paragraph under `[plantuml]` or `[mermaid]`.

use veristate_model::Diagnostic;

use super::{Block, Language, body, fence_at, scan};
use crate::drawing::not_understood;
use crate::text::line::Line;
use crate::text::reader::{Reader, not_included};

pub fn asciidoc(lines: &[Line]) -> Vec<Block> {
    scan(lines, |line, rest| {
        if pattern!(r"^/{4,}$").is_match(&line.text) {
            body(rest, |text| text == line.text);
            return Some(Block::new(Language::Other, vec![]));
        }
        if pattern!(r"^(?:-{4,}|\.{4,})$").is_match(&line.text) && follows_no_title(line, rest) {
            return Some(Block::new(Language::Other, body(rest, |text| text == line.text)));
        }
        diagram_at(line, rest).or_else(|| fence_at(line, rest))
    })
}

/// A row of dashes may also underline a title. Then a blank line comes next.
fn follows_no_title(delimiter: &Line, rest: &[Line]) -> bool {
    delimiter.text.len() == 4 || rest.first().is_some_and(|next| !next.text.is_empty())
}

fn diagram_at(line: &Line, rest: &mut &[Line]) -> Option<Block> {
    let style = pattern!(r"^\[(?:(?:source)?\s*,)?(.*)\]$").captures(&line.text)?;
    let language =
        Some(Language::named(&style[1])).filter(|language| *language != Language::Other)?;
    let is_heading = |line: &&Line| pattern!(r"^(?:\.[^.\s].*|\[[^*].*\]|)$").is_match(&line.text);
    *rest = &rest[rest.iter().take_while(is_heading).count()..];
    let first = rest.first()?;
    let lines = if pattern!(r"^(?:--|-{4,}|\.{4,}|`{3,})$").is_match(&first.text) {
        rest.split_off_first();
        body(rest, |text| text == first.text)
    } else {
        body(rest, str::is_empty)
    };
    Some(Block { language, lines, has_includes: true })
}

/// Puts each file that an `include::file[]` line names in its place.
pub fn follow_includes(block: Vec<Line>, reader: &mut Reader) -> (Vec<Line>, Vec<Diagnostic>) {
    let (mut lines, mut warnings) = (Vec::new(), Vec::new());
    for line in block {
        let Some(found) = pattern!(r"^include::([^\[]+)\[(.*)\]$").captures(&line.text) else {
            lines.push(line);
            continue;
        };
        if found[2].contains("tag") || found[2].contains("lines") {
            warnings.push(not_understood(line.span, "a part of a file cannot be included"));
            continue;
        }
        // Past the limit no file is even opened.
        let included = reader.spend(0).map(|()| reader.include(line.span.file, &found[1]));
        match included {
            Ok(Ok(included)) => match reader.spend(included.bytes) {
                Ok(()) => lines.extend_from_slice(&included.lines),
                Err(limit) => warnings.push(Diagnostic::error(line.span, limit)),
            },
            Ok(Err(refusal)) => warnings.push(not_included(line.span, &found[1], &refusal)),
            Err(limit) => warnings.push(Diagnostic::error(line.span, limit)),
        }
    }
    (lines, warnings)
}
