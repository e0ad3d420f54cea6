//! Shrinks an automaton by direct simulation (Somenzi and Bloem, "Efficient Büchi automata from LTL
//! formulae"). One state *simulates* another if it can answer each of its edges with one that reads
//! the same letter, leaves no more pending, and leads to a state that simulates the other's target.

use crate::automaton::{Automaton, Edge};
use crate::cube::{Cube, simplify};
use crate::limits::{Budget, TooLarge};

/// The same language, with the same kind of acceptance. Stops early if the budget runs out.
pub(crate) fn reduce(automaton: Automaton, budget: &mut Budget) -> Automaton {
    let mut automaton = automaton.trimmed();
    while let Ok(next) = Simulation::of(&automaton, budget).and_then(|it| it.quotient(budget)) {
        let shrank = next.states.len() < automaton.states.len();
        automaton = next;
        if !shrank {
            break;
        }
    }
    automaton
}

struct Simulation<'a> {
    automaton: &'a Automaton,
    /// `[weaker][stronger]`.
    holds: Vec<Vec<bool>>,
}

impl<'a> Simulation<'a> {
    fn of(automaton: &'a Automaton, budget: &mut Budget) -> Result<Self, TooLarge> {
        let (states, edges) = automaton.size();
        budget.spend(states * edges)?;
        let mut this = Self { automaton, holds: vec![vec![true; states]; states] };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (weaker, edges) in automaton.states.iter().enumerate().rev() {
                for stronger in (0..states).filter(|&it| it != weaker) {
                    if this.holds[weaker][stronger] && !this.answers(stronger, edges, budget)? {
                        this.holds[weaker][stronger] = false;
                        changed = true;
                    }
                }
            }
        }
        Ok(this)
    }

    fn answers(&self, state: usize, edges: &[Edge], budget: &mut Budget) -> Result<bool, TooLarge> {
        let own = &self.automaton.states[state];
        for edge in edges {
            budget.spend(own.len())?;
            if !edge.guard.is_covered(&self.as_good(own.iter(), edge), budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The guards of those `others` that are at least as good as `edge`.
    fn as_good<'e>(&self, others: impl Iterator<Item = &'e Edge>, edge: &Edge) -> Vec<Cube> {
        let others =
            others.filter(|it| it.pending & !edge.pending == 0 && self.holds[edge.to][it.to]);
        others.map(|it| it.guard).collect()
    }

    /// Makes one of the states that simulate each other, and lets no edge read a letter that a
    /// better one reads.
    fn quotient(&self, budget: &mut Budget) -> Result<Automaton, TooLarge> {
        let same = |a: usize, b: usize| self.holds[a][b] && self.holds[b][a];
        let first = |state| (0..state).find(|&it| same(it, state)).unwrap_or(state);
        let mut states = Vec::new();
        for edges in &self.automaton.states {
            budget.spend(edges.len() * edges.len())?;
            let mut edges: Vec<_> =
                edges.iter().map(|&it| Edge { to: first(it.to), ..it }).collect();
            edges.sort_unstable();
            let alike = |a: &Edge, b: &Edge| (a.to, a.pending) == (b.to, b.pending);
            let mut kept = Vec::new();
            for group in edges.chunk_by(alike) {
                let model = group[0];
                let better = self.as_good(edges.iter().filter(|it| !alike(it, &model)), &model);
                let mut guards = Vec::new();
                for edge in group {
                    guards.extend(edge.guard.minus(&better, budget)?);
                }
                kept.extend(
                    simplify(guards, budget)?.into_iter().map(|guard| Edge { guard, ..model }),
                );
            }
            states.push(kept);
        }
        Ok(Automaton { states }.trimmed())
    }
}
