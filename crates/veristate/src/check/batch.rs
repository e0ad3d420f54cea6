//! Checks many files side by side, and reports them in a fixed order.
//!
//! Most diagrams are tiny, so each file first gets one thread and a small share of the memory. A
//! search that outgrows its share is made again alone, with all threads and all memory.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, RwLock, mpsc};
use std::time::Instant;

use veristate_read::files::DiskFiles;

use super::{Summary, check_file, check_input, walk};
use crate::guard::guarded;
use crate::load::{Declared, Input, Unloaded, checkout_of, no_diagram};
use crate::report::COMMAND_LINE;
use crate::{CheckResult, Diagnostic, Monitor, Options, Remark, Report, Script, Stopped};

/// A search that needs more than this, some millions of states, is worth every core.
const LARGEST_SHARE: u64 = 128 << 20;

/// Checks files and folders, and hands each report to `each`: in the order of `paths`, and within a
/// folder in the order of the names.
///
/// In a folder, files that `.gitignore` leaves out and files with no diagram are passed over. A
/// folder with no diagram at all gets a report of its own, which is invalid. The constants and
/// requirements that `options` names have to be in some file, and not in each.
pub fn check_paths(paths: &[PathBuf], options: &Options, mut each: impl FnMut(Report)) -> Summary {
    let mut summary = Summary::new();
    if let [file] = paths
        && !file.is_dir()
    {
        each(summary.add_file(check_file(file, options)));
        return summary;
    }
    let mut declared = Declared::default();
    let mut found_in_folder = false;
    in_order(&jobs(paths), options, |job, done| match (done, job) {
        (Done::Checked(report, names), _) => {
            found_in_folder |= !matches!(job, Job::Named(_));
            declared.extend(names);
            each(summary.add_file(*report));
        }
        (Done::OtherNotation(file, name), _) => summary.not_read.push((file, name)),
        (Done::Unreached, _) => summary.add_unreached(),
        (Done::Nothing, Job::EndOfFolder(folder)) => {
            if !std::mem::take(&mut found_in_folder) && summary.not_reached == 0 {
                let folder = folder.display().to_string();
                each(summary.add_complaint(Report::invalid(&folder, no_diagram(&folder))));
            }
        }
        (Done::Nothing, _) => {}
    });
    let no_paths = paths.is_empty().then(|| Remark::new("no file was named"));
    let diagnostics: Vec<_> =
        declared.misuses(options).chain(no_paths).map(Diagnostic::error).collect();
    if !diagnostics.is_empty() && summary.not_reached == 0 {
        each(
            summary.add_complaint(Report {
                diagnostics,
                ..Report::empty(COMMAND_LINE, Arc::default())
            }),
        );
    }
    summary
}

enum Job<'a> {
    Named(&'a Path),
    InFolder { file: PathBuf, project: PathBuf },
    Unlisted(&'a Path, String),
    EndOfFolder(&'a Path),
}

enum Done {
    Checked(Box<Report>, Declared),
    OtherNotation(String, &'static str),
    Unreached,
    Nothing,
}

fn jobs(paths: &[PathBuf]) -> Vec<Job<'_>> {
    let mut jobs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            jobs.push(Job::Named(path));
            continue;
        }
        let project = checkout_of(path).unwrap_or_else(|| path.clone());
        jobs.extend(walk::files_in(path).map(|file| match file {
            Ok(file) => Job::InFolder { file, project: project.clone() },
            Err(error) => Job::Unlisted(path, error.to_string()),
        }));
        jobs.push(Job::EndOfFolder(path));
    }
    jobs
}

