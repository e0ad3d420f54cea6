//! Fair cycles, judged on strongly connected components (Emerson and Lei, "Modalities for model
//! checking: branching time logic strikes back", 1987).
//!
//! A *duty* is a set of groups. It is *enabled* where one of them has a step, even one that fails,
//! and *done* by any of their steps.

use crate::walk::nearest;
use crate::{Components, Edge, Graph, Stop};

/// Which infinite runs count. The default counts them all.
#[derive(Default)]
pub struct Fairness<'a> {
    /// For each group, the position of its duty. Groups past the end have none.
    pub duty_of_group: Vec<Option<usize>>,
    pub duties: Vec<Strength>,
    /// A fair run passes packed states that this accepts, again and again.
    pub progress: Option<Accepts<'a>>,
}

type Accepts<'a> = &'a dyn Fn(&[u64]) -> bool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// The duty is done again and again if it is enabled all the time.
    Weak,
    /// It is done again and again if it is enabled again and again.
    Strong,
}

/// Nodes that each stand for an expanded state of a graph, and the edges that a cycle may take. An
/// edge has the graph's label, and leads to a node.
pub(crate) struct Arcs {
    /// Zero, and then where the edges of each node end.
    ends: Vec<usize>,
    edges: Vec<Edge>,
}

impl Arcs {
    pub fn new() -> Self {
        Self { ends: vec![0], edges: Vec::new() }
    }

    /// Adds an edge to the node that is next to be finished.
    pub fn push(&mut self, edge: Edge) {
        self.edges.push(edge);
    }

    pub fn finish_node(&mut self) {
        self.ends.push(self.edges.len());
    }

    /// How many nodes are finished.
    pub fn nodes(&self) -> usize {
        self.ends.len() - 1
    }

    /// The edges from a finished node to finished ones.
    pub fn edges(&self, from: u32) -> impl Iterator<Item = Edge> {
        let edges = &self.edges[self.ends[from as usize]..self.ends[from as usize + 1]];
        let nodes = self.nodes();
        edges.iter().copied().filter(move |edge| (edge.to as usize) < nodes)
    }
}

/// The question which cycles of `arcs` are fair and pass an accepting node.
pub(crate) struct Cycles<'a> {
    pub graph: &'a Graph<'a>,
    pub fairness: &'a Fairness<'a>,
    pub arcs: &'a Arcs,
    pub state_of: &'a dyn Fn(u32) -> u32,
    pub is_accepting: &'a dyn Fn(u32) -> bool,
}

/// What a cycle through some nodes and edges has to show for itself.
struct Record {
    nodes: usize,
    accepts: bool,
    progresses: bool,
    /// For each duty, at how many of the nodes it is enabled, and the count at the last of them.
    enabled: Vec<(usize, usize)>,
    done: Vec<bool>,
}

