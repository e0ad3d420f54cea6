//! What the diagram alone says about a segment: which regions it leaves, and which it leads into.

use veristate_model::checked::{
    CheckedModel, PseudostateKind, RegionId, TransitionId, TransitionKind, VertexId,
};

pub(crate) trait Nesting {
    fn is(&self, vertex: VertexId, kind: PseudostateKind) -> bool;

    /// The first source, which for a segment out of a pseudostate is the only one.
    fn source(&self, segment: TransitionId) -> VertexId;

    /// The regions that hold the vertex, from the inside out. A connection point lies where its
    /// state does.
    fn regions_around(&self, vertex: VertexId) -> impl Iterator<Item = RegionId>;

    fn lies_in(&self, vertex: VertexId, regions: &[RegionId]) -> bool;

    /// The state that stays active around a local transition or a segment out of an entry point.
    fn kept_state(&self, segment: TransitionId) -> Option<VertexId>;

    /// The region that a local transition or a segment out of an entry point leads into.
    fn region_led_into(&self, segment: TransitionId) -> Option<RegionId>;

    /// The regions that the segment empties before its effect, unless it has to wait.
    /// The segments out of one fork share theirs.
    fn scope(&self, segment: TransitionId) -> Vec<RegionId>;

    /// Whether a branch on its way to `target` enters the region, which then takes no initial
    /// transition.
    fn claims(&self, target: VertexId, region: RegionId) -> bool;
}

impl Nesting for CheckedModel {
    fn is(&self, vertex: VertexId, kind: PseudostateKind) -> bool {
        self.vertices[vertex].pseudostate() == Some(kind)
    }

    fn source(&self, segment: TransitionId) -> VertexId {
        self.transitions[segment].sources[0]
    }

    fn regions_around(&self, vertex: VertexId) -> impl Iterator<Item = RegionId> {
        self.lineage(vertex).filter_map(|each| self.vertices[each].container)
    }

    fn lies_in(&self, vertex: VertexId, regions: &[RegionId]) -> bool {
        self.regions_around(vertex).any(|region| regions.contains(&region))
    }

    fn kept_state(&self, segment: TransitionId) -> Option<VertexId> {
        let source = self.source(segment);
        if self.is(source, PseudostateKind::EntryPoint) {
            return self.vertices[source].parent;
        }
        let local = self.transitions[segment].kind == TransitionKind::Local;
        (local && self.vertices[source].state().is_some()).then_some(source)
    }

    fn region_led_into(&self, segment: TransitionId) -> Option<RegionId> {
        self.region_holding(self.kept_state(segment)?, self.transitions[segment].targets[0])
    }

    fn scope(&self, segment: TransitionId) -> Vec<RegionId> {
        let (transition, source) = (&self.transitions[segment], self.source(segment));
        let (sources, mut targets) = (&transition.sources, transition.targets.clone());
        let regions_of = |state, ends: &[VertexId]| {
            ends.iter().filter_map(|&end| self.region_holding(state, end)).collect()
        };
        if let Some(state) = self.kept_state(segment) {
            return regions_of(state, &targets);
        }
        if self.is(source, PseudostateKind::Fork) {
            let segments = self.vertices[source].outgoing.iter();
            targets = segments.flat_map(|&each| self.transitions[each].targets.clone()).collect();
        }
        match targets[..] {
            [] => Vec::new(),
            [point] if self.is(point, PseudostateKind::ExitPoint) => {
                self.vertices[point].parent.map_or_else(Vec::new, |it| regions_of(it, sources))
            }
            [around] if sources.iter().all(|&each| self.region_holding(around, each).is_some()) => {
                regions_of(around, sources)
            }
            _ => {
                let holds_all = |&region: &RegionId| {
                    sources.iter().chain(&targets).all(|&end| self.lies_in(end, &[region]))
                };
                self.regions_around(source).find(holds_all).into_iter().collect()
            }
        }
    }

    fn claims(&self, target: VertexId, region: RegionId) -> bool {
        let it = &self.vertices[target];
        let leads_in = |&segment: &TransitionId| self.scope(segment).contains(&region);
        self.lies_in(target, &[region])
            || self.is(target, PseudostateKind::EntryPoint) && it.outgoing.iter().any(leads_in)
    }
}
