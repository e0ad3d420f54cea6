//! The memory under the table: shared words, zero at first, in huge pages where that pays.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::MmapMut;

use super::shape::{Form, LINE};

/// What a bucket holds, as far as one look at it showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Look {
    /// A bit for each place whose entry matches.
    pub matches: u32,
    /// The first free place, or the number of places if the bucket is full.
    pub free: u32,
}

/// Atomic words. The table is written against this, so that its tests can try every interleaving.
pub(crate) trait Words: Sized + Send + Sync {
    /// `None` if the system has no more memory.
    fn zeroed(len: usize) -> Option<Self>;
    fn load(&self, index: usize, order: Ordering) -> u64;
    fn store(&self, index: usize, value: u64);
    /// Publishes `new`, and what this thread wrote before, if the word is `old`.
    fn exchange(&self, index: usize, old: u64, new: u64) -> bool;

    fn prefetch(&self, _index: usize) {}

    /// Gives memory back, after which the words in `range` hold anything.
    fn release(&self, _range: Range<usize>) {}

    /// Compares each entry of `bucket` with `entry`, in the bits of `mask`.
    fn look(&self, form: Form, bucket: usize, entry: u64, mask: u64) -> Look {
        look_word_by_word(self, form, bucket, entry, mask)
    }
}

fn look_word_by_word(words: &impl Words, form: Form, bucket: usize, entry: u64, mask: u64) -> Look {
    let mut matches = 0;
    for place in 0..form.places() {
        let held = form.read(words, bucket, place, Ordering::Relaxed);
        if held == 0 {
            return Look { matches, free: place };
        }
        matches |= u32::from(held & mask == entry) << place;
    }
    Look { matches, free: form.places() }
}

const HUGE_PAGE: usize = 2 << 20;

/// Whether [`Words::release`] really lowers the resident size.
pub(crate) const RELEASES: bool = cfg!(target_os = "linux");

pub(crate) struct Pages {
    /// `len` words inside `owner`, aligned to a cache line.
    start: *const AtomicU64,
    len: usize,
    owner: Owner,
}

enum Owner {
    Heap { _words: Vec<AtomicU64> },
    Mapped(#[cfg_attr(not(target_os = "linux"), expect(dead_code))] MmapMut),
}

// SAFETY: `start` points to atomics that `owner` keeps alive, and both owners are `Send` and `Sync`.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    #[inline(always)]
    fn words(&self) -> &[AtomicU64] {
        // SAFETY: `zeroed` made `len` aligned and initialised words at `start`, which live as long as
        // `owner` does and do not move with it.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl Words for Pages {
    fn zeroed(len: usize) -> Option<Self> {
        let bytes = len.checked_mul(8)?;
        if bytes < HUGE_PAGE / 8 {
            let words: Vec<_> = (0..len + LINE).map(|_| AtomicU64::new(0)).collect();
            let start = words[words.as_ptr().addr().wrapping_neg() / 8 % LINE..].as_ptr();
            return Some(Self { start, len, owner: Owner::Heap { _words: words } });
        }
        let mut map =
            MmapMut::map_anon(bytes.checked_next_multiple_of(HUGE_PAGE)? + HUGE_PAGE).ok()?;
        // Only advice: without huge pages the search is slower, and no less right.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let skipped = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let start = map[skipped..].as_mut_ptr().cast_const().cast();
        Some(Self { start, len, owner: Owner::Mapped(map) })
    }

    #[inline(always)]
    fn load(&self, index: usize, order: Ordering) -> u64 {
        self.words()[index].load(order)
    }

    #[inline(always)]
    fn store(&self, index: usize, value: u64) {
        self.words()[index].store(value, Ordering::Relaxed);
    }

    #[inline(always)]
    fn exchange(&self, index: usize, old: u64, new: u64) -> bool {
        self.words()[index].compare_exchange(old, new, Ordering::Release, Ordering::Relaxed).is_ok()
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn prefetch(&self, index: usize) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch reads nothing and never faults, and every x86-64 has SSE.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(self.start.wrapping_add(index).cast()) }
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn prefetch(&self, index: usize) {
        let address = self.start.wrapping_add(index);
        // SAFETY: a prefetch reads nothing and never faults.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly))
        }
    }

