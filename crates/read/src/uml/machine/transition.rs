//! Transitions, and what their ends stand for.

use super::Builder;
use super::vertex::is_deleted;
use crate::drawing::{Arrow, ArrowKind, Label, VertexId};
use crate::uml::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Source,
    Target,
}

impl End {
    fn feature(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Target => "target",
        }
    }

    /// The feature of a connection point reference that serves at this end.
    fn point_feature(self) -> &'static str {
        match self {
            Self::Source => "exit",
            Self::Target => "entry",
        }
    }
}

impl<'a> Builder<'a> {
    pub(super) fn add_transition(&mut self, node: Node<'a>) {
        if ["source", "target"].into_iter().filter_map(|end| node.get(end)).any(is_deleted) {
            return;
        }
        let subject = subject(node);
        self.constraints.extend(node.get("guard"));
        let redefined =
            node.get("redefinedTransition").and_then(|old| self.arrows.get(&old).copied());
        let old = redefined.map(|index| self.machine.arrows[index].clone());
        let kind = kind(node);
        let source = self.end(node, End::Source).or(old.as_ref().map(|old| old.source));
        let target = self.end(node, End::Target).or(old.as_ref().map(|old| old.target));
        let target = target.or(source.filter(|_| kind == ArrowKind::Internal));
        let (Some(source), Some(target)) = (source, target) else {
            let end = if source.is_none() { "source" } else { "target" };
            let why =
                node.why_missing(end).unwrap_or_else(|| format!("it has no {end} in this machine"));
            return self.labels.warn(
                node,
                &subject,
                format!("the transition `{subject}` is left out: {why}"),
            );
        };
        for habit in &node.data().habits {
            self.labels.assume(*habit, &subject, node);
        }
        let label = self.labels.label(node, &subject);
        let arrow = Arrow {
            source,
            target,
            kind,
            name: node
                .name()
                .filter(|_| !matches!(label, Label::Raw(_)))
                .map(|name| node.text(name)),
            label: inherit(old.map(|old| old.label).unwrap_or_default(), label),
            element: node.id().map(str::to_owned),
            span: node.span(),
        };
        let index = redefined.unwrap_or(self.machine.arrows.len());
        match redefined {
            Some(index) => self.machine.arrows[index] = arrow,
            None => self.machine.arrows.push(arrow),
        }
        self.arrows.insert(node, index);
    }

    fn end(&mut self, transition: Node<'a>, end: End) -> Option<VertexId> {
        let Some(node) = transition.get(end.feature()) else {
            // UML 1 keeps an internal transition in its state.
            let state = transition.owner().filter(|_| kind(transition) == ArrowKind::Internal)?;
            return self.vertices.get(&state).copied();
        };
        if let Some(vertex) = self.vertices.get(&node) {
            return Some(*vertex);
        }
        match node.class() {
            "ConnectionPointReference" => self.referenced_point(node, end),
            // UML 1's regions are states, and may end a transition.
            "Region" => self.vertices.get(&node.owner()?).copied(),
            _ => {
                let state = (*self.user_of.get(&node.machine()?)?)?;
                self.point_on(state, node, node)
            }
        }
    }

    /// The point that a reference stands for, or else the state that it lies on.
    fn referenced_point(&mut self, reference: Node<'a>, end: End) -> Option<VertexId> {
        let state = *self.vertices.get(&reference.owner()?)?;
        let Some(&submachine) = self.submachine_of.get(&state) else { return Some(state) };
        let name = self.machine.vertices[state].name.clone();
        let mut points = reference.all(end.point_feature());
        if points.is_empty() {
            let named = |point: &Node| point.name().is_some() && point.name() == reference.name();
            points.extend(submachine.all("connectionPoint").into_iter().find(named));
        }
        if points.len() > 1 {
            let message = format!(
                "a connection on `{name}` stands for several points; only the first is read"
            );
            self.labels.warn(reference, &name, message);
        }
        let point = points.first().and_then(|point| self.point_on(state, *point, reference));
        if point.is_none() {
            let message = format!(
                "a connection on `{name}` stands for no {} point, and is read as the state itself",
                end.point_feature()
            );
            self.labels.warn(reference, &name, message);
        }
        point.or(Some(state))
    }
}

fn kind(transition: Node) -> ArrowKind {
    match transition.value("kind").map(str::to_ascii_lowercase).as_deref() {
        Some("internal") => ArrowKind::Internal,
        Some("local") => ArrowKind::Local,
        _ => ArrowKind::External,
    }
}

fn subject(transition: Node) -> String {
    let [source, target] = ["source", "target"].map(|end| match transition.get(end) {
        Some(vertex) if vertex.is("Pseudostate") => {
            vertex.name().or(vertex.value("kind")).unwrap_or("initial")
        }
        Some(vertex) => vertex.name().unwrap_or(vertex.class()),
        None => "?",
    });
    format!("{source} -> {target}")
}

/// A redefinition adds triggers, and keeps the guard and the effect unless it gives new ones.
fn inherit(old: Label, new: Label) -> Label {
    match (old, new) {
        (old, Label::None) => old,
        (
            Label::Parts { mut triggers, guard, effects },
            Label::Parts { triggers: more, guard: new_guard, effects: new_effects },
        ) => {
            triggers.extend(more);
            let effects = if new_effects.is_empty() { effects } else { new_effects };
            Label::Parts { triggers, guard: new_guard.or(guard), effects }
        }
        (_, new) => new,
    }
}
