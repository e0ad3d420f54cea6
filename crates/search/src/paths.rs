//! Shortest paths to states that the first pass met.
//!
//! The first pass keeps no parents. So the search is made again, keeping its levels, which are then
//! swept backwards once for all paths together: each goes on to its least predecessor in the level
//! before. If memory does not hold all the levels, the oldest are dropped, and made again when the
//! sweep gets to them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use crate::ask::keep_least;
use crate::expand::{Batch, Halt};
use crate::explore::{Crew, Explorer};
use crate::frontier::{CHUNK, Keys};
use crate::gauge::Gauge;
use crate::hand::Hand;
use crate::keys::Dictionary;
use crate::width::{Width, with_width};
use crate::{GoalSet, Limits, NextState, Peers, Site, StateStore, States, Stop, Witness, parallel};

/// For each witness, the states from an initial one up to and with its own. They depend neither on
/// the number of threads nor on the memory.
pub fn paths(space: &dyn NextState, limits: &Limits, to: &[&Witness]) -> Result<Vec<States>, Stop> {
    Site::default().paths(space, limits, to)
}

/// Every member gets the paths.
pub(crate) fn among(
    peers: &dyn Peers,
    space: &dyn NextState,
    limits: &Limits,
    to: &[&Witness],
) -> Result<Vec<States>, Stop> {
    let dictionary = Dictionary::new(space.shape(), space.reduction().is_some());
    let mut crew = Crew::new(space, &dictionary, *limits).among(peers);
    let mut backwards: Vec<_> = to.iter().map(|witness| States::of(&witness.state)).collect();
    let mut depth = to.iter().map(|witness| witness.level).max().unwrap_or(0);
    while depth > 0 {
        for level in last_levels(&mut crew, depth)?.into_iter().rev() {
            let under_way =
                backwards.iter_mut().zip(to).filter(|(_, witness)| witness.level >= depth);
            step_back(&mut crew, level, under_way.map(|(path, _)| path).collect())?;
            depth -= 1;
        }
    }
    let reverse = |path: States| {
        let mut forwards = States::new(space.shape().words);
        path.iter().rev().for_each(|state| forwards.push(state));
        forwards
    };
    Ok(backwards.into_iter().map(reverse).collect())
}

/// As many of the last levels before `depth` as memory holds, and at least one.
fn last_levels(crew: &mut Crew, depth: usize) -> Result<VecDeque<Keys>, Stop> {
    crew.hands.iter_mut().for_each(|hand| hand.expander.found.sources = None);
    let peers = crew.peers;
    let mut explorer = Explorer::new(crew, GoalSet::all());
    peers.agree(explorer.start())?;
    let mut levels = VecDeque::new();
    loop {
        let level = shedding(&mut levels, || peers.agree(explorer.copy_level()))?;
        levels.push_back(level);
        if explorer.depth + 1 == depth {
            return Ok(levels);
        }
        shedding(&mut levels, || explorer.advance())?;
    }
}

/// Tries `attempt`, and again with fewer `levels` while it lacks memory.
fn shedding<T>(
    levels: &mut VecDeque<Keys>,
    mut attempt: impl FnMut() -> Result<T, Stop>,
) -> Result<T, Stop> {
    loop {
        match attempt() {
            Err(Stop::Memory) if !levels.is_empty() => {
                drop(levels.drain(..levels.len().div_ceil(2)))
            }
            result => return result,
        }
    }
}

/// Adds to each of `paths` the least state of `level` that has a step to its last one.
fn step_back(crew: &mut Crew, level: Keys, paths: Vec<&mut States>) -> Result<(), Stop> {
    let (space, peers) = (crew.space, crew.peers);
    let mut ends = StateStore::new(space.shape().words);
    let numbers = Vec::from_iter(paths.iter().map(|path| ends.insert(path.get(path.len() - 1)).0));
    let own = peers.agree(predecessors(crew, level, ends.states()))?;
    let own = own.iter().flat_map(|(end, state)| [&[*end as u64], &state[..]].concat());
    let mut least = BTreeMap::new();
    for found in peers.gather(own.collect())?.concat().chunks_exact(1 + space.shape().words) {
        keep_least(space, &mut least, found[0] as u32, &found[1..]);
    }
    for (path, number) in paths.into_iter().zip(numbers) {
        path.push(least.get(&number).expect("a state has a predecessor in the level before"));
    }
    Ok(())
}

/// States of `level`, each with the position of one of `ends` that it has a step to. The least is
/// among them.
fn predecessors(
    crew: &mut Crew,
    mut level: Keys,
    ends: &States,
) -> Result<Vec<(usize, Vec<u64>)>, Stop> {
    loop {
        let ends = crew.encode(ends);
        level.widen(ends.words);
        let numbers: FxHashMap<_, _> = ends.data.chunks_exact(ends.words).zip(0..).collect();
        let count = crew.hire(level.len());
        let chunks = Mutex::new(level.data.chunks(CHUNK * ends.words));
        let sweep = Sweep { space: crew.space, gauge: &crew.gauge, ends: &numbers, chunks };
        let results = parallel::each(&mut crew.hands[..count], |hand| {
            with_width!(ends.words, |width| sweep.least_predecessors(width, hand))
        });
        match results.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(found) => return Ok(found.into_iter().flatten().collect()),
            Err(Halt::Stop(stop)) => return Err(stop),
            Err(Halt::KeysTooLong | Halt::TableFull | Halt::OutboxFull) => {}
        }
    }
}

/// What the threads share while they sweep one level.
struct Sweep<'a> {
    space: &'a dyn NextState,
    gauge: &'a Gauge<'a>,
    /// The keys at which paths end so far, each with a number.
    ends: &'a FxHashMap<&'a [u64], usize>,
    chunks: Mutex<std::slice::Chunks<'a, u64>>,
}

impl Sweep<'_> {
    fn least_predecessors(
        &self,
        width: impl Width,
        Hand { expander, pace, .. }: &mut Hand,
    ) -> Result<BTreeMap<usize, Vec<u64>>, Halt> {
        expander.asker.codec.catch_up(width.words() as u32 * 64)?;
        expander.found.sources.get_or_insert_default();
        let mut least = BTreeMap::new();
        let take = || self.chunks.lock().expect("no thread panics while it takes a chunk").next();
        while let Some(mut chunk) = take() {
            while !chunk.is_empty() {
                self.gauge.limits.check_time()?;
                let batch;
                (batch, chunk) = chunk.split_at(chunk.len().min(pace.0 * width.words()));
                expander.expand(
                    Batch {
                        width,
                        keys: &States::listing(width.words(), batch),
                        settled: &GoalSet::all(),
                    },
                    None,
                )?;
                for (source, key) in expander.found.with_sources(width) {
                    if let Some(&end) = self.ends.get(key) {
                        let state =
                            expander.asker.codec.states(width.words(), width.key(batch, source));
                        keep_least(self.space, &mut least, end, state.words());
                    }
                }
                pace.adjust(batch.len() / width.words(), expander.found.keys.len() / width.words());
            }
        }
        Ok(least)
    }
}
