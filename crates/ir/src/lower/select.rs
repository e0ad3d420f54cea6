//! Which transitions are enabled, and which of them fire together.
//!
//! A path leaves one outermost state, at its *level*, and two paths conflict if their levels nest. So a
//! maximal set without a conflict is chosen from the top: at each level, either one transition of that
//! level, or in each region below, a maximal set of its own.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use veristate_model::checked::{Operator, TransitionId, Value, VertexId};
use veristate_model::run::Fact;

use super::Lowering;
use super::interest::Interest;
use super::key::{Key, Summary};
use super::plan::UNBOUNDED;
use super::route::Track;
use super::slots::Use;
use crate::{Block, Expr, Mark, Register, Stmt};

/// Transitions of one level, out of different simple states of one region: at most one is enabled, so
/// they share a flag. Any other transition has a lane to itself.
struct Lane {
    enabled: Register,
    /// Each with the source under which it was met.
    members: Vec<(VertexId, TransitionId)>,
    /// The states around those sources, from the top of the selection.
    around: Vec<VertexId>,
    /// The depths that its level can have.
    levels: BTreeSet<Value>,
    /// The greatest and the least depth of the level of an open path.
    best: Expr,
    worst: Expr,
    /// The lanes with a source inside one of its own.
    outranked_by: BTreeSet<usize>,
}

/// The transitions that one event triggers in a state and inside it, once their guards have been read.
pub(super) struct Selection {
    lanes: Vec<Lane>,
    /// The lane of each transition that has one to itself, and of each group that shares one.
    own: FxHashMap<TransitionId, usize>,
    shared: FxHashMap<(Track, Value, usize), usize>,
    /// The depth of the state at the top. A level further out counts as this one.
    floor: Value,
    completing: bool,
    pub deferred: Expr,
}

/// What a level does: it picks, while all guards still see the state before, and then it fires.
#[derive(Default)]
struct Phases {
    pick: Block,
    fire: Block,
}

