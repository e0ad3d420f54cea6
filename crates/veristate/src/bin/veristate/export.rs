//! `veristate export`.

use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use veristate::{Export, Format, Verdict};

use crate::arguments::ExportArguments;
use crate::output;

pub fn run(arguments: ExportArguments) -> io::Result<Verdict> {
    let ExportArguments { file, to, output, reading } = arguments;
    let Export { text, left_out, .. } = match veristate::export(&file, to, &reading.into_options())
    {
        Ok(export) => export,
        Err(report) => return output::refuse(&report, Format::Text),
    };
    for remark in left_out {
        output::print_error(&format!("left out: {remark}\n"))?;
    }
    match output.filter(|path| path != Path::new("-")) {
        Some(path) => save(&path, &text).map_err(|error| {
            io::Error::other(format!("cannot write `{}`: {error}", path.display()))
        })?,
        None => output::print_exactly(&text)?,
    }
    Ok(Verdict::Pass)
}

/// A file has its old content or the whole of the new, whatever happens on the way.
fn save(path: &Path, text: &str) -> io::Result<()> {
    // To replace a device or a pipe would destroy it.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, text);
    }
    let mut file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.commit()
}
