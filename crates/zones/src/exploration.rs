//! What a search with inclusion has found.

use std::collections::BTreeMap;

use veristate_search::{Components, FirstPass, GoalId, GroupId};

use crate::level::Link;
use crate::locations::{LocationId, Locations, START};
use crate::outline::{Stepper, without_clocks};
use crate::{Frame, Guard, Time, Timing};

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
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hop {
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
        let hop = |&edge: &u32| {
            let target = self.locations.target(edge).expect("the edge has led to a zone");
            let (timing, to) = (self.locations.label(edge).1, self.locations.frame(target));
            let mut swaps = Vec::new();
            stepper.leave(&outline, from);
            stepper.step(std::mem::replace(&mut from, to), timing, to);
            stepper.sort_twins(to, |swap| swaps.push(swap));
            outline.clear();
            stepper.arrive(&mut outline);
            Hop { timing: timing.clone(), target: self.locations.state(target).to_vec(), swaps }
        };
        Path { hops: edges.iter().rev().map(hop).collect(), guard }
    }

    /// If the goal was met: the greatest value that its clock had there, or for a [`Guard::Below`] the
    /// least. It is exact if the search was complete, and the value is within the clock's bounds.
    pub fn best_value(&self, goal: GoalId) -> Option<Time> {
        self.sightings.get(&goal).map(|it| it.best)
    }

    /// After a complete search: false if no run goes on for ever by steps that `counts` accepts, which
    /// is given the source of each, its frame and its group.
    pub fn may_go_round(&self, counts: impl Fn(&[u64], &Frame, GroupId) -> bool) -> bool {
        let (locations, counts) = (&self.locations, &counts);
        let successors = |from: LocationId| {
            let has_edges = from != START && locations.is_described(from);
            let edges = if has_edges { locations.edges(from) } else { 0..0 };
            let is_taken = move |&edge: &u32| {
                self.is_open[edge as usize]
                    && counts(locations.state(from), locations.frame(from), locations.label(edge).0)
            };
            edges.filter(is_taken).filter_map(|edge| locations.target(edge))
        };
        let components = Components::of(locations.len(), successors);
        (0..locations.len() as LocationId).any(|it| components.is_on_a_cycle(it))
    }
}
