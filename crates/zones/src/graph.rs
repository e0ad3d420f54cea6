//! The zone graph without inclusion, as a space for the untimed algorithms.
//!
//! Its packed state is that of a location, the number of a zone, and the letter of the step that
//! led there, which may be anything in a source. It has a path, finite or not,
//! exactly where the system has a run with the same steps (Li, "Checking timed Büchi automata emptiness
//! using LU-abstractions", 2009). But a step from a zone need not be possible from all its values.

use std::cmp::Ordering;

use veristate_search::{
    GoalSet, GroupId, Limits, NextState, Shape, States, Stop, Successors, Worker,
};

use crate::locations::{Label, LocationId, Locations, START};
use crate::{Location, Numbering, TimedSystem, TimedWorker};

/// A worker forgets what it knows past this many edges, so that random runs need little memory.
const MOST_EDGES: usize = 1 << 22;

pub struct ZoneGraph<'a> {
    system: Box<dyn TimedSystem + 'a>,
    numbering: &'a Numbering,
    shape: Shape,
}

impl<'a> ZoneGraph<'a> {
    /// The steps of `system` are in the groups below `groups`. The first raises all goals.
    pub fn new(
        system: Box<dyn TimedSystem + 'a>,
        groups: usize,
        letter_words: usize,
        numbering: &'a Numbering,
    ) -> Self {
        let mut shape = Shape::opaque(system.words() + 1 + letter_words, 1);
        shape.groups = vec![shape.groups[0].clone(); groups];
        Self { system, numbering, shape }
    }

    fn expander<'w>(&'w self, limits: Limits<'w>) -> Expander<'w> {
        Expander {
            worker: self.system.worker(limits),
            words: self.system.words(),
            numbering: self.numbering,
            limits,
            locations: Locations::new(self.system.words(), Location::default()),
            batch: States::new(self.shape.words),
            groups: vec![Successors::new(self.shape.words); self.shape.groups.len()],
        }
    }
}

impl NextState for ZoneGraph<'_> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn initial(&self, limits: &Limits, into: &mut Successors) -> Result<(), Stop> {
        let mut expander = self.expander(*limits);
        expander.locations = Locations::new(self.system.words(), expander.worker.start()?);
        expander.expand_all(&[(START, Numbering::START)])?;
        expander.groups.iter().for_each(|made| into.append(made));
        Ok(())
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn Worker + 'a> {
        Box::new(self.expander(limits))
    }

    fn compare(&self, left: &[u64], right: &[u64]) -> Ordering {
        let words = self.system.words();
        let zones = || self.numbering.compare(left[words], right[words]);
        left[..words].cmp(&right[..words]).then_with(zones)
    }
}

/// It makes the steps of all groups at once, so those of the last batch are kept.
struct Expander<'a> {
    worker: Box<dyn TimedWorker + 'a>,
    words: usize,
    numbering: &'a Numbering,
    limits: Limits<'a>,
    locations: Locations,
    batch: States,
    groups: Vec<Successors>,
}

impl Worker for Expander<'_> {
    fn expand(
        &mut self,
        group: GroupId,
        from: &States,
        _: &GoalSet,
        into: &mut Successors,
    ) -> Result<(), Stop> {
        if self.batch != *from {
            let words = self.words;
            if self.locations.edge_count() > MOST_EDGES {
                self.locations = Locations::new(words, Location::default());
            }
            let source = |state: &[u64]| (self.locations.number(&state[..words]), state[words]);
            let sources: Vec<_> = from.iter().map(source).collect();
            self.batch.clear();
            self.expand_all(&sources)?;
            self.batch.clone_from(from);
        }
        into.append(&self.groups[group.0 as usize]);
        Ok(())
    }
}

impl Expander<'_> {
    fn expand_all(&mut self, sources: &[(LocationId, u64)]) -> Result<(), Stop> {
        self.describe(sources.iter().map(|&(location, _)| location).collect())?;
        let open: Vec<Vec<u32>> = sources.iter().map(|&source| self.open_edges(source)).collect();
        self.describe(open.iter().flatten().filter_map(|&it| self.locations.target(it)).collect())?;

        let Self { locations, numbering, groups, .. } = self;
        groups.iter_mut().for_each(Successors::clear);
        for ((source, &(location, zone)), edges) in (0..).zip(sources).zip(open) {
            let from = locations.frame(location);
            let raised = locations.raised(location).iter();
            let met = raised.filter(|&&(guard, _)| numbering.passes(zone, from, guard));
            met.for_each(|&(_, goal)| groups[0].raise(source, goal));
            let step = |&edge| {
                Some((&locations.label(edge).timing, locations.frame(locations.target(edge)?)))
            };
            let mut zones = numbering.after(zone, from, edges.iter().filter_map(step)).into_iter();
            for &edge in &edges {
                let Label { group, letter, .. } = locations.label(edge);
                let made = &mut groups[group.0 as usize];
                let Some(target) = locations.target(edge) else {
                    made.fail(source);
                    continue;
                };
                let zone = zones.next().expect("each step with a target has its zone");
                made.push(source, &[locations.state(target), &[zone], letter].concat());
            }
        }
        Ok(())
    }

    fn open_edges(&self, (location, zone): (LocationId, u64)) -> Vec<u32> {
        let frame = self.locations.frame(location);
        let is_open =
            |&it: &u32| self.numbering.passes(zone, frame, self.locations.label(it).timing.guard);
        self.locations.edges(location).filter(is_open).collect()
    }

    fn describe(&mut self, mut ids: Vec<LocationId>) -> Result<(), Stop> {
        ids.retain(|&id| !self.locations.is_described(id));
        ids.sort_unstable();
        ids.dedup();
        if !ids.is_empty() {
            let states = self.locations.states(ids.iter().copied());
            let answers = self.worker.locations(&states, &GoalSet::default())?;
            let steps = answers.iter().map(|location| location.steps.len()).sum();
            self.limits.check_memory(self.locations.bytes_for(steps))?;
            ids.into_iter().zip(answers).for_each(|(id, it)| self.locations.describe(id, it));
        }
        Ok(())
    }
}
