//! A run as a table: event, transition, what changed.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::printable::printable;
use crate::{Cause, Fired, Step, Time, Trace};

/// A shortened run shows this many rows from its start, and twice as many from its end.
const HEAD: usize = 8;

/// The most characters on one line of a cell.
const CELL_LENGTH: usize = 64;

/// Each cell has any number of lines.
pub(crate) type Row = Vec<Vec<String>>;

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", run(self, true))
    }
}

pub(crate) fn run(trace: &Trace, in_full: bool) -> String {
    let steps = std::iter::once(&trace.start).chain(&trace.steps).enumerate();
    let length = trace.steps.len() + 1;
    let left_out = if in_full || length <= 4 * HEAD { 0..0 } else { HEAD..length - 2 * HEAD };
    let mut rows = Vec::new();
    for (number, step) in steps {
        if !left_out.contains(&number) {
            rows.push(row(number, step, trace.several_objects));
            let pauses = trace.pauses.iter().filter(|&&after| after == number);
            rows.extend(
                pauses
                    .map(|_| vec![Vec::new(), Vec::new(), Vec::new(), vec!["(pause)".to_owned()]]),
            );
        } else if number == left_out.start {
            let words = format!("({} more; see --verbose)", left_out.len());
            rows.push(vec![vec!["…".to_owned()], Vec::new(), Vec::new(), vec![words]]);
        }
    }
    let mut text = steps_table("step", rows);
    if let Some(until) = &trace.until {
        text += &format!("\nand time passes, until {until}");
    }
    match trace.loop_start {
        Some(first) if first == trace.steps.len() => text += "\nand it stays there for ever",
        Some(first) => text += &format!("\nand again from step {}, for ever", first + 1),
        None => {}
    }
    text
}

/// The [`row`]s under their headings. A column with nothing in it is left out.
pub(crate) fn steps_table(first_heading: &str, rows: Vec<Row>) -> String {
    let headings =
        [first_heading, "time", "object", "event", "transition", "what changed", "watched"];
    let lines = |column: usize| rows.iter().filter_map(move |row| row.get(column)).flatten();
    let columns: Vec<(usize, usize)> = (0..headings.len())
        .filter_map(|column| {
            let widest = lines(column).map(|line| line.width()).max()?;
            Some((column, widest.max(headings[column].width())))
        })
        .collect();
    let heading: Row = headings.iter().map(|&words| vec![words.to_owned()]).collect();
    let mut table = Vec::new();
    for row in std::iter::once(&heading).chain(&rows) {
        for index in 0..row.iter().map(Vec::len).max().unwrap_or(0) {
            let cell = |&(column, width): &(usize, usize)| {
                let text = row.get(column).and_then(|cell| cell.get(index)).map_or("", |it| it);
                format!("{text}{}", " ".repeat(width - text.width() + 2))
            };
            table.push(columns.iter().map(cell).collect::<String>().trim_end().to_owned());
        }
    }
    table.join("\n")
}

pub(crate) fn row(number: usize, step: &Step, several_objects: bool) -> Row {
    let object = step.object.clone().filter(|_| several_objects);
    let cells = [
        vec![number.to_string()],
        step.time.iter().map(Time::to_string).collect(),
        object.into_iter().collect(),
        vec![event(step)],
        transitions(step, several_objects),
        changes(step),
        step.watched.iter().map(|(text, value)| format!("{text}: {value}")).collect(),
    ];
    cells.iter().map(|cell| cell.iter().map(|line| clipped(line)).collect()).collect()
}

/// The step on one line.
pub(crate) fn sentence(step: &Step) -> String {
    let object = step.object.iter().map(|object| format!("{object}: ")).collect::<String>();
    let parts = [vec![event(step)], transitions(step, true), changes(step)].concat();
    printable(&(object + &parts.join("; ")))
}

/// Its event, or in brackets what took the place of one.
pub(crate) fn event(step: &Step) -> String {
    let otherwise = match step.cause {
        Cause::Start => "(start)",
        Cause::Later => "(later)",
        Cause::Completion => "(completion)",
        Cause::Change => "(when)",
        Cause::Activity => "(do)",
        Cause::Return => "(return)",
        Cause::After => "(after)",
        Cause::Wait => "(wait)",
        Cause::Every => "(every)",
        Cause::Arrival => "(arrival)",
        Cause::Environment | Cause::Pool => "",
    };
    let arrival = || Some(format!("({} arrives)", step.arrived.as_ref()?));
    step.event.clone().or_else(arrival).unwrap_or_else(|| otherwise.to_owned())
}

pub(crate) fn transitions(step: &Step, several_objects: bool) -> Vec<String> {
    if step.cause == Cause::Start {
        let states = if several_objects { &step.active } else { &step.first_states };
        return packed(states.iter().cloned(), "-> ");
    }
    let mut paths: Vec<String> = Vec::new();
    let mut end = None;
    for Fired { source, target, is_initial, .. } in &step.fired {
        // A segment that goes on where the last one ended joins its path.
        match (paths.last_mut(), target) {
            (Some(path), Some(target)) if end == Some(source) => *path += &format!(" -> {target}"),
            (_, Some(target)) if *is_initial => paths.push(format!("  -> {target}")),
            (_, Some(target)) => paths.push(format!("{source} -> {target}")),
            (_, None) => paths.push(format!("inside {source}")),
        }
        end = target.as_ref();
    }
    if paths.is_empty() && matches!(step.cause, Cause::Pool | Cause::After) {
        paths.push("(none)".to_owned());
    }
    paths
}

pub(crate) fn changes(step: &Step) -> Vec<String> {
    let mut lines = values(step);
    lines.extend(packed(step.sent.iter().cloned(), "sends "));
    lines.extend(logs(step));
    lines.extend(step.violation.iter().map(|id| format!("stops here: {id}")));
    lines
}

pub(crate) fn values(step: &Step) -> Vec<String> {
    let own = |name: &'_ str| {
        let inside = step.object.as_ref().and_then(|object| name.strip_prefix(object.as_str()));
        inside.and_then(|rest| rest.strip_prefix('.')).unwrap_or(name).to_owned()
    };
    packed(step.changed.iter().map(|(name, value)| format!("{} = {value}", own(name))), "")
}

pub(crate) fn logs(step: &Step) -> impl Iterator<Item = String> {
    step.log.iter().map(|line| format!("logs \"{line}\""))
}

/// `items` between commas, on as few lines as fit a cell, each of which starts with `prefix`.
fn packed(items: impl Iterator<Item = String>, prefix: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.width() + item.width() < CELL_LENGTH * 2 / 3 => {
                *line += &format!(", {item}");
            }
            _ => lines.push(format!("{prefix}{item}")),
        }
    }
    lines
}

/// Cuts the middle, since like names mostly differ at one of their ends.
fn clipped(line: &str) -> String {
    let mut characters: Vec<char> = printable(line).chars().collect();
    if characters.len() > CELL_LENGTH {
        characters.splice(CELL_LENGTH / 2..=characters.len() - CELL_LENGTH / 2, ['…']);
    }
    characters.into_iter().collect()
}
