//! Paths: a step first surveys which have true guards, then picks one, and only then acts.
//!
//! The segments out of a pseudostate form *groups*, and a path takes one segment of each: a junction
//! has one group, a fork one for each segment, an entry point one for each region that it leads into.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use veristate_model::checked::{
    CheckedModel, Guard, ObjectId, Operator, PseudostateKind, RegionId, TransitionId, Value,
    VertexId,
};

use super::Lowering;
use super::commute::Resource;
use super::key::Key;
use super::route::{self, Track, is};
use super::slots::{Life, Use};
use crate::{Block, Expr, Mark, Stmt};

/// The depth of a path that leaves nothing: deeper than any region.
pub(super) const UNBOUNDED: Value = u16::MAX as Value;

/// What is known of the paths along a segment before any guard is read.
#[derive(Default)]
pub(super) struct Outlook {
    /// The pseudostates that they come to next, side by side.
    ahead: Vec<VertexId>,
    /// Some path is open, whatever the state.
    pub certain: bool,
    /// Each depth that the outermost region left by such a path can have.
    pub depths: BTreeSet<Value>,
}

/// What a survey found of the paths along a segment or out of a pseudostate.
pub(super) struct Prospect {
    pub open: Expr,
    /// The greatest and the least depth of the outermost region that an open path leaves.
    pub best: Expr,
    pub worst: Expr,
}

pub(super) fn groups(model: &CheckedModel, vertex: VertexId) -> Vec<Vec<TransitionId>> {
    let outgoing = &model.vertices[vertex].outgoing;
    match model.vertices[vertex].pseudostate() {
        Some(PseudostateKind::Fork) => outgoing.iter().map(|&each| vec![each]).collect(),
        Some(PseudostateKind::EntryPoint) => {
            let mut by_region: BTreeMap<Option<RegionId>, Vec<_>> = BTreeMap::new();
            for &segment in outgoing {
                let target = model.transitions[segment].targets[0];
                let region = model.region_holding(route::anchor(model, vertex), target);
                by_region.entry(region).or_default().push(segment);
            }
            by_region.into_values().collect()
        }
        _ => vec![outgoing.clone()],
    }
}

/// The initial pseudostates of the regions that a segment enters by default, then those of its
/// targets that a path runs through. Of a fork's segments, the first answers for the defaults.
fn ahead(model: &CheckedModel, segment: TransitionId) -> Vec<VertexId> {
    use PseudostateKind::{EntryPoint, ExitPoint, Fork, Join, Junction};
    let transition = &model.transitions[segment];
    let source = transition.sources[0];
    let mut ahead = Vec::new();
    if !is(model, source, Fork) || model.vertices[source].outgoing[0] == segment {
        let (scope, targets) = (route::scope(model, segment), route::joint_targets(model, segment));
        let mut entered = BTreeSet::new();
        for &target in &targets {
            let lineage: Vec<_> = model.lineage(target).collect();
            let in_scope = |&each: &VertexId| {
                model.vertices[each].container.is_some_and(|r| scope.contains(&r))
            };
            entered
                .extend(lineage.iter().position(in_scope).map_or(&[][..], |top| &lineage[..=top]));
        }
        let regions = entered.iter().flat_map(|&state: &VertexId| model.vertices[state].regions());
        let unclaimed =
            regions.filter(|&&r| !targets.iter().any(|&to| route::claims(model, to, r)));
        ahead.extend(
            unclaimed
                .filter_map(|&r| model.regions[r].initial)
                .map(|t| model.transitions[t].sources[0]),
        );
    }
    let runs_through = |&&target: &&VertexId| {
        matches!(
            model.vertices[target].pseudostate(),
            Some(Junction | Fork | Join | EntryPoint | ExitPoint)
        )
    };
    ahead.extend(transition.targets.iter().filter(runs_through));
    ahead
}

/// The depths of the paths that take one of `a` and one of `b` side by side.
fn side_by_side(a: &BTreeSet<Value>, b: &BTreeSet<Value>) -> BTreeSet<Value> {
    let deepest = a.last().min(b.last());
    a.union(b).filter(|&depth| Some(depth) <= deepest).copied().collect()
}

fn fold(operator: Operator, terms: impl IntoIterator<Item = Expr>, neutral: Value) -> Expr {
    let terms = terms.into_iter().filter(|term| term.constant() != Some(neutral));
    terms.reduce(|a, b| Expr::binary(operator, a, b)).unwrap_or(neutral.into())
}

impl Prospect {
    fn side_by_side(all: Vec<Prospect>) -> Prospect {
        Prospect {
            open: Expr::all(all.iter().map(|each| each.open.clone())),
            best: fold(Operator::Min, all.iter().map(|each| each.best.clone()), UNBOUNDED),
            worst: fold(Operator::Min, all.iter().map(|each| each.worst.clone()), UNBOUNDED),
        }
    }

