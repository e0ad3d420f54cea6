//! `veristate check`.

use std::io;

use veristate::{Format, Report, Reporter, Verdict};

use crate::arguments::CheckArguments;
use crate::output;
use crate::progress::ProgressLine;

pub fn run(arguments: CheckArguments) -> io::Result<Verdict> {
    let progress = ProgressLine::new();
    let format = arguments.format();
    let paths = arguments.paths.clone();
    let mut options = arguments.into_options();
    options.monitor = progress.monitor();
    cancel_on_interrupt(&options.monitor)?;

    let is_text = matches!(format, Format::Text | Format::VerboseText);
    let several = paths.len() > 1 || paths[0].is_dir();
    let mut reporter = Reporter::new(format);
    let mut written = Ok(());
    let summary = veristate::check_paths(&paths, &options, |report| {
        progress.clear();
        if written.is_ok() {
            written = write(&mut reporter, &report, is_text, several);
        }
        if written.is_err() {
            options.monitor.cancel();
        }
    });
    written?;
    output::print(&reporter.finish())?;
    match (several, is_text) {
        (true, true) => output::print(&format!("\n{summary}"))?,
        (true, false) => output::print_error(&summary.to_string())?,
        (false, _) => {}
    }
    Ok(summary.verdict)
}

fn write(reporter: &mut Reporter, report: &Report, is_text: bool, several: bool) -> io::Result<()> {
    let mut text = reporter.add(report);
    if !is_text {
        return output::print(&text);
    }
    // Among several files, a report of more than its closing line stands apart.
    if several && text.lines().nth(1).is_some() {
        text = format!("\n{text}\n");
    }
    if report.verdict == Verdict::Invalid {
        output::print_error(&text)
    } else {
        output::print(&text)
    }
}

/// The first Ctrl-C ends the search with the findings so far, and a second ends the program.
fn cancel_on_interrupt(monitor: &veristate::Monitor) -> io::Result<()> {
    let monitor = monitor.clone();
    let mut pressed = false;
    ctrlc::set_handler(move || {
        if std::mem::replace(&mut pressed, true) {
            std::process::exit(Verdict::Incomplete.exit_status().into());
        }
        monitor.cancel();
    })
    .map_err(io::Error::other)
}
