//! From a path to the diagrams in its file.

use std::path::Path;

use crate::contents::{Contents, Elements, contents, element_ids};
use crate::document::{Document, Options, Unread};
use crate::files::{Files, Loader};
use crate::{model_file, sketch};

/// Reads the file at `path`, and the files that it refers to.
pub fn read_path(path: &Path, files: &dyn Files, options: &Options) -> Document {
    let mut loader = Loader::new(files, &options.project);
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let read = loader.open(path).map_err(Unread::Refused).and_then(|opened| {
        Ok(match contents(&mut loader, &opened)? {
            Contents::Model(file) => {
                model_file::read(&mut loader, &opened, file, &name, options.strict)
            }
            Contents::Drawings(drawings) => {
                (sketch::read(&drawings, &name, options.strict), element_ids(&drawings))
            }
        })
    });
    let (content, elements) = match read {
        Ok((diagrams, elements)) => (Ok(diagrams), elements),
        Err(unread) => (Err(unread), Elements::new()),
    };
    Document { sources: loader.sources, content, elements }
}
