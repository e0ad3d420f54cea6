//! The command line: parses it, calls the library, and picks the exit status.

#![forbid(unsafe_code)]

mod arguments;
mod check;
mod draw;
mod export;
mod interrupt;
mod lsp;
mod monitor;
mod output;
mod processes;
mod program;
mod progress;
mod secret;
mod serve;
mod shell;
mod simulate;
mod tests;
mod validate;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use program::{Command, Program};
use veristate::{Check, Format, Severity, Verdict};

/// Stepping by hand recurses over deeply nested states on the caller's stack.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    // A panic's message may quote a label, which must not reach the terminal raw.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|panic| _ = output::complain(&panic.to_string())));
    }
    let command = match Program::try_parse() {
        Ok(Program { command }) => command,
        // The help and the version come this way too.
        Err(answer) => {
            let is_shown = answer.print().and_then(|()| io::stdout().flush()).is_ok();
            let is_fine = is_shown && !answer.use_stderr();
            return if is_fine { Verdict::Pass } else { Verdict::Invalid }.exit_status().into();
        }
    };
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| run(command));
    let verdict = match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(verdict))) => verdict,
        // Whoever closed the pipe has not seen the verdict, so it is no pass; nor is it news to them.
        Ok(Ok(Err(error))) if error.kind() == io::ErrorKind::BrokenPipe => Verdict::Invalid,
        Ok(Ok(Err(error))) | Err(error) => output::complain(&error.to_string()),
        Ok(Err(_)) => {
            output::complain("internal error: this is a bug in veristate; please report it")
        }
    };
    ExitCode::from(verdict.exit_status())
}

fn run(command: Command) -> io::Result<Verdict> {
    match command {
        Command::Check(arguments) => check::run(arguments),
        Command::Simulate(arguments) => simulate::run(arguments),
        Command::Export(arguments) => export::run(arguments),
        Command::Validate(arguments) => validate::run(arguments),
        Command::Tests(arguments) => tests::run(arguments),
        Command::Monitor(arguments) => monitor::run(arguments),
        Command::Draw(arguments) => draw::run(arguments),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Lsp(arguments) => lsp::run(arguments),
        Command::Explain { id } => explain(id.as_deref()),
        Command::Completions { shell } => shell::completions(shell),
        Command::Man => shell::manual(),
    }
}

fn explain(id: Option<&str>) -> io::Result<Verdict> {
    let severity = |check: &Check| match check.severity {
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let line = |check: &Check| format!("{:19}{:9}{}\n", check.id, severity(check), check.summary);
    let text = match id.map(Check::named) {
        None => {
            Check::all().iter().map(line).collect::<String>()
                + "\n`veristate explain ID` says more.\n"
        }
        Some(Ok(check)) => format!("# {} ({})\n\n{}", check.id, severity(check), check.explanation),
        Some(Err(report)) => return output::refuse(&report, Format::Text),
    };
    output::print(&text).map(|()| Verdict::Pass)
}
