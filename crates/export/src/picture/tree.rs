//! The machines, regions and vertices of a model as one tree of boxes, each with an id of its own.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::arena::IdMap;
use veristate_model::syntax::{File, Member, Name, Path, PseudostateKind};

use super::notation::{self, Kind, Notation};

veristate_model::id!(NodeId);

pub(super) struct Node<'a> {
    pub name: &'a Name,
    pub kind: Kind,
    /// Unique in the diagram.
    pub id: String,
    pub parent: Option<NodeId>,
    pub body: &'a [Member],
    /// One for each member of `body` that is a vertex or a region, in order.
    pub children: Vec<NodeId>,
    /// The machine that it extends or stands for.
    pub uses: Option<&'a Name>,
}

pub(super) struct Tree<'a> {
    pub nodes: IdMap<NodeId, Node<'a>>,
    pub machines: Vec<NodeId>,
    notation: Notation,
    /// The vertices of each name, in all machines.
    named: FxHashMap<&'a str, Vec<NodeId>>,
    /// The machines that are part of another.
    included: FxHashSet<&'a str>,
    /// The machines that have another as a part.
    including: FxHashSet<NodeId>,
}

impl<'a> Tree<'a> {
    pub fn new(file: &'a File, notation: Notation) -> Result<Self, String> {
        let (nodes, named, included, including) = Default::default();
        let mut tree = Self { nodes, machines: vec![], notation, named, included, including };
        for machine in file.machines() {
            let node = tree.add(
                &machine.name,
                Kind::Machine,
                None,
                &machine.body,
                machine.extends.as_ref(),
            );
            tree.machines.push(node);
        }
        if tree.machines.is_empty() {
            return Err("there is no machine to draw".to_owned());
        }
        let is_padded = |node: &&Node| node.name.text.trim() != node.name.text;
        if let Some(node) = tree.nodes.values().find(is_padded) {
            return Err(format!(
                "the name `{}` cannot be drawn, since it starts or ends with a space",
                node.name.text
            ));
        }
        tree.give_ids();
        Ok(tree)
    }

    fn add(
        &mut self,
        name: &'a Name,
        kind: Kind,
        parent: Option<NodeId>,
        body: &'a [Member],
        uses: Option<&'a Name>,
    ) -> NodeId {
        let node = self.nodes.push(Node {
            name,
            kind,
            id: String::new(),
            parent,
            body,
            children: vec![],
            uses,
        });
        if !matches!(kind, Kind::Machine | Kind::Region) {
            self.named.entry(&name.text).or_default().push(node);
        }
        if let Some(machine) = uses {
            self.included.insert(&machine.text);
            self.including.insert(self.machine_of(node));
        }
        for member in body {
            let (name, kind, body, uses) = match member {
                Member::State(it) => (
                    &it.name,
                    Kind::State,
                    &it.body[..],
                    it.submachine.as_ref().map(|it| &it.machine),
                ),
                Member::Region(it) => (&it.name, Kind::Region, &it.body[..], None),
                Member::Final(name) => (name, Kind::Final, &[][..], None),
                Member::Pseudostate(kind, name) => (name, Kind::Pseudostate(*kind), &[][..], None),
                _ => continue,
            };
            let child = self.add(name, kind, Some(node), body, uses);
            self.nodes[node].children.push(child);
        }
        node
    }

    /// A name serves as the id where it can, and the first to have it keeps it.
    fn give_ids(&mut self) {
        let mut taken: FxHashSet<String> = FxHashSet::default();
        let mut numbers: FxHashMap<String, usize> = FxHashMap::default();
        let has_title = self.title().is_some();
        for node in
            self.nodes.values_mut().filter(|node| !(has_title && node.kind == Kind::Machine))
        {
            if notation::is_id(&node.name.text) && taken.insert(node.name.text.clone()) {
                node.id.clone_from(&node.name.text);
            }
        }
        for node in self.nodes.values_mut().filter(|node| node.id.is_empty()) {
            let words = node.name.text.split(|each: char| !each.is_ascii_alphanumeric());
            let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
            let stem = if notation::is_id(&stem) { stem } else { format!("S{stem}") };
            let number = numbers.entry(stem.clone()).or_default();
            while node.id.is_empty() || !taken.insert(node.id.clone()) {
                *number += 1;
                node.id = if *number == 1 { stem.clone() } else { format!("{stem}_{number}") };
            }
        }
    }

    /// The name of the one machine, if it can be the diagram itself rather than a box in it.
    pub fn title(&self) -> Option<&'a str> {
        let [machine] = self.machines[..] else { return None };
        let Node { name, children, .. } = &self.nodes[machine];
        let is_free = children.iter().all(|&child| self.nodes[child].name.text != name.text);
        (notation::is_id(&name.text) && is_free && !children.is_empty()).then_some(&name.text)
    }

    /// `node`, its parent, and so on up to its machine.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&each| self.nodes[each].parent)
    }

    fn machine_of(&self, node: NodeId) -> NodeId {
        self.ancestry(node).last().unwrap_or(node)
    }

    /// The stereotype that `node` is drawn with, and whether that says all about its kind.
    pub fn stereotype(&self, node: NodeId) -> Option<(&'static str, bool)> {
        let Node { name, kind, id, parent, .. } = &self.nodes[node];
        let is_point = matches!(
            kind,
            Kind::Pseudostate(PseudostateKind::EntryPoint | PseudostateKind::ExitPoint)
        );
        let is_on_a_state = parent.is_some_and(|parent| self.nodes[parent].kind == Kind::State);
        let needs_caption = self.notation == Notation::Mermaid && *id != name.text;
        self.notation.stereotype(*kind).filter(|_| !needs_caption && (!is_point || is_on_a_state))
    }

    /// Whether `name` can mean more than one vertex within the machine of `block`.
    pub fn is_ambiguous(&self, name: &str, block: NodeId) -> bool {
        let machine = self.machine_of(block);
        let is_in_sight = |&&node: &&NodeId| {
            let other = self.machine_of(node);
            other == machine
                || self.including.contains(&machine)
                    && self.included.contains(&*self.nodes[other].name.text)
        };
        self.named.get(name).is_some_and(|nodes| nodes.iter().filter(is_in_sight).nth(1).is_some())
    }

    /// The vertex of its own machine that `path` names in `block`, where there is no doubt.
    pub fn resolve(&self, path: &Path, block: NodeId) -> Option<NodeId> {
        let (last, outer) = path.0.split_last()?;
        let fits = |&node: &NodeId| {
            self.machine_of(node) == self.machine_of(block) && self.has_tail(node, outer)
        };
        let found: Vec<NodeId> =
            self.named.get(&*last.text)?.iter().copied().filter(fits).collect();
        let is_only = !self.including.contains(&self.machine_of(block))
            || !self.is_ambiguous(&last.text, block);
        let is_here = |&&node: &&NodeId| self.nodes[node].parent == Some(block) && outer.is_empty();
        match found[..] {
            [only] if is_only => Some(only),
            _ => found.iter().find(is_here).copied(),
        }
    }

    /// Whether the path of `node` has `outer` just before its own name. Regions may be left out.
    fn has_tail(&self, node: NodeId, outer: &[Name]) -> bool {
        let mut around = self.ancestry(node).skip(1).map(|each| &self.nodes[each]);
        outer.iter().rev().all(|name| {
            let next = around.find(|each| each.name.text == name.text || each.kind != Kind::Region);
            next.is_some_and(|each| each.name.text == name.text)
        })
    }
}
