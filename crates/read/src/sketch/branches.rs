//! The branches of choices and junctions.

use std::collections::hash_map::Entry;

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
    for choice in graph.of_kind(is_branching) {
        let_some_branch_hold(graph, choice, notes);
        pool_prose(graph, &graph.outgoing(choice), notes);
    }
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

/// The search tries every way that the prose of one step can go, which doubles with each guard.
/// Among many, one unknown stands for all: any of them may be taken, or none.
pub(super) fn pool_prose(graph: &mut Graph, rivals: &[EdgeId], notes: &mut Notes) {
    const MAX_APART: usize = 8;
    let mut prose = rivals.to_vec();
    prose.retain(|&edge| guard(&graph.edges[edge].label).is_some_and(condition::has_prose));
    let Some(&first) = prose.first().filter(|_| prose.len() > MAX_APART) else { return };
    let (source, span) = (graph.called(graph.edges[first].source), graph.edges[first].span);
    notes.assume(Reading::MANY_GUARDS, source, span);
    let pooled =
        Expr { kind: ExprKind::Unknown(Some(format!("some guard out of {source}"))), span };
    let sure =
        |&edge: &EdgeId| guard(&graph.edges[edge].label).map(|it| condition::granted(it, false));
    let sure: Vec<Option<Expr>> = prose.iter().map(sure).collect();
    grant_prose(graph, &prose, notes);
    for (edge, sure) in prose.into_iter().zip(sure) {
        let either = condition::any(sure.into_iter().chain([pooled.clone()]).collect(), span);
        require(&mut graph.edges[edge].label, either);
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
        if let Entry::Vacant(unmet) = on_path.entry(start) {
            unmet.insert(true);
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
