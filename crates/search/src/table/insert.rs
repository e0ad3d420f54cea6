//! Inserting many keys, so that waiting for memory and computing go on at the same time.
//!
//! Keys pass through a pipeline, a block at a time: while the buckets of one block are being fetched,
//! those of the block before are looked at. Each stage sorts a block's keys into sets, which are the
//! bits of a word, without a branch. A key whose bucket is full is put off, and joins the next block.

use std::ops::Range;
use std::sync::atomic::Ordering;

use super::pages::{Pages, Words};
use super::shape::{Form, Geometry, LINE, Probe};
use super::{Full, Table};
use crate::width::{Buffer, Width};

const BLOCK: usize = u64::BITS as usize;
/// The most indices of the array that a thread takes at once.
const MOST_INDICES: usize = 256;

/// One thread's way into the table.
pub(crate) struct Inserter<'t, M = Pages> {
    table: &'t Table<M>,
    /// The keys that were new in the last call.
    pub new: Buffer<u64>,
    /// Indices of the array that are this thread's to use, and how many it took last time.
    indices: Range<usize>,
    appetite: usize,
}

/// Keys whose buckets are fetched together.
struct Block {
    probes: [Probe; BLOCK],
    len: usize,
}

impl Block {
    fn new() -> Self {
        Self { probes: [Probe::default(); BLOCK], len: 0 }
    }
}

/// Positions in a block, which it gives in ascending order.
#[derive(Clone, Copy)]
struct Set(u64);

impl Set {
    /// The positions below `len` that pass `test`.
    #[inline(always)]
    fn of(len: usize, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut bits = 0;
        for position in 0..len {
            bits = bits >> 1 | u64::from(test(position)) << 63;
        }
        Self(bits.unbounded_shr((BLOCK - len) as u32))
    }
}

impl Iterator for Set {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let first = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(first as usize)
    }
}

impl<'t, M: Words> Inserter<'t, M> {
    pub fn new(table: &'t Table<M>) -> Self {
        Self { table, new: Buffer::default(), indices: 0..0, appetite: 0 }
    }

    /// Stores those of `keys` that `is_wanted`, which is asked about each in turn. If the table is full,
    /// only some are stored, and `new` has the new ones of these.
    pub fn insert(
        &mut self,
        width: impl Width,
        keys: &[u64],
        mut is_wanted: impl FnMut(&[u64]) -> bool,
    ) -> Result<(), Full> {
        let (table, geometry) = (self.table, self.table.geometry);
        debug_assert_eq!(width.words(), table.words);
        self.new.clear();
        for keys in keys.chunks(geometry.capacity() / 8 * width.words()) {
            if table.len() + keys.len() / width.words() > geometry.capacity() {
                return Err(Full);
            }
            let before = self.new.len();
            // Spelled out, so that each form gets code of its own.
            let result = match geometry.form {
                Form::Short => {
                    self.pipeline(geometry.known_as(Form::Short), width, keys, &mut is_wanted)
                }
                Form::Long => {
                    self.pipeline(geometry.known_as(Form::Long), width, keys, &mut is_wanted)
                }
                Form::Indirect => {
                    self.pipeline(geometry.known_as(Form::Indirect), width, keys, &mut is_wanted)
                }
            };
            table.len.0.fetch_add((self.new.len() - before) / width.words(), Ordering::Relaxed);
            result?;
        }
        Ok(())
    }

