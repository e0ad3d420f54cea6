//! How large a formula may be, and how much work it gets.

use std::fmt;

pub(crate) const MAX_PROPOSITIONS: usize = 128;
pub(crate) const MAX_EVENTUALITIES: usize = 128;
pub(crate) const MAX_STATES: usize = 5_000;

/// Why a formula gets no automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    Propositions,
    Eventualities,
    States,
    Edges,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Propositions => write!(out, "it has more than {MAX_PROPOSITIONS} conditions"),
            Self::Eventualities => {
                write!(out, "it waits for more than {MAX_EVENTUALITIES} things, with `F` or `U`")
            }
            Self::States => write!(out, "its automaton has more than {MAX_STATES} states"),
            Self::Edges => out.write_str(
                "its automaton has too many edges: they double with each thing that it waits for at once",
            ),
        }
    }
}

impl std::error::Error for TooLarge {}

/// Work that may still be done, counted in edges looked at, so that results never depend on a clock.
pub(crate) struct Budget(usize);

impl Budget {
    /// When this runs out, the formula is refused.
    pub fn for_unfolding() -> Self {
        Self(50_000_000)
    }

    /// When this runs out, the automaton stays as it is.
    pub fn for_shrinking() -> Self {
        Self(20_000_000)
    }

    pub fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.0 = self.0.saturating_sub(work);
        if self.0 == 0 { Err(TooLarge::Edges) } else { Ok(()) }
    }
}
