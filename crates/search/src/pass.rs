//! The first pass: every reachable state, breadth first, with no parents and no edges.

use std::collections::BTreeMap;

use crate::explore::{Crew, Explorer};
use crate::keys::Dictionary;
use crate::{GoalId, GoalSet, Limits, NextState, States, Stop};

const SAMPLE_STATES: usize = 1 << 14;
const SAMPLE_WORDS: usize = 1 << 17;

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
    let dictionary = Dictionary::new(space.shape(), space.reduction().is_some());
    let mut crew = Crew::new(space, &dictionary, *limits);
    let mut pass = Pass {
        explorer: Explorer::new(&mut crew, GoalSet::default()),
        raised: BTreeMap::new(),
        is_error,
        states_at_first_error: None,
    };
    let stopped = pass.run(after_error, is_enough).err();
    let Pass { explorer, raised, .. } = pass;
    let (states, steps, words) = (explorer.states(), explorer.steps(), space.shape().words);
    let depth = explorer.depth;
    let sample = match stopped {
        Some(_) => explorer.sample(SAMPLE_STATES.min(SAMPLE_WORDS / words + 1)),
        None => States::new(words),
    };
    FirstPass { states, steps, depth, stopped, raised, sample }
}

struct Pass<'c, 's> {
    explorer: Explorer<'c, 's>,
    raised: BTreeMap<GoalId, Raised>,
    is_error: &'c dyn Fn(GoalId) -> bool,
    states_at_first_error: Option<u64>,
}

impl Pass<'_, '_> {
    fn run(
        &mut self,
        after_error: AfterError,
        is_enough: &mut dyn FnMut(Tally) -> bool,
    ) -> Result<(), Stop> {
        self.explorer.start()?.into_iter().for_each(|goal| self.settle(goal, Raised::AtStart));
        while !self.explorer.is_done() {
            let since_error = self.states_at_first_error.map(|then| self.explorer.states() - then);
            if since_error.is_some_and(|states| after_error.has_had_enough(states)) {
                return Err(Stop::Error);
            }
            let level = self.explorer.depth;
            if is_enough(Tally {
                states: self.explorer.states(),
                depth: level,
                raised: &self.raised,
            }) {
                return Err(Stop::Error);
            }
            let advanced = self.explorer.advance();
            for (goal, state) in self.explorer.take_raised() {
                self.settle(goal, Raised::At(Witness { level, state }));
            }
            advanced?;
        }
        Ok(())
    }

    fn settle(&mut self, goal: GoalId, raised: Raised) {
        self.explorer.settled.insert(goal);
        self.raised.insert(goal, raised);
        if (self.is_error)(goal) {
            self.states_at_first_error.get_or_insert(self.explorer.states());
        }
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
