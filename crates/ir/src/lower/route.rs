//! What a transition leaves and enters, from the nesting of the diagram alone.

use std::collections::BTreeSet;

use veristate_model::arena::IdMap;
use veristate_model::checked::{
    CheckedModel, Expr, ExprKind, ObjectId, Occurrence, PseudostateKind, RegionId, TransitionId,
    TransitionKind, Value, VertexId,
};

/// Where a branch is. No two live branches share a track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Track {
    /// Around the top regions.
    Root(ObjectId),
    Region(RegionId),
    /// At a connection point, inside its state.
    Point(VertexId),
}

/// Tables about the model that the lowering looks up again and again.
pub(super) struct Shape {
    /// The states and final states of each region: a region's slot counts them from 1.
    pub states: IdMap<RegionId, Vec<VertexId>>,
    /// The joins and exit points at which each region can wait: its slot counts them after the states.
    pub meetings: IdMap<RegionId, Vec<VertexId>>,
    /// The value of its region's slot while a state is active.
    pub codes: IdMap<VertexId, Value>,
    /// 2 for a top region, so that a root is at 1.
    pub depths: IdMap<RegionId, Value>,
    /// The kind of history vertex that each region has; the deep one, if it has both.
    pub history: IdMap<RegionId, Option<PseudostateKind>>,
    pub vertices: IdMap<ObjectId, Vec<VertexId>>,
    pub regions: IdMap<ObjectId, Vec<RegionId>>,
    /// The states that have a do-activity.
    pub activities: IdMap<ObjectId, Vec<VertexId>>,
    /// The states that have a completion transition, ascending.
    pub completing: IdMap<ObjectId, Vec<VertexId>>,
    /// What the conditions ask about a step.
    pub occurrences: Vec<Occurrence>,
}

impl Shape {
    pub fn of(model: &CheckedModel, conditions: &[Expr]) -> Shape {
        let mut shape = Shape {
            states: model.regions.map(|_| Vec::new()),
            meetings: model.regions.map(|_| Vec::new()),
            codes: model.vertices.map(|_| 0),
            depths: model.regions.map(|region| 2 + model.ancestors(region.state).count() as Value),
            history: model.regions.map(|region| {
                let has = |&kind: &PseudostateKind| {
                    region.vertices.iter().any(|&each| is(model, each, kind))
                };
                [PseudostateKind::DeepHistory, PseudostateKind::ShallowHistory]
                    .into_iter()
                    .find(has)
            }),
            vertices: model.objects.map(|_| Vec::new()),
            regions: model.objects.map(|_| Vec::new()),
            activities: model.objects.map(|_| Vec::new()),
            completing: model.objects.map(|_| Vec::new()),
            occurrences: Vec::new(),
        };
        for (id, vertex) in model.vertices.iter() {
            shape.vertices[vertex.object].push(id);
            shape.regions[vertex.object].extend(vertex.regions());
            if let (Some(region), None) = (vertex.container, vertex.pseudostate()) {
                shape.states[region].push(id);
                shape.codes[id] = shape.states[region].len() as Value;
            }
            for region in waiting_regions(model, id) {
                shape.meetings[region].push(id);
            }
            let Some(state) = vertex.state().filter(|_| vertex.parent.is_some()) else { continue };
            if !state.do_activity.is_empty() {
                shape.activities[vertex.object].push(id);
            }
            if vertex.outgoing.iter().any(|&each| model.transitions[each].triggers.is_empty()) {
                shape.completing[vertex.object].push(id);
            }
        }
        for condition in conditions {
            condition.walk(&mut |expr| match &expr.kind {
                ExprKind::Happened(what) if !shape.occurrences.contains(what) => {
                    shape.occurrences.push(what.clone());
                }
                _ => {}
            });
        }
        shape
    }

    /// The value of the region's slot while it waits at `meeting`.
    pub fn waiting_code(&self, region: RegionId, meeting: VertexId) -> Value {
        let position = self.meetings[region].iter().position(|&each| each == meeting);
        (self.states[region].len() + 1 + position.expect("the region can wait there")) as Value
    }

    pub fn depth(&self, track: Track) -> Value {
        match track {
            Track::Region(region) => self.depths[region],
            _ => 1,
        }
    }
}

impl Track {
    /// The track of a branch that is at `vertex`.
    pub fn at(model: &CheckedModel, vertex: VertexId) -> Track {
        let at = &model.vertices[vertex];
        match (at.container, at.parent) {
            (Some(region), _) => Track::Region(region),
            (None, Some(_)) => Track::Point(vertex),
            (None, None) => Track::Root(at.object),
        }
    }

    /// The states around the track, from the innermost.
    pub fn states_around(self, model: &CheckedModel) -> impl Iterator<Item = VertexId> + '_ {
        let innermost = match self {
            Track::Root(_) => None,
            Track::Region(region) => Some(model.regions[region].state),
            Track::Point(point) => model.vertices[point].parent,
        };
        std::iter::successors(innermost, |&state| model.vertices[state].parent)
    }

    /// The regions that hold the track, from the outermost. Tracks sort by them as they come in the text.
    pub fn regions(self, model: &CheckedModel) -> Vec<RegionId> {
        let own = if let Track::Region(region) = self { Some(region) } else { None };
        let around = self.states_around(model).filter_map(|state| model.vertices[state].container);
        let mut regions: Vec<_> = own.into_iter().chain(around).collect();
        regions.reverse();
        regions
    }

    /// Whether the track is `region` or lies below it.
    pub fn lies_in(self, model: &CheckedModel, region: RegionId) -> bool {
        self == Track::Region(region)
            || self
                .states_around(model)
                .any(|state| model.vertices[state].container == Some(region))
    }
}

