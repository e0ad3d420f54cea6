//! Outlines: what guards can tell of a zone.
//!
//! Values of the clocks can do all that others can, if each clock is either smaller but past its low
//! bound, or greater but past its high bound in both (Behrmann, Bouyer, Larsen and Pelánek, "Lower and
//! upper bounds in zone based abstractions of timed automata", 2006). The outline of a zone has at
//! `[y, x]` the most that `min(y, low of y) - x` can be, where `x` counts as its high bound if it is
//! always past that. One zone can do all that another can exactly if no entry of its outline is smaller.
//! That is the test of Herbreteau, Srivathsan and Walukiewicz ("Better abstractions for timed automata",
//! 2012), with the half that depends on one zone done beforehand. There are finitely many outlines.
//!
//! An outline is always [packed](Matrix::pack), and has all the time in it that can pass.

use crate::matrix::{Entry, LANES, Matrix};
use crate::{Frame, Guard, High, Time, Timing, Twins};

/// The outline where no clock runs.
pub(crate) fn without_clocks<E: Entry>() -> [E; LANES] {
    [E::default(); LANES]
}

/// Whether the zone of `outer` can do all that the zone of `inner` can.
pub(crate) fn includes<E: Entry>(outer: &[E], inner: &[E]) -> bool {
    let (outer, inner) = (outer.as_chunks::<LANES>().0, inner.as_chunks::<LANES>().0);
    let vector_includes = |(outer, inner): (&[E; LANES], &[E; LANES])| {
        (0..LANES).fold(true, |all, lane| all & (inner[lane] <= outer[lane]))
    };
    outer.iter().zip(inner).all(vector_includes)
}

/// Which clocks can be ahead of which, folded into a word. An outline has all the bits of those that
/// it includes, which spares most comparisons.
pub(crate) fn sketch<E: Entry>(outline: &[E]) -> u64 {
    let bits = |vector: &[E; LANES]| {
        (0..LANES).fold(0, |bits, lane| bits | u8::from(vector[lane] > E::default()) << lane)
    };
    let vectors = outline.as_chunks::<LANES>().0.iter();
    vectors.fold(0, |sketch: u64, vector| sketch.rotate_left(8) | u64::from(bits(vector)))
}

/// Whether `guard` holds anywhere in the zone.
pub(crate) fn passes<E: Entry>(outline: &[E], frame: &Frame, guard: Guard) -> bool {
    match guard {
        Guard::Always => true,
        Guard::AtLeast(_, least) => best_value(outline, frame, guard) >= least,
        Guard::Below(_, limit) => best_value(outline, frame, guard) < limit,
    }
}

/// The value of its clock that suits `guard` best, as far as the bounds of the clock let it be known.
pub(crate) fn best_value<E: Entry>(outline: &[E], frame: &Frame, guard: Guard) -> Time {
    match guard {
        Guard::Always => 0,
        Guard::AtLeast(clock, _) => outline[frame.index(clock) * (frame.clocks.len() + 1)].into(),
        Guard::Below(clock, _) => -outline[frame.index(clock)].into(),
    }
}

/// Takes steps from one outline at a time.
#[derive(Default)]
pub(crate) struct Stepper<E> {
    source: Matrix<E>,
    target: Matrix<E>,
    spare: Matrix<E>,
    origins: Vec<usize>,
    ranks: Vec<(Time, Time)>,
}

impl<E: Entry> Stepper<E> {
    /// Takes the largest zone that has this outline as the source: that is the extrapolation.
    pub fn leave(&mut self, outline: &[E], frame: &Frame) {
        let size = frame.clocks.len() + 1;
        // The zone keeps its outline if no clock gets further than this.
        let far = E::of(2 * frame.largest());
        self.source.resize(size);
        let (least, rows) = outline.split_at(size);
        self.source.row_mut(0).copy_from_slice(least);
        for ((y, clock), known) in (1..).zip(&frame.clocks).zip(rows.chunks_exact(size)) {
            let (row, low) = (self.source.row_mut(y), E::of(clock.low));
            for ((entry, &known), &least) in row.iter_mut().zip(known).zip(least) {
                *entry = if known < low.plus(least) { known } else { far };
            }
            row[0] = clock.deadline().map_or(row[0], |deadline| row[0].min(E::of(deadline)));
            row[y] = E::default();
        }
        self.source.close();
    }

