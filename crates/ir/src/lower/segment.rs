//! A branch along a segment: exits, the effect, and what it comes to.

use veristate_model::checked::{PseudostateKind, RegionId, TransitionId, VertexId};
use veristate_model::run::{Action, Violation};

use super::Lowering;
use super::action::Site;
use super::commute::Resource;
use super::key::{Key, Summary};
use super::plan::groups;
use super::route::{self, Track, is};
use super::slots::Use;
use crate::{Block, Expr, Mark, Stmt};

/// A stretch of a branch that begins by leaving states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Leg {
    Whole(TransitionId),
    /// A segment into a join that is not the last to come, and so leaves only its source.
    Early(TransitionId),
    /// What all the segments of a fork leave together, before they begin.
    Fork(VertexId),
}

impl Lowering<'_> {
    pub(super) fn begin_segment(&mut self, segment: TransitionId) -> Block {
        let model = self.model;
        let mut out = self.observe_firing(segment);
        let source = model.transitions[segment].sources[0];
        if is(model, source, PseudostateKind::Fork) {
            out.push(self.call(Key::Cross(Leg::Whole(segment))));
        } else if is(model, source, PseudostateKind::EntryPoint)
            && route::scope(model, segment).is_empty()
        {
            out.extend(self.act(Site::Await(segment)));
        } else if self.meeting(segment).is_some_and(|(_, at)| is(model, at, PseudostateKind::Join))
        {
            let early = vec![self.call(Key::Depart(Leg::Early(segment)))];
            out.extend(Stmt::branch(
                self.must_wait(segment),
                early,
                self.set_out(Leg::Whole(segment)),
            ));
        } else {
            out.extend(self.set_out(Leg::Whole(segment)));
        }
        out
    }

    /// The vertex from which a leg sets out.
    pub(super) fn origin(&self, leg: Leg) -> VertexId {
        match leg {
            Leg::Whole(segment) | Leg::Early(segment) => self.model.transitions[segment].sources[0],
            Leg::Fork(fork) => fork,
        }
    }

    /// The regions that a leg empties.
    pub(super) fn scope(&self, leg: Leg) -> Vec<RegionId> {
        match leg {
            Leg::Whole(segment) => route::scope(self.model, segment),
            Leg::Early(segment) => Vec::from_iter(route::waiting_region(self.model, segment)),
            Leg::Fork(fork) => route::scope(self.model, self.model.vertices[fork].outgoing[0]),
        }
    }

    /// The track of a leg once it has emptied its regions.
    pub(super) fn crossing_track(&self, leg: Leg) -> Track {
        let (model, origin) = (self.model, self.origin(leg));
        match leg {
            Leg::Whole(segment) if is(model, origin, PseudostateKind::Fork) => {
                Track::at(model, route::anchor(model, model.transitions[segment].targets[0]))
            }
            _ => self
                .scope(leg)
                .first()
                .map_or(Track::at(model, origin), |&region| Track::Region(region)),
        }
    }

    /// Begins a leg. The firing set keeps other branches out of what a transition leaves, but not out
    /// of what is left past a pseudostate, or by the last of several that come to a join in one step.
    pub(super) fn set_out(&mut self, leg: Leg) -> Block {
        let (model, origin) = (self.model, self.origin(leg));
        let from_state = model.vertices[origin].pseudostate().is_none();
        let at_home =
            self.scope(leg).iter().all(|&region| Track::at(model, origin) == Track::Region(region));
        if !from_state && (at_home || is(model, origin, PseudostateKind::EntryPoint)) {
            vec![self.call(Key::Cross(leg))]
        } else if from_state
            && !matches!(leg, Leg::Whole(segment) if self.meeting(segment).is_some())
        {
            vec![self.call(Key::Depart(leg))]
        } else {
            self.act(Site::Abandon(leg))
        }
    }

    pub(super) fn cross(&mut self, leg: Leg) -> Block {
        match leg {
            Leg::Fork(fork) => self.branch_out(fork),
            Leg::Whole(segment) => self.traverse(leg, segment),
            Leg::Early(segment) => {
                let (early, last) =
                    (self.traverse(leg, segment), self.set_out(Leg::Whole(segment)));
                Stmt::branch(self.must_wait(segment), early, last)
            }
        }
    }

    fn traverse(&mut self, leg: Leg, segment: TransitionId) -> Block {
        if self.model.transitions[segment].effect.is_some() {
            return self.act(Site::Effect(leg));
        }
        vec![
            self.mark(Mark::Action(Action::Traverse(segment))),
            self.call(Key::Sequel(Site::Effect(leg))),
        ]
    }

    /// What follows the effect: the region waits, or branches make for the targets.
    pub(super) fn after_effect(&mut self, leg: Leg, segment: TransitionId) -> Block {
        let model = self.model;
        let mut wait = Block::new();
        if let Some((region, meeting)) = self.meeting(segment) {
            self.writes(Resource::Meeting(meeting));
            wait.push(Stmt::set(
                self.slot(Use::Region(region)),
                self.shape.waiting_code(region, meeting),
            ));
        }
        if let Leg::Early(_) = leg {
            return wait;
        }
        let mut onward = Block::new();
        if !is(model, self.origin(leg), PseudostateKind::Fork) {
            onward.extend(self.end_waiting(&self.scope(leg)));
        }
        if let Some((_, meeting)) = self.meeting(segment) {
            onward
                .extend(self.end_waiting(&Vec::from_iter(route::waiting_regions(model, meeting))));
        }
        onward.extend(self.make_for_targets(segment));
        match self.meeting(segment) {
            Some((_, at)) if is(model, at, PseudostateKind::ExitPoint) => {
                Stmt::branch(self.must_wait(segment), wait, onward)
            }
            _ => onward,
        }
    }

    /// Makes inactive each of these regions, which hold no active state, if it waits.
    pub(super) fn end_waiting(&mut self, regions: &[RegionId]) -> Block {
        let waiting: Vec<_> =
            regions.iter().filter(|&&each| !self.shape.meetings[each].is_empty()).collect();
        waiting.into_iter().map(|&region| self.clear(Use::Region(region))).collect()
    }

    /// For a segment into a join or an exit point where several regions meet: its own, and the vertex.
    pub(super) fn meeting(&self, segment: TransitionId) -> Option<(RegionId, VertexId)> {
        let region = route::waiting_region(self.model, segment)?;
        let target = self.model.transitions[segment].targets[0];
        self.shape.meetings[region].contains(&target).then_some((region, target))
    }

    /// Whether some other region has yet to come to the segment's join or exit point.
    pub(super) fn must_wait(&mut self, segment: TransitionId) -> Expr {
        let Some((own, meeting)) = self.meeting(segment) else { return false.into() };
        self.reads(Resource::Meeting(meeting));
        let others =
            route::waiting_regions(self.model, meeting).into_iter().filter(|&each| each != own);
        let missing = |region| {
            Expr::differ(self.slot(Use::Region(region)), self.shape.waiting_code(region, meeting))
        };
        Expr::any(others.map(missing).collect::<Vec<_>>())
    }

    /// A branch comes to a pseudostate, all of whose enclosing states are active.
    pub(super) fn come_to(&mut self, vertex: VertexId) -> Block {
        use PseudostateKind::{Choice, DeepHistory, ShallowHistory, Terminate};
        match self.model.vertices[vertex].pseudostate() {
            Some(Terminate) => self.act(Site::Terminate(vertex)),
            Some(ShallowHistory | DeepHistory) => self.come_to_history(vertex),
            Some(Choice) => self.act(Site::Pick(vertex)),
            _ => {
                let planned = vec![self.call(Key::Pass(vertex))];
                Stmt::branch(
                    self.is_set(Use::Way(vertex, 0)),
                    planned,
                    self.act(Site::Pick(vertex)),
                )
            }
        }
    }

    /// Picks a path out of each of these pseudostates as things stand, or fails at the first with none.
    pub(super) fn pick_paths(&mut self, vertices: &[VertexId]) -> Block {
        let mut out = Block::new();
        for &vertex in vertices {
            let found = self.survey_vertex(vertex, &mut out);
            self.fail_if(Expr::negate(found.open), Violation::StuckChoice(vertex), &mut out);
        }
        out.extend(
            vertices.iter().map(|&vertex| self.call(Key::PlanFrom(vertex))).collect::<Block>(),
        );
        out.push(self.call_last(Summary::ForgetSurveys(self.frame.object())));
        out
    }

    pub(super) fn pass(&mut self, vertex: VertexId) -> Block {
        if is(self.model, vertex, PseudostateKind::Fork) {
            self.set_out(Leg::Fork(vertex))
        } else {
            self.branch_out(vertex)
        }
    }

    /// Begins the segment that was picked in each group of a pseudostate.
    fn branch_out(&mut self, vertex: VertexId) -> Block {
        self.writes(Resource::Way(vertex));
        let (mut out, mut branches) = (Block::new(), Vec::new());
        for (index, group) in groups(self.model, vertex).into_iter().enumerate() {
            let way = self.slot(Use::Way(vertex, index));
            let taken = self.copy(way.into(), &mut out);
            out.push(Stmt::set(way, 0));
            let mut cases: Vec<_> =
                group.iter().map(|&each| vec![self.call(Key::Segment(each))]).collect();
            let last = cases.pop().unwrap_or_default();
            let track = match group[..] {
                [] => continue,
                [first, ..] => self.crossing_track(Leg::Whole(first)),
            };
            branches.push((track, Stmt::switch(taken, (1..).zip(cases).collect(), last)));
        }
        out.extend(self.spawn_entries(branches));
        out
    }
}
