//! One thread's cache of the keys that it has met lately, which is where most duplicates come from.

use crate::width::{Width, quick_hash, same};

/// It is to stay in the processor's second level.
const WORDS: usize = 1 << 14;

/// Direct-mapped. Each of its keys is in the table, or on its way there.
#[derive(Default)]
pub(crate) struct Recent {
    words: usize,
    keys: Vec<u64>,
}

impl Recent {
    /// Sizes the cache for a table of `states`. Free places hold `stored`, some key of that table.
    pub fn fit(&mut self, stored: &[u64], states: usize) {
        let places = (WORDS / stored.len()).min(states).max(2).next_power_of_two();
        if (self.words, self.keys.len()) != (stored.len(), places * stored.len()) {
            *self = Self { words: stored.len(), keys: stored.repeat(places) };
        }
    }

    /// Remembers each key that it is given, and says whether that was not there before.
    #[inline(always)]
    pub fn sieve(&mut self, width: impl Width) -> impl FnMut(&[u64]) -> bool {
        let (shift, keys) = (64 - (self.keys.len() / width.words()).ilog2(), &mut self.keys[..]);
        #[inline(always)]
        move |key| {
            let place =
                width.key_mut(keys, (quick_hash(key.iter().copied()) >> shift) as u32 as usize);
            let was_there = same(key.iter().copied(), place);
            place.copy_from_slice(key);
            !was_there
        }
    }
}
