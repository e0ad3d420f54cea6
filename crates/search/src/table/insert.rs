//! Inserting many keys, so that waiting for memory and computing go on at the same time.
//!
//! Keys pass through a pipeline, a few dozen at a time: while the buckets of one block are being
//! fetched, those of the block before are looked at. Each stage sorts keys into lists without a
//! branch. A key whose bucket is full is put off, and joins the next block.

use std::ops::Range;
use std::sync::atomic::Ordering;

use super::pages::{Pages, Words};
use super::shape::{Form, Geometry, LINE, Probe};
use super::{Full, Table};
use crate::width::{Buffer, Width};

/// The keys of a block: somewhat more than the misses that a core can have under way.
const BLOCK: usize = 32;
/// The most indices of the array that a thread takes at once.
const MOST_INDICES: usize = 256;

/// One thread's way into the table.
pub(crate) struct Inserter<'t, M = Pages> {
    table: &'t Table<M>,
    /// The keys that were new in the last call.
    pub new: Buffer<u64>,
    /// Positions of the keys of a block that have to be looked up.
    wanted: Buffer<u32>,
    /// Their buckets are being fetched, and those of `fetched` have had their time.
    fetching: Buffer<Probe>,
    fetched: Buffer<Probe>,
    put_off: Buffer<Probe>,
    /// With the place that was free.
    absent: Buffer<(Probe, u32)>,
    /// With the place of an entry that may point to the same key, which is being fetched.
    suspected: Buffer<(Probe, u32)>,
    /// Indices of the array that are this thread's to use, and how many it took last time.
    indices: Range<usize>,
    appetite: usize,
}

impl<'t, M: Words> Inserter<'t, M> {
    pub fn new(table: &'t Table<M>) -> Self {
        Self {
            table,
            new: Buffer::default(),
            wanted: Buffer::default(),
            fetching: Buffer::default(),
            fetched: Buffer::default(),
            put_off: Buffer::default(),
            absent: Buffer::default(),
            suspected: Buffer::default(),
            indices: 0..0,
            appetite: 0,
        }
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
        [&mut self.fetched, &mut self.put_off].into_iter().for_each(Buffer::clear);
        self.suspected.clear();
        let (count, mut first) = (keys.len() / width.words(), 0);
        while first < count || self.fetched.len() + self.put_off.len() + self.suspected.len() > 0 {
            let block = first..count.min(first + BLOCK);
            first = block.end;
            self.select(width, keys, block, is_wanted);
            self.fetch(geometry, width, keys)?;
            if geometry.form == Form::Indirect {
                self.compare_suspects(width, keys)?;
            }
            self.look(geometry, width);
            self.claim_places(geometry, width, keys)?;
            std::mem::swap(&mut self.fetching, &mut self.fetched);
        }
        Ok(())
    }

    #[inline(always)]
    fn select(
        &mut self,
        width: impl Width,
        keys: &[u64],
        block: Range<usize>,
        is_wanted: &mut impl FnMut(&[u64]) -> bool,
    ) {
        self.wanted.clear();
        let (wanted, mut count) = (self.wanted.room(BLOCK), 0);
        let keys = keys[block.start * width.words()..block.end * width.words()]
            .chunks_exact(width.words());
        for (position, key) in block.zip(keys) {
            wanted[count % BLOCK] = position as u32;
            count += usize::from(is_wanted(key));
        }
        self.wanted.keep(count);
    }

    #[inline(always)]
    fn fetch(&mut self, geometry: Geometry, width: impl Width, keys: &[u64]) -> Result<(), Full> {
        let (buckets, count) = (&self.table.buckets, self.put_off.len() + self.wanted.len());
        self.fetching.clear();
        let (again, fresh) = self.fetching.room(count).split_at_mut(self.put_off.len());
        for (probe, &position) in fresh.iter_mut().zip(&*self.wanted) {
            *probe = geometry.probe_for(width.key(keys, position as usize), position);
            buckets.prefetch(probe.bucket as usize * LINE);
        }
        for (probe, &before) in again.iter_mut().zip(&*self.put_off) {
            *probe = geometry.next_probe(before).ok_or(Full)?;
            buckets.prefetch(probe.bucket as usize * LINE);
        }
        self.fetching.keep(count);
        Ok(())
    }

    #[inline(always)]
    fn look(&mut self, geometry: Geometry, width: impl Width) {
        let Self { table, fetched, put_off, absent, suspected, .. } = self;
        let (form, count) = (geometry.form, fetched.len());
        put_off.clear();
        absent.clear();
        suspected.clear();
        let (full, free) = (put_off.room(count), absent.room(count));
        let matching = suspected.room(if form == Form::Indirect { count } else { 0 });
        let (mut fulls, mut frees, mut matches) = (0, 0, 0);
        for &probe in &**fetched {
            let look =
                table.buckets.look(form, probe.bucket as usize, probe.entry, geometry.mask());
            let (is_missing, has_room) = (look.matches == 0, look.free < form.places());
            full[fulls] = probe;
            fulls += usize::from(is_missing & !has_room);
            free[frees] = (probe, look.free);
            frees += usize::from(is_missing & has_room);
            if form == Form::Indirect {
                matching[matches] = (probe, look.matches.trailing_zeros());
                matches += usize::from(!is_missing);
            }
        }
        for &(probe, place) in &matching[..matches] {
            table.array.prefetch(width, table.index_at(probe.bucket as usize, place));
        }
        put_off.keep(fulls);
        absent.keep(frees);
        suspected.keep(matches);
    }

    #[inline(always)]
    fn compare_suspects(&mut self, width: impl Width, keys: &[u64]) -> Result<(), Full> {
        for &(probe, place) in &*self.suspected {
            let (table, key) = (self.table, width.key(keys, probe.key as usize));
            let index = table.index_at(probe.bucket as usize, place);
            if !table.array.holds(width, index, key) && table.insert_one(key, probe, None)? {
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
    ) -> Result<(), Full> {
        let Self { table, absent, new, indices, appetite, .. } = self;
        for &(probe, place) in &**absent {
            let key = width.key(keys, probe.key as usize);
            let (mut entry, mut index) = (probe.entry, None);
            if geometry.form == Form::Indirect {
                if indices.start == indices.end {
                    *appetite = (2 * *appetite).clamp(1, MOST_INDICES);
                    *indices = table
                        .array
                        .take(*appetite)
                        .map(|first| first..first + *appetite)
                        .ok_or(Full)?;
                }
                table.array.write(width, indices.start, key);
                entry |= (indices.start as u64) << geometry.payload_shift();
                index = indices.next();
            }
            if geometry.form.claim(&table.buckets, probe.bucket as usize, place, entry)
                || table.insert_one(key, probe, index)?
            {
                new.extend(key);
            }
        }
        Ok(())
    }
}
