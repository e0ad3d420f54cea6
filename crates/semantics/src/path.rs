//! Paths: the ways with true guards that lie ahead of a transition or a pseudostate.
//!
//! A path runs through pseudostates and the initial transitions of regions entered by default. It
//! ends at a state, a choice, a history, a terminate, or where its region must wait.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use veristate_model::checked::{Guard, PseudostateKind, RegionId, TransitionId, VertexId};

use crate::Failure;
use crate::execution::{Execution, Note};
use crate::nesting::Nesting;

/// The segments of a path, in no order: it branches at forks and in orthogonal states.
pub(crate) type Path = BTreeSet<TransitionId>;

/// A place where a path takes one of several ways: a pseudostate, and for an entry point, one
/// region that it leads into.
type Crossing = (VertexId, Option<RegionId>);

#[derive(Clone, Default)]
struct Partial {
    path: Path,
    /// Last first.
    ahead: Vec<Crossing>,
    passed: BTreeSet<Crossing>,
}

impl Execution<'_> {
    /// The paths of a transition out of a state; none unless its guard holds.
    pub fn paths_of(&mut self, transition: TransitionId) -> Result<Vec<Path>, Failure> {
        if let Guard::If(guard) = &self.model.transitions[transition].guard
            && !self.holds(guard)?
        {
            return Ok(Vec::new());
        }
        self.complete(self.extended(Partial::default(), &[transition]))
    }

    /// The paths out of a pseudostate, or for a root those that start its object.
    pub fn paths_from(&mut self, vertex: VertexId) -> Result<Vec<Path>, Failure> {
        let mut ahead = self.crossings(vertex);
        ahead.reverse();
        self.complete(Partial { ahead, ..Partial::default() })
    }

    /// Commits the step to a path. It overrides what was planned at the same pseudostates.
    pub fn adopt(&mut self, path: &Path) {
        let model = self.model;
        let sources: BTreeSet<VertexId> = path.iter().map(|&each| model.source(each)).collect();
        let plan = &mut self.progress.turn.plan;
        plan.retain(|&planned| !sources.contains(&model.source(planned)));
        for &segment in path {
            self.journal.note(Note::Picked(segment));
            let kind = model.vertices[model.source(segment)].pseudostate();
            if kind.is_some_and(|kind| kind != PseudostateKind::Initial) {
                plan.insert(segment);
            }
        }
    }

    /// The regions that the segment empties before its effect, as things stand.
    pub fn departure(&self, segment: TransitionId) -> Vec<RegionId> {
        self.must_wait(segment).map_or_else(|| self.model.scope(segment), |(it, _)| vec![it])
    }

    /// For a segment into a join or an exit point that is not the last to come: the region that
    /// is to wait, and where.
    pub fn must_wait(&self, segment: TransitionId) -> Option<(RegionId, VertexId)> {
        let model = self.model;
        let &target = model.transitions[segment].targets.first()?;
        let region_behind = |each| match model.vertices[target].pseudostate()? {
            PseudostateKind::Join => model.vertices[model.source(each)].container,
            PseudostateKind::ExitPoint => {
                model.region_holding(model.vertices[target].parent?, model.source(each))
            }
            _ => None,
        };
        let own = region_behind(segment)?;
        let mut all = model.vertices[target].incoming.iter().filter_map(|&it| region_behind(it));
        let missing = all.any(|it| it != own && self.own().waiting.get(&it) != Some(&target));
        missing.then_some((own, target))
    }

    /// Every way to finish a path. The guards out of one pseudostate are evaluated once.
    fn complete(&mut self, start: Partial) -> Result<Vec<Path>, Failure> {
        let mut open_at = BTreeMap::new();
        let mut paths = Vec::new();
        let mut pending = vec![start];
        while let Some(mut partial) = pending.pop() {
            let Some(crossing @ (vertex, _)) = partial.ahead.pop() else {
                paths.push(partial.path);
                continue;
            };
            if !partial.passed.insert(crossing) {
                pending.push(partial);
                continue;
            }
            let open = match open_at.entry(vertex) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.open_segments(vertex)?),
            };
            let ways = self.ways(crossing, open);
            pending.extend(ways.iter().rev().map(|way| self.extended(partial.clone(), way)));
        }
        Ok(paths)
    }

    /// The segments out of a pseudostate whose guards hold.
    fn open_segments(&mut self, vertex: VertexId) -> Result<Vec<TransitionId>, Failure> {
        let (mut open, mut otherwise) = (Vec::new(), Vec::new());
        for &segment in &self.model.vertices[vertex].outgoing {
            match &self.model.transitions[segment].guard {
                Guard::Else => otherwise.push(segment),
                Guard::If(guard) if !self.holds(guard)? => {}
                Guard::If(_) | Guard::None => open.push(segment),
            }
        }
        Ok(if open.is_empty() { otherwise } else { open })
    }

    /// A way is one open segment, or all the segments of a fork.
    fn ways(&self, (vertex, region): Crossing, open: &[TransitionId]) -> Vec<Vec<TransitionId>> {
        if self.model.is(vertex, PseudostateKind::Fork) {
            let all_open = open.len() == self.model.vertices[vertex].outgoing.len();
            return all_open.then(|| open.to_vec()).into_iter().collect();
        }
        let here = open.iter().filter(|&&each| self.model.region_led_into(each) == region);
        here.map(|&segment| vec![segment]).collect()
    }

    /// Takes segments that run side by side, and notes the crossings that they lead to.
    fn extended(&self, mut partial: Partial, way: &[TransitionId]) -> Partial {
        let model = self.model;
        partial.path.extend(way);
        if self.must_wait(way[0]).is_some() {
            return partial;
        }
        let scope = model.scope(way[0]);
        let targets: Vec<VertexId> =
            way.iter().flat_map(|&each| model.transitions[each].targets.clone()).collect();
        let passed = targets.iter().flat_map(|&target| model.lineage(target));
        let entered: BTreeSet<VertexId> = passed.filter(|&it| model.lies_in(it, &scope)).collect();
        let by_default = (entered.iter().flat_map(|&state| model.vertices[state].regions()))
            .filter(|&&region| !targets.iter().any(|&target| model.claims(target, region)));
        let mut ahead: Vec<Crossing> =
            by_default.filter_map(|&region| self.initial_crossing(region)).collect();
        let onward = targets.iter().filter(|&&target| self.path_runs_through(target));
        ahead.extend(onward.flat_map(|&target| self.crossings(target)));
        partial.ahead.extend(ahead.into_iter().rev());
        partial
    }

    fn path_runs_through(&self, vertex: VertexId) -> bool {
        use PseudostateKind::{EntryPoint, ExitPoint, Fork, Join, Junction};
        let kind = self.model.vertices[vertex].pseudostate();
        matches!(kind, Some(Junction | Fork | Join | EntryPoint | ExitPoint))
    }

    fn crossings(&self, vertex: VertexId) -> Vec<Crossing> {
        let it = &self.model.vertices[vertex];
        match it.pseudostate() {
            None => it.regions().iter().filter_map(|&each| self.initial_crossing(each)).collect(),
            Some(PseudostateKind::EntryPoint) => {
                let regions = it.outgoing.iter().map(|&each| self.model.region_led_into(each));
                BTreeSet::from_iter(regions).into_iter().map(|region| (vertex, region)).collect()
            }
            Some(_) => vec![(vertex, None)],
        }
    }

    fn initial_crossing(&self, region: RegionId) -> Option<Crossing> {
        self.model.regions[region].initial.map(|initial| (self.model.source(initial), None))
    }
}
