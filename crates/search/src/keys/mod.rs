//! Keys: states made narrow.
//!
//! A state that is short already, or made of tiny parts, is its own key. In any other, each part takes few of the values
//! that its bits could hold, so its values are numbered as they are met, and the key holds the
//! numbers. When a part's numbers outgrow their bits it gets one more, at the top of the key, where
//! all earlier keys have a zero. So a state has one key for the whole of a search, however long keys
//! become. Numbers depend on timing: nothing that a search reports may depend on them.

mod field;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::width::Width;
use crate::{Group, PartId, Shape, States};
use field::{Field, TINY_BITS};

/// Keys of up to so many bits take half a word in a large table, or a whole one.
const HALF_WORD_BITS: u32 = 44;
const WHOLE_WORD_BITS: u32 = 76;

/// The numbers that all threads of one search agree on.
pub(crate) struct Dictionary {
    fields: Mutex<Fields>,
    /// How many values have a number, which tells a thread whether its copy is up to date.
    additions: AtomicUsize,
}

#[derive(Clone)]
struct Fields {
    /// One for each part.
    each: Vec<Field>,
    /// How many bits of a key are in use.
    bits: u32,
    /// Whether each state is its own key.
    plain: bool,
    /// The part of each addition, in order.
    history: Vec<PartId>,
}

/// A key needs more bits than the search allows for now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooLong;

impl Dictionary {
    /// With `sees_all`, whole states are wanted at every step.
    pub fn new(shape: &Shape, sees_all: bool) -> Self {
        let ends = shape.parts.iter().map(|part| part.word as u32 * 64 + part.shift + part.bits);
        let top = ends.max().unwrap_or(0);
        let plain = shape.words == key_words(top) && !numbering_pays(shape, top, sees_all);
        let mut bits = if plain { top } else { 0 };
        let field = |&part| if plain { Field::in_place(part) } else { Field::new(part, &mut bits) };
        let each = shape.parts.iter().map(field).collect();
        let fields = Mutex::new(Fields { each, bits, plain, history: Vec::new() });
        Self { fields, additions: AtomicUsize::new(0) }
    }

    pub fn bits(&self) -> u32 {
        self.lock().bits
    }

    fn lock(&self) -> MutexGuard<'_, Fields> {
        self.fields.lock().expect("no thread panics while it numbers a value")
    }
}

/// Numbers cost nothing while memos answer, and some tens of nanoseconds at each step where they do not.
fn numbering_pays(shape: &Shape, state_bits: u32, sees_all: bool) -> bool {
    let wide_parts = shape.parts.iter().map(|part| part.bits).filter(|&bits| bits > TINY_BITS);
    let bits_seen = |group: &Group| -> u32 {
        group
            .parts
            .iter()
            .chain(&group.rare_parts)
            .map(|part| shape.parts[part.0 as usize].bits)
            .sum()
    };
    let mut groups = shape.groups.iter().filter(|group| group.tier == 0);
    let memos_will_answer = !sees_all && groups.all(|group| 2 * bits_seen(group) <= state_bits);
    let enough = if memos_will_answer { HALF_WORD_BITS } else { WHOLE_WORD_BITS };
    state_bits > enough && 4 * wide_parts.sum::<u32>() > state_bits
}

/// The words of a key of so many bits.
pub(crate) fn key_words(bits: u32) -> usize {
    bits.div_ceil(64).max(1) as usize
}

/// One thread's copy of the dictionary, which it reads without a lock.
pub(crate) struct Codec<'d> {
    dictionary: &'d Dictionary,
    fields: Fields,
    state_words: usize,
    /// The longest key that may be made.
    allowed_bits: u32,
}

impl<'d> Codec<'d> {
    pub fn new(dictionary: &'d Dictionary, shape: &Shape) -> Self {
        let fields = dictionary.lock().clone();
        Self { dictionary, state_words: shape.words, allowed_bits: fields.bits, fields }
    }

    pub fn is_plain(&self) -> bool {
        self.fields.plain
    }

    /// How many bits of a key are in use, as far as this copy knows.
    pub fn bits(&self) -> u32 {
        self.fields.bits
    }

