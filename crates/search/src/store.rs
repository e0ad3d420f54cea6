//! States numbered in the order of their arrival, for algorithms that keep something for each.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::States;

pub struct StateStore {
    states: States,
    numbers: HashTable<u32>,
}

impl StateStore {
    pub fn new(words: usize) -> Self {
        Self { states: States::new(words), numbers: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    pub fn states(&self) -> &States {
        &self.states
    }

    pub fn get(&self, number: u32) -> &[u64] {
        self.states.get(number as usize)
    }

    pub fn find(&self, state: &[u64]) -> Option<u32> {
        self.numbers
            .find(FxBuildHasher.hash_one(state), |&number| self.get(number) == state)
            .copied()
    }

    /// The number of `state`, and whether it is new.
    pub fn insert(&mut self, state: &[u64]) -> (u32, bool) {
        if let Some(number) = self.find(state) {
            return (number, false);
        }
        let number = u32::try_from(self.len()).expect("callers stop at what `bytes_to_grow` says");
        self.states.push(state);
        let rehash = |&number: &u32| FxBuildHasher.hash_one(self.states.get(number as usize));
        self.numbers.insert_unique(FxBuildHasher.hash_one(state), number, rehash);
        (number, true)
    }

    /// The most memory that the store takes all at once, the next time that it grows.
    pub fn bytes_to_grow(&self) -> u64 {
        let has_numbers_left = self.len() < u32::MAX as usize / 2;
        if has_numbers_left { 2 * self.numbers.allocation_size() as u64 } else { u64::MAX / 2 }
    }
}
