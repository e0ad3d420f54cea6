//! One thread's share of a level: take a chunk, expand it by batches, keep what is new.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::expand::{Batch, Expander, Halt};
use crate::frontier::{CHUNK, Frontier, Keys};
use crate::gauge::Gauge;
use crate::keys::{Dictionary, key_words};
use crate::peers::owner;
use crate::recent::Recent;
use crate::table::{Full, Inserter, Table};
use crate::width::{Width, with_width};
use crate::{GoalSet, States};

/// A batch is made to have about this many successors.
const BATCH_SUCCESSORS: usize = 4096;
/// A round ends when a thread has so many words to send.
const OUTBOX_WORDS: usize = 1 << 16;

/// What is done with the current keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    ExpandAndStore,
    /// Successors go on unstored, so that the cycle proviso sees only finished levels in the table.
    Expand,
    /// Those that are new go on.
    Store,
    /// Successors that this member owns are stored, and the others go into the outbox.
    Share,
}

/// What the threads share while they expand a level.
pub(crate) struct Level<'l> {
    pub stage: Stage,
    /// This member, of so many.
    pub member: usize,
    pub members: usize,
    pub depth: usize,
    pub words: usize,
    pub table: &'l Table,
    pub current: &'l Frontier,
    pub next: &'l Frontier,
    /// Chunks that are used up, kept for their memory.
    pub spare: &'l Frontier,
    pub settled: &'l GoalSet,
    pub gauge: &'l Gauge<'l>,
    /// Set by a thread that cannot go on, so that the others stop too.
    pub halted: AtomicBool,
}

#[repr(align(128))]
pub(crate) struct Hand<'s> {
    pub expander: Expander<'s>,
    pub steps: u64,
    pub pace: Pace,
    recent: Recent,
    /// The chunk of the next level that is being filled.
    filling: Keys,
    /// For each other member, whole states that it owns.
    pub outbox: Vec<Vec<u64>>,
}

/// How many states to expand at once. It starts low, since one state may have very many successors.
pub(crate) struct Pace(pub usize);

impl Pace {
    pub fn adjust(&mut self, states: usize, successors: usize) {
        let fitting = BATCH_SUCCESSORS * states / successors.max(1);
        self.0 = fitting.clamp(1, (2 * self.0).min(CHUNK));
    }
}

impl<'s> Hand<'s> {
    pub fn new(expander: Expander<'s>) -> Self {
        Self {
            expander,
            steps: 0,
            pace: Pace(1),
            recent: Recent::default(),
            filling: Keys::default(),
            outbox: Vec::new(),
        }
    }

    pub fn forget_table(&mut self) {
        self.recent = Recent::default();
    }

    /// The keys of `states`, as long as keys have become by then, in the memory of `data`.
    pub fn encode(&mut self, dictionary: &Dictionary, states: &States, mut data: Vec<u64>) -> Keys {
        let codec = &mut self.expander.asker.codec;
        loop {
            let words = key_words(dictionary.bits());
            data.clear();
            data.reserve_exact(states.len() * words);
            data.resize(states.len() * words, 0);
            let encoded = codec.catch_up(words as u32 * 64).and_then(|()| {
                with_width!(words, |width| codec.encode_whole(width, states, &mut data))
            });
            if encoded.is_ok() {
                return Keys { words, data };
            }
        }
    }

    /// Expands chunks until none is left or some thread halts. What is not done goes back.
    pub fn work(&mut self, level: &Level) -> Result<(), Halt> {
        let result = with_width!(level.words, |width| self.expand_chunks(width, level));
        if result.is_err() {
            level.halted.store(true, Ordering::Relaxed);
        }
        self.hand_over(level);
        result
    }

    fn expand_chunks(&mut self, width: impl Width, level: &Level) -> Result<(), Halt> {
        self.expander.asker.codec.catch_up(level.table.key_bits())?;
        let mut inserter = Inserter::new(level.table);
        while !level.halted.load(Ordering::Relaxed)
            && let Some(mut chunk) = level.current.take()
        {
            chunk.widen(width.words());
            let mut done = 0;
            while done < chunk.data.len() {
                let pace = if level.stage == Stage::Store { CHUNK } else { self.pace.0 };
                let end = chunk.data.len().min(done + pace * width.words());
                if let Err(halt) =
                    self.expand_batch(width, &chunk.data[done..end], level, &mut inserter)
                {
                    chunk.data.drain(..done);
                    level.current.chunks().push_front(chunk);
                    return Err(halt);
                }
                done = end;
            }
            chunk.data.clear();
            level.spare.chunks().push_front(chunk);
        }
        Ok(())
    }

