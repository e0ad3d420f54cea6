//! What one group did at earlier states, by the parts that it looked at.
//!
//! States that agree in those parts have successors that differ from them in the same bits (Blom, van
//! de Pol and Weber, "Bridging the gap between enumerative and symbolic model checkers", 2009). An
//! entry's key is a state's key under the *mask* of those parts. Entries stay right when a part gets
//! a further bit, which is zero in all of them, and not when the mask gets a further part.

use crate::width::{Buffer, Width, quick_hash, same};

/// An outcome with more successors than this is not worth its memory.
pub(crate) const MOST_SUCCESSORS: usize = 64;
/// Successors are written so many at a time at most, wanted or not, to spare a branch.
const UNROLLED: usize = 8;
const FEWEST_PLACES: usize = 16;

/// The successors that a batch has so far.
#[derive(Default)]
pub(crate) struct Found {
    pub keys: Buffer<u64>,
    /// One for each key, if the caller asked for them.
    pub sources: Option<Buffer<u32>>,
    /// For each state of the batch, whether it has a step.
    pub stepped: Vec<bool>,
}

impl Found {
    /// Empties the lists for a batch of `states`.
    pub fn begin(&mut self, states: usize) {
        self.keys.clear();
        self.sources.iter_mut().for_each(Buffer::clear);
        self.stepped.clear();
        self.stepped.resize(states, false);
    }

    pub fn with_sources(&self, width: impl Width) -> impl Iterator<Item = (usize, &[u64])> {
        let sources = self.sources.as_deref().expect("the caller asked for sources");
        sources.iter().map(|&source| source as usize).zip(self.keys.chunks_exact(width.words()))
    }
}

/// Entries lie side by side in the order of their arrival, and a table of positions finds them. That
/// keeps those in use within few pages, which counts for more than the further load does.
pub(crate) struct Memo {
    pub mask: Vec<u64>,
    /// Open-addressed, and a power of two of them: where an entry begins, or 0.
    places: Vec<u32>,
    /// Each is a key, an [`Outcome`], and how each successor differs from its source. The first is a
    /// dummy, and [`UNROLLED`] keys of padding follow the last.
    entries: Vec<u64>,
    len: usize,
    most_successors: usize,
    /// The words past which it starts afresh.
    budget: usize,
}

/// Each word of the dummy's key. No masked key is that, unless the mask hides nothing.
const DUMMY: u64 = u64::MAX;

/// The number of successors and, below that, whether there is a step.
#[derive(Clone, Copy)]
struct Outcome(u64);

impl Outcome {
    fn new(successors: usize, failed: bool) -> Self {
        Self((successors as u64) << 8 | u64::from(failed || successors > 0))
    }

    fn successors(self) -> usize {
        usize::from((self.0 >> 8) as u8)
    }

    fn stepped(self) -> bool {
        self.0 & 1 != 0
    }
}

impl Memo {
    pub fn new(words: usize, budget: usize) -> Self {
        let (places, entries) = (vec![0; FEWEST_PLACES], vec![DUMMY; words + 1 + UNROLLED * words]);
        Self { mask: vec![0; words], places, entries, len: 0, most_successors: 0, budget }
    }

    pub fn clear(&mut self) {
        *self = Self { mask: self.mask.clone(), ..Self::new(self.mask.len(), self.budget) };
    }

    /// Adds the successors of the states at `positions` of `keys` that are known, and appends the
    /// other positions to `unknown`.
    pub fn recall(
        &self,
        width: impl Width,
        keys: &[u64],
        positions: &[u32],
        found: &mut Found,
        unknown: &mut Vec<u32>,
    ) {
        if self.mask.iter().all(|&word| word == DUMMY) {
            return unknown.extend(positions);
        }
        let is_whole = positions.len() == found.stepped.len();
        match self.most_successors {
            _ if !is_whole || found.sources.is_some() => {
                self.recall_some(width, keys, positions, found, unknown)
            }
            0 => self.recall_all::<0>(width, keys, found, unknown),
            1 => self.recall_all::<1>(width, keys, found, unknown),
            2 => self.recall_all::<2>(width, keys, found, unknown),
            3 | 4 => self.recall_all::<4>(width, keys, found, unknown),
            _ => self.recall_all::<UNROLLED>(width, keys, found, unknown),
        }
    }

    fn recall_some(
        &self,
        width: impl Width,
        keys: &[u64],
        positions: &[u32],
        found: &mut Found,
        unknown: &mut Vec<u32>,
    ) {
        let lookup = self.lookup(width);
        for &position in positions {
            let key = width.key(keys, position as usize);
            let Ok((outcome, changes)) = lookup.find(key) else {
                unknown.push(position);
                continue;
            };
            found.stepped[position as usize] |= outcome.stepped();
            let count = outcome.successors();
            apply(width, key, changes, count, found.keys.room(count * width.words()));
            found.keys.keep(count * width.words());
            if let Some(sources) = &mut found.sources {
                sources.room(count).fill(position);
                sources.keep(count);
            }
        }
    }

