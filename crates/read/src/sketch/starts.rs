//! Where each region starts: one initial arrow, with no label, wherever one is needed.

use rustc_hash::FxHashSet;
use veristate_model::Diagnostic;
use veristate_model::syntax::{Member, Source};

use super::branches;
use super::graph::{EdgeId, Graph, NodeId, RegionId};
use super::notes::{Notes, Reading};
use crate::drawing::{ArrowKind, VertexKind};

pub(super) fn read(graph: &mut Graph, notes: &mut Notes) {
    let mut by_default = FxHashSet::default();
    for node in graph.node_ids() {
        let edges = graph.outgoing(node);
        if matches!(graph.nodes[node].kind, VertexKind::Fork | VertexKind::EntryPoint) {
            mark_default_entry(graph, &edges, &mut by_default);
        } else {
            edges.chunks(1).for_each(|edge| mark_default_entry(graph, edge, &mut by_default));
        }
        if node == graph.roots[0] || graph.nodes[node].written.is_entered {
            by_default.extend(graph.regions_inside(node));
        }
    }
    // Outer regions first, since a start that is supplied enters the regions inside it.
    for state in graph.roots.iter().flat_map(|&root| graph.subtree(root)).collect::<Vec<_>>() {
        for region in graph.nodes[state].regions.clone() {
            read_drawn_starts(graph, region, notes);
            if !has_start(graph, region) && by_default.contains(&region) {
                let starts = supply_starts(graph, region, notes);
                starts
                    .chunks(1)
                    .for_each(|start| mark_default_entry(graph, start, &mut by_default));
                branch_out(graph, region, starts, notes);
            }
        }
    }
}

pub(super) fn has_start(graph: &Graph, region: RegionId) -> bool {
    let is_drawn =
        |node| graph.nodes[node].kind == VertexKind::Initial && !graph.outgoing(node).is_empty();
    let is_written = |member: &Member| matches!(member, Member::Transition(it) if matches!(it.source, Source::Initial));
    let written = &graph.nodes[graph.regions[region].owner].written.members;
    graph.nodes_in(region).any(is_drawn)
        || written.iter().chain(&graph.regions[region].members).any(is_written)
}

/// Adds the regions that `edges`, taken together, enter without naming a vertex in them.
fn mark_default_entry(graph: &Graph, edges: &[EdgeId], by_default: &mut FxHashSet<RegionId>) {
    let (mut entered, mut named): (Vec<NodeId>, FxHashSet<RegionId>) = Default::default();
    for edge in
        edges.iter().map(|&edge| &graph.edges[edge]).filter(|edge| edge.kind != ArrowKind::Internal)
    {
        let (target, source) = (&graph.nodes[edge.target], &graph.nodes[edge.source]);
        let (left, mut states) = graph.apart(edge.source, edge.target);
        if source.kind == VertexKind::EntryPoint {
            states.extend(source.parent);
        } else if left.is_empty() && edge.kind == ArrowKind::External {
            states.push(edge.source);
        }
        let is_of_submachine =
            target.parent.is_some_and(|state| graph.nodes[state].submachine.is_some());
        let has_way_on = || is_of_submachine || !graph.outgoing(edge.target).is_empty();
        match target.kind {
            VertexKind::EntryPoint if has_way_on() => {
                states.retain(|&state| Some(state) != target.parent)
            }
            VertexKind::ShallowHistory | VertexKind::DeepHistory if !has_way_on() => {
                by_default.extend(target.region)
            }
            _ => {}
        }
        named.extend(graph.ancestry(edge.target).filter_map(|each| graph.nodes[each].region));
        entered.extend(states);
    }
    let regions = entered.iter().flat_map(|&state| graph.regions_inside(state));
    by_default.extend(regions.filter(|region| !named.contains(region)));
}

fn read_drawn_starts(graph: &mut Graph, region: RegionId, notes: &mut Notes) {
    let mut starts = Vec::new();
    for node in graph.nodes_in(region).collect::<Vec<_>>() {
        match graph.nodes[node].kind {
            VertexKind::Initial if graph.incoming(node).is_empty() => {
                starts.extend(graph.outgoing(node))
            }
            // An arrow back to the initial dot means "start again".
            VertexKind::Initial => {
                graph.nodes[node].kind = VertexKind::Choice;
                branches::let_some_branch_hold(graph, node, notes);
                notes.assume(Reading::WAYS_TO_START, graph.called(node), graph.nodes[node].span);
                starts.push(start_at(graph, region, node));
            }
            VertexKind::ShallowHistory | VertexKind::DeepHistory => {
                branch_out(graph, region, graph.outgoing(node), notes);
            }
            _ => {}
        }
    }
    branch_out(graph, region, starts, notes);
}

