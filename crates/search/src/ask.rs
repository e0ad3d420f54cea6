//! Puts keys to a worker as states, and turns its answer back into keys.

use std::collections::BTreeMap;

use crate::expand::{Halt, Job};
use crate::keys::{Codec, Dictionary, TooLong};
use crate::memo::{Found, MOST_SUCCESSORS, Memo};
use crate::width::{Buffer, Width};
use crate::{GoalId, Limits, NextState, PartId, States, Successors, Worker};

pub(crate) struct Asker<'s> {
    space: &'s dyn NextState,
    worker: Box<dyn Worker + 's>,
    pub codec: Codec<'s>,
    /// The least state that has raised each goal, since the caller last took these.
    pub raised: BTreeMap<GoalId, Vec<u64>>,
    /// The keys of the last question, unless that was about a whole batch.
    picked: Buffer<u64>,
    /// Its states, unless those were the batch's own keys.
    states: States,
    answer: Successors,
    changed: Buffer<u32>,
}

impl<'s> Asker<'s> {
    pub fn new(space: &'s dyn NextState, dictionary: &'s Dictionary, limits: Limits<'s>) -> Self {
        Self {
            space,
            worker: space.worker(limits),
            codec: Codec::new(dictionary, space.shape()),
            raised: BTreeMap::new(),
            picked: Buffer::default(),
            states: States::new(space.shape().words),
            answer: Successors::new(space.shape().words),
            changed: Buffer::default(),
        }
    }

    /// Has the worker do the job at `positions`, and returns the rare parts that it touched.
    pub fn ask(&mut self, job: Job<impl Width>, positions: &[u32]) -> Result<&[PartId], Halt> {
        let (width, is_whole) = (job.width, positions.len() == job.keys.len());
        self.picked.clear();
        if !is_whole {
            let picked = self.picked.room(positions.len() * width.words());
            for (key, &at) in picked.chunks_exact_mut(width.words()).zip(positions) {
                key.copy_from_slice(width.key(job.keys.words(), at as usize));
            }
            self.picked.keep(positions.len() * width.words());
        }
        let keys = asked(job, &self.picked);
        let states = if is_whole && self.codec.is_plain() {
            job.keys
        } else {
            let group = &self.space.shape().groups[job.group.0 as usize];
            let parts = group.parts.iter().chain(&group.rare_parts).copied();
            self.codec.decode(width, keys, parts, &mut self.states);
            &self.states
        };
        self.answer.clear();
        self.worker.expand(job.group, states, job.settled, &mut self.answer)?;
        self.answer.raised.retain(|&(_, goal)| !job.settled.contains(goal));
        for raised in self.answer.raised.chunk_by(|a, b| a.0 == b.0) {
            let state = self.codec.states(width.words(), width.key(keys, raised[0].0 as usize));
            for &(_, goal) in raised {
                keep_least(self.space, &mut self.raised, goal, state.words());
            }
        }
        Ok(&self.answer.touched)
    }

    /// Adds the last answer to `found`. It differs from its sources in `parts` alone.
    pub fn add_answer(
        &mut self,
        job: Job<impl Width>,
        positions: &[u32],
        parts: &[PartId],
        found: &mut Found,
    ) -> Result<(), TooLong> {
        if self.codec.is_plain() {
            found.keys.extend(self.answer.states.words());
        } else {
            self.encode_answer(job, parts, &mut found.keys)?;
        }
        for sources in [&self.answer.sources, &self.answer.failed] {
            let stepped = &mut found.stepped[..];
            sources.iter().for_each(|&source| stepped[positions[source as usize] as usize] = true);
        }
        if let Some(sources) = &mut found.sources {
            self.answer.sources.iter().for_each(|&it| sources.extend(&[positions[it as usize]]));
        }
        Ok(())
    }

    fn encode_answer(
        &mut self,
        job: Job<impl Width>,
        parts: &[PartId],
        into: &mut Buffer<u64>,
    ) -> Result<(), TooLong> {
        let (width, Successors { states, sources, .. }) = (job.width, &self.answer);
        let (asked, keys) = (asked(job, &self.picked), into.room(sources.len() * width.words()));
        for (key, &source) in keys.chunks_exact_mut(width.words()).zip(sources) {
            key.copy_from_slice(width.key(asked, source as usize));
        }
        let (before, after, words) =
            (self.states.words(), states.words(), self.space.shape().words);
        for &id in parts {
            let part = self.space.shape().parts[id.0 as usize];
            let value = |states: &[u64], at: usize| {
                states[at * words + part.word] >> part.shift & part.limit()
            };
            let (changed, mut count) = (self.changed.room(sources.len()), 0);
            for (at, &source) in sources.iter().enumerate() {
                changed[count] = at as u32;
                count += usize::from(value(after, at) != value(before, source as usize));
            }
            let values =
                changed[..count].iter().map(|&at| (at as usize, value(after, at as usize)));
            self.codec.encode(width, id, values, keys)?;
        }
        into.keep(sources.len() * width.words());
        Ok(())
    }

    /// Teaches `memo` the last answer, whose keys are `successors`. An outcome that raised a goal is
    /// left out, so that every state which raises it before it is settled is seen.
    pub fn teach(&self, job: Job<impl Width>, mut successors: &[u64], memo: &mut Memo) {
        let mut sources = self.answer.sources.iter().copied().peekable();
        let mut failed = self.answer.failed.iter().copied().peekable();
        let mut raised = self.answer.raised.iter().map(|&(source, _)| source).peekable();
        for (source, key) in (0..).zip(asked(job, &self.picked).chunks_exact(job.width.words())) {
            let count = skip_run(&mut sources, source);
            let own;
            (own, successors) = successors.split_at(count * job.width.words());
            let fails = skip_run(&mut failed, source) > 0;
            if skip_run(&mut raised, source) == 0 && count <= MOST_SUCCESSORS {
                memo.learn(job.width, key, own, fails);
            }
        }
    }

    /// Makes each of `keys` that of the state which stands for its own.
    pub fn canonicalize(&mut self, width: impl Width, keys: &mut [u64]) -> Result<(), TooLong> {
        if let Some(reduction) = self.space.reduction().filter(|it| it.merges_states()) {
            self.codec.decode(width, keys, self.codec.all_parts(), &mut self.states);
            reduction.canonicalize(&mut self.states);
            self.codec.encode_whole(width, &self.states, keys)?;
        }
        Ok(())
    }
}

/// The keys of the last question.
fn asked<'k>(job: Job<'k, impl Width>, picked: &'k [u64]) -> &'k [u64] {
    if picked.is_empty() { job.keys.words() } else { picked }
}

/// How many of the next sources are `source`.
fn skip_run(sources: &mut std::iter::Peekable<impl Iterator<Item = u32>>, source: u32) -> usize {
    std::iter::from_fn(|| sources.next_if_eq(&source)).count()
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
