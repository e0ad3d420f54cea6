//! `veristate export`.

use std::io;

use veristate::{Export, Format, Verdict};

use crate::arguments::ExportArguments;
use crate::output;

pub fn run(arguments: ExportArguments) -> io::Result<Verdict> {
    let ExportArguments { file, to, output, reading } = arguments;
    let Export { text, left_out, .. } = match veristate::export(&file, to, &reading.into_options())
    {
        Ok(export) => export,
        Err(report) => return output::refuse(&report, Format::Text),
    };
    for remark in left_out {
        output::print_error(&format!("left out: {remark}\n"))?;
    }
    output::write(output.as_deref(), text.as_bytes())?;
    Ok(Verdict::Pass)
}
