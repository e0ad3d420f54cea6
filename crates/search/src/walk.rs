//! Runs through a [`Graph`], and the shortest way from one node to a step.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::{Edge, Graph};

/// A run: finite, or a *lasso*, which goes round its cycle for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Walk {
    /// It begins with a way to start.
    pub stem: Vec<Edge>,
    /// It ends where the stem does. Empty in a finite run.
    pub cycle: Vec<Edge>,
}

impl Walk {
    /// Begins the cycle as early as the same infinite run allows.
    pub(crate) fn lasso(mut stem: Vec<Edge>, mut cycle: Vec<Edge>) -> Self {
        let before_last = |edges: &[Edge]| edges[edges.len().saturating_sub(2)].to;
        while stem.len() > 1
            && stem.last() == cycle.last()
            && before_last(&stem) == before_last(&cycle)
        {
            stem.pop();
            cycle.rotate_right(1);
        }
        Self { stem, cycle }
    }

    /// The same steps with no stay between them. A cycle of nothing else keeps one.
    pub fn without_pauses(&self, graph: &Graph) -> Self {
        let steps =
            |all: &[Edge]| Vec::from_iter(all.iter().copied().filter(|&it| !graph.is_stay(it)));
        let mut cycle = steps(&self.cycle);
        if cycle.is_empty() {
            cycle.extend(self.cycle.first());
        }
        Self::lasso(steps(&self.stem), cycle)
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.stem.iter().chain(&self.cycle).copied()
    }
}

/// The fewest steps from `start` whose last is `wanted`. `steps` gives each with where it leads.
pub(crate) fn nearest<S: Copy, I: Iterator<Item = (S, u32)>>(
    start: u32,
    steps: impl Fn(u32) -> I,
    mut wanted: impl FnMut(&S) -> bool,
) -> Option<Vec<S>> {
    let mut arrivals = FxHashMap::from_iter([(start, None)]);
    let mut queue = VecDeque::from([start]);
    while let Some(from) = queue.pop_front() {
        for (step, to) in steps(from) {
            if wanted(&step) {
                let back = std::iter::successors(Some((step, from)), |(_, at)| arrivals[at]);
                let mut path: Vec<S> = back.map(|(step, _)| step).collect();
                path.reverse();
                return Some(path);
            }
            if let Entry::Vacant(unseen) = arrivals.entry(to) {
                unseen.insert(Some((step, from)));
                queue.push_back(to);
            }
        }
    }
    None
}
