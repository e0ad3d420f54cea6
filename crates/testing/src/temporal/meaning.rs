//! Whether a claim holds, by fixpoints on sets of positions.

use indexmap::IndexSet;
use veristate_logic::translate;

use super::claim::{Claim, Tree};
use super::positions::{Duty, Position, Positions};

type Set = Vec<bool>;

pub(super) fn holds(claim: &Claim, positions: &Positions) -> bool {
    if let Some(formula) = claim.linear() {
        return !has_fair_counterexample(&formula, positions);
    }
    let nodes = Vec::from_iter(positions.all.iter().copied());
    let graph = Graph { successors: positions.successors(), duties: positions.duties(&nodes) };
    let everywhere = vec![true; nodes.len()];
    let judge = Judge { fair: graph.fairly_within(&everywhere), nodes, graph };
    let at_starts = |set: Set| positions.starts.iter().map(move |&start| set[start]);
    let (form, [p, q, r]) = match claim {
        Claim::Pattern(form, operands) => (*form, operands.each_ref().map(|it| judge.truth(it))),
        Claim::Ctl { formula, .. } => return at_starts(judge.truth(formula)).all(|it| it),
        Claim::Ltl(_) => unreachable!("it is linear"),
    };
    let graph = &judge.graph;
    let comes_before = |aim: &Set, end: &Set| graph.until(&not(end), &and(aim, &not(end)));
    match form {
        "E[] P" => at_starts(graph.fairly_within(&p)).any(|it| it),
        "P precedes Q" => !at_starts(comes_before(&q, &p)).any(|it| it),
        "never P between Q and R" => !and(&q, &comes_before(&p, &r)).contains(&true),
        "never P after Q" => !and(&q, &graph.until(&everywhere, &p)).contains(&true),
        _ => {
            let Claim::Pattern(_, [aim, ..]) = claim else { unreachable!("it has a form") };
            // The step that led to a state is no way on from it.
            let (hopeful, aim) = (graph.next(&graph.until(&everywhere, &p)), aim.ltl());
            judge.nodes.iter().zip(hopeful).all(|(at, is_hopeful)| {
                let letter = positions.letter(at.state, None);
                let is_met = |letter: u8| aim.holds_on(1, 0, &|_, atom| letter >> atom & 1 == 1);
                let is_end = graph.successors[positions.all.get_index_of(at).unwrap()].is_empty();
                is_hopeful || is_met(at.letter) && (!is_end || is_met(letter))
            })
        }
    }
}

fn has_fair_counterexample(formula: &Tree, positions: &Positions) -> bool {
    let automaton = translate(&!formula.ltl()).expect("the formula is small");
    let after = positions.successors();
    let mut pairs: IndexSet<_> = positions.starts.iter().map(|&start| (start, 0)).collect();
    let mut successors = Vec::new();
    while let Some(&(position, own)) = pairs.get_index(successors.len()) {
        let letter = positions.all[position].letter;
        let edges = automaton.states[own].edges.iter();
        let open = edges.filter(|edge| edge.reads(|atom| letter >> atom & 1 == 1));
        let targets = open.flat_map(|edge| after[position].iter().map(|&it| (it, edge.to)));
        successors.push(targets.map(|pair| pairs.insert_full(pair).0).collect());
    }
    let nodes = Vec::from_iter(pairs.iter().map(|&(position, _)| positions.all[position]));
    let everywhere = vec![true; nodes.len()];
    let mut duties = positions.duties(&nodes);
    let accepting = pairs.iter().map(|&(_, own)| automaton.states[own].accepting).collect();
    duties.push(Duty { asks: everywhere.clone(), gets: accepting });
    Graph { successors, duties }.fairly_within(&everywhere).contains(&true)
}

struct Judge {
    nodes: Vec<Position>,
    graph: Graph,
    /// Where a fair run starts.
    fair: Set,
}

impl Judge {
    fn truth(&self, formula: &Tree) -> Set {
        let (operator, operands) = match formula {
            Tree::Atom(atom) => {
                return self.nodes.iter().map(|it| it.letter >> atom & 1 == 1).collect();
            }
            Tree::Apply(operator, operands) => (*operator, operands),
        };
        let operands = Vec::from_iter(operands.iter().map(|it| self.truth(it)));
        let (first, last, graph) = (&operands[0], &operands[operands.len() - 1], &self.graph);
        let next = |then: &Set| graph.next(&and(then, &self.fair));
        let until = |meanwhile: &Set, then: &Set| graph.until(meanwhile, &and(then, &self.fair));
        let finally = |then: &Set| until(&vec![true; then.len()], then);
        match operator {
            "not" => not(first),
            "and" => and(first, last),
            "or" => or(first, last),
            "->" => or(&not(first), last),
            "EX" => next(first),
            "AX" => not(&next(&not(first))),
            "EF" => finally(first),
            "AG" => not(&finally(&not(first))),
            "EG" => graph.fairly_within(first),
            "AF" => not(&graph.fairly_within(&not(first))),
            "EU" => until(first, last),
            "AU" => {
                let gives_up = until(&not(last), &not(&or(first, last)));
                not(&or(&gives_up, &graph.fairly_within(&not(last))))
            }
            _ => unreachable!("`{operator}` is no operator of CTL"),
        }
    }
}

struct Graph {
    successors: Vec<Vec<usize>>,
    duties: Vec<Duty>,
}

impl Graph {
    fn next(&self, then: &Set) -> Set {
        self.successors.iter().map(|all| all.iter().any(|&it| then[it])).collect()
    }

    fn until(&self, meanwhile: &Set, then: &Set) -> Set {
        fixpoint(then.clone(), |set| or(set, &and(meanwhile, &self.next(set))))
    }

    /// Where a fair run starts that stays in `within` (Kesten, Pnueli and Raviv, "Algorithmic
    /// verification of linear temporal logic specifications", 1998).
    fn fairly_within(&self, within: &Set) -> Set {
        let core = fixpoint(within.clone(), |set| {
            let keep = |set: Set, Duty { asks, gets }: &Duty| {
                and(&set, &or(&not(asks), &self.until(&set, &and(&set, gets))))
            };
            self.duties.iter().fold(and(set, &self.next(set)), keep)
        });
        self.until(within, &core)
    }
}

fn fixpoint(mut set: Set, step: impl Fn(&Set) -> Set) -> Set {
    loop {
        let next = step(&set);
        if next == set {
            return set;
        }
        set = next;
    }
}

fn not(set: &Set) -> Set {
    set.iter().map(|it| !it).collect()
}

fn and(left: &Set, right: &Set) -> Set {
    left.iter().zip(right).map(|(a, b)| a & b).collect()
}

fn or(left: &Set, right: &Set) -> Set {
    left.iter().zip(right).map(|(a, b)| a | b).collect()
}
