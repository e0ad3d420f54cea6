//! Step programs: a model's meaning, compiled.
//!
//! A system is a list of slots and a list of rules over them ([`program`]). An [`Executor`] runs one
//! rule, and a [`Stepper`] puts rules together into whole steps.

#![forbid(unsafe_code)]

mod code;
pub mod commands;
mod cycles;
mod dead;
mod effects;
mod execute;
mod footprint;
mod interpret;
mod layout;
mod lower;
pub mod program;
mod record;
mod schedule;
mod sharing;
mod step;
mod symmetry;
mod text;
mod tidy;
mod time;
mod values;

pub use dead::DeadSlots;
pub use effects::{Effects, StepKind};
pub use execute::{End, Executor, Odometer, Path};
pub use footprint::{Footprint, Run};
pub use interpret::{Access, Interpreter};
pub use layout::{Bits, Layout, Part, Position};
pub use lower::{Settings, lower, lower_for_commands};
pub use program::*;
pub use schedule::{Abandoned, Patience};
pub use step::{Step, Stepper};
pub use symmetry::{Renaming, Swap, symmetric_classes};
pub use time::{Bound, Clock, ClockChange, ClockId, Timer, TimerId};
