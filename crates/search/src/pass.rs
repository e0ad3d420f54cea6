//! The first pass: every reachable state, breadth first, with no parents and no edges.

use std::collections::BTreeMap;

use crate::{GoalId, Limits, NextState, States, Stop};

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
    /// `None` if every state was expanded.
    pub stopped: Option<Stop>,
    pub raised: BTreeMap<GoalId, Raised>,
    /// If the pass was cut short, some thousands of states spread evenly over those it met.
    pub sample: States,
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

pub fn first_pass(
    _space: &dyn NextState,
    _limits: &Limits,
    _after_error: AfterError,
    _is_error: &dyn Fn(GoalId) -> bool,
) -> FirstPass {
    unimplemented!()
}
