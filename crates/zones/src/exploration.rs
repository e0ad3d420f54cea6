//! What a search with inclusion has found.

use std::collections::BTreeMap;

use veristate_search::{Components, FirstPass, GoalId, GroupId};

use crate::level::Link;
use crate::locations::{Label, LocationId, Locations, START};
use crate::outline::{Stepper, without_clocks};
use crate::{Guard, Stage, Time, Timetable, Timing};

pub struct Exploration {
    /// Its states are the zones that no other includes.
    pub pass: FirstPass,
    pub(crate) locations: Locations,
    /// For each edge, whether some run takes it.
    pub(crate) is_open: Vec<bool>,
    /// For each zone that was expanded, level by level. The first is the start.
    pub(crate) links: Vec<Link>,
    pub(crate) sightings: BTreeMap<GoalId, Sighting>,
}

pub(crate) struct Sighting {
    /// The first that met the goal, and by which guard.
    pub zone: u32,
    pub guard: Guard,
    /// Of all zones that met it.
    pub best: Time,
}

/// Steps that can be taken one after another, from before the start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub hops: Vec<Hop>,
    /// Can hold after the last.
    pub guard: Guard,
    /// For each hop, and for the end, at which the guard holds.
    pub times: Timetable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hop {
    pub group: GroupId,
    pub timing: Timing,
    pub target: Vec<u64>,
    /// These [twins](crate::Twins) of the target then change places, in this order.
    pub swaps: Vec<usize>,
}

impl Exploration {
    /// A path with the fewest steps to where a goal that was raised is met.
    pub fn path(&self, goal: GoalId) -> Path {
        let Sighting { zone, guard, .. } = self.sightings[&goal];
        let zones = std::iter::successors(Some(zone), |&it| Some(self.links[it as usize].parent));
        let edges: Vec<u32> =
            zones.take_while(|&it| it != 0).map(|it| self.links[it as usize].edge).collect();

        // The swaps were not kept, so the zones are made again.
        let mut stepper = Stepper::<Time>::default();
        let (mut from, mut outline) = (self.locations.frame(START), without_clocks().to_vec());
        let (mut hops, mut stages) = (Vec::new(), Vec::new());
        for &edge in edges.iter().rev() {
            let target = self.locations.target(edge).expect("the edge has led to a zone");
            let (&Label { group, ref timing, .. }, to) =
                (self.locations.label(edge), self.locations.frame(target));
            let (mut swaps, mut swapped) = (Vec::new(), timing.clone());
            stepper.leave(&outline, from);
            stepper.step(std::mem::replace(&mut from, to), timing, to);
            stepper.sort_twins(to, |twins| {
                swaps.push(twins.swap);
                swapped.swap_after(&twins.clocks);
            });
            outline.clear();
            stepper.arrive(&mut outline);
            let target = self.locations.state(target).to_vec();
            hops.push(Hop { group, timing: timing.clone(), target, swaps });
            stages.push(Stage { timing: swapped, frame: to.clone() });
        }
        let times = Timetable::of(&stages, guard).expect("each path of zones has a run");
        Path { hops, guard, times }
    }

    /// The packed states that the search has reached.
    pub fn states(&self) -> impl Iterator<Item = &[u64]> {
        let met = START + 1..self.locations.len() as LocationId;
        met.filter(|&id| self.locations.is_described(id)).map(|id| self.locations.state(id))
    }

    /// If the goal was met: the greatest value that its clock had there, or for a [`Guard::Below`] the
    /// least. It is exact if the search was complete, and the value is within the clock's bounds.
    pub fn best_value(&self, goal: GoalId) -> Option<Time> {
        self.sightings.get(&goal).map(|it| it.best)
    }

    /// After a complete search: whether each step that some run takes from a location can be taken,
    /// at once or after a wait, whatever the clocks say there. Then what can happen after a location
    /// does not depend on its zone.
    pub fn ignores_clocks(&self) -> bool {
        let is_certain = |from: LocationId, edge: u32| {
            let frame = self.locations.frame(from);
            let can_wait = !frame.is_urgent && frame.clocks.len() == 1;
            can_wait
                || matches!(
                    self.locations.label(edge).timing.guard,
                    Guard::Always | Guard::AtLeast(_, 0)
                )
        };
        let mut all = 0..self.locations.len() as LocationId;
        all.all(|from| self.open_edges(from).all(|edge| is_certain(from, edge)))
    }

    /// After a complete search: false if no run goes on for ever by steps that `counts` accepts, which
    /// is given the source and the group of each.
    pub fn may_go_round(&self, counts: impl Fn(&[u64], GroupId) -> bool) -> bool {
        let components = Components::of(self.locations.len(), |from| self.targets(from, &counts));
        (0..self.locations.len() as LocationId).any(|it| components.is_on_a_cycle(it))
    }

    /// After a complete search: whether such steps go round in some locations that none of them
    /// leaves. That is exact for steps which ask nothing of a clock.
    pub fn has_trap(&self, counts: impl Fn(&[u64], GroupId) -> bool) -> bool {
        let components = Components::of(self.locations.len(), |from| self.targets(from, &counts));
        let stays =
            |&at: &LocationId| self.targets(at, &counts).all(|to| components.are_together(at, to));
        components.members().any(|it| components.is_on_a_cycle(it[0]) && it.iter().all(stays))
    }

    fn targets(
        &self,
        from: LocationId,
        counts: &impl Fn(&[u64], GroupId) -> bool,
    ) -> impl Iterator<Item = LocationId> {
        let locations = &self.locations;
        let counts = move |&edge: &u32| {
            from != START && counts(locations.state(from), locations.label(edge).group)
        };
        self.open_edges(from).filter(counts).filter_map(|edge| locations.target(edge))
    }

    fn open_edges(&self, from: LocationId) -> impl Iterator<Item = u32> {
        let edges =
            if self.locations.is_described(from) { self.locations.edges(from) } else { 0..0 };
        edges.filter(|&edge| self.is_open[edge as usize])
    }
}
