//! `veristate validate`.

use std::io;

use veristate::Verdict;

use crate::arguments::ValidateArguments;
use crate::check::cancel_on_interrupt;
use crate::output;

pub fn run(arguments: ValidateArguments) -> io::Result<Verdict> {
    let format = arguments.format();
    let (file, against, with) = (arguments.file.clone(), arguments.against, arguments.with.clone());
    let options = arguments.into_options();
    cancel_on_interrupt(&options.monitor)?;
    match veristate::validate(&file, against, with.as_deref(), &options) {
        Ok(validation) => output::print(&validation.render(format)).map(|()| validation.verdict),
        Err(report) => output::refuse(&report, format),
    }
}
