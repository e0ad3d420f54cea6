//! `veristate monitor`.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use veristate::{Format, LogOptions, Verdict};

use crate::arguments::{Reading, TextOrJson, trimmed};
use crate::output;

#[derive(Args)]
pub struct MonitorArguments {
    /// A model, or a file with a diagram
    file: PathBuf,
    /// Events, one on a line, or JSON Lines, or CSV; `-` is standard input
    log: PathBuf,
    /// Take the fields from any text, by named groups such as (?<event>\w+)
    #[arg(long, value_name = "REGEX")]
    pattern: Option<String>,
    /// Follow each value of this field as a run of its own
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,
    /// The signals between objects that the log shows
    #[arg(long, value_name = "SIGNAL,…", value_delimiter = ',', value_parser = trimmed)]
    observe: Vec<String>,
    /// Let these pass: unhandled-event, invariant, or requirements
    #[arg(long, value_name = "ID,…", value_delimiter = ',', value_parser = trimmed)]
    allow: Vec<String>,
    /// Add a requirement, such as 'never in Jammed'; they are named cli-1, cli-2, …
    #[arg(long = "check", value_name = "REQUIREMENT")]
    requirements: Vec<String>,
    /// What a bare number counts as a time: ns, us, ms, s, min or h [default: s]
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<String>,
    /// When the system started, or `any` [default: 0 for small numbers, else any]
    #[arg(long, value_name = "TIME")]
    start: Option<String>,
    /// The most states that may explain a line [default: 100000]
    #[arg(long, value_name = "N")]
    max_states: Option<NonZeroUsize>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: MonitorArguments) -> io::Result<Verdict> {
    let MonitorArguments { file, log, pattern, by, observe, time_unit, start, .. } = arguments;
    let mut options = arguments.reading.into_options();
    (options.allow, options.requirements) = (arguments.allow, arguments.requirements);
    options.max_states = arguments.max_states;
    let mut reading = LogOptions::default();
    (reading.pattern, reading.by, reading.observe) = (pattern, by, observe);
    (reading.time_unit, reading.start, reading.name) =
        (time_unit, start, log.display().to_string());

    let as_json = arguments.format == TextOrJson::Json;
    match veristate::monitor(file, open(&log)?, &reading, &options) {
        Ok(monitoring) => {
            match monitoring.verdict {
                _ if as_json => output::print(&monitoring.to_json())?,
                Verdict::Invalid => output::print_error(&monitoring.to_string())?,
                _ => output::print(&monitoring.to_string())?,
            }
            Ok(monitoring.verdict)
        }
        Err(report) => output::refuse(&report, if as_json { Format::Json } else { Format::Text }),
    }
}

fn open(log: &Path) -> io::Result<Box<dyn Read + Send>> {
    if log == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let unreadable = |error| io::Error::other(format!("cannot read `{}`: {error}", log.display()));
    Ok(Box::new(File::open(log).map_err(unreadable)?))
}
