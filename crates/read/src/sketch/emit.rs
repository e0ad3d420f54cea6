//! From a [`Graph`] to [`syntax`], with no reading taken.

use rustc_hash::FxHashMap;
use veristate_model::Diagnostic;
use veristate_model::syntax::{
    self, Instantiation, InternalTransition, Item, Member, Name, Path, PseudostateKind, Source,
    State, Transition,
};

use super::graph::{EdgeId, Graph, NodeId, RegionId};
use super::notes::Notes;
use crate::drawing::{ArrowKind, VertexKind};

pub(super) const PSEUDOSTATES: [(VertexKind, PseudostateKind); 9] = [
    (VertexKind::Choice, PseudostateKind::Choice),
    (VertexKind::Junction, PseudostateKind::Junction),
    (VertexKind::Fork, PseudostateKind::Fork),
    (VertexKind::Join, PseudostateKind::Join),
    (VertexKind::ShallowHistory, PseudostateKind::ShallowHistory),
    (VertexKind::DeepHistory, PseudostateKind::DeepHistory),
    (VertexKind::EntryPoint, PseudostateKind::EntryPoint),
    (VertexKind::ExitPoint, PseudostateKind::ExitPoint),
    (VertexKind::Terminate, PseudostateKind::Terminate),
];

/// The whole model: the declarations of `items`, the machines, then the rest of `items`.
/// With `full_paths`, no vertex is named by less than its whole path.
pub(super) fn file(
    graph: &Graph,
    items: Vec<Item>,
    full_paths: bool,
    notes: &mut Notes,
) -> syntax::File {
    let mut emitter = Emitter::new(graph, full_paths);
    for edge in graph.edge_ids() {
        notes.diagnostics.extend(emitter.add_transition(edge).err().map(|error| *error));
    }
    let comes_later =
        |item: &Item| matches!(item, Item::Object(_) | Item::Environment(_) | Item::Check(_));
    let (later, mut items): (Vec<Item>, Vec<Item>) = items.into_iter().partition(comes_later);
    items.extend(graph.roots.iter().map(|&root| Item::Machine(emitter.machine(root))));
    items.extend(later);
    syntax::File { items }
}

/// The machines without their drawn transitions, one for each root.
pub(super) fn skeletons(graph: &Graph) -> Vec<syntax::Machine> {
    let mut emitter = Emitter::new(graph, true);
    graph.roots.iter().map(|&root| emitter.machine(root)).collect()
}

/// The whole path of `node`, with each region that has a name.
pub(super) fn path(graph: &Graph, node: NodeId) -> Path {
    let mut names = Vec::new();
    for each in
        graph.ancestry(node).map(|each| &graph.nodes[each]).filter(|each| each.parent.is_some())
    {
        names.push(Name::new(&each.name, each.span));
        let region = each.region.and_then(|region| graph.regions[region].name.as_ref());
        names.extend(region.map(|name| Name::new(name, each.span)));
    }
    names.reverse();
    Path(names)
}

/// Where a transition is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home {
    /// At the start of a region.
    Start(RegionId),
    Region(RegionId),
    Body(NodeId),
}

struct Emitter<'a> {
    graph: &'a Graph,
    /// How often each name is used; empty where every path is to be whole.
    uses: FxHashMap<&'a str, usize>,
    transitions: FxHashMap<Home, Vec<Member>>,
}

impl<'a> Emitter<'a> {
    fn new(graph: &'a Graph, full_paths: bool) -> Self {
        let mut uses = FxHashMap::default();
        if !full_paths {
            let nodes = graph.nodes.values().filter(|node| !node.removed && node.parent.is_some());
            let regions = graph.regions.values().filter_map(|region| region.name.as_deref());
            for name in nodes.map(|node| node.name.as_str()).chain(regions) {
                *uses.entry(name).or_default() += 1;
            }
        }
        Self { graph, uses, transitions: FxHashMap::default() }
    }

    fn is_unique(&self, node: NodeId) -> bool {
        self.uses.get(self.graph.nodes[node].name.as_str()) == Some(&1)
    }

    fn reference(&self, node: NodeId, edge: EdgeId) -> Path {
        let span = self.graph.edges[edge].span;
        if self.is_unique(node) {
            return Name::new(&self.graph.nodes[node].name, span).into();
        }
        Path(path(self.graph, node).0.into_iter().map(|name| Name { span, ..name }).collect())
    }

