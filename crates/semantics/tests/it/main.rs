//! The reference semantics, held to small models and to the conformance suites.

mod conformance;
mod harness;
mod search;
