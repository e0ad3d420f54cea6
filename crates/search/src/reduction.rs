//! The two ways in which a space can spare a search some of its states.

use std::cmp::Ordering;

use crate::{Limits, NextState, Shape, States, Stop, Successors, Worker};

/// All answers must depend on the states alone, so that a search is the same on any number of threads.
pub trait Reduction: Sync {
    /// Whether [`canonicalize`](Self::canonicalize) may change a state.
    fn merges_states(&self) -> bool {
        false
    }

    /// Replaces each whole state with the one that stands for it. It is applied to the initial states
    /// and to all successors, so a path holds only such states.
    fn canonicalize(&self, _states: &mut States) {}

    /// Whether [`put_off`](Self::put_off) may put off a group.
    fn puts_off_groups(&self) -> bool {
        false
    }

    /// For each whole state in turn, `put_off` has a flag for each group, false at first. A group of
    /// tier 0 whose flag is set here runs at that state only if no other group of that tier leads to a
    /// state beyond the finished levels. That is the cycle proviso (Bošnački and Holzmann, "Improving
    /// Spin's partial-order reduction for breadth-first search", 2005): no group is put off for ever.
    fn put_off(&self, _states: &States, _put_off: &mut [bool]) {}
}

/// `space`, with `reduction` in the place of its own.
pub struct Reduced<'a, R> {
    pub space: &'a dyn NextState,
    pub reduction: R,
}

impl<R: Reduction> NextState for Reduced<'_, R> {
    fn shape(&self) -> &Shape {
        self.space.shape()
    }

    fn initial(&self, limits: &Limits, into: &mut Successors) -> Result<(), Stop> {
        self.space.initial(limits, into)
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn Worker + 'a> {
        self.space.worker(limits)
    }

    fn compare(&self, left: &[u64], right: &[u64]) -> Ordering {
        self.space.compare(left, right)
    }

    fn reduction(&self) -> Option<&dyn Reduction> {
        Some(&self.reduction)
    }
}
