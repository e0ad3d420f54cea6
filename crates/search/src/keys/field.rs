//! The bits of a key that stand for one part of a state.

use rustc_hash::FxHashMap;

use crate::Part;
use crate::width::Width;

/// A part with no more bits than this has nothing to gain from numbers.
pub(super) const TINY_BITS: u32 = 3;
/// The number of every value that is met once this many have a number. Such a value is spelled out
/// beside it, so the dictionary stays small even where a part's values are as many as the states.
const ESCAPE: u64 = (1 << 16) - 1;

#[derive(Clone)]
pub(super) struct Field {
    pub part: Part,
    /// `None` if values are always spelled out.
    numbering: Option<Numbering>,
    /// Empty until some value is spelled out.
    spelling: Scattered,
}

#[derive(Clone, Default)]
struct Numbering {
    values: Vec<u64>,
    numbers: FxHashMap<u64, u32>,
    place: Scattered,
    /// Each word of a key in which the place has bits, with those bits.
    words: Vec<(usize, u64)>,
    /// For each number in turn, what it puts into each of those words.
    patterns: Vec<u64>,
}

impl Field {
    /// A field that takes what bits it needs from the top of the key, `top`.
    pub fn new(part: Part, top: &mut u32) -> Self {
        let numbering = (part.bits > TINY_BITS).then(Numbering::default);
        let mut spelling = Scattered::default();
        if numbering.is_none() {
            spelling.lengthen(part.bits, top);
        }
        Self { part, numbering, spelling }
    }

    /// A field that lies in the key where the part lies in the state.
    pub fn in_place(part: Part) -> Self {
        let mut spelling = Scattered::default();
        spelling.lengthen(part.bits, &mut (part.word as u32 * 64 + part.shift));
        Self { part, numbering: None, spelling }
    }

    pub fn add_to_mask(&self, mask: &mut [u64]) {
        self.spelling.write(u64::MAX, mask);
        self.numbering.iter().for_each(|numbering| numbering.place.write(u64::MAX, mask));
    }

    /// Puts the part into each of `states`, where it is zero so far.
    pub fn decode(&self, width: impl Width, keys: &[u64], states: &mut [u64], state_words: usize) {
        /// A run of bits is taken from this many keys at once, which needs no branch.
        const AT_ONCE: usize = 128;
        let Part { word, shift, .. } = self.part;
        let place = self.numbering.as_ref().map_or(&self.spelling, |numbering| &numbering.place);
        let chunks =
            keys.chunks(AT_ONCE * width.words()).zip(states.chunks_mut(AT_ONCE * state_words));
        for (keys, states) in chunks {
            let codes = &mut [0; AT_ONCE][..keys.len() / width.words()];
            place.read_each(width, keys, codes);
            let keys = keys.chunks_exact(width.words());
            for ((state, key), &code) in states.chunks_exact_mut(state_words).zip(keys).zip(&*codes)
            {
                let value = match &self.numbering {
                    None => code,
                    Some(numbering) => match numbering.values.get(code as usize) {
                        Some(&value) => value,
                        None => self.spelling.read(key),
                    },
                };
                state[word] |= value << shift;
            }
        }
    }

    /// False if the value has to be [added](Self::add) first.
    #[inline(always)]
    pub fn encode(&self, value: u64, key: &mut [u64]) -> bool {
        let mut spelled = value;
        if let Some(numbering) = &self.numbering {
            match numbering.numbers.get(&value) {
                Some(&number) => {
                    spelled = 0;
                    numbering.write(number, key);
                }
                None if self.spelling.bits > 0 => numbering.place.write(ESCAPE, key),
                None => return false,
            }
        }
        self.spelling.write(spelled, key);
        true
    }

