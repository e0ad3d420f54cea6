//! The commands, with their help. Each has its own flags in its own module.

use clap::{Parser, Subcommand};

use crate::check::CheckArguments;
use crate::draw::DrawArguments;
use crate::export::ExportArguments;
use crate::lsp::LspArguments;
use crate::monitor::MonitorArguments;
use crate::serve::ServeArguments;
use crate::simulate::SimulateArguments;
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
    Draw(DrawArguments),
    /// Open a workbench in the browser, which checks the file on every save
    Serve(ServeArguments),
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
