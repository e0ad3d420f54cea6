//! The first pass on many machines.

#![forbid(unsafe_code)]
