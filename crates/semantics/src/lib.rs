//! What a model means: docs/semantics.md as plain code on the checked model.
//!
//! This is the specification that runs. It shares no stepping code with the compiled path, so
//! that each can judge the other, and wherever it can be clear or fast it is clear.
//!
//! A [`System`] gives the [`Step`]s of a [`SystemState`]. A step opens by dispatching something
//! (`dispatch`), which selects transitions (`path`, `conflict`). These run as branches (`branch`),
//! one action at a time (`action`). `schedule` lets the branches interleave in every way, or in the
//! one way that a label says (`replay`), and `outcome` makes steps of what it finds. Between steps,
//! time may pass (`time`) until a timer expires (`timer`, `delay`).

#![forbid(unsafe_code)]

mod action;
mod activity;
mod behavior;
mod branch;
mod chooser;
mod communication;
mod completion;
mod conflict;
mod delay;
mod dispatch;
mod end;
mod evaluate;
mod execution;
mod history;
mod nesting;
mod outcome;
mod path;
mod replay;
mod rest;
mod schedule;
mod state;
mod story;
mod system;
mod time;
mod timer;
mod untaken;

pub use state::SystemState;
pub use story::{Failure, Fault, Sent, Step, Stop, Story};
pub use system::{PoolFull, System};
pub use untaken::Untaken;
