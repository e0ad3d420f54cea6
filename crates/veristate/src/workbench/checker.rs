//! Does one search at a time, and keeps the latest findings.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::questions::Question;
use crate::report::COMMAND_LINE;
use crate::show::FileView;
use crate::{Monitor, Options, Progress, Report};

/// What a search finds in this time is shown at once, while it starts again and runs to its end.
const GLANCE: Duration = Duration::from_secs(1);

pub(super) struct Checker {
    pub path: PathBuf,
    pub options: Options,
    state: Mutex<State>,
    has_work: Condvar,
}

#[derive(Default)]
struct State {
    wanted: Option<Task>,
    running: Option<Round>,
    /// The requirement that the builder asked last. It is tried again on every save.
    question: Option<Question>,
    findings: Option<Arc<Findings>>,
}

/// Each includes the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Trial,
    File,
}

struct Round {
    task: Task,
    monitor: Monitor,
    started: Instant,
    progress: Option<Progress>,
}

pub(super) struct Findings {
    /// Counts from 1.
    pub revision: u64,
    /// Counts the times that the file was read.
    pub edition: u64,
    pub file: Arc<Checked>,
    pub trial: Option<(Question, Checked)>,
}

pub(super) struct Checked {
    pub report: Report,
    pub view: FileView,
}

#[derive(Serialize)]
pub(super) struct Status {
    /// 0 until there are findings.
    revision: u64,
    search: Option<Search>,
}

#[derive(Default, Serialize)]
struct Search {
    states: u64,
    depth: u64,
    seconds: f64,
}

impl Checked {
    fn of(report: Report) -> Self {
        Self { view: FileView::guarded(&report), report }
    }
}

impl Checker {
    pub(super) fn new(path: &Path, options: &Options) -> Self {
        let state = Mutex::new(State { wanted: Some(Task::File), ..State::default() });
        Self { path: path.to_owned(), options: options.clone(), state, has_work: Condvar::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under the lock")
    }

    pub(super) fn findings(&self) -> Option<Arc<Findings>> {
        self.state().findings.clone()
    }

    /// The file, and those that it included or imported when it was last read.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let findings = self.findings();
        let names = findings.iter().flat_map(|it| it.file.report.sources.names());
        names
            .filter(|&it| it != COMMAND_LINE)
            .map(PathBuf::from)
            .chain([self.path.clone()])
            .collect()
    }

    pub(super) fn status(&self) -> Status {
        let state = self.state();
        let running = state.running.as_ref().map(|Round { started, progress, .. }| Search {
            states: progress.map_or(0, |it| it.states),
            depth: progress.map_or(0, |it| it.depth),
            seconds: started.elapsed().as_secs_f64(),
        });
        let revision = state.findings.as_ref().map_or(0, |it| it.revision);
        Status { revision, search: running.or(state.wanted.map(|_| Search::default())) }
    }

    pub(super) fn check_file(&self) {
        self.want(Task::File);
    }

    pub(super) fn try_out(&self, question: Question) {
        self.state().question = Some(question);
        self.want(Task::Trial);
    }

    /// What has been found so far is shown, and is no pass.
    pub(super) fn cancel(&self) {
        self.state().running.iter().for_each(|round| round.monitor.cancel());
    }

    /// Ends the search that `task` makes needless.
    fn want(&self, task: Task) {
        let mut state = self.state();
        state.wanted = state.wanted.max(Some(task));
        state.running.iter().filter(|it| it.task <= task).for_each(|it| it.monitor.cancel());
        self.has_work.notify_one();
    }

    pub(super) fn work(self: Arc<Self>) -> ! {
        let mut edition = 0;
        loop {
            let (task, options) = self.begin();
            if task == Task::File {
                edition += 1;
                self.check(edition, &options);
            }
            self.answer_question(&options);
            self.state().running = None;
        }
    }

    /// Waits for a task, and gives the options with a monitor of its own.
    fn begin(self: &Arc<Self>) -> (Task, Options) {
        let waited = self.has_work.wait_while(self.state(), |state| state.wanted.is_none());
        let mut state = waited.expect("nothing panics under the lock");
        let task = state.wanted.take().expect("it was waited for");
        let this = self.clone();
        let monitor = Monitor::new(move |progress| {
            this.state().running.iter_mut().for_each(|round| round.progress = Some(progress));
        });
        state.running =
            Some(Round { task, monitor: monitor.clone(), started: Instant::now(), progress: None });
        (task, Options { monitor, ..self.options.clone() })
    }

    fn check(&self, edition: u64, options: &Options) {
        let glance = options.timeout.is_none_or(|it| it > GLANCE).then_some(Some(GLANCE));
        for timeout in glance.into_iter().chain([options.timeout]) {
            let started = Instant::now();
            let report = crate::check_file(&self.path, &Options { timeout, ..options.clone() });
            let is_final = started.elapsed() < GLANCE;
            if self.state().wanted == Some(Task::File) {
                return;
            }
            self.publish(edition, Arc::new(Checked::of(report)), None);
            if is_final {
                return;
            }
        }
    }

    fn answer_question(&self, options: &Options) {
        let question = self.state().question.clone();
        let (Some(question), Some(findings)) = (question, self.findings()) else { return };
        let report = crate::check_file(&self.path, &question.alone(options));
        if self.state().wanted.is_none() {
            self.publish(
                findings.edition,
                findings.file.clone(),
                Some((question, Checked::of(report))),
            );
        }
    }

    fn publish(&self, edition: u64, file: Arc<Checked>, trial: Option<(Question, Checked)>) {
        let mut state = self.state();
        let revision = state.findings.as_ref().map_or(0, |it| it.revision) + 1;
        state.findings = Some(Arc::new(Findings { revision, edition, file, trial }));
    }
}
