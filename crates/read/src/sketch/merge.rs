//! Merging what comments declare into what is drawn.
//!
//! A vertex, a region or a machine that a comment declares under the name of a drawn box is that
//! box, and gains what the comment says. Anything else is added.

use rustc_hash::FxHashMap;
use veristate_model::Diagnostic;
use veristate_model::syntax::{self, Item, Member, Name, PseudostateKind, Source};

use super::comments::Comments;
use super::graph::{Graph, NodeId, RegionId};
use super::notes::Notes;
use crate::drawing::VertexKind;

/// Returns the items that belong to no drawn machine.
pub(super) fn comments(
    graph: &mut Graph,
    root: NodeId,
    comments: Comments,
    notes: &mut Notes,
) -> Vec<Item> {
    let mut merger = Merger::new(graph, root, comments.exact);
    let mut items = Vec::new();
    for item in comments.items {
        match item {
            Item::Machine(machine) => items.extend(merger.machine(machine).map(Item::Machine)),
            Item::Import(import) => notes.diagnostics.push(
                Diagnostic::error(import.span, "a diagram cannot import another file")
                    .with_hint("write a `.vsm` file that imports both"),
            ),
            item => items.push(item),
        }
    }
    // In an exact diagram, a variable outside every `machine` is a shared one.
    let mut members = Vec::new();
    for member in comments.members {
        match member {
            Member::Variable(variable) if comments.exact => items.push(Item::Variable(variable)),
            Member::Function(function) if comments.exact => items.push(Item::Function(function)),
            member => members.push(member),
        }
    }
    if merger.has_boxes() && members.is_empty() && merger.graph.children(root).next().is_none() {
        merger.graph.roots.retain(|&each| each != root);
    }
    merger.block(root, None, members);
    for path in &comments.idle {
        match merger.find_or_report(&path.0, notes) {
            Some(state) if merger.graph.nodes[state].kind == VertexKind::State => {
                merger.graph.nodes[state].idle = true;
            }
            Some(_) => {
                let message = format!("`{path}` is not a state, so it cannot be idle");
                notes.diagnostics.push(Diagnostic::error(path.span(), message));
            }
            None => {}
        }
    }
    merger.mark_transitions();
    items
}

struct Merger<'a> {
    graph: &'a mut Graph,
    root: NodeId,
    is_exact: bool,
    /// Each vertex, under its name and under its key.
    named: FxHashMap<String, Vec<NodeId>>,
    /// Drawn vertices that no comment has declared yet, by parent and name.
    undeclared: FxHashMap<(NodeId, String), Vec<NodeId>>,
    /// The ends of the transitions in comments, each with whether it is a source.
    ends: Vec<(syntax::Path, bool)>,
}

impl<'a> Merger<'a> {
    fn new(graph: &'a mut Graph, root: NodeId, is_exact: bool) -> Self {
        let (named, undeclared) = (FxHashMap::default(), FxHashMap::default());
        let mut merger = Self { graph, root, is_exact, named, undeclared, ends: vec![] };
        for id in merger.graph.subtree(root) {
            let node = &merger.graph.nodes[id];
            let Some(parent) = node.parent else { continue };
            merger.undeclared.entry((parent, node.name.clone())).or_default().push(id);
            merger.named.entry(node.name.clone()).or_default().push(id);
            if node.key != node.name {
                merger.named.entry(node.key.clone()).or_default().push(id);
            }
        }
        merger
    }

