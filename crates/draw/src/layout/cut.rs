//! Cuts each arrow at the borders that it crosses, so that each piece lies in one region.

use std::collections::BTreeMap;

use veristate_model::arena::IdMap;
use veristate_model::checked::PseudostateKind;

use crate::figure::{Arrow, ArrowId, ArrowKind, Figure, Kind, RegionId, VertexId};

veristate_model::id!(GateId);
veristate_model::id!(PieceId);

pub(super) struct Cuts {
    pub gates: IdMap<GateId, Gate>,
    pub pieces: IdMap<PieceId, Piece>,
    pub gates_of: IdMap<RegionId, Vec<GateId>>,
    pub pieces_in: IdMap<RegionId, Vec<PieceId>>,
    /// From its source to its target. A loop has none.
    pub pieces_of: IdMap<ArrowId, Vec<PieceId>>,
    /// The arrows that lead from each vertex to itself.
    pub loops: IdMap<VertexId, Vec<ArrowId>>,
    pub gate_of_point: BTreeMap<VertexId, GateId>,
}

/// A place on the border of a state, above or below one of its regions.
pub(super) struct Gate {
    pub state: VertexId,
    pub region: RegionId,
    /// The connection point that it is.
    pub point: Option<VertexId>,
    pub leads_in: bool,
}

pub(super) struct Piece {
    pub arrow: ArrowId,
    pub from: Stop,
    pub to: Stop,
    /// It is the outermost piece of its arrow.
    pub has_label: bool,
}

/// An end of a piece.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stop {
    Vertex(VertexId),
    /// A gate of a state in the piece's region.
    Outside(GateId),
    /// A gate of the region itself.
    Inside(GateId),
}

impl Cuts {
    pub fn of(figure: &Figure) -> Self {
        let mut cuts = Self {
            gates: IdMap::default(),
            pieces: IdMap::default(),
            gates_of: figure.regions.map(|_| Vec::new()),
            pieces_in: figure.regions.map(|_| Vec::new()),
            pieces_of: figure.arrows.map(|_| Vec::new()),
            loops: figure.vertices.map(|_| Vec::new()),
            gate_of_point: BTreeMap::new(),
        };
        for (id, point) in figure.vertices.iter().filter(|it| it.1.container.is_none()) {
            let state = point.parent.expect("a connection point has a state");
            let ends = figure
                .arrows
                .values()
                .flat_map(|it| [(it.source, it.target), (it.target, it.source)]);
            let served =
                ends.filter(|it| it.0 == id).find_map(|it| region_holding(figure, state, it.1));
            let region = served.unwrap_or(figure.vertices[state].regions[0]);
            let leads_in = point.kind == Kind::Pseudostate(PseudostateKind::EntryPoint);
            let gate = cuts.add_gate(Gate { state, region, point: Some(id), leads_in });
            cuts.gate_of_point.insert(id, gate);
        }
        for (id, arrow) in figure.arrows.iter() {
            if arrow.source == arrow.target && figure.vertices[arrow.source].container.is_some() {
                cuts.loops[arrow.source].push(id);
            } else {
                cuts.cut(figure, id, arrow);
            }
        }
        cuts
    }

    fn add_gate(&mut self, gate: Gate) -> GateId {
        self.gates_of[gate.region].push(self.gates.next_id());
        self.gates.push(gate)
    }

    /// Leads the deeper end out of its region until both lie in the same.
    fn cut(&mut self, figure: &Figure, id: ArrowId, arrow: &Arrow) {
        let mut ends = [true, false].map(|is_source| self.end(figure, arrow, is_source));
        let mut halves = [Vec::new(), Vec::new()];
        let depth = |region: RegionId| {
            figure.regions[region].state.map_or(0, |it| figure.ancestry(it).count())
        };
        while ends[0].1 != ends[1].1 {
            let deeper = usize::from(depth(ends[1].1) > depth(ends[0].1));
            let (stop, region) = ends[deeper];
            let state = figure.regions[region].state.expect("every region lies on the sheet");
            let gate = self.add_gate(Gate { state, region, point: None, leads_in: deeper == 1 });
            let (from, to) =
                if deeper == 0 { (stop, Stop::Inside(gate)) } else { (Stop::Inside(gate), stop) };
            halves[deeper]
                .push(self.add_piece(region, Piece { arrow: id, from, to, has_label: false }));
            ends[deeper] = (Stop::Outside(gate), container(figure, state));
        }
        let [(from, region), (to, _)] = ends;
        let outermost = self.add_piece(region, Piece { arrow: id, from, to, has_label: true });
        let [first, last] = halves;
        self.pieces_of[id] =
            first.into_iter().chain([outermost]).chain(last.into_iter().rev()).collect();
    }

    fn add_piece(&mut self, region: RegionId, piece: Piece) -> PieceId {
        self.pieces_in[region].push(self.pieces.next_id());
        self.pieces.push(piece)
    }

    /// Where an arrow starts or ends. It meets a border from the inside if it does not leave the state.
    fn end(&mut self, figure: &Figure, arrow: &Arrow, is_source: bool) -> (Stop, RegionId) {
        let (own, other) =
            if is_source { (arrow.source, arrow.target) } else { (arrow.target, arrow.source) };
        let other_gate = self.gate_of_point.get(&other).map(|&it| &self.gates[it]);
        if let Some(&id) = self.gate_of_point.get(&own) {
            let Gate { state, region, leads_in, .. } = self.gates[id];
            let faces_in = leads_in == is_source;
            let stays_inside = match other_gate.filter(|it| it.state == state) {
                Some(other) => faces_in && other.region == region && other.leads_in != leads_in,
                None if other == state => faces_in,
                None => region_holding(figure, state, other) == Some(region),
            };
            return match stays_inside {
                true => (Stop::Inside(id), region),
                false => (Stop::Outside(id), container(figure, state)),
            };
        }
        let inside = match other_gate.filter(|it| it.state == own) {
            Some(point) => (point.leads_in != is_source).then_some(point.region),
            None => region_holding(figure, own, other).filter(|_| arrow.kind == ArrowKind::Local),
        };
        let Some(region) = inside else { return (Stop::Vertex(own), container(figure, own)) };
        let gate = self.add_gate(Gate { state: own, region, point: None, leads_in: is_source });
        (Stop::Inside(gate), region)
    }
}

fn container(figure: &Figure, vertex: VertexId) -> RegionId {
    figure.vertices[vertex].container.expect("only a connection point lies in no region")
}

/// The region of `state` in which `vertex` lies, at any depth.
fn region_holding(figure: &Figure, state: VertexId, vertex: VertexId) -> Option<RegionId> {
    let child = figure.ancestry(vertex).find(|&it| figure.vertices[it].parent == Some(state))?;
    figure.vertices[child].container
}