    /// Takes a step whose guard [`passes`], from the source at `from`, and lets time pass at `to`.
    pub fn step(&mut self, from: &Frame, timing: &Timing, to: &Frame) {
        let source = match timing.guard {
            Guard::AtLeast(clock, least) => {
                self.spare.copy_from(&self.source);
                self.spare.require_at_least(from.index(clock), E::of(least));
                &self.spare
            }
            Guard::Always => &self.source,
            Guard::Below(..) => unreachable!("only goals ask whether it is early"),
        };
        self.origins.clear();
        self.origins.push(0);
        self.origins.extend(timing.origins(to).map(|it| it.map_or(0, |clock| from.index(clock))));
        self.target.gather(source, &self.origins);
        if !to.is_urgent {
            let_time_pass(&mut self.target, to);
        }
        make_outline(&mut self.target, to);
    }

    /// Puts the twins of the target in an order that depends on their clocks, and tells `note` of
    /// each swap (Hendriks and others, "Adding symmetry reduction to Uppaal", 2003).
    pub fn sort_twins(&mut self, frame: &Frame, mut note: impl FnMut(&Twins)) {
        if frame.twins.is_empty() {
            return;
        }
        let (target, size) = (&self.target, self.target.size());
        let sum = |entry: &dyn Fn(usize) -> E| {
            (0..size).fold(0, |sum: Time, at| sum.saturating_add(entry(at).into()))
        };
        self.ranks.clear();
        self.ranks.extend((0..size).map(|c| (sum(&|y| target[[y, c]]), sum(&|x| target[[c, x]]))));
        self.origins.clear();
        self.origins.extend(0..size);
        let mut is_sorted = false;
        while !std::mem::replace(&mut is_sorted, true) {
            for twins in &frame.twins {
                let pairs = || twins.clocks.iter().map(|pair| pair.map(|it| frame.index(it)));
                let ranks = |side: usize| pairs().map(move |pair| pair[side]);
                let rank = |at: usize| self.ranks[self.origins[at]];
                if ranks(0).map(rank).gt(ranks(1).map(rank)) {
                    pairs().for_each(|[left, right]| self.origins.swap(left, right));
                    note(twins);
                    is_sorted = false;
                }
            }
        }
        self.spare.gather(&self.target, &self.origins);
        std::mem::swap(&mut self.spare, &mut self.target);
    }

    /// Appends the outline of the target.
    pub fn arrive(&self, into: &mut Vec<E>) {
        self.target.pack(into);
    }
}

/// Differences stay as they are, so only the greatest values change: as far as the outline shows them.
fn let_time_pass<E: Entry>(zone: &mut Matrix<E>, frame: &Frame) {
    for (y, clock) in (1..).zip(&frame.clocks) {
        let row = zone.row_mut(y);
        let mut greatest = E::of(clock.low);
        for (&ahead, other) in row[1..].iter().zip(&frame.clocks) {
            if let High::Deadline(deadline) = other.high {
                greatest = greatest.min(ahead.plus(E::of(deadline)));
            }
        }
        row[0] = greatest;
    }
}

fn make_outline<E: Entry>(zone: &mut Matrix<E>, frame: &Frame) {
    zone.lower_rows(0, |y, _| if y == 0 { E::default() } else { E::of(frame.clocks[y - 1].low) });
    for (x, clock) in (1..).zip(&frame.clocks) {
        if let High::Watched(high) = clock.high
            && zone[[0, x]] <= -E::of(high)
        {
            (0..zone.size()).for_each(|y| zone[[y, x]] = zone[[y, 0]] - E::of(high));
        }
        zone[[x, x]] = E::default();
    }
}
