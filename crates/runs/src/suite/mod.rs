//! A small set of tests that covers the model.
//!
//! `moves` gives what a tester can do wherever the system is at rest, and `tour` strings these into
//! tests that meet each `goal`. Each test follows one run. `outcomes` then finds all else that the
//! model allows at each of its steps, and `reason` says why an item is left.

mod goal;
mod moves;
mod outcomes;
mod reason;
mod tour;

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::checked::{CheckedModel, ObjectId, TransitionId, UnknownId, Value, VertexId};
use veristate_model::run::{Message, Snapshot};

use self::moves::Moves;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    States,
    Transitions,
    Pairs,
}

/// Something to cover. It stands for all its copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    State(VertexId),
    Transition(TransitionId),
    /// The second is the next to leave the vertex that the first leads to, or a state around it.
    Pair(TransitionId, TransitionId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    pub tests: Vec<Test>,
    pub total: usize,
    pub uncovered: Vec<(Item, Reason)>,
}

/// Why no test covers an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// No run of the model reaches it.
    Unreachable,
    /// A run reaches it only if a signal comes at a moment at which no test sends one.
    Race,
    /// It lies on a step that can end in a violation, or never comes to rest.
    Unsettled,
    /// No test reaches it, for one of the reasons above.
    NoTest,
    /// The search met its limit.
    CutShort,
}

/// The first step is the start.
pub type Test = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub action: Action,
    /// The way that the test wants each condition in prose to go.
    pub assumed: BTreeMap<UnknownId, bool>,
    /// All that the model allows. The test goes on from the first.
    pub outcomes: Vec<Outcome>,
    /// What the run of the test covers in this step.
    pub covers: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Start,
    Send(ObjectId, Message),
    /// In the model's unit. A timer that is due at the end expires.
    Wait(Value),
}

/// The system at rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Without the pools, which a test does not see.
    pub snapshot: Snapshot,
    /// What this step has logged.
    pub log: Vec<String>,
    /// It comes about only if a condition in prose does not go the way that the step wants.
    pub assumed_away: bool,
}

/// Plans the tests of a model, looking at about `most` of its states.
pub fn plan(model: &CheckedModel, cover: Cover, most: usize) -> Suite {
    // The tester takes the place of the environment, and keeps to no period.
    let mut model = model.clone();
    model.environment.values_mut().for_each(|stimulus| stimulus.every = None);

    let mut moves = Moves::new(&model, cover, most);
    let mut tests: Vec<Test> = Vec::new();
    for run in tour::runs(&mut moves) {
        let test = outcomes::along(&mut moves, &run);
        moves.is_cut_short |= test.len() < run.len();
        if !test.is_empty() && !tests.iter().any(|earlier| earlier.starts_with(&test)) {
            tests.retain(|earlier| !test.starts_with(earlier));
            tests.push(test);
        }
    }
    let covered: BTreeSet<Item> =
        tests.iter().flatten().flat_map(|step| step.covers.iter().copied()).collect();
    let left = moves.goals.items().filter(|item| !covered.contains(item)).collect();
    Suite { tests, total: moves.goals.items().count(), uncovered: reason::explain(moves, left) }
}
