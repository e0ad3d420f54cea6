//! From the keys of a batch of states to the keys of their successors, on one thread.
//!
//! Groups take turns over the whole batch. Each asks its memo first, and only the states that are
//! unknown there are decoded and handed to the worker. An outcome that raised a goal which is not
//! yet settled is never remembered, so every state that raises it in that level is seen.

use std::collections::BTreeMap;

use crate::keys::{Codec, Dictionary, TooLong};
use crate::memo::{Found, MOST_SUCCESSORS, Memo, Trial};
use crate::table::Table;
use crate::width::{Buffer, Width, quick_hash};
use crate::{
    GoalId, GoalSet, GroupId, Limits, NextState, PartId, States, Stop, Successors, Worker,
};

/// The words that the memos of one thread may take together.
const MEMO_WORDS: usize = 1 << 21;

/// Why a batch was not finished. Taking it again from its start does no harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Halt {
    TableFull,
    KeysTooLong,
    Stop(Stop),
}

impl From<TooLong> for Halt {
    fn from(_: TooLong) -> Self {
        Halt::KeysTooLong
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Stop(stop)
    }
}

pub(crate) struct Expander<'s> {
    space: &'s dyn NextState,
    worker: Box<dyn Worker + 's>,
    pub codec: Codec<'s>,
    groups: Vec<Knowledge>,
    /// The successors of the last batch.
    pub found: Found,
    /// The least state that has raised each goal, since the caller last took these.
    pub raised: BTreeMap<GoalId, Vec<u64>>,
    /// The keys that the worker was last asked about, their states, and its answer.
    asked: Buffer<u64>,
    states: States,
    answer: Successors,
    /// Lists of positions, kept for their memory.
    spare: [Vec<u32>; 4],
}

/// What this thread has learnt about one group.
struct Knowledge {
    /// The parts that it has looked at so far.
    parts: Vec<PartId>,
    memo: Memo,
    /// How many bits of a key were in use when the memo's mask was made.
    masked_bits: Option<u32>,
    trial: Trial,
}

impl<'s> Expander<'s> {
    pub fn new(space: &'s dyn NextState, dictionary: &'s Dictionary, limits: Limits<'s>) -> Self {
        let shape = space.shape();
        let knowledge = |group: &crate::Group| Knowledge {
            parts: group.parts.clone(),
            memo: Memo::new(0, 0),
            masked_bits: None,
            trial: Trial::default(),
        };
        Self {
            space,
            worker: space.worker(limits),
            codec: Codec::new(dictionary, shape),
            groups: shape.groups.iter().map(knowledge).collect(),
            found: Found::default(),
            raised: BTreeMap::new(),
            asked: Buffer::default(),
            states: States::new(shape.words),
            answer: Successors::new(shape.words),
            spare: Default::default(),
        }
    }

    /// Leaves the successors of `keys` in `found`. Groups are put off only if there is a table of the
    /// `finished` levels, to which nobody adds meanwhile.
    pub fn expand(
        &mut self,
        batch: Batch<impl Width>,
        finished: Option<&Table>,
    ) -> Result<(), Halt> {
        let count = batch.keys.len() / batch.width.words();
        self.found.begin(count);
        let mut positions = std::mem::take(&mut self.spare[0]);
        positions.clear();
        positions.extend(0..count as u32);
        let shape = self.space.shape();
        let mut groups = shape.group_ids().zip(&shape.groups).peekable();
        if let Some(finished) = finished {
            let first_tier = std::iter::from_fn(|| groups.next_if(|(_, group)| group.tier == 0));
            self.expand_with_proviso(
                batch,
                &Vec::from_iter(first_tier.map(|(id, _)| id)),
                finished,
            )?;
        }
        let (mut tier, done) = (0, self.found.keys.len());
        for (id, group) in groups {
            if group.tier > tier {
                tier = group.tier;
                positions.retain(|&position| !self.found.stepped[position as usize]);
            }
            if positions.is_empty() {
                break;
            }
            self.expand_group(batch.turn_of(id), &positions)?;
        }
        self.spare[0] = positions;
        Ok(self.canonicalize_from(batch.width, done)?)
    }

    fn expand_with_proviso(
        &mut self,
        batch: Batch<impl Width>,
        groups: &[GroupId],
        finished: &Table,
    ) -> Result<(), Halt> {
        let states = self.codec.states(batch.width.words(), batch.keys);
        let stride = self.groups.len();
        let mut put_off = vec![false; states.len() * stride];
        self.space.reduction().inspect(|reduction| reduction.put_off(&states, &mut put_off));
        self.found.sources.get_or_insert_default();
        let mut leads_on = vec![false; states.len()];
        for are_put_off in [false, true] {
            let done = self.found.keys.len();
            for &group in groups {
                let is_due = |&at: &u32| {
                    !leads_on[at as usize]
                        && put_off[at as usize * stride + group.0 as usize] == are_put_off
                };
                self.expand_group(
                    batch.turn_of(group),
                    &Vec::from_iter((0..states.len() as u32).filter(is_due)),
                )?;
            }
            self.canonicalize_from(batch.width, done)?;
            for (source, key) in self.found.with_sources(batch.width).filter(|_| !are_put_off) {
                leads_on[source] = leads_on[source] || !finished.contains(key);
            }
        }
        Ok(())
    }

