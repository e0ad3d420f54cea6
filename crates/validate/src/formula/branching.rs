//! CTL, by fixpoints. A run is endless, or ends in a state with no successor.

use veristate_model::checked::Runs;

use super::{Formula, Kripke, Operator};

/// In each state. An operator of LTL is taken to speak of all runs.
pub fn truth(formula: &Formula, graph: &Kripke) -> Vec<bool> {
    let states = 0..graph.successors.len();
    let each = |all: &[Formula]| all.iter().map(|it| truth(it, graph)).collect::<Vec<_>>();
    match formula {
        Formula::Atom(atom) => graph.atoms[*atom].clone(),
        Formula::Not(operand) => not(&truth(operand, graph)),
        Formula::And(all) => {
            let all = each(all);
            states.map(|state| all.iter().all(|it| it[state])).collect()
        }
        Formula::Or(all) => {
            let all = each(all);
            states.map(|state| all.iter().any(|it| it[state])).collect()
        }
        Formula::Implies(left, right) => {
            truth(left, graph).iter().zip(truth(right, graph)).map(|(a, b)| !a || b).collect()
        }
        Formula::Linear(operator, all) => temporal(Runs::All, *operator, &each(all), graph),
        Formula::Branching(runs, operator, all) => temporal(*runs, *operator, &each(all), graph),
    }
}

fn temporal(runs: Runs, operator: Operator, operands: &[Vec<bool>], graph: &Kripke) -> Vec<bool> {
    let (first, last) = (&operands[0], &operands[operands.len() - 1]);
    let dual = if runs == Runs::All { Runs::Some } else { Runs::All };
    let always = vec![true; first.len()];
    match operator {
        Operator::Next => {
            let next = |all: &Vec<usize>| match runs {
                Runs::All => all.iter().all(|&it| first[it]),
                Runs::Some => all.iter().any(|&it| first[it]),
            };
            graph.successors.iter().map(next).collect()
        }
        Operator::Finally => until(runs, &always, first, graph),
        Operator::Globally => not(&until(dual, &always, &not(first), graph)),
        Operator::Until => until(runs, first, last, graph),
        Operator::Release => not(&until(dual, &not(first), &not(last), graph)),
        Operator::WeakUntil => {
            let neither: Vec<_> = first.iter().zip(last).map(|(a, b)| !a && !b).collect();
            not(&until(dual, &not(last), &neither, graph))
        }
    }
}

fn until(runs: Runs, before: &[bool], aim: &[bool], graph: &Kripke) -> Vec<bool> {
    let mut predecessors = vec![Vec::new(); aim.len()];
    for (source, all) in graph.successors.iter().enumerate() {
        all.iter().for_each(|&target| predecessors[target].push(source));
    }
    let needed = |all: &Vec<usize>| if runs == Runs::All { all.len() } else { 1 };
    let mut missing: Vec<usize> = graph.successors.iter().map(needed).collect();
    let mut truth = aim.to_vec();
    let mut pending: Vec<usize> = (0..aim.len()).filter(|&state| aim[state]).collect();
    while let Some(state) = pending.pop() {
        for &source in &predecessors[state] {
            if before[source] && !truth[source] {
                missing[source] -= 1;
                truth[source] = missing[source] == 0;
                pending.extend(truth[source].then_some(source));
            }
        }
    }
    truth
}

fn not(truth: &[bool]) -> Vec<bool> {
    truth.iter().map(|it| !it).collect()
}
