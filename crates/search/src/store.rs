//! States numbered in the order of their arrival, for algorithms that keep something for each.
//!
//! A place of the table holds half of a state's hash and its number plus one, or zero if it is free.
//! At most half of the places are in use.

use std::sync::atomic::Ordering;

use crate::States;
use crate::table::{Pages, Words};
use crate::width::{Width, quick_hash, same, with_width};

const FEWEST_BITS: u32 = 6;
/// How many states ahead a place is fetched from memory.
const AHEAD: usize = 16;

pub struct StateStore {
    states: States,
    words: usize,
    len: usize,
    places: Pages,
    /// There are two to the power of this many places.
    bits: u32,
}

impl StateStore {
    pub fn new(words: usize) -> Self {
        let places = empty_places(FEWEST_BITS);
        Self { states: States::new(words), words, len: 0, places, bits: FEWEST_BITS }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn states(&self) -> &States {
        &self.states
    }

    pub fn get(&self, number: u32) -> &[u64] {
        self.states.get(number as usize)
    }

    /// The number of `state`, and whether it is new.
    pub fn insert(&mut self, state: &[u64]) -> (u32, bool) {
        let before = self.len;
        self.reserve(1);
        (self.number(self.words, state, hash(state)), self.len > before)
    }

    /// Replaces `numbers` with those of `states`, which lie one after another.
    pub(crate) fn insert_all(&mut self, states: &[u64], numbers: &mut Vec<u32>) {
        self.reserve(states.len() / self.words);
        with_width!(self.words, |width| {
            numbers.clear();
            numbers.extend(states.chunks_exact(width.words()).map(hash));
            for (at, state) in states.chunks_exact(width.words()).enumerate() {
                if let Some(&later) = numbers.get(at + AHEAD) {
                    self.places.prefetch(self.home(later));
                }
                numbers[at] = self.number(width, state, numbers[at]);
            }
        });
    }

    /// Adds zero words to each state, to make `words` of them. Hashes and numbers stay as they are.
    pub(crate) fn widen(&mut self, words: usize) {
        if words > self.words {
            (self.states, self.words) = (self.states.widened(words), words);
        }
    }

    /// The most memory that the store takes all at once, the next time that it grows.
    pub fn bytes_to_grow(&self) -> u64 {
        if self.bits < 32 { 16 << self.bits } else { u64::MAX / 2 }
    }

    /// Whether so many more states can be added without growing.
    pub(crate) fn has_room(&self, more: usize) -> bool {
        2 * (self.len + more) as u64 <= 1 << self.bits
    }

    #[inline(always)]
    fn number(&mut self, width: impl Width, state: &[u64], hash: u32) -> u32 {
        self.probe(width, state, hash).unwrap_or_else(|free| {
            self.states.push(state);
            self.len += 1;
            self.places.store(free, u64::from(hash) << 32 | self.len as u64);
            self.len as u32 - 1
        })
    }

    /// The number of the state, or else the free place where it belongs.
    #[inline(always)]
    fn probe(&self, width: impl Width, state: &[u64], hash: u32) -> Result<u32, usize> {
        let mut index = self.home(hash);
        loop {
            let place = self.places.load(index, Ordering::Relaxed);
            let Some(number) = (place as u32).checked_sub(1) else { return Err(index) };
            let stored = || width.key(self.states.words(), number as usize);
            if (place >> 32) as u32 == hash && same(stored().iter().copied(), state) {
                return Ok(number);
            }
            index = self.after(index);
        }
    }

    fn home(&self, hash: u32) -> usize {
        (hash >> (32 - self.bits)) as usize
    }

    fn after(&self, index: usize) -> usize {
        (index + 1) & ((1 << self.bits) - 1)
    }

    fn reserve(&mut self, more: usize) {
        while !self.has_room(more) {
            assert!(self.bits < 32, "callers stop at what `bytes_to_grow` says");
            let old = std::mem::replace(&mut self.places, empty_places(self.bits + 1));
            let places = (0..1 << self.bits).map(|index| old.load(index, Ordering::Relaxed));
            self.bits += 1;
            for place in places.filter(|&place| place != 0) {
                let mut index = self.home((place >> 32) as u32);
                while self.places.load(index, Ordering::Relaxed) != 0 {
                    index = self.after(index);
                }
                self.places.store(index, place);
            }
        }
    }
}

fn empty_places(bits: u32) -> Pages {
    Pages::zeroed(1 << bits).expect("callers stop at what `bytes_to_grow` says")
}

/// Zero words at the end make no difference to it.
#[inline(always)]
fn hash(state: &[u64]) -> u32 {
    let mixed = quick_hash(state.iter().rev().copied());
    (quick_hash([mixed ^ mixed >> 32].into_iter()) >> 32) as u32
}
