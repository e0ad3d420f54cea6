//! Strongly connected components (Tarjan, 1972), without recursion.

const UNSEEN: u32 = u32::MAX;

/// The components of a graph, numbered so that no edge leads to a greater number.
pub struct Components {
    of_node: Vec<u32>,
    /// All nodes, in ascending order of their components.
    order: Vec<u32>,
    /// For each component, whether an edge leads from it into itself.
    cyclic: Vec<bool>,
}

impl Components {
    /// The most that finding them takes for each node.
    pub const BYTES_FOR_A_NODE: u64 = 64;

    /// The nodes are `0..nodes`.
    pub fn of<I: Iterator<Item = u32>>(nodes: usize, successors: impl Fn(u32) -> I) -> Self {
        let mut this = Self { of_node: vec![UNSEEN; nodes], order: Vec::new(), cyclic: Vec::new() };
        // A node's position in `open`, for as long as it has no component.
        let mut position = vec![UNSEEN; nodes];
        let mut open = Vec::new();
        // The nodes being explored, each with the least position that it is known to reach.
        let mut stack: Vec<(u32, u32, I)> = Vec::new();
        for root in 0..nodes as u32 {
            let mut next = Some(root);
            loop {
                match next {
                    Some(node) if position[node as usize] == UNSEEN => {
                        position[node as usize] = open.len() as u32;
                        stack.push((node, open.len() as u32, successors(node)));
                        open.push(node);
                    }
                    Some(node) if this.of_node[node as usize] == UNSEEN => {
                        lower(&mut stack, position[node as usize]);
                    }
                    Some(_) => {}
                    None => {
                        let (node, least, _) =
                            stack.pop().expect("a node has just run out of edges");
                        if least == position[node as usize] {
                            let cyclic = open.len() > least as usize + 1
                                || successors(node).any(|to| to == node);
                            this.close(open.drain(least as usize..), cyclic);
                        }
                        lower(&mut stack, least);
                    }
                }
                let Some((_, _, edges)) = stack.last_mut() else { break };
                next = edges.next();
            }
        }
        this
    }

    fn close(&mut self, members: impl Iterator<Item = u32>, cyclic: bool) {
        for node in members {
            self.of_node[node as usize] = self.cyclic.len() as u32;
            self.order.push(node);
        }
        self.cyclic.push(cyclic);
    }

    pub fn are_together(&self, left: u32, right: u32) -> bool {
        self.of_node[left as usize] == self.of_node[right as usize]
    }

    pub fn is_on_a_cycle(&self, node: u32) -> bool {
        self.cyclic[self.of_node[node as usize] as usize]
    }

    /// For each node, whether a `wanted` one can be reached from it, by the same `successors`.
    pub fn can_reach<I: Iterator<Item = u32>>(
        &self,
        successors: impl Fn(u32) -> I,
        wanted: impl Fn(u32) -> bool,
    ) -> Vec<bool> {
        let mut reaches = vec![false; self.order.len()];
        for members in self.members() {
            let leads_there =
                |&at: &u32| wanted(at) || successors(at).any(|to| reaches[to as usize]);
            if members.iter().any(leads_there) {
                members.iter().for_each(|&at| reaches[at as usize] = true);
            }
        }
        reaches
    }

    /// The nodes of each component. What a component leads to comes before it.
    pub fn members(&self) -> impl Iterator<Item = &[u32]> {
        self.order.chunk_by(|&left, &right| self.are_together(left, right))
    }
}

fn lower<I>(stack: &mut [(u32, u32, I)], position: u32) {
    if let Some((_, least, _)) = stack.last_mut() {
        *least = position.min(*least);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_are_together_exactly_if_each_reaches_the_other() {
        const NODES: usize = 9;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let edges: [[bool; NODES]; NODES] =
                std::array::from_fn(|_| std::array::from_fn(|_| random.u8(..6) == 0));
            let mut reaches = edges;
            for via in 0..NODES {
                for from in 0..NODES {
                    reaches[from] = std::array::from_fn(|to| {
                        reaches[from][to] || reaches[from][via] && reaches[via][to]
                    });
                }
            }
            let components = Components::of(NODES, |from| {
                (0..NODES as u32).filter(move |&to| edges[from as usize][to as usize])
            });
            for (a, b) in (0..NODES).flat_map(|a| (0..NODES).map(move |b| (a, b))) {
                let together = a == b || reaches[a][b] && reaches[b][a];
                assert_eq!(components.are_together(a as u32, b as u32), together, "{edges:?}");
                assert_eq!(components.is_on_a_cycle(a as u32), reaches[a][a], "{edges:?}");
                assert!(!edges[a][b] || components.of_node[a] >= components.of_node[b]);
            }
        }
    }
}
