//! The branches of choices and junctions.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::syntax::{Expr, ExprKind, Guard, Label};

use super::condition;
use super::graph::{EdgeId, Graph, NodeId};
use super::notes::{Notes, Reading};
use crate::drawing::VertexKind;

fn is_branching(kind: VertexKind) -> bool {
    matches!(kind, VertexKind::Choice | VertexKind::Junction)
}

pub(super) fn guard(label: &Label) -> Option<&Expr> {
    match &label.guard {
        Some(Guard::If(condition)) => Some(condition),
        _ => None,
    }
}

pub(super) fn is_else(label: &Label) -> bool {
    matches!(label.guard, Some(Guard::Else(_)))
}

/// Has `label` hold only if `condition` does too.
pub(super) fn require(label: &mut Label, condition: Expr) {
    let span = label.guard.as_ref().map_or(condition.span, Guard::span);
    set_guard(
        label,
        condition::all(guard(label).cloned().into_iter().chain([condition]).collect(), span),
    );
}

pub(super) fn set_guard(label: &mut Label, condition: Expr) {
    let always_holds = matches!(condition.kind, ExprKind::Bool(true));
    label.guard = (!always_holds).then_some(Guard::If(condition));
}

pub(super) fn read_choices(graph: &mut Graph, notes: &mut Notes) {
    for choice in graph.of_kind(is_branching) {
        let edges = graph.outgoing(choice);
        let unguarded: Vec<EdgeId> =
            edges.iter().copied().filter(|&edge| graph.edges[edge].label.guard.is_none()).collect();
        let has_else = edges.iter().any(|&edge| is_else(&graph.edges[edge].label));
        if let ([only], 2.., false) = (&unguarded[..], edges.len(), has_else) {
            let span = graph.edges[*only].span;
            notes.assume(Reading::ELSE_BRANCH, graph.describe(*only), span);
            graph.edges[*only].label.guard = Some(Guard::Else(span));
        }
    }
    break_loops(graph, notes);
    graph
        .of_kind(is_branching)
        .into_iter()
        .for_each(|choice| let_some_branch_hold(graph, choice, notes));
}

/// Where guards in prose could all be false at once, they are granted instead.
pub(super) fn let_some_branch_hold(graph: &mut Graph, choice: NodeId, notes: &mut Notes) {
    let edges = graph.outgoing(choice);
    let labels = || edges.iter().map(|&edge| &graph.edges[edge].label);
    let literals: FxHashSet<(&str, bool)> =
        labels().filter_map(|label| condition::literal(guard(label)?)).collect();
    let has_opposites = literals.iter().any(|&(name, holds)| literals.contains(&(name, !holds)));
    if !has_opposites
        && !labels().any(|label| guard(label).is_none())
        && grant_prose(graph, &edges, notes)
    {
        notes.assume(Reading::SOME_BRANCH, graph.called(choice), graph.nodes[choice].span);
    }
}

/// Whether any of the guards had prose.
pub(super) fn grant_prose(graph: &mut Graph, edges: &[EdgeId], notes: &mut Notes) -> bool {
    let mut has_prose = false;
    for &edge in edges {
        let edge = &mut graph.edges[edge];
        let Some(prose) = guard(&edge.label).filter(|guard| condition::has_prose(guard)) else {
            continue;
        };
        let granted = condition::granted(prose, true);
        set_guard(&mut edge.label, granted);
        edge.words
            .guards
            .iter()
            .for_each(|words| notes.remark(edge.span, &format!("[{}]", words.text)));
        has_prose = true;
    }
    has_prose
}

/// A flow chart's loop of questions is no endless step: one of its choices becomes a state.
fn break_loops(graph: &mut Graph, notes: &mut Notes) {
    let asks_in_prose = |graph: &Graph, node: NodeId| {
        let mut edges = graph.outgoing(node).into_iter().map(|edge| &graph.edges[edge]);
        edges.any(|edge| guard(&edge.label).is_some_and(condition::has_prose))
    };
    // For each choice met, whether it is on the path now.
    let mut on_path: FxHashMap<NodeId, bool> = FxHashMap::default();
    for start in graph.of_kind(is_branching) {
        let mut path = Vec::new();
        if !on_path.contains_key(&start) {
            on_path.insert(start, true);
            path.push((start, graph.outgoing(start)));
        }
        while let Some((node, pending)) = path.last_mut() {
            let Some(next) = pending.pop().map(|edge| graph.edges[edge].target) else {
                on_path.insert(*node, false);
                path.pop();
                continue;
            };
            match on_path.get(&next) {
                _ if !is_branching(graph.nodes[next].kind) => {}
                None => {
                    on_path.insert(next, true);
                    path.push((next, graph.outgoing(next)));
                }
                Some(true) if asks_in_prose(graph, next) || asks_in_prose(graph, *node) => {
                    notes.assume(Reading::CHOICE_LOOP, graph.called(next), graph.nodes[next].span);
                    graph.nodes[next].kind = VertexKind::State;
                }
                Some(_) => {}
            }
        }
    }
}
