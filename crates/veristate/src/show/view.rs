//! A report as the page's script takes it. `page/types.js` says the same in JSDoc.

use std::collections::BTreeMap;

use serde::Serialize;
use veristate_draw::Marks;
use veristate_export::Notation;
use veristate_model::checked::Variable;

use super::stage::{Spot, Stage};
use super::{image, sequence};
use crate::guard::guarded;
use crate::render::{closing, table};
use crate::{
    Assumption, Check, CheckResult, Diagnostic, Location, Remark, Report, Severity, Status, Step,
    Trace, Verdict,
};

/// A page holds the runs of a file until they have this many steps together.
const MOST_STEPS: usize = 20_000;

/// Of a line of the file, in characters.
const EXCERPT: usize = 160;

#[derive(Debug, Serialize)]
pub(crate) struct FileView {
    file: String,
    verdict: Verdict,
    summary: Vec<String>,
    diagnostics: Vec<Diagnosis>,
    diagrams: Vec<DiagramView>,
}

#[derive(Debug, Serialize)]
struct Diagnosis {
    severity: Severity,
    remark: RemarkView,
}

#[derive(Debug, Serialize)]
struct DiagramView {
    name: String,
    /// Each as SVG, or why it is not drawn.
    figures: Vec<Result<String, String>>,
    panels: Vec<PanelView>,
    dead: Vec<Spot>,
    results: Vec<ResultView>,
    assumptions: Vec<Assumption>,
    skipped: Vec<String>,
}