    fn expand_batch(
        &mut self,
        width: impl Width,
        keys: &[u64],
        level: &Level,
        inserter: &mut Inserter,
    ) -> Result<(), Halt> {
        // Members own about as many states each.
        level.gauge.tick(level.table.len() * level.members, level.depth)?;
        if level.stage == Stage::Share
            && self.outbox.iter().map(Vec::len).sum::<usize>() > OUTBOX_WORDS
        {
            return Err(Halt::OutboxFull);
        }
        if level.stage == Stage::Store {
            let stored = inserter.insert(width.words(), keys, |_| true);
            return self.pass_on_stored(&inserter.new, stored, level);
        }
        let batch =
            Batch { width, keys: &States::listing(width.words(), keys), settled: level.settled };
        self.expander.expand(batch, (level.stage == Stage::Expand).then_some(level.table))?;
        let found = &self.expander.found.keys[..];
        let successors = found.len() / width.words();
        if successors > 16 * BATCH_SUCCESSORS {
            level.gauge.spend(2 * size_of_val(found))?;
        }
        self.recent.fit(width.key(keys, 0), level.table.len());
        let is_unseen = self.recent.sieve(width);
        match level.stage {
            Stage::Expand => {
                let unseen = sifted(width, found, is_unseen);
                level.gauge.spend(self.pass_on(&unseen, level))?;
            }
            Stage::Share => {
                let unseen = sifted(width, found, is_unseen);
                let own = self.post(width, unseen, level);
                let stored = inserter.insert(width, &own, |_| true);
                self.pass_on_stored(&inserter.new, stored, level)?;
            }
            Stage::ExpandAndStore | Stage::Store => {
                let stored = inserter.insert(width, found, is_unseen);
                self.pass_on_stored(&inserter.new, stored, level)?;
            }
        }
        self.steps += successors as u64;
        self.pace.adjust(keys.len() / width.words(), successors);
        Ok(())
    }

    /// Puts the states of other members into the outbox, and returns the keys of the rest.
    fn post(&mut self, width: impl Width, keys: Vec<u64>, level: &Level) -> Vec<u64> {
        let states = self.expander.asker.codec.states(width, &keys);
        self.outbox.resize(level.members, Vec::new());
        let mut own = Vec::with_capacity(keys.len());
        for (state, key) in states.iter().zip(keys.chunks_exact(width.words())) {
            match owner(state, level.members) {
                member if member == level.member => own.extend_from_slice(key),
                member => self.outbox[member].extend_from_slice(state),
            }
        }
        own
    }

    fn pass_on_stored(
        &mut self,
        new: &[u64],
        stored: Result<(), Full>,
        level: &Level,
    ) -> Result<(), Halt> {
        let taken =
            new.len() / level.words * level.table.bytes_for_each_key() + self.pass_on(new, level);
        if stored == Err(Full) {
            self.forget_table();
            return Err(Halt::TableFull);
        }
        Ok(level.gauge.spend(taken)?)
    }

    /// Moves `keys` to the next level, and returns how many bytes of fresh memory that took.
    fn pass_on(&mut self, mut keys: &[u64], level: &Level) -> usize {
        let (full, mut taken) = (CHUNK * level.words, 0);
        while !keys.is_empty() {
            if self.filling.data.is_empty() {
                let mut data = level.spare.take().unwrap_or_default().data;
                taken += 8 * full.saturating_sub(data.capacity());
                data.reserve_exact(full);
                self.filling = Keys { words: level.words, data };
            }
            let fitting;
            (fitting, keys) = keys.split_at(keys.len().min(full - self.filling.data.len()));
            self.filling.data.extend_from_slice(fitting);
            if self.filling.data.len() == full {
                level.next.add(std::mem::take(&mut self.filling));
            }
        }
        taken
    }

    fn hand_over(&mut self, level: &Level) {
        if !self.filling.data.is_empty() {
            level.next.add(std::mem::take(&mut self.filling));
        }
    }
}

/// Those of `keys` that `is_wanted`, found without a branch.
#[inline(always)]
fn sifted(width: impl Width, keys: &[u64], mut is_wanted: impl FnMut(&[u64]) -> bool) -> Vec<u64> {
    let (mut kept, mut count) = (vec![0; keys.len()], 0);
    for key in keys.chunks_exact(width.words()) {
        width.key_mut(&mut kept, count).copy_from_slice(key);
        count += usize::from(is_wanted(key));
    }
    kept.truncate(count * width.words());
    kept
}
