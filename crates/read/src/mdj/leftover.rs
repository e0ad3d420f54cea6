//! Vertices that were deleted from a diagram, which StarUML keeps in the model.

use rustc_hash::FxHashSet;

use super::Object;
use crate::uml::{ElementId, Habit, Node, Repository};

/// Marks each vertex that no diagram shows and that lacks a way in or out, in a machine that is
/// otherwise drawn. One with both may be hidden on purpose, and stays.
pub(super) fn mark(views: &[&Object], root: ElementId, repository: &mut Repository) {
    let shown: FxHashSet<Node> =
        views.iter().filter_map(|view| super::model(view, repository.node(root))).collect();
    let drawn: FxHashSet<Node> = shown
        .iter()
        .filter(|node| node.is_vertex())
        .filter_map(|vertex| vertex.machine())
        .collect();
    let ends = |end| -> FxHashSet<Node> {
        repository
            .nodes()
            .filter(|node| node.is_transition())
            .filter_map(|node| node.get(end))
            .collect()
    };
    let (left, entered) = (ends("source"), ends("target"));
    let is_whole = |vertex: &Node| {
        let kind = vertex.value("kind").unwrap_or("initial");
        let starts = vertex.is("Pseudostate") && matches!(kind, "initial" | "entryPoint");
        let stops = vertex.is("FinalState") || kind == "terminate" || kind.ends_with("History");
        (starts || entered.contains(vertex)) && (stops || left.contains(vertex))
    };
    let leftovers: Vec<ElementId> = repository
        .nodes()
        .filter(|node| node.is_vertex() && !shown.contains(node) && !is_whole(node))
        .filter(|vertex| vertex.machine().is_some_and(|machine| drawn.contains(&machine)))
        .filter(|vertex| !vertex.descendants(|_| false).any(Node::is_vertex))
        .map(|vertex| vertex.element)
        .collect();
    for vertex in leftovers {
        repository.edit(vertex).habits.push(Habit::NotInDiagram);
    }
}