#[derive(Debug, Serialize)]
struct PanelView {
    figure: usize,
    object: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct ResultView {
    /// Into [`Report::results`].
    index: usize,
    id: String,
    status: Status,
    severity: Severity,
    is_requirement: bool,
    /// What it asks.
    sentence: Option<String>,
    remark: Option<RemarkView>,
    culprits: Vec<Spot>,
    has_run: bool,
    run: Option<RunView>,
}

#[derive(Debug, Serialize)]
struct RemarkView {
    #[serde(flatten)]
    remark: Remark,
    excerpt: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunView {
    svg: String,
    plantuml: String,
    mermaid: String,
    /// Before the start.
    variables: BTreeMap<String, String>,
    /// The start comes first.
    steps: Vec<StepView>,
    /// An index into `steps`.
    loop_start: Option<usize>,
    until: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct StepView {
    object: Option<String>,
    event: String,
    transitions: Vec<String>,
    changes: Vec<String>,
    time: Option<String>,
    states: Vec<String>,
    active: Vec<Spot>,
    fired: Vec<Spot>,
    /// As text, since JavaScript's numbers are not exact.
    changed: BTreeMap<String, String>,
    pools: BTreeMap<String, Vec<String>>,
}

impl FileView {
    /// If a bug gets in the way, the page tells of that in place of the report.
    pub(crate) fn guarded(report: &Report) -> Self {
        guarded(&report.file, || Self::of(report)).unwrap_or_else(|bug| Self::of(&bug))
    }

    fn of(report: &Report) -> Self {
        let diagnosis = |it: &Diagnostic| Diagnosis {
            severity: it.severity,
            remark: remark(&it.remark, report),
        };
        let mut budget = MOST_STEPS;
        let diagrams = report
            .input
            .iter()
            .flat_map(|input| (0..report.diagrams.len()).map(move |it| (input, it)));
        Self {
            file: report.file.clone(),
            verdict: report.verdict,
            summary: closing::summary(report),
            diagnostics: report.diagnostics.iter().map(diagnosis).collect(),
            diagrams: diagrams
                .map(|(input, it)| diagram(report, &Stage::new(input, it), it, &mut budget))
                .collect(),
        }
    }
}

fn diagram(report: &Report, stage: &Stage, index: usize, budget: &mut usize) -> DiagramView {
    let results = || report.results.iter().enumerate().filter(|it| it.1.diagram == index);
    let figure = |figure| {
        image::machine(figure, &Marks::new()).map(|it| it.inline_svg()).map_err(|it| it.message)
    };
    let panel = |&it| PanelView { object: stage.caption(it).map(str::to_owned), figure: it.figure };
    // Errors get their runs first.
    let mut shown: Vec<_> = results().filter(|it| !it.1.folded).collect();
    shown.sort_by_key(|it| !it.1.is_failure());
    DiagramView {
        name: report.diagrams[index].name.clone(),
        figures: stage.figures.iter().map(figure).collect(),
        panels: stage.panels.iter().map(panel).collect(),
        dead: stage.dead(results().map(|it| it.1)),
        results: shown.into_iter().map(|it| result(it, report, stage, budget)).collect(),
        assumptions: report.assumptions.iter().filter(|it| it.diagram == index).cloned().collect(),
        skipped: report.diagrams[index].skipped.clone(),
    }
}

fn result(
    (index, result): (usize, &CheckResult),
    report: &Report,
    stage: &Stage,
    budget: &mut usize,
) -> ResultView {
    let check = Check::all().iter().find(|check| check.id == result.id);
    let trace = result.trace.as_ref().filter(|it| it.steps.len() < *budget);
    *budget -= trace.map_or(0, |it| it.steps.len() + 1);
    ResultView {
        index,
        id: result.id.clone(),
        status: result.status,
        severity: result.severity,
        is_requirement: check.is_none(),
        sentence: result.sentence.clone().or(check.map(|it| it.summary.to_owned())),
        remark: result.remark.as_ref().map(|it| remark(it, report)),
        culprits: stage.culprits(result),
        has_run: result.trace.is_some(),
        run: trace.map(|trace| RunView::of(trace, stage, &result.id)),
    }
}

/// A modelling tool's file is not meant to be read.
fn remark(remark: &Remark, report: &Report) -> RemarkView {
    let excerpt = |place: &Location| {
        let line = report.sources.text(place.span.file).lines().nth(place.line - 1)?;
        Some(line.trim().chars().take(EXCERPT).collect())
    };
    let place = remark.location.as_ref().filter(|it| it.element.is_none() && it.column < EXCERPT);
    RemarkView { remark: remark.clone(), excerpt: place.and_then(excerpt) }
}

impl RunView {
    pub(crate) fn of(trace: &Trace, stage: &Stage, title: &str) -> Self {
        let narrator = stage.narrator();
        let run = sequence::run(trace, &narrator);
        let initial = |(id, it): (_, &Variable)| {
            (narrator.variable(id), narrator.model.show(&it.ty, it.initial))
        };
        let steps = std::iter::once(&trace.start).chain(&trace.steps);
        Self {
            svg: run.picture().inline_svg(),
            plantuml: run.text(Notation::PlantUml, title),
            mermaid: run.text(Notation::Mermaid, title),
            variables: narrator.model.variables.iter().map(initial).collect(),
            steps: steps.map(|step| StepView::of(step, stage)).collect(),
            loop_start: run.loop_start,
            until: trace.until.as_ref().map(ToString::to_string),
        }
    }
}

impl StepView {
    pub(crate) fn of(step: &Step, stage: &Stage) -> Self {
        let narrator = stage.narrator();
        let several = narrator.several_objects();
        let states = narrator.leaf_states(&step.taken.after).into_iter();
        Self {
            object: step.object.clone().filter(|_| several),
            event: table::event(step),
            transitions: table::transitions(step, several),
            changes: table::changes(step),
            time: step.time.as_ref().map(ToString::to_string),
            states: states.map(|state| narrator.vertex(state)).collect(),
            active: stage.active(step),
            fired: stage.fired(step),
            changed: step
                .changed
                .iter()
                .map(|(name, value)| (name.clone(), value.to_string()))
                .collect(),
            pools: step.pools.clone(),
        }
    }
}
