//! Readings of the ways out of a vertex: choices, `else`, priorities and connection points.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::syntax::{Behavior, Expr, ExprKind, Guard, Label, Trigger};

use super::condition;
use super::graph::{EdgeId, Graph, NodeId};
use super::notes::{Notes, Reading};
use crate::drawing::{self, ArrowKind, VertexKind};

fn is_branching(kind: VertexKind) -> bool {
    matches!(kind, VertexKind::Choice | VertexKind::Junction)
}

pub(super) fn guard(label: &Label) -> Option<&Expr> {
    match &label.guard {
        Some(Guard::If(condition)) => Some(condition),
        _ => None,
    }
}

fn is_else(label: &Label) -> bool {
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

fn set_guard(label: &mut Label, condition: Expr) {
    let always_holds = matches!(condition.kind, ExprKind::Bool(true));
    label.guard = (!always_holds).then_some(Guard::If(condition));
}

/// Leaves out pseudostates with no arrows, and reads connection points that connect nothing and
/// arrows whose kind or target cannot be meant as UML has it.
pub(super) fn read_connection_points(graph: &mut Graph, notes: &mut Notes) {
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
    if edge.kind == ArrowKind::Local && !stays_inside {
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

/// Reads `[else]` and numbered labels among the arrows out of a state that share a trigger.
pub(super) fn read_alternatives(graph: &mut Graph, notes: &mut Notes) {
    for state in graph.of_kind(|kind| kind == VertexKind::State) {
        for rivals in by_trigger(graph, state) {
            read_priorities(graph, rivals.clone(), notes);
            let (fallbacks, others): (Vec<_>, Vec<_>) =
                rivals.iter().partition(|&&edge| is_else(&graph.edges[edge].label));
            for fallback in fallbacks {
                let span = graph.edges[fallback].span;
                notes.assume(Reading::ELSE_ON_STATE, graph.describe(fallback), span);
                let guards =
                    others.iter().filter_map(|&edge| guard(&graph.edges[edge].label).cloned());
                let none_holds = condition::not(condition::any(guards.collect(), span));
                set_guard(&mut graph.edges[fallback].label, none_holds);
            }
        }
    }
}

/// The arrows out of `state`, grouped by their first event.
fn by_trigger(graph: &Graph, state: NodeId) -> Vec<Vec<EdgeId>> {
    let mut groups: Vec<Vec<EdgeId>> = Vec::new();
    let mut group_of: FxHashMap<Option<&str>, usize> = FxHashMap::default();
    for edge in graph.outgoing(state) {
        let mut events: Vec<Option<&str>> = (graph.edges[edge].label.triggers.iter())
            .filter_map(|trigger| match trigger {
                Trigger::Event(binding) => Some(Some(binding.event.text.as_str())),
                _ => None,
            })
            .collect();
        if events.is_empty() {
            events.push(None);
        }
        let group =
            events.iter().find_map(|event| group_of.get(event).copied()).unwrap_or(groups.len());
        group_of.extend(events.into_iter().map(|event| (event, group)));
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(edge);
    }
    groups
}

/// StateSmith tries `1. Ev` before `2. Ev`, and both before a plain `Ev`. An action with no guard
/// and no arrow runs and lets the next one be tried.
fn read_priorities(graph: &mut Graph, mut rivals: Vec<EdgeId>, notes: &mut Notes) {
    rivals.sort_by_key(|&edge| graph.edges[edge].words.priority.unwrap_or(u32::MAX));
    let (mut earlier_guards, mut earlier_effects) = (Vec::new(), Vec::new());
    let has_default = rivals.iter().any(|&id| {
        graph.edges[id].words.priority.is_none() && graph.edges[id].label.guard.is_none()
    });
    let last_numbered = rivals.iter().rposition(|&id| graph.edges[id].words.priority.is_some());
    let Some(last_numbered) = last_numbered.filter(|_| rivals.len() > 1) else { return };
    for (index, &id) in rivals.iter().enumerate() {
        let (edge, later) = (&graph.edges[id], &rivals[index + 1..]);
        let (span, own_guard) = (edge.span, guard(&edge.label).cloned());
        let is_action = edge.kind == ArrowKind::Internal && edge.label.guard.is_none();
        let later_guards: Vec<Expr> =
            later.iter().filter_map(|&each| guard(&graph.edges[each].label).cloned()).collect();
        let own_effect = edge.label.effect.clone().map(|effect| effect.body).unwrap_or_default();
        let edge = &mut graph.edges[id];
        if !is_else(&edge.label) {
            require(&mut edge.label, condition::not(condition::any(earlier_guards.clone(), span)));
        }
        let body = [&earlier_effects[..], &own_effect].concat();
        edge.label.effect = (!body.is_empty()).then_some(Behavior { body, span });
        if index > last_numbered {
            continue;
        }
        if is_action {
            earlier_effects.extend(own_effect);
            edge.removed = has_default || later_guards.len() < later.len();
            require(&mut edge.label, condition::not(condition::any(later_guards, span)));
        }
        earlier_guards.extend(own_guard);
        let words = edge.words.triggers.first().map(super::label::text_of);
        notes.assume_of(
            Reading::PRIORITY,
            &words.unwrap_or(drawing::Text::new(graph.describe(id), span)),
        );
    }
}
