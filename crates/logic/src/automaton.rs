//! Automata with any number of acceptance conditions, on their edges.

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::cube::Cube;
use crate::{Buchi, buchi};

/// A bit for each acceptance condition.
pub(crate) type Marks = u128;

/// A run from state 0 accepts if no condition is pending on all its edges from some point on.
///
/// A Büchi automaton has one condition, which is pending on the edges out of each state that does
/// not accept.
#[derive(Clone)]
pub(crate) struct Automaton {
    pub states: Vec<Vec<Edge>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub to: usize,
    pub pending: Marks,
    pub guard: Cube,
}

/// The strongly connected components. No edge leads to one with a greater number.
pub(crate) struct Components {
    /// For each state.
    pub of: Vec<usize>,
    /// For each component, whether a run can stay in it and accept.
    pub accepting: Vec<bool>,
}

impl Automaton {
    /// States first, then edges.
    pub fn size(&self) -> (usize, usize) {
        (self.states.len(), self.edges().count())
    }

    /// Each with its source.
    pub fn edges(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let states = self.states.iter().enumerate();
        states.flat_map(|(from, edges)| edges.iter().map(move |edge| (from, edge)))
    }

    pub fn components(&self) -> Components {
        let mut graph = DiGraph::<(), (), usize>::default();
        self.states.iter().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(self.edges().map(|(from, edge)| (from, edge.to)));
        let members = kosaraju_scc(&graph);
        let mut of = vec![0; self.states.len()];
        for (component, states) in members.iter().enumerate() {
            states.iter().for_each(|state| of[state.index()] = component);
        }
        let mut stuck = vec![None; members.len()];
        for (from, edge) in self.edges().filter(|(from, edge)| of[*from] == of[edge.to]) {
            *stuck[of[from]].get_or_insert(Marks::MAX) &= edge.pending;
        }
        Components { of, accepting: stuck.into_iter().map(|it| it == Some(0)).collect() }
    }

    /// Without the states that lie on no accepting run, and numbered breadth first.
    pub fn trimmed(&self) -> Self {
        let Components { of, accepting: mut useful } = self.components();
        let mut links: Vec<_> = self.edges().map(|(from, edge)| (of[from], of[edge.to])).collect();
        links.sort_unstable();
        for (from, to) in links {
            useful[from] |= useful[to];
        }
        let mut kept = IndexSet::from([0]);
        let mut states = Vec::new();
        while let Some(&state) = kept.get_index(states.len()) {
            let edges = self.states[state].iter().filter(|edge| useful[of[edge.to]]);
            let mut edges: Vec<_> =
                edges.map(|&edge| Edge { to: kept.insert_full(edge.to).0, ..edge }).collect();
            edges.sort_unstable();
            edges.dedup();
            states.push(edges);
        }
        Self { states }
    }

    /// Of a Büchi automaton.
    pub fn accepts_in(&self, state: usize) -> bool {
        self.states[state].iter().any(|edge| edge.pending == 0)
    }

    pub fn into_buchi(self) -> Buchi {
        let edge = |it: &Edge| buchi::Edge { guard: it.guard.literals().collect(), to: it.to };
        let state = |(number, edges): (usize, &Vec<Edge>)| buchi::State {
            accepting: self.accepts_in(number),
            edges: edges.iter().map(edge).collect(),
        };
        Buchi { states: self.states.iter().enumerate().map(state).collect() }
    }
}
