//! Lets one state stand for all that differ from it only in dead variables or in the order of
//! symmetric objects, and takes what a search of such states finds back to the model.
//!
//! That keeps every goal of the first pass, at its least depth. It keeps no cycle, and no object's
//! identity along a path, so the second pass searches the plain states.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use veristate_search::{self as search, FirstPass, GoalId, Raised, Reduced, States, Witness};

use super::dead::Resets;
use super::symmetry::{Swaps, Symmetry};
use crate::engine::{Goal, Goals, Move, Space};
use crate::trace::{Halt, Tracer};
use crate::{Context, Error, Reduction};

/// The default merges nothing.
#[derive(Default)]
pub(crate) struct Merger {
    resets: Resets,
    pub(super) symmetry: Symmetry,
    has_reset: AtomicBool,
    has_sorted: AtomicBool,
}

/// Where a goal is first met.
pub(crate) struct Sighting<'w> {
    /// The counterpart that the search raised, and where. `None` on the way to the initial states.
    pub witness: Option<(GoalId, &'w Witness)>,
    /// From the witness to the state that meets this goal, and not just its counterpart.
    pub swaps: Swaps,
}

impl Sighting<'_> {
    /// How many steps meet the goal, with the start as the first.
    pub fn depth(&self) -> u64 {
        self.witness.map_or(0, |(_, witness)| witness.level as u64 + 1)
    }
}

impl Merger {
    pub fn new(context: &Context) -> Self {
        Self::keeping(context, &[])
    }

    /// It merges no states in which one of the conditions at these positions differs.
    pub fn keeping(context: &Context, conditions: &[usize]) -> Self {
        match context.backend.program().filter(|_| context.settings.reduce) {
            Some((program, layout)) => Self {
                resets: Resets::new(program, layout),
                symmetry: Symmetry::new(context, program, layout, conditions),
                ..Self::default()
            },
            None => Self::default(),
        }
    }

    /// `plain` with its states merged, unless none can be.
    pub fn space<'a>(&'a self, plain: &'a Space) -> Option<Space<'a>> {
        let states = Box::new(Reduced { space: &*plain.states, reduction: self });
        (!self.is_empty()).then(|| Space { states, actors: plain.actors.clone() })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.resets.is_empty() && self.symmetry.is_empty()
    }

    /// Makes `state` the one that stands for it, and tells `note` of each swap.
    pub(super) fn merge(&self, state: &mut [u64], mut note: impl FnMut(usize)) {
        if self.resets.apply(state) {
            set(&self.has_reset);
        }
        self.symmetry.sort(state, |swap| {
            set(&self.has_sorted);
            note(swap);
        });
    }

    /// The reductions that have changed some state.
    pub fn used(&self) -> impl Iterator<Item = Reduction> {
        [(&self.has_sorted, Reduction::Symmetry), (&self.has_reset, Reduction::DeadSlots)]
            .into_iter()
            .filter_map(|(flag, reduction)| flag.load(Relaxed).then_some(reduction))
    }

    /// The goals that the model has, from those that `pass` raised in merged states.
    pub fn sightings<'p>(
        &self,
        goals: &Goals,
        pass: &'p FirstPass,
        is_shortest: impl Fn(GoalId) -> bool,
    ) -> BTreeMap<Goal, Sighting<'p>> {
        let mut raised = Vec::from_iter(pass.raised.iter().map(|(&id, raised)| match raised {
            Raised::AtStart => (goals.goal(id), None),
            Raised::At(witness) => (goals.goal(id), Some((id, witness))),
        }));
        raised.sort_unstable_by_key(|&(goal, witness)| {
            (witness.map(|(id, it)| (it.level, !is_shortest(id))), goal)
        });
        let mut sightings = BTreeMap::new();
        for (goal, witness) in raised {
            if !sightings.contains_key(&goal) {
                let orbit = self.symmetry.orbit(goal).into_iter();
                sightings.extend(orbit.map(|(goal, swaps)| (goal, Sighting { witness, swaps })));
            }
        }
        sightings
    }

    /// The states of a real run to the goal of `sighting`, from a path of merged states to its witness.
    pub fn real_path(
        &self,
        tracer: &mut Tracer,
        merged: States,
        sighting: &Sighting,
    ) -> Result<States, Halt> {
        if self.is_empty() {
            return Ok(merged);
        }
        let mut real = States::new(merged.get(0).len());
        let mut to_witness = Swaps::new();
        for wanted in merged.iter() {
            let arrives = |step: Move| {
                let state = step.outcome.ok()?;
                let (mut stand_in, mut swaps) = (state.clone(), Swaps::new());
                self.merge(&mut stand_in, |swap| swaps.push(swap));
                (stand_in == wanted).then_some((state, swaps))
            };
            let missing = || Error::Internal("a merged state stands for no real one".to_owned());
            let moves = tracer.moves(real.iter().next_back())?;
            let state;
            (state, to_witness) = moves.into_iter().find_map(arrives).ok_or_else(missing)?;
            real.push(&state);
        }
        // A swap takes a run to a run, so the whole path can be turned to end where the goal is met.
        for state in each_mut(&mut real) {
            self.symmetry.apply(&to_witness, state);
            self.symmetry.apply(&sighting.swaps, state);
        }
        Ok(real)
    }
}

impl search::Reduction for &Merger {
    fn merges_states(&self) -> bool {
        !self.is_empty()
    }

    fn canonicalize(&self, states: &mut States) {
        each_mut(states).for_each(|state| self.merge(state, |_| ()));
    }
}

/// Written only once, so that threads do not fight over the cache line.
fn set(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

fn each_mut(states: &mut States) -> impl Iterator<Item = &mut [u64]> {
    let words = states.iter().next().map_or(1, <[u64]>::len);
    states.words_mut().chunks_exact_mut(words)
}
