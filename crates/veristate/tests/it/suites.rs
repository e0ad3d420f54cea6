//! The models on which translations are judged.
//!
//! A share of them by default. With `VERISTATE_SUITES=all`, all; with any other value, those whose
//! paths contain it.

use std::fmt;
use std::path::PathBuf;

use crate::program::{Run, command, repository};

/// How many models of `conformance/random` count.
const RANDOM: usize = 100;

pub struct Model {
    /// From the root of the repository.
    path: PathBuf,
    defines: Vec<String>,
}

/// `share` has the ends of the paths of those that are tried by default.
pub fn models(share: &[&str]) -> Vec<Model> {
    let mut models = Vec::new();
    for suite in ["models", "cases", "conformance/rulings", "conformance/random"] {
        let folder = PathBuf::from("../shared").join(suite);
        let Ok(entries) = repository().join(&folder).read_dir() else {
            eprintln!("skipped, since it is absent: {}", folder.display());
            continue;
        };
        let mut paths: Vec<_> = entries.map(|it| folder.join(it.unwrap().file_name())).collect();
        paths.retain(|it| it.extension().is_some_and(|it| it == "vsm"));
        paths.sort();
        models.extend(paths.into_iter().take(RANDOM).map(|path| Model { path, defines: vec![] }));
    }
    let benchmarks = std::fs::read_to_string(repository().join("bench/expected.tsv")).unwrap();
    for row in benchmarks.lines().map(|it| it.split('\t').collect::<Vec<_>>()) {
        if let [name, "small", defines, ..] = row[..] {
            let defines = defines.split(' ').map(|it| format!("-D{it}")).collect();
            models.push(Model { path: format!("bench/{name}.vsm").into(), defines });
        }
    }
    let wanted = std::env::var("VERISTATE_SUITES").ok();
    models.retain(|model| match wanted.as_deref() {
        None => share.iter().any(|end| model.path.ends_with(end)),
        Some(part) => part == "all" || model.to_string().contains(part),
    });
    models
}

impl Model {
    /// Runs a command of the program on it. The flags are the words of `flags`.
    pub fn run(&self, name: &str, flags: &str) -> Run {
        let mut command = command(&repository(), &[name]);
        command.arg(&self.path).args(&self.defines).args(flags.split(' ')).output().unwrap().into()
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
