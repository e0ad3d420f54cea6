//! Coordinates for a net or an automaton: columns in the order in which a run can come to the nodes.
//!
//! No two nodes overlap. It takes linear time, as a net may have tens of thousands of nodes.

use std::collections::VecDeque;

/// The room between two columns, and between two nodes of one.
pub const GAP: Size = Size { width: 90, height: 30 };

/// What a letter of a label takes, in the editors' usual font.
pub const LETTER: Size = Size { width: 8, height: 17 };

#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub width: i64,
    pub height: i64,
}

#[derive(Default)]
pub struct Node {
    pub size: Size,
    pub successors: Vec<usize>,
    /// How many of its predecessors come before it: one for a place, and all for a transition. With
    /// none, it is in the first column.
    pub needs: usize,
}

/// The upper left corner of a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub x: i64,
    pub y: i64,
    pub column: usize,
}

impl Size {
    /// That of these lines of text.
    pub fn of_lines<'t>(lines: impl IntoIterator<Item = &'t str>) -> Self {
        lines.into_iter().fold(Self::default(), |size, line| Self {
            width: size.width.max(line.chars().count() as i64 * LETTER.width),
            height: size.height + LETTER.height,
        })
    }
}

pub fn arrange(nodes: &[Node]) -> Vec<Spot> {
    let columns = columns(nodes);
    let height = |column: &Vec<usize>| -> i64 {
        column.iter().map(|&node| nodes[node].size.height + GAP.height).sum()
    };
    let tallest = columns.iter().map(height).max().unwrap_or(0);
    let (mut spots, mut x) = (vec![Spot::default(); nodes.len()], GAP.width);
    for (column, members) in columns.iter().enumerate() {
        let mut y = GAP.height + (tallest - height(members)) / 2;
        for &node in members {
            spots[node] = Spot { x, y, column };
            y += nodes[node].size.height + GAP.height;
        }
        x += members.iter().map(|&node| nodes[node].size.width).max().unwrap_or(0) + GAP.width;
    }
    spots
}

/// The nodes that nothing leads to have the last column to themselves.
fn columns(nodes: &[Node]) -> Vec<Vec<usize>> {
    let mut missing: Vec<usize> = nodes.iter().map(|it| it.needs).collect();
    let first = (0..nodes.len()).filter(|&node| missing[node] == 0);
    let mut pending: VecDeque<_> = first.map(|node| (node, 0)).collect();
    let mut columns = Vec::<Vec<usize>>::new();
    while let Some((node, column)) = pending.pop_front() {
        columns.resize(column + 1, Vec::new());
        columns[column].push(node);
        for &next in &nodes[node].successors {
            pending.extend((missing[next] == 1).then_some((next, column + 1)));
            missing[next] = missing[next].saturating_sub(1);
        }
    }
    columns.push((0..nodes.len()).filter(|&node| missing[node] > 0).collect());
    columns
}
