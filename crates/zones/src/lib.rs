//! Difference bound matrices, and the search of timed state spaces.
//!
//! A *location* is a packed state of a [`TimedSystem`], and says which clocks run. A *zone* is a set
//! of values for those clocks, given by a bound on each clock and on the difference of each two
//! (`matrix`). Every bound includes its end, so whatever can happen can happen at whole-number times.
//! What is kept of a zone is its *outline*, which leaves out all that no guard can tell (`outline`).
//!
//! [`explore`] finds all that is reachable, and drops each zone that another includes. That invents
//! cycles, so questions about them go to a [`ZoneGraph`]. A [`Timetable`] gives a run its times.

#![forbid(unsafe_code)]

mod antichain;
mod constraints;
mod exploration;
mod graph;
mod level;
mod linger;
mod locations;
mod matrix;
mod numbering;
mod outline;
mod pass;
mod system;
mod timetable;

pub use exploration::{Exploration, Hop, Path};
pub use graph::ZoneGraph;
pub use numbering::Numbering;
pub use pass::explore;
pub use system::*;
pub use timetable::{Lasso, Stage, Timetable};
