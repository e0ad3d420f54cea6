//! Standard output and standard error. Colour is kept only on a terminal.

use std::io::{self, Write};

use veristate::{Format, Report, Reporter, Verdict};

pub fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Text that is data, and goes out byte for byte.
pub fn print_exactly(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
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
    let escaped: String = message.chars().flat_map(char::escape_debug).collect();
    let _ = print_error(&format!("error: {escaped}\n"));
    Verdict::Invalid
}
