//! What PlantUML and Mermaid spell differently.

use std::fmt::Write;

use veristate_model::syntax::PseudostateKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    PlantUml,
    Mermaid,
}

/// What a box stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Machine,
    Region,
    State,
    Final,
    Pseudostate(PseudostateKind),
}

/// Words that start a command in one of the two, and so cannot be an id.
const COMMANDS: &str = "accdescr acctitle as bottom caption center class classdef click default \
    direction end endnote footer frame header hide href left legend mainframe newpage note page \
    remove restore right root rotate scale set show skin skinparam sprite state statediagram style \
    title together top url";

pub(super) fn is_id(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && !name.contains("__")
        && !COMMANDS.split(' ').any(|command| name.eq_ignore_ascii_case(command))
}

impl Notation {
    pub(super) fn document(self, title: Option<&str>, lines: &[String]) -> String {
        let indent = if self == Self::Mermaid { "  " } else { "" };
        let line = |line: &String| {
            if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") }
        };
        let body: String = lines.iter().map(line).collect();
        match (self, title) {
            (Self::PlantUml, Some(title)) => {
                format!("@startuml\ntitle {title}\nhide empty description\n{body}@enduml\n")
            }
            (Self::PlantUml, None) => format!("@startuml\nhide empty description\n{body}@enduml\n"),
            (Self::Mermaid, Some(title)) => {
                format!("---\ntitle: {title}\n---\nstateDiagram-v2\n{body}")
            }
            (Self::Mermaid, None) => format!("stateDiagram-v2\n{body}"),
        }
    }

    pub(super) fn comment(self, line: &str) -> String {
        match self {
            _ if line.is_empty() => String::new(),
            Self::PlantUml => format!("' veristate: {line}"),
            Self::Mermaid => format!("%% veristate: {line}"),
        }
    }

    /// The stereotype that draws `kind`, and whether it says just that or only looks like it.
    pub(super) fn stereotype(self, kind: Kind) -> Option<(&'static str, bool)> {
        Some(match (kind, self) {
            (Kind::Pseudostate(PseudostateKind::Choice), _) => ("choice", true),
            (Kind::Pseudostate(PseudostateKind::Junction), _) => ("choice", false),
            (Kind::Pseudostate(PseudostateKind::Fork), _) => ("fork", true),
            (Kind::Pseudostate(PseudostateKind::Join), _) => ("join", true),
            (_, Self::Mermaid) => return None,
            (Kind::Final, _) => ("end", true),
            (Kind::Pseudostate(PseudostateKind::Terminate), _) => ("end", false),
            (Kind::Pseudostate(PseudostateKind::ShallowHistory), _) => ("history", true),
            (Kind::Pseudostate(PseudostateKind::DeepHistory), _) => ("history*", true),
            (Kind::Pseudostate(PseudostateKind::EntryPoint), _) => ("entryPoint", true),
            (Kind::Pseudostate(PseudostateKind::ExitPoint), _) => ("exitPoint", true),
            _ => return None,
        })
    }

    /// `text`, with each character that could be markup or syntax written by its number.
    pub fn escape(self, text: &str, is_quoted: bool) -> String {
        let mut escaped = String::new();
        for (at, character) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
            let is_special = match (character, self) {
                ('"', _) if is_quoted => true,
                ('\\' | '#' | '&' | '$' | '~' | '\u{a0}' | '\u{2028}' | '\u{2029}', _) => true,
                ('<', _) => !after.starts_with([' ', '=']),
                ('%', _) => !after.starts_with(' '),
                ('/', _) if before.ends_with('/') => {
                    !after.starts_with(' ') || text.matches("//").count() > 1
                }
                ('*' | '_' | '"' | '-' | '[', _) if before.ends_with(character) => true,
                ('*' | '=' | '|', Self::PlantUml) => before.is_empty(),
                ('\'', Self::PlantUml) => before.ends_with('/') || after.starts_with('/'),
                ('{', Self::PlantUml) => after.starts_with('{') || after.is_empty(),
                (':' | ';', Self::Mermaid) => true,
                (' ', Self::Mermaid) => before
                    .get(before.len().saturating_sub(9)..)
                    .is_some_and(|word| word.eq_ignore_ascii_case("direction")),
                _ => character.is_control(),
            };
            match self {
                _ if !is_special => write!(escaped, "{character}"),
                Self::PlantUml => write!(escaped, "<U+{:04X}>", u32::from(character)),
                Self::Mermaid => write!(escaped, "#{};", u32::from(character)),
            }
            .expect("writing to a string cannot fail");
        }
        escaped
    }
}
