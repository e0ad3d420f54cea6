//! Shows models and reports: as pictures, and as a page.

mod image;
mod page;
mod sequence;
mod stage;
mod view;

pub use image::{Image, ImageFormat, Motif, draw};
pub use page::{Page, workbench};
pub use stage::Stage;
pub use view::{FileView, RunView, StepView};
