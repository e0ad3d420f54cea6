//! Holding a search to its limits, at a cost that does not show.

use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use crate::{Limits, Progress, Stop, memory};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// What a search may take before it first measures. A small one never does.
const FIRST_CREDIT: i64 = 1 << 20;
/// A search stops this far below the limit, for each thread: a huge page comes all at once.
const MARGIN: u64 = 2 << 20;

/// The resident size is measured when half of what was left last time has been spent, and also now
/// and then, since workers take memory without saying so.
pub struct Gauge<'l> {
    pub limits: Limits<'l>,
    credit: AtomicI64,
    next_report: Mutex<Instant>,
}

impl<'l> Gauge<'l> {
    pub fn new(limits: Limits<'l>) -> Self {
        let next_report = Mutex::new(Instant::now() + REPORT_INTERVAL);
        Self { limits, credit: AtomicI64::new(FIRST_CREDIT), next_report }
    }

    /// Asks for leave to take `bytes` more.
    pub fn spend(&self, bytes: usize) -> Result<(), Stop> {
        let wanted = bytes as i64;
        if self.credit.fetch_sub(wanted, Ordering::Relaxed) >= wanted {
            return Ok(());
        }
        let left = self.memory_left().checked_sub(bytes as u64 + 1).ok_or(Stop::Memory)?;
        self.credit.store((left / 2) as i64, Ordering::Relaxed);
        Ok(())
    }

    /// What may yet be taken. Whoever asks is about to take some, so the next to spend measures too.
    pub fn memory_left(&self) -> u64 {
        self.credit.store(0, Ordering::Relaxed);
        self.limits.memory_left().saturating_sub(MARGIN * self.limits.threads.max(1) as u64)
    }

    /// To be called between two batches.
    pub fn tick(&self, states: usize, depth: usize) -> Result<(), Stop> {
        self.limits.check_time()?;
        let Ok(mut next_report) = self.next_report.try_lock() else { return Ok(()) };
        let now = Instant::now();
        if now < *next_report {
            return Ok(());
        }
        *next_report = now + REPORT_INTERVAL;
        if let Some(report) = self.limits.progress {
            report(Progress {
                states: states as u64,
                depth: depth as u64,
                bytes: memory::resident(),
            });
        }
        self.credit.store(-1, Ordering::Relaxed);
        self.spend(0)
    }
}
