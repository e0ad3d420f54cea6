//! A report as the diagnostics of one file.

use std::path::Path;
use std::time::Instant;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
    Position, Range,
};

use super::places::Places;
use super::workspace::{Document, Overlay, Workspace};
use crate::check::check_input;
use crate::guard::guarded;
use crate::load::{Input, Unloaded};
use crate::printable::printable;
use crate::render::table;
use crate::{
    CheckResult, Diagram, Location, Options, Related, Remark, Report, Script, Severity, Status,
    Stopped, Verdict, words,
};

/// The most diagnostics of one file. Errors come first.
const MOST: usize = 500;

/// `None` for a file that is not ours, such as Markdown with no diagram.
pub(super) fn check(path: &Path, files: &Overlay, options: &Options) -> Option<Report> {
    let checked = guarded(&path.display().to_string(), || {
        match Input::load(path, files, options, &Script::default()) {
            Ok(input) => Some(check_input(&input.into(), options, Instant::now())),
            Err(Unloaded::Invalid(report)) => Some(*report),
            Err(Unloaded::NoDiagram | Unloaded::OtherNotation(_)) => None,
        }
    });
    checked.unwrap_or_else(|report| Some(*report))
}

/// Whether a search would add to a report on what is drawn.
pub(super) fn is_searchable(report: &Report) -> bool {
    let is_sound = |it: &Diagram| it.verdict != Verdict::Invalid && it.search.stopped.is_none();
    report.diagrams.iter().any(|it| is_sound(it) && !it.search.complete)
}

pub(super) fn of(report: &Report, document: &Document, workspace: &Workspace) -> Vec<Diagnostic> {
    let writer = Writer { report, document, places: Places::new(&report.sources, workspace) };
    let said = report.diagnostics.iter().map(|it| writer.remark(&it.remark, level(it.severity), 1));
    let results = report.results.iter().filter_map(|it| writer.result(it));
    let stops = report.diagrams.iter().filter_map(|it| writer.stop(it));
    let mut all: Vec<_> = stops.chain(said).chain(results).collect();
    all.sort_by_key(|it| (it.severity, it.code.is_some()));
    all.truncate(MOST);
    all
}

struct Writer<'a> {
    report: &'a Report,
    document: &'a Document,
    places: Places<'a>,
}

impl Writer<'_> {
    fn result(&self, result: &CheckResult) -> Option<Diagnostic> {
        let diagram = &self.report.diagrams[result.diagram];
        let severity = match (result.status, result.severity) {
            (Status::Violated, _) if result.folded => DiagnosticSeverity::HINT,
            (Status::Violated, severity) => level(severity),
            // Why a search stopped is said once, and not for each check that it left open.
            (Status::Unknown, _) if !diagram.search.complete => return None,
            (Status::Unknown, Severity::Error) => DiagnosticSeverity::WARNING,
            (Status::Unknown, Severity::Warning) => DiagnosticSeverity::INFORMATION,
            (Status::Holds, _) => return None,
        };
        let bare = Remark::new(format!("`{}`", result.id));
        let mut diagnostic =
            self.remark(result.remark.as_ref().unwrap_or(&bare), severity, diagram.line);
        if result.status == Status::Unknown {
            diagnostic.message.insert_str(0, "undecided: ");
        }
        if let Some(trace) = result.trace.as_ref().filter(|trace| !trace.steps.is_empty()) {
            diagnostic.message += &format!("\n\n{}", table::run(trace, false));
        }
        let is_unused = matches!(&*result.id, "unreachable-state" | "dead-transition");
        Some(Diagnostic {
            code: Some(NumberOrString::String(result.id.clone())),
            tags: (is_unused && result.status == Status::Violated)
                .then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..diagnostic
        })
    }

    fn stop(&self, diagram: &Diagram) -> Option<Diagnostic> {
        let search = &diagram.search;
        let reason = search.reason().filter(|_| search.stopped != Some(Stopped::IllFormed))?;
        let states = words::count(search.states, "state");
        let grown = search.growth.iter().map(|it| Related {
            message: format!(
                "`{}` took at least {}: {}",
                it.subject,
                words::count(it.values, "value"),
                it.hint
            ),
            location: it.location.clone(),
        });
        let remark = Remark::new(format!("undecided after {states}: {reason}")).with_hint(
            "there may be errors that are not shown; `veristate check` searches further",
        );
        let remark = Remark { related: grown.collect(), ..remark };
        Some(self.remark(&remark, DiagnosticSeverity::WARNING, diagram.line))
    }

    /// One with no place of its own goes on `line`, counted from 1.
    fn remark(&self, remark: &Remark, severity: DiagnosticSeverity, line: usize) -> Diagnostic {
        let mut message = printable(&remark.message);
        let related = |location: &Location, message: &str| DiagnosticRelatedInformation {
            location: self.places.location(location.span),
            message: printable(message),
        };
        let mut others: Vec<_> =
            remark.related.iter().map(|it| related(&it.location, &it.message)).collect();
        let range = match &remark.location {
            Some(own) if Path::new(&own.file) == self.document.path => self.places.range(own.span),
            Some(foreign) => {
                others.insert(0, related(foreign, &remark.message));
                let name =
                    Path::new(&foreign.file).file_name().unwrap_or_default().to_string_lossy();
                message = format!("{}:{}: {message}", printable(&name), foreign.line);
                self.whole_line(
                    self.document.text.lines().position(|it| it.contains(&*name)).unwrap_or(0),
                )
            }
            None => self.whole_line(line.saturating_sub(1)),
        };
        message.extend(remark.hint.iter().map(|hint| format!("\nhint: {}", printable(hint))));
        Diagnostic {
            range,
            severity: Some(severity),
            source: Some("veristate".to_owned()),
            message,
            related_information: (!others.is_empty()).then_some(others),
            ..Diagnostic::default()
        }
    }

    fn whole_line(&self, line: usize) -> Range {
        let length = self.document.text.lines().nth(line).map_or(0, |it| it.encode_utf16().count());
        Range::new(Position::new(line as u32, 0), Position::new(line as u32, length as u32))
    }
}

fn level(severity: Severity) -> DiagnosticSeverity {
    match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    }
}
