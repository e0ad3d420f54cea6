//! What can still happen after a zone, whatever values the clocks have in it.
//!
//! A step that waits for no timer can be taken from all of them. And from all of them a run can *drift*:
//! it takes the steps that hold time still, and otherwise waits until some timer is at its deadline.
//! Which one that is depends on the values, so drifting helps only if every way of it does.

use veristate_search::{Components, Edge, Graph, Limits, Stop};

use crate::engine::{Actor, ActorKind, Lettered};

/// For each state of a whole graph, true only if from all its values some run comes to a `wanted` edge,
/// or to a state that `is_sure` marks.
pub(crate) fn surely_reaches(
    graph: &Graph,
    space: &Lettered,
    limits: &Limits,
    mut is_sure: Vec<bool>,
    wanted: impl Fn(Edge) -> bool,
) -> Result<Vec<bool>, Stop> {
    let zones = Zones { graph, space };
    let free = |state| zones.edges(state).filter(|&edge| !zones.is_expiry(edge));
    let free_targets = |state| free(state).filter_map(Edge::target);
    let components = Components::of(graph.size(), free_targets);
    let is_tick =
        |state| space.progress.as_ref().is_none_or(|it| it(graph.states_at([state]).words()));
    let ticks: Vec<bool> = graph.indices().map(is_tick).collect();
    loop {
        limits.check_time()?;
        let is_there = |state: u32| is_sure[state as usize] || free(state).any(&wanted);
        is_sure = components.can_reach(free_targets, is_there);
        let may_miss = zones.may_miss(&is_sure, &ticks, &wanted);
        if is_sure.iter().zip(&may_miss).all(|(is_sure, may_miss)| is_sure != may_miss) {
            return Ok(is_sure);
        }
        is_sure = may_miss.into_iter().map(|it| !it).collect();
    }
}

#[derive(Clone, Copy)]
struct Zones<'a> {
    graph: &'a Graph<'a>,
    space: &'a Lettered<'a>,
}

impl Zones<'_> {
    /// For each state that is not sure, whether a run may drift from there and meet nothing that is
    /// wanted or sure. One that drifts for ever lets time diverge, or ends in steps that take none.
    fn may_miss(
        self,
        is_sure: &[bool],
        ticks: &[bool],
        wanted: impl Fn(Edge) -> bool,
    ) -> Vec<bool> {
        let is_open =
            |edge: &Edge| !wanted(*edge) && edge.target().is_none_or(|to| !is_sure[to as usize]);
        let open = |state: u32| {
            self.drift(state).filter(move |_| !is_sure[state as usize]).filter(is_open)
        };
        let targets = |state| open(state).filter_map(Edge::target);
        let is_instant =
            |edge: &Edge| self.graph.label(*edge).group.is_some_and(|it| self.space.is_instant(it));
        let all = Components::of(is_sure.len(), targets);
        let instant = Components::of(is_sure.len(), |state| {
            open(state).filter(is_instant).filter_map(Edge::target)
        });
        all.can_reach(targets, |state| {
            let ends =
                self.drift(state).next().is_none() || open(state).any(|it| it.target().is_none());
            let goes_round =
                instant.is_on_a_cycle(state) || (ticks[state as usize] && all.is_on_a_cycle(state));
            !is_sure[state as usize] && (ends || goes_round)
        })
    }

    fn drift(self, state: u32) -> impl Iterator<Item = Edge> {
        let is_urgent =
            move |edge| self.space.actor(self.graph, edge).is_some_and(Actor::holds_time_still);
        let may_wait = !self.edges(state).any(is_urgent);
        self.edges(state)
            .filter(move |&it| if may_wait { self.is_expiry(it) } else { is_urgent(it) })
    }

    fn edges(self, state: u32) -> impl Iterator<Item = Edge> {
        self.graph.edges(state).iter().copied()
    }

    fn is_expiry(self, edge: Edge) -> bool {
        self.space.actor(self.graph, edge).is_some_and(|it| it.kind == ActorKind::Timer)
    }
}
