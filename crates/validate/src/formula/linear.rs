//! LTL, by looking for a cycle in the product with the automaton of the formula's negation.
//!
//! Premises of fairness would make that automaton explode, so they are judged on the cycles instead.

use std::collections::HashMap;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use veristate_logic::{Ltl, TooLarge, translate};
use veristate_model::checked::Runs;

use super::{Formula, Kripke, Operator};

/// A cycle that passes a state with `asks`, or any state if there is none, must pass one with `gets`.
struct Fairness {
    asks: Option<usize>,
    gets: usize,
}

struct Product<'a> {
    graph: &'a Kripke,
    /// The state of the graph, and whether that of the automaton accepts.
    nodes: Vec<(usize, bool)>,
    successors: Vec<Vec<usize>>,
}

/// Whether every endless run satisfies `formula`.
pub fn holds(formula: &Formula, graph: &Kripke) -> Result<bool, TooLarge> {
    let mut fairness = Vec::new();
    let mut counterexample = Vec::new();
    let mut conclusion = formula;
    if let Formula::Implies(premise, rest) = formula {
        let premises = match &**premise {
            Formula::And(all) => &all[..],
            only => std::slice::from_ref(only),
        };
        for premise in premises {
            match Fairness::of(premise) {
                Some(it) => fairness.push(it),
                None => counterexample.push(ltl(premise)),
            }
        }
        conclusion = rest;
    }
    counterexample.push(!ltl(conclusion));
    let product = Product::new(graph, &Ltl::And(counterexample))?;
    Ok(!product.has_fair_cycle(&fairness))
}

impl Fairness {
    /// `G F gets`, or `G F asks => G F gets`.
    fn of(formula: &Formula) -> Option<Self> {
        let repeated = |it: &Formula| {
            it.under(Runs::All, Operator::Globally)?.atom_under(Runs::All, Operator::Finally)
        };
        Some(match formula {
            Formula::Implies(asks, gets) => {
                Self { asks: Some(repeated(asks)?), gets: repeated(gets)? }
            }
            gets => Self { asks: None, gets: repeated(gets)? },
        })
    }
}

impl<'a> Product<'a> {
    fn new(graph: &'a Kripke, formula: &Ltl) -> Result<Self, TooLarge> {
        let automaton = translate(formula)?;
        let mut pairs: IndexSet<_> = graph.initial.iter().map(|&state| (state, 0)).collect();
        let mut successors = Vec::new();
        while let Some(&(state, own)) = pairs.get_index(successors.len()) {
            let edges = automaton.states[own].edges.iter();
            let reading = edges.filter(|edge| edge.reads(|atom| graph.atoms[atom][state]));
            let targets =
                reading.flat_map(|edge| graph.successors[state].iter().map(|&it| (it, edge.to)));
            successors.push(targets.map(|pair| pairs.insert_full(pair).0).collect());
        }
        let nodes = pairs.iter().map(|&(state, own)| (state, automaton.states[own].accepting));
        Ok(Self { graph, nodes: nodes.collect(), successors })
    }

    fn has_fair_cycle(&self, fairness: &[Fairness]) -> bool {
        let has = |atom: usize, node: usize| self.graph.atoms[atom][self.nodes[node].0];
        let mut pending = self.cycles(&Vec::from_iter(0..self.nodes.len()));
        while let Some(mut part) = pending.pop() {
            if !part.iter().any(|&node| self.nodes[node].1) {
                continue;
            }
            let unmet = fairness.iter().filter(|it| !part.iter().any(|&node| has(it.gets, node)));
            let (unmet, before): (Vec<_>, _) = (unmet.collect(), part.len());
            part.retain(|&node| unmet.iter().all(|it| it.asks.is_some_and(|it| !has(it, node))));
            if part.len() == before {
                return true;
            }
            pending.extend(self.cycles(&part));
        }
        false
    }

    /// The strongly connected parts of `among` that have an edge.
    fn cycles(&self, among: &[usize]) -> Vec<Vec<usize>> {
        let positions: HashMap<usize, NodeIndex> =
            among.iter().enumerate().map(|(at, &node)| (node, NodeIndex::new(at))).collect();
        let edges = among.iter().flat_map(|source| {
            let targets = self.successors[*source].iter().filter_map(|it| positions.get(it));
            targets.map(|&target| (positions[source], target))
        });
        let graph = DiGraph::<(), ()>::from_edges(edges);
        let parts = kosaraju_scc(&graph).into_iter();
        let parts = parts.filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]));
        parts.map(|part| part.iter().map(|it| among[it.index()]).collect()).collect()
    }
}

fn ltl(formula: &Formula) -> Ltl {
    match formula {
        Formula::Atom(atom) => Ltl::Proposition(*atom),
        Formula::Not(operand) => !ltl(operand),
        Formula::And(all) => Ltl::And(all.iter().map(ltl).collect()),
        Formula::Or(all) => Ltl::Or(all.iter().map(ltl).collect()),
        Formula::Implies(left, right) => ltl(left).implies(ltl(right)),
        Formula::Linear(operator, all) | Formula::Branching(_, operator, all) => {
            let operand = |position: usize| Box::new(ltl(&all[position]));
            match operator {
                Operator::Next => Ltl::Next(operand(0)),
                Operator::Finally => Ltl::Eventually(operand(0)),
                Operator::Globally => Ltl::Always(operand(0)),
                Operator::Until => Ltl::Until(operand(0), operand(1)),
                Operator::Release => Ltl::Release(operand(0), operand(1)),
                Operator::WeakUntil => Ltl::WeakUntil(operand(0), operand(1)),
            }
        }
    }
}