impl Cycles<'_> {
    /// Calls `visit` with each greatest set of nodes that one such cycle can go through.
    pub fn fair_components(&self, mut visit: impl FnMut(&[u32])) -> Result<(), Stop> {
        let (limits, nodes) = (self.graph.limits(), self.arcs.nodes());
        limits.check_memory(nodes as u64 * Components::BYTES_FOR_A_NODE)?;
        let mut is_open = vec![true; nodes];
        while is_open.contains(&true) {
            limits.check_time()?;
            // A node that is closed has no edges, and so lies on no cycle.
            let components = Components::of(nodes, |node| {
                let edges = is_open[node as usize].then(|| self.arcs.edges(node));
                edges.into_iter().flatten().map(|edge| edge.to)
            });
            is_open.fill(false);
            for members in components.members().filter(|it| components.is_on_a_cycle(it[0])) {
                if !members.iter().any(|&node| (self.is_accepting)(node)) {
                    continue;
                }
                let record = self.record_of(members, &components);
                if self.is_fair(&record) {
                    visit(members);
                } else if record.progresses && self.neglected(&record, Strength::Weak).is_empty() {
                    // A fair cycle may yet avoid the places where a neglected duty is enabled.
                    let neglected = self.neglected(&record, Strength::Strong);
                    for &node in members {
                        is_open[node as usize] =
                            !self.enabled(node).any(|duty| neglected.contains(&duty));
                    }
                }
            }
        }
        Ok(())
    }

    /// A short such cycle from `entry`, within the fair component that `is_member` tells.
    pub fn cycle_from(&self, entry: u32, is_member: impl Fn(u32) -> bool) -> Vec<Edge> {
        let steps =
            |node| self.arcs.edges(node).filter(|it| is_member(it.to)).map(|it| (it, it.to));
        let (mut cycle, mut record) = (Vec::<Edge>::new(), self.blank());
        self.add_node(&mut record, entry);
        loop {
            let here = cycle.last().map_or(entry, |edge| edge.to);
            let weak = self.neglected(&record, Strength::Weak);
            let strong = self.neglected(&record, Strength::Strong);
            let helps = |edge: &Edge| {
                (!record.accepts && (self.is_accepting)(edge.to))
                    || (!record.progresses && self.progresses(edge.to))
                    || self.duty(*edge).is_some_and(|it| weak.contains(&it) || strong.contains(&it))
                    || weak.iter().any(|&duty| !self.enabled(edge.to).any(|it| it == duty))
            };
            let more = match self.is_fair(&record) {
                true if here == entry && !cycle.is_empty() => return cycle,
                true => nearest(here, steps, |edge| edge.to == entry),
                false => nearest(here, steps, helps),
            };
            for edge in more.expect("a fair component has all that a cycle needs") {
                self.add_edge(&mut record, edge);
                self.add_node(&mut record, edge.to);
                cycle.push(edge);
            }
        }
    }

    fn record_of(&self, members: &[u32], components: &Components) -> Record {
        let mut record = self.blank();
        for &node in members {
            self.add_node(&mut record, node);
            let inner = self.arcs.edges(node).filter(|it| components.are_together(node, it.to));
            inner.for_each(|edge| self.add_edge(&mut record, edge));
        }
        record
    }

    fn blank(&self) -> Record {
        let duties = self.fairness.duties.len();
        let (enabled, done) = (vec![(0, 0); duties], vec![false; duties]);
        Record { nodes: 0, accepts: false, progresses: false, enabled, done }
    }

    fn add_node(&self, record: &mut Record, node: u32) {
        record.nodes += 1;
        record.accepts = record.accepts || (self.is_accepting)(node);
        record.progresses = record.progresses || self.progresses(node);
        for duty in self.enabled(node) {
            let (count, last) = &mut record.enabled[duty];
            *count += usize::from(std::mem::replace(last, record.nodes) != record.nodes);
        }
    }

    fn add_edge(&self, record: &mut Record, edge: Edge) {
        if let Some(duty) = self.duty(edge) {
            record.done[duty] = true;
        }
    }

    fn is_fair(&self, record: &Record) -> bool {
        let is_kept = |strength| self.neglected(record, strength).is_empty();
        record.accepts && record.progresses && is_kept(Strength::Weak) && is_kept(Strength::Strong)
    }

    /// The duties of this strength that are enabled often enough, and yet never done.
    fn neglected(&self, record: &Record, strength: Strength) -> Vec<usize> {
        let often = if strength == Strength::Weak { record.nodes } else { 1 };
        let is_neglected = |&duty: &usize| {
            self.fairness.duties[duty] == strength
                && record.enabled[duty].0 >= often
                && !record.done[duty]
        };
        (0..self.fairness.duties.len()).filter(is_neglected).collect()
    }

    /// The duties that are enabled at a node, some more than once.
    fn enabled(&self, node: u32) -> impl Iterator<Item = usize> {
        self.graph.edges((self.state_of)(node)).iter().filter_map(|&edge| self.duty(edge))
    }

    fn duty(&self, edge: Edge) -> Option<usize> {
        *self.fairness.duty_of_group.get(self.graph.label(edge).group?.0 as usize)?
    }

    fn progresses(&self, node: u32) -> bool {
        let state = || self.graph.states_at([(self.state_of)(node)]);
        self.fairness.progress.is_none_or(|progress| progress(state().words()))
    }
}
