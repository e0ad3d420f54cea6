//! Where on a node each line may meet it.

use super::rows::Rows;
use super::simplex::{Program, Variable};
use super::{Outline, PITCH, Side};

/// Keeps lines off the round corners of a box.
const CORNER: i32 = 12;

/// The left edge of an item, and where that would be if it kept its width and its right edge.
pub(super) type Edges = [Variable; 2];

/// The place of each segment on one side of an item, as a variable and an offset from it. `pull`
/// is how much a line that is off the middle costs.
pub(super) fn on_side(
    rows: &Rows,
    (item, side): (usize, Side),
    [left, grown]: Edges,
    pull: i64,
    program: &mut Program,
) -> Vec<(usize, (Variable, i32))> {
    let node = &rows.items[item].node;
    let middle = node.size.width / 2;
    let mut segments = rows.items[item].segments[side as usize].clone();
    segments.sort_by_key(|&it| rows.key(it, side));
    if node.outline != Outline::Box {
        let is_downward = |&it: &usize| rows.segments[it].is_downward;
        let is_mixed = node.outline != Outline::Point
            && segments.iter().any(is_downward)
            && !segments.iter().all(is_downward);
        let apart = (PITCH / 2).min(middle - 3);
        let offset = |it| match is_downward(it) == is_downward(&segments[0]) {
            _ if !is_mixed => middle,
            true => middle - apart,
            false => middle + apart,
        };
        return segments.iter().map(|it| (*it, (left, offset(it)))).collect();
    }
    let given = |&it: &usize| rows.segments[it].ends[side.opposite() as usize].offset;
    let fixtures = &rows.items[item].fixtures[side as usize];
    let mut stretches = stretches(fixtures, node.size.width);
    // A line takes the stretch after the given place on its left, or before the one on its right.
    let before = |offset| fixtures.partition_point(|&it| it < offset);
    let mut passed = before(segments.iter().find_map(given).unwrap_or(middle));
    let mut place = |segment: &usize| {
        if let Some(offset) = given(segment) {
            passed = before(offset) + 1;
            return (*segment, (left, offset));
        }
        let roomy = stretches.iter_mut().enumerate().filter(|(_, it)| it.room >= 0);
        let (_, stretch) = roomy.min_by_key(|it| it.0.abs_diff(passed)).expect("a box has room");
        let port = program.variable();
        let (before, gap) = stretch.last.map_or((left, stretch.start), |last| (last, PITCH));
        program.require(before, port, gap);
        program.require(port, grown, -stretch.end);
        program.attract((port, 0), (left, middle), pull);
        (stretch.last, stretch.room) = (Some(port), stretch.room - PITCH);
        (*segment, (port, 0))
    };
    segments.iter().map(&mut place).collect()
}

/// The width that a box needs for the lines on one side, with and without a given place.
pub(crate) fn width_for(free: usize, given: usize) -> i32 {
    2 * CORNER + PITCH * (free + 2 * given) as i32
}

/// A part of a side between two given places.
struct Stretch {
    start: i32,
    end: i32,
    /// Another line fits unless this is negative.
    room: i32,
    last: Option<Variable>,
}

fn stretches(given: &[i32], width: i32) -> Vec<Stretch> {
    let starts = [CORNER].into_iter().chain(given.iter().map(|it| (it + PITCH).max(CORNER)));
    let ends = given.iter().map(|it| (it - PITCH).min(width - CORNER)).chain([width - CORNER]);
    starts
        .zip(ends)
        .map(|(start, end)| Stretch { start, end, room: end - start, last: None })
        .collect()
}
