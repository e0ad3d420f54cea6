//! From drawn machines to a [`Graph`], with no reading taken.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;
use veristate_model::syntax::BehaviorKind;

use super::graph::{Action, Graph, NodeId, RegionId, StateWords};
use super::notes::Notes;
use super::{Part, names};
use crate::drawing::{self, Owner, Vertex, VertexId, VertexKind, not_understood};

/// One root for each part, in order. `name` is that of the first.
pub(super) fn graph(parts: &[Part], name: &str, is_exact: bool, notes: &mut Notes) -> Graph {
    static ANY_STATE: LazyLock<Regex> =
        LazyLock::new(|| super::scan::pattern(r"(?i)\b(any|all|every) (other )?states?\b"));
    let mut graph = Graph::default();
    let mut roots = FxHashMap::default();
    for (index, part) in parts.iter().enumerate() {
        let own = part.drawing.name.as_deref().map(names::clean).filter(|own| !own.is_empty());
        let name = if index == 0 { name } else { own.as_deref().unwrap_or("Submachine") };
        let root = graph.add_root(name, part.drawing.span);
        roots.extend(part.machine.element.as_deref().map(|element| (element, root)));
    }
    for (part, root) in parts.iter().zip(graph.roots.clone()) {
        let nodes = add_machine(&mut graph, root, part.machine, is_exact, notes);
        for (id, vertex) in part.machine.vertices.iter() {
            let Some(reference) = &vertex.submachine else { continue };
            graph.nodes[nodes[id]].submachine = roots.get(reference.text.as_str()).copied();
            if graph.nodes[nodes[id]].submachine.is_none() {
                let message = format!("the submachine of `{}` was not found", vertex.name);
                let hint = "the state is read as a simple one";
                notes.diagnostics.push(not_understood(reference.span, message).with_hint(hint));
            }
        }
        let mut texts = part.machine.notes.iter().map(|note| names::clean(&note.text.text));
        graph.tells_of_any_state |= texts.any(|text| ANY_STATE.is_match(&text));
    }
    graph
}

fn add_machine(
    graph: &mut Graph,
    root: NodeId,
    machine: &drawing::Machine,
    is_exact: bool,
    notes: &mut Notes,
) -> IdMap<VertexId, NodeId> {
    let nodes = machine.vertices.map(|vertex| add_vertex(graph, vertex, is_exact, notes));
    let regions: IdMap<drawing::RegionId, RegionId> =
        machine.regions.map(|region| graph.add_region(region.owner.map_or(root, |id| nodes[id])));
    for (id, region) in machine.regions.iter() {
        if graph.nodes[graph.regions[regions[id]].owner].regions.len() > 1 {
            let name = region.name.as_deref().map(names::clean);
            graph.regions[regions[id]].name = name.filter(|name| !name.is_empty());
        }
    }
    for (id, vertex) in machine.vertices.iter() {
        let is_point = matches!(vertex.kind, VertexKind::EntryPoint | VertexKind::ExitPoint);
        match vertex.owner {
            Owner::Region(region) if is_point => {
                graph.attach(nodes[id], graph.regions[regions[region]].owner);
            }
            Owner::Region(region) => graph.place(nodes[id], regions[region]),
            Owner::State(state) => graph.attach(nodes[id], nodes[state]),
            Owner::Machine => graph.attach(nodes[id], root),
        }
    }
    for arrow in &machine.arrows {
        let edge = graph.connect(nodes[arrow.source], nodes[arrow.target], arrow.span);
        graph.edges[edge].kind = arrow.kind;
        graph.edges[edge].drawn = arrow.label.clone();
    }
    nodes
}

fn add_vertex(graph: &mut Graph, vertex: &Vertex, is_exact: bool, notes: &mut Notes) -> NodeId {
    let id =
        graph.add_node(&names::clean(&vertex.name.replace("\\n", " ")), vertex.kind, vertex.span);
    let node = &mut graph.nodes[id];
    match &vertex.display {
        Some(caption) if is_exact => node.name.clone_from(caption),
        // A number says nothing, and a `$` marks a code generator's special box.
        Some(caption) if caption.starts_with('$') || node.key.chars().all(char::is_numeric) => {
            node.name = names::clean(caption);
        }
        Some(caption) if *caption != vertex.name => notes.remark(vertex.span, caption),
        _ => {}
    }
    let behaviors = [
        (BehaviorKind::Entry, &vertex.entry),
        (BehaviorKind::Exit, &vertex.exit),
        (BehaviorKind::Do, &vertex.activity),
    ];
    let actions = behaviors.into_iter().flat_map(|(kind, effects)| {
        effects.iter().map(move |effect| Action { kind, guard: None, effect: effect.clone() })
    });
    node.words = StateWords {
        descriptions: vertex.descriptions.clone(),
        actions: actions.collect(),
        deferred: vertex.deferred.clone(),
        invariants: vertex.invariant.iter().cloned().collect(),
    };
    id
}

/// Bytes that are no UTF-8 all decode alike, so that different names may have become one.
pub(super) fn warn_of_lost_letters(graph: &Graph, notes: &mut Notes) {
    let mut nodes = graph.nodes.values().filter(|node| node.parent.is_some());
    if let Some(node) = nodes.find(|node| node.key.contains(char::REPLACEMENT_CHARACTER)) {
        let message = "this name is not in UTF-8, so different names may be read as one";
        notes
            .diagnostics
            .push(not_understood(node.span, message).with_hint("save the file as UTF-8"));
    }
}
