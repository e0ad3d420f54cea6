//! The keys of one level, in chunks that threads take one at a time.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use crate::width::extend_widened;

/// The most keys in a chunk.
pub(crate) const CHUNK: usize = 1024;

/// Keys that have `words` words each, which is fewer than the search uses if they have since grown.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    pub words: usize,
    pub data: Vec<u64>,
}

impl Keys {
    pub fn len(&self) -> usize {
        self.data.len().checked_div(self.words).unwrap_or(0)
    }

    pub fn widen(&mut self, words: usize) {
        if self.words < words {
            let old = std::mem::take(&mut self.data);
            extend_widened(&mut self.data, &old, self.words.max(1), words);
            self.words = words;
        }
    }
}

/// Chunks keep the order in which they were made, since neighbours tend to share successors.
#[derive(Default)]
pub(crate) struct Frontier(Mutex<VecDeque<Keys>>);

impl Frontier {
    pub fn chunks(&self) -> MutexGuard<'_, VecDeque<Keys>> {
        self.0.lock().expect("no thread panics while it moves a chunk")
    }

    pub fn len(&self) -> usize {
        self.chunks().iter().map(Keys::len).sum()
    }

    pub fn take(&self) -> Option<Keys> {
        self.chunks().pop_front()
    }

    pub fn add(&self, chunk: Keys) {
        self.chunks().push_back(chunk);
    }

    /// A copy of all the keys, with `words` words each.
    pub fn to_keys(&self, words: usize) -> Keys {
        let mut data = Vec::with_capacity(self.len() * words);
        self.chunks()
            .iter()
            .for_each(|chunk| extend_widened(&mut data, &chunk.data, chunk.words, words));
        Keys { words, data }
    }
}