impl Lowering<'_> {
    /// Reads the guards, and drops each transition that an inner one outranks.
    pub(super) fn survey_transitions(
        &mut self,
        interest: &Interest,
        top: VertexId,
        completing: bool,
        out: &mut Block,
    ) -> Selection {
        let mut selection = Selection {
            lanes: Vec::new(),
            own: FxHashMap::default(),
            shared: FxHashMap::default(),
            floor: self.shape.depth(Track::at(self.model, top)),
            completing,
            deferred: false.into(),
        };
        let (mut joins, mut walk) = (Block::new(), Block::new());
        self.survey_state(&mut selection, interest, &mut vec![top], &mut joins, &mut walk);
        let flags = selection
            .lanes
            .iter()
            .map(|lane| lane.enabled.into())
            .chain([selection.deferred.clone()]);
        let results =
            selection.lanes.iter().flat_map(|lane| [lane.best.clone(), lane.worst.clone()]);
        out.extend(flags.chain(results).filter_map(|each| match each {
            Expr::Read(place) => Some(Stmt::Assign(place, 0.into())),
            _ => None,
        }));
        out.extend(joins.into_iter().chain(walk));
        let mut drops = Block::new();
        for lane in selection.lanes.iter().filter(|lane| !lane.outranked_by.is_empty()) {
            let outranked = self.copy(selection.any_enabled(&lane.outranked_by), out);
            drops.extend(Stmt::when(outranked, vec![Stmt::set(lane.enabled, 0)]));
        }
        out.extend(drops);
        selection
    }

    /// Surveys the last state of `path` and those inside it, and gives their lanes. A transition with
    /// several sources is surveyed in `joins`, before all others.
    fn survey_state(
        &mut self,
        selection: &mut Selection,
        interest: &Interest,
        path: &mut Vec<VertexId>,
        joins: &mut Block,
        out: &mut Block,
    ) -> BTreeSet<usize> {
        let state = *path.last().expect("the path starts at the top");
        let below = interest.below(state);
        let mut own = BTreeSet::new();
        for (position, &transition) in interest.triggered_in(state).iter().enumerate() {
            let is_join = self.model.transitions[transition].sources.len() > 1;
            own.insert(match selection.own.get(&transition) {
                Some(&lane) => lane,
                None => {
                    let lane = self.lane(
                        selection,
                        path,
                        transition,
                        (below.is_empty() && !is_join).then_some(position),
                    );
                    let survey = self.survey_transition(selection, lane, state, transition);
                    if is_join {
                        joins.extend(survey)
                    } else {
                        out.extend(survey)
                    }
                    lane
                }
            });
        }
        let mut inside = BTreeSet::new();
        for (region, states) in below {
            let mut cases = Vec::new();
            for inner in states {
                let mut body = Block::new();
                path.push(inner);
                inside.append(&mut self.survey_state(selection, interest, path, joins, &mut body));
                path.pop();
                cases.push((inner, body));
            }
            out.extend(self.on_state(region, cases, Block::new()));
        }
        own.iter().for_each(|&lane| selection.lanes[lane].outranked_by.extend(&inside));
        inside.append(&mut own);
        if interest.deferring.contains(&state) {
            if selection.deferred.constant().is_some() {
                selection.deferred = self.register().into();
            }
            if let Expr::Read(deferred) = &selection.deferred {
                let defer = vec![Stmt::Assign(deferred.clone(), 1.into())];
                out.extend(Stmt::when(Expr::negate(selection.any_enabled(&inside)), defer));
            }
        }
        inside
    }

    /// With a `position` among the transitions of its state, the transition may share its lane.
    fn lane(
        &mut self,
        selection: &mut Selection,
        path: &[VertexId],
        transition: TransitionId,
        position: Option<usize>,
    ) -> usize {
        let (&state, around) = path.split_last().expect("the path starts at the top");
        let (track, fresh) = (Track::at(self.model, state), selection.lanes.len());
        let depths = &self.outlook(transition).depths;
        let levels: BTreeSet<_> = depths.iter().map(|&each| each.max(selection.floor)).collect();
        let only = levels.first().copied().filter(|_| levels.len() == 1);
        let index = match only.zip(position) {
            Some((level, position)) => {
                *selection.shared.entry((track, level, position)).or_insert(fresh)
            }
            None => *selection.own.entry(transition).or_insert(fresh),
        };
        if index == fresh {
            let mut depth = || only.map_or_else(|| self.register().into(), Expr::from);
            let (best, worst, enabled) = (depth(), depth(), self.register());
            let (members, around, outranked_by) = (Vec::new(), around.to_vec(), BTreeSet::new());
            selection.lanes.push(Lane {
                enabled,
                members,
                around,
                levels,
                best,
                worst,
                outranked_by,
            });
        }
        selection.lanes[index].members.push((state, transition));
        index
    }

    fn survey_transition(
        &mut self,
        selection: &Selection,
        lane: usize,
        met_in: VertexId,
        id: TransitionId,
    ) -> Block {
        let (lane, sources) = (&selection.lanes[lane], &self.model.transitions[id].sources);
        let mut ready = Vec::new();
        for &source in sources.iter().filter(|_| sources.len() > 1) {
            ready.push(self.is_active(source));
            ready.extend(
                (selection.completing && source != met_in).then(|| self.is_complete(source)),
            );
        }
        let (mut guarded, mut onward) = (Block::new(), Block::new());
        let guard = self.guard(id, &mut guarded);
        let found = self.survey(id, &mut onward);
        onward.push(Stmt::set(lane.enabled, found.open));
        for (result, depth) in [(&lane.best, found.best), (&lane.worst, found.worst)] {
            if let Expr::Read(place) = result {
                onward.push(Stmt::Assign(
                    place.clone(),
                    Expr::binary(Operator::Max, depth, selection.floor),
                ));
            }
        }
        guarded.extend(Stmt::when(guard, onward));
        Stmt::when(Expr::all(ready), guarded)
    }

    /// Whether some transition is enabled, and the code that then fires any one maximal set.
    pub(super) fn fire_any_set(
        &mut self,
        selection: Selection,
        interest: &Interest,
        top: VertexId,
    ) -> (Expr, Block) {
        let all: Vec<_> = (0..selection.lanes.len()).collect();
        let mut out = Block::new();
        let Phases { pick, fire } = self.level(&selection, interest, &[top], &all, &mut out);
        out.extend(pick);
        out.push(self.call_last(Summary::ForgetSurveys(self.frame.object())));
        out.extend(fire);
        (selection.any_enabled(&all), out)
    }

    /// Chooses among `lanes`, whose sources are or lie in `states`, which share a track.
    fn level(
        &mut self,
        selection: &Selection,
        interest: &Interest,
        states: &[VertexId],
        lanes: &[usize],
        resets: &mut Block,
    ) -> Phases {
        let track = Track::at(self.model, states[0]);
        let (depth, chosen) = (self.shape.depth(track), self.register());
        resets.push(Stmt::set(chosen, 0));
        let (mut options, mut segments, mut deeper) = (Vec::new(), Vec::new(), Vec::new());
        for &index in lanes {
            let lane = &selection.lanes[index];
            if lane.levels.contains(&depth) {
                let fits = [
                    lane.enabled.into(),
                    at_most(depth, lane.best.clone()),
                    at_most(lane.worst.clone(), depth),
                ];
                let pick = self.for_member(lane, |this, transition| {
                    segments.push((
                        segments.len() as Value + 1,
                        vec![this.call(Key::Segment(transition))],
                    ));
                    let mut out = this.plan_at_level(selection, lane, transition, depth);
                    out.push(Stmt::set(chosen, segments.len() as Value));
                    out
                });
                options.push((Expr::all(fits), pick));
            }
            deeper.extend((lane.levels.last() > Some(&depth)).then_some(index));
        }
        let stays_inside = |&index: &usize| {
            let lane = &selection.lanes[index];
            Expr::all([lane.enabled.into(), at_most(depth + 1, lane.best.clone())])
        };
        let inside = self.levels_below(selection, interest, track, &deeper, resets);
        options.push((Expr::any(deeper.iter().map(stays_inside)), inside.pick));
        if let ([(_, pick)], [(_, fire)], true) = (
            &options[..options.len() - 1],
            &segments[..],
            depth == selection.floor && deeper.is_empty(),
        ) {
            return Phases { pick: pick.clone(), fire: fire.clone() };
        }
        Phases {
            pick: self.choose_among(options, Block::new()),
            fire: Stmt::switch(chosen.into(), segments, inside.fire),
        }
    }

    /// The levels in the regions of the states of `track`. At most one of those states has an enabled lane.
    fn levels_below(
        &mut self,
        selection: &Selection,
        interest: &Interest,
        track: Track,
        lanes: &[usize],
        resets: &mut Block,
    ) -> Phases {
        let steps = (self.shape.depth(track) - selection.floor) as usize;
        let mut by_region: std::collections::BTreeMap<
            _,
            std::collections::BTreeMap<_, Vec<usize>>,
        > = Default::default();
        for &index in lanes {
            let lane = &selection.lanes[index];
            let inner = lane.around.get(steps + 1).copied().unwrap_or(lane.members[0].0);
            by_region
                .entry(lane.around[steps])
                .or_default()
                .entry(self.container(inner))
                .or_default()
                .push(index);
        }
        let mut whole = Phases::default();
        for (state, regions) in by_region {
            let mut branches = Vec::new();
            for (region, states) in interest.below(state) {
                let Some(lanes) = regions.get(&region) else { continue };
                let Phases { pick, fire } = self.level(selection, interest, &states, lanes, resets);
                whole.pick.extend(pick);
                branches.push(fire);
            }
            whole.fire.extend(self.spawn(branches));
        }
        whole
    }

    /// Picks a path of the transition that has its level at `depth`.
    fn plan_at_level(
        &mut self,
        selection: &Selection,
        lane: &Lane,
        transition: TransitionId,
        depth: Value,
    ) -> Block {
        let plan = self.call(Key::PlanSegment(transition));
        if lane.levels.len() == 1 {
            return vec![plan];
        }
        let reach = self.slot(Use::Reach(self.frame.object()));
        let level = Expr::binary(Operator::Max, reach, selection.floor);
        vec![Stmt::set(reach, UNBOUNDED), plan, Stmt::Require(Expr::equal(level, depth))]
    }

    /// Runs what `make` gives for the member of an enabled lane whose source is active.
    fn for_member(
        &mut self,
        lane: &Lane,
        mut make: impl FnMut(&mut Self, TransitionId) -> Block,
    ) -> Block {
        if let [(_, only)] = lane.members[..] {
            return make(self, only);
        }
        let cases = lane
            .members
            .iter()
            .map(|&(source, transition)| (source, make(self, transition)))
            .collect();
        self.on_state(self.container(lane.members[0].0), cases, Block::new())
    }

    /// Notes each pair of enabled transitions that conflict.
    pub(super) fn note_conflicts(&mut self, selection: &Selection) -> Block {
        let mut out = Block::new();
        for (index, one) in selection.lanes.iter().enumerate() {
            for (later, other) in selection.lanes.iter().enumerate().skip(index + 1) {
                if one.outranked_by.contains(&later) || other.outranked_by.contains(&index) {
                    continue;
                }
                let Some(common) = self.common_depth(selection, one, other) else { continue };
                let nested =
                    Expr::any([one, other].map(|lane| at_most(lane.worst.clone(), common)));
                let both = Expr::all([one.enabled.into(), other.enabled.into(), nested]);
                if both.constant() != Some(0) {
                    out.extend(Stmt::when(both, self.mark_conflict(one, other)));
                }
            }
        }
        out
    }

    fn mark_conflict(&mut self, one: &Lane, other: &Lane) -> Block {
        let mark = |this: &mut Self, a: TransitionId, b: TransitionId| {
            vec![this.mark(Mark::Fact(Fact::Conflict(a.min(b), a.max(b))))]
        };
        let track = |lane: &Lane| Track::at(self.model, lane.members[0].0);
        if track(one) != track(other) {
            return self
                .for_member(one, |this, a| this.for_member(other, |this, b| mark(this, a, b)));
        }
        let rivals: FxHashMap<_, _> = other.members.iter().copied().collect();
        let sources: FxHashMap<_, _> =
            one.members.iter().map(|&(source, each)| (each, source)).collect();
        self.for_member(one, |this, a| {
            rivals.get(&sources[&a]).map_or_else(Block::new, |&b| mark(this, a, b))
        })
    }

    /// The depth of the innermost track that holds the sources of both lanes, unless they are never
    /// active together.
    fn common_depth(&self, selection: &Selection, one: &Lane, other: &Lane) -> Option<Value> {
        let shared = one.around.iter().zip(&other.around).take_while(|(a, b)| a == b).count();
        let next = |lane: &Lane| lane.around.get(shared).copied().unwrap_or(lane.members[0].0);
        let is_group = |lane: &Lane| lane.around.len() == shared && lane.members.len() > 1;
        let depth = selection.floor + shared as Value;
        if Track::at(self.model, next(one)) != Track::at(self.model, next(other)) {
            Some(depth - 1)
        } else {
            (next(one) == next(other) || is_group(one) || is_group(other)).then_some(depth)
        }
    }
}

impl Selection {
    fn any_enabled<'a>(&self, lanes: impl IntoIterator<Item = &'a usize>) -> Expr {
        Expr::any(lanes.into_iter().map(|&lane| self.lanes[lane].enabled.into()))
    }
}

fn at_most(left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
    Expr::binary(Operator::LessOrEqual, left, right)
}