    #[cfg(target_os = "linux")]
    fn release(&self, range: Range<usize>) {
        let Owner::Mapped(map) = &self.owner else { return };
        let words = &self.words()[range];
        // Whole huge pages alone, since the system would round outwards, over words still in use.
        let start = words.as_ptr().addr().next_multiple_of(HUGE_PAGE);
        let end = words.as_ptr_range().end.addr() / HUGE_PAGE * HUGE_PAGE;
        if start < end {
            let offset = start - map.as_ptr().addr();
            // SAFETY: the range lies in a private anonymous mapping, where this zeroes it. It is only
            // ever seen as atomics, which others may change.
            let _ = unsafe {
                map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, end - start)
            };
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn look(&self, form: Form, bucket: usize, entry: u64, mask: u64) -> Look {
        use std::arch::x86_64::*;
        let line = self.words().as_chunks::<LINE>().0[bucket].as_ptr();
        // SAFETY: `line` is one aligned cache line of ours, and every x86-64 has SSE2. Other threads
        // may be writing it, so assembly reads it: to Rust, that is a relaxed load of each word.
        unsafe {
            let (a, b, c, d): (__m128i, __m128i, __m128i, __m128i);
            std::arch::asm!(
                "movdqa {0}, [{line}]",
                "movdqa {1}, [{line} + 16]",
                "movdqa {2}, [{line} + 32]",
                "movdqa {3}, [{line} + 48]",
                out(xmm_reg) a, out(xmm_reg) b, out(xmm_reg) c, out(xmm_reg) d, line = in(reg) line,
                options(nostack, readonly, preserves_flags),
            );
            let equal = |left, right, value: u64| {
                let value = _mm_set1_epi32(value as i32);
                _mm_packs_epi32(_mm_cmpeq_epi32(left, value), _mm_cmpeq_epi32(right, value))
            };
            let bits = |low, high| _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u32;
            if form == Form::Short {
                let free = (bits(equal(a, b, 0), equal(c, d, 0)) | 1 << 16).trailing_zeros();
                return Look { matches: bits(equal(a, b, entry), equal(c, d, entry)), free };
            }
            let [a, b, c, d] = [a, b, c, d].map(|quarter| _mm_castsi128_ps(quarter));
            let low = |left, right| _mm_castps_si128(_mm_shuffle_ps::<0b10_00_10_00>(left, right));
            let high = |left, right| _mm_castps_si128(_mm_shuffle_ps::<0b11_01_11_01>(left, right));
            let (first, second) = (low(a, b), low(c, d));
            let matching = if form == Form::Long {
                _mm_and_si128(
                    equal(first, second, entry),
                    equal(high(a, b), high(c, d), entry >> 32),
                )
            } else {
                let mask = _mm_set1_epi32(mask as i32);
                equal(_mm_and_si128(first, mask), _mm_and_si128(second, mask), entry)
            };
            // The low half of an entry is never zero, since it holds the number of the probe.
            let both = bits(matching, equal(first, second, 0));
            Look { matches: both & 0xff, free: (both >> 8 | 1 << 8).trailing_zeros() }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vector_instructions_see_what_single_loads_do() {
        let forms = [(Form::Short, u64::MAX), (Form::Long, u64::MAX), (Form::Indirect, 0xfff)];
        for (form, mask) in forms {
            let pages = Pages::zeroed(2 * LINE).unwrap();
            let high = if form == Form::Short { 16 } else { 40 };
            let entry = |place: u32| u64::from(place) << high | u64::from(place % 3) << 4 | 1;
            for filled in 0..=form.places() {
                for sought in (0..=form.places()).map(|place| entry(place) & mask) {
                    let expected = look_word_by_word(&pages, form, 1, sought, mask);
                    assert_eq!(pages.look(form, 1, sought, mask), expected);
                    assert_eq!(expected.free, filled);
                }
                assert!(filled == form.places() || form.claim(&pages, 1, filled, entry(filled)));
            }
        }
    }
}
