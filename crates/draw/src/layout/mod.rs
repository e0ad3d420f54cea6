//! Gives every part of a [`Figure`] a place.
//!
//! An arrow is cut at each border that it crosses. From the outside in, each region decides which
//! way is down, and so on which side its states have their gates. From the inside out, each is
//! then arranged as a flat graph in which a composite state is a box.

mod cut;
mod flow;
mod loops;
mod region;
mod shape;

pub use shape::Shape;
use veristate_model::arena::IdMap;

use self::cut::{Cuts, GateId, Stop};
use self::region::Arranger;
use self::shape::POINT_RADIUS;
use crate::TooLarge;
use crate::figure::{ArrowId, Figure, RegionId, SHEET, VertexId};
use crate::geometry::{self, Point, Size};
use crate::layered::Side;
use crate::text::{Align, Text};

/// The most vertices that a machine may have, and the most arrows.
pub(crate) const MOST_VERTICES: usize = 2000;
pub(crate) const MOST_ARROWS: usize = 3000;

/// Around the frame, on whose border connection points may lie.
const MARGIN: i32 = 12;
/// The width at which an arrow's label is broken.
const LABEL_WIDTH: i32 = 210;

#[derive(Clone, Debug)]
pub struct Layout {
    pub size: Size,
    pub shapes: IdMap<VertexId, Shape>,
    pub routes: IdMap<ArrowId, Route>,
}

/// An arrow in its place.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// Its ends and its corners.
    pub path: Vec<Point>,
    pub label: Option<Text>,
}

impl Layout {
    /// # Errors
    /// If the machine is too large to be laid out in seconds.
    pub fn of(figure: &Figure) -> Result<Self, TooLarge> {
        if figure.vertices.len() > MOST_VERTICES || figure.arrows.len() > MOST_ARROWS {
            return Err(TooLarge::Machine);
        }
        let cuts = Cuts::of(figure);
        let mut arranger = Arranger::new(figure, &cuts);
        let Size { width, height } = arranger.region(SHEET, 0).ok_or(TooLarge::Tangle)?;
        arranger.make_absolute(SHEET, Point::new(MARGIN, MARGIN));
        figure.arrows.ids().for_each(|arrow| arranger.join_pieces(arrow));
        let size = Size::new(width + 2 * MARGIN, height + 2 * MARGIN);
        Ok(Self { size, shapes: arranger.shapes, routes: arranger.routes })
    }
}

impl Route {
    fn shift(&mut self, shift: Point) {
        self.path.iter_mut().for_each(|point| *point = *point + shift);
        self.label = self.label.take().map(|label| label.shifted(shift));
    }
}

impl Arranger<'_> {
    fn make_absolute(&mut self, region: RegionId, origin: Point) {
        let (figure, cuts) = (self.figure, self.cuts);
        cuts.pieces_in[region].iter().for_each(|&piece| self.pieces[piece].shift(origin));
        cuts.gates_of[region].iter().for_each(|&gate| self.place_point(gate));
        for &vertex in &figure.regions[region].vertices {
            self.shapes[vertex].shift(origin);
            let corner = self.shapes[vertex].rect.corner();
            cuts.loops[vertex].iter().for_each(|&arrow| self.routes[arrow].shift(corner));
            for &inner in &figure.vertices[vertex].regions {
                self.make_absolute(inner, corner + self.origins[inner]);
            }
        }
    }

    fn on_border(&self, gate: GateId) -> Point {
        let rect = self.shapes[self.cuts.gates[gate].state].rect;
        let y = if self.sides[gate] == Side::Top { rect.y } else { rect.bottom() };
        Point::new(rect.x + self.offsets[gate], y)
    }

    fn place_point(&mut self, gate: GateId) {
        let Some(point) = self.cuts.gates[gate].point else { return };
        let (centre, side) = (self.on_border(gate), self.sides[gate]);
        let shape = &mut self.shapes[point];
        shape.rect = shape.rect.size().around(centre);
        shape.title = shape.title.take().map(|name| {
            let y = if side == Side::Top { 4 } else { -4 - name.rect.height };
            name.placed(centre + Point::new(POINT_RADIUS + 2, y), Align::Left)
        });
    }

    fn join_pieces(&mut self, arrow: ArrowId) {
        let cuts = self.cuts;
        let pieces = &cuts.pieces_of[arrow];
        let (Some(&first), Some(&last)) = (pieces.first(), pieces.last()) else { return };
        let path = (self.end_at_gate(cuts.pieces[first].from).into_iter())
            .chain(pieces.iter().flat_map(|&it| self.pieces[it].path.iter().copied()))
            .chain(self.end_at_gate(cuts.pieces[last].to));
        let label = pieces.iter().find_map(|&it| self.pieces[it].label.clone());
        self.routes[arrow] = Route { path: geometry::corners(path), label };
    }

    /// Where an arrow that stops at a gate meets the border, or the rim of the connection point.
    fn end_at_gate(&self, stop: Stop) -> Option<Point> {
        let (gate, facing) = match stop {
            Stop::Vertex(_) => return None,
            Stop::Outside(gate) => (gate, self.sides[gate]),
            Stop::Inside(gate) => (gate, self.sides[gate].opposite()),
        };
        let rim = self.cuts.gates[gate].point.map_or(0, |_| POINT_RADIUS);
        Some(self.on_border(gate) + Point::new(0, if facing == Side::Top { -rim } else { rim }))
    }
}
