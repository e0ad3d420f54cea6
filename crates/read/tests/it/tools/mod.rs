//! The files of UML tools: XMI in its dialects, archives, and StarUML's JSON.

mod corpus;
mod dialects;
mod files;
mod limits;
mod mutation;

use std::path::{Path, PathBuf};

use veristate_read::drawing::Drawing;
use veristate_read::files::{Files, Loader, MemoryFiles};
use veristate_read::{mdj, xmi};

use crate::outline;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/tools/fixtures")
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(fixtures().join(name)).expect("the fixture exists")
}

/// The drawings of a file whose project is its folder, or the line and the words of its refusal.
fn drawings(path: &Path, files: &dyn Files) -> Result<Vec<Drawing>, String> {
    let mut loader = Loader::new(files, path.parent().expect("a file has a folder"));
    let loaded = loader.open(path).expect("the file exists");
    let read = if xmi::is_archive(&loaded.bytes) {
        xmi::read_archive(&loaded, &mut loader)
    } else {
        let file = loader.add(path, xmi::decode(&loaded.bytes));
        if mdj::recognise(loader.sources.text(file)) {
            mdj::read(file, &mut loader)
        } else {
            xmi::read(file, &mut loader)
        }
    };
    read.map_err(|error| format!("{}: {}", loader.sources.location(error.span).line, error.message))
}

/// The outline of `project/main`, among other `files`, or its refusal.
fn outline_among(content: impl Into<Vec<u8>>, files: MemoryFiles) -> String {
    let path = Path::new("project/main");
    drawings(path, &files.with(path, content)).map_or_else(|error| error, |all| outline::of(&all))
}

fn outline(content: impl Into<Vec<u8>>) -> String {
    outline_among(content, MemoryFiles::default())
}

/// A file of XMI 2 that holds these elements.
fn model(elements: &str) -> String {
    format!(r#"<uml:Model xmlns:uml="uml" xmlns:xmi="xmi" xmi:id="model">{elements}</uml:Model>"#)
}

/// A file of one machine, whose one region holds these elements.
fn region(elements: &str) -> String {
    model(&format!(
        r#"<packagedElement xmi:type="uml:StateMachine" xmi:id="m" name="M"><region>{elements}</region></packagedElement>"#
    ))
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    use std::io::{Cursor, Write};
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
