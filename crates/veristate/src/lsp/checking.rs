//! Checks the open files in the background: one thread reads them, and hands them to one that searches.
//!
//! Each file has one current job. A newer one cancels it, and what is cancelled publishes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{Builder, Scope};

use lsp_types::{PublishDiagnosticsParams, Uri};

use super::client::Client;
use super::diagnostics;
use super::workspace::Workspace;
use crate::{Monitor, Options, Verdict};

pub(super) struct Checking {
    jobs: Sender<Arc<Job>>,
    current: BTreeMap<String, Arc<Job>>,
}

struct Job {
    workspace: Workspace,
    uri: Uri,
    searches: bool,
    monitor: Monitor,
    /// The files that it has read, once it has.
    files: OnceLock<BTreeSet<PathBuf>>,
}

impl Checking {
    pub(super) fn start<'s>(
        scope: &'s Scope<'s, '_>,
        client: &'s Client,
        options: &'s Options,
    ) -> io::Result<Self> {
        let ((jobs, to_read), (searches, to_search)) = (mpsc::channel(), mpsc::channel());
        Builder::new().spawn_scoped(scope, move || {
            to_search.into_iter().for_each(|job: Arc<Job>| _ = job.run(client, options, true));
        })?;
        Builder::new().spawn_scoped(scope, move || {
            let unfinished =
                to_read.into_iter().filter(|job: &Arc<Job>| job.run(client, options, false));
            unfinished.for_each(|job| _ = searches.send(job));
        })?;
        Ok(Self { jobs, current: BTreeMap::new() })
    }

    /// Checks the file again, and each open one that may import or include it.
    pub(super) fn renew(&mut self, workspace: &Workspace, uri: &Uri, searches: bool) {
        let path = super::uri::path_of(uri).map(|path| workspace.identity(&path));
        let reads_it = |job: &Job| {
            job.files.get().is_none_or(|files| path.as_ref().is_some_and(|it| files.contains(it)))
        };
        let others = self.current.values().filter(|job| job.uri != *uri && reads_it(job));
        // One that has not been read yet may have nothing to do with the file, and keeps its search.
        let others =
            others.map(|it| (it.uri.clone(), searches || it.searches && it.files.get().is_none()));
        for (uri, searches) in Vec::from_iter([(uri.clone(), searches)].into_iter().chain(others)) {
            let (key, is_open) = (uri.to_string(), workspace.document(&uri).is_some());
            let (workspace, (monitor, files)) = (workspace.clone(), Default::default());
            let job = Arc::new(Job { workspace, uri, searches, monitor, files });
            let older = match is_open {
                true => self.current.insert(key, job.clone()),
                false => self.current.remove(&key),
            };
            older.inspect(|it| it.monitor.cancel());
            _ = self.jobs.send(job);
        }
    }
}

impl Drop for Checking {
    fn drop(&mut self) {
        self.current.values().for_each(|job| job.monitor.cancel());
    }
}

impl Job {
    /// Gives whether a search is still to come. An editor that has gone ends the input too, so a
    /// failure to write is left to the thread that reads it.
    fn run(&self, client: &Client, options: &Options, searches: bool) -> bool {
        if self.monitor.is_cancelled() {
            return false;
        }
        let document = self.workspace.document(&self.uri);
        let files = self.workspace.files();
        let options =
            Options { monitor: self.monitor.clone(), as_drawn: !searches, ..options.clone() };
        let report = document.and_then(|it| diagnostics::check(&it.path, &files, &options));
        _ = self.files.set(files.into_touched());
        let goes_on =
            self.searches && !searches && report.as_ref().is_some_and(diagnostics::is_searchable);
        // With no error to show, the file would seem clean while it is searched.
        if !goes_on || report.as_ref().is_some_and(|it| it.verdict >= Verdict::Fail) {
            let said = document
                .zip(report)
                .map(|(it, report)| diagnostics::of(&report, it, &self.workspace));
            let version = document.map(|it| it.version);
            let params =
                PublishDiagnosticsParams::new(self.uri.clone(), said.unwrap_or_default(), version);
            _ = client.publish_if(params, || !self.monitor.is_cancelled());
        }
        goes_on
    }
}
