//! History. Within a step every region remembers; when it ends, only those that can be asked.

use std::collections::BTreeSet;

use veristate_model::checked::{PseudostateKind, RegionId, TransitionId, VertexId};

use crate::branch::Branch;
use crate::execution::Execution;
use crate::nesting::Nesting;

impl Execution<'_> {
    pub fn is_history(&self, vertex: VertexId) -> bool {
        use PseudostateKind::{DeepHistory, ShallowHistory};
        matches!(self.model.vertices[vertex].pseudostate(), Some(ShallowHistory | DeepHistory))
    }

    /// Goes on from a history vertex. A path ends there, so nothing is planned behind it.
    pub fn recall(&mut self, history: VertexId) {
        let (model, region) = (self.model, self.region_of_history(history));
        self.progress.turn.plan.retain(|&it| !model.lies_in(model.source(it), &[region]));
        if !self.restore(region, model.is(history, PseudostateKind::DeepHistory))
            && let Some(segment) = self.way_without_memory(history)
        {
            self.begin(segment);
        }
    }

    /// Starts a branch to the state that the region remembers, if it remembers one.
    pub fn restore(&mut self, region: RegionId, deep: bool) -> bool {
        let Some(&target) = self.own().memory.get(&region) else { return false };
        self.progress.turn.branches.insert(Branch::Towards { target, deep });
        true
    }

    /// Whether the history has no memory, and sends its branch straight to a history again.
    pub fn may_circle(&self, history: VertexId) -> bool {
        let targets = |segment| &self.model.transitions[segment].targets;
        let next = self.way_without_memory(history).into_iter().flat_map(targets);
        !self.own().memory.contains_key(&self.region_of_history(history))
            && next.into_iter().any(|&target| self.is_history(target))
    }

    /// Keeps the memory of regions with a history vertex, and of those that a deep one would restore.
    pub fn forget_needless_memory(&mut self) {
        let (model, memory) = (self.model, &self.own().memory);
        let vertices = |region: RegionId| model.regions[region].vertices.iter().copied();
        let has_deep =
            |&it: &RegionId| vertices(it).any(|v| model.is(v, PseudostateKind::DeepHistory));
        let mut restored = BTreeSet::new();
        let mut pending: Vec<RegionId> = memory.keys().copied().filter(has_deep).collect();
        while let Some(region) = pending.pop() {
            if let Some(&state) = memory.get(&region)
                && restored.insert(region)
            {
                pending.extend(model.vertices[state].regions());
            }
        }
        let mut kept = memory.clone();
        kept.retain(|it, _| restored.contains(it) || vertices(*it).any(|v| self.is_history(v)));
        self.own_mut().memory = kept;
    }

    /// The history's default transition, else its region's initial one.
    fn way_without_memory(&self, history: VertexId) -> Option<TransitionId> {
        let default = self.model.vertices[history].outgoing.first().copied();
        default.or(self.model.regions[self.region_of_history(history)].initial)
    }

    fn region_of_history(&self, history: VertexId) -> RegionId {
        self.model.vertices[history].container.expect("a history vertex lies in a region")
    }
}
