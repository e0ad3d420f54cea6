//! The flags that several commands share, with their help, and the options that they stand for.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use veristate::{AfterError, Engine, Notation, Options};

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// Give a constant another value
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    defines: Vec<String>,
    /// Set a variation point, such as environment=patient
    #[arg(long = "option", value_name = "NAME=VALUE")]
    variations: Vec<String>,
    /// Hold a diagram to UML, and take no readings but those on prose
    #[arg(long)]
    strict: bool,
    /// Take only this diagram of a file, by its name or its position from 1
    #[arg(long, value_name = "NAME|N")]
    diagram: Option<String>,
    /// The folder that no include or import may leave [default: the git checkout]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
}

#[derive(Args)]
pub struct Checking {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    searching: Searching,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "What to check")]
struct Selection {
    /// Add a requirement, such as 'never in Jammed'; they are named cli-1, cli-2, …
    #[arg(long = "check", value_name = "REQUIREMENT")]
    requirements: Vec<String>,
    /// Decide only these checks and requirements
    #[arg(long, value_name = "ID,…", value_delimiter = ',', value_parser = trimmed)]
    only: Vec<String>,
    /// Leave out these checks and requirements, or all `warnings`
    #[arg(long, value_name = "ID,…", value_delimiter = ',', value_parser = trimmed)]
    allow: Vec<String>,
    /// Count these warnings as errors, or all `warnings`
    #[arg(long, value_name = "ID,…", value_delimiter = ',', value_parser = trimmed)]
    deny: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Searching")]
struct Searching {
    /// Stop a search at its first error
    #[arg(long, conflicts_with = "keep_going")]
    fail_fast: bool,
    /// Search to the end after an error, and not only a million states more
    #[arg(long)]
    keep_going: bool,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The most memory to use, such as 500M or 4G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// The most time for each file, such as 60s or 10min
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// Take N random runs instead, in constant memory; they never give a pass
    #[arg(long, value_name = "N")]
    random: Option<NonZeroU64>,
    /// The seed of the random runs [default: 0]
    #[arg(long, value_name = "S", requires = "random")]
    seed: Option<u64>,
    /// Search the plain state space, with no reduction
    #[arg(long)]
    no_reduce: bool,
    /// Who makes the successors of a state
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
}

#[derive(Args)]
#[command(next_help_heading = "Petri nets")]
pub struct Nets {
    /// `counted` forgets the order of the events in a pool, and gives a smaller net
    #[arg(long, value_parser = ["exact", "counted"], default_value = "exact")]
    pools: String,
    /// Write SAL from the model's Petri net
    #[arg(long, value_parser = ["pnml"])]
    via: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum EngineName {
    #[default]
    Auto,
    Reference,
    Interpreter,
    Compiled,
}

impl Reading {
    pub fn into_options(self) -> Options {
        let mut options = Options::default();
        options.defines = self.defines;
        options.variations = self.variations;
        options.strict = self.strict;
        options.diagram = self.diagram;
        options.project = self.project;
        options
    }
}

impl Nets {
    pub fn add_to(self, mut options: Options) -> Options {
        options.counted_pools = self.pools == "counted";
        options.via_net = self.via.is_some();
        options
    }
}

impl Checking {
    pub fn into_options(self) -> Options {
        let Self { selection, searching, reading } = self;
        let mut options = reading.into_options();
        options.requirements = selection.requirements;
        options.only = selection.only;
        options.allow = selection.allow;
        options.deny = selection.deny;
        options.after_error = match (searching.fail_fast, searching.keep_going) {
            (true, _) => AfterError::FailFast,
            (_, true) => AfterError::KeepGoing,
            _ => AfterError::GoOnForAWhile,
        };
        options.threads = searching.threads;
        options.memory = searching.memory;
        options.timeout = searching.timeout;
        options.random_runs = searching.random.map(u64::from);
        options.seed = searching.seed.unwrap_or_default();
        options.no_reduce = searching.no_reduce;
        options.engine = searching.engine.into();
        options
    }
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Auto => Engine::Auto,
            EngineName::Reference => Engine::Reference,
            EngineName::Interpreter => Engine::Interpreter,
            EngineName::Compiled => Engine::Compiled,
        }
    }
}

pub fn trimmed(id: &str) -> Result<String, &'static str> {
    Some(id.trim().to_owned()).filter(|id| !id.is_empty()).ok_or("an id cannot be empty")
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes.filter(|&bytes| bytes >= 1 << 20).ok_or("write a size of at least 1M, such as 500M or 4G")
}

/// A bare number counts seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.or(humantime::parse_duration(text).ok()).ok_or("write a time such as 60s or 10min")
}

/// Takes any notation. The help and the completions name those that are `offered`.
pub fn notation(offered: &[Notation]) -> impl TypedValueParser<Value = Notation> + use<> {
    let value = |it: &Notation| PossibleValue::new(it.name()).hide(!offered.contains(it));
    PossibleValuesParser::new(Notation::ALL.iter().map(value)).map(|name| {
        let found = Notation::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(&name));
        *found.expect("each possible value names a notation")
    })
}
