//! What ends a search early, and how a caller follows it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::memory;

/// The default is one thread, and no limit.
#[derive(Clone, Copy, Default)]
pub struct Limits<'a> {
    /// At most this many; 0 is taken as 1.
    pub threads: usize,
    /// In bytes, for the resident size of the whole process.
    pub memory: Option<u64>,
    pub deadline: Option<Instant>,
    pub interrupt: Option<&'a AtomicBool>,
    /// Called some ten times a second.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

/// Why a search ended before it had seen everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    Memory,
    Timeout,
    Interrupted,
    /// An error was found, and the search was not to keep going.
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub states: u64,
    pub depth: u64,
    /// The resident size of the process.
    pub bytes: u64,
}

impl Limits<'_> {
    /// Fails if the time is up or the search is interrupted. Costs some tens of nanoseconds.
    pub fn check_time(&self) -> Result<(), Stop> {
        if self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            Err(Stop::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Timeout)
        } else {
            Ok(())
        }
    }

    /// Fails unless the process may grow by `bytes`. Costs some microseconds.
    pub fn check_memory(&self, bytes: u64) -> Result<(), Stop> {
        if bytes < self.memory_left() { Ok(()) } else { Err(Stop::Memory) }
    }

    pub(crate) fn memory_left(&self) -> u64 {
        self.memory.map_or(u64::MAX, |limit| limit.saturating_sub(memory::resident()))
    }
}
