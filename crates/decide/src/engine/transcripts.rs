//! What steps tell of the messages on overheard routes, numbered so that it fits into a letter.

use std::sync::{Mutex, MutexGuard};

use indexmap::IndexSet;
use veristate_model::run::Exchange;
use veristate_search::Part;

/// A *transcript* is the exchanges of one step, in order. Where any are kept, its number is the last
/// word of the step's letter. The empty one has the number 0.
pub struct Transcripts(Option<Mutex<IndexSet<Vec<Exchange>>>>);

impl Transcripts {
    pub fn new(are_kept: bool) -> Self {
        Self(are_kept.then(|| Mutex::new(IndexSet::from([Vec::new()]))))
    }

    /// How many words they add to a letter.
    pub fn words(&self) -> usize {
        usize::from(self.0.is_some())
    }

    /// The part that they add to a lettered state of so many words.
    pub fn part(&self, words: usize) -> Option<Part> {
        self.0.as_ref().map(|_| Part { word: words - 1, shift: 0, bits: 32 })
    }

    /// The word that ends the letter of a step.
    pub fn word(&self, exchanges: &[Exchange]) -> Option<u64> {
        let mut all = self.all()?;
        let known = all.get_index_of(exchanges);
        Some(known.unwrap_or_else(|| all.insert_full(exchanges.to_vec()).0) as u64)
    }

    pub fn of_letter(&self, letter: &[u64]) -> Vec<Exchange> {
        self.all().map_or(Vec::new(), |all| all[letter[letter.len() - 1] as usize].clone())
    }

    fn all(&self) -> Option<MutexGuard<'_, IndexSet<Vec<Exchange>>>> {
        Some(self.0.as_ref()?.lock().expect("no thread panics while it numbers a transcript"))
    }
}
