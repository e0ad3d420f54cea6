//! The state store, and the algorithms that explore a state space.

mod limits;
pub mod memory;
mod next;
mod pass;
mod paths;

pub use limits::{Limits, Progress, Stop};
pub use next::{
    GoalId, GoalSet, Group, GroupId, NextState, Part, PartId, Shape, States, Successors, Worker,
};
pub use pass::{AfterError, FirstPass, Raised, Witness, first_pass};
pub use paths::paths;
