//! Readers for the model language and for diagrams.
//!
//! [`read_path`] is the way in. A reader of a diagram format gives [`drawing`]s, which say what is
//! in the picture; `sketch` reads those as their author meant them, and gives the same syntax tree
//! that [`vsm`] parses. Files are touched only through [`files`].

#![forbid(unsafe_code)]

mod contents;
mod document;
pub mod drawing;
mod entry;
pub mod files;
mod format;
mod import;
pub mod mdj;
mod model_file;
mod sketch;
pub mod text;
mod uml;
pub mod vsm;
pub mod xmi;

pub use document::{Counts, Diagram, DiagramKind, Document, Options, Unread};
pub use entry::read_path;
pub use format::may_hold_diagram;
pub use model_file::{Draft, read_draft};
