//! Places the items of each row from left to right, so that lines are as straight as can be.

use std::collections::BTreeMap;

use super::ports::Edges;
use super::rows::{Item, Rows, Segment};
use super::simplex::{Program, Variable};
use super::{Outline, Side, ports};
use crate::text::Align;

// What a pixel costs: of a line that runs across, of a line that meets a box off its middle, and
// of the whole width.
const ACROSS: i64 = 60;
const OFF_MIDDLE: i64 = 12;
const WIDTH: i64 = 10;
/// And of a box that grows, which pays only to straighten a short way across.
const GROWTH: i64 = 90;

const MOST_GROWTH: i32 = 30;

const SHORT: i32 = 22;
/// The most segments.
const WORTH_MORE_TRIES: usize = 1000;

/// Sets the `x` of every item and port, and gives the width of it all.
pub(super) fn across(rows: &mut Rows, reserved: i32) -> i32 {
    turn_labels_outwards(rows);
    let mut urgencies = vec![1; rows.segments.len()];
    let (mut width, mut growths) = solve(rows, reserved, &urgencies);
    // A short way across looks like a slip of the pen, so further tries add those to longer ways.
    let across = |segment: &Segment| (segment.ends[0].x - segment.ends[1].x).abs();
    for _ in 0..if rows.segments.len() > WORTH_MORE_TRIES { 0 } else { 2 } {
        if !rows.segments.iter().any(|it| (1..SHORT).contains(&across(it))) {
            break;
        }
        for (urgency, segment) in urgencies.iter_mut().zip(&rows.segments) {
            *urgency = match across(segment) {
                0 => 5.max(*urgency),
                1..SHORT if *urgency < 8 => 8,
                // It cannot be straightened, and must not hold its neighbours back.
                _ => 1,
            };
        }
        (width, growths) = solve(rows, reserved, &urgencies);
    }
    rows.items.iter_mut().zip(growths).for_each(|(item, growth)| item.node.size.width += growth);
    (0..rows.segments.len()).for_each(|segment| remove_stair(rows, segment, width));
    width
}

/// Gives the width, and by how much each item has to grow.
fn solve(rows: &mut Rows, reserved: i32, urgencies: &[i64]) -> (i32, Vec<i32>) {
    let mut program = Program::default();
    let [left, right] = [(); 2].map(|()| program.variable());
    program.tighten(left, right, 0, WIDTH);
    let lefts = variables(rows, &mut program);
    let edges = |(item, left): (&Item, Variable)| {
        if !item.node.is_elastic {
            return [left; 2];
        }
        let grown = program.variable();
        program.tighten(left, grown, 0, GROWTH);
        program.require(grown, left, -MOST_GROWTH);
        [left, grown]
    };
    let variables: Vec<Edges> = rows.items.iter().zip(lefts).map(edges).collect();
    for ((low, high), gap) in separations(rows, &variables, [left, right], reserved) {
        program.require(low, high, gap);
    }
    let mut ports = vec![[(left, 0); 2]; rows.segments.len()];
    for (item, &variable) in variables.iter().enumerate() {
        for side in Side::BOTH {
            for (segment, port) in
                ports::on_side(rows, (item, side), variable, OFF_MIDDLE, &mut program)
            {
                ports[segment][side.opposite() as usize] = port;
            }
        }
    }
    for ((segment, &[upper, lower]), urgency) in rows.segments.iter().zip(&ports).zip(urgencies) {
        if upper.0 != lower.0 {
            // Where it is all the same, a line runs across once, as it leaves its upper node.
            let is_late = rows.items[segment.ends[0].item].is_passage;
            program.attract(upper, lower, ACROSS * segment.weight * urgency + i64::from(is_late));
        }
    }
    let x = program.solve(left);
    rows.items.iter_mut().zip(&variables).for_each(|(item, edges)| item.x = x(edges[0]));
    for (segment, ports) in rows.segments.iter_mut().zip(ports) {
        for (end, (variable, offset)) in segment.ends.iter_mut().zip(ports) {
            end.x = x(variable) + offset;
        }
    }
    (x(right), variables.iter().map(|&[left, grown]| x(grown) - x(left)).collect())
}

