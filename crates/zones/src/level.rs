//! From one level of zones to the next.
//!
//! Threads first share out the sources and make their successors, and then share out the locations and
//! store what came for them. Each location gets its outlines in the order of their sources, so the next
//! level is the same on any number of threads. A zone is expanded even if one of the next level
//! includes it, so that every path is a shortest one.

use std::ops::Range;

use veristate_search::{Gauge, Stop, parallel};

use crate::antichain::Antichain;
use crate::locations::{LocationId, Locations};
use crate::matrix::{Entry, packed_length};
use crate::outline::{Stepper, passes, sketch};

/// The entries of the sources that a thread takes at a time.
const TASK_ENTRIES: usize = 1 << 13;
/// The tasks of each of several threads, between two meetings.
const TASKS_IN_A_ROUND: usize = 16;
const BYTES_BESIDE_AN_OUTLINE: usize = 48;

/// How a zone came about: by this edge from the zone that has this position among all levels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    pub parent: u32,
    pub edge: u32,
}

/// Zones, in order.
#[derive(Clone, Default)]
pub(crate) struct Zones<E> {
    pub heads: Vec<Head>,
    entries: Vec<E>,
}

#[derive(Clone, Copy)]
pub(crate) struct Head {
    pub location: LocationId,
    pub link: Link,
    /// Where its outline ends.
    end: usize,
}

impl<E: Entry> Zones<E> {
    /// Adds the outline that `write` appends.
    pub fn push(&mut self, location: LocationId, link: Link, write: impl FnOnce(&mut Vec<E>)) {
        write(&mut self.entries);
        self.heads.push(Head { location, link, end: self.entries.len() });
    }

    pub fn get(&self, at: usize) -> (Head, &[E]) {
        let start = at.checked_sub(1).map_or(0, |before| self.heads[before].end);
        (self.heads[at], &self.entries[start..self.heads[at].end])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Head, &[E])> {
        (0..self.heads.len()).map(|at| self.get(at))
    }

    fn clear(&mut self) {
        self.heads.clear();
        self.entries.clear();
    }

    /// All positions, in pieces with about the same number of entries.
    fn tasks(&self) -> Vec<Range<usize>> {
        let pieces = self.heads.chunk_by(|a, b| a.end / TASK_ENTRIES == b.end / TASK_ENTRIES);
        let next = |end: &mut usize, piece: &[Head]| {
            *end += piece.len();
            Some(*end - piece.len()..*end)
        };
        pieces.scan(0, next).collect()
    }
}

/// All outlines that no other includes.
pub(crate) struct Store<E> {
    /// One for each thread. Locations go to them in turn.
    shards: Vec<Shard<E>>,
    steppers: Vec<Stepper<E>>,
    /// For each task of a round, the successors for each shard.
    made: Vec<Vec<Zones<E>>>,
    pub steps: u64,
}

#[derive(Clone, Default)]
struct Shard<E> {
    antichains: Vec<Antichain<E>>,
    zones: usize,
    /// One for each outline that was added in this level.
    added: Vec<(LocationId, Link)>,
}

impl<E: Entry> Store<E> {
    pub fn new(threads: usize) -> Self {
        let tasks = if threads == 1 { 1 } else { threads * TASKS_IN_A_ROUND };
        Self {
            shards: vec![Shard::default(); threads],
            steppers: (0..threads).map(|_| Stepper::default()).collect(),
            made: vec![vec![Zones::default(); threads]; tasks],
            steps: 0,
        }
    }

    pub fn zones(&self) -> usize {
        self.shards.iter().map(|shard| shard.zones).sum()
    }

