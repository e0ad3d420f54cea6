//! The runs of a graph that an automaton accepts.
//!
//! A *node* is a state of the graph with one of the automaton. Nodes are met breadth first, and the
//! graph is expanded only as far as they lead. Products with one graph share its states and edges.

use rustc_hash::FxHashMap;

use crate::fair::{Arcs, Cycles};
use crate::{Edge, Fairness, Graph, Stop, Walk};

/// So many states of the automaton find their nodes in arrays, and the others in a hash map.
const ARRAYS: usize = 8;
/// The search for a cycle comes after so many nodes, and then whenever they are `GROWTH` times as many.
const FIRST_LOOK: usize = 1 << 10;
const GROWTH: usize = 8;
const NONE: u32 = u32::MAX;

/// It reads the letters of a run, first that of the start. It begins in state 0, and may number its
/// states as it meets them.
pub trait Automaton {
    /// Adds the states that it may be in after reading `letter` in `state`.
    fn after(&mut self, state: u32, letter: &[u64], into: &mut Vec<u32>);

    fn is_accepting(&self, state: u32) -> bool;

    /// False only if no cycle through an accepting state has this move. That saves time and memory.
    fn may_recur(&self, _from: u32, _to: u32) -> bool {
        true
    }
}

/// What a search for a run came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sought {
    Found(Walk),
    Absent,
    /// There was none among as many nodes as were allowed.
    GaveUp,
}

/// A shortest finite run that leaves the automaton in an accepting state.
pub fn shortest_run(
    graph: &mut Graph,
    automaton: &mut dyn Automaton,
    most_nodes: u64,
) -> Result<Sought, Stop> {
    let mut product = Product::new(graph, automaton, false);
    let mut seen = 0;
    loop {
        let mut fresh = seen..product.nodes.len() as u32;
        seen = fresh.end;
        if let Some(end) = fresh.find(|&node| product.is_accepting(node)) {
            return Ok(Sought::Found(Walk { stem: product.stem(end), cycle: Vec::new() }));
        } else if product.is_complete() {
            return Ok(Sought::Absent);
        } else if product.nodes.len() as u64 > most_nodes {
            return Ok(Sought::GaveUp);
        }
        product.advance(graph, usize::MAX)?;
    }
}

/// A short fair lasso on which the automaton passes accepting states again and again.
pub fn fair_lasso(
    graph: &mut Graph,
    automaton: &mut dyn Automaton,
    fairness: &Fairness,
    most_nodes: u64,
) -> Result<Sought, Stop> {
    let mut product = Product::new(graph, automaton, true);
    let mut due = FIRST_LOOK;
    loop {
        while !product.is_complete() && product.expanded < due {
            product.advance(graph, due)?;
        }
        due = due.saturating_mul(GROWTH);
        if let Some(lasso) = product.lasso(graph, fairness)? {
            return Ok(Sought::Found(lasso));
        } else if product.is_complete() {
            return Ok(Sought::Absent);
        } else if due as u64 > most_nodes {
            return Ok(Sought::GaveUp);
        }
    }
}

struct Product<'a> {
    automaton: &'a mut dyn Automaton,
    nodes: Vec<Node>,
    /// The nodes before this one have been expanded.
    expanded: usize,
    /// For a state of the automaton and one of the graph, their node.
    arrays: [Vec<u32>; ARRAYS],
    others: FxHashMap<(u32, u32), u32>,
    /// For a state of the automaton and a label, where its moves lie in `moves`, if they are known.
    known: Vec<Vec<Option<(u32, u32)>>>,
    /// The next state, and whether the edges of that move are kept.
    moves: Vec<(u32, bool)>,
    /// `None` if no cycle is sought.
    arcs: Option<Arcs>,
}

#[derive(Clone, Copy)]
struct Node {
    /// The graph's edge by which it was first reached, from the node `parent`.
    arrival: Edge,
    parent: u32,
    /// The state of the automaton.
    phase: u32,
}

impl<'a> Product<'a> {
    fn new(graph: &Graph, automaton: &'a mut dyn Automaton, keeps_edges: bool) -> Self {
        let mut product = Self {
            automaton,
            nodes: Vec::new(),
            expanded: 0,
            arrays: Default::default(),
            others: FxHashMap::default(),
            known: Vec::new(),
            moves: Vec::new(),
            arcs: None,
        };
        graph.starts().iter().for_each(|&start| product.follow(graph, NONE, 0, start));
        product.arcs = keeps_edges.then(Arcs::new);
        product
    }

