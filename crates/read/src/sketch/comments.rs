//! Parsing `veristate:` comments. They are code, so a mistake in one is an error and never prose.

use std::sync::LazyLock;

use regex::Regex;
use veristate_model::syntax::{Item, Member, Path};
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
    /// Vertices that are drawn only for the eye.
    pub ignored: Vec<Text>,
    first_model_line: Option<Span>,
}

impl Comments {
    pub fn has_model_lines(&self) -> bool {
        !self.items.is_empty() || !self.members.is_empty()
    }

    /// For a diagram that is no state machine.
    pub fn refuse_model_lines(&self, diagram: &mut Diagram) {
        diagram.diagnostics.extend(self.first_model_line.map(|span| {
            Diagnostic::error(span, "this comment has no meaning in a sequence diagram")
                .with_hint("move it into the state diagram that it speaks of")
        }));
    }
}

/// Reads the comments of one drawing. `allow`, `deny` and mistakes go to `diagram`.
pub(super) fn read(lines: &[Text], diagram: &mut Diagram) -> Comments {
    static LIST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(allow|deny|ignore)(?:\s+[\w`]|\s*$)"));
    static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"[,\s]+"));
    let mut comments = Comments::default();
    for text in entries(lines) {
        if text.text == "exact" {
            comments.exact = true;
        } else if let Some(found) = LIST.captures(&text.text) {
            let (word, list) = (&found[1], text.after(found[1].len()));
            if list.text.is_empty() {
                let message = format!("`{word}` needs at least one name");
                diagram.diagnostics.push(Diagnostic::error(text.span, message));
            }
            let names = list.split(&SEPARATOR).into_iter().filter(|name| !name.text.is_empty());
            match word {
                "allow" => diagram.allow.extend(names),
                "deny" => diagram.deny.extend(names),
                _ => comments.ignored.extend(names),
            }
        } else {
            comments.first_model_line.get_or_insert(text.span);
            match vsm::directive(&text.text, text.span) {
                Ok(Directive::Items(items)) => comments.items.extend(items),
                Ok(Directive::Member(member)) => comments.members.push(*member),
                Ok(Directive::Idle(states)) => comments.idle.extend(states),
                Ok(Directive::Allow(_)) => {}
                Err(error) => diagram.diagnostics.push(*error),
            }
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
        LazyLock::new(|| pattern(r"(?:[,+&|]|\s(?:and|or|implies))\s*$"));
    OPERATOR.is_match(code)
}
