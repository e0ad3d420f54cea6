//! Shrinks a Büchi automaton by trying to make one state of two.
//!
//! That can only add words. It has added none if the result shares no word with an automaton of the
//! complement, which for a formula is that of its negation.

use indexmap::IndexSet;

use crate::automaton::{Automaton, Edge, Marks};
use crate::limits::{Budget, TooLarge};
use crate::simulation;

pub(crate) fn merge_states(
    mut automaton: Automaton,
    complement: &Automaton,
    budget: &mut Budget,
) -> Automaton {
    while let Ok(Some(smaller)) = merge_a_pair(&automaton, complement, budget) {
        automaton = simulation::reduce(smaller, budget);
    }
    automaton
}

fn merge_a_pair(
    automaton: &Automaton,
    complement: &Automaton,
    budget: &mut Budget,
) -> Result<Option<Automaton>, TooLarge> {
    let components = automaton.components();
    // A state that no run comes back to may as well not accept.
    let accepts = |state| automaton.accepts_in(state) && components.accepting[components.of[state]];
    for gone in 1..automaton.states.len() {
        for kept in 0..gone {
            let mut merged = automaton.clone();
            let moved = std::mem::take(&mut merged.states[gone]);
            merged.states[kept].extend(moved);
            for (state, edges) in merged.states.iter_mut().enumerate() {
                let accepting = accepts(state) || state == kept && accepts(gone);
                for edge in edges {
                    edge.pending = Marks::from(!accepting);
                    edge.to = if edge.to == gone { kept } else { edge.to };
                }
            }
            if !share_a_word(&merged, complement, budget)? {
                return Ok(Some(merged));
            }
        }
    }
    Ok(None)
}

/// If the two have more conditions than there are marks, the last is left out, which errs towards yes.
fn share_a_word(
    buchi: &Automaton,
    other: &Automaton,
    budget: &mut Budget,
) -> Result<bool, TooLarge> {
    budget.spend(buchi.size().1)?;
    let mut pairs = IndexSet::from([(0, 0)]);
    let mut states = Vec::new();
    while let Some(&(left, right)) = pairs.get_index(states.len()) {
        let (these, those) = (&buchi.states[left], &other.states[right]);
        budget.spend(10 * these.len() * those.len())?;
        let mut edges = Vec::new();
        for (one, two) in these.iter().flat_map(|one| those.iter().map(move |two| (one, two))) {
            if let Some(guard) = one.guard.and(two.guard) {
                let to = pairs.insert_full((one.to, two.to)).0;
                edges.push(Edge { to, pending: one.pending | two.pending << 1, guard });
            }
        }
        states.push(edges);
    }
    Ok(Automaton { states }.components().accepting.contains(&true))
}
