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
        if graph.nodes[node].parent.is_none() || graph.nodes[node].written.is_entered {
            by_default.extend(&graph.nodes[node].regions);
        }
    }
    // Outer regions first, since a start that is supplied enters the regions inside it.
    for state in graph.roots.iter().flat_map(|&root| graph.subtree(root)).collect::<Vec<_>>() {
        for region in graph.nodes[state].regions.clone() {
            if !read_drawn_starts(graph, region, notes) && by_default.contains(&region) {
                let start = supply_start(graph, region, notes);
                mark_default_entry(graph, start.as_slice(), &mut by_default);
            }
        }
    }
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
        let has_way_on = !graph.outgoing(edge.target).is_empty();
        match target.kind {
            VertexKind::EntryPoint if has_way_on => {
                states.retain(|&state| Some(state) != target.parent)
            }
            VertexKind::ShallowHistory | VertexKind::DeepHistory if !has_way_on => {
                by_default.extend(target.region)
            }
            _ => {}
        }
        named.extend(graph.ancestry(edge.target).filter_map(|each| graph.nodes[each].region));
        entered.extend(states);
    }
    let regions = entered.iter().flat_map(|&state| &graph.nodes[state].regions);
    by_default.extend(regions.filter(|region| !named.contains(region)));
}

/// Whether the region has a start of its own.
fn read_drawn_starts(graph: &mut Graph, region: RegionId, notes: &mut Notes) -> bool {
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
    let is_start = |member: &Member| matches!(member, Member::Transition(it) if matches!(it.source, Source::Initial));
    let written = &graph.nodes[graph.regions[region].owner].written.members;
    let has_start =
        !starts.is_empty() || written.iter().chain(&graph.regions[region].members).any(is_start);
    branch_out(graph, region, starts, notes);
    has_start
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

fn supply_start(graph: &mut Graph, region: RegionId, notes: &mut Notes) -> Option<EdgeId> {
    let (start, reason) = likeliest_start(graph, region)?;
    let (name, span) = (graph.called(start), graph.nodes[start].span);
    let owner = graph.regions[region].owner;
    let is_top = graph.nodes[owner].parent.is_none();
    let has_entry_point =
        graph.points(owner).any(|point| graph.nodes[point].kind == VertexKind::EntryPoint);
    notes.assume(Reading::START, name, span);
    if !(is_top && has_entry_point) {
        let whole =
            if is_top { "the diagram".to_owned() } else { format!("`{}`", graph.called(owner)) };
        let message = format!("{whole} has no initial arrow, so it starts in `{name}`, {reason}");
        let warning =
            Diagnostic::warning(span, message).of_check("no-initial").about(graph.called(owner));
        notes.diagnostics.push(
            warning.with_hint("draw an arrow from an initial dot to the state that comes first"),
        );
    }
    Some(start_at(graph, region, start))
}

fn likeliest_start(graph: &Graph, region: RegionId) -> Option<(NodeId, &'static str)> {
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
    // A pseudostate that nothing enters can be nothing but a start.
    match (never_entered.iter().copied().find(|node| !is_state(node)), &never_entered[..]) {
        (Some(only), _) | (None, &[only]) => Some((only, "which nothing enters")),
        _ => {
            let first = candidates.into_iter().find(is_state).or(graph.finals_in(region).next())?;
            Some((first, "the first state named"))
        }
    }
}
