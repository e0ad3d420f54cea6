//! Diagrams written as text.
//!
//! A fixture holds many small diagrams, each under a line `=== what it shows`.

mod containers;
mod corpus;
mod faults;
mod fixtures;
mod includes;
mod judge;
mod judged;
mod limits;
mod mutation;
mod outline;

use std::path::Path;

use veristate_model::Sources;
use veristate_read::drawing::Drawing;
use veristate_read::files::{Files, Loader, MemoryFiles, decode};
use veristate_read::text::{self, Syntax};

struct Reading {
    drawings: Vec<Drawing>,
    sources: Sources,
}

/// Reads a file whose project is its folder.
fn read_file(syntax: Syntax, path: &Path, files: &dyn Files) -> Reading {
    let mut loader = Loader::new(files, path.parent().expect("a file has a folder"));
    let bytes = loader.open(path).expect("the file exists").bytes;
    let file = loader.add(path, decode(&bytes));
    Reading { drawings: text::read(syntax, file, &mut loader), sources: loader.sources }
}

/// Reads `project/main`, among other `files`.
fn read_among(syntax: Syntax, text: &str, files: MemoryFiles) -> Reading {
    let path = Path::new("project/main");
    read_file(syntax, path, &files.with(path, text))
}

fn read(syntax: Syntax, text: &str) -> Reading {
    read_among(syntax, text, MemoryFiles::default())
}

/// Each diagram of a fixture, with what it shows.
fn cases(fixture: &str) -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/text/fixtures");
    let text = std::fs::read_to_string(folder.join(format!("{fixture}.cases")))
        .expect("the fixture exists");
    crate::cases::split(&text)
}

/// The fixtures that the real tools accept.
const PLANTUML: [&str; 4] =
    ["plantuml-states", "plantuml-sequences", "plantuml-preprocessor", "plantuml-others"];
const MERMAID: [&str; 3] = ["mermaid-states", "mermaid-sequences", "mermaid-others"];

fn all_cases(fixtures: &[&str]) -> Vec<String> {
    fixtures.iter().flat_map(|fixture| cases(fixture)).map(|(_, text)| text).collect()
}
