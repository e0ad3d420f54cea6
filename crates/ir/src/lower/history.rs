//! History: what regions remember, and how they are restored.

use rustc_hash::FxHashMap;
use veristate_model::checked::{ObjectId, PseudostateKind, RegionId, TransitionId, VertexId};

use super::Lowering;
use super::action::Site;
use super::enter::Goal;
use super::key::{Key, Summary};
use super::route::{Track, is};
use super::slots::Use;
use crate::{Block, Expr, Stmt};

impl Lowering<'_> {
    /// Whether the region's memory can be asked for, or can be part of a suspended step.
    pub(super) fn remembers(&self, region: RegionId) -> bool {
        let deep =
            |&each: &RegionId| self.shape.history[each] == Some(PseudostateKind::DeepHistory);
        self.shape.history[region].is_some()
            || self.can_suspend(self.frame.object())
            || Track::Region(region).regions(self.model).iter().any(deep)
    }

    /// Passing a history is an action only where the branch may come round to it again.
    pub(super) fn come_to_history(&mut self, history: VertexId) -> Block {
        let (model, site) = (self.model, Site::Recall(history));
        let at_once = vec![self.call(Key::Perform(site))];
        let next = self.way_without_memory(history).map(|way| &model.transitions[way].targets);
        let is_history = |&vertex: &VertexId| {
            is(model, vertex, PseudostateKind::ShallowHistory)
                || is(model, vertex, PseudostateKind::DeepHistory)
        };
        if self.verdicts.looping.contains(&site) {
            self.act(site)
        } else if next.is_some_and(|targets| targets.iter().any(is_history)) {
            Stmt::branch(self.is_set(Use::Memory(self.container(history))), at_once, self.act(site))
        } else {
            at_once
        }
    }

    /// A path ends at a history, so nothing is planned behind it.
    pub(super) fn recall(&mut self, history: VertexId) -> Block {
        let region = self.container(history);
        let deep = is(self.model, history, PseudostateKind::DeepHistory);
        let mut out = vec![self.call_last(Summary::ForgetWays(region))];
        let goal = if deep { Goal::Deep } else { Goal::Vertex };
        out.extend(self.restore(region, goal, self.way_without_memory(history)));
        out
    }

    pub(super) fn restore_deep(&mut self, region: RegionId) -> Block {
        self.restore(region, Goal::Deep, self.model.regions[region].initial)
    }

    fn restore(
        &mut self,
        region: RegionId,
        goal: fn(VertexId) -> Goal,
        otherwise: Option<TransitionId>,
    ) -> Block {
        let mut states = self.shape.states[region].clone();
        states.retain(|&state| !self.model.vertices[state].is_final());
        let enter = |state| (self.shape.codes[state], self.act(Site::Enter(state, goal(state))));
        let cases = states.into_iter().map(enter).collect();
        let otherwise = match otherwise {
            Some(segment) => vec![self.call(Key::Segment(segment))],
            None => self.complete_if_done(self.model.regions[region].state),
        };
        Stmt::switch(self.slot(Use::Memory(region)).into(), cases, otherwise)
    }

    fn way_without_memory(&self, history: VertexId) -> Option<TransitionId> {
        let default = self.model.vertices[history].outgoing.first().copied();
        default.or(self.model.regions[self.container(history)].initial)
    }

    /// Keeps the memory of regions with a history vertex, and of those that a deep one would restore.
    pub(super) fn forget_needless_memory(&mut self, object: ObjectId) -> Block {
        let model = self.model;
        let mut regions = self.shape.regions[object].clone();
        regions.retain(|&region| self.slots.contains_key(&Use::Memory(region)));
        regions.sort_by_key(|&region| self.shape.depths[region]);
        let mut restored: FxHashMap<RegionId, Expr> = FxHashMap::default();
        let mut out = Block::new();
        for region in regions {
            let state = model.regions[region].state;
            let outer = model.vertices[state]
                .container
                .and_then(|outer| Some((outer, restored.get(&outer)?.clone())));
            let reached = match outer {
                _ if self.shape.history[region] == Some(PseudostateKind::DeepHistory) => {
                    true.into()
                }
                Some((outer, is_restored)) => Expr::all([
                    is_restored,
                    Expr::equal(self.slot(Use::Memory(outer)), self.shape.codes[state]),
                ]),
                None => false.into(),
            };
            let reached = self.copy(reached, &mut out);
            if self.shape.history[region].is_none() {
                out.extend(Stmt::when(
                    Expr::negate(reached.clone()),
                    vec![self.clear(Use::Memory(region))],
                ));
            }
            restored.insert(region, reached);
        }
        out
    }
}
