//! Takes the steps of a saved trace on the model as it is now.
//!
//! Two steps can look alike and lead to different states, so all runs that fit so far are followed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use veristate_decide::TraceStep;
use veristate_semantics as semantics;

use super::{End, Outcome, Simulation, Simulator};
use crate::guard::guarded;
use crate::narrate::Narrator;
use crate::{Options, Remark, Report, Script, Step, Trace, words};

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

#[derive(Clone, Deserialize)]
struct SavedTrace {
    #[serde(default)]
    start: SavedStep,
    steps: Vec<SavedStep>,
    loop_start: Option<usize>,
}

/// What a saved step leaves out may be anything, apart from its event and its violation.
#[derive(Clone, Default, Deserialize)]
struct SavedStep {
    object: Option<String>,
    event: Option<String>,
    active: Option<Vec<String>>,
    sent: Option<Vec<String>>,
    changed: Option<BTreeMap<String, serde_json::Value>>,
    violation: Option<String>,
}

/// A step of a run that fits so far, with the position of the one before it in the level before.
struct Fit {
    step: semantics::Step,
    before: usize,
}

impl Simulator {
    /// Replays a trace from `saved`, which holds reports in JSON, on the model at `path`.
    ///
    /// `result` is the id or the subject of the result whose trace is taken; by default the first
    /// error's, or else the first there is.
    ///
    /// # Errors
    /// As [`Simulator::open`], and if `saved` has no such trace.
    pub fn replay(
        path: impl AsRef<Path>,
        saved: impl AsRef<Path>,
        result: Option<&str>,
        options: &Options,
        script: &Script,
    ) -> Result<Simulation, Box<Report>> {
        let (path, name) = (path.as_ref(), saved.as_ref().display().to_string());
        let refused = |remark| Box::new(Report::invalid(&name, remark));
        let report = read(saved.as_ref(), path).map_err(refused)?;
        let (diagram, trace) = pick(&report, result).map_err(refused)?;
        let saved_diagram = (report.diagrams.len() > 1).then(|| (diagram + 1).to_string());
        let options =
            Options { diagram: options.diagram.clone().or(saved_diagram), ..options.clone() };
        let simulator = Self::open(path, &options, script)?;
        guarded(&name, || Simulation::new(vec![simulator.follow(trace)], true))
    }

    fn follow(&self, saved: &SavedTrace) -> Outcome {
        let narrator = self.narrator();
        let mut levels: Vec<Vec<Fit>> = Vec::new();
        for (number, wanted) in std::iter::once(&saved.start).chain(&saved.steps).enumerate() {
            match self.fits(levels.last(), wanted, &narrator) {
                Ok(level) => levels.push(level),
                Err(why) => {
                    let message =
                        format!("step {number} ({}) cannot be taken: {why}", wanted.title());
                    return self.ended(&levels, End::Diverged, message, None);
                }
            }
        }
        let message = "the saved trace is still a run of the model".to_owned();
        self.ended(&levels, End::Replayed, message, saved.loop_start)
    }

    /// The steps after `level` that look like `wanted`, or what the nearest one does instead.
    fn fits(
        &self,
        level: Option<&Vec<Fit>>,
        wanted: &SavedStep,
        narrator: &Narrator,
    ) -> Result<Vec<Fit>, String> {
        let system = self.system();
        let origins = match level {
            None => vec![(0, None, system.initial_steps())],
            Some(level) => {
                let states = level
                    .iter()
                    .enumerate()
                    .filter_map(|(at, it)| Some((at, it.step.outcome.as_ref().ok()?)));
                states
                    .map(|(at, state)| (at, Some(state.snapshot()), system.steps(state)))
                    .collect()
            }
        };
        let mut seen = BTreeSet::new();
        let mut fits = Vec::new();
        let mut instead = None;
        for (before, snapshot, steps) in origins {
            for step in steps {
                let told = narrator.step(&(&step).into(), snapshot.as_ref());
                if told.event != wanted.event
                    || wanted.object.as_ref().is_some_and(|it| told.object.as_ref() != Some(it))
                {
                    continue;
                }
                match wanted.difference(&told) {
                    Some(difference) => instead = instead.or(Some(difference)),
                    None if seen.insert(step.outcome.clone()) => fits.push(Fit { step, before }),
                    None => {}
                }
            }
        }
        if fits.is_empty() {
            Err(instead.unwrap_or_else(|| "there is no such step now".to_owned()))
        } else {
            Ok(fits)
        }
    }

