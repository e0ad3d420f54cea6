//! Shows models and reports: as pictures, and as a page.

mod image;
mod page;
mod sequence;
mod stage;
mod view;

pub use image::{Image, ImageFormat, Motif, draw};
pub(crate) use page::{Page, workbench};
pub(crate) use stage::Stage;
pub(crate) use view::{FileView, RunView, StepView};
