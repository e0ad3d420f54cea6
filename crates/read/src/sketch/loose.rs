//! Vertices and arrows that cannot be meant as UML has them.

use veristate_model::Diagnostic;

use super::graph::{EdgeId, Graph, NodeId};
use super::notes::{Notes, Reading};
use super::starts;
use crate::drawing::{ArrowKind, VertexKind};

/// Leaves out pseudostates with no arrows, and reads connection points that connect nothing and
/// arrows whose kind or target cannot be meant as UML has it.
pub(super) fn read(graph: &mut Graph, notes: &mut Notes) {
    leave_out_stray_starts(graph, notes);
    for id in graph.of_kind(|kind| !matches!(kind, VertexKind::State | VertexKind::Final)) {
        let (node, name) = (&graph.nodes[id], graph.called(id).to_owned());
        let (kind, span) = (node.kind, node.span);
        let Some(state) = node.parent else { continue };
        let is_of_machine = graph.nodes[state].parent.is_none() && node.region.is_none();
        if is_of_machine && state != graph.roots[0] || graph.nodes[state].submachine.is_some() {
            continue;
        }
        if !graph.is_connected(id) {
            notes.assume(Reading::UNCONNECTED, name, span);
            graph.remove(id);
        } else if node.region.is_none() && (is_of_machine || !connects(graph, id, state)) {
            notes.assume(Reading::LOOSE_POINT, name, span);
            let region = graph.nodes[state].region.unwrap_or_else(|| graph.first_region(state));
            graph.place(id, region);
            graph.nodes[id].kind =
                match (kind, graph.incoming(id).is_empty(), graph.outgoing(id).is_empty()) {
                    (VertexKind::EntryPoint, true, _) if is_of_machine => VertexKind::Initial,
                    (_, _, true) if is_of_machine => VertexKind::Final,
                    (_, true, _) | (_, _, true) => VertexKind::State,
                    _ => VertexKind::Junction,
                };
        }
    }
    graph.edge_ids().into_iter().for_each(|edge| read_kind(graph, edge, notes));
    graph.roots.clone().into_iter().for_each(|root| merge_top_regions(graph, root, notes));
}

/// An initial arrow into a region beside its own would enter their state anew without end. It
/// comes of using one name in two regions, where the name stands for one state.
fn leave_out_stray_starts(graph: &mut Graph, notes: &mut Notes) {
    for initial in graph.of_kind(|kind| kind == VertexKind::Initial) {
        let Some(own) = graph.nodes[initial].region else { continue };
        for edge in graph.outgoing(initial) {
            let (target, span) = (graph.edges[edge].target, graph.edges[edge].span);
            let around = graph.ancestry(target).filter_map(|each| graph.nodes[each].region);
            let owner = graph.regions[own].owner;
            let beside = around.filter(|&it| it != own && graph.regions[it].owner == owner);
            if beside.count() == 0 {
                continue;
            }
            let name = graph.called(target);
            let message =
                format!("this initial arrow is left out, since `{name}` lies in another region");
            notes.diagnostics.push(
                Diagnostic::warning(span, message)
                    .of_check("orthogonality")
                    .about(name)
                    .with_hint("a state lies in one region only; give each region states with names of their own"),
            );
            graph.edges[edge].removed = true;
        }
    }
}

/// Whether the arrows at a connection point run as its kind says. Triggers out of one are left
/// for the checker to refuse.
fn connects(graph: &Graph, point: NodeId, state: NodeId) -> bool {
    let is_inside = |node: NodeId| node != state && graph.contains(state, node);
    let (ins, outs) = (graph.incoming(point), graph.outgoing(point));
    if graph.nodes[point].kind == VertexKind::EntryPoint {
        outs.iter().all(|&edge| is_inside(graph.edges[edge].target))
    } else {
        ins.iter().all(|&edge| graph.contains(state, graph.edges[edge].source))
    }
}

fn read_kind(graph: &mut Graph, id: EdgeId, notes: &mut Notes) {
    let edge = &graph.edges[id];
    let (source, target, span) = (edge.source, edge.target, edge.span);
    let stays_inside = graph.nodes[source].kind == VertexKind::State
        && source != target
        && graph.contains(source, target);
    if edge.kind == ArrowKind::Local && !stays_inside
        || edge.kind == ArrowKind::Internal && source != target
    {
        notes.assume(Reading::NOT_LOCAL, graph.describe(id), span);
        graph.edges[id].kind = ArrowKind::External;
    }
    // In UML the source's region would be left and stay inactive, which hardly anyone means.
    let leads_out =
        source != target && graph.nodes[source].region.is_some() && graph.contains(target, source);
    if let Some(region) = graph.nodes[target]
        .region
        .filter(|_| leads_out && graph.nodes[source].kind != VertexKind::Initial)
    {
        notes.assume(Reading::RE_ENTRY, graph.describe(id), span);
        let name = format!("{} again", graph.called(target));
        let turn = graph.add_to(region, &name, VertexKind::Choice, span);
        graph.set_target(id, turn);
        graph.connect(turn, target, span);
    }
}

/// No arrow can run between two top regions, so one that has no start of its own and is entered
/// from another only groups its states.
fn merge_top_regions(graph: &mut Graph, root: NodeId, notes: &mut Notes) {
    let regions = graph.nodes[root].regions.clone();
    let Some(&main) =
        regions.iter().find(|&&region| starts::has_start(graph, region)).or(regions.first())
    else {
        return;
    };
    for region in regions.into_iter().filter(|&region| region != main) {
        let nodes: Vec<NodeId> = graph.nodes_in(region).collect();
        let mut entering = nodes
            .iter()
            .flat_map(|&node| graph.subtree(node))
            .flat_map(|node| graph.incoming(node));
        let is_from_beside = |&edge: &EdgeId| {
            let source = graph.edges[edge].source;
            graph.nodes[source].parent.is_some() && graph.lift(source, main).is_some()
        };
        let Some(edge) =
            entering.find(is_from_beside).filter(|_| !starts::has_start(graph, region))
        else {
            continue;
        };
        let (subject, span) = (graph.describe(edge), graph.edges[edge].span);
        let message = format!(
            "`{subject}` runs between two top regions; the second has no start, so they are read as one"
        );
        notes.assume(Reading::GROUPING, &subject, span);
        notes
            .diagnostics
            .push(Diagnostic::warning(span, message).of_check("orthogonality").about(subject));
        nodes.into_iter().for_each(|node| graph.place(node, main));
        graph.regions[main].name = None;
    }
}

/// A choice or a bar that nothing enters is ill-formed, but does no harm to any run.
pub(super) fn leave_out_unentered(graph: &mut Graph, notes: &mut Notes) {
    let passes_on = |kind| {
        matches!(
            kind,
            VertexKind::Choice | VertexKind::Junction | VertexKind::Fork | VertexKind::Join
        )
    };
    let mut pending = graph.of_kind(passes_on);
    while let Some(id) = pending.pop() {
        let node = &graph.nodes[id];
        let is_written = node.written.is_entered || node.written.is_left;
        if node.removed || !passes_on(node.kind) || is_written || !graph.incoming(id).is_empty() {
            continue;
        }
        let message = format!(
            "no arrow leads to `{}`, so it is left out with the arrows out of it",
            node.name
        );
        notes.diagnostics.push(
            Diagnostic::warning(node.span, message).of_check("unreachable-state").about(&node.name),
        );
        pending.extend(graph.outgoing(id).into_iter().map(|edge| graph.edges[edge].target));
        graph.remove(id);
    }
}
