//! The second pass: the reachable states with their edges, for questions about cycles.
//!
//! States are numbered breadth first by one thread, so a lesser number never lies deeper, and the
//! numbers are the same on every run.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::{
    Components, GoalId, GoalSet, GroupId, Limits, NextState, Outgoing, Progress, StateStore,
    States, Stop, Successors, memory,
};

const BATCH: usize = 256;
/// How many batches lie between two reports of progress.
const PROGRESS_INTERVAL: usize = 64;
const NOWHERE: u32 = u32::MAX;

pub struct Graph {
    words: usize,
    states: StateStore,
    /// The state from which each was first reached; `NOWHERE` for an initial one.
    parents: Vec<u32>,
    /// Where the edges of each state begin, and last where they all end.
    first_edge: Vec<usize>,
    edges: Vec<Edge>,
    raised: BTreeMap<GoalId, Vec<u32>>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub group: GroupId,
    to: u32,
}

impl Edge {
    /// `None` for a step that fails.
    pub fn target(self) -> Option<u32> {
        (self.to != NOWHERE).then_some(self.to)
    }
}

impl Graph {
    /// Keeps the edges of the groups that `keep` names. `None` if there are over `most` states.
    pub fn explore(
        space: &dyn NextState,
        limits: &Limits,
        most: u64,
        keep: &dyn Fn(GroupId) -> bool,
    ) -> Result<Option<Self>, Stop> {
        let words = space.shape().words;
        let mut graph = Self {
            words,
            states: StateStore::new(words),
            parents: Vec::new(),
            first_edge: vec![0],
            edges: Vec::new(),
            raised: BTreeMap::new(),
        };
        let mut initial = Successors::new(words);
        space.initial(limits, &mut initial)?;
        for state in initial.states.iter() {
            graph.insert(state, NOWHERE);
        }
        let mut outgoing = Outgoing::new(space, limits);
        for round in 1usize.. {
            let first = graph.first_edge.len() - 1;
            if first == graph.size() || graph.size() as u64 > most {
                break;
            }
            let batch = graph.states_at(first as u32..graph.size().min(first + BATCH) as u32);
            outgoing.expand(&batch, &GoalSet::default())?;
            graph.check(limits, outgoing.steps.len())?;
            graph.record(first as u32, batch.len(), &outgoing, keep);
            if let Some(report) =
                limits.progress.filter(|_| round.is_multiple_of(PROGRESS_INTERVAL))
            {
                let depth = graph.path_to(first as u32).len() as u64 - 1;
                report(Progress { states: graph.size() as u64, depth, bytes: memory::resident() });
            }
        }
        limits.check_memory(graph.size() as u64 * Components::BYTES_FOR_A_NODE)?;
        Ok((graph.size() as u64 <= most).then_some(graph))
    }

    /// Fails unless there is time, and room for `steps` more edges and states.
    fn check(&self, limits: &Limits, steps: usize) -> Result<(), Stop> {
        limits.check_time()?;
        if self.size() + steps >= NOWHERE as usize {
            return Err(Stop::Memory);
        }
        let for_a_step = size_of::<Edge>() + size_of::<u64>() * (self.words + 2);
        limits.check_memory(self.states.bytes_to_grow() + (steps * for_a_step) as u64)
    }

    fn insert(&mut self, state: &[u64], parent: u32) -> u32 {
        let (index, is_new) = self.states.insert(state);
        if is_new {
            self.parents.push(parent);
        }
        index
    }

    fn record(
        &mut self,
        first: u32,
        count: usize,
        batch: &Outgoing,
        keep: &dyn Fn(GroupId) -> bool,
    ) {
        let mut steps = batch.steps.iter().peekable();
        for source in 0..count as u32 {
            while let Some(step) = steps.next_if(|step| step.source == source) {
                let to =
                    batch.successor(step).map_or(NOWHERE, |to| self.insert(to, first + source));
                if keep(step.group) {
                    self.edges.push(Edge { group: step.group, to });
                }
            }
            self.first_edge.push(self.edges.len());
        }
        for &(source, goal) in &batch.raised {
            self.raised.entry(goal).or_default().push(first + source);
        }
    }

    /// The number of states.
    pub fn size(&self) -> usize {
        self.parents.len()
    }

    pub fn indices(&self) -> std::ops::Range<u32> {
        0..self.size() as u32
    }

    pub fn state(&self, index: u32) -> &[u64] {
        self.states.get(index)
    }

    pub fn index_of(&self, state: &[u64]) -> Option<u32> {
        self.states.find(state)
    }

    pub fn states_at(&self, indices: impl IntoIterator<Item = u32>) -> States {
        let mut states = States::new(self.words);
        indices.into_iter().for_each(|index| states.push(self.state(index)));
        states
    }

    pub fn edges(&self, from: u32) -> &[Edge] {
        &self.edges[self.first_edge[from as usize]..self.first_edge[from as usize + 1]]
    }

    pub fn targets(&self, from: u32) -> impl Iterator<Item = u32> {
        self.edges(from).iter().filter_map(|edge| edge.target())
    }

    /// Whether `goal` was raised at the state, or by a step from it.
    pub fn raises(&self, index: u32, goal: GoalId) -> bool {
        self.raised.get(&goal).is_some_and(|at| at.binary_search(&index).is_ok())
    }

    /// A shortest path from an initial state, with both ends.
    pub fn path_to(&self, index: u32) -> Vec<u32> {
        let parent = |&at: &u32| Some(self.parents[at as usize]).filter(|&it| it != NOWHERE);
        let mut path: Vec<u32> = std::iter::successors(Some(index), parent).collect();
        path.reverse();
        path
    }

    /// For each state, whether a `wanted` one can be reached from it. `components` are of all edges.
    pub fn can_reach(&self, components: &Components, wanted: impl Fn(u32) -> bool) -> Vec<bool> {
        let mut reaches = vec![false; self.size()];
        for members in components.members() {
            let leads_there =
                |&at: &u32| wanted(at) || self.targets(at).any(|to| reaches[to as usize]);
            if members.iter().any(leads_there) {
                members.iter().for_each(|&at| reaches[at as usize] = true);
            }
        }
        reaches
    }

    /// The states after the steps of a shortest cycle from `start`, by groups that `allowed` names.
    pub fn cycle_from(&self, start: u32, allowed: impl Fn(GroupId) -> bool) -> Option<Vec<u32>> {
        let mut before = HashMap::new();
        let mut queue = VecDeque::from([start]);
        while !before.contains_key(&start) {
            let at = queue.pop_front()?;
            let edges = self.edges(at).iter().filter(|edge| allowed(edge.group));
            for to in edges.filter_map(|edge| edge.target()) {
                before.entry(to).or_insert_with(|| {
                    queue.push_back(to);
                    at
                });
            }
        }
        let back = |at: &u32| Some(before[at]).filter(|&it| it != start);
        let mut cycle: Vec<u32> = std::iter::successors(Some(start), back).collect();
        cycle.reverse();
        Some(cycle)
    }
}
