//! The statements of a Mermaid state diagram.
//!
//! Mermaid needs nothing between two statements, and a bare word is one: it declares a state. So
//! stray words become states, as they do in the picture, and a warning says so.

use veristate_model::{Diagnostic, Span};

use super::{directive, entity, split_at_stop, split_comment};
use crate::drawing::{Drawing, VertexKind, not_understood};
use crate::text::line::{Line, keyword, never_closed, take_until};

pub enum Statement {
    State { name: Line, display: Option<Line>, description: Option<Line> },
    Pseudostate { name: Line, kind: VertexKind },
    Open { name: Line, display: Option<Line> },
    Separator,
    Close,
    Arrow { source: Line, target: Line, label: Option<Line>, span: Span },
    Note { on: Option<Line>, text: Option<Line> },
}

pub fn parse(lines: &[Line], drawing: &mut Drawing) -> Vec<Statement> {
    let mut parser = Parser { lines, drawing, statements: vec![], open: vec![] };
    while let Some(line) = parser.lines.split_off_first() {
        parser.line(line);
    }
    let Parser { statements, open, .. } = parser;
    if let Some(&span) = open.last() {
        let warning =
            not_understood(span, "this block is never closed, so all that follows is inside it");
        drawing.diagnostics.push(warning.with_hint("close it with `}`"));
    }
    statements
}

struct Parser<'a> {
    /// Those after the current one.
    lines: &'a [Line],
    drawing: &'a mut Drawing,
    statements: Vec<Statement>,
    /// The name of each block that is open.
    open: Vec<Span>,
}