/// Leads initial or default arrows through one choice, unless there is just one plain arrow.
fn branch_out(graph: &mut Graph, region: RegionId, edges: Vec<EdgeId>, notes: &mut Notes) {
    let Some(first) = edges.first().map(|&edge| &graph.edges[edge]) else { return };
    let (source, span) = (first.source, first.span);
    if edges.len() == 1 && first.label.guard.is_none() && graph.lift(first.target, region).is_some()
    {
        return;
    }
    let choice = graph.add_to(region, "Start", VertexKind::Choice, span);
    for edge in edges {
        notes.assume(Reading::WAYS_TO_START, graph.describe(edge), graph.edges[edge].span);
        graph.set_source(edge, choice);
    }
    graph.connect(source, choice, span);
    branches::let_some_branch_hold(graph, choice, notes);
}

fn start_at(graph: &mut Graph, region: RegionId, target: NodeId) -> EdgeId {
    let span = graph.nodes[target].span;
    let initial = graph.add_to(region, "", VertexKind::Initial, span);
    graph.connect(initial, target, span)
}

fn supply_starts(graph: &mut Graph, region: RegionId, notes: &mut Notes) -> Vec<EdgeId> {
    let is_history = |node: NodeId| {
        matches!(graph.nodes[node].kind, VertexKind::ShallowHistory | VertexKind::DeepHistory)
    };
    // The default out of a history says where the region starts.
    let history =
        graph.nodes_in(region).find(|&node| is_history(node) && !graph.outgoing(node).is_empty());
    let starts = match history {
        Some(history) => vec![history],
        None => {
            let Some((starts, reason)) = likeliest_starts(graph, region) else { return Vec::new() };
            notes.diagnostics.push(no_initial(graph, region, &starts, reason));
            starts
        }
    };
    for &start in &starts {
        notes.assume(Reading::START, graph.called(start), graph.nodes[start].span);
    }
    starts.into_iter().map(|start| start_at(graph, region, start)).collect()
}

fn no_initial(graph: &Graph, region: RegionId, starts: &[NodeId], reason: &str) -> Diagnostic {
    let owner = graph.regions[region].owner;
    let mut whole = if owner == graph.roots[0] {
        "the diagram".to_owned()
    } else {
        format!("`{}`", graph.called(owner))
    };
    let regions = &graph.nodes[owner].regions;
    if let (2.., Some(index)) = (regions.len(), regions.iter().position(|&each| each == region)) {
        whole = format!("region {} of {whole}", index + 1);
    }
    let names: Vec<&str> = starts.iter().map(|&start| graph.called(start)).collect();
    let message = format!(
        "{whole} has no initial arrow, so it starts in `{}`, {reason}",
        names.join("` or `")
    );
    Diagnostic::warning(graph.nodes[starts[0]].span, message)
        .of_check("no-initial")
        .about(graph.called(owner))
        .with_hint("draw an arrow from an initial dot to the state that comes first")
}

fn likeliest_starts(graph: &Graph, region: RegionId) -> Option<(Vec<NodeId>, &'static str)> {
    let can_start = |node: NodeId| {
        let kind = graph.nodes[node].kind;
        matches!(
            kind,
            VertexKind::State | VertexKind::Choice | VertexKind::Junction | VertexKind::Fork
        )
    };
    let mut candidates: Vec<NodeId> =
        graph.nodes_in(region).filter(|&node| can_start(node)).collect();
    // A box with no arrows is a legend rather than a start.
    let has_arrows =
        |node: NodeId| graph.subtree(node).into_iter().any(|each| graph.is_connected(each));
    if candidates.iter().any(|&node| has_arrows(node)) {
        candidates.retain(|&node| has_arrows(node));
    }
    let is_entered = |node: NodeId| {
        graph.subtree(node).into_iter().any(|inner| {
            let mut sources =
                graph.incoming(inner).into_iter().map(|edge| graph.edges[edge].source);
            graph.nodes[inner].written.is_entered
                || sources.any(|source| graph.lift(source, region).is_some_and(|it| it != node))
        })
    };
    let never_entered: Vec<NodeId> =
        candidates.iter().copied().filter(|&node| !is_entered(node)).collect();
    let is_state = |&node: &NodeId| graph.nodes[node].kind == VertexKind::State;
    // Machines that are drawn side by side each have an initial arrow of their own.
    let is_machine =
        |&node: &NodeId| graph.nodes[node].regions.iter().any(|&inner| has_start(graph, inner));
    let machines: Vec<NodeId> = never_entered.iter().copied().filter(is_machine).collect();
    // A pseudostate that nothing enters can be nothing but a start.
    match (never_entered.iter().copied().find(|node| !is_state(node)), &never_entered[..]) {
        (Some(only), _) | (None, &[only]) => Some((vec![only], "which nothing enters")),
        _ if machines.len() > 1 => Some((machines, "which nothing enters")),
        _ => {
            let first = candidates.into_iter().find(is_state).or(graph.finals_in(region).next())?;
            Some((vec![first], "the first state named"))
        }
    }
}
