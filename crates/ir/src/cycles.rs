//! Which nodes of a graph lie on a cycle.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use veristate_model::arena::{Id, IdMap};

/// Ascending.
pub(crate) fn on_cycles<I: Id + Ord>(successors: &IdMap<I, Vec<I>>) -> Vec<I> {
    let node = |id: I| NodeIndex::new(id.index());
    let edges =
        successors.iter().flat_map(|(from, all)| all.iter().map(move |&to| (node(from), node(to))));
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let is_cycle = |part: &Vec<NodeIndex>| part.len() > 1 || graph.contains_edge(part[0], part[0]);
    let nodes = kosaraju_scc(&graph).into_iter().filter(is_cycle).flatten();
    let mut found: Vec<I> = nodes.map(|each| I::from_index(each.index())).collect();
    found.sort_unstable();
    found
}
