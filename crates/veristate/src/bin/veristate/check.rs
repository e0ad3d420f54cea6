//! `veristate check`.

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use veristate::{Format, Member, Options, Report, Reporter, Verdict};

use crate::arguments::{Checking, duration};
use crate::interrupt::cancel_on_interrupt;
use crate::output;
use crate::processes::{self, Children};
use crate::progress::ProgressLine;

#[derive(Args)]
pub struct CheckArguments {
    /// Files, or folders to look through
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
    /// Show every finding, every step of a run, and every assumption
    #[arg(short, long)]
    verbose: bool,
    /// Also write the report as one page, with pictures and runs to step through
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    spreading: Spreading,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Long searches")]
struct Spreading {
    /// Share the search among N processes on this machine
    #[arg(long, value_name = "N", conflicts_with = "hosts", value_parser = clap::value_parser!(u8).range(1..=64))]
    processes: Option<u8>,
    /// Be a member of the cluster in this file, which has one HOST:PORT on each line
    #[arg(long, value_name = "FILE", requires_all = ["process", "secret"])]
    hosts: Option<PathBuf>,
    /// This member's position among the hosts, from 0; the first prints the report
    #[arg(long, value_name = "I", requires = "hosts")]
    process: Option<usize>,
    /// The file with the secret that all members hold
    #[arg(long, value_name = "FILE", requires = "hosts")]
    secret: Option<PathBuf>,
    /// Save the search in this folder now and then, and go on from what is there
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// The least time between two saves [default: ten times what the last one took]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "checkpoint")]
    checkpoint_every: Option<Duration>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum CheckFormat {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
}

impl CheckArguments {
    fn format(&self) -> Format {
        match self.format {
            CheckFormat::Text if self.verbose => Format::VerboseText,
            CheckFormat::Text => Format::Text,
            CheckFormat::Json => Format::Json,
            CheckFormat::Sarif => Format::Sarif,
            CheckFormat::Junit => Format::Junit,
        }
    }

    fn into_options(self) -> Options {
        let mut options = self.checking.into_options();
        options.checkpoint = self.spreading.checkpoint;
        options.checkpoint_every = self.spreading.checkpoint_every;
        options
    }
}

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
    let (mut written, mut read) = (Ok(()), Vec::new());
    let summary = veristate::check_paths(&paths, &options, |report| {
        progress.clear();
        read.push(PathBuf::from(&report.file));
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
        output::write(Some(&path), page.finish().as_bytes(), &read)?;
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
    output::print_error(&format!("{}: {}\n", report.verdict, output::harmless(news)))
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
