//! The set of keys met so far: exact, open-addressed, and shared between threads without locks.
//!
//! A place is written once, by compare-and-swap, and the places of a bucket fill in order. A thread
//! claims a place only after it has seen every earlier place on the key's probes hold another key. So
//! no key is stored twice, and exactly one thread learns that it is new. The table is rebuilt only
//! while nobody else has it.

mod array;
mod insert;
mod pages;
mod rebuild;
mod shape;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicUsize, Ordering};

use array::KeyArray;
pub(crate) use insert::Inserter;
pub(crate) use pages::{Pages, Words};
pub(crate) use rebuild::Means;
use shape::{FEWEST_BUCKETS, Form, Geometry, LINE, Probe};

pub(crate) struct Table<M = Pages> {
    geometry: Geometry,
    words: usize,
    buckets: M,
    /// Empty unless the form is indirect.
    array: KeyArray<M>,
    len: OwnLine<AtomicUsize>,
}

/// Keeps what is often written out of the cache line of what is always read.
#[repr(align(128))]
struct OwnLine<T>(T);

/// The table has to grow before these keys can be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Full;

impl<M: Words> Table<M> {
    pub fn new(key_bits: u32, words: usize) -> Self {
        let geometry = Geometry::new(FEWEST_BUCKETS, key_bits);
        let mut table = Self::empty(geometry, words).expect("a small table always has room");
        table.reserve_array().expect("a small table always has room");
        table
    }

    fn empty(geometry: Geometry, words: usize) -> Option<Self> {
        let buckets = M::zeroed(geometry.buckets.checked_mul(LINE)?)?;
        let len = OwnLine(AtomicUsize::new(0));
        Some(Self { geometry, words, buckets, array: KeyArray::new(words), len })
    }

    fn reserve_array(&mut self) -> Option<()> {
        let indirect = self.geometry.form == Form::Indirect;
        self.array.reserve(if indirect { self.geometry.places() } else { 0 })
    }

    pub fn len(&self) -> usize {
        self.len.0.load(Ordering::Relaxed)
    }

    pub fn capacity(&self) -> usize {
        self.geometry.capacity()
    }

    /// The longest key that the table takes as it is.
    pub fn key_bits(&self) -> u32 {
        self.geometry.key_bits().min(self.words as u32 * 64)
    }

    /// The memory that each new key takes, beside the buckets.
    pub fn bytes_for_each_key(&self) -> usize {
        if self.geometry.form == Form::Indirect { self.words * 8 } else { 0 }
    }

    pub fn contains(&self, key: &[u64]) -> bool {
        self.free_place(key, &mut self.geometry.probe_for(key, 0)) == Ok(None)
    }

    /// Goes on from `probe` with one key, which may lie at `index` of the array. True if it is new.
    #[cold]
    fn insert_one(
        &self,
        key: &[u64],
        mut probe: Probe,
        mut index: Option<usize>,
    ) -> Result<bool, Full> {
        let form = self.geometry.form;
        loop {
            let Some(place) = self.free_place(key, &mut probe)? else { return Ok(false) };
            if form == Form::Indirect && index.is_none() {
                let fresh = self.array.take(1).ok_or(Full)?;
                self.array.write(self.words, fresh, key);
                index = Some(fresh);
            }
            let entry = probe.entry | (index.unwrap_or(0) as u64) << self.geometry.payload_shift();
            if form.claim(&self.buckets, probe.bucket as usize, place, entry) {
                return Ok(true);
            }
        }
    }

    /// Moves `probe` on to the first bucket with a free place. `None` if the key is met before that.
    fn free_place(&self, key: &[u64], probe: &mut Probe) -> Result<Option<u32>, Full> {
        let form = self.geometry.form;
        loop {
            let bucket = probe.bucket as usize;
            let look = self.buckets.look(form, bucket, probe.entry, self.geometry.mask());
            let mut matching = (0..form.places()).filter(|place| look.matches >> place & 1 == 1);
            let is_key = |place| self.array.holds(self.words, self.index_at(bucket, place), key);
            if matching.any(|place| form != Form::Indirect || is_key(place)) {
                return Ok(None);
            } else if look.free < form.places() {
                return Ok(Some(look.free));
            }
            *probe = self.geometry.next_probe(*probe).ok_or(Full)?;
        }
    }

    /// Acquires the key that an entry points to.
    #[inline(always)]
    fn index_at(&self, bucket: usize, place: u32) -> usize {
        let entry = Form::Indirect.read(&self.buckets, bucket, place, Ordering::Acquire);
        (entry >> self.geometry.payload_shift()) as usize
    }

    /// About `count` keys. The hash scatters keys, so those of the first buckets are a fair sample.
    pub fn sample(&self, count: usize) -> Vec<u64> {
        let buckets =
            (self.geometry.buckets as u64 * count as u64).div_ceil(self.len().max(1) as u64);
        self.keys_in(0..buckets as usize)
    }

    /// All keys, some thousands at a time.
    pub fn keys(&self) -> impl Iterator<Item = Vec<u64>> {
        const AT_ONCE: usize = 1 << 10;
        (0..self.geometry.buckets)
            .step_by(AT_ONCE)
            .map(|first| self.keys_in(first..first + AT_ONCE))
    }

    fn keys_in(&self, buckets: std::ops::Range<usize>) -> Vec<u64> {
        let mut keys = Vec::new();
        self.for_each_entry(
            buckets.start..buckets.end.min(self.geometry.buckets),
            |hash, payload| {
                let start = keys.len();
                keys.resize(start + self.words, 0);
                self.restore(hash, payload, &mut keys[start..]);
            },
        );
        keys
    }

    #[inline(always)]
    fn for_each_entry(&self, buckets: std::ops::Range<usize>, mut visit: impl FnMut(u32, u64)) {
        let geometry = self.geometry;
        for bucket in buckets {
            let least = geometry.least_hash(bucket);
            for place in 0..geometry.form.places() {
                let entry = geometry.form.read(&self.buckets, bucket, place, Ordering::Acquire);
                if entry == 0 {
                    break;
                }
                let (hash, payload) = geometry.open(entry, bucket, least);
                visit(hash, payload);
            }
        }
    }

    /// Writes the key of an entry, into at least as many words as the table's keys have.
    fn restore(&self, hash: u32, payload: u64, key: &mut [u64]) {
        if self.geometry.form == Form::Indirect {
            key.fill(0);
            let stored = self.array.key(self.words, payload as usize);
            key.iter_mut().zip(stored).for_each(|(into, word)| *into = word);
        } else {
            shape::restore(hash, payload, key);
        }
    }
}
