//! What to decide, and with what means.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use veristate_search::{AfterError, Progress, Site};

use crate::{BuiltIn, Check};

/// The default decides everything, on one thread and without limits.
#[derive(Clone, Debug)]
pub struct Settings {
    pub engine: Engine,
    pub threads: usize,
    pub reduce: bool,
    /// In bytes.
    pub memory: Option<u64>,
    pub timeout: Option<Duration>,
    pub after_error: AfterError,
    /// Checks that get no result, and whose violations end no search.
    pub skipped: BTreeSet<Check>,
    /// Warnings that count as errors: they end a search as errors do, and always get their run.
    pub denied: BTreeSet<BuiltIn>,
    /// Decide `stuck-object` however many states there are.
    pub insist_on_stuck_object: bool,
    /// Take random runs instead of searching.
    pub random: Option<Random>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            threads: 1,
            reduce: true,
            memory: None,
            timeout: None,
            after_error: AfterError::GoOnForAWhile,
            skipped: BTreeSet::new(),
            denied: BTreeSet::new(),
            insist_on_stuck_object: false,
            random: None,
        }
    }
}

impl Settings {
    pub(crate) fn wants(&self, check: impl Into<Check>) -> bool {
        !self.skipped.contains(&check.into())
    }

    pub(crate) fn is_error(&self, check: Check) -> bool {
        let is_warning =
            matches!(check, Check::BuiltIn(it) if !it.is_error() && !self.denied.contains(&it));
        self.wants(check) && !is_warning
    }
}

/// Who makes the successors of a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// The interpreter starts, and machine code takes over if the search grows.
    #[default]
    Auto,
    Reference,
    Interpreter,
    Compiled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Random {
    pub runs: u64,
    pub seed: u64,
}

/// How the caller follows a search and ends it early, and where its first pass runs.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    pub interrupt: Option<&'a AtomicBool>,
    pub site: Site<'a>,
}
