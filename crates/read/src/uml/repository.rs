//! The elements of one or more files, as a forest with references by id.
//!
//! An element has a class (`State`) and plays a role in its owner (`subvertex`). Tools disagree on
//! whether a feature is owned, referred to or written as text, so [`Node`] looks in all three places.
//! Owners form no cycle, and no element lies deeper than [`MAX_DEPTH`].

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use veristate_model::Span;
use veristate_model::arena::IdMap;

use super::Habit;
use crate::drawing::Text;

/// The deepest that elements may nest. A state and its region take two levels.
pub(crate) const MAX_DEPTH: usize = 256;

veristate_model::id!(
    /// An element of a [`Repository`].
    ElementId
);

/// One file, or one archive, within which ids are unique.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope(pub usize);

impl Scope {
    /// The file being checked.
    pub const MAIN: Self = Self(0);
}

#[derive(Debug)]
pub(crate) struct Element {
    pub class: String,
    pub role: String,
    /// Features written as text, references among them. A feature may repeat.
    pub values: Vec<(String, String)>,
    pub habits: Vec<Habit>,
    /// It stands for something that the tool leaves out, so it does not count as drawn.
    pub implied: bool,
    /// References that the reader made. They hide values of the same feature.
    links: Vec<(&'static str, ElementId)>,
    id: Option<String>,
    span: Span,
    scope: Scope,
    owner: Option<ElementId>,
    children: Vec<ElementId>,
}

#[derive(Debug, Default)]
pub(crate) struct Repository {
    elements: IdMap<ElementId, Element>,
    ids: FxHashMap<Scope, FxHashMap<String, ElementId>>,
    /// What became of each file that a scope names: its scope, or why it was not read.
    pub files: FxHashMap<(Scope, String), Result<Scope, String>>,
}

impl Repository {
    /// A new element that nothing owns.
    pub fn add_root(&mut self, scope: Scope, class: &str, span: Span) -> ElementId {
        self.elements.push(Element {
            class: class.to_owned(),
            role: String::new(),
            values: Vec::new(),
            habits: Vec::new(),
            implied: false,
            links: Vec::new(),
            id: None,
            span,
            scope,
            owner: None,
            children: Vec::new(),
        })
    }

    pub fn add(&mut self, owner: ElementId, role: &str, class: &str, span: Span) -> ElementId {
        let element = self.add_root(self.elements[owner].scope, class, span);
        self.elements[element].role = role.to_owned();
        self.elements[element].owner = Some(owner);
        self.elements[owner].children.push(element);
        element
    }

    /// Gives an element the tool's id. Where ids repeat, references lead to the first.
    pub fn identify(&mut self, element: ElementId, id: &str) {
        self.elements[element].id = Some(id.to_owned());
        let ids = self.ids.entry(self.elements[element].scope).or_default();
        ids.entry(id.to_owned()).or_insert(element);
    }

    pub fn edit(&mut self, element: ElementId) -> &mut Element {
        &mut self.elements[element]
    }

    pub fn push_value(&mut self, element: ElementId, feature: &str, value: &str) {
        self.elements[element].values.push((feature.to_owned(), value.to_owned()));
    }

    /// Replaces whatever text the feature had.
    pub fn set_value(&mut self, element: ElementId, feature: &str, value: &str) {
        self.elements[element].values.retain(|(name, _)| name != feature);
        self.push_value(element, feature, value);
    }

    pub fn link(&mut self, element: ElementId, feature: &'static str, target: ElementId) {
        self.elements[element].links.push((feature, target));
    }

    /// Gives each element its new owner, unless that would make a cycle or lead too deep.
    pub fn reown(&mut self, moves: impl IntoIterator<Item = (ElementId, ElementId)>) {
        let before = self.elements.map(|element| element.owner);
        for (element, owner) in moves {
            self.elements[element].owner = Some(owner);
        }
        let too_deep = |node: Node| node.owners().nth(MAX_DEPTH).is_some();
        if self.nodes().any(too_deep) {
            for (element, owner) in before.iter() {
                self.elements[element].owner = *owner;
            }
        }
        self.elements.values_mut().for_each(|element| element.children.clear());
        for element in self.elements.ids() {
            if let Some(owner) = self.elements[element].owner {
                self.elements[owner].children.push(element);
            }
        }
    }

    pub fn node(&self, element: ElementId) -> Node<'_> {
        Node { repository: self, element }
    }

    /// Every element, in the order of the files.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.elements.ids().map(|element| self.node(element))
    }

    /// The element that `id` or `file#id` means within `scope`.
    fn resolve(&self, scope: Scope, reference: &str) -> Option<Node<'_>> {
        let find = |scope, id| self.ids.get(&scope)?.get(id).map(|element| self.node(*element));
        find(scope, reference).or_else(|| match reference.split_once('#')? {
            ("", id) => find(scope, id),
            (file, id) => find(*self.files.get(&(scope, file.to_owned()))?.as_ref().ok()?, id),
        })
    }
}

