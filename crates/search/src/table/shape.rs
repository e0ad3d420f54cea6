//! Where a key belongs in the table, and what is stored there for it.
//!
//! A key is split into its low 32 bits and the *rest*. Its *hash* permutes the low bits in a way that
//! depends on the rest, so hash and rest together give the key back, and zero words added at the top
//! change neither. The high bits of the hash pick the *home* bucket and need not be stored (Cleary,
//! "Compact hash tables using bidirectional linear probing", 1984). From the top, an entry holds:
//!
//! - a *payload*: the rest of the key or, if that is too long, the key's index in an array;
//! - the low bits of the hash, enough to tell apart all hashes of one home;
//! - the number of the *probe*, from 1, that found its bucket. So no entry is zero.

use std::sync::atomic::Ordering;

use super::pages::Words;

/// The words of a cache line, which is one bucket.
pub(crate) const LINE: usize = 8;
const PROBE_BITS: u32 = 4;
const LAST_PROBE: u64 = (1 << PROBE_BITS) - 1;
/// More than the last probe's distance from home.
pub(crate) const FEWEST_BUCKETS: usize = 128;
pub(crate) const MOST_BUCKETS: usize = u32::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Entries of 32 bits hold the keys.
    Short,
    /// Entries of 64 bits hold the keys.
    Long,
    /// Entries of 64 bits point to the keys.
    Indirect,
}

impl Form {
    /// How many entries a bucket holds.
    #[inline(always)]
    pub fn places(self) -> u32 {
        if self == Form::Short { 16 } else { 8 }
    }

    /// The word that holds a place, the place's first bit in it, and its greatest value.
    #[inline(always)]
    fn locate(self, bucket: usize, place: u32) -> (usize, u32, u64) {
        match self {
            Form::Short => (bucket * LINE + place as usize / 2, place % 2 * 32, u32::MAX.into()),
            Form::Long | Form::Indirect => (bucket * LINE + place as usize, 0, u64::MAX),
        }
    }

    #[inline(always)]
    pub fn read(self, words: &impl Words, bucket: usize, place: u32, order: Ordering) -> u64 {
        let (word, shift, limit) = self.locate(bucket, place);
        words.load(word, order) >> shift & limit
    }

    /// Puts `entry` in a place that was seen to be the first free one, unless it is taken by now.
    #[inline(always)]
    pub fn claim(self, words: &impl Words, bucket: usize, place: u32, entry: u64) -> bool {
        let (word, shift, _) = self.locate(bucket, place);
        let before = match self {
            Form::Short => words.load(word, Ordering::Relaxed) & ((1 << shift) - 1),
            Form::Long | Form::Indirect => 0,
        };
        words.exchange(word, before, before | entry << shift)
    }

    /// Puts `entry` in a free place of a bucket that no other thread uses.
    #[inline(always)]
    pub fn write(self, words: &impl Words, bucket: usize, place: u32, entry: u64) {
        let (word, shift, _) = self.locate(bucket, place);
        let before = if self == Form::Short { words.load(word, Ordering::Relaxed) } else { 0 };
        words.store(word, before | entry << shift);
    }
}

/// A key on its way through the buckets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Probe {
    /// What to store in `bucket`; without a payload, if that is an index.
    pub entry: u64,
    pub bucket: u32,
    /// The key's position in its batch.
    pub key: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub form: Form,
    pub buckets: usize,
    /// How many low bits of the hash an entry holds.
    hash_bits: u32,
}

impl Geometry {
    /// The tightest form that holds keys of `key_bits` in so many buckets.
    pub fn new(buckets: usize, key_bits: u32) -> Self {
        debug_assert!((FEWEST_BUCKETS..=MOST_BUCKETS).contains(&buckets));
        let with = |form| Self { form, buckets, hash_bits: 32 - buckets.ilog2() };
        let mut direct = [Form::Short, Form::Long].map(with).into_iter();
        direct.find(|each| key_bits <= each.key_bits()).unwrap_or(with(Form::Indirect))
    }

    /// The same, with its form as a constant that the compiler can see.
    #[inline(always)]
    pub fn known_as(self, form: Form) -> Self {
        debug_assert_eq!(self.form, form);
        Self { form, ..self }
    }

    /// The longest key that can be stored.
    pub fn key_bits(self) -> u32 {
        match self.form {
            Form::Short => 32 + 32 - self.payload_shift(),
            Form::Long => 32 + 64 - self.payload_shift(),
            Form::Indirect => u32::MAX,
        }
    }

    pub fn places(self) -> usize {
        self.buckets * self.form.places() as usize
    }

