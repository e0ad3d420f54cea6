//! `file:` URIs and paths.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

/// `None` for any other scheme, such as that of a file that was never saved.
pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    uri.scheme().filter(|scheme| scheme.eq_lowercase("file"))?;
    let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    Some(
        match uri.authority().map(|it| it.as_str()).filter(|it| !matches!(*it, "" | "localhost")) {
            Some(host) => format!("//{host}{path}").into(),
            None if cfg!(windows) => path.trim_start_matches('/').into(),
            None => path.into_owned().into(),
        },
    )
}

pub(super) fn of(path: &Path) -> Uri {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = path.trim_start_matches(r"\\?\").replace('\\', "/");
    }
    let path = utf8_percent_encode(path.trim_start_matches('/'), ESCAPED);
    format!("file:///{path}").parse().expect("all that a path may not hold is escaped")
}
