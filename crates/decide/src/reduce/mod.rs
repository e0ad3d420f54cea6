//! The reductions of the first pass. Each keeps every goal that the pass can meet.

mod dead;
mod merge;
mod order;
mod prospect;
mod race;
mod rivals;
mod stubborn;
mod symmetry;
mod timed;

pub(crate) use merge::Merger;
pub(crate) use race::Race;
pub(crate) use timed::MergedSystem;
