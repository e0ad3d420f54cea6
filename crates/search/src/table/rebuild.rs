//! Making the table larger, or its keys longer.
//!
//! Buckets are in the order of their hashes at every size. So the old table is read once from front
//! to back, a stripe at a time, and given back to the system as the new one fills: the peak is the
//! size of the new table, and not that of both.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::array::KeyArray;
use super::pages::{RELEASES, Words};
use super::shape::{self, Form, Geometry, LINE, MOST_BUCKETS};
use super::{Full, Table};
use crate::{Stop, parallel};

/// The buckets of one huge page.
const STRIPE: usize = 1 << 15;

/// The means that a rebuilding has.
#[derive(Clone, Copy)]
pub(crate) struct Means<'a> {
    pub threads: usize,
    /// How many bytes the process may yet take. Asked only about a large table.
    pub memory_left: &'a dyn Fn() -> u64,
}

impl<M: Words> Table<M> {
    /// Makes room for more keys: twice as many, or as many as the memory allows.
    pub fn grow(&mut self, key_bits: u32, means: Means) -> Result<(), Stop> {
        let buckets = self.geometry.buckets;
        let factor = if buckets < STRIPE / 2 { 4 } else { 2 };
        let sizes = (9..=8 * factor).rev().map(|eighths| (buckets / 8 * eighths).min(MOST_BUCKETS));
        self.rebuild_to_first_that_fits(
            sizes,
            self.geometry.capacity() + 1,
            key_bits,
            self.words,
            means,
        )
    }

    /// Makes room for keys of `key_bits`, which are from now on given as `words` words each.
    pub fn lengthen_keys(&mut self, key_bits: u32, words: usize, means: Means) -> Result<(), Stop> {
        if key_bits <= self.geometry.key_bits() {
            let added = self.array.taken() * (words - self.words) * 8;
            if added > STRIPE * LINE && added as u64 >= (means.memory_left)() {
                return Err(Stop::Memory);
            }
            self.array.widen(words).ok_or(Stop::Memory)?;
            self.words = words;
            return Ok(());
        }
        let buckets = self.geometry.buckets;
        let sizes = [buckets, (2 * buckets).min(MOST_BUCKETS)].into_iter();
        self.rebuild_to_first_that_fits(sizes, self.len(), key_bits, words, means)
    }

    fn rebuild_to_first_that_fits(
        &mut self,
        sizes: impl Iterator<Item = usize>,
        capacity: usize,
        key_bits: u32,
        words: usize,
        means: Means,
    ) -> Result<(), Stop> {
        let left = std::cell::LazyCell::new(means.memory_left);
        let fits = |geometry: &Geometry| {
            let is_small = geometry.buckets < STRIPE / 8 && words <= LINE;
            geometry.capacity() >= capacity
                && (is_small || self.cost(*geometry, words, means) < *left)
        };
        let geometry = sizes.map(|buckets| Geometry::new(buckets, key_bits)).find(fits);
        self.rebuild(geometry.ok_or(Stop::Memory)?, words, means)
    }

    /// By how much the resident size rises at most, with a margin for the levels still to come.
    fn cost(&self, new: Geometry, words: usize, means: Means) -> u64 {
        let stripes_in_use = (2 * means.threads * STRIPE * LINE * 8) as u64;
        let released =
            if RELEASES { self.geometry.bytes().saturating_sub(stripes_in_use) } else { 0 };
        let array = match new.form {
            Form::Indirect => (self.len() * (words * 8 - self.bytes_for_each_key())) as u64,
            Form::Short | Form::Long => 0,
        };
        new.bytes() + new.bytes() / 16 - released + array
    }

    fn rebuild(&mut self, geometry: Geometry, words: usize, means: Means) -> Result<(), Stop> {
        let mut new = Self::empty(geometry, words).ok_or(Stop::Memory)?;
        if (self.geometry.form, geometry.form) == (Form::Indirect, Form::Indirect) {
            self.array
                .reserve(geometry.places() - self.len())
                .and_then(|()| self.array.widen(words))
                .ok_or(Stop::Memory)?;
            new.array = std::mem::replace(&mut self.array, KeyArray::new(words));
        } else {
            new.reserve_array().ok_or(Stop::Memory)?;
        }
        let stripes = self.geometry.buckets.div_ceil(STRIPE);
        let next = AtomicUsize::new(0);
        let strays = parallel::each(&mut vec![(); means.threads.min(stripes)], |()| {
            let mut strays = Vec::new();
            while let stripe = next.fetch_add(1, Ordering::Relaxed)
                && stripe < stripes
            {
                let buckets = stripe * STRIPE..self.geometry.buckets.min((stripe + 1) * STRIPE);
                self.move_stripe(buckets.clone(), &new, &mut strays);
                self.buckets.release(buckets.start * LINE..buckets.end * LINE);
            }
            strays
        });
        *new.len.0.get_mut() = self.len();
        *self = new;
        self.take_in(&strays.concat(), means)
    }

    /// Moves the entries of `buckets` to their share of `new`, which no other thread writes. Appends
    /// the keys that find no place within that share to `strays`.
    fn move_stripe(&self, buckets: Range<usize>, new: &Self, strays: &mut Vec<u64>) {
        let (from, to) = (self.geometry, new.geometry);
        let scale =
            |bucket: usize| (bucket as u64 * to.buckets as u64 / from.buckets as u64) as usize;
        let first = scale(buckets.start);
        let mut filled = vec![0u8; scale(buckets.end) - first];
        let mut key = vec![0; new.words];
        let keeps_payloads = (from.form == Form::Indirect) == (to.form == Form::Indirect);
        let mut indices = 0..0;
        self.for_each_entry(buckets, |hash, mut payload| {
            if !keeps_payloads {
                self.restore(hash, payload, &mut key);
                payload = new.payload_for(&key, &mut indices);
            }
            let mut probe = Some(to.first_probe(hash, payload));
            while let Some(at) = probe
                && let Some(filled) = filled.get_mut((at.bucket as usize).wrapping_sub(first))
            {
                if u32::from(*filled) < to.form.places() {
                    to.form.write(&new.buckets, at.bucket as usize, (*filled).into(), at.entry);
                    *filled += 1;
                    return;
                }
                probe = to.next_probe(at);
            }
            new.restore(hash, payload, &mut key);
            strays.extend_from_slice(&key);
        });
    }

    /// `indices` are those of the array that this thread has taken and not used.
    fn payload_for(&self, key: &[u64], indices: &mut Range<usize>) -> u64 {
        /// Few enough that what each stripe leaves unused fits in the array's margin.
        const AT_ONCE: usize = 64;
        if self.geometry.form != Form::Indirect {
            return shape::rest(key);
        }
        if indices.start == indices.end {
            let first = self.array.take(AT_ONCE).expect("the array has room for every place");
            *indices = first..first + AT_ONCE;
        }
        let index = indices.next().expect("the range was just refilled");
        self.array.write(self.words, index, key);
        index as u64
    }

    /// Stores keys that are counted already.
    fn take_in(&mut self, keys: &[u64], means: Means) -> Result<(), Stop> {
        for key in keys.chunks_exact(self.words) {
            while self.insert_one(key, self.geometry.probe_for(key, 0), None) == Err(Full) {
                self.grow(self.key_bits(), means)?;
            }
        }
        Ok(())
    }
}