impl Parser<'_> {
    fn line(&mut self, line: &Line) {
        let is_comment = line.text.starts_with("%%");
        if !is_comment && pattern!(r"(?i-u:direction\s+(?:TB|BT|RL|LR))").is_match(&line.text) {
            if line.text.contains("-->") || line.text.contains('{') {
                let message = "Mermaid takes this whole line for a `direction`, and draws nothing";
                self.warn(
                    not_understood(line.span, message).with_hint("reword it, or split the line"),
                );
            }
            return;
        }
        let mut rest = line.text.as_str();
        let mut stray = None;
        let start = self.statements.len();
        while !rest.is_empty() {
            let before = self.statements.len();
            let Some(after) = self.statement(line, rest) else {
                // Mermaid rejects the line, so the words before the fault are no states either.
                while self.statements.len() > start
                    && self.statements.pop_if(|last| is_bare(last)).is_some()
                {}
                return self.warn(line.not_understood("a Mermaid state diagram"));
            };
            let follows_another =
                before > start && !matches!(self.statements[before - 1], Statement::Open { .. });
            if follows_another && rest != ";" && self.statements.get(before).is_some_and(is_bare) {
                stray.get_or_insert(rest);
            }
            rest = after.trim_start();
        }
        if let Some(words) = stray {
            self.warn(stray_words(line, words));
        }
    }

    /// Reads the statement that `text`, a part of `line`, starts with, and gives what follows it.
    fn statement<'t>(&mut self, line: &Line, text: &'t str) -> Option<&'t str> {
        let nothing = &text[text.len()..];
        let (word, rest) = keyword(text);
        let word = if rest.starts_with(char::is_whitespace) { word.as_str() } else { "" };
        let in_block = !self.open.is_empty();
        match word {
            "classdef" | "class" | "style" if !rest.trim_start().starts_with("-->") => {
                Some(nothing)
            }
            "click" | "scale" if !in_block && !rest.trim_start().starts_with("-->") => {
                Some(nothing)
            }
            "hide" if rest.trim().eq_ignore_ascii_case("empty description") => Some(nothing),
            "state" => self.declaration(line, rest.trim_start()),
            "note" => self.note(line, rest.trim_start()),
            _ if text.starts_with("%%") || (text.starts_with('#') && entity(text).is_none()) => {
                self.drawing.directives.extend(directive(&line.part(text)));
                Some(nothing)
            }
            _ if in_block && text.starts_with('}') => {
                self.open.pop();
                self.statements.push(Statement::Close);
                Some(&text[1..])
            }
            _ if in_block && text.starts_with("--") && !text.starts_with("-->") => {
                self.statements.push(Statement::Separator);
                Some(text.trim_start_matches('-'))
            }
            _ => self.state_or_arrow(line, text),
        }
    }

    fn state_or_arrow<'t>(&mut self, line: &Line, text: &'t str) -> Option<&'t str> {
        let (name, rest) = state_name(line, text)?;
        let Some(rest) = rest.strip_prefix("-->") else {
            let (description, rest) = self.label(line, rest);
            self.statements.push(Statement::State { name, display: None, description });
            return Some(rest);
        };
        let (target, rest) = state_name(line, rest.trim_start())?;
        if rest.starts_with(['-', '{']) {
            return None;
        }
        let (label, rest) = self.label(line, rest);
        let span = name.span.to(label.as_ref().unwrap_or(&target).span);
        self.statements.push(Statement::Arrow { source: name, target, label, span });
        Some(rest)
    }

    /// The text after a colon, if `text` starts with one, and what follows it.
    fn label<'t>(&mut self, line: &Line, text: &'t str) -> (Option<Line>, &'t str) {
        let Some(text) = text.strip_prefix(':') else { return (None, text) };
        let (label, rest) = split_at_stop(text, &[';']);
        let (label, comment) = split_comment(label);
        self.drawing.directives.extend(directive(&line.part(comment)));
        (line.part(label).unless_empty(), rest)
    }

    /// What follows the word `state`.
    fn declaration<'t>(&mut self, line: &Line, text: &'t str) -> Option<&'t str> {
        let pseudostate =
            pattern!(r"^([^\s{]+?)\s*(?:<<|\[\[)((?i-u:fork|join|choice))(?:>>|\]\])");
        if let Some(found) = pseudostate.captures(text) {
            let kind = match found[2].to_ascii_lowercase().as_str() {
                "fork" => VertexKind::Fork,
                "join" => VertexKind::Join,
                _ => VertexKind::Choice,
            };
            self.statements
                .push(Statement::Pseudostate { name: line.part(found.get(1)?.as_str()), kind });
            return Some(&text[found[0].len()..]);
        }
        let aliased = pattern!(r#"^"([^"]*)"\s*(?i-u:as)\s+"#).captures(text);
        let display =
            aliased.as_ref().and_then(|found| line.part(found.get(1)?.as_str()).unless_empty());
        let text = &text[aliased.as_ref().map_or(0, |found| found[0].len())..];
        let (name, rest) = text.split_at(pattern!(r"\{|%%|$").find(text)?.start());
        let name = line.part(name).unless_empty()?;
        if (aliased.is_none() && name.text.contains(char::is_whitespace))
            || name.text.contains("<<")
        {
            // A block is opened all the same, lest its `}` close another.
            rest.strip_prefix('{')?;
            let warning =
                not_understood(name.span, "Mermaid does not take this as the name of one state");
            self.warn(warning.with_hint("write `state \"Some words\" as Name {`"));
        }
        let brace_below = self.lines.first().is_some_and(|next| next.text == "{");
        if rest.starts_with('{') || brace_below {
            if !rest.starts_with('{') {
                self.lines.split_off_first();
            }
            self.open.push(name.span);
            self.statements.push(Statement::Open { name, display });
            return Some(rest.strip_prefix('{').unwrap_or(rest));
        }
        // Without an alias or a block, Mermaid draws nothing for `state Name`.
        if aliased.is_some() {
            let mut parts = name.text.split(':').map(|part| name.part(part));
            let (name, description) =
                (parts.next()?.unless_empty()?, parts.next().and_then(Line::unless_empty));
            self.statements.push(Statement::State { name, display, description });
        }
        Some(rest)
    }

    /// What follows the word `note`.
    fn note<'t>(&mut self, line: &Line, text: &'t str) -> Option<&'t str> {
        let nothing = &text[text.len()..];
        if let Some(floating) = pattern!(r#"^"([^"]*)"\s*(?i-u:as)"#).captures(text) {
            let text = line.part(floating.get(1)?.as_str()).unless_empty();
            self.statements.push(Statement::Note { on: None, text });
            return Some(nothing);
        }
        let found = pattern!(r"^(?i-u:left|right)\s+(?i-u:of)\s+([^:\s-]+)\s*").captures(text)?;
        let on = Some(line.part(found.get(1)?.as_str()));
        let rest = &text[found[0].len()..];
        if rest.starts_with(':') && rest != ":" {
            let (text, rest) = self.label(line, rest);
            self.statements.push(Statement::Note { on, text });
            return Some(rest);
        }
        match take_until(&mut self.lines, |text| pattern!(r"^(?i-u:end note\b)").is_match(text)) {
            Some(body) => {
                self.statements.push(Statement::Note { on, text: Line::join(body, "\n") })
            }
            None => self.warn(never_closed(line, "end note")),
        }
        Some(nothing)
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.drawing.diagnostics.push(warning);
    }
}

/// The name that `text` starts with, and what follows it and its `:::style`.
fn state_name<'t>(line: &Line, text: &'t str) -> Option<(Line, &'t str)> {
    let (name, rest) = if text.starts_with("[*]") { text.split_at(3) } else { split_name(text) };
    let rest = rest.trim_start();
    let rest = rest
        .strip_prefix(":::")
        .map_or(rest, |style| split_name(style.trim_start()).1.trim_start());
    Some((line.part(name).unless_empty()?, rest))
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(pattern!(r"[-:{\s]|%%").find(text).map_or(text.len(), |end| end.start()))
}

fn is_bare(statement: &Statement) -> bool {
    matches!(statement, Statement::State { display: None, description: None, .. })
}

fn stray_words(line: &Line, words: &str) -> Diagnostic {
    if words.starts_with(';') {
        let message = "Mermaid ends a label at `;`, and draws each word after it as a state";
        not_understood(line.part(words).span, message).with_hint("write `#59;` for a semicolon")
    } else {
        not_understood(line.span, "Mermaid draws each stray word on this line as a state")
            .with_hint("a comment starts with `%%`, a label with `:`, and a name has no spaces")
    }
}
