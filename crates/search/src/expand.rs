//! From the keys of a batch of states to the keys of their successors, on one thread.
//!
//! Groups take turns over the whole batch. Each asks its memo first, and only the states that are
//! unknown there are put to the worker.

use crate::ask::Asker;
use crate::keys::{Dictionary, TooLong};
use crate::memo::{Found, Memo};
use crate::table::Table;
use crate::trial::{Rival, Score, Trial};
use crate::width::{Width, quick_hash};
use crate::{GoalSet, GroupId, Limits, NextState, PartId, States, Stop};

/// The words that the memos of one thread may take together.
const MEMO_WORDS: usize = 1 << 21;

/// Why a batch was not finished. Taking it again from its start does no harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Halt {
    /// It is time to exchange states with the other members.
    OutboxFull,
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
    pub asker: Asker<'s>,
    groups: Vec<Knowledge>,
    /// The successors of the last batch.
    pub found: Found,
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
            asker: Asker::new(space, dictionary, limits),
            groups: shape.groups.iter().map(knowledge).collect(),
            found: Found::default(),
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
        let count = batch.keys.len();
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
        Ok(self.asker.canonicalize(batch.width, &mut self.found.keys[done..])?)
    }

    fn expand_with_proviso(
        &mut self,
        batch: Batch<impl Width>,
        groups: &[GroupId],
        finished: &Table,
    ) -> Result<(), Halt> {
        let states = self.asker.codec.states(batch.width.words(), batch.keys.words());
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
            self.asker.canonicalize(batch.width, &mut self.found.keys[done..])?;
            for (source, key) in self.found.with_sources(batch.width).filter(|_| !are_put_off) {
                leads_on[source] = leads_on[source] || !finished.contains(key);
            }
        }
        Ok(())
    }

    /// Adds to `found` what one group does at these positions of its batch.
    pub fn expand_group(&mut self, job: Job<impl Width>, positions: &[u32]) -> Result<(), Halt> {
        let group = job.group.0 as usize;
        let sees_all = self.groups[group].parts.len() == self.space.shape().parts.len();
        if sees_all || !self.groups[group].trial.admits(positions.len()) {
            return self.ask(job, positions, false);
        }
        let [_, unknown, distinct, repeated] = &mut self.spare;
        let [mut unknown, mut distinct, mut repeated] =
            [unknown, distinct, repeated].map(std::mem::take);
        let (mut missed, before) = (0, self.found.keys.len());
        self.recall(job, positions, &mut unknown);
        if !unknown.is_empty() {
            // Neighbours in a batch are much alike: learn from one of each kind, then ask again.
            split_repeats(
                job,
                &self.groups[group].memo.mask,
                &unknown,
                &mut distinct,
                &mut repeated,
            );
            self.ask(job, &distinct, true)?;
            self.recall(job, &repeated, &mut unknown);
            self.ask(job, &unknown, true)?;
            missed = distinct.len() + unknown.len();
        }
        let successors = (self.found.keys.len() - before) / job.width.words();
        let rival = if self.asker.codec.is_plain() {
            Rival::Plain(job.width.words())
        } else {
            Rival::Coded
        };
        self.groups[group]
            .trial
            .record(Score { asked: positions.len(), missed, successors }, rival);
        self.spare[1..].swap_with_slice(&mut [unknown, distinct, repeated]);
        Ok(())
    }

    fn recall(&mut self, job: Job<impl Width>, positions: &[u32], unknown: &mut Vec<u32>) {
        self.update_mask(job);
        unknown.clear();
        let memo = &self.groups[job.group.0 as usize].memo;
        memo.recall(job.width, job.keys.words(), positions, &mut self.found, unknown);
    }

    fn update_mask(&mut self, job: Job<impl Width>) {
        let budget = (MEMO_WORDS / self.groups.len()).max(1 << 12);
        let (known, codec) = (&mut self.groups[job.group.0 as usize], &self.asker.codec);
        if known.memo.mask.len() != job.width.words() {
            (known.memo, known.masked_bits) = (Memo::new(job.width.words(), budget), None);
        }
        if known.masked_bits.replace(codec.bits()) != Some(codec.bits()) {
            known.parts.iter().for_each(|&part| codec.add_to_mask(part, &mut known.memo.mask));
        }
    }

    fn ask(&mut self, job: Job<impl Width>, positions: &[u32], learns: bool) -> Result<(), Halt> {
        if positions.is_empty() {
            return Ok(());
        }
        let known = &mut self.groups[job.group.0 as usize];
        for part in self.asker.ask(job, positions)? {
            if !known.parts.contains(part) {
                known.parts.push(*part);
                known.memo.clear();
                known.masked_bits = None;
            }
        }
        let first = self.found.keys.len();
        self.asker.add_answer(job, positions, &known.parts, &mut self.found)?;
        if learns {
            self.update_mask(job);
            self.asker.teach(
                job,
                &self.found.keys[first..],
                &mut self.groups[job.group.0 as usize].memo,
            );
        }
        Ok(())
    }
}

/// States that are expanded together.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'b, W> {
    pub width: W,
    pub keys: &'b States,
    pub settled: &'b GoalSet,
}

impl<'b, W> Batch<'b, W> {
    pub fn turn_of(self, group: GroupId) -> Job<'b, W> {
        Job { width: self.width, keys: self.keys, settled: self.settled, group }
    }
}

/// One group's turn at one batch.
#[derive(Clone, Copy)]
pub(crate) struct Job<'j, W> {
    pub width: W,
    pub keys: &'j States,
    pub settled: &'j GoalSet,
    pub group: GroupId,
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
        let key = job.width.key(job.keys.words(), position as usize);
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
