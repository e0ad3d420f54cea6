//! States with their edges, for questions about cycles and about the order of things.
//!
//! The graph is made as it is asked for, by one thread, so its numbers are the same on every run. It
//! is the graph of a *lettered* space: one whose states end in a *letter*, some words that tell of the
//! step that led there. The letter goes to the edge and is no part of the state, so it may hold
//! anything in the source of a step. The last group of such a space is the *stay*, which leads from a
//! state to itself. It runs only where no step is *due*.

mod by_state;
mod labels;
mod steps;

use std::ops::Range;

use crate::keys::Dictionary;
use crate::walk::nearest;
use crate::{Components, GroupId, Limits, NextState, Progress, States, Stop, memory};
pub use labels::EdgeLabel;
use steps::Maker;

/// How many states are expanded between two reports of progress.
const PROGRESS_INTERVAL: usize = 1 << 14;
const NOWHERE: u32 = u32::MAX;

/// What makes a space a lettered one.
#[derive(Clone, Debug)]
pub struct Lettering {
    /// The words of a letter.
    pub words: usize,
    /// For each group, whether its steps are due, even those that fail.
    pub is_due: Vec<bool>,
    /// Every step has the letter that a stay at its end would have. Only the stay need make it.
    pub is_by_state: bool,
}

pub struct Graph<'s> {
    maker: Maker<'s>,
    limits: Limits<'s>,
    /// The state from which each was first reached; `NOWHERE` for an initial one.
    parents: Vec<u32>,
    /// Where the edges of each state begin and end; `NOWHERE` until it is expanded.
    ranges: Vec<(u32, u32)>,
    /// First the ways to start.
    edges: Vec<Edge>,
    starts: usize,
    expanded: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub(crate) label: u32,
    pub(crate) to: u32,
}

impl Edge {
    /// `None` where all steps of its group fail.
    pub fn target(self) -> Option<u32> {
        (self.to != NOWHERE).then_some(self.to)
    }
}

