//! Parsing `veristate:` comments. They are code, so a mistake in one is an error and never prose.

use std::sync::LazyLock;

use regex::Regex;
use veristate_model::syntax::{Item, Member, Name, Path};
use veristate_model::{Diagnostic, Span};

use super::scan::pattern;
use crate::document::Diagram;
use crate::drawing::Text;
use crate::vsm::{self, Directive};

#[derive(Default)]
pub(super) struct Comments {
    /// The diagram is a model, as `export` writes one, and no sketch.
    pub exact: bool,
    pub items: Vec<Item>,
    pub members: Vec<Member>,
    pub idle: Vec<Path>,
    /// States in which a deadlock is only a warning.
    pub maybe_idle: Vec<Path>,
    first_model_line: Option<Span>,
}

impl Comments {
    /// Notes that a line of the model language stands at `span`.
    fn at(&mut self, span: Span) -> &mut Self {
        self.first_model_line.get_or_insert(span);
        self
    }

    pub fn has_model_lines(&self) -> bool {
        !self.items.is_empty() || !self.members.is_empty()
    }

    /// For a `place` that is no state diagram.
    pub fn refuse_model_lines(&self, place: &str, diagram: &mut Diagram) {
        diagram.diagnostics.extend(self.first_model_line.map(|span| {
            Diagnostic::error(span, format!("this comment has no meaning in {place}"))
                .with_hint("lines of the model language stand in comments only in a state diagram")
        }));
    }
}

/// Reads the comments of one drawing. `allow`, `deny` and mistakes go to `diagram`.
pub(super) fn read(lines: &[Text], diagram: &mut Diagram) -> Comments {
    static VARIANT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i:(deny)\b|maybe\s+idle\b)"));
    let mut comments = Comments::default();
    for text in entries(lines) {
        if text.text.eq_ignore_ascii_case("exact") {
            comments.exact = true;
            continue;
        }
        // `deny` has the grammar of `allow`, and `maybe idle` that of `idle`.
        let variant = VARIANT.captures(&text.text);
        let parsed = match &variant {
            None => vsm::directive(&text.text, text.span),
            Some(found) => {
                let word = if found.get(1).is_some() { "allow" } else { "idle" };
                let start =
                    (text.span.start + found[0].len() as u32).saturating_sub(word.len() as u32);
                let span = Span { start: start.min(text.span.end), ..text.span };
                vsm::directive(&format!("{word}{}", &text.text[found[0].len()..]), span)
            }
        };
        let texts = |ids: Vec<Name>| ids.into_iter().map(|id| Text::new(id.text, id.span));
        match parsed {
            Err(error) => diagram.diagnostics.push(*error),
            Ok(Directive::Allow(ids)) if variant.is_some() => diagram.deny.extend(texts(ids)),
            Ok(Directive::Allow(ids)) => diagram.allow.extend(texts(ids)),
            Ok(Directive::Idle(states)) if variant.is_some() => comments.maybe_idle.extend(states),
            Ok(Directive::Idle(states)) => comments.at(text.span).idle.extend(states),
            Ok(Directive::Items(items)) => comments.at(text.span).items.extend(items),
            Ok(Directive::Member(member)) => comments.at(text.span).members.push(*member),
        }
    }
    comments
}

/// Joins the lines of an item that goes on. Where the file allows it, what lies between two of
/// them becomes white space, so that places stay exact.
fn entries(lines: &[Text]) -> Vec<Text> {
    let mut entries: Vec<Text> = Vec::new();
    let (mut depth, mut goes_on) = (0, false);
    for line in lines.iter().map(|line| line.after(0)).filter(|line| !line.text.is_empty()) {
        let code = without_literals(&line.text);
        match entries.last_mut().filter(|_| goes_on) {
            Some(entry) => {
                entry.text.push('\n');
                if line.span.file == entry.span.file && line.span.start >= entry.span.end {
                    let offset = (line.span.start - entry.span.start) as usize;
                    entry.text.push_str(&" ".repeat(offset.saturating_sub(entry.text.len())));
                    entry.span = entry.span.to(line.span);
                }
                entry.text.push_str(&line.text);
            }
            None => entries.push(line),
        }
        depth += code.matches(['{', '(', '[']).count();
        depth = depth.saturating_sub(code.matches(['}', ')', ']']).count());
        goes_on = depth > 0 || ends_with_operator(&code);
    }
    entries
}

fn without_literals(line: &str) -> String {
    static LITERAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"//.*|`[^`]*`|"(?:[^"\\]|\\.)*""#));
    LITERAL
        .replace_all(
            line,
            |found: &regex::Captures| if found[0].starts_with('/') { "" } else { "_" },
        )
        .into_owned()
}

fn ends_with_operator(code: &str) -> bool {
    static OPERATOR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:[-,+*%&|<>=]|\s(?:and|or|implies))\s*$"));
    OPERATOR.is_match(code)
}
