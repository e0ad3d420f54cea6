//! The vertices, regions and transitions of each object, and how they nest.

use super::{
    Behavior, CheckedModel, EventId, Expr, Interval, ObjectId, RegionId, TransitionId, VertexId,
};
use crate::Span;
pub use crate::syntax::PseudostateKind;

#[derive(Clone, Debug)]
pub struct Vertex {
    pub object: ObjectId,
    /// The root has its machine's name, and an initial pseudostate is `initial`.
    pub name: String,
    pub kind: VertexKind,
    /// The state around it, or the state whose connection point it is. `None` for a root.
    pub parent: Option<VertexId>,
    /// `None` for a root and for a connection point.
    pub container: Option<RegionId>,
    /// Ascending. A state's internal transitions are among them.
    pub outgoing: Vec<TransitionId>,
    /// Ascending. Internal transitions are not among them.
    pub incoming: Vec<TransitionId>,
    /// The dotted path as drawn, from the machine that declares it and without regions:
    /// `Door.Jammed`. All copies of one drawn vertex have the same subject and span.
    pub subject: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum VertexKind {
    State(Box<State>),
    Final,
    Pseudostate(PseudostateKind),
}

/// A simple, composite or expanded submachine state, or a root. A root has no behaviours.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub regions: Vec<RegionId>,
    pub connection_points: Vec<VertexId>,
    pub entry: StateBehavior,
    pub exit: StateBehavior,
    pub do_activity: StateBehavior,
    /// Sorted.
    pub deferred: Vec<EventId>,
    pub invariants: Vec<Invariant>,
    /// Marked `idle` itself; the states inside it are not marked on that account.
    pub idle: bool,
}

/// An entry, exit or do behaviour, in its plain form and its forms for one event.
#[derive(Clone, Debug, Default)]
pub struct StateBehavior {
    pub plain: Option<Behavior>,
    pub by_event: Vec<(EventId, Behavior)>,
}

impl StateBehavior {
    /// The form that runs in a step that dispatches `event`, or no event.
    pub fn for_event(&self, event: Option<EventId>) -> Option<&Behavior> {
        let special = self.by_event.iter().find(|(each, _)| Some(*each) == event);
        special.map(|(_, behavior)| behavior).or(self.plain.as_ref())
    }

    pub fn forms(&self) -> impl Iterator<Item = &Behavior> {
        self.plain.iter().chain(self.by_event.iter().map(|(_, behavior)| behavior))
    }

    pub fn is_empty(&self) -> bool {
        self.forms().next().is_none()
    }
}

#[derive(Clone, Debug)]
pub struct Invariant {
    pub condition: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Region {
    /// `None` for the one region that vertices directly in a body form.
    pub name: Option<String>,
    pub state: VertexId,
    /// Ascending; pseudostates too.
    pub vertices: Vec<VertexId>,
    /// The transition out of its initial pseudostate.
    pub initial: Option<TransitionId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub object: ObjectId,
    pub name: Option<String>,
    pub kind: TransitionKind,
    /// Several for a join in one line.
    pub sources: Vec<VertexId>,
    /// Several for a fork in one line. An internal transition has none.
    pub targets: Vec<VertexId>,
    /// None on a completion transition, and on a segment out of a pseudostate.
    pub triggers: Vec<Trigger>,
    pub guard: Guard,
    pub effect: Option<Behavior>,
    /// `Source -> Target`, as drawn. All copies of one drawn transition have the same subject and span.
    pub subject: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransitionKind {
    External,
    Local,
    Internal,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    Event(EventId),
    /// Each signal and call that no transition out of the same state names.
    Any,
    Change(Expr),
    Time(Interval),
}

#[derive(Clone, Debug)]
pub enum Guard {
    None,
    If(Expr),
    Else,
}

impl Vertex {
    pub fn state(&self) -> Option<&State> {
        match &self.kind {
            VertexKind::State(state) => Some(state),
            _ => None,
        }
    }

    pub fn pseudostate(&self) -> Option<PseudostateKind> {
        match self.kind {
            VertexKind::Pseudostate(kind) => Some(kind),
            _ => None,
        }
    }

    pub fn is_final(&self) -> bool {
        matches!(self.kind, VertexKind::Final)
    }

    pub fn regions(&self) -> &[RegionId] {
        self.state().map_or(&[], |state| &state.regions)
    }
}

impl CheckedModel {
    /// The states around `vertex`, from the innermost to the root.
    pub fn ancestors(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> + '_ {
        std::iter::successors(self.vertices[vertex].parent, |&each| self.vertices[each].parent)
    }

    /// `vertex` and the states around it, from the innermost to the root.
    pub fn lineage(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> + '_ {
        std::iter::once(vertex).chain(self.ancestors(vertex))
    }

    /// The region of `state` that holds `vertex`, at any depth. A connection point lies where its
    /// state does.
    pub fn region_holding(&self, state: VertexId, vertex: VertexId) -> Option<RegionId> {
        let child = self.lineage(vertex).find(|&each| self.vertices[each].parent == Some(state))?;
        self.vertices[child].container
    }

    /// Whether `inner` lies inside `outer` or is its connection point, at any depth.
    pub fn is_inside(&self, inner: VertexId, outer: VertexId) -> bool {
        self.ancestors(inner).any(|each| each == outer)
    }

    /// The object's name and the dotted path of states, without regions: `door.Closed.Locked`.
    pub fn path(&self, vertex: VertexId) -> String {
        let chain = self.lineage(vertex);
        let mut names: Vec<&str> = chain.map(|each| self.vertices[each].name.as_str()).collect();
        names.pop();
        names.push(&self.objects[self.vertices[vertex].object].name);
        names.reverse();
        names.join(".")
    }
}
