//! `veristate tests`.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use veristate::{Cover, Format, SuiteFormat, Verdict};

use crate::arguments::Reading;
use crate::output;

#[derive(Args)]
pub struct TestsArguments {
    /// A model, or a file with a diagram
    file: PathBuf,
    /// What the tests are to cover; pairs are two transitions in a row
    #[arg(long, value_enum, default_value_t)]
    cover: CoverName,
    /// How to write the tests
    #[arg(long, value_enum, default_value_t)]
    format: FormatName,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The most states to look at [default: 100000]
    #[arg(long, value_name = "N")]
    max_states: Option<NonZeroUsize>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum CoverName {
    States,
    #[default]
    Transitions,
    Pairs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum FormatName {
    #[default]
    Text,
    Json,
    Gherkin,
    Pytest,
    Rust,
    Gtest,
}

pub fn run(arguments: TestsArguments) -> io::Result<Verdict> {
    let cover = match arguments.cover {
        CoverName::States => Cover::States,
        CoverName::Transitions => Cover::Transitions,
        CoverName::Pairs => Cover::Pairs,
    };
    let format = match arguments.format {
        FormatName::Text => SuiteFormat::Text,
        FormatName::Json => SuiteFormat::Json,
        FormatName::Gherkin => SuiteFormat::Gherkin,
        FormatName::Pytest => SuiteFormat::Pytest,
        FormatName::Rust => SuiteFormat::Rust,
        FormatName::Gtest => SuiteFormat::GoogleTest,
    };
    let mut options = arguments.reading.into_options();
    options.max_states = arguments.max_states;
    let suite = match veristate::tests(&arguments.file, cover, &options) {
        Ok(suite) => suite,
        Err(report) if format == SuiteFormat::Json => return output::refuse(&report, Format::Json),
        Err(report) => return output::refuse(&report, Format::Text),
    };
    // Nobody reads generated code, so what it lacks is said here too.
    if arguments.output.is_some() || !matches!(format, SuiteFormat::Text | SuiteFormat::Json) {
        for remark in suite.left_out.iter().chain(suite.uncovered.iter().map(|it| &it.remark)) {
            output::print_error(&format!("warning: {remark}\n"))?;
        }
    }
    output::write(arguments.output.as_deref(), suite.write(format).as_bytes(), &[arguments.file])?;
    Ok(suite.verdict)
}
