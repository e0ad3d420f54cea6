//! `veristate check`.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;

use veristate::{Format, Member, Options, Report, Reporter, Verdict};

use crate::arguments::{CheckArguments, Spreading};
use crate::output;
use crate::processes::{self, Children};
use crate::progress::ProgressLine;

pub fn run(arguments: CheckArguments) -> io::Result<Verdict> {
    let progress = ProgressLine::new();
    let format = arguments.format();
    let paths = arguments.paths.clone();
    let mut page = arguments.report.clone().map(|path| (path, Reporter::new(Format::Html)));
    page.iter().try_for_each(|(path, _)| output::spare(path, &paths))?;
    let spreading = arguments.spreading.clone();
    let mut options = arguments.into_options();
    let is_shared = spreading.processes.is_some() || spreading.hosts.is_some();
    if (is_shared || options.checkpoint.is_some()) && (paths.len() > 1 || paths[0].is_dir()) {
        return Ok(output::complain("a cluster or a checkpoint serves one file at a time"));
    }
    let mut children = Children::default();
    if let Some(count) = spreading.processes.and_then(|it| NonZeroUsize::new(it.into())) {
        options.share_machine(count);
        options.member = Some(processes::member(count.get(), &mut children)?);
    } else if let Spreading {
        hosts: Some(hosts), process: Some(index), secret: Some(secret), ..
    } = &spreading
    {
        match Member::from_files(hosts, *index, secret) {
            Ok(member) => options.member = Some(member),
            Err(report) => return output::refuse(&report, format),
        }
    }
    if options.member.as_ref().is_some_and(|it| !it.leads()) {
        return follow(&paths[0], &options, spreading.processes.is_some());
    }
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
        page.iter_mut().for_each(|(_, page)| drop(page.add(&report)));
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
    if let Some((path, page)) = page {
        output::write(Some(&path), page.finish().as_bytes())?;
    }
    Ok(summary.verdict)
}

/// Takes part in the first member's search. A child leaves all words, and Ctrl-C, to its parent.
fn follow(path: &Path, options: &Options, is_child: bool) -> io::Result<Verdict> {
    if is_child {
        ctrlc::set_handler(|| ()).map_err(io::Error::other)?;
        return Ok(veristate::check_file(path, options).verdict);
    }
    let report = veristate::check_file(path, options);
    let Some(cluster) = &report.search.cluster else {
        return output::refuse(&report, Format::Text);
    };
    let news = cluster.trouble.as_deref().unwrap_or("member 0 has the report");
    output::print_error(&format!("{}: {}\n", report.verdict, news.escape_debug()))
        .map(|()| report.verdict)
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
pub fn cancel_on_interrupt(monitor: &veristate::Monitor) -> io::Result<()> {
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
