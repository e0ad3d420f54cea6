//! Arrows with no trigger, which in a sketch mean "at some later moment" and not "at once".

use veristate_model::Span;
use veristate_model::syntax::{Binding, Event, Expr, ExprKind, Item, Name, Trigger};

use super::environment::Open;
use super::graph::{EdgeId, Graph, NodeId};
use super::notes::{Notes, Reading};
use super::{branches, condition, emit, names, signals};
use crate::drawing::VertexKind;

pub(super) fn read(graph: &mut Graph, items: &mut Vec<Item>, open: &mut Open, notes: &mut Notes) {
    names::make_unique(graph);
    let mut taken = signals::taken_names(graph, items, &[]);
    for state in graph.of_kind(|kind| kind == VertexKind::State) {
        let mut edges = graph.outgoing(state);
        edges.retain(|&edge| graph.edges[edge].label.triggers.is_empty());
        let completes = completes(graph, state);
        if completes && !edges.iter().any(|&edge| is_doubtful(graph, edge)) {
            continue;
        }
        for edge in edges {
            let (target, span) = (graph.edges[edge].target, graph.edges[edge].span);
            let name = taken.fresh(&format!("{}_to_{}", graph.called(state), graph.called(target)));
            notes.assume(Reading::LATER, graph.describe(edge), span);
            items.push(Item::Signal(Event::plain(Name::new(&name, span))));
            graph.edges[edge]
                .label
                .triggers
                .push(Trigger::Event(Binding::plain(Name::new(&name, span))));
            if completes {
                let is_complete = is_complete(graph, state, span);
                branches::require(&mut graph.edges[edge].label, is_complete);
            }
            open.fair.insert(name.clone());
            notes.invented.push(name);
        }
    }
}

/// Whether `state` has a final state directly inside it, so that its end is drawn.
fn completes(graph: &Graph, state: NodeId) -> bool {
    graph.nodes[state].written.submachine.is_some()
        || graph
            .regions_inside(state)
            .iter()
            .any(|&region| graph.finals_in(region).next().is_some())
}

/// A completion event is lost if a guard in prose is false just then, though it may hold later.
fn is_doubtful(graph: &Graph, edge: EdgeId) -> bool {
    let edge = &graph.edges[edge];
    let is_drawn_out = graph.nodes[edge.source].written.submachine.is_none();
    is_drawn_out && branches::guard(&edge.label).is_some_and(condition::has_prose)
}

/// That each region of `state` is in one of its final states.
fn is_complete(graph: &Graph, state: NodeId, span: Span) -> Expr {
    let submachine = graph.nodes[state].submachine;
    let is_in = |node: NodeId| {
        let mut path = emit::path(graph, node);
        if submachine.is_some() {
            path.0.splice(..0, emit::path(graph, state).0);
        }
        Expr { kind: ExprKind::In(None, path), span }
    };
    let regions = graph.regions_inside(state).iter();
    let ends = regions.map(|&region| graph.finals_in(region).map(is_in).collect::<Vec<_>>());
    condition::all(
        ends.filter(|finals| !finals.is_empty())
            .map(|finals| condition::any(finals, span))
            .collect(),
        span,
    )
}