impl Graph<'_> {
    /// Lends `job` a graph that has only its initial states so far.
    pub fn over<T, E: From<Stop>>(
        space: &dyn NextState,
        lettering: &Lettering,
        limits: &Limits,
        job: impl FnOnce(&mut Graph) -> Result<T, E>,
    ) -> Result<T, E> {
        let dictionary = Dictionary::new(space.shape(), false);
        let mut maker = Maker::new(space, lettering, &dictionary, *limits);
        let edges = maker.start()?;
        let size = maker.states();
        job(&mut Graph {
            maker,
            limits: *limits,
            parents: vec![NOWHERE; size],
            ranges: vec![(NOWHERE, NOWHERE); size],
            starts: edges.len(),
            edges,
            expanded: 0,
        })
    }

    /// Expands every state, and keeps the edges of the groups that `keep` names. False if it gave up
    /// at over `most` states. In a fresh graph it goes breadth first, so that a lesser number never
    /// lies deeper.
    pub fn explore(&mut self, most: u64, keep: &dyn Fn(GroupId) -> bool) -> Result<bool, Stop> {
        let mut done = 0;
        while done < self.size() && self.size() as u64 <= most {
            let end = self.size().min(done + self.pace());
            self.expand(done as u32..end as u32, keep)?;
            done = end;
        }
        self.limits.check_memory(self.size() as u64 * Components::BYTES_FOR_A_NODE)?;
        Ok(self.size() as u64 <= most)
    }

    /// How many states are best expanded at once.
    pub(crate) fn pace(&self) -> usize {
        self.maker.pace.0
    }

    /// Asks for leave to take `bytes` more. It is cheap enough for each batch.
    pub(crate) fn spend(&self, bytes: usize) -> Result<(), Stop> {
        self.maker.gauge.spend(bytes)
    }

    /// Gives these states their edges, unless they have them.
    pub(crate) fn expand(
        &mut self,
        states: impl Iterator<Item = u32>,
        keep: &dyn Fn(GroupId) -> bool,
    ) -> Result<(), Stop> {
        self.limits.check_time()?;
        let mut sources: Vec<u32> = states.filter(|&it| !self.is_expanded(it)).collect();
        sources.sort_unstable();
        sources.dedup();
        if sources.is_empty() {
            return Ok(());
        }
        let steps = self.maker.expand(&sources, keep)?;
        if self.edges.len() + steps.edges.len() >= NOWHERE as usize {
            return Err(Stop::Memory);
        }
        let first = self.edges.len() as u32;
        for (&source, ends) in sources.iter().zip(steps.ends.windows(2)) {
            self.ranges[source as usize] = (first + ends[0], first + ends[1]);
        }
        self.edges.extend_from_slice(&steps.edges);
        self.parents.extend(steps.parents.iter().map(|&at| sources[at as usize]));
        self.ranges.resize(self.parents.len(), (NOWHERE, NOWHERE));
        self.note_progress(&sources);
        Ok(())
    }

    fn note_progress(&mut self, sources: &[u32]) {
        let before = self.expanded / PROGRESS_INTERVAL;
        self.expanded += sources.len();
        if let Some(report) = self.limits.progress
            && self.expanded / PROGRESS_INTERVAL > before
        {
            let depth = self.path_to(sources[0]).len() as u64 - 1;
            report(Progress { states: self.size() as u64, depth, bytes: memory::resident() });
        }
    }

    fn is_expanded(&self, state: u32) -> bool {
        self.ranges[state as usize].0 != NOWHERE
    }

    pub(crate) fn limits(&self) -> &Limits<'_> {
        &self.limits
    }

    /// The number of states met so far.
    pub fn size(&self) -> usize {
        self.parents.len()
    }

    pub fn indices(&self) -> Range<u32> {
        0..self.size() as u32
    }

    /// The packed states with these numbers, without letters.
    pub fn states_at(&self, indices: impl IntoIterator<Item = u32>) -> States {
        self.maker.decode(indices)
    }

    /// The ways to start that end well.
    pub fn starts(&self) -> &[Edge] {
        &self.edges[..self.starts]
    }

    /// The edges of a state that has been expanded, in the order of their groups.
    pub fn edges(&self, from: u32) -> &[Edge] {
        &self.edges[self.places(from)]
    }

    /// Where the edges of a state lie among [all edges](Self::all_edges).
    pub(crate) fn places(&self, from: u32) -> Range<usize> {
        let (start, end) = self.ranges[from as usize];
        start as usize..end as usize
    }

    pub(crate) fn all_edges(&self) -> &[Edge] {
        &self.edges
    }

    pub fn targets(&self, from: u32) -> impl Iterator<Item = u32> {
        self.edges(from).iter().filter_map(|edge| edge.target())
    }

    pub fn label(&self, edge: Edge) -> &EdgeLabel {
        &self.labels()[edge.label as usize]
    }

    /// The labels met so far.
    pub fn labels(&self) -> &[EdgeLabel] {
        &self.maker.labels.all
    }

    pub fn is_stay(&self, edge: Edge) -> bool {
        self.label(edge).group == Some(self.maker.stay())
    }

    /// A path from an initial state, with both ends. It is a shortest one after a fresh `explore`.
    pub fn path_to(&self, index: u32) -> Vec<u32> {
        let parent = |&at: &u32| Some(self.parents[at as usize]).filter(|&it| it != NOWHERE);
        let mut path: Vec<u32> = std::iter::successors(Some(index), parent).collect();
        path.reverse();
        path
    }

    /// A run from a start to the first `wanted` edge: a shortest one, where all edges are kept and
    /// [`path_to`](Self::path_to) is.
    pub fn run_to(&self, wanted: impl Fn(Edge) -> bool) -> Option<Vec<Edge>> {
        let edges =
            |from: Option<u32>| from.map_or(self.starts(), |it| self.edges(it)).iter().copied();
        let mut sources = std::iter::once(None).chain(self.indices().map(Some));
        let (source, last) =
            sources.find_map(|from| Some((from, edges(from).find(|&it| wanted(it))?)))?;
        let path = source.map_or(Vec::new(), |it| self.path_to(it));
        let before = std::iter::once(None).chain(path.iter().copied().map(Some));
        let steps = before.zip(&path).filter_map(|(from, &to)| edges(from).find(|it| it.to == to));
        Some(steps.chain([last]).collect())
    }

    /// For each state, whether a `wanted` one can be reached from it. `components` are of all edges.
    pub fn can_reach(&self, components: &Components, wanted: impl Fn(u32) -> bool) -> Vec<bool> {
        components.can_reach(|state| self.targets(state), wanted)
    }

    /// The states after the steps of a shortest cycle from `start`, by edges that are `allowed`.
    pub fn cycle_from(&self, start: u32, allowed: impl Fn(Edge) -> bool) -> Option<Vec<u32>> {
        let steps = |state| {
            let edges = self.edges(state).iter().filter(|&&edge| allowed(edge));
            edges.filter_map(|edge| edge.target()).map(|to| (to, to))
        };
        nearest(start, steps, |&to| to == start)
    }
}
