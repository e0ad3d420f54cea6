//! Linear programs whose constraints are differences: `b - a >= gap`.
//!
//! Such a program is the dual of a minimum-cost flow with no capacities, which the network simplex
//! method solves. The potentials of its last tree are the values, and are whole numbers. The tree
//! is kept strongly feasible (Cunningham, 1976), so that pivots cannot cycle.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variable(usize);

/// A sum to minimise, under constraints that can be met.
#[derive(Default)]
pub(super) struct Program {
    /// Each variable's factor in the sum.
    factors: Vec<i64>,
    constraints: Vec<Constraint>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Constraint {
    low: usize,
    high: usize,
    gap: i64,
}

impl Program {
    pub fn variable(&mut self) -> Variable {
        self.factors.push(0);
        Variable(self.factors.len() - 1)
    }

    /// `high - low >= gap`.
    pub fn require(&mut self, low: Variable, high: Variable, gap: i32) {
        self.constraints.push(Constraint { low: low.0, high: high.0, gap: gap.into() });
    }

    /// `high - low >= gap`, and each unit between them costs `weight`.
    pub fn tighten(&mut self, low: Variable, high: Variable, gap: i32, weight: i64) {
        self.require(low, high, gap);
        self.factors[high.0] += weight;
        self.factors[low.0] -= weight;
    }

    /// Each unit between the two, each with its offset, costs `weight`.
    pub fn attract(&mut self, one: (Variable, i32), other: (Variable, i32), weight: i64) {
        let least = self.variable();
        self.tighten(least, one.0, -one.1, weight);
        self.tighten(least, other.0, -other.1, weight);
    }

    /// The value of each variable, less that of `origin`.
    pub fn solve(mut self, origin: Variable) -> impl Fn(Variable) -> i32 {
        self.constraints.sort_unstable();
        self.constraints.dedup();
        let mut tree = Tree::artificial(&self.factors);
        let block = self.constraints.len().isqrt().max(16);
        let (mut blocks, count) = (self.constraints.chunks(block).cycle(), self.constraints.len());
        let mut met = 0;
        while met < count {
            let block = blocks.next().expect("there are constraints");
            let worst = block.iter().min_by_key(|it| tree.slack(it)).expect("a block is not empty");
            met += block.len();
            if tree.slack(worst) < 0 {
                tree.pivot(worst);
                met = 0;
            }
        }
        move |variable| (tree.nodes[variable.0].value - tree.nodes[origin.0].value) as i32
    }
}

/// A spanning tree of tight constraints, under an artificial root that comes last.
struct Tree {
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    value: i64,
    depth: usize,
    arc: Arc,
    /// The root's are not listed.
    children: Vec<usize>,
}

/// Between a node and its parent.
#[derive(Clone, Copy, Default)]
struct Arc {
    parent: usize,
    is_upward: bool,
    flow: i64,
}

impl Tree {
    fn artificial(factors: &[i64]) -> Self {
        const FAR: i64 = 1 << 40;
        let node = |&factor: &i64| Node {
            value: if factor > 0 { -FAR } else { FAR },
            depth: 1,
            arc: Arc { parent: factors.len(), is_upward: factor <= 0, flow: factor.abs() },
            children: Vec::new(),
        };
        Self { nodes: factors.iter().map(node).chain([Node::default()]).collect() }
    }

    fn slack(&self, constraint: &Constraint) -> i64 {
        self.nodes[constraint.high].value - self.nodes[constraint.low].value - constraint.gap
    }

    /// Sends flow round the cycle that a broken constraint closes, until an arc runs dry.
    fn pivot(&mut self, entering: &Constraint) {
        let (mut low, mut high) = (entering.low, entering.high);
        let (mut above_low, mut above_high) = (Vec::new(), Vec::new());
        while low != high {
            let is_deeper = self.nodes[low].depth >= self.nodes[high].depth;
            let (end, path) =
                if is_deeper { (&mut low, &mut above_low) } else { (&mut high, &mut above_high) };
            path.push(*end);
            *end = self.nodes[*end].arc.parent;
        }
        // Against the flow, from the top of the cycle: the first of equals is the one to leave.
        let cycle = || {
            let on_high = above_high.iter().enumerate().rev().map(|(at, &node)| (false, at, node));
            on_high.chain(above_low.iter().enumerate().map(|(at, &node)| (true, at, node)))
        };
        let opposed = cycle().filter(|&(is_low, _, node)| self.nodes[node].arc.is_upward == is_low);
        let (is_low, at, leaving) =
            opposed.min_by_key(|it| self.nodes[it.2].arc.flow).expect("the constraints can be met");
        let flow = self.nodes[leaving].arc.flow;
        for (is_low, _, node) in cycle() {
            let arc = &mut self.nodes[node].arc;
            arc.flow += if arc.is_upward == is_low { -flow } else { flow };
        }
        let slack = self.slack(entering);
        let (path, parent, shift) = match is_low {
            true => (&above_low[..=at], entering.high, slack),
            false => (&above_high[..=at], entering.low, -slack),
        };
        self.hang(path, Arc { parent, is_upward: is_low, flow }, shift);
    }

    /// Turns `path` upside down, hangs its first node from `arc`, and shifts all that comes along.
    fn hang(&mut self, path: &[usize], mut arc: Arc, shift: i64) {
        for &node in path {
            let old = std::mem::replace(&mut self.nodes[node].arc, arc);
            self.nodes[old.parent].children.retain(|&child| child != node);
            self.nodes[arc.parent].children.push(node);
            arc = Arc { parent: node, is_upward: !old.is_upward, flow: old.flow };
        }
        let mut pending = vec![path[0]];
        while let Some(node) = pending.pop() {
            let depth = self.nodes[self.nodes[node].arc.parent].depth + 1;
            let node = &mut self.nodes[node];
            (node.value, node.depth) = (node.value + shift, depth);
            pending.extend_from_slice(&node.children);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three variables beside the origin, each within 0..=6, so that every answer can be tried.
    #[test]
    fn the_optimum_is_that_of_trying_every_value() {
        for seed in 0..200 {
            let mut dice = fastrand::Rng::with_seed(seed);
            let mut pair = || (dice.usize(..4), dice.usize(..4), dice.i32(-3..3), dice.i64(1..5));
            let wishes = [pair(), pair(), pair(), pair()];
            let gap = pair().2;
            let cost = |x: [i32; 4]| {
                let costs =
                    wishes.map(|(a, b, by, weight)| weight * i64::from(x[a] + by - x[b]).abs());
                let is_allowed = x[2] - x[1] >= gap && x.iter().all(|it| (0..=6).contains(it));
                is_allowed.then(|| costs.iter().sum::<i64>())
            };
            let mut program = Program::default();
            let x = [(); 4].map(|()| program.variable());
            for &each in &x[1..] {
                program.require(x[0], each, 0);
                program.require(each, x[0], -6);
            }
            program.require(x[1], x[2], gap);
            for (a, b, by, weight) in wishes {
                program.attract((x[a], by), (x[b], 0), weight);
            }
            let least = (0..343).filter_map(|it| cost([0, it % 7, it / 7 % 7, it / 49])).min();
            assert_eq!(cost(x.map(program.solve(x[0]))), least, "seed {seed}");
        }
    }
}
