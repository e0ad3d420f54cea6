//! Pictures of state machines and of runs.

#![forbid(unsafe_code)]