    #[inline(always)]
    fn pipeline(
        &mut self,
        geometry: Geometry,
        width: impl Width,
        keys: &[u64],
        is_wanted: &mut impl FnMut(&[u64]) -> bool,
    ) -> Result<(), Full> {
        let (mut fetching, mut fetched, mut looked_at) =
            (&mut Block::new(), &mut Block::new(), &mut Block::new());
        let (count, mut first, mut suspected) = (keys.len() / width.words(), 0, Set(0));
        while first < count || fetching.len + fetched.len > 0 || suspected.0 != 0 {
            let taken = (BLOCK - fetching.len).min(count - first);
            let block = &keys[first * width.words()..(first + taken) * width.words()];
            let mut len = fetching.len;
            for at in Set::of(taken, |at| is_wanted(width.key(block, at))) {
                fetching.probes[len % BLOCK] =
                    self.fetch(geometry.probe_for(width.key(block, at), (first + at) as u32));
                len += 1;
            }
            (fetching.len, first) = (len, first + taken);
            if geometry.form == Form::Indirect {
                self.compare_suspects(width, keys, looked_at, suspected)?;
            }
            (looked_at, fetched, fetching) = (fetched, fetching, looked_at);
            let (matching, absent) = self.look(geometry, looked_at, fetching)?;
            if geometry.form == Form::Indirect {
                suspected = matching;
                suspected.for_each(|at| {
                    self.table.array.prefetch(width, self.suspect(looked_at.probes[at]))
                });
            }
            self.claim_places(geometry, width, keys, looked_at, absent)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn fetch(&self, probe: Probe) -> Probe {
        self.table.buckets.prefetch(probe.bucket as usize * LINE);
        probe
    }

    /// The probes whose buckets have a match, and those whose buckets have room. Puts off the others.
    #[inline(always)]
    fn look(
        &self,
        geometry: Geometry,
        block: &Block,
        put_off: &mut Block,
    ) -> Result<(Set, Set), Full> {
        let (buckets, form, probes) =
            (&self.table.buckets, geometry.form, &block.probes[..block.len]);
        let (mut full, mut matching) = (0, 0);
        for probe in probes.iter().rev() {
            let bucket = probe.bucket as usize;
            // First, so that the look at a bucket that is taken for full sees all its entries.
            let is_full = form.read(buckets, bucket, form.places() - 1, Ordering::Acquire) != 0;
            let matches = buckets.look(form, bucket, probe.entry, geometry.mask()).matches;
            (full, matching) =
                (2 * full + u64::from(is_full), 2 * matching + u64::from(matches != 0));
        }
        put_off.len = 0;
        for at in Set(full & !matching) {
            put_off.probes[put_off.len] =
                self.fetch(geometry.next_probe(block.probes[at]).ok_or(Full)?);
            put_off.len += 1;
        }
        let all = u64::MAX.unbounded_shr((BLOCK - probes.len()) as u32);
        Ok((Set(matching), Set(all & !full & !matching)))
    }

    /// The index that the first matching entry of a probe's bucket points to.
    #[inline(always)]
    fn suspect(&self, probe: Probe) -> usize {
        let Table { buckets, geometry, .. } = self.table;
        let look =
            buckets.look(Form::Indirect, probe.bucket as usize, probe.entry, geometry.mask());
        self.table.index_at(probe.bucket as usize, look.matches.trailing_zeros())
    }

    #[inline(always)]
    fn compare_suspects(
        &mut self,
        width: impl Width,
        keys: &[u64],
        block: &Block,
        suspected: Set,
    ) -> Result<(), Full> {
        for probe in suspected.map(|at| block.probes[at]) {
            let (table, key) = (self.table, width.key(keys, probe.key as usize));
            if !table.array.holds(width, self.suspect(probe), key)
                && table.insert_one(key, probe, None)?
            {
                self.new.extend(key);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn claim_places(
        &mut self,
        geometry: Geometry,
        width: impl Width,
        keys: &[u64],
        block: &Block,
        absent: Set,
    ) -> Result<(), Full> {
        let (table, form) = (self.table, geometry.form);
        for probe in absent.map(|at| block.probes[at]) {
            let (key, bucket) = (width.key(keys, probe.key as usize), probe.bucket as usize);
            let index =
                if form == Form::Indirect { Some(self.write_to_array(width, key)?) } else { None };
            let entry = probe.entry | (index.unwrap_or(0) as u64) << geometry.payload_shift();
            let look = table.buckets.look(form, bucket, probe.entry, geometry.mask());
            let is_still_absent = look.matches == 0 && look.free < form.places();
            if (is_still_absent && form.claim(&table.buckets, bucket, look.free, entry))
                || table.insert_one(key, probe, index)?
            {
                self.new.extend(key);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn write_to_array(&mut self, width: impl Width, key: &[u64]) -> Result<usize, Full> {
        if self.indices.is_empty() {
            self.appetite = (2 * self.appetite).clamp(1, MOST_INDICES);
            let first = self.table.array.take(self.appetite).ok_or(Full)?;
            self.indices = first..first + self.appetite;
        }
        self.table.array.write(width, self.indices.start, key);
        self.indices.start += 1;
        Ok(self.indices.start - 1)
    }
}
