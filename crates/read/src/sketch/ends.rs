//! States with no way out: intended ends, unless the author is seen to mark ends.

use rustc_hash::FxHashSet;

use super::graph::{Graph, NodeId, RegionId};
use super::notes::{Notes, Reading};
use crate::drawing::VertexKind;

pub(super) fn read(graph: &mut Graph, notes: &mut Notes) {
    let finals = graph.of_kind(|kind| kind == VertexKind::Final);
    let marks_ends: FxHashSet<NodeId> = finals.iter().map(|&node| graph.root_of(node)).collect();
    let ending: FxHashSet<RegionId> =
        finals.iter().filter_map(|&node| graph.nodes[node].region).collect();
    let states = graph.of_kind(|kind| kind == VertexKind::State);
    let left: FxHashSet<NodeId> =
        states.iter().copied().filter(|&state| has_way_out(graph, state)).collect();
    for state in states {
        let node = &graph.nodes[state];
        let has_inside = node.submachine.is_some()
            || graph.children(state).any(|child| graph.nodes[child].region.is_some());
        if node.idle || has_inside || graph.ancestry(state).any(|each| left.contains(&each)) {
            continue;
        }
        let is_near_an_end = graph
            .ancestry(state)
            .filter_map(|each| graph.nodes[each].region)
            .any(|region| ending.contains(&region));
        if !marks_ends.contains(&graph.root_of(state)) {
            notes.assume(Reading::INTENDED_END, &node.name, node.span);
            graph.nodes[state].idle = true;
        } else if !is_near_an_end {
            notes
                .doubtful_ends
                .push((node.span, "the diagram marks ends only inside other states"));
        } else if graph.tells_of_any_state {
            notes.doubtful_ends.push((node.span, "a note tells of transitions from any state"));
        }
    }
}

fn has_way_out(graph: &Graph, state: NodeId) -> bool {
    let is_composite = graph.children(state).next().is_some();
    let leaves = |edge| is_composite || graph.edges[edge].target != state;
    let mut edges = graph.outgoing(state).into_iter();
    graph.nodes[state].written.is_left
        || edges.any(|edge| {
            graph.edges[edge].kind != crate::drawing::ArrowKind::Internal && leaves(edge)
        })
}
