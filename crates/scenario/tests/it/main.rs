//! The automaton and the verdicts, held to a plain enumeration of what docs/scenarios.md defines.
//!
//! `VERISTATE_SCENARIO_SEEDS=2000` tries that many random diagrams and models.

mod diagram;
mod enumeration;
mod traces;
mod verdicts;

use std::ops::Range;
use std::path::Path;

use veristate_read::files::MemoryFiles;
use veristate_read::{Diagram, Options, read_path};

fn seeds(usual: u64) -> Range<u64> {
    0..std::env::var("VERISTATE_SCENARIO_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// The diagrams of the first of some files.
fn read(files: &[(&str, &str)]) -> Vec<Diagram> {
    let memory = files.iter().fold(MemoryFiles::default(), |all, it| all.with(it.0, it.1));
    let options = Options { strict: false, project: "/".into() };
    read_path(Path::new(files[0].0), &memory, &options).content.unwrap()
}