    /// Makes the successors in `found` canonical, from the word `first` on.
    fn canonicalize_from(&mut self, width: impl Width, first: usize) -> Result<(), TooLong> {
        if let Some(reduction) = self.space.reduction().filter(|it| it.merges_states()) {
            self.codec.decode(
                width,
                &self.found.keys[first..],
                self.codec.all_parts(),
                &mut self.states,
            );
            reduction.canonicalize(&mut self.states);
            self.codec.encode_whole(width, &self.states, &mut self.found.keys[first..])?;
        }
        Ok(())
    }

    fn expand_group(&mut self, job: Job<impl Width>, positions: &[u32]) -> Result<(), Halt> {
        let group = job.group.0 as usize;
        let sees_all = self.groups[group].parts.len() == self.space.shape().parts.len();
        if sees_all || !self.groups[group].trial.admits(positions.len()) {
            return self.ask_worker(job, positions, false);
        }
        let [_, unknown, distinct, repeated] = &mut self.spare;
        let [mut unknown, mut distinct, mut repeated] =
            [unknown, distinct, repeated].map(std::mem::take);
        self.recall(job, positions, &mut unknown);
        let mut missed = 0;
        if !unknown.is_empty() {
            // Neighbours in a batch are much alike: learn from one of each kind, then ask again.
            split_repeats(
                job,
                &self.groups[group].memo.mask,
                &unknown,
                &mut distinct,
                &mut repeated,
            );
            self.ask_worker(job, &distinct, true)?;
            self.recall(job, &repeated, &mut unknown);
            self.ask_worker(job, &unknown, true)?;
            missed = distinct.len() + unknown.len();
        }
        // A worker is quick where there is nothing to decode, so the memo has to do better there.
        let one_in = if self.codec.is_plain() { 8 } else { 2 };
        self.groups[group].trial.record(positions.len(), missed, one_in);
        self.spare[1..].swap_with_slice(&mut [unknown, distinct, repeated]);
        Ok(())
    }

    fn recall(&mut self, job: Job<impl Width>, positions: &[u32], unknown: &mut Vec<u32>) {
        self.update_mask(job);
        unknown.clear();
        let memo = &self.groups[job.group.0 as usize].memo;
        memo.recall(job.width, job.keys, positions, &mut self.found, unknown);
    }

    fn update_mask(&mut self, job: Job<impl Width>) {
        let budget = (MEMO_WORDS / self.groups.len()).max(1 << 12);
        let known = &mut self.groups[job.group.0 as usize];
        if known.memo.mask.len() != job.width.words() {
            (known.memo, known.masked_bits) = (Memo::new(job.width.words(), budget), None);
        }
        if known.masked_bits.replace(self.codec.bits()) != Some(self.codec.bits()) {
            known.parts.iter().for_each(|&part| self.codec.add_to_mask(part, &mut known.memo.mask));
        }
    }

    fn ask_worker(
        &mut self,
        job: Job<impl Width>,
        positions: &[u32],
        learn: bool,
    ) -> Result<(), Halt> {
        if positions.is_empty() {
            return Ok(());
        }
        let width = job.width;
        self.asked.clear();
        let asked =
            self.asked.room(positions.len() * width.words()).chunks_exact_mut(width.words());
        asked
            .zip(positions)
            .for_each(|(key, &at)| key.copy_from_slice(width.key(job.keys, at as usize)));
        self.asked.keep(positions.len() * width.words());
        let group = &self.space.shape().groups[job.group.0 as usize];
        let parts = group.parts.iter().chain(&group.rare_parts).copied();
        self.codec.decode(width, &self.asked, parts, &mut self.states);
        self.answer.clear();
        self.worker.expand(job.group, &self.states, job.settled, &mut self.answer)?;
        self.answer.raised.retain(|&(_, goal)| !job.settled.contains(goal));
        self.note_touched(job.group);
        self.note_raised(width);

        let first = self.found.keys.len();
        self.encode_answer(job)?;
        for &source in self.answer.sources.iter().chain(&self.answer.failed) {
            self.found.stepped[positions[source as usize] as usize] = true;
        }
        if let Some(sources) = &mut self.found.sources {
            self.answer
                .sources
                .iter()
                .for_each(|&source| sources.extend(&[positions[source as usize]]));
        }
        if learn {
            self.learn_answer(job, first);
        }
        Ok(())
    }

