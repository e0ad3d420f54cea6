//! The reference semantics, held to small models and to the conformance suites.

mod activities;
mod calls;
mod checks;
mod conformance;
mod dispatch;
mod harness;
mod pseudostates;
mod regions;
mod replay;
mod search;
mod time;
