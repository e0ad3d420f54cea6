//! Finds the cycles of a graph, without recursion.

use crate::arena::{Id, IdMap};

#[derive(Clone, Copy)]
enum Mark {
    New,
    /// With its position on the path.
    Open(usize),
    Closed,
}

/// Calls `found` with the nodes of a cycle, in order, once for each edge that closes one.
pub(super) fn for_each<I: Id>(successors: &IdMap<I, Vec<I>>, mut found: impl FnMut(&[I])) {
    let mut marks = successors.map(|_| Mark::New);
    let mut untried = successors.ids().map(|node| successors[node].iter()).collect::<IdMap<I, _>>();
    for start in successors.ids() {
        let Mark::New = marks[start] else { continue };
        marks[start] = Mark::Open(0);
        let mut path = vec![start];
        while let Some(&node) = path.last() {
            match untried[node].next().map(|&next| (next, marks[next])) {
                Some((next, Mark::New)) => {
                    marks[next] = Mark::Open(path.len());
                    path.push(next);
                }
                Some((_, Mark::Open(position))) => found(&path[position..]),
                Some((_, Mark::Closed)) => {}
                None => {
                    marks[node] = Mark::Closed;
                    path.pop();
                }
            }
        }
    }
}
