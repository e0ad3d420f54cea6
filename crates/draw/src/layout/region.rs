//! Arranges a region as a flat graph, after the states in it. All places are relative: a vertex
//! and a piece to their region, and a region and a gate to their state.

use veristate_model::arena::{Id, IdMap};
use veristate_model::checked::PseudostateKind;

use super::cut::{Cuts, GateId, Piece, PieceId, Stop};
use super::flow::Flow;
use super::loops::Loops;
use super::shape::{PADDING, POINT_RADIUS, Shape, symbol};
use super::{LABEL_WIDTH, Route};
use crate::figure::{ArrowId, Figure, Kind, RegionId, VertexId};
use crate::geometry::{Point, Rect, Size};
use crate::layered::{self, End, Graph, Link, Node, Outline, Side};
use crate::text::{Align, Style, Text};

/// Around the contents of a region.
const MARGIN: i32 = 18;

pub(super) struct Arranger<'a> {
    pub figure: &'a Figure,
    pub cuts: &'a Cuts,
    pub shapes: IdMap<VertexId, Shape>,
    pub origins: IdMap<RegionId, Point>,
    pub sides: IdMap<GateId, Side>,
    /// From the left edge of the gate's state; until that is arranged, of its region.
    pub offsets: IdMap<GateId, i32>,
    pub pieces: IdMap<PieceId, Route>,
    /// Those of loops, relative to their vertex.
    pub routes: IdMap<ArrowId, Route>,
}

impl<'a> Arranger<'a> {
    pub fn new(figure: &'a Figure, cuts: &'a Cuts) -> Self {
        Self {
            figure,
            cuts,
            shapes: figure.vertices.map(Shape::of),
            origins: figure.regions.map(|_| Point::default()),
            sides: cuts.gates.map(|it| if it.leads_in { Side::Top } else { Side::Bottom }),
            offsets: cuts.gates.map(|_| 0),
            pieces: cuts.pieces.map(|_| Route::default()),
            routes: figure.arrows.map(|_| Route::default()),
        }
    }

    /// No gate lies in the first `reserved` pixels of its top edge. `None` if it is too large.
    pub fn region(&mut self, region: RegionId, reserved: i32) -> Option<Size> {
        let cuts = self.cuts;
        let flow = Flow::of(self.figure, cuts, region, &self.sides);
        flow.turn_gates(cuts, region, &mut self.sides);
        let pieces = || cuts.pieces_in[region].iter().map(|&it| &cuts.pieces[it]);
        let mut graph = Graph { reserved, ..Graph::default() };
        let widths = self.widths_for_lines(&flow, region);
        for (&stop, width) in flow.nodes.iter().zip(widths) {
            graph.nodes.push(match stop {
                Stop::Vertex(vertex) => self.vertex(vertex, width)?,
                Stop::Inside(gate) | Stop::Outside(gate) => self.gate(gate),
            });
        }
        let fixture = |gate| End {
            node: flow.index(cuts, Stop::Outside(gate)),
            side: self.sides[gate],
            offset: Some(self.offsets[gate]),
        };
        graph.fixtures = self.gates_in(region).map(fixture).collect();
        let labels: Vec<Option<Text>> = pieces().map(|piece| self.label(piece)).collect();
        graph.links = pieces()
            .zip(&labels)
            .map(|(piece, label)| self.link(&flow, piece, label.as_ref()))
            .collect();

        let arranged = layered::arrange(&graph)?;
        for (&stop, rect) in flow.nodes.iter().zip(arranged.nodes) {
            match stop {
                Stop::Vertex(vertex) => self.put(vertex, rect),
                Stop::Inside(gate) | Stop::Outside(gate) => self.offsets[gate] = rect.centre().x,
            }
        }
        for ((&id, course), label) in cuts.pieces_in[region].iter().zip(arranged.links).zip(labels)
        {
            let label =
                label.zip(course.label).map(|(text, (anchor, align))| text.placed(anchor, align));
            self.pieces[id] = Route { path: course.path, label };
        }
        Some(arranged.size)
    }

    /// A simple state may have grown on the way.
    fn put(&mut self, vertex: VertexId, rect: Rect) {
        let shape = &mut self.shapes[vertex];
        let growth = Point::new(rect.width - shape.rect.width, 0);
        if growth.x > 0 {
            shape.rect.width = rect.width;
            shape.settle(self.figure.vertices[vertex].kind, false);
            self.cuts.loops[vertex].iter().for_each(|&it| self.routes[it].shift(growth));
        }
        shape.shift(rect.corner());
    }

