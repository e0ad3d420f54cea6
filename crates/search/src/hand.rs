//! One thread's share of a level: take a chunk, expand it by batches, keep what is new.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::expand::{Batch, Expander, Halt};
use crate::frontier::{CHUNK, Frontier, Keys};
use crate::gauge::Gauge;
use crate::table::{Full, Stages, Table};
use crate::width::{Buffer, Width, quick_hash, same, with_width};
use crate::{GoalSet, States};

/// A batch is made to have about this many successors.
const BATCH_SUCCESSORS: usize = 4096;
/// The words of the cache of recent keys, which is to stay in the processor's second level.
const RECENT_WORDS: usize = 1 << 14;

/// What is done with the current keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    ExpandAndStore,
    /// Successors go on unstored, so that the cycle proviso sees only finished levels in the table.
    Expand,
    /// Those that are new go on.
    Store,
}

/// What the threads share while they expand a level.
pub(crate) struct Level<'l> {
    pub stage: Stage,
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
    /// Direct-mapped, and each of its keys is in the table or on its way there. Most duplicates were met a moment ago.
    recent: Keys,
    unseen: Buffer<u64>,
    stages: Stages,
    new: Buffer<u64>,
    /// The chunk of the next level that is being filled.
    filling: Keys,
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
            recent: Keys::default(),
            unseen: Buffer::default(),
            stages: Stages::default(),
            new: Buffer::default(),
            filling: Keys::default(),
        }
    }

    pub fn forget_table(&mut self) {
        self.recent = Keys::default();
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
        while !level.halted.load(Ordering::Relaxed)
            && let Some(mut chunk) = level.current.take()
        {
            chunk.widen(width.words());
            let mut done = 0;
            while done < chunk.data.len() {
                let pace = if level.stage == Stage::Store { CHUNK } else { self.pace.0 };
                let end = chunk.data.len().min(done + pace * width.words());
                if let Err(halt) = self.expand_batch(width, &chunk.data[done..end], level) {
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

    fn expand_batch(&mut self, width: impl Width, keys: &[u64], level: &Level) -> Result<(), Halt> {
        level.gauge.tick(level.table.len(), level.depth)?;
        if level.stage == Stage::Store {
            self.unseen.clear();
            self.unseen.extend(keys);
            return self.store_unseen(width, level);
        }
        let finished = (level.stage == Stage::Expand).then_some(level.table);
        self.expander.expand(
            Batch { width, keys: &States::listing(width.words(), keys), settled: level.settled },
            finished,
        )?;
        let successors = self.expander.found.keys.len() / width.words();
        if successors > 16 * BATCH_SUCCESSORS {
            level.gauge.spend(3 * size_of_val(&*self.expander.found.keys))?;
        }
        self.fit_recent(width.key(keys, 0), level.table.len());
        self.drop_recent(width);
        if level.stage == Stage::Expand {
            std::mem::swap(&mut self.new, &mut self.unseen);
            level.gauge.spend(self.pass_on(level))?;
        } else {
            self.store_unseen(width, level)?;
        }
        self.steps += successors as u64;
        self.pace.adjust(keys.len() / width.words(), successors);
        Ok(())
    }

    /// Sizes the cache for a table of `states`. Free places hold `stored`, some key of the table.
    fn fit_recent(&mut self, stored: &[u64], states: usize) {
        let places = (RECENT_WORDS / stored.len()).min(states).max(2).next_power_of_two();
        if (self.recent.words, self.recent.len()) != (stored.len(), places) {
            self.recent = Keys { words: stored.len(), data: stored.repeat(places) };
        }
    }

    #[inline(never)]
    fn drop_recent(&mut self, width: impl Width) {
        let successors = &self.expander.found.keys[..];
        let (shift, recent) = (64 - self.recent.len().ilog2(), &mut self.recent.data[..]);
        self.unseen.clear();
        let unseen = self.unseen.room(successors.len());
        let mut kept = 0;
        for key in successors.chunks_exact(width.words()) {
            let place = width.key_mut(recent, (quick_hash(key.iter().copied()) >> shift) as usize);
            let was_there = same(key.iter().copied(), place);
            place.copy_from_slice(key);
            width.key_mut(unseen, kept).copy_from_slice(key);
            kept += usize::from(!was_there);
        }
        self.unseen.keep(kept * width.words());
    }

    fn store_unseen(&mut self, width: impl Width, level: &Level) -> Result<(), Halt> {
        self.new.clear();
        let stored = level.table.insert(width, &self.unseen, &mut self.stages, &mut self.new);
        let taken =
            self.new.len() / width.words() * level.table.bytes_for_each_key() + self.pass_on(level);
        if stored == Err(Full) {
            self.forget_table();
            return Err(Halt::TableFull);
        }
        Ok(level.gauge.spend(taken)?)
    }

    /// Moves the new keys to the next level, and returns how many bytes of fresh memory that took.
    fn pass_on(&mut self, level: &Level) -> usize {
        let (full, mut taken) = (CHUNK * level.words, 0);
        let mut keys = &self.new[..];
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
