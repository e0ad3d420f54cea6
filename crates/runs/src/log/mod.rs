//! Reads a log as a stream of entries, each a list of named fields. Of a model it knows only
//! the names of its [`Events`].

mod json;
mod lines;
mod table;
mod time;

use std::io::Read;

use regex::{CaptureLocations, Regex};
pub use time::{SECOND, Timeline, unit_named};

use self::lines::Lines;
use self::table::Table;

/// The field that says what happened.
pub const EVENT: &str = "event";

/// How many lines of a table may stand above its header.
const MOST_TITLE_LINES: u64 = 20;

/// What is wrong, in the user's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    pub message: String,
    pub hint: Option<String>,
}

impl Complaint {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None }
    }

    pub(crate) fn with_hint(self, hint: impl Into<Option<String>>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

/// Takes the name and the text of each field of an entry.
pub type Fields<'a> = &'a mut dyn FnMut(&str, &str);

/// The events of a model. None of them is taken for a comment, a title or a header.
pub trait Events {
    fn has(&self, text: &str) -> bool;

    fn any_starts_with(&self, mark: &str) -> bool;
}

pub struct Log<R> {
    lines: Lines<R>,
    form: Form,
    /// How many lines did not match the pattern.
    pub skipped: u64,
    /// How many lines were taken as the title of a table.
    pub titles: u64,
}

enum Form {
    /// The first line will tell. A file that is named as a table may have a title above its header.
    Unknown {
        is_table: bool,
    },
    Plain,
    Json,
    Table(Box<Table>),
    Pattern(Regex, CaptureLocations),
}

impl<R: Read> Log<R> {
    pub fn new(source: R, is_table: bool, pattern: Option<&str>) -> Result<Self, Complaint> {
        let form = pattern.map_or(Ok(Form::Unknown { is_table }), by_pattern)?;
        Ok(Self { lines: Lines::new(source), form, skipped: 0, titles: 0 })
    }

    /// The number of the line on which the last entry begins, and its text.
    pub fn place(&self) -> (u64, &str) {
        (self.lines.number, &self.lines.text)
    }

    /// Gives the fields of the next entry. False at the end of the log.
    pub fn next(&mut self, events: &impl Events, fields: Fields) -> Result<bool, Complaint> {
        while self.lines.advance()? {
            let line = self.lines.text.trim();
            let mark = ["#", "//"].into_iter().find(|mark| line.starts_with(mark));
            let is_comment = mark.is_some_and(|mark| !events.any_starts_with(mark));
            if line.is_empty() {
                continue;
            }
            if let Form::Unknown { is_table } = self.form {
                if !is_table && events.has(line) {
                    self.form = Form::Plain;
                } else if let Some(table) = Table::with_header(line, events) {
                    self.form = Form::Table(Box::new(table));
                    continue;
                } else if line.starts_with('{') {
                    self.form = Form::Json;
                } else if opens_json_array(line) {
                    let hint = "write one object on each line, as `jq -c '.[]'` does".to_owned();
                    return Err(Complaint::new("the log is one JSON array").with_hint(hint));
                } else if is_table && self.lines.number > MOST_TITLE_LINES {
                    break;
                } else if is_comment || line.starts_with("sep=") {
                    continue;
                } else if is_table && table::has_event(line, events) {
                    return Err(no_header(" above this row"));
                } else if is_table {
                    self.titles += 1;
                    continue;
                } else {
                    self.form = Form::Plain;
                }
            }
            match &mut self.form {
                Form::Pattern(pattern, groups) => {
                    let line = &self.lines.text;
                    if pattern.captures_read(groups, line).is_none() {
                        self.skipped += 1;
                        continue;
                    }
                    for (at, name) in pattern.capture_names().enumerate() {
                        if let Some((name, (start, end))) = name.zip(groups.get(at)) {
                            fields(name, &line[start..end]);
                        }
                    }
                }
                Form::Table(table) => {
                    if !table.row(&mut self.lines, fields)? {
                        continue;
                    }
                }
                Form::Json if mark.is_some() => continue,
                _ if is_comment => continue,
                Form::Json => json::fields(line, fields)?,
                Form::Plain | Form::Unknown { .. } => fields(EVENT, line),
            }
            return Ok(true);
        }
        match self.form {
            Form::Unknown { is_table: true } if self.lines.number > 0 => {
                self.lines.rewind();
                Err(no_header(""))
            }
            _ => Ok(false),
        }
    }
}

fn no_header(place: &str) -> Complaint {
    let hint = "begin it with a header such as `time,object,event`, or read it with `--pattern`";
    Complaint::new(format!("the table has no column called `event`{place}"))
        .with_hint(hint.to_owned())
}

fn opens_json_array(line: &str) -> bool {
    line.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with('{'))
}

fn by_pattern(pattern: &str) -> Result<Form, Complaint> {
    let pattern = Regex::new(pattern).map_err(|error| {
        let why = error.to_string();
        let why = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Complaint::new(format!("`--pattern` is no regular expression: {why}"))
    })?;
    if !pattern.capture_names().flatten().any(|name| name.eq_ignore_ascii_case(EVENT)) {
        let hint = r"name the part that is the event, as in `got (?<event>\w+)`".to_owned();
        return Err(Complaint::new("`--pattern` has no group called `event`").with_hint(hint));
    }
    let groups = pattern.capture_locations();
    Ok(Form::Pattern(pattern, groups))
}
