//! A log against a model.

mod wording;

use std::fmt;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use veristate_model::checked::{CheckedModel, EventId};
use veristate_model::did_you_mean;
use veristate_read::Diagram;
use veristate_read::files::DiskFiles;
use veristate_runs::monitor::{self as runs, Complaint, Settings};

use crate::guard::guarded;
use crate::load::{Input, ids, requirement_name};
use crate::narrate::Narrator;
use crate::policy::Policy;
use crate::printable::printable;
use crate::render::json;
use crate::{Location, Options, Remark, Report, Script, Severity, Verdict, words};

/// The kind of assumption that takes a timer in prose as a signal.
const PROSE_TIMER: &str = "timer";
/// The most characters of a line that the text report quotes.
const QUOTED: usize = 200;

/// How to read a log.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LogOptions {
    /// What reports call it. If that ends in `.csv` or `.tsv`, a title may stand above the header.
    pub name: String,
    /// A regular expression whose named groups are the fields. Lines that do not match are skipped.
    pub pattern: Option<String>,
    /// A field whose values are runs of their own.
    pub by: Option<String>,
    /// The signals between objects that the log shows.
    pub observe: Vec<String>,
    /// What a bare number counts as a time: `ns`, `us`, `ms`, `s`, `min` or `h`.
    pub time_unit: Option<String>,
    /// When the system started: a time as the log writes it, or `any`.
    pub start: Option<String>,
}

/// Whether a model explains a log. It prints as text.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Monitoring {
    version: u32,
    /// `Invalid` if a line cannot be read, or none was held against the model.
    pub verdict: Verdict,
    /// How many lines with an event were read.
    pub lines: u64,
    /// The line of the log at which it stopped.
    pub line: Option<u64>,
    /// The events that could have come there, as `--send` spells them.
    pub allowed: Vec<String>,
    #[serde(flatten)]
    pub remark: Remark,
    /// The check or requirement that was broken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken: Option<String>,
    /// The value of [`LogOptions::by`] on that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    pub runs: usize,
    /// How many lines did not match the pattern.
    pub skipped: u64,
    /// The transitions that every run which explains the log fires.
    pub covered: Vec<Arrow>,
    pub uncovered: Vec<Arrow>,
    /// What was not held against the model.
    pub notes: Vec<String>,
    /// What a pass does not speak of, for the closing line.
    #[serde(skip)]
    unchecked: Vec<String>,
    #[serde(skip)]
    log: String,
    #[serde(skip)]
    text: String,
}

/// A transition, as it is drawn.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Arrow {
    /// `Source -> Target`.
    pub transition: String,
    pub location: Location,
}

/// Reads `log` to its end, or to the first line that the state machine of a file cannot explain.
/// [`Options::allow`] may name `unhandled-event`, `invariant` and requirements.
///
/// # Errors
/// If the file or the options cannot be understood, the model is ill-formed, or no log can break one
/// of [`Options::requirements`].
pub fn monitor(
    path: impl AsRef<Path>,
    log: impl Read + Send,
    reading: &LogOptions,
    options: &Options,
) -> Result<Monitoring, Box<Report>> {
    let path = path.as_ref();
    guarded(&path.display().to_string(), || {
        let input = Input::load_named(path, &DiskFiles, options, &Script::default())?;
        let machine = input.machine()?;
        let diagram = &input.diagrams[machine.diagram];
        let narrator = Narrator::new(&machine.model, &input.places, &diagram.invented);
        let settings =
            settings(&narrator, diagram, reading, options).map_err(|it| input.invalid([it]))?;
        let all = settings.requirements.iter().map(|&id| &machine.model.requirements[id]);
        let is_added =
            |name: &str| (1..=options.requirements.len()).any(|it| name == requirement_name(it));
        let added: Vec<_> = all.filter(|it| is_added(&it.name)).collect();
        if let Some(open) = added.iter().find(|it| !runs::is_monitored(&it.property)) {
            return Err(input.invalid([wording::unbreakable(&narrator, open)]));
        }
        let summary = runs::monitor(&machine.model, &settings, log)
            .map_err(|complaint| input.invalid([remark(complaint)]))?;
        let needs_time = added.iter().any(|it| it.property.bound().is_some());
        let mut monitoring = wording::monitoring(&narrator, &settings, summary, needs_time);
        let left_out = input.not_understood(diagram).into_iter();
        monitoring.notes.extend(left_out.map(|remark| format!("left out: {remark}")));
        Ok(Monitoring { log: reading.name.clone(), ..monitoring })
    })?
}

