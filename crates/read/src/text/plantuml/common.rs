//! What any kind of PlantUML diagram may hold: titles, notes and styling.

use veristate_model::Diagnostic;

use crate::drawing::Drawing;
use crate::text::line::{Line, keyword, never_closed, take_until};
use crate::text::markup::Markup;

pub enum Common {
    Title(Line),
    Note(Note),
    Styling,
    Unclosed(Box<Diagnostic>),
}

pub struct Note {
    pub place: Place,
    pub text: Option<Line>,
}

pub enum Place {
    /// `left of A`, `over A, B`, or just `right`. The side is in lower case.
    Beside {
        side: String,
        names: Vec<Line>,
    },
    /// `note as N`: arrows may lead to it.
    Floating(Line),
    OnLink,
}

impl Common {
    /// Reads the statement that `line` starts, taking from `rest` any further lines of it.
    pub fn parse(line: &Line, rest: &mut &[Line]) -> Option<Self> {
        let aligned = pattern!(r"^(?i-u:(?:left|right|center)\s*)(?i-u:(header|footer))")
            .captures(&line.text);
        let start = aligned.and_then(|found| found.get(1)).map_or(0, |word| word.start());
        let (word, after) = keyword(line.text[start..].trim_start_matches(['&', '/', ' ']));
        let stands_alone = after.is_empty() || after.starts_with([' ', '\t', ':', '<', '{']);
        let words = line.part(after.trim_start().trim_start_matches(':'));
        let is_block = match word.as_str() {
            "legend" => pattern!(r"^(?i-u:\s*(?:top|bottom|left|right|center))*$").is_match(after),
            _ => after.is_empty(),
        };
        Some(match word.as_str() {
            "" if pattern!(r"^(?i-u:<style>)").is_match(&line.text)
                && !closes_style(&line.text) =>
            {
                block(line, rest, "</style>", closes_style, |_| Self::Styling)
            }
            "" if pattern!(r"^(?i-u:<style).*>$").is_match(&line.text) => Self::Styling,
            _ if !stands_alone => return None,
            "title" | "caption" | "legend" | "header" | "footer" if is_block => {
                let title = |body: Option<Line>| {
                    body.filter(|_| word == "title").map_or(Self::Styling, Self::Title)
                };
                block(line, rest, &format!("end {word}"), |text| ends(text, &word), title)
            }
            "title" => Self::Title(words.unquoted()),
            "skinparam" | "skinparamlocked" | "sprite" if after.ends_with('{') => {
                braces(line, rest)
            }
            "sprite" if after.contains("<svg") && !after.ends_with("</svg>") => {
                block(line, rest, "</svg>", |text| text.ends_with("</svg>"), |_| Self::Styling)
            }
            "note" | "hnote" | "rnote" => note(line, &line.part(after), rest)?,
            "caption" | "legend" | "header" | "footer" | "mainframe" => Self::Styling,
            // These are common names too, and an arrow from one is no setting.
            _ if words.text.starts_with(['-', '<']) && !words.text.starts_with("<<") => {
                return None;
            }
            "skinparam" | "skinparamlocked" | "skin" | "sprite" | "scale" | "minwidth" | "page"
            | "rotate" | "hide" | "show" | "footbox" | "url" => Self::Styling,
            "set" if pattern!(r"^(?i-u:(?:namespace)?separator\s)").is_match(&words.text) => {
                Self::Styling
            }
            _ => return None,
        })
    }

    /// Gives the drawing what there is of a title or a warning.
    pub fn apply(&self, drawing: &mut Drawing) {
        match self {
            Self::Title(title) if drawing.name.is_none() => {
                let title = Markup::Creole.plain(&title.text).replace('\n', " ");
                drawing.name = Some(title).filter(|title| !title.is_empty());
            }
            Self::Unclosed(warning) => drawing.diagnostics.push(Diagnostic::clone(warning)),
            _ => {}
        }
    }
}

