//! The flags, with their help, and the options that they stand for.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use veristate::{AfterError, Engine, Format, Notation, Options};

use crate::lsp::LspArguments;
use crate::monitor::MonitorArguments;
use crate::simulate::Cues;
use crate::tests::TestsArguments;
use crate::validate::ValidateArguments;

pub const EXIT_STATUS: &str = "\
Exit status:
  0  The search was complete and found no error
  1  An error: a violated check, or an ill-formed diagram
  2  The input or the call could not be understood
  3  No error so far, but something is undecided";

/// A model checker for UML state machines: PlantUML, Mermaid, XMI, StarUML and .vsm
#[derive(Parser)]
#[command(name = "veristate", version, after_help = EXIT_STATUS)]
pub struct Program {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check well-formedness, the built-in checks and the model's requirements
    #[command(after_help = EXIT_STATUS)]
    Check(CheckArguments),
    /// Step through a model by hand, run it unattended, or replay a saved trace
    Simulate(SimulateArguments),
    /// Write a model in another notation
    Export(ExportArguments),
    /// Check that a translation keeps the behaviour of its model
    Validate(ValidateArguments),
    /// Write tests that cover a model, to hold an implementation to it
    Tests(TestsArguments),
    /// Hold a log of the real system against a model
    Monitor(MonitorArguments),
    /// Draw the machines of a file, a run or a finding, as SVG or PNG
    Draw(crate::draw::DrawArguments),
    /// Open a workbench in the browser, which checks the file on every save
    Serve(crate::serve::ServeArguments),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp(LspArguments),
    /// Say what a check means, with the smallest model that breaks it and the usual cures
    Explain {
        /// A check, such as `deadlock`; without one, all are listed
        id: Option<String>,
    },
    /// Print the script with which a shell completes commands and flags
    Completions {
        #[arg(value_enum, ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the manual page, for `man -l -` or a folder man1
    Man,
}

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
pub struct CheckArguments {
    /// Files, or folders to look through
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
    /// Show every finding, every step of a run, and every assumption
    #[arg(short, long)]
    verbose: bool,
    /// Also write the report as one page, with pictures and runs to step through
    #[arg(long, value_name = "OUT.html")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    pub spreading: Spreading,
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

#[derive(Args, Clone)]
#[command(next_help_heading = "Long searches")]
pub struct Spreading {
    /// Share the search among N processes on this machine
    #[arg(long, value_name = "N", conflicts_with = "hosts", value_parser = clap::value_parser!(u8).range(1..=64))]
    pub processes: Option<u8>,
    /// Be a member of the cluster in this file, which has one HOST:PORT on each line
    #[arg(long, value_name = "FILE", requires_all = ["process", "secret"])]
    pub hosts: Option<PathBuf>,
    /// This member's position among the hosts, from 0; the first prints the report
    #[arg(long, value_name = "I", requires = "hosts")]
    pub process: Option<usize>,
    /// The file with the secret that all members hold
    #[arg(long, value_name = "FILE", requires = "hosts")]
    pub secret: Option<PathBuf>,
    /// Save the search in this folder now and then, and go on from what is there
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// The least time between two saves [default: ten times what the last one took]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "checkpoint")]
    checkpoint_every: Option<Duration>,
}

#[derive(Args)]
pub struct SimulateArguments {
    /// A model, or a file with a diagram
    pub file: PathBuf,
    #[command(flatten)]
    pub cues: Cues,
    /// Follow every possible run, and list each distinct outcome once
    #[arg(long)]
    pub all: bool,
    /// Show the value of an expression at each step
    #[arg(long, value_name = "EXPR")]
    pub watch: Vec<String>,
    /// Take the steps of a trace that `check --format json` saved
    #[arg(long, value_name = "REPORT.json", conflicts_with_all = ["send", "wait", "all", "engine"])]
    pub replay: Option<PathBuf>,
    /// The id or subject of the result to replay [default: the first error]
    #[arg(long, value_name = "ID", requires = "replay")]
    pub result: Option<String>,
    /// Who makes the successors of a state in an unattended run
    #[arg(long, value_enum, default_value_t)]
    pub engine: EngineName,
    /// How to write the outcomes
    #[arg(long, value_enum, default_value_t)]
    pub format: SimulateFormat,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct ExportArguments {
    /// A model, or a file with diagrams
    #[arg(required_unless_present = "ltl")]
    pub file: Option<PathBuf>,
    /// vsm, plantuml, mermaid, promela, smv, uppaal, tchecker, pnml, maude, sal, hoa or never-claim
    #[arg(long, value_name = "FORMAT", value_parser = notation)]
    pub to: Notation,
    /// Write the automaton of the runs on which this formula holds
    #[arg(long, value_name = "FORMULA", group = "automaton")]
    pub ltl: Option<String>,
    /// Write the automaton of the runs that break this requirement
    #[arg(long, value_name = "NAME", group = "automaton")]
    pub requirement: Option<String>,
    /// Write the automaton of the traces of this sequence diagram
    #[arg(long, value_name = "NAME", group = "automaton")]
    pub scenario: Option<String>,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub nets: Nets,
    #[command(flatten)]
    pub reading: Reading,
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

#[derive(Clone, Copy, Default, ValueEnum)]
enum CheckFormat {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum SimulateFormat {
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

impl CheckArguments {
    pub fn format(&self) -> Format {
        match self.format {
            CheckFormat::Text if self.verbose => Format::VerboseText,
            CheckFormat::Text => Format::Text,
            CheckFormat::Json => Format::Json,
            CheckFormat::Sarif => Format::Sarif,
            CheckFormat::Junit => Format::Junit,
        }
    }

    pub fn into_options(self) -> Options {
        let mut options = self.checking.into_options();
        options.checkpoint = self.spreading.checkpoint;
        options.checkpoint_every = self.spreading.checkpoint_every;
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

pub fn notation(name: &str) -> Result<Notation, String> {
    let found = Notation::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(name));
    let names: Vec<_> = Notation::ALL.iter().map(|it| it.name()).collect();
    found.copied().ok_or_else(|| format!("veristate writes {}", names.join(", ")))
}
