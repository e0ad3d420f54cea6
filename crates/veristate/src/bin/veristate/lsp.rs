//! `veristate lsp`.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use veristate::{Options, Verdict};

use crate::arguments::{duration, size};

#[derive(Args)]
pub struct LspArguments {
    /// The most time for the search of a file [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// The most memory for it [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// How many threads search [default: half of the cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Hold diagrams to UML, and take no readings but those on prose
    #[arg(long)]
    strict: bool,
    /// The folder that no include or import may leave [default: the git checkout]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
    /// Some editors add this. There is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(arguments: LspArguments) -> io::Result<Verdict> {
    let LspArguments { timeout, memory, threads, strict, project, .. } = arguments;
    let mut options = Options::default();
    (options.timeout, options.memory, options.threads) = (timeout, memory, threads);
    (options.strict, options.project) = (strict, project);
    match veristate::language_server(io::stdin().lock(), io::stdout(), &options) {
        Ok(()) => Ok(Verdict::Pass),
        // The protocol asks for status 1 after any other end than `shutdown` and `exit`.
        Err(error) => {
            crate::output::complain(&error.to_string());
            Ok(Verdict::Fail)
        }
    }
}
