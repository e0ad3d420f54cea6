//! Difference bound matrices, and the search of timed state spaces.

#![forbid(unsafe_code)]
