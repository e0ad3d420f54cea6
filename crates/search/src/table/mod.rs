//! The set of keys met so far: exact, open-addressed, and shared between threads without locks.
//!
//! A place is written once, by compare-and-swap, and the places of a bucket fill in order. A thread
//! claims a place only after it has seen every earlier place on the key's probes hold another key. So
//! no key is stored twice, and exactly one thread learns that it is new. The table is rebuilt only
//! while nobody else has it.

mod array;
mod pages;
mod rebuild;
mod shape;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::width::{Buffer, Width};
use array::KeyArray;
use pages::{Pages, Words};
pub(crate) use rebuild::Means;
use shape::{FEWEST_BUCKETS, Form, Geometry, LINE, Probe};

/// How many keys ahead a bucket is prefetched: about the misses that a core can have under way.
const LOOKAHEAD: usize = 24;
/// The keys that go through the stages together. Their buckets must stay in the cache meanwhile.
const BATCH: usize = 2048;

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

/// The lists that one thread uses while it inserts.
#[derive(Default)]
pub(crate) struct Stages {
    to_look: Buffer<Probe>,
    /// Their buckets were full, and held no match.
    put_off: Buffer<Probe>,
    /// With the place that was free.
    absent: Buffer<(Probe, u32)>,
    /// With the place of an entry that may point to the same key.
    suspected: Buffer<(Probe, u32)>,
}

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

    /// The longest key that the table takes as it is.
    pub fn key_bits(&self) -> u32 {
        self.geometry.key_bits().min(self.words as u32 * 64)
    }

    /// The memory that each new key takes, beside the buckets.
    pub fn bytes_for_each_key(&self) -> usize {
        if self.geometry.form == Form::Indirect { self.words * 8 } else { 0 }
    }

    /// Stores `keys`, and appends those that were new to `new`. If the table is full, that holds for
    /// some of them.
    pub fn insert(
        &self,
        width: impl Width,
        keys: &[u64],
        stages: &mut Stages,
        new: &mut Buffer<u64>,
    ) -> Result<(), Full> {
        debug_assert_eq!(width.words(), self.words);
        let batch = BATCH.min(self.geometry.capacity() / 8);
        for keys in keys.chunks(batch * width.words()) {
            if self.len() + keys.len() / width.words() > self.geometry.capacity() {
                return Err(Full);
            }
            let before = new.len();
            // Spelled out, so that each form gets code of its own.
            let result = match self.geometry.form {
                Form::Short => self.insert_batch(Form::Short, width, keys, stages, new),
                Form::Long => self.insert_batch(Form::Long, width, keys, stages, new),
                Form::Indirect => self.insert_batch(Form::Indirect, width, keys, stages, new),
            };
            self.len.0.fetch_add((new.len() - before) / width.words(), Ordering::Relaxed);
            result?;
        }
        Ok(())
    }

    #[inline(always)]
    fn insert_batch(
        &self,
        form: Form,
        width: impl Width,
        keys: &[u64],
        stages: &mut Stages,
        new: &mut Buffer<u64>,
    ) -> Result<(), Full> {
        let mut geometry = self.geometry;
        geometry.form = form;
        let count = keys.len() / width.words();
        stages.to_look.clear();
        let probes = stages.to_look.room(count).iter_mut();
        for (position, (probe, key)) in probes.zip(keys.chunks_exact(width.words())).enumerate() {
            *probe = geometry.probe_for(key, position as u32);
        }
        stages.to_look.keep(count);
        while !stages.to_look.is_empty() {
            self.look_at_buckets(geometry, stages);
            if form == Form::Indirect {
                self.compare_suspects(width, keys, &stages.suspected, new)?;
            }
            self.claim_places(geometry, width, keys, &stages.absent, new)?;
            stages.to_look.clear();
            for (next, probe) in
                stages.to_look.room(stages.put_off.len()).iter_mut().zip(&*stages.put_off)
            {
                *next = geometry.next_probe(*probe).ok_or(Full)?;
            }
            stages.to_look.keep(stages.put_off.len());
        }
        Ok(())
    }

    /// Sorts the probes by what their buckets hold, with no branch that depends on that.
    #[inline(always)]
    fn look_at_buckets(&self, geometry: Geometry, stages: &mut Stages) {
        let Stages { to_look, put_off, absent, suspected } = stages;
        let (form, probes) = (geometry.form, &to_look[..]);
        put_off.clear();
        absent.clear();
        suspected.clear();
        let (full, free) = (put_off.room(probes.len()), absent.room(probes.len()));
        let matching = suspected.room(if form == Form::Indirect { probes.len() } else { 0 });
        let (mut fulls, mut frees, mut matches) = (0, 0, 0);
        let prefetch = |probe: &Probe| self.buckets.prefetch(probe.bucket as usize * LINE);
        probes.iter().take(LOOKAHEAD).for_each(prefetch);
        for (position, &probe) in probes.iter().enumerate() {
            probes.get(position + LOOKAHEAD).map(prefetch);
            let look = self.buckets.look(form, probe.bucket as usize, probe.entry, geometry.mask());
            let (missing, has_room) = (look.matches == 0, look.free < form.places());
            full[fulls] = probe;
            fulls += usize::from(missing & !has_room);
            free[frees] = (probe, look.free);
            frees += usize::from(missing & has_room);
            if form == Form::Indirect {
                matching[matches] = (probe, look.matches.trailing_zeros());
                matches += usize::from(!missing);
            }
        }
        put_off.keep(fulls);
        absent.keep(frees);
        suspected.keep(matches);
    }

    #[inline(always)]
    fn compare_suspects(
        &self,
        width: impl Width,
        keys: &[u64],
        suspected: &[(Probe, u32)],
        new: &mut Buffer<u64>,
    ) -> Result<(), Full> {
        let index = |&(probe, place): &(Probe, u32)| self.index_at(probe.bucket as usize, place);
        let prefetch = |suspect| self.array.prefetch(width, index(suspect));
        suspected.iter().take(LOOKAHEAD).for_each(prefetch);
        for (position, suspect) in suspected.iter().enumerate() {
            suspected.get(position + LOOKAHEAD).map(prefetch);
            let key = width.key(keys, suspect.0.key as usize);
            if !self.array.holds(width, index(suspect), key)
                && self.insert_one(key, suspect.0, None)?
            {
                new.extend(key);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn claim_places(
        &self,
        geometry: Geometry,
        width: impl Width,
        keys: &[u64],
        absent: &[(Probe, u32)],
        new: &mut Buffer<u64>,
    ) -> Result<(), Full> {
        let indirect = geometry.form == Form::Indirect;
        let first_index = if indirect { self.array.take(absent.len()).ok_or(Full)? } else { 0 };
        let room = new.room(absent.len() * width.words());
        let mut stored = 0;
        for (position, &(probe, place)) in absent.iter().enumerate() {
            let key = width.key(keys, probe.key as usize);
            let index = indirect.then_some(first_index + position);
            let mut entry = probe.entry;
            if let Some(index) = index {
                self.array.write(width, index, key);
                entry |= (index as u64) << geometry.payload_shift();
            }
            if !geometry.form.claim(&self.buckets, probe.bucket as usize, place, entry) {
                match self.insert_one(key, probe, index) {
                    Ok(true) => {}
                    Ok(false) => continue,
                    Err(Full) => {
                        new.keep(stored * width.words());
                        return Err(Full);
                    }
                }
            }
            width.key_mut(room, stored).copy_from_slice(key);
            stored += 1;
        }
        new.keep(stored * width.words());
        Ok(())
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
        let mut keys = Vec::new();
        self.for_each_entry(0..self.geometry.buckets.min(buckets as usize), |hash, payload| {
            let start = keys.len();
            keys.resize(start + self.words, 0);
            self.restore(hash, payload, &mut keys[start..]);
        });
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