    fn gates_of(&self, state: VertexId) -> impl Iterator<Item = GateId> + use<'a> {
        let cuts = self.cuts;
        self.figure.vertices[state].regions.iter().flat_map(|&it| &cuts.gates_of[it]).copied()
    }

    /// Those of the states in `region`.
    fn gates_in(&self, region: RegionId) -> impl Iterator<Item = GateId> {
        self.figure.regions[region].vertices.iter().flat_map(|&it| self.gates_of(it))
    }

    /// For each node, the width that the lines and the gates on its busier side need.
    fn widths_for_lines(&self, flow: &Flow, region: RegionId) -> Vec<i32> {
        let cuts = self.cuts;
        let mut counts = vec![[[0; 2]; 2]; flow.nodes.len()];
        let pieces = cuts.pieces_in[region].iter().map(|&it| &cuts.pieces[it]);
        let ends = pieces.flat_map(|it| [[it.from, it.to], [it.to, it.from]]);
        for ends in ends.filter(|it| matches!(it[0], Stop::Vertex(_))) {
            counts[flow.index(cuts, ends[0])][flow.side(cuts, ends, &self.sides) as usize][0] += 1;
        }
        for gate in self.gates_in(region) {
            counts[flow.index(cuts, Stop::Outside(gate))][self.sides[gate] as usize][1] += 1;
        }
        let width = |[free, given]: [usize; 2]| layered::width_for(free, given);
        counts.into_iter().map(|[top, bottom]| width(top).max(width(bottom))).collect()
    }

    fn vertex(&mut self, id: VertexId, least_width: i32) -> Option<Node> {
        let vertex = &self.figure.vertices[id];
        let outline = symbol(vertex.kind).map_or(Outline::Box, |it| it.1);
        let is_box = symbol(vertex.kind).is_none();
        let loops = Loops::of(self.figure, &self.cuts.loops[id]);
        let is_crossed = self.fill(id, least_width)?;
        let shape = &mut self.shapes[id];
        if outline == Outline::Box {
            shape.rect.width = shape.rect.width.max(least_width);
        }
        if is_box {
            shape.rect.height = shape.rect.height.max(loops.least_height());
        }
        shape.settle(vertex.kind, is_crossed);
        let (size, caption) = (shape.rect.size(), shape.annex(vertex.kind));
        let is_bar = outline == Outline::Box && !is_box;
        let open_flanks = [!is_bar, !is_bar && self.cuts.loops[id].is_empty()];
        let annex = loops.route(size, (!is_box).then_some(caption), &mut self.routes);
        let is_elastic = vertex.kind == Kind::State && vertex.regions.is_empty();
        Some(Node {
            size,
            outline,
            annex,
            open_flanks,
            is_elastic,
            pin: None,
            position: id.index(),
        })
    }

    /// Arranges the regions of a state side by side under its words, and makes room for them.
    /// Tells whether any line comes in from the top.
    fn fill(&mut self, state: VertexId, least_width: i32) -> Option<bool> {
        let (figure, cuts) = (self.figure, self.cuts);
        let regions = &figure.vertices[state].regions;
        if regions.is_empty() {
            return Some(false);
        }
        let head = self.shapes[state].rect.size();
        let names: Vec<Text> = regions
            .iter()
            .map(|&it| Text::one_line(&figure.regions[it].name, Style::Aside))
            .collect();
        let top =
            head.height + names.iter().map(|it| it.rect.height).max().unwrap_or(0) + MARGIN - 4;
        let (mut edges, mut height) = (vec![0], 0);
        for (&region, name) in regions.iter().zip(&names) {
            let left = edges[edges.len() - 1];
            let size =
                self.region(region, (head.width - left - MARGIN + 6).max(name.rect.width))?;
            self.origins[region] = Point::new(left + MARGIN, top);
            edges.push(left + size.width.max(name.rect.width) + 2 * MARGIN);
            height = size.height.max(height);
        }
        let used = edges[regions.len()];
        let width = used.max(head.width + 8).max(least_width);
        let spare = (width - used) / 2;
        regions.iter().for_each(|&it| self.origins[it].x += spare);
        self.gates_of(state)
            .for_each(|gate| self.offsets[gate] += self.origins[cuts.gates[gate].region].x);

        let shape = &mut self.shapes[state];
        shape.rect = Size::new(width, top + height + MARGIN).at(Point::default());
        shape.dividers = edges[1..regions.len()].iter().map(|edge| edge + spare).collect();
        let lefts = [0].iter().chain(&shape.dividers);
        let named = names.into_iter().zip(lefts).filter(|it| !it.0.is_empty());
        shape.region_names = named
            .map(|(name, left)| {
                name.placed(Point::new(left + PADDING, head.height + 4), Align::Left)
            })
            .collect();
        Some(self.gates_of(state).any(|gate| self.sides[gate] == Side::Top))
    }

    /// A connection point keeps room for its name, which stands just inside the border.
    fn gate(&self, id: GateId) -> Node {
        let mut node = Node {
            pin: Some(self.sides[id]),
            ..Node::point(self.figure.vertices.len() + id.index())
        };
        if let Some(point) = self.cuts.gates[id].point {
            node.size.width = 2 * POINT_RADIUS;
            node.annex =
                Size::new(self.shapes[point].annex(self.figure.vertices[point].kind).width, 8);
        }
        node
    }

    fn label(&self, piece: &Piece) -> Option<Text> {
        let words = piece.has_label.then_some(&self.figure.arrows[piece.arrow].label)?;
        Some(Text::new(words, Style::Plain, LABEL_WIDTH)).filter(|it| !it.is_empty())
    }

    fn link(&self, flow: &Flow, piece: &Piece, label: Option<&Text>) -> Link {
        let end = |ends: [Stop; 2]| End {
            node: flow.index(self.cuts, ends[0]),
            side: flow.side(self.cuts, ends, &self.sides),
            offset: if let Stop::Outside(gate) = ends[0] { Some(self.offsets[gate]) } else { None },
        };
        let source = self.figure.vertices[self.figure.arrows[piece.arrow].source].kind;
        Link {
            from: end([piece.from, piece.to]),
            to: end([piece.to, piece.from]),
            label: label.map(|it| it.rect.size()),
            weight: if source == Kind::Pseudostate(PseudostateKind::Initial) { 3 } else { 1 },
        }
    }
}
