//! A trace as `check --format json` saved it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::{Remark, Report, Step, words};

#[derive(Deserialize)]
struct SavedReport {
    #[serde(default)]
    file: String,
    results: Vec<SavedResult>,
    #[serde(default)]
    diagrams: Vec<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct SavedResult {
    id: String,
    #[serde(default)]
    status: String,
    #[serde(default)]
    severity: String,
    subject: Option<String>,
    #[serde(default)]
    diagram: usize,
    trace: Option<SavedTrace>,
}

#[derive(Deserialize)]
pub(super) struct SavedTrace {
    #[serde(default)]
    pub start: SavedStep,
    pub steps: Vec<SavedStep>,
    pub loop_start: Option<usize>,
    pub until: Option<i64>,
}

/// What a saved step leaves out may be anything, apart from its event and its violation. With no
/// time, it comes at once.
#[derive(Default, Deserialize)]
pub(super) struct SavedStep {
    object: Option<String>,
    event: Option<String>,
    pub time: Option<i64>,
    arrived: Option<String>,
    active: Option<Vec<String>>,
    sent: Option<Vec<String>>,
    changed: Option<BTreeMap<String, serde_json::Value>>,
    violation: Option<String>,
}

/// The trace of the result `wanted` in the report on `model`, and the position of its diagram from
/// 1 if the report has several.
pub(super) fn trace(
    saved: &Path,
    model: &Path,
    wanted: Option<&str>,
) -> Result<(SavedTrace, Option<usize>), Box<Report>> {
    let name = saved.display().to_string();
    let refused = |remark| Box::new(Report::invalid(&name, remark));
    let SavedReport { results, diagrams, .. } = read(saved, model).map_err(|why| {
        let hint = "`veristate check FILE --format json` writes such a report";
        refused(Remark::new(format!("cannot read `{name}`: {why}")).with_hint(hint))
    })?;
    let ids =
        words::distinct(results.iter().filter(|it| it.trace.is_some()).map(|it| it.id.clone()));
    let is_wanted = |result: &SavedResult| {
        wanted.is_none_or(|it| result.id == it || result.subject.as_deref() == Some(it))
    };
    let rank = |result: &SavedResult| (result.status != "violated", result.severity != "error");
    let best =
        results.into_iter().filter(|it| it.trace.is_some() && is_wanted(it)).min_by_key(rank);
    let found =
        best.and_then(|it| Some((it.trace?, (diagrams.len() > 1).then_some(it.diagram + 1))));
    found.ok_or_else(|| {
        refused(match wanted.filter(|_| !ids.is_empty()) {
            Some(id) => Remark::new(format!("`{name}` has no trace for `{id}`"))
                .with_hint(format!("`--result` can be {}", words::names(ids, "or"))),
            None => Remark::new(format!("`{name}` has no trace to replay")),
        })
    })
}

/// The one report in `saved`, or of several the one on `model`.
fn read(saved: &Path, model: &Path) -> Result<SavedReport, Box<dyn std::error::Error>> {
    let bytes = std::fs::read(saved)?;
    let text = veristate_read::files::decode(&bytes);
    let reports: Vec<SavedReport> =
        serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?;
    let only_one = reports.len() == 1;
    let same_file = |file: &str| Path::new(file).ends_with(model) || model.ends_with(file);
    let report = reports.into_iter().find(|report| only_one || same_file(&report.file));
    Ok(report.ok_or_else(|| format!("it has no report on `{}`", model.display()))?)
}

impl SavedStep {
    pub(super) fn title(&self) -> String {
        match (&self.object, &self.event) {
            (Some(object), Some(event)) => format!("`{object}` takes `{event}`"),
            (Some(object), None) => format!("`{object}` goes on with no event"),
            (None, Some(event)) => format!("`{event}`"),
            (None, None) => "the start".to_owned(),
        }
    }

    pub(super) fn has_event_of(&self, step: &Step) -> bool {
        (&self.event, &self.arrived) == (&step.event, &step.arrived)
            && (self.object.is_none() || self.object == step.object)
    }

    /// How `step`, which takes the same event, turns out differently.
    pub(super) fn difference(&self, step: &Step) -> Option<String> {
        let listed = |names: Vec<String>| match names.is_empty() {
            true => "nothing".to_owned(),
            false => words::names(names, "and"),
        };
        let contrast = |verb: &str, now: Vec<String>, saved: Option<Vec<String>>| {
            let saved = saved.filter(|saved| *saved != now)?;
            Some(format!("it now {verb} {}, and not {}", listed(now), listed(saved)))
        };
        let as_json = |(name, value)| format!("{name} = {}", serde_json::json!(value));
        let changed = self
            .changed
            .as_ref()
            .map(|it| it.iter().map(|(name, value)| format!("{name} = {value}")).collect());
        let violation = |it: &Option<String>| it.iter().cloned().collect();
        contrast("violates", violation(&step.violation), Some(violation(&self.violation)))
            .or_else(|| contrast("leads to", step.active.clone(), self.active.clone()))
            .or_else(|| contrast("sets", step.changed.iter().map(as_json).collect(), changed))
            .or_else(|| contrast("sends", step.sent.clone(), self.sent.clone()))
    }
}
