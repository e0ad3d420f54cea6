//! A state machine as drawn.
//!
//! A vertex comes after the state that owns it or before, in any order, but owners form no cycle.
//! Vertices and arrows are in the order in which the file first names them.

use veristate_model::Span;
use veristate_model::arena::IdMap;

use super::Text;

veristate_model::id!(
    /// A vertex of a drawn [`Machine`].
    VertexId
);
veristate_model::id!(
    /// A region of a drawn [`Machine`].
    RegionId
);

#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// The tool's id of the element. [`Vertex::submachine`] names a machine by it.
    pub element: Option<String>,
    /// It lies in another file, and is here only to serve as a submachine.
    pub foreign: bool,
    /// How many states and transitions the file draws, if that is not what is listed here, as
    /// where a redefinition has been merged with the machine that it extends.
    pub drawn: Option<(usize, usize)>,
    pub regions: IdMap<RegionId, Region>,
    pub vertices: IdMap<VertexId, Vertex>,
    pub arrows: Vec<Arrow>,
    pub notes: Vec<Note>,
    pub signals: Vec<Signal>,
    pub attributes: Vec<Attribute>,
    pub enumerations: Vec<Enumeration>,
}

#[derive(Clone, Debug)]
pub struct Region {
    /// The state that it is a region of; `None` for a top region.
    pub owner: Option<VertexId>,
    pub name: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    /// What arrows call it in a text format, or its name in a tool's file. May be empty or repeat.
    pub name: String,
    /// What the picture shows, if that is something else: `state "Long" as id`.
    pub display: Option<String>,
    /// The tool's id of the element.
    pub element: Option<String>,
    pub kind: VertexKind,
    pub owner: Owner,
    /// Its declaration, else where it is first named.
    pub span: Span,
    /// Free text in its box, one for each `S : text`, not yet told into behaviours and prose.
    pub descriptions: Vec<Text>,
    pub entry: Vec<Text>,
    pub exit: Vec<Text>,
    pub activity: Vec<Text>,
    pub deferred: Vec<Trigger>,
    pub invariant: Option<Text>,
    /// The [`Machine::element`] of another drawing of the same file. An arrow to or from one of
    /// that machine's connection points ends at an entry or exit point of the same name whose
    /// owner is [`Owner::State`] of this state.
    pub submachine: Option<Text>,
}

impl Vertex {
    pub fn new(name: impl Into<String>, kind: VertexKind, owner: Owner, span: Span) -> Self {
        Self {
            name: name.into(),
            display: None,
            element: None,
            kind,
            owner,
            span,
            descriptions: vec![],
            entry: vec![],
            exit: vec![],
            activity: vec![],
            deferred: vec![],
            invariant: None,
            submachine: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Region(RegionId),
    /// A connection point on the border of this state. One drawn in a region counts as well.
    State(VertexId),
    /// A connection point of the machine itself.
    Machine,
}

/// `[*]` is one `Initial` for each region that it is a source in, and one `Final` for each that it
/// is a target in, both with an empty name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VertexKind {
    State,
    Final,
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

#[derive(Clone, Debug)]
pub struct Arrow {
    pub source: VertexId,
    pub target: VertexId,
    pub kind: ArrowKind,
    pub label: Label,
    /// The transition's name in a tool's file.
    pub name: Option<Text>,
    /// The tool's id of the element.
    pub element: Option<String>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ArrowKind {
    #[default]
    External,
    Local,
    Internal,
}

#[derive(Clone, Debug, Default)]
pub enum Label {
    #[default]
    None,
    /// As typed, not yet told into triggers, guard and effect.
    Raw(Text),
    /// From a tool that keeps the parts apart. The guard has no brackets, the effects no slash.
    Parts { triggers: Vec<Trigger>, guard: Option<Text>, effects: Vec<Text> },
}

#[derive(Clone, Debug)]
pub enum Trigger {
    /// A signal, an operation or a bare event, by name. If it is one of [`Machine::signals`], the
    /// guard and the effect may name its parameters.
    Named(Text),
    /// A time event, with its duration or date, which may be empty.
    Time(Text),
    /// A change event, with its condition.
    Change(Text),
    /// UML's any-receive event.
    Any(Span),
}

#[derive(Clone, Debug)]
pub struct Note {
    pub text: Text,
    pub on: Option<VertexId>,
}

/// A signal or an operation that the file declares.
#[derive(Clone, Debug)]
pub struct Signal {
    pub name: Text,
    pub parameters: Vec<Attribute>,
}

/// An attribute of the machine or of its class, or a signal's parameter.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Text,
    pub kind: AttributeType,
    /// The default value, as text: `0`, `true`, `Red`.
    pub default: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AttributeType {
    Boolean,
    /// Any whole number.
    Integer,
    /// The name of one of [`Machine::enumerations`].
    Enumeration(String),
    /// A string, a real, a class, a collection, or no type at all.
    Other,
}

#[derive(Clone, Debug)]
pub struct Enumeration {
    pub name: Text,
    pub literals: Vec<Text>,
}
