//! Diagrams in Markdown: CommonMark's fences, and the ways in which site generators add to them.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use veristate_model::FileId;

use super::{Block, Language, body, fence_at, scan};
use crate::text::line::{self, Line};

pub fn markdown(file: FileId, text: &str) -> Vec<Block> {
    let outside = |range| scan(&line::split(file, text, range), extension_at);
    let mut blocks = Vec::new();
    let mut done = 0;
    let mut events = Parser::new(text).into_offset_iter();
    while let Some((event, whole)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { continue };
        // The pieces leave out the indentation and the `>` of what the fence stands in.
        let pieces =
            events.by_ref().take_while(|(event, _)| *event != Event::End(TagEnd::CodeBlock));
        let lines: Vec<Line> =
            pieces.flat_map(|(_, piece)| line::split(file, text, piece)).collect();
        blocks.extend(outside(done..whole.start));
        if holds_markdown(&info) {
            blocks.extend(scan(&lines, extension_at));
        } else {
            blocks.push(Block::fenced(&info, lines));
        }
        done = whole.end;
    }
    blocks.extend(outside(done..text.len()));
    blocks
}

/// A MyST directive such as `{note}` holds more of the document.
fn holds_markdown(info: &str) -> bool {
    info.starts_with('{') && Language::named(info) == Language::Other
}

/// A diagram that CommonMark takes for something else: a fence indented under an admonition or
/// right after an HTML tag, an element of class `mermaid`, or a Hugo or Liquid tag.
fn extension_at(line: &Line, rest: &mut &[Line]) -> Option<Block> {
    if !line.text.starts_with(['<', '{']) {
        return fence_at(line, rest);
    }
    let element = pattern!(r#"^<(?:div|pre)\s[^>]*class=["']?(mermaid)[^>]*>"#);
    let template = pattern!(r"^\{(?:\{[<%]|%)\s*(mermaid|plantuml)[^}]*\}+");
    let found = element.captures(&line.text).or_else(|| template.captures(&line.text))?;
    let is_end = |text: &str| pattern!(r"</(?:div|pre)>|^\{(?:\{[<%]\s*/|%\s*end)").is_match(text);
    if is_end(&line.text) {
        return None;
    }
    let mut lines = vec![line.part(&line.text[found[0].len()..])];
    lines.extend(body(rest, is_end));
    Some(Block::new(Language::named(&found[1]), lines))
}
