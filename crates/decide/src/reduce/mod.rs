//! The reductions of the first pass. Each keeps every goal that the pass can meet.

mod order;
mod prospect;
mod race;
mod rivals;
mod stubborn;

pub(crate) use race::Race;
