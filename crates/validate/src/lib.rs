//! Reads translations back, and holds them to the reference semantics.

#![forbid(unsafe_code)]
