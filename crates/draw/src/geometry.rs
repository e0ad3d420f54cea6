//! Whole pixels, with y growing downwards.

use std::ops::Add;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Point {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

impl Size {
    pub const fn new(width: i32, height: i32) -> Self {
        Self { width, height }
    }

    /// The rectangle of this size whose top left corner is `corner`.
    pub fn at(self, corner: Point) -> Rect {
        Rect { x: corner.x, y: corner.y, width: self.width, height: self.height }
    }

    pub fn around(self, centre: Point) -> Rect {
        self.at(Point::new(centre.x - self.width / 2, centre.y - self.height / 2))
    }
}

impl Rect {
    pub fn corner(self) -> Point {
        Point::new(self.x, self.y)
    }

    pub fn centre(self) -> Point {
        Point::new(self.x + self.width / 2, self.y + self.height / 2)
    }

    pub fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }
}

impl Add for Point {
    type Output = Point;

    fn add(self, shift: Point) -> Point {
        Point::new(self.x + shift.x, self.y + shift.y)
    }
}

impl Add<Point> for Rect {
    type Output = Rect;

    fn add(self, shift: Point) -> Rect {
        self.size().at(self.corner() + shift)
    }
}

/// The same path without the points that are no corners, and without stretches that it retraces.
pub(crate) fn corners(path: impl IntoIterator<Item = Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for next in path {
        while let [.., before, last] = kept[..]
            && (before.x == last.x && last.x == next.x || before.y == last.y && last.y == next.y)
        {
            kept.pop();
        }
        if kept.last() != Some(&next) {
            kept.push(next);
        }
    }
    kept
}
