//! Gives each node a row, and cuts each link into segments between neighbouring rows.
//!
//! Linked nodes lie at least two rows apart, which leaves one for the label.

use super::simplex::Program;
use super::{End, Graph, Link, Node, Side};
use crate::geometry::Size;
use crate::text::Align;

/// Of nodes, and of places where a line passes a row.
const MOST_ITEMS: usize = 400_000;

pub(super) struct Rows {
    /// The graph's nodes, then the points where lines turn round, then where they pass a row.
    pub items: Vec<Item>,
    pub segments: Vec<Segment>,
    /// The items of each row, from the left.
    pub rows: Vec<Vec<usize>>,
    /// For each link: its segments in order, each with the side of it that comes first.
    pub chains: Vec<Vec<(usize, Side)>>,
    /// For each link: the item that holds its label.
    pub labels: Vec<Option<usize>>,
}

pub(super) struct Item {
    pub node: Node,
    /// It is where a line passes a row.
    pub is_passage: bool,
    /// The size of a label, and which of its edges is at the line.
    pub label: Option<(Size, Align)>,
    pub row: usize,
    pub column: usize,
    /// Of its left edge.
    pub x: i32,
    /// By [`Side`].
    pub segments: [Vec<usize>; 2],
    /// By [`Side`], ascending: the offsets of [`Graph::fixtures`].
    pub fixtures: [Vec<i32>; 2],
}

pub(super) struct Segment {
    /// By [`Side`]: the upper end first.
    pub ends: [Port; 2],
    pub is_downward: bool,
    pub weight: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Port {
    pub item: usize,
    pub offset: Option<i32>,
    pub x: i32,
}

/// A stretch of a link that runs one way.
struct Leg {
    upper: Port,
    lower: Port,
    is_downward: bool,
    /// It is not the short one between a node and the point where its line turns round.
    is_main: bool,
}

impl Rows {
    pub fn of(graph: &Graph) -> Option<Self> {
        let mut nodes = graph.nodes.clone();
        let legs: Vec<Vec<Leg>> = graph.links.iter().map(|it| legs(it, &mut nodes)).collect();
        let ranks = ranks(graph, &nodes, &legs);
        let length = |leg: &Leg| ranks[leg.lower.item] - ranks[leg.upper.item];
        if legs.iter().flatten().map(length).sum::<usize>() > MOST_ITEMS {
            return None;
        }
        let mut rows = Self {
            items: Vec::new(),
            segments: Vec::new(),
            rows: vec![Vec::new(); ranks.iter().max().map_or(0, |last| last + 1)],
            chains: Vec::new(),
            labels: Vec::new(),
        };
        for (&node, &row) in nodes.iter().zip(&ranks) {
            rows.add_item(node, row);
        }
        for (link, legs) in graph.links.iter().zip(&legs) {
            rows.add_link(link, legs);
        }
        for end in &graph.fixtures {
            let fixtures = &mut rows.items[end.node].fixtures[end.side as usize];
            fixtures.extend(end.offset);
            fixtures.sort_unstable();
        }
        Some(rows)
    }

    fn add_item(&mut self, node: Node, row: usize) -> usize {
        let (column, (segments, fixtures)) = (self.rows[row].len(), Default::default());
        self.rows[row].push(self.items.len());
        self.items.push(Item {
            node,
            is_passage: false,
            label: None,
            row,
            column,
            x: 0,
            segments,
            fixtures,
        });
        self.items.len() - 1
    }

    /// The label lies next to where its line starts.
    fn add_link(&mut self, link: &Link, legs: &[Leg]) {
        let (mut chain, mut label) = (Vec::new(), None);
        for leg in legs {
            let mut ports = vec![leg.upper];
            for row in self.items[leg.upper.item].row + 1..self.items[leg.lower.item].row {
                let item =
                    self.add_item(Node::point(self.items[leg.lower.item].node.position), row);
                self.items[item].is_passage = true;
                ports.push(Port { item, offset: None, x: 0 });
            }
            ports.push(leg.lower);
            if let Some(size) = link.label.filter(|_| leg.is_main) {
                let item = ports[if leg.is_downward { 1 } else { ports.len() - 2 }].item;
                self.items[item].label = Some((size, Align::Left));
                label = Some(item);
            }
            let first = self.segments.len();
            for pair in ports.windows(2) {
                for side in Side::BOTH {
                    let item = &mut self.items[pair[side as usize].item];
                    item.segments[side.opposite() as usize].push(self.segments.len());
                }
                let (ends, weight) = ([pair[0], pair[1]], link.weight);
                self.segments.push(Segment { ends, is_downward: leg.is_downward, weight });
            }
            let added = first..self.segments.len();
            match leg.is_downward {
                true => chain.extend(added.map(|it| (it, Side::Top))),
                false => chain.extend(added.rev().map(|it| (it, Side::Bottom))),
            }
        }
        self.chains.push(chain);
        self.labels.push(label);
    }

