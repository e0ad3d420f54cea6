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

pub(crate) struct Memo {
    pub mask: Vec<u64>,
    /// Open-addressed, and a power of two of them: a key, and then an [`Outcome`].
    places: Vec<u64>,
    len: usize,
    /// How successors differ from their sources, with [`UNROLLED`] keys of padding at the end.
    changes: Vec<u64>,
    most_successors: usize,
    /// The words past which it starts afresh.
    budget: usize,
}

/// Each word of the key in a free place. No masked key is that, unless the mask hides nothing.
const FREE: u64 = u64::MAX;

/// From the top: the position of the first change, the number of successors, whether there is a step.
#[derive(Clone, Copy)]
struct Outcome(u64);

impl Outcome {
    fn new(first: usize, successors: usize, failed: bool) -> Self {
        let stepped = failed || successors > 0;
        Self((first as u64) << 32 | (successors as u64) << 8 | u64::from(stepped))
    }

    fn first(self) -> usize {
        (self.0 >> 32) as usize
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
        let (places, changes) =
            (vec![FREE; FEWEST_PLACES * (words + 1)], vec![0; UNROLLED * words]);
        Self { mask: vec![0; words], places, len: 0, changes, most_successors: 0, budget }
    }

    pub fn clear(&mut self) {
        let mask = std::mem::take(&mut self.mask);
        *self = Self { mask: mask.clone(), ..Self::new(mask.len(), self.budget) };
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
        if self.mask.iter().all(|&word| word == FREE) {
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
            let Ok(outcome) = lookup.find(key) else {
                unknown.push(position);
                continue;
            };
            found.stepped[position as usize] |= outcome.stepped();
            let count = outcome.successors();
            apply(
                width,
                key,
                &self.changes,
                outcome,
                count,
                found.keys.room(count * width.words()),
            );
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
        let words = width.words();
        let room = found.keys.room((found.stepped.len() * self.most_successors + ALWAYS) * words);
        let (changes, lookup, length) = (&self.changes[..], self.lookup(width), room.len());
        let mut room = room;
        for (position, (key, stepped)) in
            keys.chunks_exact(words).zip(&mut found.stepped).enumerate()
        {
            let Ok(outcome) = lookup.find(key) else {
                note_unknown(unknown, position);
                continue;
            };
            *stepped |= outcome.stepped();
            if ALWAYS == UNROLLED && outcome.successors() > UNROLLED {
                apply(width, key, changes, outcome, outcome.successors(), room);
            } else if ALWAYS > 0 {
                apply(width, key, changes, outcome, ALWAYS, room);
            }
            room = &mut room[outcome.successors() * words..];
        }
        let written = length - room.len();
        found.keys.keep(written);
    }

    /// Remembers that the state `key` has these `successors`, and whether it has a step that fails.
    pub fn learn(&mut self, width: impl Width, key: &[u64], successors: &[u64], failed: bool) {
        let words = width.words();
        if self.places.len() + self.changes.len() > self.budget {
            self.clear();
        }
        // Sparse, since each collision is a branch that cannot be foreseen.
        let sparseness = if self.len < 2048 { 8 } else { 4 };
        if sparseness * (self.len + 1) * (words + 1) > self.places.len() {
            self.grow(width);
        }
        let first = self.changes.len() / words - UNROLLED;
        let count = successors.len() / words;
        if self.put(width, key, Outcome::new(first, count, failed)) {
            self.changes.truncate(first * words);
            self.changes
                .extend(successors.iter().zip(key.iter().cycle()).map(|(new, old)| new ^ old));
            self.changes.resize((first + count + UNROLLED) * words, 0);
            self.most_successors = self.most_successors.max(count);
        }
    }

    /// False if the key is there already.
    fn put(&mut self, width: impl Width, key: &[u64], outcome: Outcome) -> bool {
        let Err(free) = self.lookup(width).find(key) else { return false };
        let place = &mut self.places[free * (width.words() + 1)..][..=width.words()];
        for (word, (key, mask)) in place.iter_mut().zip(key.iter().zip(&self.mask)) {
            *word = key & mask;
        }
        place[width.words()] = outcome.0;
        self.len += 1;
        true
    }

    fn grow(&mut self, width: impl Width) {
        let larger = vec![FREE; 2 * self.places.len()];
        let old = std::mem::replace(&mut self.places, larger);
        self.len = 0;
        for place in old.chunks_exact(width.words() + 1) {
            if let [key @ .., outcome] = place
                && *outcome != FREE
            {
                self.put(width, key, Outcome(*outcome));
            }
        }
    }

    #[inline(always)]
    fn lookup<W: Width>(&self, width: W) -> Lookup<'_, W> {
        let count = self.places.len() / (width.words() + 1);
        let mask = &self.mask[..width.words()];
        Lookup {
            width,
            mask,
            places: &self.places,
            last: count as u32 - 1,
            shift: 64 - count.ilog2(),
        }
    }
}

#[cold]
#[inline(never)]
fn note_unknown(unknown: &mut Vec<u32>, position: usize) {
    unknown.push(position as u32);
}

/// Writes `key` as changed by each of `count` changes, from the outcome's first one on.
#[inline(always)]
fn apply(
    width: impl Width,
    key: &[u64],
    changes: &[u64],
    outcome: Outcome,
    count: usize,
    into: &mut [u64],
) {
    let (words, first) = (width.words(), outcome.first() * width.words());
    let (changes, into) = (&changes[first..first + count * words], &mut into[..count * words]);
    for successor in 0..count {
        for (word, old) in key[..words].iter().enumerate() {
            into[successor * words + word] = old ^ changes[successor * words + word];
        }
    }
}

struct Lookup<'m, W> {
    width: W,
    mask: &'m [u64],
    places: &'m [u64],
    last: u32,
    shift: u32,
}

impl<W: Width> Lookup<'_, W> {
    /// The outcome for a state's key, or else the free place where it belongs.
    #[inline(always)]
    fn find(&self, key: &[u64]) -> Result<Outcome, usize> {
        let words = self.width.words();
        let masked = || key.iter().zip(self.mask).map(|(key, mask)| key & mask);
        let mut index = (quick_hash(masked()) >> self.shift) as u32 as usize;
        loop {
            let place = &self.places[index * (words + 1)..(index + 1) * (words + 1)];
            if same(masked(), &place[..words]) {
                return Ok(Outcome(place[words]));
            }
            std::hint::cold_path();
            if place[words] == FREE {
                return Err(index);
            }
            index = ((index as u32 + 1) & self.last) as usize;
        }
    }
}