    /// The level after `level`, which lies at `depth` and whose first zone has the position `first`.
    pub fn advance(
        &mut self,
        locations: &Locations,
        level: &Zones<E>,
        (depth, first): (usize, u32),
        gauge: &Gauge,
    ) -> Result<Zones<E>, Stop> {
        let count = self.shards.len();
        for shard in &mut self.shards {
            let wanted = locations.len().div_ceil(count);
            gauge.spend((wanted - shard.antichains.len()) * size_of::<Antichain<E>>())?;
            shard.antichains.resize(wanted, Antichain::default());
        }
        for round in level.tasks().chunks(self.made.len()) {
            gauge.tick(self.zones(), depth)?;
            let made = &mut self.made[..round.len()];
            parallel::share(&mut self.steppers, round.iter().zip(&mut *made), |stepper, task| {
                task.1.iter_mut().for_each(Zones::clear);
                task.0.clone().try_for_each(|at| {
                    expand(stepper, locations, level.get(at), first + at as u32, task.1, gauge)
                })
            })?;
            self.steps += made.iter().flatten().map(|it| it.heads.len() as u64).sum::<u64>();
            let hands = &mut self.steppers[..count.min(round.len())];
            parallel::share(hands, self.shards.iter_mut().enumerate(), |_, (at, shard)| {
                made.iter().try_for_each(|task| shard.insert(&task[at], count, gauge))
            })?;
        }
        self.take_level(gauge)
    }

    fn take_level(&mut self, gauge: &Gauge) -> Result<Zones<E>, Stop> {
        let added = self.shards.iter().flat_map(|shard| &shard.added);
        let mut changed: Vec<LocationId> = added.map(|&(location, _)| location).collect();
        changed.sort_unstable();
        changed.dedup();
        let (mut level, count) = (Zones::default(), self.shards.len());
        for location in changed {
            let Shard { antichains, added, .. } = &mut self.shards[location as usize % count];
            for (note, outline) in antichains[location as usize / count].take_new() {
                gauge.spend(size_of_val(outline) + size_of::<Head>())?;
                level.push(location, added[note as usize].1, |it| it.extend_from_slice(outline));
            }
        }
        self.shards.iter_mut().for_each(|shard| shard.added.clear());
        Ok(level)
    }
}

/// Adds the successors of the zone at the position `parent`, each for its shard.
fn expand<E: Entry>(
    stepper: &mut Stepper<E>,
    locations: &Locations,
    (head, outline): (Head, &[E]),
    parent: u32,
    into: &mut [Zones<E>],
    gauge: &Gauge,
) -> Result<(), Stop> {
    let from = locations.frame(head.location);
    stepper.leave(outline, from);
    for edge in locations.edges(head.location) {
        let timing = &locations.label(edge).timing;
        let is_open = |_: &LocationId| passes(outline, from, timing.guard);
        let Some(target) = locations.target(edge).filter(is_open) else { continue };
        let to = locations.frame(target);
        stepper.step(from, timing, to);
        stepper.sort_twins(to, |_| ());
        let zones = &mut into[target as usize % into.len()];
        if zones.entries.len() + packed_length(to.clocks.len() + 1) > zones.entries.capacity() {
            gauge.spend(size_of_val(&zones.entries[..]) + size_of_val(&zones.heads[..]))?;
        }
        zones.push(target, Link { parent, edge }, |entries| stepper.arrive(entries));
    }
    Ok(())
}

impl<E: Entry> Shard<E> {
    fn insert(&mut self, zones: &Zones<E>, shards: usize, gauge: &Gauge) -> Result<(), Stop> {
        let mut bytes = 0;
        for (Head { location, link, .. }, outline) in zones.iter() {
            let antichain = &mut self.antichains[location as usize / shards];
            let note = self.added.len() as u32;
            if let Some(replaced) = antichain.insert(outline, sketch(outline), note) {
                self.added.push((location, link));
                self.zones = self.zones + 1 - replaced;
                bytes += size_of_val(outline) + BYTES_BESIDE_AN_OUTLINE;
            }
        }
        gauge.limits.check_time()?;
        gauge.spend(bytes)
    }
}