    /// Where one end of a segment lies in its row, as a number that grows to the right.
    pub fn key(&self, segment: usize, end: Side) -> usize {
        const STEPS: usize = 1024;
        let port = &self.segments[segment].ends[end as usize];
        let item = &self.items[port.item];
        let within = match port.offset {
            Some(offset) => offset as usize * STEPS / (item.node.size.width as usize + 1),
            None => STEPS / 2,
        };
        item.column * STEPS + within
    }

    /// The segments between a row and the next.
    pub fn below(&self, row: usize) -> impl Iterator<Item = usize> + '_ {
        self.rows[row]
            .iter()
            .flat_map(|&it| &self.items[it].segments[Side::Bottom as usize])
            .copied()
    }
}

impl Item {
    /// Between a label and its line.
    pub const LABEL_GAP: i32 = 5;

    /// How far it reaches to the left and to the right of [`Item::x`].
    pub fn reach(&self) -> [i32; 2] {
        match self.label {
            Some((size, Align::Right)) => [size.width + Self::LABEL_GAP, 0],
            Some((size, _)) => [0, size.width + Self::LABEL_GAP],
            None => [0, self.node.size.width + self.node.annex.width],
        }
    }

    pub fn height(&self) -> i32 {
        self.label.map_or(self.node.size.height.max(self.node.annex.height), |it| it.0.height)
    }
}

/// From the link's start to its end. Adds the points where it turns round to `nodes`.
fn legs(link: &Link, nodes: &mut Vec<Node>) -> Vec<Leg> {
    let port = |end: End| Port { item: end.node, offset: end.offset, x: 0 };
    let (from, to) = (link.from, link.to);
    let is_downward = (from.node, from.side as u8) <= (to.node, to.side as u8);
    let (upper, lower) = if is_downward { (from, to) } else { (to, from) };
    let mut turn = |end: End| {
        nodes.push(Node::point(nodes[end.node].position));
        Port { item: nodes.len() - 1, offset: None, x: 0 }
    };
    let hook = |upper, lower| Leg { upper, lower, is_downward: !is_downward, is_main: false };
    let over = (upper.side == Side::Top).then(|| hook(turn(upper), port(upper)));
    let under = (lower.side == Side::Bottom).then(|| hook(port(lower), turn(lower)));
    let main = Leg {
        upper: over.as_ref().map_or(port(upper), |it| it.upper),
        lower: under.as_ref().map_or(port(lower), |it| it.lower),
        is_downward,
        is_main: true,
    };
    let mut legs: Vec<Leg> = over.into_iter().chain([main]).chain(under).collect();
    if !is_downward {
        legs.reverse();
    }
    legs
}

/// The rows that make the links shortest, and among those the highest.
fn ranks(graph: &Graph, nodes: &[Node], legs: &[Vec<Leg>]) -> Vec<usize> {
    let mut program = Program::default();
    let [top, bottom] = [(); 2].map(|()| program.variable());
    program.tighten(top, bottom, 2, 1);
    let variables: Vec<_> = (nodes.iter().enumerate())
        .map(|(index, node)| match node.pin {
            Some(Side::Top) => top,
            Some(Side::Bottom) => bottom,
            None => {
                let (rank, gap) =
                    (program.variable(), if index < graph.nodes.len() { 2 } else { 1 });
                program.tighten(top, rank, gap, 1);
                program.require(rank, bottom, gap);
                rank
            }
        })
        .collect();
    let scale = nodes.len() as i64 + 2;
    for (link, legs) in graph.links.iter().zip(legs) {
        for leg in legs {
            let gap = if leg.is_main { 2 } else { 1 };
            let (upper, lower) = (variables[leg.upper.item], variables[leg.lower.item]);
            program.tighten(upper, lower, gap, link.weight * scale);
        }
    }
    let rank = program.solve(top);
    variables.into_iter().map(|variable| rank(variable) as usize).collect()
}
