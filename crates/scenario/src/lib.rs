//! Sequence diagrams as automata.

#![forbid(unsafe_code)]