    /// The usual case. It writes `ALWAYS` successors for each state, and keeps those that it has.
    #[inline(never)]
    fn recall_all<const ALWAYS: usize>(
        &self,
        width: impl Width,
        keys: &[u64],
        found: &mut Found,
        unknown: &mut Vec<u32>,
    ) {
        let (words, lookup) = (width.words(), self.lookup(width));
        let room = found.keys.room((found.stepped.len() * self.most_successors + ALWAYS) * words);
        let (mut written, first) = (0, keys.as_ptr().addr());
        for (key, stepped) in keys.chunks_exact(words).zip(&mut found.stepped) {
            let Ok((outcome, changes)) = lookup.find(key) else {
                // Worked out here, since a counter would cost the loop a register.
                note_unknown(unknown, (key.as_ptr().addr() - first) / size_of_val(key));
                continue;
            };
            *stepped |= outcome.stepped();
            if ALWAYS == UNROLLED && outcome.successors() > UNROLLED {
                apply(width, key, changes, outcome.successors(), &mut room[written..]);
            } else if ALWAYS > 0 {
                apply(width, key, changes, ALWAYS, &mut room[written..written + ALWAYS * words]);
            }
            written += outcome.successors() * words;
        }
        found.keys.keep(written);
    }

    /// Remembers that the state `key` has these `successors`, and whether it has a step that fails.
    pub fn learn(&mut self, width: impl Width, key: &[u64], successors: &[u64], failed: bool) {
        let words = width.words();
        if self.places.len() / 2 + self.entries.len() > self.budget {
            self.clear();
        }
        // Sparse, since each collision is a branch that cannot be foreseen.
        if 4 * (self.len + 1) > self.places.len() {
            self.grow(width);
        }
        let Err(free) = self.lookup(width).find(key) else { return };
        let count = successors.len() / words;
        self.entries.truncate(self.entries.len() - UNROLLED * words);
        self.places[free] = self.entries.len() as u32;
        self.entries.extend(key.iter().zip(&self.mask).map(|(key, mask)| key & mask));
        self.entries.push(Outcome::new(count, failed).0);
        self.entries.extend(successors.iter().zip(key.iter().cycle()).map(|(new, old)| new ^ old));
        self.entries.resize(self.entries.len() + UNROLLED * words, 0);
        self.len += 1;
        self.most_successors = self.most_successors.max(count);
    }

    fn grow(&mut self, width: impl Width) {
        let larger = vec![0; 2 * self.places.len()];
        for start in
            std::mem::replace(&mut self.places, larger).into_iter().filter(|&start| start > 0)
        {
            if let Err(free) =
                self.lookup(width).find(&self.entries[start as usize..][..width.words()])
            {
                self.places[free] = start;
            }
        }
    }

    #[inline(always)]
    fn lookup<W: Width>(&self, width: W) -> Lookup<'_, W> {
        let (mask, shift) = (&self.mask[..width.words()], 64 - self.places.len().ilog2());
        Lookup { width, mask, places: &self.places, entries: &self.entries, shift }
    }
}

#[cold]
#[inline(never)]
fn note_unknown(unknown: &mut Vec<u32>, position: usize) {
    unknown.push(position as u32);
}

/// Writes `key` as changed by each of the first `count` changes.
#[inline(always)]
fn apply(width: impl Width, key: &[u64], changes: &[u64], count: usize, into: &mut [u64]) {
    let words = width.words();
    let (changes, into) = (&changes[..count * words], &mut into[..count * words]);
    for successor in 0..count {
        for (word, old) in key[..words].iter().enumerate() {
            into[successor * words + word] = old ^ changes[successor * words + word];
        }
    }
}

struct Lookup<'m, W> {
    width: W,
    mask: &'m [u64],
    places: &'m [u32],
    entries: &'m [u64],
    shift: u32,
}

impl<'m, W: Width> Lookup<'m, W> {
    /// The outcome for a state's key and all that follows it, or else the free place where it belongs.
    #[inline(always)]
    fn find(&self, key: &[u64]) -> Result<(Outcome, &'m [u64]), usize> {
        let words = self.width.words();
        let masked = || key.iter().zip(self.mask).map(|(key, mask)| key & mask);
        let mut index = (quick_hash(masked()) >> self.shift) as usize;
        loop {
            let start = self.places[index] as usize;
            assert!(start + words + 1 + UNROLLED * words <= self.entries.len(), "padding follows");
            let (head, rest) = self.entries[start..].split_at(words + 1);
            if same(masked(), &head[..words]) {
                return Ok((Outcome(head[words]), rest));
            }
            std::hint::cold_path();
            if start == 0 {
                return Err(index);
            }
            index = (index + 1) % self.places.len();
        }
    }
}
