//! Machines, and what stands in their bodies.

use super::{Behavior, Expr, Function, Instantiation, Interval, Name, Parameter, Path, Variable};
use crate::Span;

#[derive(Clone, Debug)]
pub struct Machine {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub extends: Option<Name>,
    pub body: Vec<Member>,
}

/// An item in the body of a machine, a state or a region.
#[derive(Clone, Debug)]
pub enum Member {
    Variable(Variable),
    Function(Function),
    Queue(Expr),
    State(State),
    Region(Region),
    Final(Name),
    /// Of any kind but `Initial`, which is implied by [`Source::Initial`].
    Pseudostate(PseudostateKind, Name),
    Behavior(StateBehavior),
    Defer(Vec<Name>),
    Invariant(Expr),
    /// `on trigger [guard] / effect`.
    Internal(InternalTransition),
    Transition(Transition),
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: Name,
    pub idle: bool,
    pub submachine: Option<Instantiation>,
    pub body: Vec<Member>,
}

impl State {
    pub fn new(name: Name, body: Vec<Member>) -> Self {
        Self { name, idle: false, submachine: None, body }
    }
}

#[derive(Clone, Debug)]
pub struct Region {
    pub name: Name,
    pub body: Vec<Member>,
}

/// `entry / …`, or `entry sig(a) / …`, and their like.
#[derive(Clone, Debug)]
pub struct StateBehavior {
    pub kind: BehaviorKind,
    pub event: Option<Binding>,
    pub behavior: Behavior,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BehaviorKind {
    Entry,
    Exit,
    Do,
}

impl BehaviorKind {
    pub fn keyword(self) -> &'static str {
        match self {
            BehaviorKind::Entry => "entry",
            BehaviorKind::Exit => "exit",
            BehaviorKind::Do => "do",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub name: Option<Name>,
    pub local: bool,
    pub source: Source,
    /// Never empty.
    pub targets: Vec<Path>,
    pub label: Label,
    pub span: Span,
}

impl Transition {
    /// An external transition without a name.
    pub fn new(source: Source, target: Path, label: Label, span: Span) -> Self {
        Self { name: None, local: false, source, targets: vec![target], label, span }
    }
}

#[derive(Clone, Debug)]
pub enum Source {
    /// The initial pseudostate of the region in whose body the transition stands.
    Initial,
    /// Never empty.
    Vertices(Vec<Path>),
}

impl From<Path> for Source {
    fn from(path: Path) -> Self {
        Source::Vertices(vec![path])
    }
}

#[derive(Clone, Debug)]
pub struct InternalTransition {
    pub name: Option<Name>,
    pub label: Label,
    pub span: Span,
}

/// `triggers [guard] / effect`.
#[derive(Clone, Debug, Default)]
pub struct Label {
    pub triggers: Vec<Trigger>,
    pub guard: Option<Guard>,
    pub effect: Option<Behavior>,
}

#[derive(Clone, Debug)]
pub enum Guard {
    If(Expr),
    Else(Span),
}

impl Guard {
    pub fn span(&self) -> Span {
        match self {
            Guard::If(condition) => condition.span,
            Guard::Else(span) => *span,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Trigger {
    Event(Binding),
    Any(Span),
    When(Expr),
    After(Interval),
}

impl Trigger {
    pub fn span(&self) -> Span {
        match self {
            Trigger::Event(binding) => binding.event.span,
            Trigger::Any(span) => *span,
            Trigger::When(condition) => condition.span,
            Trigger::After(interval) => interval.span(),
        }
    }
}

/// `sig` or `sig(a, _)`: an event, with a name for each parameter or for none. `_` is `None`.
#[derive(Clone, Debug)]
pub struct Binding {
    pub event: Name,
    pub parameters: Vec<Option<Name>>,
}

impl Binding {
    pub fn plain(event: Name) -> Self {
        Self { event, parameters: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PseudostateKind {
    Initial,
    Choice,
    Junction,
    Fork,
    Join,
    ShallowHistory,
    DeepHistory,
    EntryPoint,
    ExitPoint,
    Terminate,
}
