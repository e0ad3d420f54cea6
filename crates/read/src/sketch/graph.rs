//! The machines of one diagram, in a form that readings can rewrite.
//!
//! A machine is a root: a state without a parent. Nothing is ever deleted from a table. Lists of
//! children and edges may hold stale entries, so they are private and filtered on the way out.

use veristate_model::Span;
use veristate_model::arena::IdMap;
use veristate_model::syntax::{BehaviorKind, Instantiation, Label, Member, Name, Parameter};

use crate::drawing::{self, ArrowKind, Text, VertexKind};

veristate_model::id!(NodeId);
veristate_model::id!(RegionId);
veristate_model::id!(EdgeId);

#[derive(Default)]
pub(super) struct Graph {
    pub roots: Vec<NodeId>,
    pub nodes: IdMap<NodeId, Node>,
    pub regions: IdMap<RegionId, Region>,
    pub edges: IdMap<EdgeId, Edge>,
    /// A note says that something can happen in any state, which no arrow shows.
    pub tells_of_any_state: bool,
}

pub(super) struct Node {
    /// What arrows call it in the file.
    pub key: String,
    /// Its name in the model; empty until `names` gives it one.
    pub name: String,
    pub kind: VertexKind,
    pub span: Span,
    pub parent: Option<NodeId>,
    /// `None` for a root and for a connection point.
    pub region: Option<RegionId>,
    pub regions: Vec<RegionId>,
    pub removed: bool,
    pub idle: bool,
    /// The root of the drawn machine that it stands for.
    pub submachine: Option<NodeId>,
    pub words: StateWords,
    pub written: Written,
    points: Vec<NodeId>,
    incoming: Vec<EdgeId>,
    outgoing: Vec<EdgeId>,
}

/// What stands in a state's box, not yet read as code or prose.
#[derive(Default)]
pub(super) struct StateWords {
    pub descriptions: Vec<Text>,
    pub actions: Vec<Action>,
    pub deferred: Vec<drawing::Trigger>,
    pub invariants: Vec<Text>,
}

pub(super) struct Action {
    pub kind: BehaviorKind,
    pub guard: Option<Text>,
    pub effect: Text,
}

/// What is already in the model language, from a comment or from a reading.
#[derive(Default)]
pub(super) struct Written {
    pub members: Vec<Member>,
    pub submachine: Option<Instantiation>,
    pub parameters: Vec<Parameter>,
    pub extends: Option<Name>,
    /// A transition in a comment leaves it.
    pub is_left: bool,
    /// A transition in a comment enters it.
    pub is_entered: bool,
}

pub(super) struct Region {
    pub owner: NodeId,
    /// `None` if it needs none, or has none yet.
    pub name: Option<String>,
    pub members: Vec<Member>,
    nodes: Vec<NodeId>,
}

#[derive(Clone)]
pub(super) struct Edge {
    pub source: NodeId,
    pub target: NodeId,
    pub kind: ArrowKind,
    pub span: Span,
    pub name: Option<Name>,
    pub removed: bool,
    /// The label as drawn, until it is told into `words`, which are then read into `label`.
    pub drawn: drawing::Label,
    pub words: LabelWords,
    pub label: Label,
}

#[derive(Clone, Default)]
pub(super) struct LabelWords {
    pub priority: Option<u32>,
    pub triggers: Vec<drawing::Trigger>,
    pub guards: Vec<Text>,
    pub effects: Vec<Text>,
}

impl Graph {
    pub fn add_root(&mut self, name: &str, span: Span) -> NodeId {
        let root = self.add_node(name, VertexKind::State, span);
        self.roots.push(root);
        root
    }

    /// A node that is nowhere yet.
    pub fn add_node(&mut self, name: &str, kind: VertexKind, span: Span) -> NodeId {
        self.nodes.push(Node {
            key: name.to_owned(),
            name: name.to_owned(),
            kind,
            span,
            parent: None,
            region: None,
            regions: vec![],
            removed: false,
            idle: false,
            submachine: None,
            words: StateWords::default(),
            written: Written::default(),
            points: vec![],
            incoming: vec![],
            outgoing: vec![],
        })
    }

    pub fn add_to(&mut self, region: RegionId, name: &str, kind: VertexKind, span: Span) -> NodeId {
        let node = self.add_node(name, kind, span);
        self.place(node, region);
        node
    }

    pub fn add_region(&mut self, owner: NodeId) -> RegionId {
        let region =
            self.regions.push(Region { owner, name: None, members: vec![], nodes: vec![] });
        self.nodes[owner].regions.push(region);
        region
    }

    /// The first region of `state`, which is made if there is none.
    pub fn first_region(&mut self, state: NodeId) -> RegionId {
        let first = self.nodes[state].regions.first().copied();
        first.unwrap_or_else(|| self.add_region(state))
    }

    /// Moves `node` into a region that it has never been in.
    pub fn place(&mut self, node: NodeId, region: RegionId) {
        self.nodes[node].parent = Some(self.regions[region].owner);
        self.nodes[node].region = Some(region);
        self.regions[region].nodes.push(node);
    }

    /// Makes `node` a connection point of `state`.
    pub fn attach(&mut self, node: NodeId, state: NodeId) {
        self.nodes[node].parent = Some(state);
        self.nodes[node].region = None;
        self.nodes[state].points.push(node);
    }

    /// Removes `node` with its edges.
    pub fn remove(&mut self, node: NodeId) {
        self.nodes[node].removed = true;
        for edge in [self.incoming(node), self.outgoing(node)].concat() {
            self.edges[edge].removed = true;
        }
    }

