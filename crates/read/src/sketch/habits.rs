//! Boxes that are drawn as states and are something else.

use super::description::behavior_kind;
use super::graph::{Action, Edge, Graph, NodeId};
use super::notes::{Notes, Reading};
use crate::drawing::VertexKind;

pub(super) fn see_through(graph: &mut Graph, strict: bool, notes: &mut Notes) {
    for id in graph.of_kind(|kind| kind == VertexKind::State) {
        let node = &graph.nodes[id];
        let (name, span) = (node.name.clone(), node.span);
        let Some(parent) = node.parent.filter(|_| graph.children(id).next().is_none()) else {
            continue;
        };
        let is_nested = graph.nodes[parent].parent.is_some();
        let reading = match name.to_lowercase().as_str() {
            "$parent_alias" if is_nested => {
                stand_for(graph, id, parent);
                Reading::TOOL_BOX
            }
            "$h" => {
                graph.nodes[id].kind = VertexKind::ShallowHistory;
                graph.nodes[id].name.clear();
                Reading::TOOL_BOX
            }
            "$hc" if !graph.is_connected(id) => {
                graph.remove(id);
                deepen_history(graph, parent);
                Reading::TOOL_BOX
            }
            "*" | "any" | "anystate" | "any state" | "any_state" | "all states"
            | "any other state"
                if !strict && graph.incoming(id).is_empty() && graph.is_connected(id) =>
            {
                leave_every_sibling(graph, id);
                Reading::ANY_STATE
            }
            _ if is_nested && read_as_behavior(graph, id, parent) => Reading::TOOL_BOX,
            _ => continue,
        };
        notes.assume(reading, name, span);
    }
}

/// StateSmith draws the arrows of a composite state from an alias inside it.
fn stand_for(graph: &mut Graph, alias: NodeId, parent: NodeId) {
    graph.outgoing(alias).into_iter().for_each(|edge| graph.set_source(edge, parent));
    graph.incoming(alias).into_iter().for_each(|edge| graph.set_target(edge, parent));
    let descriptions = std::mem::take(&mut graph.nodes[alias].words.descriptions);
    graph.nodes[parent].words.descriptions.extend(descriptions);
    graph.remove(alias);
}

/// StateSmith's "history continue" carries the history around `state` on into it.
fn deepen_history(graph: &mut Graph, state: NodeId) {
    let regions = graph.ancestry(state).filter_map(|each| graph.nodes[each].region);
    let around: Vec<NodeId> = regions.flat_map(|region| graph.nodes_in(region)).collect();
    for node in around {
        if graph.nodes[node].kind == VertexKind::ShallowHistory {
            graph.nodes[node].kind = VertexKind::DeepHistory;
        }
    }
}

fn leave_every_sibling(graph: &mut Graph, any: NodeId) {
    let siblings = graph.nodes[any].region.into_iter().flat_map(|region| graph.nodes_in(region));
    let states: Vec<NodeId> = siblings
        .filter(|&node| node != any && graph.nodes[node].kind == VertexKind::State)
        .collect();
    for id in graph.outgoing(any) {
        let edge = graph.edges[id].clone();
        for &source in states.iter().filter(|&&state| state != edge.target) {
            graph.add_edge(Edge { source, ..edge.clone() });
        }
    }
    graph.remove(any);
}

/// `entry : f()` inside a block declares a state called `entry`, but is meant for the block.
fn read_as_behavior(graph: &mut Graph, node: NodeId, parent: NodeId) -> bool {
    let is_loose = !graph.is_connected(node) && !graph.nodes[node].words.descriptions.is_empty();
    let Some(kind) = behavior_kind(&graph.nodes[node].name).filter(|_| is_loose) else {
        return false;
    };
    let effects = std::mem::take(&mut graph.nodes[node].words.descriptions);
    let actions = effects.into_iter().map(|effect| Action { kind, guard: None, effect });
    graph.nodes[parent].words.actions.extend(actions);
    graph.remove(node);
    true
}
