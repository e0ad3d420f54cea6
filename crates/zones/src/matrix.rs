//! Difference bound matrices (Dill, "Timing assumptions and verification of finite-state concurrent
//! systems", 1989).
//!
//! The entry `[y, x]` is the most that `y - x` can be. Index 0 is a clock that is always 0, so row 0
//! has the least values, negated, and column 0 the greatest. A matrix is *closed* if no entry can be
//! lowered by way of the others. No bound is strict and none is infinite: an entry is a plain integer,
//! and rows are worked on a whole vector at a time.

use std::ops::{Index, IndexMut, Neg, Sub};

use crate::Time;

/// The entries of one vector.
pub(crate) const LANES: usize = 8;

/// An integer that is wide enough for the constants at hand.
pub(crate) trait Entry:
    Copy + Default + Ord + Neg<Output = Self> + Sub<Output = Self> + Into<Time> + Send + Sync
{
    /// The largest constant that it serves. No sum of entries comes to more than five times that.
    const LARGEST: Time;

    fn of(time: Time) -> Self;

    /// It wraps, because the places that pad a row may hold anything.
    fn plus(self, other: Self) -> Self;
}

macro_rules! entry {
    ($($integer:ty),*) => {$(
        impl Entry for $integer {
            const LARGEST: Time = Self::MAX as Time / 8;

            fn of(time: Time) -> Self {
                debug_assert!(time.abs() <= 2 * Self::LARGEST);
                time as Self
            }

            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
        }
    )*};
}

entry!(i16, i32, i64);

#[derive(Clone, Debug, Default)]
pub(crate) struct Matrix<E> {
    /// The number of clocks, with the one that is always 0.
    size: usize,
    /// The vectors of one row.
    stride: usize,
    /// The rows, and then room for a copy of one.
    vectors: Vec<[E; LANES]>,
}

impl<E: Entry> Matrix<E> {
    pub fn size(&self) -> usize {
        self.size
    }

    /// Afterwards the entries may be anything.
    pub fn resize(&mut self, size: usize) {
        (self.size, self.stride) = (size, size.div_ceil(LANES));
        self.vectors.resize((size + 1) * self.stride, [E::default(); LANES]);
    }

    pub fn copy_from(&mut self, other: &Self) {
        (self.size, self.stride) = (other.size, other.stride);
        self.vectors.clone_from(&other.vectors);
    }

    pub fn row(&self, y: usize) -> &[E] {
        &self.vectors.as_flattened()[y * self.stride * LANES..][..self.size]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [E] {
        &mut self.vectors.as_flattened_mut()[y * self.stride * LANES..][..self.size]
    }

    /// Closes a matrix whose zone is not empty (Floyd and Warshall).
    pub fn close(&mut self) {
        for via in 0..self.size {
            self.lower_rows(via, |_, row| row[via]);
        }
    }

    /// Keeps the values at which `clock` is at least `least`, of which there are some. It stays closed.
    pub fn require_at_least(&mut self, clock: usize, least: E) {
        debug_assert!(self[[clock, 0]] >= least);
        if self[[0, clock]] > -least {
            self.lower_rows(clock, |_, row| row[0] - least);
        }
    }

    /// Lowers each entry `[y, x]` to `offset(y, row y) + [via, x]`.
    pub fn lower_rows(&mut self, via: usize, offset: impl Fn(usize, &[E]) -> E) {
        let (rows, copy) = self.vectors.split_at_mut(self.size * self.stride);
        copy.copy_from_slice(&rows[via * self.stride..][..self.stride]);
        for (y, row) in rows.chunks_exact_mut(self.stride).enumerate() {
            let offset = offset(y, row.as_flattened());
            for (vector, by) in row.iter_mut().zip(&*copy) {
                *vector = std::array::from_fn(|lane| vector[lane].min(by[lane].plus(offset)));
            }
        }
    }

    /// Becomes the matrix in which clock `y` has the value of clock `origins[y]` in `source`. So this
    /// restarts clocks, drops them and reorders them at once. It is closed if `source` is.
    pub fn gather(&mut self, source: &Self, origins: &[usize]) {
        self.resize(origins.len());
        for (y, &origin) in origins.iter().enumerate() {
            let from = source.row(origin);
            self.row_mut(y).iter_mut().zip(origins).for_each(|(entry, &x)| *entry = from[x]);
        }
    }

    /// Appends the rows with nothing between them, and then zeros up to the end of a vector.
    pub fn pack(&self, into: &mut Vec<E>) {
        let start = into.len();
        for row in self.vectors.chunks_exact(self.stride).take(self.size) {
            let end = into.len() + self.size;
            row.iter().for_each(|vector| into.extend_from_slice(vector));
            into.truncate(end);
        }
        into.resize(start + packed_length(self.size), E::default());
    }
}

/// The entries that [`Matrix::pack`] appends.
pub(crate) fn packed_length(size: usize) -> usize {
    (size * size).next_multiple_of(LANES)
}

impl<E> Index<[usize; 2]> for Matrix<E> {
    type Output = E;

    fn index(&self, [y, x]: [usize; 2]) -> &E {
        &self.vectors.as_flattened()[y * self.stride * LANES + x]
    }
}

impl<E> IndexMut<[usize; 2]> for Matrix<E> {
    fn index_mut(&mut self, [y, x]: [usize; 2]) -> &mut E {
        &mut self.vectors.as_flattened_mut()[y * self.stride * LANES + x]
    }
}
