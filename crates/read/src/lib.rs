//! Readers for the model language and for diagrams.

pub mod drawing;
pub mod files;

pub mod vsm;