    fn at(depth: Value) -> Prospect {
        Prospect { open: true.into(), best: depth.into(), worst: depth.into() }
    }
}

impl Lowering<'_> {
    pub(super) fn outlook(&mut self, segment: TransitionId) -> Rc<Outlook> {
        if let Some(known) = self.outlooks.get(&segment) {
            return known.clone();
        }
        // Met again on a cycle, which is refused once the procedures show it.
        let ahead = ahead(self.model, segment);
        let open = Outlook { ahead: ahead.clone(), certain: false, depths: [UNBOUNDED].into() };
        self.outlooks.insert(segment, Rc::new(open));
        let mut certain = true;
        let mut depths = BTreeSet::from([self.depth_left(segment)]);
        for &vertex in &ahead {
            let beyond = self.outlook_from(vertex);
            certain &= beyond.certain;
            depths = side_by_side(&depths, &beyond.depths);
        }
        depths.extend(self.waiting_depth(segment));
        let outlook = Rc::new(Outlook { ahead, certain, depths });
        self.outlooks.insert(segment, outlook.clone());
        outlook
    }

    pub(super) fn outlook_from(&mut self, vertex: VertexId) -> Outlook {
        let model = self.model;
        let groups = groups(model, vertex);
        let mut whole = Outlook { ahead: Vec::new(), certain: true, depths: [UNBOUNDED].into() };
        for group in &groups {
            let outlooks: Vec<_> = group.iter().map(|&segment| self.outlook(segment)).collect();
            let guard = |index: usize| &model.transitions[group[index]].guard;
            let free = |index| matches!(guard(index), Guard::None) && outlooks[index].certain;
            let covered = groups.len() == 1
                && (0..group.len()).any(|index| matches!(guard(index), Guard::Else))
                && outlooks.iter().all(|each| each.certain);
            whole.certain &= covered || (0..group.len()).any(free);
            let depths = outlooks.iter().flat_map(|each| &each.depths).copied().collect();
            whole.depths = side_by_side(&whole.depths, &depths);
        }
        whole
    }

    /// The depth of the outermost region that the segment itself leaves, if it does not wait. A
    /// transition that stays inside a state, but not inside one region of it, counts as leaving it.
    fn depth_left(&self, segment: TransitionId) -> Value {
        let model = self.model;
        let source = model.transitions[segment].sources[0];
        let own = model.vertices[source]
            .state()
            .map_or(UNBOUNDED, |_| self.shape.depth(Track::at(model, source)));
        match route::scope(model, segment)[..] {
            [] => own,
            [only] => own.min(self.shape.depths[only]),
            [first, ..] => self.shape.depths[first] - 1,
        }
    }

    fn waiting_depth(&self, segment: TransitionId) -> Option<Value> {
        self.meeting(segment).map(|(region, _)| self.shape.depths[region])
    }

    /// Surveys what lies behind the guard of a segment.
    pub(super) fn survey(&mut self, segment: TransitionId, out: &mut Block) -> Prospect {
        let mut onward = Block::new();
        let mut found = vec![Prospect::at(self.depth_left(segment))];
        for &vertex in &self.outlook(segment).ahead {
            let open_so_far = Expr::all(found.iter().map(|each| each.open.clone()));
            let mut survey = Block::new();
            found.push(self.survey_vertex(vertex, &mut survey));
            onward.extend(Stmt::when(open_so_far, survey));
        }
        let whole = Prospect::side_by_side(found);
        let Some(waiting) = self.waiting_depth(segment) else {
            out.extend(onward);
            return whole;
        };
        let waits = self.must_wait(segment);
        out.extend(Stmt::when(Expr::negate(waits.clone()), onward));
        Prospect {
            open: Expr::any([waits.clone(), whole.open]),
            best: Expr::select(waits.clone(), waiting, whole.best),
            worst: Expr::select(waits, waiting, whole.worst),
        }
    }

    pub(super) fn survey_vertex(&mut self, vertex: VertexId, out: &mut Block) -> Prospect {
        out.push(self.call(Key::Survey(vertex)));
        let outlook = self.outlook_from(vertex);
        let open =
            if outlook.certain { true.into() } else { self.slot(Use::Passable(vertex)).into() };
        match outlook.depths.first() {
            Some(&only) if outlook.depths.len() == 1 => Prospect { open, ..Prospect::at(only) },
            _ => Prospect {
                open,
                best: self.slot(Use::Best(vertex)).into(),
                worst: self.slot(Use::Worst(vertex)).into(),
            },
        }
    }

    /// Each guard is read once, however many paths come to the pseudostate.
    pub(super) fn survey_from(&mut self, vertex: VertexId) -> Block {
        let model = self.model;
        if is(model, vertex, PseudostateKind::Initial) {
            let mut out = Block::new();
            let found = self.survey(model.vertices[vertex].outgoing[0], &mut out);
            out.extend(self.record_survey(vertex, found));
            return out;
        }
        let surveyed = self.slot(Use::Surveyed(vertex));
        let mut out = vec![Stmt::set(surveyed, 1)];
        self.read_guards(vertex, &mut out);
        let mut found: Vec<Prospect> = Vec::new();
        for group in groups(model, vertex) {
            // Past a group with no open way there is no path, so no guard further on is read.
            let earlier = Expr::all(found.iter().map(|each| each.open.clone()));
            let (mut open, mut best, mut worst) = (Vec::new(), Vec::new(), Vec::new());
            for segment in group {
                let flag = self.slot(Use::Open(segment));
                let mut onward = Block::new();
                let ahead = self.survey(segment, &mut onward);
                if ahead.open.constant() != Some(1) {
                    onward.push(Stmt::set(flag, ahead.open));
                }
                out.extend(Stmt::when(Expr::all([earlier.clone(), flag.into()]), onward));
                open.push(flag.into());
                best.push(Expr::select(flag.into(), ahead.best, 0));
                worst.push(Expr::select(flag.into(), ahead.worst, UNBOUNDED));
            }
            let (best, worst) =
                (fold(Operator::Max, best, 0), fold(Operator::Min, worst, UNBOUNDED));
            found.push(Prospect { open: Expr::any(open), best, worst });
        }
        out.extend(self.record_survey(vertex, Prospect::side_by_side(found)));
        Stmt::when(Expr::negate(surveyed), out)
    }

    fn read_guards(&mut self, vertex: VertexId, out: &mut Block) {
        let model = self.model;
        let (mut guarded, mut otherwise) = (Vec::new(), None);
        for &segment in &model.vertices[vertex].outgoing {
            let flag = self.slot(Use::Open(segment));
            if let Guard::Else = model.transitions[segment].guard {
                otherwise = Some(flag);
            } else {
                let holds = self.guard(segment, out);
                out.push(Stmt::set(flag, holds));
                guarded.push(flag.into());
            }
        }
        out.extend(otherwise.map(|flag| Stmt::set(flag, Expr::negate(Expr::any(guarded)))));
    }

    pub(super) fn guard(&mut self, segment: TransitionId, out: &mut Block) -> Expr {
        match &self.model.transitions[segment].guard {
            Guard::If(condition) => self.value(condition, out),
            Guard::None | Guard::Else => true.into(),
        }
    }

    fn record_survey(&mut self, vertex: VertexId, found: Prospect) -> Block {
        vec![
            Stmt::set(self.slot(Use::Passable(vertex)), found.open),
            Stmt::set(self.slot(Use::Best(vertex)), found.best),
            Stmt::set(self.slot(Use::Worst(vertex)), found.worst),
        ]
    }

    /// Picks one of the open paths along a segment.
    pub(super) fn plan_segment(&mut self, segment: TransitionId) -> Block {
        let reach = self.slot(Use::Reach(self.frame.object()));
        let leave = |depth| Stmt::set(reach, Expr::binary(Operator::Min, reach, depth));
        let mut onward = vec![leave(self.depth_left(segment))];
        for &vertex in &self.outlook(segment).ahead {
            onward.push(self.call(Key::PlanFrom(vertex)));
        }
        let mut out = vec![self.mark(Mark::Picked(segment))];
        let wait = Vec::from_iter(self.waiting_depth(segment).map(leave));
        out.extend(Stmt::branch(self.must_wait(segment), wait, onward));
        out
    }

    pub(super) fn plan_from(&mut self, vertex: VertexId) -> Block {
        if is(self.model, vertex, PseudostateKind::Initial) {
            return vec![self.call(Key::PlanSegment(self.model.vertices[vertex].outgoing[0]))];
        }
        self.writes(Resource::Way(vertex));
        let mut out = Block::new();
        for (index, group) in groups(self.model, vertex).into_iter().enumerate() {
            let mut options = Vec::new();
            for (code, &segment) in (1..).zip(&group) {
                let open = if group.len() == 1 {
                    true.into()
                } else {
                    self.slot(Use::Open(segment)).into()
                };
                let pick = self.set_code(Use::Way(vertex, index), code);
                options.push((open, vec![pick, self.call(Key::PlanSegment(segment))]));
            }
            out.extend(self.choose_among(options, Block::new()));
        }
        out
    }

    pub(super) fn forget_surveys(&mut self, object: ObjectId) -> Block {
        self.clear_all(object, |purpose, _| purpose.life() == Life::Survey)
    }

    pub(super) fn forget_ways(&mut self, region: RegionId) -> Block {
        let model = self.model;
        self.clear_all(self.frame.object(), |purpose, _| {
            matches!(purpose, Use::Way(vertex, _) if route::child_in(model, region, vertex).is_some())
        })
    }
}