    /// Makes sure that `value` can be encoded. False if it could already.
    pub fn add(&mut self, value: u64, top: &mut u32) -> bool {
        let Some(numbering) = self.numbering.as_mut().filter(|_| self.spelling.bits == 0) else {
            return false;
        };
        let number = numbering.values.len() as u64;
        if numbering.numbers.contains_key(&value) {
            return false;
        } else if number == ESCAPE {
            self.spelling.lengthen(self.part.bits, top);
        } else {
            if number >> numbering.place.bits != 0 {
                numbering.place.lengthen(1, top);
            }
            numbering.push(value);
        }
        true
    }

    pub fn copy_additions(&mut self, newer: &Self) {
        self.spelling.clone_from(&newer.spelling);
        if let (Some(own), Some(newer)) = (&mut self.numbering, &newer.numbering) {
            if own.place.bits < newer.place.bits {
                own.place = newer.place.clone();
            }
            newer.values[own.values.len()..].iter().for_each(|&value| own.push(value));
        }
    }
}

impl Numbering {
    /// The place has bits enough for its number.
    fn push(&mut self, value: u64) {
        self.numbers.insert(value, self.values.len() as u32);
        self.values.push(value);
        let words = self.place.runs.chunk_by(|a, b| a.place.word == b.place.word);
        if words.clone().count() > self.words.len() {
            self.patterns.clear();
        }
        self.words =
            words.clone().map(|runs| (runs[0].place.word, spread(runs, u64::MAX))).collect();
        for number in self.patterns.len() / self.words.len().max(1)..self.values.len() {
            self.patterns.extend(words.clone().map(|runs| spread(runs, number as u64)));
        }
    }

    #[inline(always)]
    fn write(&self, number: u32, key: &mut [u64]) {
        let patterns = &self.patterns[number as usize * self.words.len()..];
        for (&(word, mask), pattern) in self.words.iter().zip(patterns) {
            key[word] = key[word] & !mask | pattern;
        }
    }
}

/// The bits that `number` sets in the one word of `runs`.
fn spread(runs: &[Run], number: u64) -> u64 {
    runs.iter()
        .fold(0, |word, run| word | (number >> run.from & run.place.limit()) << run.place.shift)
}

/// A number whose bits lie in runs, here and there in a key.
#[derive(Clone, Default)]
struct Scattered {
    runs: Vec<Run>,
    bits: u32,
}

#[derive(Clone, Copy)]
struct Run {
    /// Where it lies in the key.
    place: Part,
    /// Its first bit in the number.
    from: u32,
}

impl Scattered {
    fn lengthen(&mut self, bits: u32, top: &mut u32) {
        for _ in 0..bits {
            let (word, shift) = (*top as usize / 64, *top % 64);
            match self.runs.last_mut() {
                Some(Run { place, .. })
                    if (place.word, place.shift + place.bits) == (word, shift) =>
                {
                    place.bits += 1;
                }
                _ => self.runs.push(Run { place: Part { word, shift, bits: 1 }, from: self.bits }),
            }
            self.bits += 1;
            *top += 1;
        }
    }

    fn read(&self, key: &[u64]) -> u64 {
        self.runs.iter().fold(0, |number, run| number | run.place.read(key) << run.from)
    }

    #[inline(always)]
    fn read_each(&self, width: impl Width, keys: &[u64], numbers: &mut [u64]) {
        for run in &self.runs {
            for (number, key) in numbers.iter_mut().zip(keys.chunks_exact(width.words())) {
                *number |= run.place.read(key) << run.from;
            }
        }
    }

    #[inline(always)]
    fn write(&self, number: u64, key: &mut [u64]) {
        for &Run { place, from } in &self.runs {
            let word = &mut key[place.word];
            *word ^= ((*word >> place.shift ^ number >> from) & place.limit()) << place.shift;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelled_value_replaces_the_one_before() {
        let field = Field::new(Part { word: 0, shift: 0, bits: TINY_BITS }, &mut 62);
        let mut key = [u64::MAX; 2];
        assert!(field.encode(0b010, &mut key));
        assert_eq!(key, [!(1 << 62), !1]);
    }
}
