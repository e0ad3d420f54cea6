//! Pictures of state machines and of runs.
//!
//! A diagram gives a [`Figure`] for each of its machines, which gets a [`Layout`] and becomes a
//! [`Picture`]. A [`sequence::Run`] becomes one too. A picture is written as SVG or PNG.

#![forbid(unsafe_code)]

mod canvas;
pub mod figure;
pub mod geometry;
mod layered;
mod layout;
mod machine;
mod picture;
mod png;
pub mod sequence;
mod text;

use std::fmt;

pub use figure::{Figure, figures};
pub use layout::{Layout, Route, Shape};
pub use machine::{Mark, Marks};
pub use picture::{Picture, STYLE};
pub use png::Png;
pub use text::Text;

/// Why there is no picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    Machine,
    Tangle,
    Png,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use layout::{MOST_ARROWS, MOST_VERTICES};
        match self {
            Self::Machine => {
                write!(f, "it has more than {MOST_VERTICES} vertices or {MOST_ARROWS} arrows")
            }
            Self::Tangle => f.write_str("one of its regions has too many long arrows"),
            Self::Png => {
                write!(f, "as PNG it has more than {} million pixels", png::MOST_PIXELS / 1_000_000)
            }
        }
    }
}
