//! The text report: the input's faults, the findings, what is undecided, and a closing line.

use annotate_snippets::Level;
use veristate_decide::BuiltIn;

use super::closing;
use super::snippet::{Block, level};
use crate::policy::family;
use crate::report::{INTENDED_END, RUNS_CUT_OFF, SCENARIO_PROSE, SIMILAR_TRIGGERS};
use crate::{
    CheckResult, Reduction, Remark, Report, Search, Severity, Status, Stopped, Trace, Verdict,
    words,
};

/// How many findings of one check are shown in full, unless all are asked for.
const SHOWN: usize = 10;

pub(crate) fn report(report: &Report, in_full: bool) -> String {
    let mut page = Page { report, in_full, blocks: Vec::new() };
    for diagnostic in &report.diagnostics {
        page.push(&Block::new(level(diagnostic.severity), &diagnostic.remark));
    }
    page.results();
    for diagram in &report.diagrams {
        page.stop(&diagram.search);
    }
    let notes = page.assumptions();
    page.blocks.push(notes + &closing::line(report));
    page.blocks.join("\n")
}

/// One result as the text report shows it, if there is anything to say.
pub(crate) fn result(report: &Report, result: &CheckResult, in_full: bool) -> Option<String> {
    let level = match result.status {
        Status::Violated => level(result.severity),
        Status::Unknown => Level::WARNING.with_name("unknown"),
        Status::Holds => Level::NOTE.with_name("holds"),
    };
    // A run of no steps only repeats where the warning points.
    let is_telling = |trace: &&Trace| result.severity == Severity::Error || !trace.steps.is_empty();
    let trace = result.trace.as_ref().filter(is_telling);
    let search = &report.diagrams[result.diagram].search;
    let block = Block {
        id: Some(&result.id),
        subject: result.subject.as_deref(),
        sentence: result.sentence.as_deref(),
        trace,
        is_roundabout: search.reductions.contains(&Reduction::PartialOrder)
            && result.id != BuiltIn::StuckObject.id()
            && trace.is_some_and(|it| !it.shortest && it.loop_start.is_none()),
        ..Block::new(level, result.remark.as_ref()?)
    };
    Some(block.render(&report.sources, in_full))
}

struct Page<'a> {
    report: &'a Report,
    in_full: bool,
    blocks: Vec<String>,
}

impl Page<'_> {
    fn push(&mut self, block: &Block) {
        self.blocks.push(block.render(&self.report.sources, self.in_full));
    }

    fn note(&self, remark: &Remark) -> String {
        Block::new(Level::NOTE, remark).render(&self.report.sources, self.in_full)
    }

    /// Diagram by diagram, with the errors last, where the eye is when the program ends.
    fn results(&mut self) {
        let Report { results, diagrams, .. } = self.report;
        let is_shown = |result: &&CheckResult| match result.status {
            // The reason why a search stopped is given once, and not for each check that it left open.
            Status::Unknown => diagrams[result.diagram].search.complete,
            // Beside an error, what holds would only be in the way.
            Status::Holds => self.in_full || diagrams[result.diagram].verdict != Verdict::Fail,
            Status::Violated => self.in_full || !result.folded,
        };
        let mut shown: Vec<&CheckResult> =
            results.iter().filter(|it| it.remark.is_some()).filter(is_shown).collect();
        shown.sort_by_key(|it| (it.diagram, it.status == Status::Violated, it.severity));
        let alike = |a: &&CheckResult, b: &&CheckResult| {
            (a.diagram, a.status, family(&a.id)) == (b.diagram, b.status, family(&b.id))
        };
        for group in shown.chunk_by(alike) {
            let limit = if self.in_full || group.len() <= SHOWN + 1 { group.len() } else { SHOWN };
            let (first, rest) = group.split_at(limit);
            self.blocks.extend(first.iter().filter_map(|it| result(self.report, it, self.in_full)));
            if !rest.is_empty() {
                let subjects = rest.iter().map(|it| it.subject.as_ref().unwrap_or(&it.id));
                let message =
                    format!("{} more like these: {}", rest.len(), words::names(subjects, "and"));
                self.blocks
                    .push(self.note(&Remark::new(message).with_hint("`--verbose` shows all")));
            }
        }
    }

    fn stop(&mut self, search: &Search) {
        let Some((stopped, reason)) = search.stopped.zip(search.reason()) else { return };
        let hint = match stopped {
            Stopped::Member => "with `--checkpoint`, the same command goes on from the last save",
            Stopped::Memory => {
                "raise `--memory`, make the model smaller, or hunt with `--random N`"
            }
            Stopped::Timeout => {
                "raise `--timeout`, make the model smaller, or hunt with `--random N`"
            }
            Stopped::Interrupted => {
                "if it takes too long, make the model smaller, or hunt with `--random N`"
            }
            Stopped::Error => "there may be more errors; `--keep-going` finds them all",
            Stopped::Random => {
                "take more runs, another `--seed`, or search a smaller model in full"
            }
            Stopped::NoStart => "check without `--only` and `--allow` to see the violation",
            Stopped::IllFormed => return,
        };
        let remark = Remark::new(reason).with_hint(hint);
        self.push(&Block::new(Level::WARNING.with_name("stopped"), &remark));
        for growth in &search.growth {
            let message = format!(
                "`{}` took at least {}",
                growth.subject,
                words::count(growth.values, "value")
            );
            let location = Some(growth.location.clone());
            let remark = Remark { location, ..Remark::new(message).with_hint(&growth.hint) };
            self.push(&Block::new(Level::NOTE.with_name("grows"), &remark));
        }
    }

    /// The assumptions that an author should see even without asking; in full, all of them.
    fn assumptions(&self) -> String {
        let all = self.report.assumptions.iter();
        let ends = all.clone().filter(|it| it.kind == INTENDED_END && !self.in_full);
        let ends = words::distinct(ends.filter_map(|it| it.subject.as_deref()));
        let mut notes = Vec::new();
        if !ends.is_empty() {
            let (verb, what) = match ends.len() {
                1 => ("has", "is taken as an intended end"),
                _ => ("have", "are taken as intended ends"),
            };
            let states = words::names(ends, "and");
            notes.push(format!("{states} {verb} no way out, and {what}"));
        }
        let loud = [RUNS_CUT_OFF, SCENARIO_PROSE, SIMILAR_TRIGGERS];
        for assumption in all.filter(|it| self.in_full || loud.contains(&it.kind)) {
            let line = assumption.location.iter().map(|at| match at.file == self.report.file {
                true => format!("line {}: ", at.line),
                false => format!("{}:{}: ", at.file, at.line),
            });
            notes.push(line.collect::<String>() + &assumption.message);
        }
        notes.into_iter().map(|message| self.note(&Remark::new(message))).collect()
    }
}
