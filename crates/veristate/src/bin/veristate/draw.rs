//! `veristate draw`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use veristate::{Format, Image, ImageFormat, Motif, Verdict};

use crate::arguments::Checking;
use crate::output;

#[derive(Args)]
pub struct DrawArguments {
    /// A model, or a file with diagrams
    file: PathBuf,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// [default: what the extension of OUT tells, else svg]
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Option<FormatName>,
    /// Draw only the machine of this name
    #[arg(long, value_name = "NAME", group = "motif")]
    machine: Option<String>,
    /// Check the file, and draw the run of a result as a sequence diagram [default: the first error]
    #[arg(long, value_name = "ID", group = "motif")]
    trace: Option<Option<String>>,
    /// Check the file, and draw a finding on the machines, beside its run [default: the first error]
    #[arg(long, value_name = "ID", group = "motif")]
    finding: Option<Option<String>>,
    #[command(flatten)]
    checking: Checking,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FormatName {
    Svg,
    Png,
    #[value(alias = "puml")]
    Plantuml,
    #[value(alias = "mmd")]
    Mermaid,
}

pub fn run(arguments: DrawArguments) -> io::Result<Verdict> {
    let DrawArguments { file, output, to, machine, trace, finding, checking } = arguments;
    let format = match to.map_or_else(|| format_of(output.as_deref()), Ok)? {
        FormatName::Png if output.is_none() && io::stdout().is_terminal() => {
            return Err(io::Error::other("a PNG is not written to a terminal; add `-o OUT.png`"));
        }
        FormatName::Svg => ImageFormat::Svg,
        FormatName::Png => ImageFormat::Png,
        FormatName::Plantuml => ImageFormat::PlantUml,
        FormatName::Mermaid => ImageFormat::Mermaid,
    };
    let motif =
        trace.map(Motif::Trace).or(finding.map(Motif::Finding)).unwrap_or(Motif::Machines(machine));
    match veristate::draw(&file, &motif, format, &checking.into_options()) {
        Ok(Image { bytes, left_out, .. }) => {
            for remark in left_out {
                output::print_error(&format!("left out: {remark}\n"))?;
            }
            output::write(output.as_deref(), &bytes, &[file]).map(|()| Verdict::Pass)
        }
        Err(report) => output::refuse(&report, Format::Text),
    }
}

fn format_of(output: Option<&Path>) -> io::Result<FormatName> {
    let Some(extension) = output.and_then(Path::extension) else { return Ok(FormatName::Svg) };
    FormatName::from_str(&extension.to_string_lossy(), true).map_err(|_| {
        let extension = extension.display();
        io::Error::other(format!(
            "`.{extension}` is not drawn; write .svg, .png, .puml or .mmd, or give `--to`"
        ))
    })
}