    fn note_touched(&mut self, group: GroupId) {
        let known = &mut self.groups[group.0 as usize];
        for part in &self.answer.touched {
            if !known.parts.contains(part) {
                known.parts.push(*part);
                known.memo.clear();
                known.masked_bits = None;
            }
        }
    }

    fn note_raised(&mut self, width: impl Width) {
        for raised in self.answer.raised.chunk_by(|a, b| a.0 == b.0) {
            let state =
                self.codec.states(width.words(), width.key(&self.asked, raised[0].0 as usize));
            for &(_, goal) in raised {
                keep_least(self.space, &mut self.raised, goal, state.words());
            }
        }
    }

    fn encode_answer(&mut self, job: Job<impl Width>) -> Result<(), TooLong> {
        if self.codec.is_plain() {
            self.found.keys.extend(self.answer.states.words());
            return Ok(());
        }
        let (width, sources) = (job.width, &self.answer.sources);
        let keys = self.found.keys.room(sources.len() * width.words());
        for (key, &source) in keys.chunks_exact_mut(width.words()).zip(sources) {
            key.copy_from_slice(width.key(&self.asked, source as usize));
        }
        for &id in &self.groups[job.group.0 as usize].parts {
            let part = self.space.shape().parts[id.0 as usize];
            let successors = self.answer.states.iter().zip(keys.chunks_exact_mut(width.words()));
            for ((state, key), &source) in successors.zip(sources) {
                if part.read(state) != part.read(self.states.get(source as usize)) {
                    self.codec.encode(id, state, key)?;
                }
            }
        }
        self.found.keys.keep(sources.len() * width.words());
        Ok(())
    }

    /// The answer's successors are in `found`, from the word `first` on.
    fn learn_answer(&mut self, job: Job<impl Width>, first: usize) {
        self.update_mask(job);
        let memo = &mut self.groups[job.group.0 as usize].memo;
        let mut successors = &self.found.keys[first..];
        let mut sources = self.answer.sources.iter().copied().peekable();
        let mut failed = self.answer.failed.iter().copied().peekable();
        let mut raised = self.answer.raised.iter().map(|&(source, _)| source).peekable();
        for (source, key) in (0..).zip(self.asked.chunks_exact(job.width.words())) {
            let count = skip_run(&mut sources, source);
            let own;
            (own, successors) = successors.split_at(count * job.width.words());
            let fails = skip_run(&mut failed, source) > 0;
            if skip_run(&mut raised, source) == 0 && count <= MOST_SUCCESSORS {
                memo.learn(job.width, key, own, fails);
            }
        }
    }
}

/// States that are expanded together.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'b, W> {
    pub width: W,
    pub keys: &'b [u64],
    pub settled: &'b GoalSet,
}

impl<'b, W> Batch<'b, W> {
    fn turn_of(self, group: GroupId) -> Job<'b, W> {
        Job { width: self.width, keys: self.keys, settled: self.settled, group }
    }
}

/// One group's turn at one batch.
#[derive(Clone, Copy)]
struct Job<'j, W> {
    width: W,
    keys: &'j [u64],
    settled: &'j GoalSet,
    group: GroupId,
}

/// How many of the next sources are `source`.
fn skip_run(sources: &mut std::iter::Peekable<impl Iterator<Item = u32>>, source: u32) -> usize {
    std::iter::from_fn(|| sources.next_if_eq(&source)).count()
}

/// Sorts `positions` into those that seem to equal an earlier one under `mask`, and the others.
fn split_repeats(
    job: Job<impl Width>,
    mask: &[u64],
    positions: &[u32],
    distinct: &mut Vec<u32>,
    repeated: &mut Vec<u32>,
) {
    distinct.clear();
    repeated.clear();
    let mut seen = [0u64; 128];
    for &position in positions {
        let key = job.width.key(job.keys, position as usize);
        let hash = quick_hash(key.iter().zip(mask).map(|(key, mask)| key & mask)) >> 51;
        let (word, bit) = (&mut seen[hash as usize / 64], 1 << (hash % 64));
        if *word & bit == 0 {
            distinct.push(position)
        } else {
            repeated.push(position)
        }
        *word |= bit;
    }
}

/// Makes `state` the one for `key`, unless that has a lesser one.
pub(crate) fn keep_least<K: Ord>(
    space: &dyn NextState,
    least: &mut BTreeMap<K, Vec<u64>>,
    key: K,
    state: &[u64],
) {
    let held = least.entry(key).or_insert_with(|| state.to_vec());
    if space.compare(state, held).is_lt() {
        held.copy_from_slice(state);
    }
}
