//! Automata that read the letters of a run, and accept those that are sought.

use veristate_logic::{Buchi, Ltl, TooLarge, translate};
use veristate_search::{Automaton, Components};

use super::Reading;

/// A formula with its automaton.
pub(super) struct Translated {
    pub formula: Ltl,
    buchi: Buchi,
    /// For each state that shares a cycle with an accepting one, a state that stands for all those.
    circles: Vec<Option<u32>>,
}

impl Translated {
    pub fn new(formula: Ltl) -> Result<Self, TooLarge> {
        let buchi = translate(&formula)?;
        let components = Components::of(buchi.states.len(), |state| {
            buchi.states[state as usize].edges.iter().map(|edge| edge.to as u32)
        });
        let mut circles = vec![None; buchi.states.len()];
        for members in components.members() {
            if members.iter().any(|&state| buchi.states[state as usize].accepting) {
                members.iter().for_each(|&state| circles[state as usize] = Some(members[0]));
            }
        }
        Ok(Self { formula, buchi, circles })
    }
}

/// Accepts the infinite runs on which a formula holds.
pub(super) struct Satisfying<'a>(pub &'a Translated, pub &'a Reading<'a>);

impl Automaton for Satisfying<'_> {
    fn after(&mut self, state: u32, letter: &[u64], into: &mut Vec<u32>) {
        let edges = self.0.buchi.states[state as usize].edges.iter();
        let open = edges.filter(|edge| edge.reads(|it| self.1.proposition(it, letter)));
        into.extend(open.map(|edge| edge.to as u32));
    }

    fn is_accepting(&self, state: u32) -> bool {
        self.0.buchi.states[state as usize].accepting
    }

    fn may_recur(&self, from: u32, to: u32) -> bool {
        let circle = self.0.circles[from as usize];
        circle.is_some() && circle == self.0.circles[to as usize]
    }
}

/// Accepts every run.
pub(super) struct AnyRun;

impl Automaton for AnyRun {
    fn after(&mut self, _: u32, _: &[u64], into: &mut Vec<u32>) {
        into.push(0);
    }

    fn is_accepting(&self, _: u32) -> bool {
        true
    }
}
