//! Notices that a file has been saved.
//!
//! It looks by path now and then. So it also sees an editor that saves by renaming, and a file on
//! a network drive or in a container, where the system tells of no change.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

const INTERVAL: Duration = Duration::from_millis(100);

/// Some file systems round the time of a write down by this much.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

/// When a file was written and how long it is, if it is there.
type Stamp = Option<(SystemTime, u64)>;

pub(super) struct Watcher(BTreeMap<PathBuf, Stamp>);

impl Watcher {
    pub(super) fn of(files: &[PathBuf]) -> Self {
        let stamp =
            |path: &PathBuf| path.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok();
        Self(files.iter().map(|path| (path.clone(), stamp(path))).collect())
    }

    /// Returns once one of `files` has changed, and all have then been left alone for a moment.
    /// To be called as they begin to be read.
    pub(super) fn wait_for_change(&mut self, files: impl Fn() -> Vec<PathBuf>) {
        let read = SystemTime::now() - COARSEST_CLOCK;
        let mut has_changed = false;
        loop {
            std::thread::sleep(INTERVAL);
            let before = std::mem::replace(self, Self::of(&files()));
            let differs = |(path, stamp): (&PathBuf, &Stamp)| match before.0.get(path) {
                Some(old) => old != stamp,
                // An import is known only after a check, during which it may have been saved.
                None => stamp.is_some_and(|(written, _)| written >= read),
            };
            match self.0.iter().any(differs) {
                true => has_changed = true,
                false if has_changed => return,
                false => {}
            }
        }
    }
}
