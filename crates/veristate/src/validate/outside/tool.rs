//! Runs an outside tool in a folder of its own, within the limits of the options.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::validate::{Case, cut_short};
use crate::{Remark, Report};

/// How often a tool is asked whether it has ended.
const PATIENCE: Duration = Duration::from_millis(10);
/// How many of a tool's lines a message quotes, and how much of each.
const QUOTED: (usize, usize) = (4, 200);

pub(crate) struct Tool {
    pub name: &'static str,
    /// The variable of the environment that can give its path.
    pub variable: &'static str,
    /// What to run without that.
    pub program: &'static str,
    /// How to install it.
    pub cure: &'static str,
}

/// Why a tool has no answer.
pub(crate) enum Halt {
    Missing(Box<Report>),
    Refused(Box<Report>),
    Stopped(Remark),
}

/// It is removed when it is dropped.
pub(crate) struct Folder<'a> {
    pub case: &'a Case<'a>,
    folder: TempDir,
}

pub(crate) struct Output {
    pub is_success: bool,
    /// Standard output and standard error.
    pub text: String,
}

impl<'a> Folder<'a> {
    pub(crate) fn new(case: &'a Case<'a>) -> Result<Self, Halt> {
        let folder = TempDir::with_prefix("veristate-").map_err(|error| no_room(case, &error))?;
        Ok(Self { case, folder })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> Result<(), Halt> {
        fs::write(self.path(name), text).map_err(|error| no_room(self.case, &error))
    }

    pub(crate) fn run(&self, tool: &Tool, arguments: &[&str]) -> Result<Output, Halt> {
        let given = std::env::var_os(tool.variable).filter(|it| !it.is_empty());
        let program = given.unwrap_or_else(|| tool.program.into());
        // The tool starts in another folder.
        let program: OsString = match Path::new(&program).components().count() {
            1 => program,
            _ => std::path::absolute(&program).map_or(program, Into::into),
        };
        self.run_program(Path::new(&program), arguments)?
            .map_err(|error| self.missing(tool, &error.to_string()))
    }

    /// The inner error says that the program could not be started.
    pub(crate) fn run_program(
        &self,
        program: &Path,
        arguments: &[&str],
    ) -> Result<io::Result<Output>, Halt> {
        let failed = |error: io::Error| no_room(self.case, &error);
        let log = File::create(self.path("output.txt")).map_err(failed)?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path());
        // Maude takes `PWD` at its word.
        command.envs(["PWD", "TMPDIR"].map(|name| (name, self.folder.path())));
        command.stdin(Stdio::null()).stdout(log.try_clone().map_err(failed)?).stderr(log);
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) => return Ok(Err(error)),
        };
        let status = loop {
            let status = child.try_wait().map_err(failed)?;
            if let Err(stop) = self.case.limits.check_time() {
                _ = child.kill().and_then(|()| child.wait());
                return Err(Halt::Stopped(cut_short(stop)));
            }
            match status {
                Some(status) => break status,
                None => std::thread::sleep(PATIENCE),
            }
        };
        if status.code().is_none() {
            let name = program.file_name().unwrap_or_default().to_string_lossy();
            let remark = Remark::new(format!("`{name}` ended before its answer ({status})"));
            return Err(Halt::Stopped(
                remark.with_hint("it may lack memory; make the model smaller with `-D`"),
            ));
        }
        let bytes = fs::read(self.path("output.txt")).map_err(failed)?;
        Ok(Ok(Output {
            is_success: status.success(),
            text: String::from_utf8_lossy(&bytes).into_owned(),
        }))
    }

    pub(crate) fn missing(&self, tool: &Tool, why: &str) -> Halt {
        let Tool { name, variable, cure, .. } = tool;
        let remark = Remark::new(format!(
            "`--against {}` needs {name}, which cannot be run: {why}",
            self.case.against
        ));
        let hint =
            format!("{cure}; if it is not on the PATH, give its path in the variable {variable}");
        Halt::Missing(self.case.input.invalid([remark.with_hint(hint)]))
    }

    /// The tool does not take the text, and says why in these lines.
    pub(crate) fn refusal<'t>(
        &self,
        tool: &Tool,
        lines: impl IntoIterator<Item = &'t str>,
    ) -> Halt {
        let lines = lines.into_iter().map(str::trim).filter(|it| !it.is_empty()).take(QUOTED.0);
        let said: Vec<String> = lines.map(|it| it.chars().take(QUOTED.1).collect()).collect();
        let name = self.case.input.places.sources.name(self.case.file);
        let remark =
            Remark::new(format!("{} does not take `{name}`: {}", tool.name, said.join("; ")));
        let hint =
            format!("compare it with what `veristate export --to {}` writes", self.case.against);
        Halt::Refused(self.case.input.invalid([remark.with_hint(hint)]))
    }
}

fn no_room(case: &Case, error: &io::Error) -> Halt {
    let remark =
        Remark::new(format!("the temporary files of the outside tool cannot be kept: {error}"));
    Halt::Refused(case.input.invalid([remark.with_hint("set TMPDIR to a folder with room")]))
}
