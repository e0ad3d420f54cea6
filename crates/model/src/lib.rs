//! State machines as written and as checked: names, types and well-formedness.

#![forbid(unsafe_code)]

pub mod arena;
mod check;
pub mod checked;
mod diagnostic;
pub mod map;
mod operator;
pub mod run;
mod source;
mod spelling;
pub mod syntax;

pub use check::{Checked, Settings, chart, check, scenario_of_text, symbols, variations};
pub use diagnostic::{Diagnostic, Severity};
pub use source::{FileId, Location, Sources, Span};
pub use spelling::did_you_mean;