    fn add_transition(&mut self, id: EdgeId) -> Result<(), Box<Diagnostic>> {
        let (graph, edge) = (self.graph, &self.graph.edges[id]);
        let (source, target) = (&graph.nodes[edge.source], &graph.nodes[edge.target]);
        let refusal = if target.kind == VertexKind::Initial {
            Some("an arrow leads to an initial pseudostate")
        } else if source.parent.is_none() || target.parent.is_none() {
            Some("an arrow ends at the box of a machine")
        } else if graph.root_of(edge.source) != graph.root_of(edge.target) {
            Some("an arrow leads from one machine into another")
        } else {
            None
        };
        if let Some(message) = refusal {
            let error = Diagnostic::error(edge.span, message).of_check("ill-formed");
            return Err(Box::new(error.about(graph.describe(id))));
        }
        let (name, label, span) = (edge.name.clone(), edge.label.clone(), edge.span);
        let (home, member) = if edge.kind == ArrowKind::Internal && source.kind == VertexKind::State
        {
            (Home::Body(edge.source), Member::Internal(InternalTransition { name, label, span }))
        } else {
            let (home, from) = match source.region.filter(|_| source.kind == VertexKind::Initial) {
                Some(region) => (Home::Start(region), Source::Initial),
                None => (self.home(id), self.reference(edge.source, id).into()),
            };
            let plain = Transition::new(from, self.reference(edge.target, id), label, span);
            (
                home,
                Member::Transition(Transition {
                    name,
                    local: edge.kind == ArrowKind::Local,
                    ..plain
                }),
            )
        };
        self.transitions.entry(home).or_default().push(member);
        Ok(())
    }

    /// The innermost region that holds both ends. A whole path is sure only in the machine's body.
    fn home(&self, edge: EdgeId) -> Home {
        let (graph, edge) = (self.graph, &self.graph.edges[edge]);
        let mut regions = graph.ancestry(edge.source).filter_map(|each| graph.nodes[each].region);
        let around_target: Vec<_> =
            graph.ancestry(edge.target).map(|each| graph.nodes[each].region).collect();
        match regions.find(|&region| around_target.contains(&Some(region))) {
            Some(region) if self.is_unique(edge.source) && self.is_unique(edge.target) => {
                Home::Region(region)
            }
            _ => Home::Body(graph.root_of(edge.source)),
        }
    }

    fn machine(&mut self, root: NodeId) -> syntax::Machine {
        let node = &self.graph.nodes[root];
        syntax::Machine {
            name: Name::new(&node.name, node.span),
            parameters: node.written.parameters.clone(),
            extends: node.written.extends.clone(),
            body: self.body(root),
        }
    }

    fn body(&mut self, state: NodeId) -> Vec<Member> {
        let (graph, node) = (self.graph, &self.graph.nodes[state]);
        let is_transition = |member: &Member| matches!(member, Member::Transition(_));
        let (written, mut body): (Vec<_>, Vec<_>) =
            node.written.members.iter().cloned().partition(is_transition);
        let own = self.take(Home::Body(state));
        let (drawn, internal): (Vec<_>, Vec<_>) = own.into_iter().partition(is_transition);
        body.extend(internal);
        // The connection points of a submachine state are those of its machine.
        if node.submachine.is_none() && node.written.submachine.is_none() {
            body.extend(graph.points(state).filter_map(|point| self.vertex(point)));
            for &region in &node.regions {
                let inside = self.region(region);
                match &graph.regions[region].name {
                    Some(name) => body.push(Member::Region(syntax::Region {
                        name: Name::new(name, node.span),
                        body: inside,
                    })),
                    None => body.extend(inside),
                }
            }
        }
        body.extend(drawn.into_iter().chain(written));
        body
    }

    fn region(&mut self, region: RegionId) -> Vec<Member> {
        let mut body = self.take(Home::Start(region));
        body.extend(self.graph.nodes_in(region).filter_map(|node| self.vertex(node)));
        body.extend(self.take(Home::Region(region)));
        body.extend(self.graph.regions[region].members.iter().cloned());
        body
    }

    fn vertex(&mut self, id: NodeId) -> Option<Member> {
        let node = &self.graph.nodes[id];
        let name = Name::new(&node.name, node.span);
        match node.kind {
            VertexKind::State => {
                let drawn = node.submachine.map(|root| Instantiation {
                    machine: Name::new(&self.graph.nodes[root].name, node.span),
                    arguments: vec![],
                });
                let submachine = node.written.submachine.clone().or(drawn);
                Some(Member::State(State {
                    name,
                    idle: node.idle,
                    submachine,
                    body: self.body(id),
                }))
            }
            VertexKind::Final => Some(Member::Final(name)),
            kind => {
                let &(_, kind) = PSEUDOSTATES.iter().find(|(drawn, _)| *drawn == kind)?;
                Some(Member::Pseudostate(kind, name))
            }
        }
    }

    fn take(&mut self, home: Home) -> Vec<Member> {
        self.transitions.remove(&home).unwrap_or_default()
    }
}
