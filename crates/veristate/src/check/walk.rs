//! Finds the files of a folder that may hold a diagram.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::load::checkout_of;

/// In the order of their names, without what `.gitignore` and `.ignore` files leave out. No link is
/// followed. What cannot be listed is an error, since it may hide a diagram.
pub(super) fn files_in(
    folder: &Path,
) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> + use<> {
    let walk = WalkBuilder::new(folder)
        .hidden(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        // The user's own global rules would give each machine another set of files.
        .git_global(false)
        // Inside a checkout, this keeps out the rules of the folders above it.
        .require_git(checkout_of(folder).is_some())
        .sort_by_file_name(Ord::cmp)
        .build();
    let wanted = |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|it| it.is_file())
            && veristate_read::may_hold_diagram(entry.path())
    };
    walk.filter(move |entry| entry.as_ref().map_or(true, wanted)).map(|entry| {
        let path = entry?.into_path();
        Ok(path.strip_prefix(".").map(Path::to_owned).unwrap_or(path))
    })
}
