//! `veristate export`.

use std::io;

use veristate::{AutomatonOf, Export, Format, Verdict};

use crate::arguments::ExportArguments;
use crate::output;

pub fn run(arguments: ExportArguments) -> io::Result<Verdict> {
    let ExportArguments { file, to, ltl, requirement, scenario, output, nets, reading } = arguments;
    let options = nets.add_to(reading.into_options());
    let of = ltl.map(AutomatonOf::Formula).or(requirement.map(AutomatonOf::Requirement));
    let export = match of.or(scenario.map(AutomatonOf::Scenario)) {
        Some(of) => veristate::export_automaton(file.as_deref(), &of, to, &options),
        None => veristate::export(file.expect("only a formula needs no file"), to, &options),
    };
    let Export { text, left_out, .. } = match export {
        Ok(export) => export,
        Err(report) => return output::refuse(&report, Format::Text),
    };
    for remark in left_out {
        output::print_error(&format!("left out: {remark}\n"))?;
    }
    output::write(output.as_deref(), text.as_bytes())?;
    Ok(Verdict::Pass)
}
