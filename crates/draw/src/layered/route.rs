//! Stacks the rows, and leads each line through them.

use std::collections::BTreeMap;

use super::rows::{Item, Rows};
use super::{Arrangement, Course, Graph, Outline, Side, tracks};
use crate::geometry::{Point, Rect, Size};
use crate::text::Align;

/// The items of a row share their middle, but for those taller than this, which share their top.
const TALL: i32 = 110;
/// Between two tracks.
const TRACK: i32 = 9;
/// The least length of a line that meets a flank, and its distance from the next item.
const STUB: i32 = 14;

/// For the end of a segment that meets its node from the left or the right: where it does.
type Flanks = BTreeMap<(usize, usize), Point>;

pub(super) fn down(mut rows: Rows, graph: &Graph, width: i32) -> Arrangement {
    let flanks = use_flanks(&mut rows);
    let mut rects = vec![Rect::default(); rows.items.len()];
    // For each segment, the heights at which it begins and ends to run across.
    let mut bends = vec![[0; 2]; rows.segments.len()];
    let mut y = 0;
    for (index, row) in rows.rows.iter().enumerate().filter(|it| !it.1.is_empty()) {
        let height = row.iter().map(|&it| rows.items[it].height()).max().unwrap_or(0);
        let heights = row.iter().map(|&it| rows.items[it].height());
        let low = heights.filter(|&it| it <= TALL).max().unwrap_or(0);
        for &index in row {
            let item @ Item { node, x, .. } = &rows.items[index];
            let middle = y + low.max(item.height()) / 2;
            rects[index] = node.size.at(Point::new(*x, middle - node.size.height / 2));
        }
        y += height;
        if let Some(next) = rows.rows[index + 1..].iter().find(|it| !it.is_empty()) {
            y = cross_gap(&rows, index, [row, next].map(|it| margin(&rows, it)), y, &mut bends);
        }
    }
    let end = |segment: usize, end: usize| {
        let port = rows.segments[segment].ends[end];
        let (rect, outline) = (rects[port.item], rows.items[port.item].node.outline);
        let met = match flanks.get(&(segment, end)) {
            Some(&flank) => rect.corner() + flank,
            None => on_outline(rect, outline, port.x, Side::BOTH[end].opposite()),
        };
        [met, Point::new(port.x, met.y), Point::new(port.x, bends[segment][end])]
    };
    let course = |(chain, label): (&Vec<(usize, Side)>, &Option<usize>)| {
        let path = chain.iter().flat_map(|&(segment, first)| {
            let last = end(segment, first.opposite() as usize);
            end(segment, first as usize).into_iter().chain(last.into_iter().rev())
        });
        let label = label.and_then(|item| {
            let (size, align) = rows.items[item].label?;
            let gap = if align == Align::Left { Item::LABEL_GAP } else { -Item::LABEL_GAP };
            Some((rects[item].corner() + Point::new(gap, -size.height / 2), align))
        });
        Course { path: path.collect(), label }
    };
    Arrangement {
        size: Size::new(width, y),
        nodes: rects[..graph.nodes.len()].to_vec(),
        links: rows.chains.iter().zip(&rows.labels).map(course).collect(),
    }
}

/// Between a row and the nearest track. A node needs room for an arrowhead.
fn margin(rows: &Rows, row: &[usize]) -> i32 {
    let margin = |&it: &usize| match &rows.items[it] {
        Item { node, .. } if node.outline != Outline::Point => 17,
        Item { label: Some(_), .. } => 7,
        _ => 4,
    };
    row.iter().map(margin).max().unwrap_or(0)
}

/// Gives the segments below a row their bends, and returns where the next row starts.
fn cross_gap(rows: &Rows, row: usize, margins: [i32; 2], top: i32, bends: &mut [[i32; 2]]) -> i32 {
    let segments: Vec<usize> = rows.below(row).collect();
    let jogs: Vec<_> = segments.iter().map(|&it| rows.segments[it].ends.map(|end| end.x)).collect();
    let tracks = tracks::assign(&jogs);
    let Some(last) = tracks.iter().flatten().max() else {
        segments.iter().for_each(|&it| bends[it] = [top; 2]);
        return top + margins[0].max(margins[1]);
    };
    let first = top + margins[0];
    let bottom = first + last * TRACK + margins[1];
    for (&segment, track) in segments.iter().zip(&tracks) {
        let slanting = [top + margins[0] / 2, bottom - margins[1] / 2];
        bends[segment] = track.map_or(slanting, |it| [first + it * TRACK; 2]);
    }
    bottom
}

/// Lets the outermost line of a node meet its flank, where the row is free. That spares a bend.
fn use_flanks(rows: &mut Rows) -> Flanks {
    let mut flanks = Flanks::new();
    for row in rows.rows.clone() {
        let extent = |&it: &usize| {
            let (x, reach) = (rows.items[it].x, rows.items[it].reach());
            [x - reach[0], x + reach[1]]
        };
        let mut extents: Vec<[i32; 2]> = row.iter().map(extent).collect();
        for (column, &item) in row.iter().enumerate() {
            let node = rows.items[item].node;
            for (flank, sign) in [(0, -1), (1, 1)].into_iter().filter(|it| node.open_flanks[it.0]) {
                // Distances count outwards, whichever flank it is.
                let next = column.checked_add_signed(sign as isize).and_then(|it| extents.get(it));
                let free = sign * extents[column][flank] + STUB
                    ..next.map_or(i32::MAX, |it| sign * it[1 - flank] - STUB);
                let outermost = |side: Side| {
                    let far = |it: usize| sign * rows.segments[it].ends[side as usize].x;
                    let near = |it: usize| rows.segments[it].ends[side.opposite() as usize];
                    let all = rows.items[item].segments[side as usize].iter().copied();
                    let segment = all.max_by_key(|&it| (sign * near(it).x, far(it)))?;
                    let is_free = near(segment).offset.is_none() && free.contains(&far(segment));
                    is_free.then(|| (segment, side, sign * far(segment)))
                };
                let mut found: Vec<_> = Side::BOTH.into_iter().filter_map(outermost).collect();
                found.truncate(if node.outline == Outline::Box { 2 } else { 1 });
                let depth =
                    if found.len() == 1 { node.size.height / 2 } else { node.size.height / 3 };
                for (segment, side, x) in found {
                    let end = side.opposite() as usize;
                    let y = if side == Side::Top {
                        depth.min(36)
                    } else {
                        node.size.height - depth.min(36)
                    };
                    flanks.insert((segment, end), Point::new(flank as i32 * node.size.width, y));
                    rows.segments[segment].ends[end].x = x;
                    extents[column][flank] = sign * (sign * x).max(sign * extents[column][flank]);
                }
            }
        }
    }
    flanks
}

/// Where a line at `x` meets the top or the bottom of a shape.
fn on_outline(rect: Rect, outline: Outline, x: i32, side: Side) -> Point {
    let (centre, radius) = (rect.centre(), rect.height / 2);
    let depth = match outline {
        Outline::Box => {
            return Point::new(x, if side == Side::Top { rect.y } else { rect.bottom() });
        }
        Outline::Circle => (radius.pow(2) - (x - centre.x).pow(2)).max(0).isqrt(),
        Outline::Diamond => radius - (x - centre.x).abs(),
        Outline::Point => 0,
    };
    Point::new(x, if side == Side::Top { centre.y - depth } else { centre.y + depth })
}
