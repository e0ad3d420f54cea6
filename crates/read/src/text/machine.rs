//! Puts together the machine that a text draws, whichever language names its vertices.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::arena::IdMap;
use veristate_model::syntax::MAX_STATE_DEPTH;
use veristate_model::{Diagnostic, Span};

use crate::drawing::{
    Arrow, ArrowKind, Content, Drawing, Label, Machine, Note, Owner, Region, RegionId, Text,
    Vertex, VertexId, VertexKind,
};

#[derive(Default)]
pub struct MachineBuilder {
    machine: Machine,
    regions: FxHashMap<Scope, RegionId>,
    unnamed: FxHashMap<(RegionId, VertexKind), VertexId>,
    /// For each vertex that was mentioned, how many others were before it.
    ranks: FxHashMap<VertexId, usize>,
}

/// The block that a line stands in: a region of a state, or of the machine.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub state: Option<VertexId>,
    /// How many separators the block has had.
    pub region: usize,
}

impl Scope {
    pub fn inside(state: VertexId) -> Self {
        Self { state: Some(state), region: 0 }
    }
}

impl MachineBuilder {
    /// The region of a scope. It exists from the first time that it is asked for.
    fn region(&mut self, scope: Scope) -> RegionId {
        let region = Region { owner: scope.state, name: None };
        let known = self.regions.entry(scope);
        *known.or_insert_with(|| self.machine.regions.push(region))
    }

    pub fn add(&mut self, name: &str, kind: VertexKind, scope: Scope, span: Span) -> VertexId {
        let owner = Owner::Region(self.region(scope));
        self.machine.vertices.push(Vertex::new(name, kind, owner, span))
    }

    /// What `[*]` or `[H]` stands for: a region has one such vertex of each kind.
    pub fn unnamed(&mut self, kind: VertexKind, scope: Scope, span: Span) -> VertexId {
        let key = (self.region(scope), kind);
        let vertex =
            self.unnamed.get(&key).copied().unwrap_or_else(|| self.add("", kind, scope, span));
        self.unnamed.insert(key, vertex);
        self.mention(vertex)
    }

    /// The vertices end up in the order of their first mention.
    pub fn mention(&mut self, vertex: VertexId) -> VertexId {
        let next = self.ranks.len();
        self.ranks.entry(vertex).or_insert(next);
        vertex
    }

    pub fn vertex(&mut self, vertex: VertexId) -> &mut Vertex {
        &mut self.machine.vertices[vertex]
    }

    /// Moves a vertex into a scope, unless it would then be inside itself.
    pub fn place(&mut self, vertex: VertexId, scope: Scope) {
        if !self.outwards(scope.state).any(|outer| outer == vertex) {
            self.vertex(vertex).owner = Owner::Region(self.region(scope));
        }
    }

    pub fn arrow(&mut self, source: VertexId, target: VertexId, label: Option<Text>, span: Span) {
        let label = label.filter(|label| !label.text.is_empty()).map_or(Label::None, Label::Raw);
        let kind = ArrowKind::External;
        self.machine.arrows.push(Arrow {
            source,
            target,
            kind,
            label,
            name: None,
            element: None,
            span,
        });
    }

    pub fn arrows(&self) -> &[Arrow] {
        &self.machine.arrows
    }

    pub fn note(&mut self, text: Text, on: Option<VertexId>) {
        self.machine.notes.push(Note { text, on });
    }

    /// Makes the machine the drawing's content, or refuses it as nested too deeply.
    pub fn finish(mut self, drawing: &mut Drawing) {
        let is_too_deep = |vertex| self.outwards(Some(vertex)).count() > MAX_STATE_DEPTH;
        if let Some(vertex) = self.machine.vertices.ids().find(|&vertex| is_too_deep(vertex)) {
            let message = format!("states are nested more than {MAX_STATE_DEPTH} deep");
            let error = Diagnostic::error(self.machine.vertices[vertex].span, message);
            drawing.diagnostics.push(error.with_hint("is a `}` missing?"));
            return;
        }
        self.order_regions();
        self.order_vertices();
        drawing.content = Content::Machine(self.machine);
    }

    /// A vertex and the states around it, cut off just past the limit on nesting.
    fn outwards(&self, from: Option<VertexId>) -> impl Iterator<Item = VertexId> {
        let outer = |&vertex: &VertexId| match self.machine.vertices[vertex].owner {
            Owner::Region(region) => self.machine.regions[region].owner,
            Owner::State(state) => Some(state),
            Owner::Machine => None,
        };
        std::iter::successors(from, outer).take(MAX_STATE_DEPTH + 1)
    }

    /// Puts each state's regions in their drawn order, and drops those that are empty.
    fn order_regions(&mut self) {
        let Machine { regions, vertices, .. } = &mut self.machine;
        let used: FxHashSet<Owner> = vertices.values().map(|vertex| vertex.owner).collect();
        let mut order: Vec<_> =
            self.regions.iter().map(|(&scope, &region)| (scope, region)).collect();
        order.retain(|&(_, region)| used.contains(&Owner::Region(region)));
        order.sort_unstable();
        let old = std::mem::take(regions);
        let renumber =
            |(_, region)| (Owner::Region(region), Owner::Region(regions.push(old[region].clone())));
        let new: FxHashMap<Owner, Owner> = order.into_iter().map(renumber).collect();
        vertices.values_mut().for_each(|vertex| vertex.owner = new[&vertex.owner]);
    }

    fn order_vertices(&mut self) {
        let Machine { regions, vertices, arrows, notes, .. } = &mut self.machine;
        let mut order: Vec<VertexId> = vertices.ids().collect();
        order.sort_by_key(|vertex| self.ranks.get(vertex).copied().unwrap_or(usize::MAX));
        let old = std::mem::take(vertices);
        let mut new: IdMap<VertexId, VertexId> = old.ids().collect();
        for vertex in order {
            new[vertex] = vertices.push(old[vertex].clone());
        }
        let owners = regions.values_mut().filter_map(|region| region.owner.as_mut());
        let ends = arrows.iter_mut().flat_map(|arrow| [&mut arrow.source, &mut arrow.target]);
        let noted = notes.iter_mut().filter_map(|note| note.on.as_mut());
        owners.chain(ends).chain(noted).for_each(|vertex| *vertex = new[*vertex]);
    }
}
