//! `veristate completions` and `veristate man`: what a shell needs, made from the flags themselves.

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use veristate::Verdict;

use crate::output;
use crate::program::{EXIT_STATUS, Program};

pub fn completions(shell: Shell) -> io::Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Program::command(), "veristate", &mut script);
    output::print_exactly(&script).map(|()| Verdict::Pass)
}

/// One page, with a section for each command.
pub fn manual() -> io::Result<Verdict> {
    let mut program = Program::command().disable_help_subcommand(true);
    program.build();
    let whole = Man::new(program.clone());
    let mut page = Vec::new();
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    for command in program.get_subcommands() {
        let (part, mut sections) = (Man::new(command.clone()), Vec::new());
        part.render_synopsis_section(&mut sections)?;
        part.render_description_section(&mut sections)?;
        part.render_options_section(&mut sections)?;
        let subsections = String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ");
        page.extend(format!(".SH \"veristate {}\"\n{subsections}", command.get_name()).bytes());
    }
    let (_heading, statuses) = EXIT_STATUS.split_once('\n').unwrap_or_default();
    page.extend(format!(".SH \"EXIT STATUS\"\n.nf\n{statuses}\n.fi\n").bytes());
    output::print_exactly(&page).map(|()| Verdict::Pass)
}
