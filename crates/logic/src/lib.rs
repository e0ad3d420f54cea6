//! LTL, and its translation to Büchi automata. Propositions are numbers: nothing here knows of models.
//!
//! A formula is brought to negation normal form (`normal`) and unfolded into an automaton with one
//! acceptance condition for each eventuality (`tableau`). That is made smaller (`simulation`), given
//! accepting states (`degeneralise`), and made smaller again (`merge`).

#![forbid(unsafe_code)]

mod automaton;
mod buchi;
mod cube;
mod degeneralise;
mod limits;
mod ltl;
mod merge;
mod normal;
mod simulation;
mod tableau;
mod text;

pub use buchi::{Buchi, Edge, Literal, State};
pub use limits::TooLarge;
pub use ltl::Ltl;

use crate::automaton::Automaton;
use crate::limits::Budget;

/// A small automaton that accepts just the infinite words on which `formula` holds.
pub fn translate(formula: &Ltl) -> Result<Buchi, TooLarge> {
    let general = generalised(formula, true)?;
    // Shrinking is a matter of luck, so each way to count the conditions gets a try.
    let complement = generalised(formula, false).ok();
    let mut effort = Budget::for_shrinking();
    let mut best: Option<Automaton> = None;
    for counting in degeneralise::Counting::ALL {
        let mut automaton = degeneralise::degeneralise(&general, counting)?;
        automaton = simulation::reduce(automaton, &mut effort);
        if let Some(complement) = &complement {
            automaton = merge::merge_states(automaton, complement, &mut effort);
        }
        if best.as_ref().is_none_or(|best| automaton.size() < best.size()) {
            best = Some(automaton);
        }
    }
    Ok(best.expect("there is a way to count").into_buchi())
}

/// The automaton of `formula`, or of its negation.
fn generalised(formula: &Ltl, positive: bool) -> Result<Automaton, TooLarge> {
    let mut formulas = normal::Formulas::default();
    let root = formulas.add(formula, positive)?;
    let automaton = tableau::unfold(&formulas, root)?;
    Ok(simulation::reduce(automaton, &mut Budget::for_shrinking()))
}
