//! Hot loops are compiled once for each common number of words in a key.

/// The number of words in a key.
pub(crate) trait Width: Copy {
    fn words(self) -> usize;

    /// The key at `index` of keys that lie one after another.
    #[inline(always)]
    fn key(self, keys: &[u64], index: usize) -> &[u64] {
        &keys[index * self.words()..(index + 1) * self.words()]
    }

    #[inline(always)]
    fn key_mut(self, keys: &mut [u64], index: usize) -> &mut [u64] {
        &mut keys[index * self.words()..(index + 1) * self.words()]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Fixed<const WORDS: usize>;

impl<const WORDS: usize> Width for Fixed<WORDS> {
    #[inline(always)]
    fn words(self) -> usize {
        WORDS
    }
}

impl Width for usize {
    #[inline(always)]
    fn words(self) -> usize {
        self
    }
}

/// Evaluates `$body` with `$width` bound to the best [`Width`] for `$words`.
macro_rules! with_width {
    ($words:expr, |$width:ident| $body:expr) => {
        match $words {
            1 => with_width!(@ $crate::width::Fixed::<1>, $width, $body),
            2 => with_width!(@ $crate::width::Fixed::<2>, $width, $body),
            3 => with_width!(@ $crate::width::Fixed::<3>, $width, $body),
            4 => with_width!(@ $crate::width::Fixed::<4>, $width, $body),
            words => with_width!(@ words, $width, $body),
        }
    };
    (@ $value:expr, $width:ident, $body:expr) => {{
        let $width = $value;
        $body
    }};
}
pub(crate) use with_width;

/// A hash whose high bits are the good ones.
#[inline(always)]
pub(crate) fn quick_hash(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0, |hash, word| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// Compares without a branch for each word.
#[inline(always)]
pub(crate) fn same(left: impl Iterator<Item = u64>, right: &[u64]) -> bool {
    left.zip(right).fold(0, |differing, (left, right)| differing | left ^ right) == 0
}

/// Appends keys of `from` words each to `into`, with zeros to make `to` words of each.
pub(crate) fn extend_widened(into: &mut Vec<u64>, keys: &[u64], from: usize, to: usize) {
    if from == to {
        return into.extend_from_slice(keys);
    }
    for key in keys.chunks_exact(from) {
        into.extend_from_slice(key);
        into.resize(into.len() + to - from, 0);
    }
}

/// A list whose spare room can be written before it is known how much of that is kept, so that a
/// loop can filter without a branch.
#[derive(Default)]
pub(crate) struct Buffer<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// `count` places after the end, holding anything.
    #[inline(always)]
    pub fn room(&mut self, count: usize) -> &mut [T] {
        if self.items.len() < self.len + count {
            self.lengthen(self.len + count);
        }
        &mut self.items[self.len..self.len + count]
    }

    #[cold]
    fn lengthen(&mut self, len: usize) {
        self.items.resize(len.max(self.items.len() / 8 * 9), T::default());
    }

    /// Moves the end over the first `count` places of the room.
    pub fn keep(&mut self, count: usize) {
        self.len += count;
    }

    #[inline(always)]
    pub fn extend(&mut self, items: &[T]) {
        self.room(items.len()).copy_from_slice(items);
        self.keep(items.len());
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl<T> std::ops::Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> std::ops::DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}
