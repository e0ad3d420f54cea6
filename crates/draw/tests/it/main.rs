mod corpus;
mod machines;
mod overlaps;

use std::path::Path;

use veristate_draw::{Figure, figures};
use veristate_read::files::{Files, MemoryFiles};

fn figures_in(path: &Path, files: &dyn Files) -> Vec<Figure> {
    let project = path.parent().unwrap_or(path).to_owned();
    let document =
        veristate_read::read_path(path, files, &veristate_read::Options { project, strict: false });
    document.content.iter().flatten().flat_map(figures).collect()
}

/// The one machine of a text, in the format that `name` tells.
fn figure(name: &str, text: &str) -> Figure {
    let [figure] =
        figures_in(Path::new(name), &MemoryFiles::default().with(name, text)).try_into().unwrap();
    figure
}
