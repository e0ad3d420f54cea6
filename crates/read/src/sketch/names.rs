//! Names for what the author left unnamed or named twice.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::syntax::{Item, Name};

use super::graph::Graph;
use crate::drawing::VertexKind;

/// Text as a name: line breaks and runs of spaces do not count, and a backtick cannot be in one.
pub(super) fn clean(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "'")
}

pub(super) fn declared_name(item: &Item) -> Option<&Name> {
    match item {
        Item::Constant(name, _)
        | Item::Type(name, _)
        | Item::Enum(name, _)
        | Item::Scenario(name, _) => Some(name),
        Item::Signal(event) | Item::Operation(event) => Some(&event.name),
        Item::Variable(variable) => Some(&variable.name),
        Item::Function(function) => Some(&function.name),
        Item::Machine(machine) => Some(&machine.name),
        Item::Object(object) => Some(&object.name),
        Item::Environment(_) | Item::Check(_) | Item::Option(..) | Item::Import(_) => None,
    }
}

/// The names of one scope.
#[derive(Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    next_number: FxHashMap<String, usize>,
}

impl Names {
    /// Whether `name` was still free.
    pub fn take(&mut self, name: &str) -> bool {
        self.taken.insert(name.to_owned())
    }

    /// `wanted`, with a number if it is taken.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.take(&name) {
            let number = self.next_number.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}

/// Gives each vertex, and each of several regions, a name that no sibling has.
pub(super) fn make_unique(graph: &mut Graph) {
    complete(graph, true);
}

/// Names what has no name, and leaves a name that is used twice for the checker to find.
pub(super) fn fill_in(graph: &mut Graph) {
    complete(graph, false);
}

fn complete(graph: &mut Graph, rename: bool) {
    for state in graph.node_ids() {
        let mut names = Names::default();
        let mut children: Vec<_> = graph.children(state).collect();
        children.retain(|&child| graph.nodes[child].kind != VertexKind::Initial);
        // A state keeps its name rather than a pseudostate.
        children.sort_by_key(|&child| graph.nodes[child].kind != VertexKind::State);
        children.retain(|&child| {
            let name = &graph.nodes[child].name;
            name.is_empty() || (!names.take(name) && rename)
        });
        for child in children {
            let node = &mut graph.nodes[child];
            node.name =
                names.fresh(if node.name.is_empty() { usual(node.kind) } else { &node.name });
        }
        let mut regions = graph.nodes[state].regions.clone();
        // An empty region that no comment declares is only what is left of a drawing.
        regions.retain(|&id| {
            let region = &graph.regions[id];
            graph.nodes_in(id).next().is_some()
                || !region.members.is_empty()
                || !rename && region.name.is_some()
        });
        graph.nodes[state].regions.clone_from(&regions);
        for (index, &region) in regions.iter().enumerate() {
            let name = &mut graph.regions[region].name;
            match name {
                Some(own) if rename => *own = names.fresh(own),
                None if regions.len() > 1 => {
                    *name = Some(names.fresh(&format!("Region{}", index + 1)))
                }
                _ => {}
            }
        }
    }
}

fn usual(kind: VertexKind) -> &'static str {
    match kind {
        VertexKind::State => "Unnamed",
        VertexKind::Final => "Final",
        VertexKind::Initial => "Initial",
        VertexKind::Choice => "Choice",
        VertexKind::Junction => "Junction",
        VertexKind::Fork => "Fork",
        VertexKind::Join => "Join",
        VertexKind::ShallowHistory => "History",
        VertexKind::DeepHistory => "DeepHistory",
        VertexKind::EntryPoint => "Entry",
        VertexKind::ExitPoint => "Exit",
        VertexKind::Terminate => "Terminate",
    }
}
