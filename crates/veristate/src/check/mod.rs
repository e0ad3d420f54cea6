//! Checks files: reads them, decides each diagram, and puts the findings into words.

mod batch;
mod broken;
mod checkpoint;
mod diagram;
pub(crate) mod effort;
mod missed;
mod results;
mod scenario;
mod sentence;
mod slips;
mod summary;
mod untimely;
mod venue;
mod waiting;
mod walk;
mod wording;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

pub use batch::check_paths;
pub(crate) use sentence::{Speaker, condition_text};
pub use summary::Summary;
use veristate_read::files::{DiskFiles, Files, MemoryFiles};

use crate::guard::guarded;
use crate::load::{Declared, Input};
use crate::{Diagnostic, Options, Report, Script};

/// Checks every diagram in a file.
pub fn check_file(path: impl AsRef<Path>, options: &Options) -> Report {
    check_named(path.as_ref(), &DiskFiles, options)
}

/// Checks every diagram in a text, as if it were a file called `name`, whose extension tells the
/// format. It can include or import nothing.
pub fn check_text(name: &str, text: &str, options: &Options) -> Report {
    check_named(Path::new(name), &MemoryFiles::default().with(name, text), options)
}

fn check_named(path: &Path, files: &(dyn Files + Sync), options: &Options) -> Report {
    let started = Instant::now();
    let checked = guarded(&path.display().to_string(), || {
        let input = Arc::new(Input::load_named(path, files, options, &Script::default())?);
        let mut report = check_input(&input, options, started);
        let misuses = Declared::of(&input.diagrams).with_members(&report).misuses(options);
        report.diagnostics.extend(misuses.map(Diagnostic::error));
        Ok(report.summed())
    });
    checked.flatten().unwrap_or_else(|report| *report)
}

pub(crate) fn check_input(input: &Arc<Input>, options: &Options, started: Instant) -> Report {
    let mut report = Report { input: Some(input.clone()), ..input.report() };
    for index in 0..input.diagrams.len() {
        diagram::check(input, index, options, started, &mut report);
    }
    report.summed()
}
