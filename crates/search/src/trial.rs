//! Whether a memo earns its keep.
//!
//! One that does not is tried again after ever longer rests, since a search often settles into the
//! same few local states only after a while. Results never depend on what is decided here.

/// The states over which a memo is judged.
const LENGTH: usize = 8192;
/// After so many states, it is worth compiling a group to save a nanosecond or two at each.
const LONG_RUN: usize = 1 << 17;

/// What it takes to ask the worker instead.
#[derive(Clone, Copy)]
pub(crate) enum Rival {
    /// States have to be decoded, and successors encoded.
    Coded,
    /// States of so many words are their own keys.
    Plain(usize),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Score {
    pub asked: usize,
    pub missed: usize,
    pub successors: usize,
}

#[derive(Default)]
pub(crate) struct Trial {
    score: Score,
    seen: usize,
    rest_left: usize,
    failures: u32,
}

impl Trial {
    /// Whether to ask the memo about the next `count` states.
    pub fn admits(&mut self, count: usize) -> bool {
        let is_resting = self.rest_left > 0;
        self.rest_left = self.rest_left.saturating_sub(count);
        self.seen += count;
        !is_resting
    }

    pub fn record(&mut self, batch: Score, rival: Rival) {
        self.score.asked += batch.asked;
        self.score.missed += batch.missed;
        self.score.successors += batch.successors;
        if self.score.asked < LENGTH {
            return;
        }
        let Score { asked, missed, successors } = std::mem::take(&mut self.score);
        let has_failed = match rival {
            Rival::Coded => 2 * missed > asked,
            // Code that mostly finds one guard false is quicker than a hash of several words.
            Rival::Plain(words) => {
                8 * missed > asked || (words > 1 && 2 * successors < asked && self.seen > LONG_RUN)
            }
        };
        if has_failed {
            self.rest_left = (LENGTH << (2 * self.failures.min(5))) - LENGTH;
            self.failures += 1;
        } else {
            self.failures = self.failures.saturating_sub(1);
        }
    }
}
