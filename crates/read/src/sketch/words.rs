//! Tells every label and description of a graph into its parts, in the light of the whole diagram.

use rustc_hash::FxHashSet;

use super::description::{self, Line};
use super::graph::{EdgeId, Graph, LabelWords, NodeId};
use super::notes::{Notes, Reading};
use super::{label, names};
use crate::drawing::{ArrowKind, Label, Text, VertexKind};

/// Returns how many internal transitions the descriptions held.
pub(super) fn read(graph: &mut Graph, is_sketch: bool, notes: &mut Notes) -> usize {
    for edge in graph.edge_ids() {
        let edge = &mut graph.edges[edge];
        edge.words = match &edge.drawn {
            Label::None => LabelWords::default(),
            Label::Raw(text) => label::split(text),
            Label::Parts { triggers, guard, effects } => LabelWords {
                priority: None,
                triggers: triggers.clone(),
                guards: guard
                    .iter()
                    .map(unbracketed)
                    .filter(|each| !each.text.is_empty())
                    .collect(),
                effects: effects.clone(),
            },
        };
    }
    read_either_trigger(graph, notes);
    let internal = read_descriptions(graph, notes);
    if is_sketch {
        graph.edge_ids().into_iter().for_each(|edge| read_segment(graph, edge, notes));
    }
    internal
}

fn unbracketed(guard: &Text) -> Text {
    let guard = guard.after(0);
    guard.inside('[', ']').unwrap_or(guard)
}

fn trigger_names(words: &LabelWords) -> impl Iterator<Item = String> {
    words.triggers.iter().map(|trigger| names::clean(&label::text_of(trigger).text))
}

/// `ACK/NACK` is two triggers if `NACK` alone labels another arrow, though none out of this state.
fn read_either_trigger(graph: &mut Graph, notes: &mut Notes) {
    let (mut alone, mut answered) = (FxHashSet::default(), FxHashSet::default());
    for edge in graph.edges.values().filter(|edge| !edge.removed) {
        answered.extend(trigger_names(&edge.words).map(|name| (edge.source, name)));
        alone.extend(trigger_names(&edge.words).filter(|_| edge.words.effects.is_empty()));
    }
    for edge in graph.edges.values_mut().filter(|edge| !edge.removed) {
        let (Label::Raw(text), [_], [second]) =
            (&edge.drawn, &edge.words.triggers[..], &edge.words.effects[..])
        else {
            continue;
        };
        let is_tight = !text.text.contains(' ');
        let are_calls = text.text.matches("()").count() == 2;
        if (is_tight || are_calls)
            && alone.contains(&second.text)
            && answered.insert((edge.source, second.text.clone()))
        {
            notes.assume_of(Reading::EITHER_TRIGGER, text);
            edge.words.triggers.extend(label::triggers(second));
            edge.words.effects.clear();
        }
    }
}

fn read_descriptions(graph: &mut Graph, notes: &mut Notes) -> usize {
    let mut lines: Vec<(NodeId, Text, Line)> = Vec::new();
    for id in graph.node_ids() {
        let node = &graph.nodes[id];
        for text in node.words.descriptions.iter().flat_map(description::items) {
            let line =
                if node.kind == VertexKind::State { description::read(&text) } else { Line::Prose };
            lines.push((id, text, line));
        }
    }
    let on_arrows: FxHashSet<String> =
        graph.edges.values().flat_map(|edge| trigger_names(&edge.words)).collect();
    let boxes_hold_behaviors =
        lines.iter().any(|(.., line)| matches!(line, Line::Action(_) | Line::Internal(_)));
    let mut internal = 0;
    for (state, text, line) in lines {
        let own = &mut graph.nodes[state].words;
        let words = match line {
            Line::Action(action) => {
                own.actions.push(action);
                continue;
            }
            Line::Defer(triggers) => {
                own.deferred.extend(triggers);
                continue;
            }
            Line::Invariant(condition) => {
                own.invariants.push(condition);
                continue;
            }
            Line::Internal(words) => words,
            Line::Slashed(words)
                if boxes_hold_behaviors
                    || trigger_names(&words).any(|name| on_arrows.contains(&name)) =>
            {
                notes.assume_of(Reading::INTERNAL, &text);
                words
            }
            Line::Slashed(_) | Line::Prose => {
                notes.remark(graph.nodes[state].span, &text.text);
                continue;
            }
        };
        let edge = graph.connect(state, state, text.span);
        graph.edges[edge].kind = ArrowKind::Internal;
        graph.edges[edge].words = words;
        internal += 1;
    }
    internal
}

/// A pseudostate waits for no event, so what looks like a trigger out of one is something else.
fn read_segment(graph: &mut Graph, id: EdgeId, notes: &mut Notes) {
    let edge = &graph.edges[id];
    let Some(first) = edge.words.triggers.first().map(label::text_of) else { return };
    let all = Text::new(trigger_names(&edge.words).collect::<Vec<_>>().join(", "), first.span);
    let bare = if edge.words.triggers.len() == 1 { first } else { all };
    let is_typed = matches!(edge.drawn, Label::Raw(_));
    match graph.nodes[edge.source].kind {
        VertexKind::State | VertexKind::Final | VertexKind::Terminate => return,
        // Whoever picked an event for such a segment in a tool meant it as one.
        VertexKind::EntryPoint | VertexKind::ExitPoint if !is_typed => return,
        VertexKind::Choice | VertexKind::Junction | VertexKind::Fork
            if edge.words.guards.is_empty() =>
        {
            notes.assume_of(Reading::BARE_GUARD, &bare);
            graph.edges[id].words.guards.push(bare);
        }
        kind => {
            let is_start = kind == VertexKind::Initial;
            notes.assume_of(
                if is_start { Reading::WAYS_TO_START } else { Reading::SEGMENT_LABEL },
                &bare,
            );
            notes.remark(edge.span, &bare.text);
        }
    }
    graph.edges[id].words.triggers.clear();
}
