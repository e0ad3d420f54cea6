//! The sizes past which a model is refused. docs/language.md states them.

use crate::checked::Value;

/// Scalars in one array, rounds of one loop, and requirements in one family.
pub const MAX_LENGTH: usize = 65_536;

pub const MAX_OBJECTS: usize = 4_096;

pub const MAX_QUEUE: usize = 1_024;

/// Values that one `any` may stand for.
pub const MAX_CHOICES: u128 = 65_536;

/// The ends of a range lie between this and its negation.
pub const MAX_MAGNITUDE: Value = u32::MAX as Value;

/// Vertices and transitions of one machine, with its submachines expanded.
pub const MAX_CHART: usize = 200_000;

/// Vertices, transitions, variables, statements and operations in all, after elaboration.
pub const MAX_SIZE: usize = 1_000_000;

/// Nesting of statements and expressions, through the functions and constants that they use.
pub const MAX_DEPTH: usize = 150;

/// Arrays within arrays.
pub const MAX_DIMENSIONS: usize = 8;