/// The vertex that stands for `vertex` in a region: for a connection point, its state.
pub(super) fn anchor(model: &CheckedModel, vertex: VertexId) -> VertexId {
    let at = &model.vertices[vertex];
    if at.container.is_some() { vertex } else { at.parent.unwrap_or(vertex) }
}

/// The vertex of `region` that is, or holds, `vertex`.
pub(super) fn child_in(
    model: &CheckedModel,
    region: RegionId,
    vertex: VertexId,
) -> Option<VertexId> {
    model.lineage(vertex).find(|&each| model.vertices[each].container == Some(region))
}

/// The innermost region that holds all the vertices.
pub(super) fn common_region(model: &CheckedModel, vertices: &[VertexId]) -> Option<RegionId> {
    let regions = |vertex| model.lineage(vertex).filter_map(|each| model.vertices[each].container);
    let others: Vec<BTreeSet<_>> =
        vertices[1..].iter().map(|&each| regions(each).collect()).collect();
    regions(vertices[0]).find(|region| others.iter().all(|each| each.contains(region)))
}

pub(super) fn is(model: &CheckedModel, vertex: VertexId, kind: PseudostateKind) -> bool {
    model.vertices[vertex].pseudostate() == Some(kind)
}

/// The state that stays active around a local transition or a segment out of an entry point.
pub(super) fn kept_state(model: &CheckedModel, segment: TransitionId) -> Option<VertexId> {
    let transition = &model.transitions[segment];
    let source = transition.sources[0];
    let is_local =
        transition.kind == TransitionKind::Local && model.vertices[source].state().is_some();
    (is_local || is(model, source, PseudostateKind::EntryPoint)).then(|| anchor(model, source))
}

/// The targets of a segment; for one out of a fork, those of all the fork's segments.
pub(super) fn joint_targets(model: &CheckedModel, segment: TransitionId) -> Vec<VertexId> {
    let source = model.transitions[segment].sources[0];
    let forked = is(model, source, PseudostateKind::Fork);
    let segments = if forked { &model.vertices[source].outgoing[..] } else { &[segment] };
    let targets = segments.iter().flat_map(|&each| &model.transitions[each].targets);
    BTreeSet::from_iter(targets.copied()).into_iter().collect()
}

/// The regions that a segment empties before its effect, and from which it enters its targets.
/// There are several only where a transition with several ends stays inside a state.
pub(super) fn scope(model: &CheckedModel, segment: TransitionId) -> Vec<RegionId> {
    let (sources, targets) = (&model.transitions[segment].sources, joint_targets(model, segment));
    let regions_of = |state, ends: &[VertexId]| {
        let regions = ends.iter().filter_map(|&end| model.region_holding(state, end));
        BTreeSet::from_iter(regions).into_iter().collect()
    };
    if let Some(state) = kept_state(model, segment) {
        return regions_of(state, &targets);
    }
    match targets[..] {
        [] => Vec::new(),
        [point] if is(model, point, PseudostateKind::ExitPoint) => {
            regions_of(anchor(model, point), sources)
        }
        [around] if sources.iter().all(|&each| model.region_holding(around, each).is_some()) => {
            regions_of(around, sources)
        }
        _ => Vec::from_iter(common_region(model, &[sources, &targets[..]].concat())),
    }
}

/// Whether a branch on its way to `target` enters the region, which then takes no initial transition.
pub(super) fn claims(model: &CheckedModel, target: VertexId, region: RegionId) -> bool {
    let leads_in = |&segment: &TransitionId| scope(model, segment).contains(&region);
    child_in(model, region, target).is_some()
        || is(model, target, PseudostateKind::EntryPoint)
            && model.vertices[target].outgoing.iter().any(leads_in)
}

/// The region that waits if the segment comes to its join or exit point before the others.
pub(super) fn waiting_region(model: &CheckedModel, segment: TransitionId) -> Option<RegionId> {
    let transition = &model.transitions[segment];
    match model.vertices[*transition.targets.first()?].pseudostate()? {
        PseudostateKind::Join => model.vertices[transition.sources[0]].container,
        PseudostateKind::ExitPoint => scope(model, segment).first().copied(),
        _ => None,
    }
}

/// The regions that meet at `vertex`: none, unless it is a join or an exit point that several lead to.
pub(super) fn waiting_regions(model: &CheckedModel, vertex: VertexId) -> BTreeSet<RegionId> {
    let incoming = model.vertices[vertex].incoming.iter();
    let regions: BTreeSet<_> = incoming.filter_map(|&each| waiting_region(model, each)).collect();
    if regions.len() > 1 { regions } else { BTreeSet::new() }
}
