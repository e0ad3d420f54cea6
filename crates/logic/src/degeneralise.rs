//! From many acceptance conditions on edges to accepting states.
//!
//! A state gets a *level*: how many of its component's conditions the run has met, in order, since it
//! last accepted (Babiak et al., "Compositional approach to suspension and other improvements to LTL
//! translation").

use indexmap::IndexSet;

use crate::automaton::{Automaton, Components, Edge, Marks};
use crate::cube::bits;
use crate::limits::{MAX_STATES, TooLarge};

/// Choices that change the size of the result, and not its language.
#[derive(Clone, Copy)]
pub(crate) struct Counting {
    backwards: bool,
    enters_accepting: bool,
}

impl Counting {
    pub const ALL: [Self; 4] = [
        Self { backwards: false, enters_accepting: true },
        Self { backwards: false, enters_accepting: false },
        Self { backwards: true, enters_accepting: true },
        Self { backwards: true, enters_accepting: false },
    ];
}

pub(crate) fn degeneralise(general: &Automaton, counting: Counting) -> Result<Automaton, TooLarge> {
    let components = general.components();
    let Components { of, accepting } = &components;
    let conditions = conditions(general, &components, counting);
    let entry = |state: usize| match counting.enters_accepting {
        true => (state, conditions[of[state]].len()),
        false => (state, 0),
    };
    let mut levelled = IndexSet::from([entry(0)]);
    let mut states = Vec::new();
    while let Some(&(state, level)) = levelled.get_index(states.len()) {
        let conditions = &conditions[of[state]];
        let accepts = accepting[of[state]] && level == conditions.len();
        let level = if accepts { 0 } else { level };
        let edges = general.states[state].iter().map(|edge| {
            let met = conditions[level..].iter().take_while(|&&it| edge.pending & it == 0).count();
            let target =
                if of[edge.to] == of[state] { (edge.to, level + met) } else { entry(edge.to) };
            Edge { to: levelled.insert_full(target).0, pending: Marks::from(!accepts), ..*edge }
        });
        states.push(edges.collect());
        if levelled.len() > MAX_STATES {
            return Err(TooLarge::States);
        }
    }
    Ok(Automaton { states })
}

/// For each accepting component, the conditions that a run in it has to meet. One that is met
/// wherever another is needs no level.
fn conditions(general: &Automaton, components: &Components, counting: Counting) -> Vec<Vec<Marks>> {
    let Components { of, accepting } = components;
    let mut inner = vec![Vec::new(); accepting.len()];
    for (from, edge) in general.edges() {
        if of[from] == of[edge.to] && accepting[of[from]] {
            inner[of[from]].push(edge.pending);
        }
    }
    let needed = |pendings: &Vec<Marks>| {
        let mut needed = pendings.iter().fold(0, |all, it| all | it);
        for condition in bits(needed).map(|it| 1 << it) {
            let with = pendings.iter().filter(|&it| it & condition != 0);
            if with.fold(needed, |common, it| common & it) != condition {
                needed &= !condition;
            }
        }
        let mut order: Vec<Marks> = bits(needed).map(|it| 1 << it).collect();
        if counting.backwards {
            order.reverse();
        }
        order
    };
    inner.iter().map(needed).collect()
}
