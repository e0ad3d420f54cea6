//! From a model to the real system: tests that cover the model, and logs held against it.
//!
//! Both ask what the model can do between two things that are seen from outside. `graph` remembers
//! the steps that `semantics` gives, `zone` says how old the timers may be, and `closure` follows the
//! hidden steps. [`suite`] plans tests on these, and [`monitor`] explains what `log` reads.

#![forbid(unsafe_code)]

mod closure;
mod drawn;
mod graph;
mod log;
pub mod monitor;
mod obligation;
mod requirement;
pub mod suite;
mod zone;

/// More ways than the limit allows would have to be followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;
