//! The engines, behind one interface: a fast form for searching, and a slow one that explains.
//!
//! Both forms of one [`Backend`] pack states alike.

mod cast;
mod letter;
mod lowered;
mod program;
mod reference;
mod transcripts;
mod waiting;
mod zoned;

pub use cast::{Cast, Telling};
pub use letter::{Actor, ActorKind, Letter, Lettered};
pub(crate) use reference::{frame_of, timing_of};
pub use reference::{goals_of_state, goals_of_step};
pub use transcripts::Transcripts;
use veristate_ir::{Layout, Program};
use veristate_model::checked::{CheckedModel, ObjectId, VertexId};
use veristate_model::run::{Exchange, Label, Snapshot, Violation};
use veristate_search::{Limits, NextState, Stop};
use veristate_zones::{TimedSystem, Timing};
pub(crate) use waiting::active_leaves;
pub(crate) use zoned::Zoned;

pub use crate::conditions::Condition;
pub use crate::goal::{Goal, Goals};
use crate::{Engine, Error};

/// A model, made ready for one engine.
pub trait Backend {
    fn space<'a>(&'a self, goals: &'a Goals<'a>, grouping: Grouping) -> Space<'a>;

    /// With the truth of the conditions at these positions, and grouped by rule.
    fn lettered<'a>(&'a self, conditions: &'a [usize]) -> Lettered<'a>;

    /// With its clocks. The other forms let each timer expire at any step.
    fn timed<'a>(&'a self, telling: Telling<'a>) -> Box<dyn TimedSystem + 'a>;

    /// What the letters of its lettered spaces tell of overheard messages.
    fn transcripts(&self) -> &Transcripts;

    fn stepper(&self) -> Box<dyn Stepper + '_>;

    /// The step program whose slots a packed state holds, if there is one. Reductions need it.
    fn program(&self) -> Option<(&Program, &Layout)> {
        None
    }
}

/// How the steps of a state are divided into groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// As is fastest.
    ByObject,
    /// Finely enough for each group to have one [`Actor`].
    ByRule,
}

pub struct Space<'a> {
    pub states: Box<dyn NextState + 'a>,
    /// Who takes the steps of each group that has any. [`Actor::kind`] is right only with
    /// [`Grouping::ByRule`].
    pub actors: Vec<Option<Actor>>,
}

/// One state at a time, with labels.
pub trait Stepper {
    /// The steps of a state, or with `None` the ways to start.
    fn moves(&mut self, from: Option<&[u64]>, limits: &Limits) -> Result<Vec<Move>, Stop>;

    /// The conditions on states that are true or fail here.
    fn conditions(&mut self, state: &[u64]) -> Vec<Goal>;

    /// The leaf states that keep the object from being idle.
    fn blocked(&self, state: &[u64], object: ObjectId) -> Vec<VertexId>;

    fn snapshot(&self, state: &[u64]) -> Snapshot;
}

#[derive(Clone, Debug)]
pub struct Move {
    pub label: Label,
    pub outcome: Result<Vec<u64>, Violation>,
    /// Its violation, or its facts and the conditions on steps that are true or fail after it.
    pub goals: Vec<Goal>,
    /// Of the messages on overheard routes.
    pub exchanges: Vec<Exchange>,
    pub timing: Timing,
    /// It holds time still, or is the expiry of a timer whose high end is 0.
    pub is_instant: bool,
}

/// With `logs`, steps that differ only in what they log are told apart.
pub fn prepare<'m>(
    model: &'m CheckedModel,
    conditions: &'m [Condition],
    engine: Engine,
    logs: bool,
) -> Result<Box<dyn Backend + 'm>, Error> {
    if engine != Engine::Reference {
        return Ok(Box::new(lowered::Lowered::new(model, conditions, engine, logs)?));
    }
    let system = veristate_semantics::System::new(model).ignoring_clocks();
    let system = if logs { system.with_logs() } else { system };
    Ok(Box::new(reference::Reference::new(system, conditions)))
}