    /// The vertices that `path` may name.
    fn find(&self, path: &[Name]) -> Vec<NodeId> {
        let Some((last, outer)) = path.split_last() else { return Vec::new() };
        let fits = |node: NodeId| {
            let mut around =
                self.graph.ancestry(node).skip(1).map(|each| &self.graph.nodes[each].name);
            !self.graph.nodes[node].removed
                && outer.iter().rev().all(|name| around.any(|each| *each == name.text))
        };
        self.named
            .get(&last.text)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&node| fits(node))
            .collect()
    }

    fn find_or_report(&self, path: &[Name], notes: &mut Notes) -> Option<NodeId> {
        let (found, path) = (self.find(path), syntax::Path(path.to_vec()));
        let (message, hint) = match found[..] {
            [only] => return Some(only),
            [] => {
                (format!("the diagram has no state `{path}`"), "use the name that its arrows use")
            }
            _ => (format!("`{path}` could be any of several states"), "write `Outer.Inner`"),
        };
        notes.diagnostics.push(Diagnostic::error(path.span(), message).with_hint(hint));
        None
    }

    /// The drawn child of `state` that is called `name`, the first time that it is asked for.
    fn claim(&mut self, state: NodeId, region: Option<RegionId>, name: &str) -> Option<NodeId> {
        let nodes = &self.graph.nodes;
        let candidates = self.undeclared.get_mut(&(state, name.to_owned()))?;
        let fits = |&node: &NodeId| {
            !nodes[node].removed && region.is_none_or(|it| nodes[node].region == Some(it))
        };
        Some(candidates.remove(candidates.iter().position(fits)?))
    }

    /// Gives the machine back if it is not drawn.
    fn machine(&mut self, machine: syntax::Machine) -> Option<syntax::Machine> {
        let boxed =
            self.is_exact.then(|| self.claim(self.root, None, &machine.name.text)).flatten();
        let root = match boxed {
            Some(root) => {
                (self.graph.nodes[root].parent, self.graph.nodes[root].region) = (None, None);
                self.graph.roots.push(root);
                root
            }
            None if self.graph.nodes[self.root].name == machine.name.text && !self.has_boxes() => {
                self.root
            }
            None => return Some(machine),
        };
        self.graph.nodes[root].written.parameters = machine.parameters;
        self.graph.nodes[root].written.extends = machine.extends;
        self.block(root, None, machine.body);
        None
    }

    fn has_boxes(&self) -> bool {
        self.is_exact && self.graph.roots.len() > 1
    }

    /// Merges the body of `state`, or of one of its regions.
    fn block(&mut self, state: NodeId, region: Option<RegionId>, members: Vec<Member>) {
        let mut regions_seen = 0;
        for member in members {
            match member {
                Member::State(declared) => {
                    let id = self.vertex(state, region, &declared.name, VertexKind::State);
                    self.graph.nodes[id].idle |= declared.idle;
                    let written = &mut self.graph.nodes[id].written;
                    written.submachine = declared.submachine.or(written.submachine.take());
                    self.block(id, None, declared.body);
                }
                Member::Final(name) => {
                    self.vertex(state, region, &name, VertexKind::Final);
                }
                Member::Pseudostate(kind, name) => {
                    self.vertex(state, region, &name, drawn_kind(kind));
                }
                Member::Region(declared) if region.is_none() => {
                    let region = self.region(state, regions_seen, &declared.name);
                    regions_seen += 1;
                    self.block(state, Some(region), declared.body);
                }
                member => {
                    if let Member::Transition(transition) = &member {
                        self.note_ends(transition);
                    }
                    match region {
                        Some(region) => self.graph.regions[region].members.push(member),
                        None => self.graph.nodes[state].written.members.push(member),
                    }
                }
            }
        }
    }

    fn vertex(
        &mut self,
        state: NodeId,
        region: Option<RegionId>,
        name: &Name,
        kind: VertexKind,
    ) -> NodeId {
        let is_point = matches!(kind, VertexKind::EntryPoint | VertexKind::ExitPoint);
        let drawn = self.claim(state, region.filter(|_| !is_point), &name.text);
        let id = drawn.or_else(|| self.drawn_otherwise(state, region, name, kind)).unwrap_or_else(
            || {
                let region =
                    (!is_point).then(|| region.unwrap_or_else(|| self.graph.first_region(state)));
                let id = self.graph.add_node(&name.text, kind, name.span);
                match region {
                    Some(region) => self.graph.place(id, region),
                    None => self.graph.attach(id, state),
                }
                self.named.entry(name.text.clone()).or_default().push(id);
                id
            },
        );
        let node = &mut self.graph.nodes[id];
        node.kind = kind;
        if let Some(parent) = node.parent.filter(|_| is_point && node.region.is_some()) {
            self.graph.attach(id, parent);
        }
        id
    }

    /// The region's final state that has no name, or in a sketch a vertex anywhere of that name.
    fn drawn_otherwise(
        &mut self,
        state: NodeId,
        region: Option<RegionId>,
        name: &Name,
        kind: VertexKind,
    ) -> Option<NodeId> {
        if let (false, &[only]) = (self.is_exact, &self.find(std::slice::from_ref(name))[..]) {
            return Some(only);
        }
        let region = region.or(self.graph.nodes[state].regions.first().copied());
        let region = region.filter(|_| kind == VertexKind::Final)?;
        let unnamed =
            self.graph.finals_in(region).find(|&node| self.graph.nodes[node].name.is_empty())?;
        self.graph.nodes[unnamed].name.clone_from(&name.text);
        self.named.entry(name.text.clone()).or_default().push(unnamed);
        Some(unnamed)
    }

    /// The box that is called `name` becomes a region; else the region at `index` gets the name.
    fn region(&mut self, state: NodeId, index: usize, name: &Name) -> RegionId {
        let region = match self.is_exact.then(|| self.claim(state, None, &name.text)).flatten() {
            Some(boxed) => self.open_box(state, boxed),
            None => {
                let regions = &self.graph.nodes[state].regions;
                let own = |&&region: &&RegionId| {
                    self.graph.regions[region].name.as_ref() == Some(&name.text)
                };
                let unnamed = |&&region: &&RegionId| self.graph.regions[region].name.is_none();
                let known = regions.iter().find(own).filter(|_| !self.is_exact);
                let found = known.or(regions.get(index).filter(unnamed)).copied();
                found.unwrap_or_else(|| self.graph.add_region(state))
            }
        };
        self.graph.regions[region].name = Some(name.text.clone());
        region
    }

    fn open_box(&mut self, state: NodeId, boxed: NodeId) -> RegionId {
        let region = self.graph.add_region(state);
        for child in self.graph.children(boxed).collect::<Vec<_>>() {
            self.graph.place(child, region);
            let name = self.graph.nodes[child].name.clone();
            self.undeclared.entry((state, name)).or_default().push(child);
        }
        self.graph.remove(boxed);
        region
    }

    fn note_ends(&mut self, transition: &syntax::Transition) {
        if let Source::Vertices(sources) = &transition.source {
            self.ends.extend(sources.iter().map(|path| (path.clone(), true)));
        }
        self.ends.extend(transition.targets.iter().map(|path| (path.clone(), false)));
    }

    fn mark_transitions(&mut self) {
        for (path, is_source) in std::mem::take(&mut self.ends) {
            for node in self.find(&path.0) {
                let written = &mut self.graph.nodes[node].written;
                *(if is_source { &mut written.is_left } else { &mut written.is_entered }) = true;
            }
        }
    }
}

fn drawn_kind(kind: PseudostateKind) -> VertexKind {
    let found = super::emit::PSEUDOSTATES.iter().find(|(_, each)| *each == kind);
    found.map_or(VertexKind::Initial, |&(drawn, _)| drawn)
}
