//! `veristate serve`.

use std::io;
use std::path::PathBuf;

use clap::Args;
use veristate::{Verdict, Workbench};

use crate::arguments::Checking;
use crate::{output, secret};

#[derive(Args)]
pub struct ServeArguments {
    /// A model, or a file with diagrams
    file: PathBuf,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    checking: Checking,
}

pub fn run(ServeArguments { file, port, checking }: ServeArguments) -> io::Result<Verdict> {
    let workbench =
        Workbench::open(&file, &checking.into_options(), port.unwrap_or(0), &secret::fresh()?)?;
    output::print(&format!("{}\n", workbench.url()))?;
    output::print_error("Open this address in a browser. Ctrl-C ends the server.\n")?;
    workbench.run().map(|()| Verdict::Pass)
}
