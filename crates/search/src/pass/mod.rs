//! The first pass: every reachable state, breadth first, with no parents and no edges.

mod run;

use std::collections::BTreeMap;

pub(crate) use run::Pass;

use crate::{GoalId, Limits, NextState, Site, States, Stop};

/// What a search does once it has raised a goal that is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AfterError {
    /// It ends with that level.
    FailFast,
    /// It goes on to the end of the level that passes a million more states.
    #[default]
    GoOnForAWhile,
    KeepGoing,
}

#[derive(Clone, Debug)]
pub struct FirstPass {
    pub states: u64,
    /// Steps that have a successor.
    pub steps: u64,
    /// How many levels were expanded.
    pub depth: usize,
    /// `None` if every state was expanded.
    pub stopped: Option<Stop>,
    pub raised: BTreeMap<GoalId, Raised>,
    /// If the pass was cut short, some thousands of states spread evenly over those it met.
    pub sample: States,
    /// How many states a checkpoint gave it.
    pub resumed: Option<u64>,
}

/// Where a goal was first raised.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Raised {
    /// On the way to the initial states.
    AtStart,
    /// At the least state of the first level that has one, or by a step from it.
    At(Witness),
}

/// A reachable state, and the least number of steps that lead to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub level: usize,
    pub state: Vec<u64>,
}

/// What a pass has met, between two levels.
#[derive(Clone, Copy, Debug)]
pub struct Tally<'p> {
    pub states: u64,
    pub depth: usize,
    pub raised: &'p BTreeMap<GoalId, Raised>,
}

/// Expands every reachable state, unless a limit or an error ends the pass. Whatever the number of
/// threads, the result is the same unless a limit was reached.
pub fn first_pass(
    space: &dyn NextState,
    limits: &Limits,
    after_error: AfterError,
    is_error: &dyn Fn(GoalId) -> bool,
) -> FirstPass {
    first_pass_until(space, limits, after_error, is_error, &mut |_| false)
}

/// A [`first_pass`] that asks before each level whether that is enough, and then ends as it does
/// after an error.
pub fn first_pass_until(
    space: &dyn NextState,
    limits: &Limits,
    after_error: AfterError,
    is_error: &dyn Fn(GoalId) -> bool,
    is_enough: &mut dyn FnMut(Tally) -> bool,
) -> FirstPass {
    Site::default().first_pass(space, limits, after_error, is_error, is_enough)
}

impl Witness {
    pub(crate) fn to_words<'w>(witnesses: impl Iterator<Item = &'w Self>) -> Vec<u64> {
        witnesses.flat_map(|it| [&[it.level as u64], &it.state[..]].concat()).collect()
    }

    /// A state has `words` words.
    pub(crate) fn from_words(all: &[u64], words: usize) -> Vec<Self> {
        let witness = |it: &[u64]| Self { level: it[0] as usize, state: it[1..].to_vec() };
        all.chunks_exact(1 + words).map(witness).collect()
    }
}

impl AfterError {
    /// Whether a search ends that has met so many states since its first error.
    pub fn has_had_enough(self, states_since_error: u64) -> bool {
        match self {
            AfterError::FailFast => true,
            AfterError::GoOnForAWhile => states_since_error > 1_000_000,
            AfterError::KeepGoing => false,
        }
    }
}
