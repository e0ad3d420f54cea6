//! Forks and joins that are drawn without the orthogonal regions that UML asks for.

use rustc_hash::FxHashMap;
use veristate_model::Diagnostic;
use veristate_model::syntax::MAX_STATE_DEPTH;

use super::branches;
use super::graph::{Edge, EdgeId, Graph, NodeId, RegionId};
use super::notes::{Notes, Reading};
use crate::drawing::VertexKind;

pub(super) fn read(graph: &mut Graph, notes: &mut Notes) {
    for bar in graph.of_kind(|kind| matches!(kind, VertexKind::Fork | VertexKind::Join)) {
        read_by_arrows(graph, bar, notes);
    }
    graph.edge_ids().into_iter().for_each(|edge| fuse(graph, edge));
    for fork in graph.of_kind(|kind| kind == VertexKind::Fork) {
        read_fork(graph, fork, notes);
    }
    for join in graph.of_kind(|kind| kind == VertexKind::Join) {
        read_join(graph, join, notes);
    }
}

/// A fork and a join look the same, so the arrows say which one a bar is.
fn read_by_arrows(graph: &mut Graph, bar: NodeId, notes: &mut Notes) {
    let node = &graph.nodes[bar];
    if node.written.is_left || node.written.is_entered {
        return;
    }
    let (drawn, span, outgoing) = (node.kind, node.span, graph.outgoing(bar));
    let unguarded =
        outgoing.iter().filter(|&&edge| graph.edges[edge].label.guard.is_none()).count();
    match (drawn, graph.incoming(bar).len(), outgoing.len(), node.region) {
        (_, ..=1, 1, _) => graph.nodes[bar].kind = VertexKind::Junction,
        (VertexKind::Fork, 2.., 1, _) => graph.nodes[bar].kind = VertexKind::Join,
        (VertexKind::Join, ..=1, 2.., _) => graph.nodes[bar].kind = VertexKind::Fork,
        (VertexKind::Join, 2.., 2.., Some(region)) => {
            let kind =
                if unguarded == outgoing.len() { VertexKind::Fork } else { VertexKind::Choice };
            let second = graph.add_to(region, &graph.nodes[bar].name.clone(), kind, span);
            outgoing.into_iter().for_each(|edge| graph.set_source(edge, second));
            graph.connect(bar, second, span);
        }
        _ => return,
    }
    notes.assume(Reading::BAR, graph.called(bar), span);
}

/// A fork into a fork is one wider fork, and likewise for joins.
fn fuse(graph: &mut Graph, id: EdgeId) {
    let Edge { source, target, removed, label, .. } = &graph.edges[id];
    let (source, target) = (*source, *target);
    if *removed || source == target || label.guard.is_some() || label.effect.is_some() {
        return;
    }
    match (graph.nodes[source].kind, graph.nodes[target].kind) {
        (VertexKind::Fork, VertexKind::Fork) if graph.incoming(target) == [id] => {
            graph.outgoing(target).into_iter().for_each(|edge| graph.set_source(edge, source));
            graph.remove(target);
        }
        (VertexKind::Join, VertexKind::Join) if graph.outgoing(source) == [id] => {
            graph.incoming(source).into_iter().for_each(|edge| graph.set_target(edge, target));
            graph.remove(source);
        }
        _ => {}
    }
}

fn read_fork(graph: &mut Graph, fork: NodeId, notes: &mut Notes) {
    let edges = graph.outgoing(fork);
    let targets: Vec<NodeId> = edges.iter().map(|&edge| graph.edges[edge].target).collect();
    let has_else = edges.iter().any(|&edge| {
        let label = &graph.edges[edge].label;
        label.guard.is_some() && branches::guard(label).is_none()
    });
    let is_dead_end =
        |&node: &NodeId| matches!(graph.nodes[node].kind, VertexKind::Join | VertexKind::ExitPoint);
    let can_fork = !has_else && !targets.iter().any(is_dead_end);
    if !can_fork || !are_orthogonal(graph, &targets) {
        let (reading, read_as) = match separate_branches(graph, fork, &targets).filter(|_| can_fork)
        {
            Some(branches) => {
                make_regions(graph, fork, branches);
                (Reading::FORK_REGIONS, "its branches are read as orthogonal regions")
            }
            None => {
                graph.nodes[fork].kind = VertexKind::Choice;
                (Reading::FORK_CHOICE, "its branches share a state, so it is read as a choice")
            }
        };
        let message = format!(
            "the bar `{}` does not lead into different regions; {read_as}",
            graph.called(fork)
        );
        warn(graph, fork, reading, message, notes);
    }
    if graph.nodes[fork].kind == VertexKind::Fork {
        branches::grant_prose(graph, &edges, notes);
    }
}

