//! What comes before the preprocessor: `@startuml`, comments, and lines that go on in the next.

use veristate_model::{Diagnostic, Span};

use crate::drawing::Text;
use crate::text::line::{Line, never_closed, take_until};

/// A diagram between `@startuml` and `@enduml`.
pub struct Marked {
    pub name: Option<String>,
    pub start: Span,
    pub lines: Vec<Line>,
}

pub fn has_start(lines: &[Line]) -> bool {
    lines.iter().any(|line| mark(line).is_some_and(|mark| mark.starts_with("start")))
}

/// What follows the `@` of a line such as `@startuml`, in lower case.
fn mark(line: &Line) -> Option<String> {
    let text = line.text.trim_start_matches("<!--").trim_start();
    Some(text.strip_prefix('@')?.to_ascii_lowercase())
}

/// A `veristate:` comment outside every diagram belongs to the next one, or else to the last.
pub fn marked(lines: &[Line]) -> Vec<Marked> {
    let mut diagrams: Vec<Marked> = Vec::new();
    let mut outside = Vec::new();
    let mut is_open = false;
    for line in lines {
        match (mark(line), diagrams.last_mut()) {
            (Some(mark), _) if mark.starts_with("startuml") => {
                let lines = std::mem::take(&mut outside);
                diagrams.push(Marked { name: name(line), start: line.span, lines });
                is_open = true;
            }
            (Some(mark), _) if mark.starts_with("end") || mark.starts_with("start") => {
                is_open = false
            }
            (_, Some(diagram)) if is_open => diagram.lines.push(line.clone()),
            _ if directive(line).is_some() => outside.push(line.clone()),
            _ => {}
        }
    }
    if let Some(last) = diagrams.last_mut() {
        last.lines.append(&mut outside);
    }
    diagrams
}

/// The name in `@startuml name`, `@startuml(id=name)` or `@startuml{name.png}`.
fn name(start: &Line) -> Option<String> {
    let name = pattern!(
        r#"(?i-u:@startuml)[\s("{]*(?:id=)?(?<name>[^"(){},]*?)(?:\.png|\.svg)?\s*(?:["(){},]|$)"#
    );
    Some(start.group(&name.captures(&start.text)?, "name")?.text)
}

/// What a `' veristate:` comment says.
pub fn directive(line: &Line) -> Option<Text> {
    let comment = line.text.strip_prefix('\'')?;
    line.part(comment.trim_start_matches('\'')).directive()
}

/// Joins continued lines, and leaves out blank ones and every comment but `' veristate:`.
pub fn without_comments(mut lines: &[Line], warnings: &mut Vec<Diagnostic>) -> Vec<Line> {
    let mut kept = Vec::new();
    // Front matter. Three dashes separate regions too, but not before any state.
    if let Some((_, mut rest)) = lines.split_first().filter(|(first, _)| first.text == "---")
        && take_until(&mut rest, |text| text == "---").is_some()
    {
        lines = rest;
    }
    while let Some(line) = take_continued(&mut lines) {
        if line.text.starts_with('\'') {
            kept.extend(directive(&line).map(|_| line));
            continue;
        }
        let mut code = line.text.as_str();
        // A line that starts and ends as a comment is one, whatever lies between.
        let split = |text| {
            if line.text.ends_with("'/") {
                str::rsplit_once(text, "'/")
            } else {
                str::split_once(text, "'/")
            }
        };
        while let Some((comment, after)) = code.strip_prefix("/'").and_then(split) {
            kept.extend(as_directive(&line.part(comment)));
            code = after.trim_start();
        }
        if let Some(first) = code.strip_prefix("/'") {
            let end = lines.iter().position(|line| line.text.ends_with("'/"));
            warnings.extend(end.is_none().then(|| never_closed(&line, "'/")));
            let (comment, after) = lines.split_at(end.map_or(lines.len(), |end| end + 1));
            kept.extend([&line.part(first)].into_iter().chain(comment).filter_map(as_directive));
            lines = after;
            continue;
        }
        if let Some((before, comment)) =
            code.strip_suffix("'/").and_then(|text| text.rsplit_once("/'"))
        {
            kept.extend(as_directive(&line.part(comment)));
            code = before;
        }
        kept.extend(line.part(code).unless_empty());
    }
    kept
}

/// A `veristate:` line of a block comment, as a comment of its own.
fn as_directive(comment: &Line) -> Option<Line> {
    let text = comment.text.trim_start_matches(['\'', '*']).trim_end_matches("'/");
    let said = comment.part(text).directive()?;
    Some(Line::made(&format!("' veristate: {}", said.text), said.span))
}

/// The next line, with those that a `\` at its end joins to it.
fn take_continued(lines: &mut &[Line]) -> Option<Line> {
    let goes_on = |line: &&Line| line.text.ends_with('\\') && !line.text.ends_with("\\\\");
    let first = lines.first()?;
    if !goes_on(&first) || first.text.starts_with('\'') {
        return lines.split_off_first().cloned();
    }
    let count = lines.len().min(lines.iter().take_while(goes_on).count() + 1);
    let joined = Line::join(lines.split_off(..count)?, "\n")?;
    Some(Line::made(&joined.text.replace("\\\n", " "), joined.span))
}
