//! Readers for the model language and for diagrams.

pub mod drawing;
pub mod files;
pub mod mdj;
pub mod text;
mod uml;
pub mod xmi;

pub mod vsm;

mod document;
mod format;

pub use document::{Counts, Diagram, DiagramKind, Document, Options, Unread};
pub use format::may_hold_diagram;

/// Reads the file at `path`, and the files that it refers to.
pub fn read_path(_: &std::path::Path, _: &dyn files::Files, _: &Options) -> Document {
    todo!()
}
