//! The folder that the includes and imports of a file may not leave.

use std::path::{Path, PathBuf};

/// The checkout of a file; else the working folder, if the file lies in it; else its own folder.
pub(crate) fn project_of(file: &Path) -> PathBuf {
    let working = Path::new(".").canonicalize().ok().filter(|folder| {
        folder.parent().is_some() && file.canonicalize().is_ok_and(|it| it.starts_with(folder))
    });
    checkout_of(file).or(working).unwrap_or_else(|| file.parent().unwrap_or(file).to_owned())
}

/// The git checkout that `path` lies in.
pub(crate) fn checkout_of(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    path.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}
