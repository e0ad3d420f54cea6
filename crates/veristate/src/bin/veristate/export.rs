//! `veristate export`.

use std::io;
use std::path::PathBuf;

use clap::Args;
use veristate::{AutomatonOf, Export, Format, Notation, Verdict};

use crate::arguments::{Nets, Reading, notation};
use crate::output;

#[derive(Args)]
pub struct ExportArguments {
    /// A model, or a file with diagrams
    #[arg(required_unless_present = "ltl")]
    file: Option<PathBuf>,
    /// The notation to write
    #[arg(long, value_name = "FORMAT", value_parser = notation(Notation::ALL), ignore_case = true)]
    to: Notation,
    /// Write the automaton of the runs on which this formula holds
    #[arg(long, value_name = "FORMULA", group = "automaton")]
    ltl: Option<String>,
    /// Write the automaton of the runs that break this requirement
    #[arg(long, value_name = "NAME", group = "automaton")]
    requirement: Option<String>,
    /// Write the automaton of the traces of this sequence diagram
    #[arg(long, value_name = "NAME", group = "automaton")]
    scenario: Option<String>,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    nets: Nets,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: ExportArguments) -> io::Result<Verdict> {
    let ExportArguments { file, to, ltl, requirement, scenario, output, nets, reading } = arguments;
    let options = nets.add_to(reading.into_options());
    let of = ltl.map(AutomatonOf::Formula).or(requirement.map(AutomatonOf::Requirement));
    let export = match of.or(scenario.map(AutomatonOf::Scenario)) {
        Some(of) => veristate::export_automaton(file.as_deref(), &of, to, &options),
        None => {
            veristate::export(file.as_ref().expect("only a formula needs no file"), to, &options)
        }
    };
    let Export { text, left_out, .. } = match export {
        Ok(export) => export,
        Err(report) => return output::refuse(&report, Format::Text),
    };
    for remark in left_out {
        output::print_error(&format!("left out: {remark}\n"))?;
    }
    output::write(output.as_deref(), text.as_bytes(), file.as_slice())?;
    Ok(Verdict::Pass)
}
