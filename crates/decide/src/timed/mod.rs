//! What needs time: the requirements with a bound, `timelock`, and the times of runs. Questions
//! about cycles go to the untimed passes, on [`Zoned`](crate::engine::Zoned).

mod bounded;
mod branching;
mod certain;
mod finer;
mod timelock;
mod times;
mod watched;
mod watcher;

pub(crate) use bounded::decide_bounded;
pub(crate) use branching::needs_clock_values;
pub(crate) use certain::surely_reaches;
pub(crate) use timelock::timelocks;
pub(crate) use times::{add_times, give_times};
