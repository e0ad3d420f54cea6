//! Breadth-first search, a whole level at a time.
//!
//! Threads run only while a level is being expanded. When the table is full or keys outgrow it, they
//! all stop between two batches, the table is rebuilt, and the level goes on.

mod save;
mod share;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use crate::ask::keep_least;
use crate::expand::{Batch, Expander, Halt};
use crate::frontier::{CHUNK, Frontier, Keys};
use crate::gauge::Gauge;
use crate::hand::{Hand, Level, Stage};
use crate::keys::{Dictionary, key_words};
use crate::peers::owner;
use crate::table::{Means, Table};
use crate::{Alone, GoalId, GoalSet, Limits, NextState, Peers, States, Stop, Successors, parallel};

/// A level has a thread for each so many of its states: starting one costs about as much as they do.
const STATES_FOR_A_THREAD: usize = CHUNK;

/// The threads' own things, which outlive the table when paths are sought.
pub(crate) struct Crew<'s> {
    pub space: &'s dyn NextState,
    pub dictionary: &'s Dictionary,
    pub gauge: Gauge<'s>,
    pub peers: &'s dyn Peers,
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
        Self { space, dictionary, gauge: Gauge::new(limits), peers: &Alone, hands }
    }

    pub fn among(self, peers: &'s dyn Peers) -> Self {
        Self { peers, ..self }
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
        self.hands[0].encode(self.dictionary, states, Vec::new())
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
    /// Keys from elsewhere that are yet to be stored.
    inbox: Frontier,
    spare: Frontier,
    pub settled: GoalSet,
}

impl<'c, 's> Explorer<'c, 's> {
    pub fn new(crew: &'c mut Crew<'s>, settled: GoalSet) -> Self {
        crew.hands.iter_mut().for_each(Hand::forget_table);
        let bits = crew.dictionary.bits();
        let words = key_words(bits);
        let [current, next, inbox, spare] = Default::default();
        Self {
            crew,
            table: Table::new(bits, words),
            words,
            current,
            depth: 0,
            stage: Stage::Store,
            next,
            inbox,
            spare,
            settled,
        }
    }

    /// Makes level 0, and returns the goals that were raised on the way.
    pub fn start(&mut self) -> Result<Vec<GoalId>, Stop> {
        let (initial, raised) = self.initial()?;
        let peers = self.crew.peers;
        let own = initial.iter().filter(|state| owner(state, peers.count()) == peers.index());
        self.receive(&Vec::from_iter(own.flatten().copied()));
        self.store_inbox()?;
        self.next_stage();
        Ok(raised)
    }

    /// The initial states of all members, and the goals that are raised on the way.
    pub fn initial(&self) -> Result<(States, Vec<GoalId>), Stop> {
        let space = self.crew.space;
        let mut initial = Successors::new(space.shape().words);
        space.initial(&self.crew.gauge.limits, &mut initial)?;
        space.reduction().inspect(|reduction| reduction.canonicalize(&mut initial.states));
        Ok((initial.states, initial.raised.iter().map(|&(_, goal)| goal).collect()))
    }

    /// Expands the current level. After a stop it can be called again, and goes on where it was.
    pub fn advance(&mut self) -> Result<(), Stop> {
        if self.crew.peers.count() > 1 {
            self.expand_together()?;
        } else {
            if self.stage == Stage::Expand {
                self.use_up(Stage::Expand)?;
                self.next_stage();
            }
            self.use_up(self.stage)?;
        }
        self.next_stage();
        self.depth += 1;
        Ok(())
    }

    /// Raises the goals of `states`, and keeps none of their successors.
    pub fn revisit(&mut self, states: &States) -> Result<(), Stop> {
        loop {
            let Keys { words, data } = self.crew.encode(states);
            let batch = Batch {
                width: words,
                keys: &States::listing(words, &data),
                settled: &self.settled,
            };
            match self.crew.hands[0].expander.expand(batch, None) {
                Ok(()) => return Ok(()),
                Err(halt) => self.make_room(halt)?,
            }
        }
    }

    /// Uses up the current keys, or as many as fill an outbox.
    fn use_up(&mut self, stage: Stage) -> Result<(), Stop> {
        loop {
            let count = self.crew.hire(self.current.len());
            let results = self.with_level(stage, |hands, level| {
                parallel::each(&mut hands[..count], |hand| hand.work(level))
            });
            match results.into_iter().filter_map(Result::err).max() {
                None | Some(Halt::OutboxFull) => return Ok(()),
                Some(halt) => self.make_room(halt)?,
            }
        }
    }

    /// Makes the keys that came of the last stage current.
    fn next_stage(&mut self) {
        std::mem::swap(&mut self.current, &mut self.next);
        let puts_off = self.crew.space.reduction().is_some_and(|it| it.puts_off_groups());
        self.stage = match self.stage {
            Stage::Expand => Stage::Store,
            _ if puts_off => Stage::Expand,
            _ => Stage::ExpandAndStore,
        };
    }

    fn with_level<R>(&mut self, stage: Stage, job: impl FnOnce(&mut [Hand<'s>], &Level) -> R) -> R {
        let level = Level {
            stage,
            member: self.crew.peers.index(),
            members: self.crew.peers.count(),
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
            Halt::OutboxFull => Ok(()),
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