/// Does the jobs on several threads, and calls `take` for each in turn on this one.
fn in_order(jobs: &[Job], options: &Options, mut take: impl FnMut(&Job, Done)) {
    let workers = options.thread_count().min(jobs.len());
    let pool = Pool::new(options, workers);
    let next = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        for sender in vec![sender; workers] {
            let (pool, next) = (&pool, &next);
            scope.spawn(move || {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mine = indices.map_while(|index| Some((index, jobs.get(index)?)));
                mine.into_iter().try_for_each(|(index, job)| sender.send((index, pool.work(job))))
            });
        }
        let mut early = BTreeMap::new();
        let mut turn = 0;
        for (index, done) in receiver {
            early.insert(index, done);
            while let Some(done) = early.remove(&turn) {
                take(&jobs[turn], done);
                turn += 1;
            }
        }
    });
}

/// The threads and the memory that all files share.
struct Pool {
    whole: Options,
    workers: usize,
    /// Read by each search on a share, and written by one that takes the whole.
    in_use: RwLock<()>,
}

impl Pool {
    fn new(options: &Options, workers: usize) -> Self {
        let whole = Options { memory: options.memory_limit(), ..options.clone() };
        Self { whole, workers, in_use: RwLock::new(()) }
    }

    /// A memory limit is on the whole process, so a share comes on top of what is in use.
    fn share(&self) -> Options {
        let in_use = veristate_search::memory::resident();
        let free = self.whole.memory.unwrap_or(u64::MAX).saturating_sub(in_use);
        Options {
            threads: Some(NonZeroUsize::MIN),
            memory: Some(in_use + LARGEST_SHARE.min(free / self.workers as u64)),
            monitor: Monitor { on_progress: None, ..self.whole.monitor.clone() },
            ..self.whole.clone()
        }
    }

    fn work(&self, job: &Job) -> Done {
        let refused = |report| Done::Checked(report, Declared::default());
        let (path, project) = match job {
            Job::EndOfFolder(_) => return Done::Nothing,
            Job::Unlisted(folder, error) => {
                let remark = Remark::new(format!("cannot list a folder: {error}"));
                return refused(Box::new(Report::invalid(folder.display().to_string(), remark)));
            }
            _ if self.whole.monitor.is_cancelled() => return Done::Unreached,
            Job::Named(path) => (*path, None),
            Job::InFolder { file, project } => (file.as_path(), Some(project.clone())),
        };
        let name = path.display().to_string();
        let in_folder = project.is_some();
        let options =
            Options { project: self.whole.project.clone().or(project), ..self.whole.clone() };
        let checked = guarded(&name, || {
            let input = Arc::new(Input::load(path, &DiskFiles, &options, &Script::default())?);
            let report = self.check(&input);
            let declared = Declared::of(&input.diagrams).with_members(&report);
            Ok(Done::Checked(Box::new(report), declared))
        });
        match checked {
            Ok(Ok(done)) => done,
            Ok(Err(Unloaded::NoDiagram)) if in_folder => Done::Nothing,
            Ok(Err(Unloaded::OtherNotation(notation))) if in_folder => {
                Done::OtherNotation(name, notation)
            }
            Ok(Err(why)) => refused(why.report(path)),
            Err(report) => refused(report),
        }
    }

    fn check(&self, input: &Arc<Input>) -> Report {
        // The lock guards no data, so a panic while it was held spoils nothing.
        let beside_others = self.in_use.read();
        let report = check_input(input, &self.share(), Instant::now());
        drop(beside_others);
        if !may_lack_memory(&report) {
            return report;
        }
        let _alone = self.in_use.write();
        check_input(input, &self.whole, Instant::now())
    }
}

/// Whether more memory could decide more, or find a run that is missing.
fn may_lack_memory(report: &Report) -> bool {
    let cut_short = |result: &CheckResult| {
        result.remark.as_ref().is_some_and(|remark| remark.message == Stopped::Memory.reason())
    };
    let lacks_run = |result: &CheckResult| result.is_failure() && result.trace.is_none();
    report.diagrams.iter().any(|diagram| diagram.search.stopped == Some(Stopped::Memory))
        || report.search.states > 0
            && report.results.iter().any(|it| cut_short(it) || lacks_run(it))
}
