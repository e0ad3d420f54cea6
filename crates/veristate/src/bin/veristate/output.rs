//! Standard output, standard error and files. Colour is kept only on a terminal.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use veristate::{Format, Report, Reporter, Verdict};

pub fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Data, which goes out byte for byte.
pub fn print_exactly(data: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(data.as_ref())?;
    out.flush()
}

/// Data, which goes to a file that is none of the `inputs`, or with none or `-` to standard output.
pub fn write(path: Option<&Path>, bytes: &[u8], inputs: &[PathBuf]) -> io::Result<()> {
    let Some(path) = path.filter(|&path| path != "-") else { return print_exactly(bytes) };
    spare(path, inputs)?;
    save(path, bytes)
        .map_err(|error| io::Error::other(format!("cannot write `{}`: {error}", path.display())))
}

/// Refuses to write over a file that is being read.
pub fn spare(output: &Path, inputs: &[PathBuf]) -> io::Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|it| it == target)) {
        return Err(io::Error::other(format!(
            "`{}` is the input, and is not written over",
            output.display()
        )));
    }
    Ok(())
}

/// A file has its old content or the whole of the new, whatever happens on the way.
fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // To replace a device or a pipe would destroy it.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, bytes);
    }
    let mut file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.commit()
}

pub fn print_error(text: &str) -> io::Result<()> {
    anstream::stderr().lock().write_all(text.as_bytes())
}

/// Tells why a command cannot do its work: scripts on standard output, and people on standard error.
pub fn refuse(report: &Report, format: Format) -> io::Result<Verdict> {
    let text = Reporter::new(format).add(report);
    if format == Format::Json { print(&text) } else { print_error(&text) }.map(|()| report.verdict)
}

/// The last resort, where a failure to say it has nowhere to go.
pub fn complain(message: &str) -> Verdict {
    let _ = print_error(&format!("error: {}\n", harmless(message)));
    Verdict::Invalid
}

/// `text` with an escape for each character that could steer a terminal.
pub fn harmless(text: &str) -> String {
    let shown = |character: char| match character {
        ' '..='~' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}
