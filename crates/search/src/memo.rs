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
const UNROLLED: usize = 4;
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
    /// Open-addressed, and a power of two of them: a key, and then an [`Outcome`] or 0.
    places: Vec<u64>,
    len: usize,
    /// How successors differ from their sources, with [`UNROLLED`] keys of padding at the end.
    changes: Vec<u64>,
    most_successors: usize,
    /// The words past which it starts afresh.
    budget: usize,
}

/// From the top: the position of the first change, the number of successors, whether there is a
/// step, and a bit that is always set.
#[derive(Clone, Copy)]
struct Outcome(u64);

impl Outcome {
    fn new(first: usize, successors: usize, failed: bool) -> Self {
        let stepped = failed || successors > 0;
        Self((first as u64) << 32 | (successors as u64) << 8 | u64::from(stepped) << 1 | 1)
    }

    fn first(self) -> usize {
        (self.0 >> 32) as usize
    }

    fn successors(self) -> usize {
        usize::from((self.0 >> 8) as u8)
    }

    fn stepped(self) -> bool {
        self.0 & 2 != 0
    }
}

impl Memo {
    pub fn new(words: usize, budget: usize) -> Self {
        let (places, changes) = (vec![0; FEWEST_PLACES * (words + 1)], vec![0; UNROLLED * words]);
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
        match (self.most_successors, found.sources.is_some()) {
            (_, true) => self.recall_by::<1, true>(width, keys, positions, found, unknown),
            (0, _) => self.recall_by::<0, false>(width, keys, positions, found, unknown),
            (1, _) => self.recall_by::<1, false>(width, keys, positions, found, unknown),
            (2, _) => self.recall_by::<2, false>(width, keys, positions, found, unknown),
            _ => self.recall_by::<UNROLLED, false>(width, keys, positions, found, unknown),
        }
    }

    #[inline(never)]
    fn recall_by<const ALWAYS: usize, const SOURCES: bool>(
        &self,
        width: impl Width,
        keys: &[u64],
        positions: &[u32],
        found: &mut Found,
        unknown: &mut Vec<u32>,
    ) {
        let words = width.words();
        let room = found.keys.room((positions.len() * self.most_successors + ALWAYS) * words);
        let (stepped, changes, lookup) =
            (&mut found.stepped[..], &self.changes[..], self.lookup(width));
        let mut written = 0;
        for &position in positions {
            let key = width.key(keys, position as usize);
            let Ok(outcome) = lookup.find(key) else {
                unknown.push(position);
                continue;
            };
            stepped[position as usize] |= outcome.stepped();
            let mut write = |from: usize, count: usize| {
                let changes = &changes[(outcome.first() + from) * words..][..count * words];
                let room = &mut room[(written + from) * words..][..count * words];
                for (index, (word, change)) in room.iter_mut().zip(changes).enumerate() {
                    *word = key[index % words] ^ change;
                }
            };
            write(0, ALWAYS);
            if (SOURCES || ALWAYS == UNROLLED) && outcome.successors() > ALWAYS {
                write(ALWAYS, outcome.successors() - ALWAYS);
            }
            written += outcome.successors();
            if SOURCES && let Some(sources) = &mut found.sources {
                sources.room(outcome.successors()).fill(position);
                sources.keep(outcome.successors());
            }
        }
        found.keys.keep(written * words);
    }

    /// Remembers that the state `key` has these `successors`, and whether it has a step that fails.
    pub fn learn(&mut self, width: impl Width, key: &[u64], successors: &[u64], failed: bool) {
        let words = width.words();
        if self.places.len() + self.changes.len() > self.budget {
            self.clear();
        }
        if 4 * (self.len + 1) * (words + 1) > self.places.len() {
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
        let larger = vec![0; 2 * self.places.len()];
        let old = std::mem::replace(&mut self.places, larger);
        self.len = 0;
        for place in old.chunks_exact(width.words() + 1) {
            if let [key @ .., outcome @ 1..=u64::MAX] = place {
                self.put(width, key, Outcome(*outcome));
            }
        }
    }

    #[inline(always)]
    fn lookup<W: Width>(&self, width: W) -> Lookup<'_, W> {
        let count = self.places.len() / (width.words() + 1);
        let mask = &self.mask[..width.words()];
        Lookup { width, mask, places: &self.places, last: count - 1, shift: 64 - count.ilog2() }
    }
}

struct Lookup<'m, W> {
    width: W,
    mask: &'m [u64],
    places: &'m [u64],
    last: usize,
    shift: u32,
}

impl<W: Width> Lookup<'_, W> {
    /// The outcome for a state's key, or else the free place where it belongs.
    #[inline(always)]
    fn find(&self, key: &[u64]) -> Result<Outcome, usize> {
        let words = self.width.words();
        let masked = || key.iter().zip(self.mask).map(|(key, mask)| key & mask);
        let mut index = (quick_hash(masked()) >> self.shift) as usize;
        loop {
            let place = &self.places[index * (words + 1)..][..=words];
            if place[words] == 0 {
                return Err(index);
            } else if same(masked(), &place[..words]) {
                return Ok(Outcome(place[words]));
            }
            index = (index + 1) & self.last;
        }
    }
}

/// Decides whether a memo earns its keep. One that does not is tried again after ever longer rests,
/// since a search often settles into the same few local states only after a while.
#[derive(Default)]
pub(crate) struct Trial {
    asked: usize,
    missed: usize,
    rest_left: usize,
    failures: u32,
}

impl Trial {
    /// The states over which a memo is judged.
    const LENGTH: usize = 8192;

    /// Whether to ask the memo about the next `count` states.
    pub fn admits(&mut self, count: usize) -> bool {
        let resting = self.rest_left > 0;
        self.rest_left = self.rest_left.saturating_sub(count);
        !resting
    }

    /// The memo fails if it misses more than one state in `one_in`.
    pub fn record(&mut self, asked: usize, missed: usize, one_in: usize) {
        self.asked += asked;
        self.missed += missed;
        if self.asked >= Self::LENGTH {
            let failed = self.missed * one_in > self.asked;
            let failures = if failed { self.failures + 1 } else { self.failures.saturating_sub(1) };
            let rest_left =
                if failed { (Self::LENGTH << failures.min(9)) - 2 * Self::LENGTH } else { 0 };
            *self = Self { asked: 0, missed: 0, rest_left, failures };
        }
    }
}
