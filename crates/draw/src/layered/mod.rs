//! Lays out one flat graph in rows, with lines that run down and across.
//!
//! It follows Gansner and others, "A technique for drawing directed graphs" (1993), with what
//! nested states need besides: a line may be bound to a place on its node, and a node may be
//! pinned to the top or the bottom. A label takes room in a row as a node does, and lines turn
//! only between rows, so nothing lies on anything else.

mod order;
mod place;
mod ports;
mod route;
mod rows;
mod simplex;
mod tracks;

pub(crate) use ports::width_for;

use crate::geometry::{Point, Rect, Size};
use crate::text::Align;

/// The least distance between two lines that meet one side of a node.
pub(crate) const PITCH: i32 = 16;

#[derive(Default)]
pub(crate) struct Graph {
    /// Of two that are linked, the one that is listed first lies higher.
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// The places on boxes that are given, whether or not a link uses them. Other lines keep off.
    pub fixtures: Vec<End>,
    /// How much of the top edge, from the left, is kept free of pinned nodes.
    pub reserved: i32,
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub size: Size,
    pub outline: Outline,
    /// Room that is kept on its right, about its middle.
    pub annex: Size,
    /// Whether lines may meet its left and its right side.
    pub open_flanks: [bool; 2],
    /// It may be made a little wider, if that straightens a line.
    pub is_elastic: bool,
    pub pin: Option<Side>,
    /// Nodes start out from left to right by this number.
    pub position: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outline {
    /// Each line has its own place on it.
    Box,
    /// Lines that come in on one side share a place, and so do those that go out.
    Circle,
    Diamond,
    /// All lines meet in its middle.
    Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Top,
    Bottom,
}

pub(crate) struct Link {
    pub from: End,
    pub to: End,
    pub label: Option<Size>,
    /// How much it matters that the line is short and straight.
    pub weight: i64,
}

/// A side that faces away from the other end makes the line turn round.
#[derive(Clone, Copy)]
pub(crate) struct End {
    pub node: usize,
    pub side: Side,
    /// From the node's left edge, if the place is given.
    pub offset: Option<i32>,
}

pub(crate) struct Arrangement {
    pub size: Size,
    pub nodes: Vec<Rect>,
    pub links: Vec<Course>,
}

pub(crate) struct Course {
    pub path: Vec<Point>,
    pub label: Option<(Point, Align)>,
}

/// `None` if the lines pass so many rows that the layout would take minutes.
pub(crate) fn arrange(graph: &Graph) -> Option<Arrangement> {
    let mut rows = rows::Rows::of(graph)?;
    order::reduce_crossings(&mut rows);
    let width = place::across(&mut rows, graph.reserved);
    Some(route::down(rows, graph, width))
}

impl Node {
    pub fn point(position: usize) -> Self {
        let (size, annex) = Default::default();
        Self {
            size,
            outline: Outline::Point,
            annex,
            open_flanks: [false; 2],
            is_elastic: false,
            pin: None,
            position,
        }
    }
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Top, Side::Bottom];

    pub fn opposite(self) -> Side {
        match self {
            Side::Top => Side::Bottom,
            Side::Bottom => Side::Top,
        }
    }
}
