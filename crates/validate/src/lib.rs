//! Reads translations back, and holds them to the reference semantics.
//!
//! A reader makes a [`Text`], which runs by its target's rules and knows nothing of who wrote it.
//! [`compare`] looks at its states through the map back, and walks it beside the model. Where an
//! outside tool runs the text instead, [`follow`] finds the model's run for the tool's.

#![forbid(unsafe_code)]

mod answers;
mod branching;
mod census;
mod code;
mod follow;
mod formula;
mod graph;
mod model_side;
mod observer;
pub mod pnml;
mod questions;
pub mod sal;
mod text;
mod text_side;
pub mod uppaal;
mod walk;
mod xml;

pub use answers::{Answer, Doubt, has_one_state_per_region};
pub use census::{Census, MOST_TIMED_STATES, census};
pub use follow::{Pace, follow};
pub use graph::{Look, Stopped};
pub use model_side::{Run, TimedStep};
pub use questions::Subject;
pub use text::Text;
use veristate_model::map::MapBack;
use veristate_semantics::System;

use crate::graph::{Budget, Looks, Side};
use crate::model_side::ModelSide;
use crate::questions::Questions;
use crate::text_side::TextSide;
use crate::walk::Fork;

/// The most states of either side, and the most pairs of them, that are kept.
pub const MOST_STATES: usize = 2_000_000;

/// What a walk of a text beside its model has shown.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub relation: Relation,
    /// How many were met. Those of the text are without its extra states.
    pub model_states: usize,
    pub text_states: usize,
    /// What the text says of each requirement and check. Empty if the two differ.
    pub answers: Vec<(Subject, Answer)>,
    /// The subjects whose conditions were compared in each pair of states.
    pub conditions: Vec<Subject>,
}

#[derive(Clone, Debug)]
pub enum Relation {
    /// The two are bisimilar.
    Equivalent,
    /// The text forgets the order of pools, and has every run of the model. With a run that only
    /// it has, if there is one.
    Includes(Option<Box<Difference>>),
    Differs(Box<Difference>),
    Unknown(Stopped),
}

/// After a run that both sides have, a step that only one has. At least one of the two is given.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Empty if the ways to start differ.
    pub run: Run,
    pub only_model: Option<(Option<TimedStep>, Look)>,
    /// With the name that the text gives it.
    pub only_text: Option<(String, Look)>,
}

/// Walks `text` beside the model. `go_on` is asked often, and ends the walk by saying no.
pub fn compare(
    system: &System,
    text: &dyn Text,
    map: &MapBack,
    go_on: &dyn Fn() -> bool,
) -> Comparison {
    loop {
        let comparison = attempt(system, text, map, Budget(go_on));
        if !text.must_start_afresh() {
            return comparison;
        }
    }
}

fn attempt(system: &System, text: &dyn Text, map: &MapBack, budget: Budget) -> Comparison {
    let looks = Looks::default();
    let questions = Questions::new(system.model(), text, map);
    let mut ours = ModelSide::new(system, text, map, &questions, &looks, budget);
    let mut theirs = TextSide::new(system.model(), text, map, &questions, &looks, budget);
    let mut answers = Vec::new();
    let relation =
        relate(&mut ours, &mut theirs, map.counts_pools(), budget).and_then(|relation| {
            if !matches!(relation, Relation::Differs(_)) {
                answers = answers::of(system, &mut theirs, budget)?;
            }
            Ok(relation)
        });
    Comparison {
        relation: relation.unwrap_or_else(Relation::Unknown),
        model_states: ours.states(),
        text_states: theirs.states(),
        answers,
        conditions: questions.subjects(),
    }
}

fn relate(
    ours: &mut ModelSide,
    theirs: &mut TextSide,
    may_have_more: bool,
    budget: Budget,
) -> Result<Relation, Stopped> {
    let walked = walk::runs(ours, theirs, may_have_more, budget)?;
    let fork = match walked.fork {
        None if !may_have_more && walked.had_doubt => branching::fork(ours, theirs, budget)?,
        fork => fork,
    };
    let told = |fork: Fork| {
        let run = ours.run(&fork.path)?;
        let only_model = match fork.only_model {
            Some((node, edge)) => Some(ours.tell(&run, node, edge)?),
            None => None,
        };
        let only_text = fork.only_text.map(|(_, edge)| theirs.tell(edge));
        Ok(Box::new(Difference { run, only_model, only_text }))
    };
    Ok(match fork {
        Some(fork) => Relation::Differs(told(fork)?),
        None if may_have_more => Relation::Includes(walked.extra.map(told).transpose()?),
        None => Relation::Equivalent,
    })
}