    fn ended(
        &self,
        levels: &[Vec<Fit>],
        end: End,
        message: String,
        loop_start: Option<usize>,
    ) -> Outcome {
        let mut at = 0;
        let mut back = |level: &Vec<Fit>| {
            let fit = &level[at];
            at = fit.before;
            fit.step.clone()
        };
        let mut steps: Vec<_> = levels.iter().rev().map(&mut back).collect();
        steps.reverse();
        if steps.is_empty() {
            steps.extend(self.system().initial_steps().into_iter().take(1));
        }
        let log = steps.iter().flat_map(|step| step.story.log.iter().cloned()).collect();
        let last = TraceStep::from(steps.last().expect("a model has a way to start"));
        Outcome {
            end,
            message: Some(message),
            trace: Some(Trace { loop_start, ..self.trace(&steps) }),
            ..Outcome::at(&last.after, log, &self.narrator())
        }
    }
}

impl SavedStep {
    fn title(&self) -> String {
        match (&self.object, &self.event) {
            (Some(object), Some(event)) => format!("`{object}` takes `{event}`"),
            (Some(object), None) => format!("`{object}` goes on with no event"),
            (None, Some(event)) => format!("`{event}`"),
            (None, None) => "the start".to_owned(),
        }
    }

    /// How `step`, which takes the same event, turns out differently.
    fn difference(&self, step: &Step) -> Option<String> {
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

/// The one report in `saved`, or of several the one on `model`.
fn read(saved: &Path, model: &Path) -> Result<SavedReport, Remark> {
    let hint = "`veristate check FILE --format json` writes such a report";
    let cannot = |why: String| {
        Remark::new(format!("cannot read `{}`: {why}", saved.display())).with_hint(hint)
    };
    let bytes = std::fs::read(saved).map_err(|error| cannot(error.to_string()))?;
    let text = veristate_read::files::decode(&bytes);
    let reports: Result<Vec<SavedReport>, _> =
        serde_json::Deserializer::from_str(&text).into_iter().collect();
    let reports = reports.map_err(|error| cannot(error.to_string()))?;
    let only_one = reports.len() == 1;
    let same_file = |file: &str| Path::new(file).ends_with(model) || model.ends_with(file);
    let report = reports.into_iter().find(|report| only_one || same_file(&report.file));
    report.ok_or_else(|| cannot(format!("it has no report on `{}`", model.display())))
}

/// The index of a result's diagram, and its trace.
fn pick<'a>(
    report: &'a SavedReport,
    wanted: Option<&str>,
) -> Result<(usize, &'a SavedTrace), Remark> {
    let traced = report.results.iter().filter_map(|result| Some((result, result.trace.as_ref()?)));
    let is_wanted = |result: &SavedResult| {
        wanted.is_none_or(|it| result.id == it || result.subject.as_deref() == Some(it))
    };
    let rank = |result: &SavedResult| (result.status != "violated", result.severity != "error");
    let best = traced.clone().filter(|it| is_wanted(it.0)).min_by_key(|it| rank(it.0));
    best.map(|(result, trace)| (result.diagram, trace)).ok_or_else(|| {
        let ids = words::distinct(traced.map(|(result, _)| &result.id));
        match wanted.filter(|_| !ids.is_empty()) {
            Some(id) => Remark::new(format!("the report has no trace for `{id}`"))
                .with_hint(format!("`--result` can be {}", words::names(ids, "or"))),
            None => Remark::new("the report has no trace to replay"),
        }
    })
}
