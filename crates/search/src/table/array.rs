//! Keys that are too long to lie in the buckets.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::pages::Words;
use crate::width::{Width, same};

/// Grows by segments, so that no key is ever copied to make room. Each is twice the one before.
pub(crate) struct KeyArray<M> {
    words: usize,
    segments: Vec<M>,
    /// The indices below this are given out. It may pass the capacity, and some go unused.
    taken: AtomicUsize,
}

/// The keys of the first segment.
const FIRST: usize = 1 << 10;

impl<M: Words> KeyArray<M> {
    pub fn new(words: usize) -> Self {
        Self { words, segments: Vec::new(), taken: AtomicUsize::new(0) }
    }

    fn capacity(&self) -> usize {
        (FIRST << self.segments.len()) - FIRST
    }

    pub fn taken(&self) -> usize {
        self.taken.load(Ordering::Relaxed).min(self.capacity())
    }

    /// Makes sure that `count` more keys have room, which takes no memory until it is used.
    pub fn reserve(&mut self, count: usize) -> Option<()> {
        *self.taken.get_mut() = self.taken();
        while self.capacity() < self.taken() + count {
            self.segments.push(M::zeroed((FIRST << self.segments.len()).checked_mul(self.words)?)?);
        }
        Some(())
    }

    /// The first of `count` indices that no other caller gets.
    pub fn take(&self, count: usize) -> Option<usize> {
        let first = self.taken.fetch_add(count, Ordering::Relaxed);
        (first + count <= self.capacity()).then_some(first)
    }

    /// The segment of a key, and its first word there.
    #[inline(always)]
    fn locate(&self, width: impl Width, index: usize) -> (&M, usize) {
        let segment = (index / FIRST + 1).ilog2();
        (&self.segments[segment as usize], (index + FIRST - (FIRST << segment)) * width.words())
    }

    #[inline(always)]
    pub fn key(&self, width: impl Width, index: usize) -> impl Iterator<Item = u64> {
        let (segment, first) = self.locate(width, index);
        (0..width.words()).map(move |word| segment.load(first + word, Ordering::Relaxed))
    }

    #[inline(always)]
    pub fn holds(&self, width: impl Width, index: usize, key: &[u64]) -> bool {
        same(self.key(width, index), key)
    }

    #[inline(always)]
    pub fn write(&self, width: impl Width, index: usize, key: &[u64]) {
        let (segment, first) = self.locate(width, index);
        key.iter().enumerate().for_each(|(word, &value)| segment.store(first + word, value));
    }

    #[inline(always)]
    pub fn prefetch(&self, width: impl Width, index: usize) {
        let (segment, first) = self.locate(width, index);
        segment.prefetch(first);
    }

    /// Adds zero words to each key, giving the old memory back on the way.
    pub fn widen(&mut self, words: usize) -> Option<()> {
        /// The keys copied between two releases.
        const STRIDE: usize = 1 << 18;
        if words == self.words {
            return Some(());
        }
        let mut wider = Self::new(words);
        wider.reserve(self.capacity())?;
        let mut left = self.taken();
        *wider.taken.get_mut() = left;
        for (number, (old, new)) in self.segments.iter().zip(&wider.segments).enumerate() {
            let keys = left.min(FIRST << number);
            left -= keys;
            for key in 0..keys {
                for word in 0..self.words {
                    new.store(
                        key * words + word,
                        old.load(key * self.words + word, Ordering::Relaxed),
                    );
                }
                if (key + 1).is_multiple_of(STRIDE) {
                    old.release((key + 1 - STRIDE) * self.words..(key + 1) * self.words);
                }
            }
        }
        *self = wider;
        Some(())
    }
}