fn read_join(graph: &mut Graph, join: NodeId, notes: &mut Notes) {
    let sources: Vec<NodeId> =
        graph.incoming(join).iter().map(|&edge| graph.edges[edge].source).collect();
    let are_states = sources.iter().all(|&node| graph.nodes[node].kind == VertexKind::State);
    if !are_states || !are_orthogonal(graph, &sources) {
        graph.nodes[join].kind = VertexKind::Junction;
        let message = format!(
            "the bar `{}` does not join different regions; it is read as a merge",
            graph.called(join)
        );
        warn(graph, join, Reading::JOIN_MERGE, message, notes);
    }
    branches::grant_prose(graph, &graph.outgoing(join), notes);
}

fn warn(graph: &Graph, bar: NodeId, reading: Reading, message: String, notes: &mut Notes) {
    let (name, span) = (graph.called(bar), graph.nodes[bar].span);
    let hint = "draw branches that run side by side in the regions of one state, and alternatives with a choice";
    notes.assume(reading, name, span);
    notes.diagnostics.push(
        Diagnostic::warning(span, message).of_check("orthogonality").about(name).with_hint(hint),
    );
}

/// Whether each two of `nodes` lie in different regions of one state.
fn are_orthogonal(graph: &Graph, nodes: &[NodeId]) -> bool {
    // No region may be reached through two of its vertices, and no node may hold another.
    let mut through: FxHashMap<RegionId, (NodeId, bool)> = FxHashMap::default();
    nodes.iter().all(|&node| {
        let start = graph.ancestry(node).find(|&each| graph.nodes[each].region.is_some());
        graph.ancestry(node).all(|each| {
            let Some(region) = graph.nodes[each].region else { return true };
            let is_end = Some(each) == start;
            match through.insert(region, (each, is_end)) {
                Some((other, was_end)) => other == each && !was_end && !is_end,
                None => true,
            }
        })
    })
}

/// The vertices of the fork's region that each target leads to before the branches meet, if no two
/// branches share one and nothing else leads into them.
fn separate_branches(graph: &Graph, fork: NodeId, targets: &[NodeId]) -> Option<Vec<Vec<NodeId>>> {
    let region = graph.nodes[fork].region?;
    let mut branch_of: FxHashMap<NodeId, usize> = FxHashMap::default();
    let mut branches = Vec::new();
    let is_end =
        |node: NodeId| matches!(graph.nodes[node].kind, VertexKind::Final | VertexKind::Terminate);
    for (branch, &target) in targets.iter().enumerate() {
        let first = graph.lift(target, region).filter(|&node| !is_end(node))?;
        let (mut nodes, mut pending) = (Vec::new(), vec![first]);
        while let Some(node) = pending.pop() {
            match branch_of.insert(node, branch) {
                Some(other) if other == branch => continue,
                None if node != fork => nodes.push(node),
                _ => return None,
            }
            let is_own = |source| {
                graph.lift(source, region).and_then(|each| branch_of.get(&each)) == Some(&branch)
            };
            for edge in graph.subtree(node).into_iter().flat_map(|inner| graph.outgoing(inner)) {
                let Some(next) = graph.lift(graph.edges[edge].target, region) else { continue };
                let waits_for_others = graph.nodes[next].kind == VertexKind::Join
                    && !graph.incoming(next).iter().all(|&each| is_own(graph.edges[each].source));
                pending.extend((!is_end(next) && !waits_for_others).then_some(next));
            }
        }
        nodes.sort();
        branches.push(nodes);
    }
    let inner = || branch_of.keys().flat_map(|&node| graph.subtree(node));
    let is_from_inside = |source: NodeId| {
        source == fork
            || graph.lift(source, region).is_some_and(|each| branch_of.contains_key(&each))
    };
    let is_closed = inner()
        .flat_map(|node| graph.incoming(node))
        .all(|edge| is_from_inside(graph.edges[edge].source));
    let has_room = inner().all(|node| graph.ancestry(node).count() < MAX_STATE_DEPTH / 2);
    (is_closed && has_room).then_some(branches)
}

fn make_regions(graph: &mut Graph, fork: NodeId, branches: Vec<Vec<NodeId>>) {
    let Some(region) = graph.nodes[fork].region else { return };
    let name = if graph.nodes[fork].name.is_empty() {
        "Parallel".to_owned()
    } else {
        format!("{}_branches", graph.called(fork))
    };
    let state = graph.add_to(region, &name, VertexKind::State, graph.nodes[fork].span);
    for nodes in branches {
        let region = graph.add_region(state);
        nodes.into_iter().for_each(|node| graph.place(node, region));
    }
}