    fn is_complete(&self) -> bool {
        self.expanded == self.nodes.len()
    }

    fn is_accepting(&self, node: u32) -> bool {
        self.automaton.is_accepting(self.nodes[node as usize].phase)
    }

    /// Expands some more nodes, all before `end`.
    fn advance(&mut self, graph: &mut Graph, end: usize) -> Result<(), Stop> {
        let batch = self.expanded..self.nodes.len().min(end).min(self.expanded + graph.pace());
        graph.expand(self.nodes[batch.clone()].iter().map(|it| it.arrival.to), &|_| true)?;
        // The hash map may be about to double, and an array to be begun.
        graph.spend(32 * self.others.capacity() + 4 * graph.size())?;
        if self.nodes.len() > NONE as usize / 2 {
            return Err(Stop::Memory);
        }
        self.expanded = batch.end;
        for node in batch {
            let Node { arrival, phase, .. } = self.nodes[node];
            for &edge in graph.edges(arrival.to).iter().filter(|it| it.target().is_some()) {
                self.follow(graph, node as u32, phase, edge);
            }
            self.arcs.iter_mut().for_each(Arcs::finish_node);
        }
        Ok(())
    }

    #[inline(always)]
    fn follow(&mut self, graph: &Graph, parent: u32, phase: u32, edge: Edge) {
        let known = self.known.get(phase as usize).and_then(|it| *it.get(edge.label as usize)?);
        let (first, end) = known.unwrap_or_else(|| self.learn(graph, phase, edge));
        for at in first..end {
            let (phase, recurs) = self.moves[at as usize];
            let to = self.number(Node { arrival: edge, parent, phase });
            if let Some(arcs) = self.arcs.as_mut().filter(|_| recurs) {
                arcs.push(Edge { to, ..edge });
            }
        }
    }

    #[cold]
    fn learn(&mut self, graph: &Graph, phase: u32, edge: Edge) -> (u32, u32) {
        let (first, mut next) = (self.moves.len() as u32, Vec::new());
        self.automaton.after(phase, &graph.label(edge).letter, &mut next);
        next.sort_unstable();
        next.dedup();
        self.moves.extend(next.into_iter().map(|to| (to, self.automaton.may_recur(phase, to))));
        let row = place(&mut self.known, phase, Vec::new());
        *place(row, edge.label, None).insert((first, self.moves.len() as u32))
    }

    #[inline(always)]
    fn number(&mut self, node: Node) -> u32 {
        let number = match self.arrays.get_mut(node.phase as usize) {
            Some(array) => place(array, node.arrival.to, NONE),
            None => self.others.entry((node.phase, node.arrival.to)).or_insert(NONE),
        };
        if *number == NONE {
            *number = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        *number
    }

    fn stem(&self, end: u32) -> Vec<Edge> {
        let back = std::iter::successors(self.nodes.get(end as usize), |node| {
            self.nodes.get(node.parent as usize)
        });
        let mut stem: Vec<Edge> = back.map(|node| node.arrival).collect();
        stem.reverse();
        stem
    }

    /// Among the expanded nodes, one through the fair component that lies nearest to the start.
    fn lasso(&self, graph: &Graph, fairness: &Fairness) -> Result<Option<Walk>, Stop> {
        let arcs = self.arcs.as_ref().expect("the edges are kept");
        let state_of = &|node: u32| self.nodes[node as usize].arrival.to;
        let is_accepting = &|node| self.is_accepting(node);
        let cycles = Cycles { graph, fairness, arcs, state_of, is_accepting };
        let (mut entry, mut component) = (NONE, Vec::new());
        cycles.fair_components(|members| {
            if let Some(&nearest) = members.iter().min().filter(|&&it| it < entry) {
                (entry, component) = (nearest, members.to_vec());
            }
        })?;
        component.sort_unstable();
        Ok((entry != NONE).then(|| {
            let cycle = cycles.cycle_from(entry, |node| component.binary_search(&node).is_ok());
            let cycle = cycle.into_iter().map(|edge| Edge { to: state_of(edge.to), ..edge });
            Walk::lasso(self.stem(entry), cycle.collect())
        }))
    }
}

/// The element at `index`, which is `blank` if the list did not reach that far.
#[inline(always)]
fn place<T: Clone>(list: &mut Vec<T>, index: u32, blank: T) -> &mut T {
    if list.len() <= index as usize {
        list.resize(index as usize + 1, blank);
    }
    &mut list[index as usize]
}
