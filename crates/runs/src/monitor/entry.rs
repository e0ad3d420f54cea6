//! The fields of one entry of a log, sorted by what they mean.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::names::Names;
use crate::log::{Complaint, EVENT};

/// The most names of fields that are remembered.
const MOST_NAMES: usize = 1000;

/// What an entry says of the model, as text.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Said {
    pub event: String,
    pub object: String,
    pub active: Vec<String>,
    /// Each name with its value.
    pub variables: Vec<(String, String)>,
}

/// The last entry. A field that is left out is empty.
#[derive(Default)]
pub struct Entry {
    pub said: Said,
    time: String,
    timestamp: String,
    /// The value of the field that tells runs apart.
    pub run: String,
    /// Why its fields have more than one reading.
    pub doubt: Option<Complaint>,
    /// The fields of any entry so far that mean nothing.
    pub ignored: BTreeSet<String>,
    /// For each name: its role, and whether it tells runs apart.
    roles: FxHashMap<String, (Role, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Event,
    Object,
    Time,
    /// The time, unless a field is called `time`.
    Timestamp,
    Active,
    Variable,
    /// The name of a variable, and of a field with another role. With how else to give that one.
    Ambiguous(&'static str),
    None,
}

impl Entry {
    pub fn clear(&mut self) {
        let Self { said, time, timestamp, run, .. } = self;
        [&mut said.event, &mut said.object, time, timestamp, run]
            .into_iter()
            .for_each(String::clear);
        said.active.clear();
        said.variables.clear();
    }

    pub fn time(&self) -> &str {
        if self.time.is_empty() { &self.timestamp } else { &self.time }
    }

    /// Takes a field. `by` names the one that tells runs apart.
    pub fn add(&mut self, name: &str, text: &str, names: &Names, by: Option<&str>) {
        let (role, is_run) = match self.roles.get(name) {
            Some(&known) => known,
            None => self.learn(name, names, by),
        };
        let text = text.trim();
        let mut fill = |place: &mut String| {
            if place.is_empty() {
                place.push_str(text);
            } else if place != text {
                let message = format!("the line has `{name}` twice: `{place}` and `{text}`");
                self.doubt = Some(Complaint::new(message));
            }
        };
        if is_run && !text.is_empty() {
            fill(&mut self.run);
        }
        match role {
            _ if text.is_empty() => {}
            Role::Event => fill(&mut self.said.event),
            // An object that tells runs apart is often an id of the real system's, and not the model's.
            Role::Object if is_run && names.objects.one(text).is_none() => {}
            Role::Object => fill(&mut self.said.object),
            Role::Time => fill(&mut self.time),
            Role::Timestamp if self.timestamp.is_empty() => fill(&mut self.timestamp),
            Role::Active => self.said.active.push(text.to_owned()),
            Role::Variable => {
                self.said.variables.push((variable(name).to_owned(), text.to_owned()))
            }
            Role::Ambiguous(otherwise) => {
                let message =
                    format!("`{name}` is a field of every log, and a variable of the model");
                let hint = format!("call the variable `variables.{name}`, and {otherwise}");
                self.doubt = Some(Complaint::new(message).with_hint(hint));
            }
            Role::Timestamp | Role::None => {}
        }
    }

    fn learn(&mut self, name: &str, names: &Names, by: Option<&str>) -> (Role, bool) {
        let lower = name.to_lowercase();
        let is_variable = !names.variables.all(variable(name)).is_empty();
        let role = match lower.as_str() {
            EVENT => Role::Event,
            "object" if is_variable => Role::Ambiguous("write the object before its event"),
            "time" if is_variable => Role::Ambiguous("the time `timestamp`"),
            "active" if is_variable => Role::Ambiguous("the states `active[]`"),
            "object" => Role::Object,
            "time" => Role::Time,
            "active" => Role::Active,
            _ if is_variable => Role::Variable,
            _ if lower.starts_with("active[") || lower.starts_with("active.") => Role::Active,
            "timestamp" | "@timestamp" | "ts" => Role::Timestamp,
            _ => Role::None,
        };
        let is_run = by.is_some_and(|by| by.to_lowercase() == lower);
        if self.roles.len() < MOST_NAMES {
            self.roles.insert(name.to_owned(), (role, is_run));
            if role == Role::None && !is_run && !name.is_empty() {
                self.ignored.insert(name.to_owned());
            }
        }
        (role, is_run)
    }
}

/// Variables may be gathered in one field, as `simulate` writes them.
fn variable(field: &str) -> &str {
    field.strip_prefix("variables.").unwrap_or(field)
}
