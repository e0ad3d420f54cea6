//! Entering states, from the outside in.

use veristate_model::checked::{PseudostateKind, RegionId, TransitionId, VertexId};

use super::Lowering;
use super::action::Site;
use super::commute::Resource;
use super::key::Key;
use super::route::{self, Track, is};
use super::routine::Routine;
use super::slots::Use;
use crate::{Block, Expr, Stmt};

/// Where a branch that enters states is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Goal {
    Vertex(VertexId),
    /// This state, and inside it what each region remembers.
    Deep(VertexId),
    /// One target of a fork, while the states on the way are on that of another too. With the fork's
    /// position in [`Lowering::forks`].
    Shared(VertexId, usize),
}

impl Goal {
    pub fn target(self) -> VertexId {
        let (Goal::Vertex(target) | Goal::Deep(target) | Goal::Shared(target, _)) = self;
        target
    }
}

impl Lowering<'_> {
    /// Starts a branch to each target of a segment that has run its effect.
    pub(super) fn make_for_targets(&mut self, segment: TransitionId) -> Block {
        let model = self.model;
        let (scope, joint) = (route::scope(model, segment), route::joint_targets(model, segment));
        let fork = (joint.len() > 1).then(|| self.fork_position(joint));
        let mut branches = Vec::new();
        for &target in &model.transitions[segment].targets {
            let goal = fork.map_or(Goal::Vertex(target), |fork| Goal::Shared(target, fork));
            let body =
                match scope.iter().find(|&&each| route::child_in(model, each, target).is_some()) {
                    Some(&region) => self.enter_after_effect(segment, region, goal),
                    None if is(model, target, PseudostateKind::ExitPoint) => self.come_to(target),
                    // The target is around the source, or is the source of a local transition.
                    None if model.transitions[segment].sources[0] == target => Block::new(),
                    None => self.complete_if_done(target),
                };
            branches.push((Track::at(model, route::anchor(model, target)), body));
        }
        self.spawn_entries(branches)
    }

    fn fork_position(&mut self, targets: Vec<VertexId>) -> usize {
        self.forks.iter().position(|known| *known == targets).unwrap_or_else(|| {
            self.forks.push(targets);
            self.forks.len() - 1
        })
    }

    /// Within one region, the entry of a target with no entry behaviour is one action with the effect.
    fn enter_after_effect(&mut self, segment: TransitionId, region: RegionId, goal: Goal) -> Block {
        let (model, target) = (self.model, goal.target());
        let transition = &model.transitions[segment];
        let is_joined = transition.effect.is_some()
            && matches!(goal, Goal::Vertex(_))
            && matches!(transition.sources[..], [source] if model.vertices[source].container == Some(region))
            && model.vertices[target].container == Some(region)
            && model.vertices[target].pseudostate().is_none();
        let apart =
            if is_joined { self.has_behavior_now(Routine::Entry(target)) } else { true.into() };
        let separate = (apart.constant() != Some(0)).then(|| self.call(Key::Towards(region, goal)));
        let joined = (apart.constant() != Some(1))
            .then(|| self.call(Key::Perform(Site::Enter(target, goal))));
        Stmt::branch(apart, Vec::from_iter(separate), Vec::from_iter(joined))
    }

    pub(super) fn towards(&mut self, region: RegionId, goal: Goal) -> Block {
        let (model, target) = (self.model, goal.target());
        let next = route::child_in(model, region, target).expect("the region holds the target");
        if model.vertices[next].pseudostate().is_some() {
            return self.come_to(next);
        }
        let Goal::Shared(_, fork) = goal else { return self.act(Site::Enter(next, goal)) };
        if !self.forks[fork].iter().any(|&other| other != target && model.is_inside(other, next)) {
            return self.act(Site::Enter(next, Goal::Vertex(target)));
        }
        let passed = self.further_in(next, goal).map(|(_, body)| body).unwrap_or_default();
        Stmt::branch(self.is_active(next), passed, self.act(Site::Enter(next, goal)))
    }

    /// How the branch goes on from inside `state`, unless it has arrived.
    pub(super) fn further_in(&mut self, state: VertexId, goal: Goal) -> Option<(Track, Block)> {
        let (model, target) = (self.model, goal.target());
        match model.region_holding(state, target) {
            Some(region) => {
                let track = match goal {
                    Goal::Shared(..) => Track::at(model, route::anchor(model, target)),
                    _ => Track::Region(region),
                };
                Some((track, vec![self.call(Key::Towards(region, goal))]))
            }
            None if target == state || model.vertices[target].outgoing.is_empty() => None,
            None => Some((Track::Point(target), self.come_to(target))),
        }
    }

    /// What an entry does before its behaviour.
    pub(super) fn before_entry(&mut self, state: VertexId) -> Block {
        let region = self.container(state);
        self.writes(Resource::Active(state));
        let mut out = vec![Stmt::set(self.slot(Use::Region(region)), self.shape.codes[state])];
        if self.remembers(region) {
            out.push(self.clear(Use::Memory(region)));
        }
        out
    }

    /// Starts the state's timers and activity, and a branch in each region that no branch is heading for.
    pub(super) fn after_entry(&mut self, state: VertexId, goal: Goal) -> Block {
        let model = self.model;
        if model.vertices[state].is_final() {
            return self.complete_if_done(model.regions[self.container(state)].state);
        }
        let mut out = self.call_timers(state);
        out.extend(self.start_activity(state));
        let targets = match goal {
            Goal::Shared(_, fork) => self.forks[fork].clone(),
            _ => vec![goal.target()],
        };
        let mut branches = Vec::from_iter(self.further_in(state, goal));
        for &region in model.vertices[state].regions() {
            let key = match goal {
                _ if targets.iter().any(|&target| route::claims(model, target, region)) => None,
                Goal::Deep(_) => Some(Key::RestoreDeep(region)),
                _ => model.regions[region].initial.map(Key::Segment),
            };
            branches.extend(key.map(|key| (Track::Region(region), vec![self.call(key)])));
        }
        out.extend(if branches.is_empty() {
            self.complete_if_done(state)
        } else {
            self.spawn_entries(branches)
        });
        out
    }

    /// Whether the entry, exit or do behaviour has a form for the event being dispatched.
    fn has_behavior_now(&mut self, routine: Routine) -> Expr {
        let events: Vec<_> =
            routine.forms(self.model).into_iter().map(|(event, _)| event).collect();
        let applies =
            |event: Option<_>| event.map_or(true.into(), |event| self.is_dispatching(event));
        Expr::any(events.into_iter().map(applies).collect::<Vec<_>>())
    }
}