/// An element, and the way to those around it.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    repository: &'a Repository,
    pub element: ElementId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.element == other.element
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.element.hash(state);
    }
}

impl<'a> Node<'a> {
    pub fn data(self) -> &'a Element {
        &self.repository.elements[self.element]
    }

    pub fn class(self) -> &'a str {
        &self.data().class
    }

    pub fn role(self) -> &'a str {
        &self.data().role
    }

    pub fn id(self) -> Option<&'a str> {
        self.data().id.as_deref()
    }

    pub fn span(self) -> Span {
        self.data().span
    }

    pub fn scope(self) -> Scope {
        self.data().scope
    }

    pub fn is(self, class: &str) -> bool {
        self.class() == class
    }

    pub fn is_machine(self) -> bool {
        matches!(self.class(), "StateMachine" | "ProtocolStateMachine")
    }

    pub fn is_vertex(self) -> bool {
        matches!(self.class(), "State" | "FinalState" | "Pseudostate") || self.role() == "subvertex"
    }

    pub fn is_transition(self) -> bool {
        matches!(self.class(), "Transition" | "ProtocolTransition")
    }

    /// Whether what it holds is part of the machine around it.
    pub fn holds_parts(self) -> bool {
        self.is("Region") || self.is_vertex() || self.is_transition()
    }

    pub fn is_foreign(self) -> bool {
        self.scope() != Scope::MAIN
    }

    pub fn name(self) -> Option<&'a str> {
        self.value("name")
    }

    /// `text`, placed at this element.
    pub fn text(self, text: impl Into<String>) -> Text {
        Text::new(text, self.span())
    }

    /// The feature's texts, trimmed, but for empty ones.
    pub fn values(self, feature: &'a str) -> impl Iterator<Item = &'a str> {
        let named = self.data().values.iter().filter(move |(name, _)| name == feature);
        named.map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
    }

    pub fn value(self, feature: &'a str) -> Option<&'a str> {
        self.values(feature).next()
    }

    pub fn owner(self) -> Option<Self> {
        self.data().owner.map(|owner| self.repository.node(owner))
    }

    /// From its owner outwards.
    pub fn owners(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.owner(), |node| node.owner())
    }

    /// The innermost machine that holds it.
    pub fn machine(self) -> Option<Self> {
        self.owners().find(|owner| owner.is_machine())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.data().children.iter().map(move |child| self.repository.node(*child))
    }

    pub fn children_of_class(self, class: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(class))
    }

    /// What it holds at any depth, in the file's order, not looking into those that `stop` picks.
    pub fn descendants(self, stop: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut pending = vec![self.children()];
        std::iter::from_fn(move || {
            loop {
                let Some(node) = pending.last_mut()?.next() else {
                    pending.pop();
                    continue;
                };
                pending.extend((!stop(node)).then(|| node.children()));
                return Some(node);
            }
        })
    }

    /// The elements that are the feature's value: those it owns, else those it refers to.
    pub fn all(self, feature: &'a str) -> Vec<Self> {
        let links = self.data().links.iter().filter(|(name, _)| *name == feature);
        let mut found: Vec<Self> = links.map(|(_, target)| self.repository.node(*target)).collect();
        if found.is_empty() {
            found.extend(self.children().filter(|child| child.role() == feature));
        }
        if found.is_empty() {
            for value in self.values(feature) {
                match self.resolve(value) {
                    Some(node) => found.push(node),
                    None => {
                        found.extend(value.split_whitespace().filter_map(|id| self.resolve(id)))
                    }
                }
            }
        }
        found
    }

    pub fn get(self, feature: &'a str) -> Option<Self> {
        self.all(feature).first().copied()
    }

    pub fn resolve(self, reference: &str) -> Option<Self> {
        self.repository.resolve(self.scope(), reference)
    }

    /// If the feature refers to nothing that was read, why, as the end of a sentence.
    pub fn why_missing(self, feature: &'a str) -> Option<String> {
        let reference = self.value(feature).filter(|_| self.get(feature).is_none())?;
        let Some((file, id)) = reference.split_once('#').filter(|(file, _)| !file.is_empty())
        else {
            return Some(format!("no element has the id `{reference}`"));
        };
        Some(match self.repository.files.get(&(self.scope(), file.to_owned())) {
            Some(Err(reason)) => format!("cannot read `{file}`: {reason}"),
            _ => format!("`{file}` has no element with the id `{id}`"),
        })
    }

    /// The name of what the feature refers to. For an element of a file that was not read, that is
    /// the name that the reference gives, or else its id, which in a library is the name.
    pub fn name_of(self, feature: &'a str) -> Option<&'a str> {
        if let Some(target) = self.get(feature) {
            return target.name();
        }
        let given =
            self.data().values.iter().find(|(name, _)| name.strip_suffix(".name") == Some(feature));
        given
            .map(|(_, name)| name.as_str())
            .or_else(|| Some(self.value(feature)?.rsplit_once('#')?.1))
    }
}
