//! The map as lines of a comment: a name of the translation, a colon, and what it stands for.
//!
//! ```text
//! Map back to the model
//!   gate_state = Locked : gate.Locked
//!   gate_credit : variable gate.credit
//!   gate_pool[0] gate_pool[1] : pool of gate
//! End of the map
//! ```

use std::ops::Range;

use super::{Datum, Entry, MapBack, Spelling};
use crate::checked::{CheckedModel, Value};

const FIRST: &str = "Map back to the model";
const LAST: &str = "End of the map";

/// A line of a map that says nothing of this model, as bytes of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable(pub Range<usize>);

impl MapBack {
    /// Each may follow any comment leader that has no letter or digit.
    pub fn lines(&self, model: &CheckedModel) -> Vec<String> {
        let spelling = Spelling::new(model);
        let entries = self.entries.iter().map(|entry| format!("  {}", write(entry, &spelling)));
        [FIRST.to_owned()].into_iter().chain(entries).chain([LAST.to_owned()]).collect()
    }

    /// The map in a translation of `model`, if it has one.
    pub fn read(text: &str, model: &CheckedModel) -> Result<Option<Self>, Unreadable> {
        let lines = text.split_inclusive('\n').scan(0, |at, line| {
            *at += line.len();
            Some((*at - line.len(), line.trim_end()))
        });
        let is_leader = |letter: char| !letter.is_alphanumeric() && letter != '_';
        let bare = |(at, line): (usize, _)| {
            let bare = str::trim_start_matches(line, is_leader);
            (at + line.len() - bare.len()..at + line.len(), bare)
        };
        let mut lines = lines.map(bare).filter(|(_, line)| !line.is_empty());
        let Some((first, _)) = lines.find(|(_, line)| *line == FIRST) else { return Ok(None) };
        let spelling = Spelling::new(model);
        let mut map = MapBack::default();
        for (place, line) in lines {
            if line == LAST {
                return Ok(Some(map));
            }
            map.entries.push(read(line, &spelling).ok_or(Unreadable(place))?);
        }
        Err(Unreadable(first))
    }
}

fn write(entry: &Entry, spelling: &Spelling) -> String {
    match entry {
        Entry::When { variable, value, meaning } => {
            format!("{variable} = {value} : {}", spelling.write(meaning))
        }
        Entry::Variable { variable, of } => {
            format!("{variable} : variable {}", spelling.variables.name(*of))
        }
        Entry::Literal { symbol, value } => format!("{symbol} : value {value}"),
        Entry::Pool { places, object } => {
            format!("{} : pool of {}", places.join(" "), spelling.objects.name(*object))
        }
        Entry::Message { symbol, message } => {
            format!("{symbol} : event {}", spelling.message(message))
        }
        Entry::Codes { object, event, first, count, strides } => {
            let strides: String = strides.iter().map(|stride| format!(" by {stride}")).collect();
            let (object, event) = (spelling.objects.name(*object), spelling.events.name(*event));
            format!("{first}..{}{strides} : code in {object}/pool of {event}", first + count - 1)
        }
        Entry::Check { name, check } => format!("{name} : check {check}"),
        Entry::Stay { name } => format!("{name} : no step"),
        Entry::Requirement { name, id } => {
            format!("{name} : requirement {}", spelling.requirements.name(*id))
        }
    }
}

fn read(line: &str, spelling: &Spelling) -> Option<Entry> {
    let (left, right) = line.split_once(" : ")?;
    if let Some((variable, value)) = left.split_once(" = ") {
        let (variable, value) = (variable.to_owned(), Datum::read(value));
        return Some(Entry::When { variable, value, meaning: spelling.read(right)? });
    }
    let name = left.to_owned();
    let (kind, rest) = right.split_once(' ')?;
    Some(match kind {
        "variable" => Entry::Variable { variable: name, of: spelling.variables.id(rest)? },
        "value" => Entry::Literal { symbol: name, value: rest.parse().ok()? },
        "event" => Entry::Message { symbol: name, message: spelling.read_message(rest)? },
        "requirement" => Entry::Requirement { name, id: spelling.requirements.id(rest)? },
        "check" => Entry::Check { name, check: rest.to_owned() },
        "no" if rest == "step" => Entry::Stay { name },
        "pool" => Entry::Pool {
            places: left.split_whitespace().map(str::to_owned).collect(),
            object: spelling.objects.id(rest.strip_prefix("of ")?)?,
        },
        "code" => {
            let (object, event) = rest.strip_prefix("in ")?.split_once("/pool of ")?;
            let number = |text: &str| text.parse().ok().filter(|&it: &Value| it > 0);
            let mut parts = left.split(" by ");
            let (first, last) = parts.next()?.split_once("..")?;
            Entry::Codes {
                object: spelling.objects.id(object)?,
                event: spelling.events.id(event)?,
                first: number(first)?,
                count: number(last)? - number(first)? + 1,
                strides: parts.map(number).collect::<Option<_>>()?,
            }
        }
        _ => return None,
    })
}