/// Splits a statement at the colon that starts its text. A colon in a name, a stereotype, a link
/// or a colour such as `#line:red` does not.
pub fn split_at_colon(line: &Line) -> (Line, Option<Line>) {
    let head = pattern!(
        r"(?x)^(?: %Q | <<[^<>]*>> | \[\[.*?\]\]
                 | [\#;](?:text|back|header|line(?:\.[a-z]+)?|shadowing):[$%L] | [^:] )*"
    );
    let (head, text) = line.text.split_at(head.find(&line.text).map_or(0, |head| head.end()));
    (line.part(head), text.strip_prefix(':').map(|text| line.part(text)))
}

/// Whether `text` is only stereotypes, tags, links and colours. An undefined variable counts as one
/// of these, since it comes from a style file that is absent.
pub fn is_adornment(text: &str) -> bool {
    pattern!(r"^(?:\s|<<.*?>>|\[\[.*?\]\]|[#$]\S*)*$").is_match(text)
}

/// The names in a list such as `A, "B c"`.
pub fn names(list: &Line) -> Vec<Line> {
    let names = pattern!(r"%Q|[%L.@]+").find_iter(&list.text);
    names.map(|name| list.part(name.as_str()).unquoted()).collect()
}

/// Skips to the `}` that matches the `{` at the end of `line`.
pub fn braces(line: &Line, rest: &mut &[Line]) -> Common {
    let mut depth = 1_usize;
    let is_end = |text: &str| {
        depth = (depth + text.matches('{').count()).saturating_sub(text.matches('}').count());
        depth == 0
    };
    block(line, rest, "}", is_end, |_| Common::Styling)
}

/// What `make` gives for the text up to the line that `is_end`, which people know as `closer`.
pub fn block(
    line: &Line,
    rest: &mut &[Line],
    closer: &str,
    is_end: impl FnMut(&str) -> bool,
    make: impl FnOnce(Option<Line>) -> Common,
) -> Common {
    match take_until(rest, is_end) {
        Some(body) => make(Line::join(body, "\n")),
        None => Common::Unclosed(Box::new(never_closed(line, closer))),
    }
}

/// Whether `text` is `end word` or `endword`.
pub fn ends(text: &str, word: &str) -> bool {
    let (end, rest) = text.split_at_checked(3).unwrap_or_default();
    end.eq_ignore_ascii_case("end") && rest.trim_start().eq_ignore_ascii_case(word)
}

fn closes_style(text: &str) -> bool {
    pattern!(r"(?i-u:</style>)$").is_match(text)
}

fn note(line: &Line, words: &Line, rest: &mut &[Line]) -> Option<Common> {
    let floating = pattern!(r"^(?<text>%Q)?\s*(?i-u:as)\s+(?<name>[%L.]+)").captures(&words.text);
    let (head, text) = split_at_colon(words);
    let (place, text) = match floating {
        Some(found) => {
            let text = words.group(&found, "text").map(|text| text.unquoted());
            (Place::Floating(words.group(&found, "name")?), text)
        }
        None => (place(&head)?, text),
    };
    if text.is_some() {
        return Some(Common::Note(Note { place, text }));
    }
    let make = |text| Common::Note(Note { place, text });
    // Between `{{` and `}}` stands a diagram, which may have notes of its own.
    let mut embedded = 0_usize;
    let is_end = |text: &str| {
        embedded = (embedded + usize::from(text == "{{")).saturating_sub(usize::from(text == "}}"));
        embedded == 0 && ["note", "hnote", "rnote"].iter().any(|word| ends(text, word))
    };
    Some(if head.text.ends_with('{') {
        block(line, rest, "}", |text| text == "}", make)
    } else {
        block(line, rest, "end note", is_end, make)
    })
}

fn place(head: &Line) -> Option<Place> {
    if pattern!(r"^(?i-u:(?:(?:left|right|top|bottom)\s*)?o[nf]\s+link)(?:[\s#]|$)")
        .is_match(&head.text)
    {
        return Some(Place::OnLink);
    }
    let beside = pattern!(
        r"(?x)^(?:<<.*?>>\s*)? (?<side>(?i-u:left|right|top|bottom|over|acc?ross)) (?-u:\b)
          (?:\s+(?i-u:of)\s)? (?<names>(?:%Q|[%L.@,\s])*)"
    );
    let found = beside.captures(&head.text)?;
    let names = head.group(&found, "names").map(|list| names(&list)).unwrap_or_default();
    Some(Place::Beside { side: found["side"].to_ascii_lowercase(), names })
}
