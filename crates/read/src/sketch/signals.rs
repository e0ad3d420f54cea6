//! Reading triggers, and declaring the signals that they name.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::Span;
use veristate_model::syntax::{Binding, Event, Item, Member, Name, Parameter, Trigger};

use super::environment::Open;
use super::graph::Graph;
use super::names::{self, Names};
use super::notes::Notes;
use super::{Part, attributes, label, scan};
use crate::drawing::{self, Text, not_understood};
use crate::vsm;

/// Fills in the triggers of every edge but its change and time events, and each `defer`.
pub(super) fn declare(
    graph: &mut Graph,
    parts: &[Part],
    items: &mut Vec<Item>,
    surroundings: &[Item],
    notes: &mut Notes,
) -> Open {
    let declared = items.iter().chain(surroundings).filter_map(|item| match item {
        Item::Signal(event) | Item::Operation(event) => {
            Some((event.name.text.clone(), event.parameters.len()))
        }
        _ => None,
    });
    let mut signals = Signals {
        declared: declared.collect(),
        parameters: used_parameters(graph, parts),
        taken: taken_names(graph, items, surroundings),
        given: FxHashMap::default(),
        items,
        open: Open::default(),
        notes,
    };
    for id in graph.edge_ids() {
        let edge = &mut graph.edges[id];
        for trigger in &edge.words.triggers {
            edge.label.triggers.extend(signals.trigger(trigger));
        }
    }
    for node in graph.node_ids() {
        let node = &mut graph.nodes[node];
        let texts = node.words.deferred.iter().map(label::text_of);
        let deferred: Vec<Name> = texts.map(|text| signals.named(&text).event).collect();
        node.written.members.extend((!deferred.is_empty()).then_some(Member::Defer(deferred)));
    }
    let open = signals.open;
    rename_machines(graph, items);
    open
}

/// The names of the top level, which a new signal must not have.
pub(super) fn taken_names(graph: &Graph, items: &[Item], surroundings: &[Item]) -> Names {
    let mut taken = Names::default();
    for name in items.iter().chain(surroundings).filter_map(names::declared_name) {
        taken.take(&name.text);
    }
    for &root in graph.roots.iter().skip(1) {
        taken.take(&graph.nodes[root].name);
    }
    taken
}

/// A machine whose title is also a signal's name, or another machine's, gives way.
fn rename_machines(graph: &mut Graph, items: &[Item]) {
    let mut taken = Names::default();
    for name in items.iter().filter_map(names::declared_name) {
        taken.take(&name.text);
    }
    for &root in &graph.roots {
        graph.nodes[root].name = taken.fresh(&graph.nodes[root].name);
    }
}

/// For each signal of a tool's file, its parameters of a finite type that some label names.
fn used_parameters(graph: &Graph, parts: &[Part]) -> FxHashMap<String, Vec<Parameter>> {
    let texts =
        graph.edges.values().flat_map(|edge| edge.words.guards.iter().chain(&edge.words.effects));
    let used: FxHashSet<&str> = texts.flat_map(|text| scan::words(&text.text)).collect();
    let parameter = |each: &drawing::Attribute| {
        let ty =
            attributes::finite_type(each).filter(|_| used.contains(each.name.text.as_str()))?;
        Some(Parameter { name: Name::new(&each.name.text, each.name.span), ty })
    };
    let signals = parts.iter().flat_map(|part| &part.machine.signals);
    signals
        .map(|signal| {
            (
                names::clean(&signal.name.text),
                signal.parameters.iter().filter_map(parameter).collect(),
            )
        })
        .collect()
}

struct Signals<'a> {
    /// How many parameters each event has that a comment or an importing file declares.
    declared: FxHashMap<String, usize>,
    parameters: FxHashMap<String, Vec<Parameter>>,
    taken: Names,
    /// The signal for each text.
    given: FxHashMap<String, String>,
    items: &'a mut Vec<Item>,
    open: Open,
    notes: &'a mut Notes,
}

impl Signals<'_> {
    fn trigger(&mut self, trigger: &drawing::Trigger) -> Vec<Trigger> {
        match trigger {
            drawing::Trigger::Named(text) => vec![Trigger::Event(self.named(text))],
            drawing::Trigger::Time(_) | drawing::Trigger::Change(_) => vec![],
            // The signals that the diagram names need not be all that there are.
            drawing::Trigger::Any(span) => {
                vec![
                    Trigger::Any(*span),
                    Trigger::Event(self.named(&Text::new("another event", *span))),
                ]
            }
        }
    }

    fn named(&mut self, text: &Text) -> Binding {
        let plain = text.text.strip_suffix("()").unwrap_or(&text.text);
        let quoted = plain.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        let name = names::clean(quoted.filter(|inside| !inside.contains('`')).unwrap_or(plain));
        let name = if name.is_empty() { "unnamed event".to_owned() } else { name };
        if self.declared.contains_key(&name) {
            return Binding::plain(Name::new(name, text.span));
        }
        if let Some(binding) = self.bound(text) {
            return binding;
        }
        let parameters = self.parameters.get(&name).cloned().unwrap_or_default();
        let bound =
            parameters.iter().map(|each| Some(Name::new(&each.name.text, text.span))).collect();
        let event = self.signal(name, parameters, text.span);
        self.open.drawn.insert(event.text.clone());
        Binding { event, parameters: bound }
    }

    /// `sig(a, b)`, where `sig` is declared.
    fn bound(&mut self, text: &Text) -> Option<Binding> {
        let event = text.text.split('(').next()?.trim().trim_matches('`');
        let &arity = self.declared.get(event)?;
        if let Ok([Trigger::Event(binding)]) = vsm::triggers(&text.text, text.span).as_deref()
            && binding.parameters.len() == arity
        {
            return Some(binding.clone());
        }
        let message =
            format!("`{}` does not fit the declaration of `{event}`", names::clean(&text.text));
        let hint =
            "it is read as another signal; give each parameter a name, and test it in a guard";
        self.notes.diagnostics.push(not_understood(text.span, message).with_hint(hint));
        None
    }

    fn signal(&mut self, text: String, parameters: Vec<Parameter>, span: Span) -> Name {
        let name = self.given.entry(text).or_insert_with_key(|text| {
            let name = self.taken.fresh(text);
            self.items.push(Item::Signal(Event {
                name: Name::new(&name, span),
                parameters,
                result: None,
            }));
            name
        });
        Name::new(&*name, span)
    }
}
