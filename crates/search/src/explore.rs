//! Breadth-first search, a whole level at a time.
//!
//! Threads run only while a level is being expanded. When the table is full or keys outgrow it, they
//! all stop between two batches, the table is rebuilt, and the level goes on.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use crate::ask::keep_least;
use crate::expand::{Expander, Halt};
use crate::frontier::{CHUNK, Frontier, Keys};
use crate::gauge::Gauge;
use crate::hand::{Hand, Level, Stage};
use crate::keys::{Dictionary, key_words};
use crate::table::{Means, Table};
use crate::{GoalId, GoalSet, Limits, NextState, States, Stop, Successors, parallel};

/// A level has a thread for each so many of its states: starting one costs about as much as they do.
const STATES_FOR_A_THREAD: usize = CHUNK;

/// The threads' own things, which outlive the table when paths are sought.
pub(crate) struct Crew<'s> {
    pub space: &'s dyn NextState,
    pub dictionary: &'s Dictionary,
    pub gauge: Gauge<'s>,
    /// Never empty. More are made when a level calls for them.
    pub hands: Vec<Hand<'s>>,
}

impl<'s> Crew<'s> {
    pub fn new(
        space: &'s dyn NextState,
        dictionary: &'s Dictionary,
        mut limits: Limits<'s>,
    ) -> Self {
        limits.threads = parallel::available(limits.threads);
        let hands = vec![Hand::new(Expander::new(space, dictionary, limits))];
        Self { space, dictionary, gauge: Gauge::new(limits), hands }
    }

    /// Makes the hands that `states` states call for, and returns how many those are.
    pub fn hire(&mut self, states: usize) -> usize {
        let wanted = (states / STATES_FOR_A_THREAD).clamp(1, self.gauge.limits.threads);
        while self.hands.len() < wanted {
            self.hands.push(Hand::new(Expander::new(
                self.space,
                self.dictionary,
                self.gauge.limits,
            )));
        }
        wanted
    }

    /// The keys of `states`, as long as keys have become by then.
    pub fn encode(&mut self, states: &States) -> Keys {
        let codec = &mut self.hands[0].expander.asker.codec;
        loop {
            let words = key_words(self.dictionary.bits());
            let mut data = vec![0; states.len() * words];
            if codec
                .catch_up(words as u32 * 64)
                .and_then(|()| codec.encode_whole(words, states, &mut data))
                .is_ok()
            {
                return Keys { words, data };
            }
        }
    }

    fn decode(&mut self, mut keys: Keys) -> States {
        keys.widen(key_words(self.dictionary.bits()));
        let codec = &mut self.hands[0].expander.asker.codec;
        codec.catch_up(u32::MAX).expect("no key is that long");
        codec.states(keys.words, &keys.data)
    }
}

pub(crate) struct Explorer<'c, 's> {
    crew: &'c mut Crew<'s>,
    table: Table,
    words: usize,
    /// The level that is to be expanded next, and its number.
    current: Frontier,
    pub depth: usize,
    stage: Stage,
    next: Frontier,
    spare: Frontier,
    pub settled: GoalSet,
}

impl<'c, 's> Explorer<'c, 's> {
    pub fn new(crew: &'c mut Crew<'s>, settled: GoalSet) -> Self {
        crew.hands.iter_mut().for_each(Hand::forget_table);
        let bits = crew.dictionary.bits();
        let words = key_words(bits);
        let [current, next, spare] = Default::default();
        Self {
            crew,
            table: Table::new(bits, words),
            words,
            current,
            depth: 0,
            stage: Stage::Store,
            next,
            spare,
            settled,
        }
    }

