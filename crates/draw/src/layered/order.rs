//! Orders each row so that few lines cross: sweeps by barycentres and swaps of neighbours, from
//! several starts.

use super::Side;
use super::rows::Rows;

/// About how many segments all sweeps together may visit.
const EFFORT: usize = 60_000;
const SWEEPS: usize = 6;
const MOST_STARTS: usize = 16;

pub(super) fn reduce_crossings(rows: &mut Rows) {
    let starts = (EFFORT / SWEEPS / (rows.segments.len() + 1)).clamp(1, MOST_STARTS);
    let mut dice = fastrand::Rng::with_seed(0);
    for row in 0..rows.rows.len() {
        let mut order = rows.rows[row].clone();
        order.sort_by_key(|&item| rows.items[item].node.position);
        rows.reorder(row, order);
    }
    let mut best = (usize::MAX, rows.rows.clone());
    'starts: for _ in 0..starts {
        for number in 0..SWEEPS {
            sweep(rows, Side::BOTH[number % 2], number % 3 == 2);
            let count = crossings(rows);
            if count < best.0 {
                best = (count, rows.rows.clone());
            }
            if count == 0 {
                break 'starts;
            }
        }
        for row in 0..rows.rows.len() {
            let mut order = rows.rows[row].clone();
            dice.shuffle(&mut order);
            rows.reorder(row, order);
        }
    }
    for (row, order) in best.1.into_iter().enumerate() {
        rows.reorder(row, order);
    }
}

/// Starts at the side `from`, and orders each row by the one before it.
fn sweep(rows: &mut Rows, from: Side, swaps_equals: bool) {
    let mut sequence: Vec<usize> = (0..rows.rows.len()).collect();
    if from == Side::Bottom {
        sequence.reverse();
    }
    for &row in &sequence {
        let barycentre = |&item: &usize| {
            let segments = &rows.items[item].segments[from as usize];
            let sum: usize = segments.iter().map(|&it| rows.key(it, from)).sum();
            Some((sum.checked_div(segments.len())?, item))
        };
        let mut sorted: Vec<_> = rows.rows[row].iter().filter_map(barycentre).collect();
        sorted.sort_by_key(|it| it.0);
        // An item with no line to that row keeps its column.
        let mut order = rows.rows[row].clone();
        let is_linked = |item: &&mut usize| !rows.items[**item].segments[from as usize].is_empty();
        order.iter_mut().filter(is_linked).zip(sorted).for_each(|(place, it)| *place = it.1);
        rows.reorder(row, order);
    }
    for &row in sequence.iter().rev() {
        swap_neighbours(rows, row, swaps_equals);
    }
}

fn swap_neighbours(rows: &mut Rows, row: usize, swaps_equals: bool) {
    let mut order = rows.rows[row].clone();
    for column in 1..order.len() {
        let (mut now, mut swapped) = (0, 0);
        for side in Side::BOTH {
            let segments = |column: usize| &rows.items[order[column]].segments[side as usize];
            for &left in segments(column - 1) {
                for &right in segments(column) {
                    let (left, right) = (rows.key(left, side), rows.key(right, side));
                    now += usize::from(left > right);
                    swapped += usize::from(left < right);
                }
            }
        }
        if swapped < now || swaps_equals && swapped == now && now > 0 {
            order.swap(column - 1, column);
        }
    }
    rows.reorder(row, order);
}

fn crossings(rows: &Rows) -> usize {
    let mut count = 0;
    for row in 0..rows.rows.len() {
        let keys = |segment| (rows.key(segment, Side::Top), rows.key(segment, Side::Bottom));
        let mut segments: Vec<_> = rows.below(row).map(keys).collect();
        segments.sort_unstable();
        let mut lower_ends = Vec::new();
        for (_, lower) in segments {
            let place = lower_ends.partition_point(|&it| it <= lower);
            count += lower_ends.len() - place;
            lower_ends.insert(place, lower);
        }
    }
    count
}

impl Rows {
    fn reorder(&mut self, row: usize, order: Vec<usize>) {
        for (column, &item) in order.iter().enumerate() {
            self.items[item].column = column;
        }
        self.rows[row] = order;
    }
}
