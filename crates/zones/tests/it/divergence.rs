//! The cycles of the zone graph that have a tick are those along which whole units can pass for ever.

use std::collections::{BTreeMap, BTreeSet};

use veristate_search::{
    AfterError, Components, GoalSet, Limits, NextState, Outgoing, States, Successors,
};
use veristate_zones::{Numbering, ZoneGraph, explore};

use crate::automaton::Automaton;

/// The locations on the cycles that have a marked edge. Each node has its location and its edges.
fn on_marked_cycles(nodes: &[(usize, Vec<(u32, bool)>)]) -> BTreeSet<usize> {
    let components = Components::of(nodes.len(), |at| nodes[at as usize].1.iter().map(|it| it.0));
    let is_marked = |&from: &u32| {
        nodes[from as usize].1.iter().any(|&(to, mark)| mark && components.are_together(from, to))
    };
    let marked = components.members().filter(|members| members.iter().any(is_marked));
    marked.flatten().map(|&at| nodes[at as usize].0).collect()
}

fn in_whole_units(automaton: &Automaton) -> BTreeSet<usize> {
    let numbers: BTreeMap<_, u32> = automaton.points().into_keys().zip(0..).collect();
    let node = |point: &(usize, _)| {
        let steps = automaton.successors(point).into_iter().map(|to| (numbers[&to], false));
        (point.0, steps.chain(automaton.wait(point, 1).map(|to| (numbers[&to], true))).collect())
    };
    on_marked_cycles(&numbers.keys().map(node).collect::<Vec<_>>())
}

fn in_zones(automaton: &Automaton) -> BTreeSet<usize> {
    let (numbering, limits) = (Numbering::default(), Limits::default());
    let graph = ZoneGraph::new(Box::new(automaton.clone()), 1, 0, &numbering);
    let mut initial = Successors::new(2);
    graph.initial(&limits, &mut initial).unwrap();
    let mut states = vec![initial.states.get(0).to_vec()];
    let mut outgoing = Outgoing::new(&graph, &limits);
    let mut nodes = Vec::new();
    while let Some(state) = states.get(nodes.len()).cloned() {
        outgoing.expand(&States::of(&state), &GoalSet::all()).unwrap();
        let targets = outgoing.steps.iter().filter_map(|step| outgoing.successor(step));
        let edge = |to: &[u64]| {
            let known = states.iter().position(|it| it == to);
            states.extend(known.is_none().then(|| to.to_vec()));
            (known.unwrap_or(states.len() - 1) as u32, numbering.is_tick(to[1]))
        };
        let stay = automaton.frame(&state).may_stay().then_some(&state[..]);
        nodes.push((state[0] as usize, targets.chain(stay).map(edge).collect()));
    }
    on_marked_cycles(&nodes)
}

#[test]
fn time_diverges_in_the_same_locations() {
    for seed in 0..1000 {
        let automaton = Automaton::random(seed, 1);
        let expected = in_whole_units(&automaton);
        assert_eq!(in_zones(&automaton), expected, "seed {seed}");
        let found = explore(&automaton, &Limits::default(), AfterError::KeepGoing, &|_| false);
        let lingers = found.may_linger(|_| true, &Limits::default());
        assert_eq!(lingers, Ok(!expected.is_empty()), "seed {seed}");
    }
}
