//! Which way is down in a region: the way in which a run gets further from the start.

use std::collections::BTreeMap;

use veristate_model::arena::IdMap;
use veristate_model::checked::PseudostateKind;

use super::cut::{Cuts, GateId, Piece, Stop};
use crate::figure::{Figure, Kind, RegionId};
use crate::layered::Side;

/// The vertices and the gates of a region, from the top down.
pub(super) struct Flow {
    /// A [`Stop::Outside`] is not among them, since it belongs to its state.
    pub nodes: Vec<Stop>,
    index: BTreeMap<Stop, usize>,
}

impl Flow {
    /// The sides of the region's own gates are known.
    pub fn of(figure: &Figure, cuts: &Cuts, region: RegionId, sides: &IdMap<GateId, Side>) -> Self {
        let mut next: BTreeMap<Stop, Vec<Stop>> = BTreeMap::new();
        let mut entered = BTreeMap::new();
        for piece in cuts.pieces_in[region].iter().map(|&it| &cuts.pieces[it]) {
            let (from, to) = (node(cuts, piece.from), node(cuts, piece.to));
            next.entry(from).or_default().push(to);
            *entered.entry(to).or_insert(false) |= from != to;
        }
        let gates = |side| {
            let own = cuts.gates_of[region].iter().filter(move |&&it| sides[it] == side);
            own.map(|&it| Stop::Inside(it))
        };
        let vertices = figure.regions[region].vertices.iter().copied();
        let initial = Kind::Pseudostate(PseudostateKind::Initial);
        let starts = (vertices
            .clone()
            .filter(|&it| figure.vertices[it].kind == initial)
            .map(Stop::Vertex))
        .chain(gates(Side::Top))
        .chain(vertices.clone().map(Stop::Vertex).filter(|it| entered.get(it) != Some(&true)))
        .chain(vertices.map(Stop::Vertex));
        let mut finished = postorder(starts, &next);
        finished.retain(|it| matches!(it, Stop::Vertex(_)));
        let nodes: Vec<Stop> =
            gates(Side::Top).chain(finished.into_iter().rev()).chain(gates(Side::Bottom)).collect();
        let index = nodes.iter().enumerate().map(|(index, &node)| (node, index)).collect();
        Self { nodes, index }
    }

    pub fn index(&self, cuts: &Cuts, stop: Stop) -> usize {
        self.index[&node(cuts, stop)]
    }

    /// Puts each gate of the region's states on the side that most of its pieces face.
    pub fn turn_gates(&self, cuts: &Cuts, region: RegionId, sides: &mut IdMap<GateId, Side>) {
        let pieces = || cuts.pieces_in[region].iter().map(|&it| &cuts.pieces[it]);
        let mut votes = BTreeMap::new();
        for Piece { from, to, .. } in pieces() {
            let downward = self.index(cuts, *to).cmp(&self.index(cuts, *from)) as i32;
            for (stop, vote) in [(from, downward), (to, -downward)] {
                if let Stop::Outside(gate) = *stop {
                    *votes.entry(gate).or_insert(0) += vote;
                }
            }
        }
        for (gate, votes) in votes.into_iter().filter(|it| it.1 != 0) {
            sides[gate] = if votes > 0 { Side::Bottom } else { Side::Top };
        }
        // An arrow that comes back into the state that it left need not go round it.
        for piece in pieces() {
            if let (Stop::Outside(from), Stop::Outside(to)) = (piece.from, piece.to)
                && cuts.gates[from].state == cuts.gates[to].state
                && let Some(plain) =
                    [to, from].into_iter().find(|&it| cuts.gates[it].point.is_none())
            {
                sides[plain] = sides[if plain == to { from } else { to }];
            }
        }
    }

    /// The side of its node at which a piece has its end `own`.
    pub fn side(&self, cuts: &Cuts, [own, other]: [Stop; 2], sides: &IdMap<GateId, Side>) -> Side {
        match (own, other) {
            (Stop::Outside(gate), _) => sides[gate],
            (Stop::Inside(gate), _) => sides[gate].opposite(),
            (Stop::Vertex(state), Stop::Outside(gate)) if cuts.gates[gate].state == state => {
                sides[gate]
            }
            _ if self.index(cuts, own) < self.index(cuts, other) => Side::Bottom,
            _ => Side::Top,
        }
    }
}

fn node(cuts: &Cuts, stop: Stop) -> Stop {
    match stop {
        Stop::Outside(gate) => Stop::Vertex(cuts.gates[gate].state),
        _ => stop,
    }
}

/// Of a search depth first, which passes through no gate.
fn postorder(starts: impl Iterator<Item = Stop>, next: &BTreeMap<Stop, Vec<Stop>>) -> Vec<Stop> {
    let mut seen = std::collections::BTreeSet::new();
    let mut finished = Vec::new();
    for start in starts {
        let mut path = Vec::from_iter(seen.insert(start).then_some((start, 0)));
        while let Some((node, tried)) = path.pop() {
            let Some(&successor) = next.get(&node).and_then(|it| it.get(tried)) else {
                finished.push(node);
                continue;
            };
            path.push((node, tried + 1));
            if matches!(successor, Stop::Vertex(_)) && seen.insert(successor) {
                path.push((successor, 0));
            }
        }
    }
    finished
}
