//! The arrows from a vertex to itself, which lie one above the other on its right.

use veristate_model::arena::IdMap;

use super::{LABEL_WIDTH, Route};
use crate::figure::{ArrowId, Figure};
use crate::geometry::{Point, Size};
use crate::text::{Align, Style, Text};

/// How far a loop sticks out, and half its height.
const REACH: i32 = 22;
const HALF: i32 = 7;

pub(super) struct Loops(Vec<(ArrowId, Text)>);

impl Loops {
    pub fn of(figure: &Figure, arrows: &[ArrowId]) -> Self {
        let label = |&it: &ArrowId| {
            (it, Text::new(&figure.arrows[it].label, Style::Plain, LABEL_WIDTH + 60))
        };
        Self(arrows.iter().map(label).collect())
    }

    fn heights(&self) -> impl Iterator<Item = i32> {
        self.0.iter().map(|(_, label)| label.rect.height.max(2 * HALF) + 10)
    }

    /// Of a box that has room for them all between its corners.
    pub fn least_height(&self) -> i32 {
        let heights: Vec<i32> = self.heights().collect();
        let overhang = heights.first().min(heights.last()).map_or(0, |it| it - 2 * HALF);
        heights.iter().sum::<i32>() - overhang + 22
    }

    /// Routes them beside a vertex of `size`, and gives the room that they take. On a small shape
    /// they meet in one point, and pass under its `caption`.
    pub fn route(
        self,
        size: Size,
        caption: Option<Size>,
        routes: &mut IdMap<ArrowId, Route>,
    ) -> Size {
        let heights: Vec<i32> = self.heights().collect();
        let (middle, total) = (size.height / 2, heights.iter().sum::<i32>());
        let mut room = caption.unwrap_or_default();
        let (mut top, start) = (middle - total / 2, size.width + room.width);
        for ((arrow, label), height) in self.0.into_iter().zip(heights) {
            let y = top + height / 2;
            let (near, far) = (
                start + if caption.is_some() { 14 } else { 0 },
                start + REACH + 14 * i32::from(caption.is_some()),
            );
            let round = [(near, y - HALF), (far, y - HALF), (far, y + HALF), (near, y + HALF)];
            let stem =
                [(size.width, middle), (start, middle)].into_iter().filter(|_| caption.is_some());
            let path = stem.clone().chain(round).chain(stem.rev()).map(|(x, y)| Point::new(x, y));
            let anchor = Point::new(far + 5, y - label.rect.height / 2);
            room.width = room.width.max(anchor.x + label.rect.width - size.width);
            let label = Some(label.placed(anchor, Align::Left)).filter(|it| !it.is_empty());
            routes[arrow] = Route { path: path.collect(), label };
            top += height;
        }
        Size::new(room.width, room.height.max(total))
    }
}
