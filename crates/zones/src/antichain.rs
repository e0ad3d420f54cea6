//! The outlines of one location. None includes another.

use crate::matrix::Entry;
use crate::outline::includes;

#[derive(Clone, Default)]
pub(crate) struct Antichain<E> {
    tags: Vec<Tag>,
    /// One outline for each tag.
    entries: Vec<E>,
}

#[derive(Clone, Copy)]
struct Tag {
    sketch: u64,
    /// What the caller has said of an outline that it has not yet taken.
    note: Option<u32>,
}

impl<E: Entry> Antichain<E> {
    /// Adds `outline` unless one includes it, and then says how many it has replaced.
    pub fn insert(&mut self, outline: &[E], sketch: u64, note: u32) -> Option<usize> {
        let (length, before) = (outline.len(), self.tags.len());
        for at in (0..before).rev() {
            let known = self.tags[at].sketch;
            let (may_be_inside, may_be_around) = (sketch & !known == 0, known & !sketch == 0);
            if !may_be_inside && !may_be_around {
                continue;
            }
            let held = &self.entries[at * length..][..length];
            if may_be_inside && includes(held, outline) {
                return None;
            }
            if may_be_around && includes(outline, held) {
                let last = self.entries.len() - length;
                self.entries.copy_within(last.., at * length);
                self.entries.truncate(last);
                self.tags.swap_remove(at);
            }
        }
        let replaced = before - self.tags.len();
        if self.tags.len() == self.tags.capacity() {
            // Most locations have one outline, and a few have thousands.
            let more = 1 + self.tags.len() / 4;
            self.tags.reserve_exact(more);
            self.entries.reserve_exact(more * length);
        }
        self.tags.push(Tag { sketch, note: Some(note) });
        self.entries.extend_from_slice(outline);
        Some(replaced)
    }

    /// The outlines that were added since the last call and are still there, with their notes.
    pub fn take_new(&mut self) -> impl Iterator<Item = (u32, &[E])> {
        let outlines = self.entries.chunks_exact(self.entries.len() / self.tags.len());
        self.tags.iter_mut().zip(outlines).filter_map(|(tag, it)| Some((tag.note.take()?, it)))
    }
}
