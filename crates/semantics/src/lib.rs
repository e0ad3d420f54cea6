//! What a model means, as plain code on the checked model.

#![forbid(unsafe_code)]
#![allow(unused_variables, dead_code)]

mod story;

pub use story::{Failure, Fault, Sent, Step, Stop, Story};
use veristate_model::checked::{CheckedModel, Expr, ObjectId, Value, VertexId};
use veristate_model::run::{Label, Message, Snapshot};

/// A state of the whole system. Equal states are equal values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SystemState {}

impl SystemState {
    pub fn snapshot(&self) -> Snapshot {
        todo!()
    }
    pub fn is_finished(&self, object: ObjectId) -> bool {
        todo!()
    }
    /// In the middle of a step, waiting for the result of a call.
    pub fn is_suspended(&self, object: ObjectId) -> bool {
        todo!()
    }
}

/// The pool of the object holds no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolFull;

/// An untimed model, ready to step.
#[derive(Clone, Debug)]
pub struct System<'m> {
    model: &'m CheckedModel,
}

impl<'m> System<'m> {
    pub fn new(model: &'m CheckedModel) -> Self {
        Self { model }
    }
    /// Tells steps apart that differ only in what they log.
    pub fn with_logs(self) -> Self {
        todo!()
    }
    /// Leaves out the steps of the environment.
    pub fn without_environment(self) -> Self {
        todo!()
    }
    /// Tells steps apart by what `expression` asks about them, as is done for each requirement.
    pub fn watching(self, expression: &Expr) -> Self {
        todo!()
    }
    pub fn model(&self) -> &'m CheckedModel {
        self.model
    }

    /// The ways to start, each with `Cause::Start`.
    pub fn initial_steps(&self) -> Vec<Step> {
        todo!()
    }
    /// All steps of a state, in a fixed order.
    pub fn steps(&self, state: &SystemState) -> Vec<Step> {
        todo!()
    }
    /// The steps that follow the label's schedule. `from` is `None` for `Cause::Start`.
    pub fn replay(&self, from: Option<&SystemState>, label: &Label) -> Vec<Step> {
        todo!()
    }

    /// Sorted: each result that the expression can have (several only with `?`), in a state that
    /// `last` led to.
    pub fn evaluate(
        &self,
        expression: &Expr,
        state: &SystemState,
        last: Option<&Story>,
    ) -> Vec<Result<Value, Failure>> {
        todo!()
    }
    pub fn is_active(&self, state: &SystemState, vertex: VertexId) -> bool {
        todo!()
    }
    /// Whether the object may stay as it is for ever: it has finished, or is idle.
    pub fn is_idle(&self, state: &SystemState, object: ObjectId) -> bool {
        todo!()
    }
    /// The leaf states that keep the object from being idle. A state with no step is a deadlock if any object has one.
    pub fn blocked_states(&self, state: &SystemState, object: ObjectId) -> Vec<VertexId> {
        todo!()
    }
    /// Puts an event in a pool. An object that has finished loses it.
    pub fn post(
        &self,
        state: &SystemState,
        object: ObjectId,
        message: Message,
    ) -> Result<SystemState, PoolFull> {
        todo!()
    }
}