    /// Makes level 0, and returns the goals that were raised on the way.
    pub fn start(&mut self) -> Result<Vec<GoalId>, Stop> {
        let mut initial = Successors::new(self.crew.space.shape().words);
        self.crew.space.initial(&self.crew.gauge.limits, &mut initial)?;
        self.crew
            .space
            .reduction()
            .inspect(|reduction| reduction.canonicalize(&mut initial.states));
        let keys = self.crew.encode(&initial.states);
        self.make_room(Halt::KeysTooLong)?;
        let chunks = keys.data.chunks(CHUNK * keys.words);
        chunks.for_each(|data| self.current.add(Keys { words: keys.words, data: data.to_vec() }));
        self.finish_stage()?;
        Ok(initial.raised.iter().map(|&(_, goal)| goal).collect())
    }

    /// Expands the current level. After a stop it can be called again, and goes on where it was.
    pub fn advance(&mut self) -> Result<(), Stop> {
        self.finish_stage()?;
        if self.stage == Stage::Store {
            self.finish_stage()?;
        }
        self.depth += 1;
        Ok(())
    }

    /// Uses up the current keys, and makes those that came of them current.
    fn finish_stage(&mut self) -> Result<(), Stop> {
        loop {
            let count = self.crew.hire(self.current.len());
            let results = self.with_level(|hands, level| {
                parallel::each(&mut hands[..count], |hand| hand.work(level))
            });
            match results.into_iter().filter_map(Result::err).max() {
                Some(halt) => self.make_room(halt)?,
                None => break,
            }
        }
        std::mem::swap(&mut self.current, &mut self.next);
        let puts_off = self.crew.space.reduction().is_some_and(|it| it.puts_off_groups());
        self.stage = match self.stage {
            Stage::Expand => Stage::Store,
            _ if puts_off => Stage::Expand,
            _ => Stage::ExpandAndStore,
        };
        Ok(())
    }

    fn with_level<R>(&mut self, job: impl FnOnce(&mut [Hand<'s>], &Level) -> R) -> R {
        let level = Level {
            stage: self.stage,
            depth: self.depth,
            words: self.words,
            table: &self.table,
            current: &self.current,
            next: &self.next,
            spare: &self.spare,
            settled: &self.settled,
            gauge: &self.crew.gauge,
            halted: AtomicBool::new(false),
        };
        job(&mut self.crew.hands, &level)
    }

    fn make_room(&mut self, halt: Halt) -> Result<(), Stop> {
        let gauge = &self.crew.gauge;
        let means = Means { threads: gauge.limits.threads, memory_left: &|| gauge.memory_left() };
        let bits = self.crew.dictionary.bits();
        match halt {
            Halt::TableFull if bits <= self.table.key_bits() => self.table.grow(bits, means),
            Halt::TableFull | Halt::KeysTooLong => {
                self.table.lengthen_keys(bits, key_words(bits), means)?;
                self.words = key_words(bits);
                Ok(())
            }
            Halt::Stop(stop) => Err(stop),
        }
    }

    pub fn states(&self) -> u64 {
        self.table.len() as u64
    }

    pub fn steps(&self) -> u64 {
        self.crew.hands.iter().map(|hand| hand.steps).sum()
    }

    /// Whether the current level is empty, so that every state has been expanded.
    pub fn is_done(&self) -> bool {
        self.current.chunks().is_empty()
    }

    pub fn copy_level(&self) -> Result<Keys, Stop> {
        self.crew.gauge.spend(self.current.len() * self.words * 8)?;
        Ok(self.current.to_keys(self.words))
    }

    /// The goals raised since the last call, each with the least state that raised it.
    pub fn take_raised(&mut self) -> BTreeMap<GoalId, Vec<u64>> {
        let mut least = BTreeMap::new();
        for hand in &mut self.crew.hands {
            for (goal, state) in std::mem::take(&mut hand.expander.asker.raised) {
                keep_least(self.crew.space, &mut least, goal, &state);
            }
        }
        least
    }

    /// About `count` of the states met.
    pub fn sample(self, count: usize) -> States {
        let keys = Keys { words: self.words, data: self.table.sample(count) };
        drop(self.table);
        self.crew.decode(keys)
    }
}
