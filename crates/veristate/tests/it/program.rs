//! Runs `veristate` in a folder of files that a test sets up.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// One state with no way out, a step from the start.
pub const DOOR: &str = "\
signal kick
machine Door {
  initial -> Closed
  state Closed
  state Jammed
  Closed -> Jammed : kick
}
";

/// Zones cannot decide its requirement.
pub const UNDECIDED: &str = "machine M {
  initial -> A
  state A
  state B
  A -> B : after(1)
  B -> A : after(1)
}
machine Slow {
  initial -> A
  state A
  A -> A : after(3)
}
object m = M
object slow = Slow
check back: ctl AG EF m in A
";

/// A diagram that passes with no warning.
pub const LAMP: &str = "\
stateDiagram-v2
  [*] --> Off
  Off --> On : push
  On --> Off : push
";

pub struct Folder(TempDir);

/// What a run of the program left. It prints as a transcript.
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_veristate"));
    command.args(arguments).current_dir(folder).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs the program at the root of the repository.
pub fn run(line: &str) -> Run {
    command(&repository(), &line.split(' ').collect::<Vec<_>>()).output().unwrap().into()
}

/// Checks `text` as the file `name`.
pub fn check(name: &str, text: &str, flags: &[&str]) -> Run {
    Folder::with(&[(name, text)]).run_with(&[&["check", name], flags].concat())
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// The arguments are the words of `line`.
    pub fn run(&self, line: &str) -> Run {
        self.run_with(&line.split(' ').collect::<Vec<_>>())
    }

    pub fn run_with(&self, arguments: &[&str]) -> Run {
        command(self.path(), arguments).output().unwrap().into()
    }

    pub fn converse(&self, arguments: &[&str], typed: &str) -> Run {
        let mut child = command(self.path(), arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self}"))
    }

    /// The violated results of a JSON report, each as its severity and id.
    pub fn findings(&self) -> Vec<String> {
        let report = self.json();
        let violated =
            report["results"].as_array().unwrap().iter().filter(|it| it["status"] == "violated");
        violated
            .map(|it| {
                format!("{} {}", it["severity"].as_str().unwrap(), it["id"].as_str().unwrap())
            })
            .collect()
    }

    /// All of a JSON report that does not depend on how the search was run.
    pub fn findings_and_counts(&self) -> [Value; 4] {
        let report = self.json();
        let search = &report["search"];
        [&report["verdict"], &report["results"], &search["states"], &search["steps"]]
            .map(Value::clone)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.to_string().contains(words), "`{words}` is not in {self}");
        self
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("no signal ends the program");
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit status {}\n{}", self.status, self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- standard error\n{}", self.stderr)?;
        }
        Ok(())
    }
}