fn settings(
    narrator: &Narrator,
    diagram: &Diagram,
    reading: &LogOptions,
    options: &Options,
) -> Result<Settings, Remark> {
    let model = narrator.model;
    let (allowed_in_comments, denied_in_comments) = (ids(&diagram.allow), ids(&diagram.deny));
    let policy = Policy { options, allowed_in_comments, denied_in_comments };
    let counts = |id: &str| policy.severity(id, Severity::Error).is_some();
    let is_timer = |event: EventId| {
        let span = model.events[event].span;
        diagram.assumptions.iter().any(|it| it.id == PROSE_TIMER && it.span == span)
    };
    let extension = Path::new(&reading.name).extension().unwrap_or_default();
    Ok(Settings {
        is_table: ["csv", "tsv"].iter().any(|it| extension.eq_ignore_ascii_case(it)),
        pattern: reading.pattern.clone(),
        by: reading.by.clone(),
        time_unit: reading.time_unit.clone(),
        start: reading.start.clone(),
        observed: reading.observe.iter().map(|it| event(model, it)).collect::<Result<_, _>>()?,
        hidden: model.events.ids().filter(|&it| narrator.is_invented(it) || is_timer(it)).collect(),
        allows_unhandled: options
            .allow
            .iter()
            .any(|id| id == "unhandled-event" || id == "warnings"),
        allows_broken_invariants: !counts("invariant"),
        requirements: model
            .requirements
            .iter()
            .filter(|it| counts(&it.1.name))
            .map(|it| it.0)
            .collect(),
        most: options.state_limit(),
    })
}

fn event(model: &CheckedModel, name: &str) -> Result<EventId, Remark> {
    let found = model.events.iter().find(|(_, event)| event.name == name);
    found.map(|(id, _)| id).ok_or_else(|| Remark {
        hint: did_you_mean(name, model.events.values().map(|event| event.name.as_str())),
        ..Remark::new(format!("`--observe` names `{name}`, which is no signal or operation"))
    })
}

fn remark(Complaint { message, hint }: Complaint) -> Remark {
    Remark { hint, ..Remark::new(message) }
}

impl Monitoring {
    /// One object on one line.
    pub fn to_json(&self) -> String {
        json::line(self)
    }
}

impl fmt::Display for Monitoring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        if self.verdict != Verdict::Pass {
            let level = if self.verdict == Verdict::Incomplete { "unknown" } else { "error" };
            let id = self.broken.as_ref().map(|id| format!("[{id}]")).unwrap_or_default();
            lines.push(format!("{level}{id}: {}", self.remark.message));
            lines.extend(self.line.map(|line| format!("  --> {}:{line}", self.log)));
            let quoted: String = self.text.chars().take(QUOTED).collect();
            lines.extend((!quoted.is_empty()).then(|| format!("   | {quoted}")));
            let place = self.remark.location.as_ref().map(|at| format!("{}:{}", at.file, at.line));
            let allowed = (self.verdict == Verdict::Fail && self.broken.is_none()).then(|| {
                if self.allowed.is_empty() { "no event".into() } else { self.allowed.join(", ") }
            });
            let footers = [
                ("run", &self.run),
                ("model", &place),
                ("allowed", &allowed),
                ("hint", &self.remark.hint),
            ];
            for (heading, text) in footers {
                lines.extend(text.iter().map(|text| format!("   = {heading}: {text}")));
            }
            lines.push(String::new());
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        if self.verdict == Verdict::Pass {
            let left = |it: &Arrow| {
                format!(
                    "not covered: {}  ({}:{})",
                    it.transition, it.location.file, it.location.line
                )
            };
            lines.extend(self.uncovered.iter().map(left));
        }
        if self.verdict != Verdict::Invalid {
            let verdict = format!("{:?}", self.verdict).to_lowercase();
            let runs = (self.runs > 1).then(|| format!(" in {}", words::count(self.runs, "run")));
            let total = words::count(self.covered.len() + self.uncovered.len(), "transition");
            let unchecked: String = self.unchecked.iter().map(|it| format!("; {it}")).collect();
            lines.push(format!(
                "{verdict}: {}{}, {} of {total} covered{unchecked}",
                words::count(self.lines, "line"),
                runs.unwrap_or_default(),
                self.covered.len()
            ));
        }
        lines.iter().try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}