    /// Learns all numbers given so far, so that every key made so far can be decoded.
    pub fn catch_up(&mut self, allowed_bits: u32) -> Result<(), TooLong> {
        self.allowed_bits = allowed_bits;
        if self.fields.history.len() < self.dictionary.additions.load(Ordering::Relaxed) {
            self.fields.copy_additions(&self.dictionary.lock());
        }
        if self.fields.bits <= allowed_bits { Ok(()) } else { Err(TooLong) }
    }

    /// Sets the bits of `mask` that stand for `part`.
    pub fn add_to_mask(&self, part: PartId, mask: &mut [u64]) {
        self.fields.each[part.0 as usize].add_to_mask(mask);
    }

    pub fn all_parts(&self) -> impl Iterator<Item = PartId> + use<> {
        (0..self.fields.each.len() as u32).map(PartId)
    }

    /// Replaces `states` with those of `keys`. Only `parts` need be right in them.
    pub fn decode(
        &self,
        width: impl Width,
        keys: &[u64],
        parts: impl Iterator<Item = PartId>,
        states: &mut States,
    ) {
        let states = states.words_mut();
        states.clear();
        if self.fields.plain {
            return states.extend_from_slice(keys);
        }
        states.resize(keys.len() / width.words() * self.state_words, 0);
        for part in parts {
            self.fields.each[part.0 as usize].decode(width, keys, states, self.state_words);
        }
    }

    /// The whole states of `keys`.
    pub fn states(&self, width: impl Width, keys: &[u64]) -> States {
        let mut states = States::new(self.state_words);
        self.decode(width, keys, self.all_parts(), &mut states);
        states
    }

    /// Overwrites `keys` with those of whole `states`.
    pub fn encode_whole(
        &mut self,
        width: impl Width,
        states: &States,
        keys: &mut [u64],
    ) -> Result<(), TooLong> {
        if self.fields.plain {
            keys.copy_from_slice(states.words());
            return Ok(());
        }
        self.all_parts().try_for_each(|id| {
            let part = self.fields.each[id.0 as usize].part;
            self.encode(width, id, states.iter().map(|state| part.read(state)).enumerate(), keys)
        })
    }

    /// Gives `part` each of `values`, in the key at the position that comes with it.
    pub fn encode(
        &mut self,
        width: impl Width,
        part: PartId,
        mut values: impl Iterator<Item = (usize, u64)>,
        keys: &mut [u64],
    ) -> Result<(), TooLong> {
        loop {
            let field = &self.fields.each[part.0 as usize];
            let Some((at, value)) =
                values.find(|&(at, value)| !field.encode(value, width.key_mut(keys, at)))
            else {
                return Ok(());
            };
            self.add(part, value)?;
            let is_known = self.fields.each[part.0 as usize].encode(value, width.key_mut(keys, at));
            assert!(is_known, "a value that has been added can be encoded");
        }
    }

    #[cold]
    fn add(&mut self, part: PartId, value: u64) -> Result<(), TooLong> {
        let mut shared = self.dictionary.lock();
        let Fields { each, bits, history, .. } = &mut *shared;
        if each[part.0 as usize].add(value, bits) {
            history.push(part);
            self.dictionary.additions.store(history.len(), Ordering::Relaxed);
        }
        drop(shared);
        self.catch_up(self.allowed_bits)
    }
}

impl Fields {
    fn copy_additions(&mut self, newer: &Self) {
        for &part in &newer.history[self.history.len()..] {
            self.each[part.0 as usize].copy_additions(&newer.each[part.0 as usize]);
            self.history.push(part);
        }
        self.bits = newer.bits;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_keeps_its_key_after_a_part_has_run_out_of_numbers() {
        let shape = Shape::opaque(2, 1);
        let dictionary = Dictionary::new(&shape, true);
        let [mut writer, mut reader] = [(); 2].map(|()| Codec::new(&dictionary, &shape));
        let mut states = States::new(2);
        (0..70_000).for_each(|number| states.push(&[u64::MAX - number, number % 5]));
        let [mut keys, mut again] = [(); 2].map(|()| vec![0; 2 * states.len()]);
        writer.catch_up(128).and_then(|()| writer.encode_whole(2, &states, &mut keys)).unwrap();
        assert_eq!(dictionary.bits(), 16 + 64 + 3);
        assert_eq!(reader.catch_up(64), Err(TooLong));
        reader.catch_up(128).and_then(|()| reader.encode_whole(2, &states, &mut again)).unwrap();
        assert!(keys == again && reader.states(2, &keys) == states);
    }
}
