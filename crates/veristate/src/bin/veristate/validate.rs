//! `veristate validate`.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use veristate::{Format, Notation, Verdict};

use crate::arguments::{Nets, Reading, duration, notation, size};
use crate::interrupt::cancel_on_interrupt;
use crate::output;

const EXIT_STATUS: &str = "\
Exit status:
  0  The translation is equivalent, includes the model's runs, or agrees
  1  It differs, or the diagram is ill-formed
  2  The input could not be understood, the target refuses the model, or its tool is missing
  3  No difference so far, but the comparison was cut short";

const TARGETS: &[Notation] = {
    use Notation::{Maude, Pnml, Promela, Sal, Smv, TChecker, Uppaal};
    &[Promela, Smv, Uppaal, TChecker, Pnml, Maude, Sal]
};

#[derive(Args)]
#[command(after_help = EXIT_STATUS)]
pub struct ValidateArguments {
    /// A model, or a file with a diagram
    file: PathBuf,
    /// The language of the translation
    #[arg(long, value_name = "FORMAT", value_parser = notation(TARGETS), ignore_case = true)]
    against: Notation,
    /// Judge this file, and not a fresh export
    #[arg(long, value_name = "FILE")]
    with: Option<PathBuf>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: ValidateFormat,
    /// Show every step of a run
    #[arg(short, long)]
    verbose: bool,
    /// The most memory to use, such as 500M or 4G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// The most time to take, such as 60s or 10min
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    nets: Nets,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum ValidateFormat {
    #[default]
    Text,
    Json,
}

pub fn run(arguments: ValidateArguments) -> io::Result<Verdict> {
    let format = match arguments.format {
        ValidateFormat::Text if arguments.verbose => Format::VerboseText,
        ValidateFormat::Text => Format::Text,
        ValidateFormat::Json => Format::Json,
    };
    let mut options = arguments.nets.add_to(arguments.reading.into_options());
    options.memory = arguments.memory;
    options.timeout = arguments.timeout;
    cancel_on_interrupt(&options.monitor)?;
    match veristate::validate(
        &arguments.file,
        arguments.against,
        arguments.with.as_deref(),
        &options,
    ) {
        Ok(validation) => output::print(&validation.render(format)).map(|()| validation.verdict),
        Err(report) => output::refuse(&report, format),
    }
}
