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
    let mut printer = Printer { reporter: Reporter::new(format), is_text, last_was_long: None };
    let mut written = Ok(());
    let summary = veristate::check_paths(&paths, &options, |report| {
        progress.clear();
        if written.is_ok() {
            written = printer.print(&report);
        }
        if written.is_err() {
            options.monitor.cancel();
        }
    });
    written?;
    output::print(&printer.reporter.finish())?;
    match (paths.len() > 1 || paths[0].is_dir(), is_text) {
        (true, true) => output::print(&format!("\n{summary}"))?,
        (true, false) => output::print_error(&summary.to_string())?,
        (false, _) => {}
    }
    Ok(summary.verdict)
}

struct Printer {
    reporter: Reporter,
    is_text: bool,
    last_was_long: Option<bool>,
}

impl Printer {
    fn print(&mut self, report: &Report) -> io::Result<()> {
        let mut text = self.reporter.add(report);
        if !self.is_text {
            return output::print(&text);
        }
        // A report of more than its closing line stands apart from its neighbours.
        let is_long = text.lines().nth(1).is_some();
        if self.last_was_long.replace(is_long).is_some_and(|was_long| was_long || is_long) {
            text.insert(0, '\n');
        }
        if report.verdict == Verdict::Invalid {
            output::print_error(&text)
        } else {
            output::print(&text)
        }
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
