//! Shortest paths to states that the first pass met.

use crate::{Limits, NextState, States, Stop, Witness};

/// For each witness, the states from an initial one up to and with its own.
pub fn paths(
    _space: &dyn NextState,
    _limits: &Limits,
    _to: &[&Witness],
) -> Result<Vec<States>, Stop> {
    unimplemented!()
}
