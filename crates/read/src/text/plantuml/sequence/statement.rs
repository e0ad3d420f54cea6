//! The statements of a PlantUML sequence diagram.

use super::arrow::{self, Arrow};
use super::participant::Participant;
use crate::drawing::Operator;
use crate::text::interaction::named_operator;
use crate::text::line::{Line, keyword, never_closed, take_until};
use crate::text::plantuml::common::{Common, Note, Place, block, ends, names, split_at_colon};

pub enum Statement {
    Participant(Participant),
    Arrow(Box<Arrow>),
    Return(Option<Line>),
    /// `change` is `++` to activate, `--` to deactivate, and empty to destroy.
    Activation {
        name: Option<Line>,
        change: &'static str,
    },
    AutoActivate(bool),
    Open(Operator, Line),
    Else(Line),
    End,
    Reference {
        over: Vec<Line>,
        name: Option<Line>,
    },
    Common(Common),
    Unknown,
}

const LAYOUT: Statement = Statement::Common(Common::Styling);

impl Statement {
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    pub fn draws_lifeline(&self) -> bool {
        match self {
            Self::Participant(_) | Self::Arrow(_) | Self::Reference { .. } => true,
            Self::Activation { name, .. } => name.is_some(),
            Self::Common(Common::Note(Note { place: Place::Beside { names, .. }, .. })) => {
                !names.is_empty()
            }
            _ => false,
        }
    }

    pub fn is_between_lifelines(&self) -> bool {
        matches!(self, Self::Arrow(arrow) if arrow.left.is_some() && arrow.right.is_some())
    }
}

pub fn parse(mut lines: &[Line]) -> Vec<(Line, Statement)> {
    let mut statements = Vec::new();
    while let Some(line) = lines.split_off_first() {
        let statement =
            Common::parse(line, &mut lines)
                .map(|common| {
                    if has_place(&common) { Statement::Common(common) } else { Statement::Unknown }
                })
                .or_else(|| Some(Statement::Arrow(Box::new(arrow::parse(line)?))))
                .or_else(|| by_keyword(line, &mut lines))
                .or_else(|| by_shape(line));
        statements.push((line.clone(), statement.unwrap_or(Statement::Unknown)));
    }
    statements
}

/// Some notes have a place only in other kinds of diagram.
fn has_place(common: &Common) -> bool {
    match common {
        Common::Note(Note { place: Place::Beside { side, names }, .. }) => {
            names.is_empty() || !matches!(side.as_str(), "top" | "bottom")
        }
        Common::Note(_) => false,
        _ => true,
    }
}

fn by_keyword(line: &Line, lines: &mut &[Line]) -> Option<Statement> {
    let (word, rest) = keyword(line.text.trim_start_matches(['&', '@', ' ']));
    if !(rest.is_empty()
        || rest.starts_with([' ', '\t', '#'])
        || word == "return"
        || word == "newpage")
    {
        return None;
    }
    let words = line.part(rest);
    let colours =
        pattern!(r"^(?:#[%L]+\s*){0,2}").find(&words.text).map_or(0, |colours| colours.end());
    let heading = words.part(&words.text[colours..]);
    Some(match word.as_str() {
        "participant" if words.text.ends_with('[') => {
            let participant =
                Participant::parse(&words.part(words.text.strip_suffix('[')?), false)?;
            match block(
                line,
                lines,
                "]",
                |text| text.ends_with(']') && !text.contains('['),
                |_| Common::Styling,
            ) {
                Common::Styling => Statement::Participant(participant),
                unclosed => Statement::Common(unclosed),
            }
        }
        _ if is_participant_kind(&word) => {
            Statement::Participant(Participant::parse(&words, word == "actor")?)
        }
        "create" => {
            let (kind, name) = keyword(&words.text);
            let has_kind = is_participant_kind(&kind) && !name.is_empty();
            let words = if has_kind { words.part(name) } else { words };
            Statement::Participant(Participant::parse(&words, has_kind && kind == "actor")?)
        }
        "deactivate" if words.text.is_empty() => Statement::Activation { name: None, change: "--" },
        "activate" => activation(&words, "++")?,
        "deactivate" => activation(&words, "--")?,
        "destroy" => activation(&words, "")?,
        "autoactivate" => Statement::AutoActivate(words.text.eq_ignore_ascii_case("on")),
        "return" => Statement::Return(heading.unless_empty()),
        "alt" | "opt" | "loop" | "par" | "break" | "critical" => {
            Statement::Open(Operator::named(&word)?, heading)
        }
        "par2" => Statement::Open(Operator::Par, heading),
        "group" | "partition" => {
            let (operator, words) = named_operator(&heading).unwrap_or((Operator::Seq, heading));
            Statement::Open(operator, words)
        }
        "else" | "also" => Statement::Else(heading),
        _ if ends(&line.text, "box") => LAYOUT,
        "end" => Statement::End,
        "ref" => reference(line, &heading, lines)?,
        "box" | "autonumber" | "newpage" | "autonewpage" => LAYOUT,
        _ => return None,
    })
}

fn is_participant_kind(word: &str) -> bool {
    ["participant", "actor", "boundary", "control", "entity", "queue", "database", "collections"]
        .contains(&word)
}

fn activation(words: &Line, change: &'static str) -> Option<Statement> {
    Some(Statement::Activation { name: Some(Participant::parse(words, false)?.name), change })
}

fn reference(line: &Line, words: &Line, lines: &mut &[Line]) -> Option<Statement> {
    let (head, name) = split_at_colon(words);
    let found = pattern!(r"^(?i-u:over)\s(?<names>(?:%Q|[%L.@,\s])+)").captures(&head.text)?;
    let over = names(&head.group(&found, "names")?);
    if name.is_some() {
        return Some(Statement::Reference { over, name });
    }
    Some(match take_until(lines, |text| ends(text, "ref") || ends(text, "")) {
        Some(body) => Statement::Reference { over, name: Line::join(body, "\n") },
        None => Statement::Common(Common::Unclosed(Box::new(never_closed(line, "end ref")))),
    })
}

/// `A++`, and the dividers, delays, gaps and durations.
fn by_shape(line: &Line) -> Option<Statement> {
    if let Some(found) =
        pattern!(r"^(?<name>[%L.@]+)\s*(?:(?<on>\+\+)|--)\s*(?:#[%L]+)?$").captures(&line.text)
    {
        return activation(
            &line.group(&found, "name")?,
            if found.name("on").is_some() { "++" } else { "--" },
        );
    }
    let layout = pattern!(
        r"(?x)^(?: ==.*== | (?:\.\.\.|…)(?:.*(?:\.\.\.|…))? | \|\|[0-9]*\|+
                 | \{[%L]+\}\s*<->\s*\{[%L]+\}.* | (?i-u:ignore\s*newpage) )$"
    );
    layout.is_match(&line.text).then_some(LAYOUT)
}
