//! Arrows out of one state that share a trigger.

use rustc_hash::FxHashMap;
use veristate_model::syntax::{Behavior, Expr, Trigger};

use super::branches::{guard, is_else, pool_prose, require, set_guard};
use super::graph::{EdgeId, Graph, NodeId};
use super::notes::{Notes, Reading};
use super::{condition, exclusion, timers};
use crate::drawing::{self, ArrowKind, VertexKind};

/// Reads `[else]` and numbered labels among the arrows out of a state that share a trigger.
pub(super) fn read(graph: &mut Graph, notes: &mut Notes) {
    for state in graph.of_kind(|kind| kind == VertexKind::State) {
        for rivals in by_trigger(graph, state) {
            // Arrows with no trigger each get a signal of their own, and so a step of their own.
            if !graph.edges[rivals[0]].label.triggers.is_empty() {
                pool_prose(graph, &rivals, notes);
                exclusion::keep_apart(graph, &rivals);
            }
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
                Trigger::After(_) => Some(timers::first_of(graph, edge)),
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
