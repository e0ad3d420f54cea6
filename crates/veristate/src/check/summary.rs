//! The sum of a check of several files.

use std::fmt;

use crate::printable::printable;
use crate::{Report, Severity, Verdict, words};

/// What [`check_paths`](crate::check_paths) came to. It prints as the closing lines of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The worst of the reports' verdicts. A run that was cancelled is at best incomplete.
    pub verdict: Verdict,
    /// The files in folders that are in a notation which is not read, each with its name.
    pub not_read: Vec<(String, &'static str)>,
    /// How many files were not looked at, since the run was cancelled.
    pub not_reached: usize,
    verdicts: Vec<(String, Verdict)>,
    diagrams: usize,
    warnings: usize,
}

impl Summary {
    pub(crate) fn new() -> Self {
        Self {
            verdict: Verdict::Pass,
            not_read: Vec::new(),
            not_reached: 0,
            verdicts: Vec::new(),
            diagrams: 0,
            warnings: 0,
        }
    }

    /// Counts the report on a file, and hands it back.
    pub(crate) fn add_file(&mut self, report: Report) -> Report {
        self.verdicts.push((report.file.clone(), report.verdict));
        self.diagrams += report.diagrams.len();
        self.warnings +=
            report.findings().filter(|it| it.severity == Severity::Warning && !it.folded).count();
        self.add_complaint(report)
    }

    /// As [`Summary::add_file`], for a report on the call and on no file.
    pub(crate) fn add_complaint(&mut self, report: Report) -> Report {
        self.verdict = self.verdict.max(report.verdict);
        report
    }

    pub(crate) fn add_unreached(&mut self) {
        self.verdict = self.verdict.max(Verdict::Incomplete);
        self.not_reached += 1;
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (file, notation) in &self.not_read {
            writeln!(f, "not read: {}: {notation} runs differently from UML", printable(file))?;
        }
        let mut counts = Vec::new();
        for verdict in [Verdict::Pass, Verdict::Incomplete, Verdict::Fail, Verdict::Invalid] {
            let files: Vec<&String> =
                self.verdicts.iter().filter(|it| it.1 == verdict).map(|it| &it.0).collect();
            if files.is_empty() {
                continue;
            }
            counts.push(format!("{} {verdict}", files.len()));
            if verdict != Verdict::Pass && self.verdicts.len() > 1 {
                writeln!(
                    f,
                    "{} {verdict}: {}",
                    files.len(),
                    printable(&words::list(files, "and"))
                )?;
            }
        }
        if self.not_reached > 0 {
            counts.push(format!("{} not reached before the interruption", self.not_reached));
        }
        counts.push(words::count(self.warnings, "warning"));
        writeln!(
            f,
            "{} overall: {} in {}; {}",
            self.verdict,
            words::count(self.diagrams, "diagram"),
            words::count(self.verdicts.len() + self.not_reached, "file"),
            counts.join(", "),
        )
    }
}
