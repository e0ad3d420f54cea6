//! Random models, on which the engines are held to each other.

#![forbid(unsafe_code)]

mod draft;
mod generate;

pub use draft::Draft;
pub use generate::draft;
