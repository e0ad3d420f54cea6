//! State machines as written and as checked: names, types and well-formedness.

#![forbid(unsafe_code)]

pub mod arena;
pub mod checked;
mod diagnostic;
pub mod run;
mod source;

pub use diagnostic::{Diagnostic, Severity};
pub use source::{FileId, Location, Sources, Span};