    /// The most keys to store. Past this, too many buckets are full.
    pub fn capacity(self) -> usize {
        self.places() / 16 * 13
    }

    pub fn bytes(self) -> u64 {
        self.buckets as u64 * LINE as u64 * 8
    }

    #[inline(always)]
    pub fn payload_shift(self) -> u32 {
        self.hash_bits + PROBE_BITS
    }

    /// The bits of an entry that must match for it to be a given key's.
    #[inline(always)]
    pub fn mask(self) -> u64 {
        if self.form == Form::Indirect { (1 << self.payload_shift()) - 1 } else { u64::MAX }
    }

    #[inline(always)]
    pub fn probe_for(self, key: &[u64], position: u32) -> Probe {
        let payload = if self.form == Form::Indirect { 0 } else { rest(key) };
        Probe { key: position, ..self.first_probe(hash(key), payload) }
    }

    #[inline(always)]
    pub fn first_probe(self, hash: u32, payload: u64) -> Probe {
        let low_bits = u64::from(hash) & ((1 << self.hash_bits) - 1);
        let entry = payload << self.payload_shift() | low_bits << PROBE_BITS | 1;
        Probe { entry, bucket: ((u64::from(hash) * self.buckets as u64) >> 32) as u32, key: 0 }
    }

    /// Strides grow by one, which keeps probes near home and breaks up runs of full buckets.
    #[inline(always)]
    pub fn next_probe(self, probe: Probe) -> Option<Probe> {
        let number = probe.entry & LAST_PROBE;
        let bucket = u64::from(probe.bucket) + number;
        let bucket = bucket.checked_sub(self.buckets as u64).unwrap_or(bucket) as u32;
        (number < LAST_PROBE).then_some(Probe { entry: probe.entry + 1, bucket, ..probe })
    }

    /// The least hash whose home is `bucket`.
    #[inline(always)]
    pub fn least_hash(self, bucket: usize) -> u64 {
        ((bucket as u64) << 32).div_ceil(self.buckets as u64)
    }

    /// The hash and the payload of an entry in `bucket`, whose least hash is `least`.
    #[inline(always)]
    pub fn open(self, entry: u64, bucket: usize, mut least: u64) -> (u32, u64) {
        let number = (entry & LAST_PROBE) as usize;
        if number > 1 {
            let home = bucket + self.buckets - number * (number - 1) / 2;
            least = self.least_hash(home.checked_sub(self.buckets).unwrap_or(home));
        }
        let above = (entry >> PROBE_BITS).wrapping_sub(least) & ((1 << self.hash_bits) - 1);
        ((least + above) as u32, entry >> self.payload_shift())
    }
}

/// Bits 32 to 95 of a key.
#[inline(always)]
pub(crate) fn rest(key: &[u64]) -> u64 {
    key[0] >> 32 | key.get(1).map_or(0, |word| word << 32)
}

const STIR: u64 = 0x9e37_79b9_7f4a_7c15;
const FIRST: u32 = 0x85eb_ca6b;
const SECOND: u32 = 0xc2b2_ae35;

#[inline(always)]
fn hash(key: &[u64]) -> u32 {
    let fold = |sum: u64, word: u64| {
        let product = u128::from(sum ^ word) * u128::from(STIR);
        (product >> 64) as u64 ^ product as u64
    };
    // From the top, so that leading zeros count for nothing.
    let above = key.iter().skip(2).rev().fold(0, |sum, &word| fold(sum, word));
    let above = key.get(1).map_or(0, |word| fold(above, word >> 32));
    let mixed = (key[0] as u32 ^ salt(rest(key) ^ above)).wrapping_mul(FIRST);
    (mixed ^ mixed >> 16).wrapping_mul(SECOND)
}

#[inline(always)]
fn salt(rest: u64) -> u32 {
    (rest.wrapping_mul(STIR) >> 32) as u32
}

/// Writes the key of at most 96 bits that has this hash and this rest.
pub(crate) fn restore(hash: u32, rest: u64, key: &mut [u64]) {
    let mixed = hash.wrapping_mul(const { inverse(SECOND) });
    let low = (mixed ^ mixed >> 16).wrapping_mul(const { inverse(FIRST) }) ^ salt(rest);
    let words = [u64::from(low) | rest << 32, rest >> 32];
    key.fill(0);
    key.iter_mut().zip(words).for_each(|(into, word)| *into = word);
}

/// Modulo 2^32, by Newton's method: each round doubles the number of right bits, from 3.
const fn inverse(odd: u32) -> u32 {
    let mut inverse = odd;
    while inverse.wrapping_mul(odd) != 1 {
        inverse = inverse.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    inverse
}