/// A line that runs across in `first`, then down, and then across again, does so only once if the
/// rows between have room.
fn remove_stair(rows: &mut Rows, first: usize, width: i32) {
    let [from, to] = rows.segments[first].ends.map(|end| end.x);
    let (mut passages, mut last) = (Vec::new(), first);
    while let lower = rows.segments[last].ends[1]
        && rows.items[lower.item].is_passage
        && lower.x == to
    {
        passages.push(lower.item);
        last = rows.items[lower.item].segments[Side::Bottom as usize][0];
    }
    let end = rows.segments[last].ends[1].x;
    let has_room = |x: i32, item: &Item| {
        let neighbour = |column| rows.rows[item.row].get(column).map(|&it| &rows.items[it]);
        let least = item
            .column
            .checked_sub(1)
            .and_then(neighbour)
            .map_or(item.reach()[0], |it| it.x + gap(it, item));
        let most =
            neighbour(item.column + 1).map_or(width - item.reach()[1], |it| it.x - gap(item, it));
        (least..=most).contains(&x)
    };
    let is_free = |&x: &i32| passages.iter().all(|&it| has_room(x, &rows.items[it]));
    let Some(x) = [end, from].into_iter().filter(|_| from != to && to != end).find(is_free) else {
        return;
    };
    for item in passages {
        rows.items[item].x = x;
        for side in Side::BOTH {
            let segment = rows.items[item].segments[side as usize][0];
            rows.segments[segment].ends[side.opposite() as usize].x = x;
        }
    }
}

/// A label stands on the right of its line, unless the line is among the left ones at its node.
/// So the two lines between a pair of states lie close, with a label on either side.
fn turn_labels_outwards(rows: &mut Rows) {
    for item in rows.labels.clone().into_iter().flatten() {
        let lean = |side: Side| {
            let own = rows.items[item].segments[side as usize][0];
            let next = &rows.items[rows.segments[own].ends[side as usize].item];
            let others = next.segments[side.opposite() as usize].iter();
            let order =
                |&it: &usize| rows.key(it, side.opposite()).cmp(&rows.key(own, side.opposite()));
            others.map(|it| order(it) as i32).sum::<i32>()
        };
        if lean(Side::Top) + lean(Side::Bottom) > 0 {
            rows.items[item].label = rows.items[item].label.map(|(size, _)| (size, Align::Right));
        }
    }
}

/// One for each item. A line keeps its variable from row to row, and so runs straight, except
/// where it crosses another that does.
fn variables(rows: &Rows, program: &mut Program) -> Vec<Variable> {
    let mut variables = vec![None; rows.items.len()];
    for row in &rows.rows {
        let mut rightmost = None;
        for &index in row {
            let item = &rows.items[index];
            let above = item.segments[0].first().map(|&it| rows.segments[it].ends[0].item);
            let straight = above.filter(|&above| {
                let above = &rows.items[above];
                item.is_passage && above.is_passage && Some(above.column) > rightmost
            });
            rightmost = straight.map(|above| rows.items[above].column).or(rightmost);
            variables[index] =
                straight.and_then(|it| variables[it]).or_else(|| Some(program.variable()));
        }
    }
    variables.into_iter().flatten().collect()
}

/// The least distances between neighbours, and to the two edges.
fn separations(
    rows: &Rows,
    variables: &[Edges],
    [left, right]: [Variable; 2],
    reserved: i32,
) -> BTreeMap<(Variable, Variable), i32> {
    let mut gaps = BTreeMap::new();
    let mut keep = |low, high, gap: i32| {
        gaps.entry((low, high)).and_modify(|old| *old = gap.max(*old)).or_insert(gap);
    };
    for row in &rows.rows {
        let (Some(&first), Some(&last)) = (row.first(), row.last()) else { continue };
        let margin = if rows.items[first].node.pin == Some(Side::Top) { reserved } else { 0 };
        keep(left, variables[first][0], margin.max(0) + rows.items[first].reach()[0]);
        keep(variables[last][1], right, rows.items[last].reach()[1]);
        for pair in row.windows(2) {
            let (one, other) = (&rows.items[pair[0]], &rows.items[pair[1]]);
            keep(variables[pair[0]][1], variables[pair[1]][0], gap(one, other));
        }
    }
    gaps
}

/// The least distance between the `x` of two neighbours.
fn gap(one: &Item, other: &Item) -> i32 {
    one.reach()[1] + space(one, Align::Left).max(space(other, Align::Right)) + other.reach()[0]
}

/// On the side where a label that is aligned so would stand. It is far nearer to its own line than
/// to any other.
fn space(item: &Item, align: Align) -> i32 {
    match item.node.outline {
        Outline::Point if item.label.is_some_and(|it| it.1 == align) => 20,
        Outline::Point => super::PITCH,
        _ => 26,
    }
}