    pub fn connect(&mut self, source: NodeId, target: NodeId, span: Span) -> EdgeId {
        self.add_edge(Edge {
            source,
            target,
            kind: ArrowKind::External,
            span,
            name: None,
            removed: false,
            drawn: drawing::Label::None,
            words: LabelWords::default(),
            label: Label::default(),
        })
    }

    pub fn add_edge(&mut self, edge: Edge) -> EdgeId {
        let (source, target) = (edge.source, edge.target);
        let id = self.edges.push(edge);
        self.nodes[source].outgoing.push(id);
        self.nodes[target].incoming.push(id);
        id
    }

    /// Gives `edge` a source that it has never had.
    pub fn set_source(&mut self, edge: EdgeId, source: NodeId) {
        self.edges[edge].source = source;
        self.nodes[source].outgoing.push(edge);
    }

    /// Gives `edge` a target that it has never had.
    pub fn set_target(&mut self, edge: EdgeId, target: NodeId) {
        self.edges[edge].target = target;
        self.nodes[target].incoming.push(edge);
    }

    pub fn node_ids(&self) -> Vec<NodeId> {
        self.nodes.ids().filter(|&node| !self.nodes[node].removed).collect()
    }

    pub fn of_kind(&self, wanted: impl Fn(VertexKind) -> bool) -> Vec<NodeId> {
        let fits = |node: &Node| !node.removed && node.parent.is_some() && wanted(node.kind);
        self.nodes.ids().filter(|&node| fits(&self.nodes[node])).collect()
    }

    pub fn edge_ids(&self) -> Vec<EdgeId> {
        self.edges.ids().filter(|&edge| !self.edges[edge].removed).collect()
    }

    pub fn incoming(&self, node: NodeId) -> Vec<EdgeId> {
        let live = |edge: &Edge| !edge.removed && edge.target == node;
        self.nodes[node].incoming.iter().copied().filter(|&id| live(&self.edges[id])).collect()
    }

    pub fn outgoing(&self, node: NodeId) -> Vec<EdgeId> {
        let live = |edge: &Edge| !edge.removed && edge.source == node;
        self.nodes[node].outgoing.iter().copied().filter(|&id| live(&self.edges[id])).collect()
    }

    pub fn is_connected(&self, node: NodeId) -> bool {
        let written = &self.nodes[node].written;
        written.is_left
            || written.is_entered
            || !self.incoming(node).is_empty()
            || !self.outgoing(node).is_empty()
    }

    pub fn nodes_in(&self, region: RegionId) -> impl Iterator<Item = NodeId> {
        let here = move |node: &Node| !node.removed && node.region == Some(region);
        self.regions[region].nodes.iter().copied().filter(move |&id| here(&self.nodes[id]))
    }

    pub fn points(&self, state: NodeId) -> impl Iterator<Item = NodeId> {
        let on_border = |node: &Node| !node.removed && node.region.is_none();
        self.nodes[state].points.iter().copied().filter(move |&id| on_border(&self.nodes[id]))
    }

    /// The connection points of `state`, then the nodes of its regions.
    pub fn children(&self, state: NodeId) -> impl Iterator<Item = NodeId> {
        let regions = self.nodes[state].regions.iter();
        self.points(state).chain(regions.flat_map(|&region| self.nodes_in(region)))
    }

    /// `node` and all that is inside it, each before its children.
    pub fn subtree(&self, node: NodeId) -> Vec<NodeId> {
        let mut all = vec![node];
        let mut next = 0;
        while let Some(&state) = all.get(next) {
            all.extend(self.children(state));
            next += 1;
        }
        all
    }

    /// `node`, its parent, and so on up to its root.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&each| self.nodes[each].parent)
    }

    pub fn root_of(&self, node: NodeId) -> NodeId {
        self.ancestry(node).last().unwrap_or(node)
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        self.ancestry(inner).any(|each| each == outer)
    }

    /// The node of `region` that is `node` or holds it.
    pub fn lift(&self, node: NodeId, region: RegionId) -> Option<NodeId> {
        self.ancestry(node).find(|&each| self.nodes[each].region == Some(region))
    }

    /// The ancestries of two nodes without what they share, innermost first.
    pub fn apart(&self, a: NodeId, b: NodeId) -> (Vec<NodeId>, Vec<NodeId>) {
        let (mut a, mut b): (Vec<_>, Vec<_>) =
            (self.ancestry(a).collect(), self.ancestry(b).collect());
        while !a.is_empty() && a.last() == b.last() {
            a.pop();
            b.pop();
        }
        (a, b)
    }

    /// The regions of `state`, or of the machine that it stands for.
    pub fn regions_inside(&self, state: NodeId) -> &[RegionId] {
        &self.nodes[self.nodes[state].submachine.unwrap_or(state)].regions
    }

    pub fn finals_in(&self, region: RegionId) -> impl Iterator<Item = NodeId> {
        self.nodes_in(region).filter(|&node| self.nodes[node].kind == VertexKind::Final)
    }

    /// What a message calls `node`.
    pub fn called(&self, node: NodeId) -> &str {
        let node = &self.nodes[node];
        if node.name.is_empty() { "[*]" } else { &node.name }
    }

    /// `Source -> Target`.
    pub fn describe(&self, edge: EdgeId) -> String {
        let Edge { source, target, .. } = self.edges[edge];
        format!("{} -> {}", self.called(source), self.called(target))
    }
}
