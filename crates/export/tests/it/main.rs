//! What is written, that it reads back, and that the real tools accept it.
//!
//! That a round trip keeps every verdict is tested where the search is, in the `veristate` crate.

#[path = "../../../read/tests/it/text/judge/mod.rs"]
mod judge;

use std::path::{Path, PathBuf};

use veristate_export::{Part, mermaid, plantuml, vsm};
use veristate_model::{Settings, check};
use veristate_read::files::{DiskFiles, Files, MemoryFiles};
use veristate_read::{Diagram, Options, read_path};

const MODELS: [&str; 2] = ["everything", "awkward_names"];

fn own(model: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/it/models/{model}.vsm"))
}

fn read(path: &Path, files: &dyn Files) -> Vec<Diagram> {
    let options = Options { strict: false, project: path.parent().unwrap().into() };
    read_path(path, files, &options).content.unwrap_or_default()
}

fn read_text(name: &str, text: &str) -> Vec<Diagram> {
    let diagrams = read(Path::new(name), &MemoryFiles::default().with(name, text));
    for diagram in &diagrams {
        assert_eq!(diagram.diagnostics, [], "{text}");
        assert_eq!(
            check(diagram.model.as_ref().unwrap(), &Settings::default()).diagnostics,
            [],
            "{text}"
        );
    }
    diagrams
}

fn parts(diagrams: &[Diagram]) -> Vec<Part<'_>> {
    let models = diagrams.iter().filter_map(|diagram| Some((diagram, diagram.model.as_ref()?)));
    let parts = models.map(|(Diagram { remarks, doubtful_ends, .. }, model)| Part {
        model,
        remarks,
        doubtful_ends,
        allow: &[],
        deny: &[],
    });
    parts.collect()
}

#[test]
fn a_printed_model_prints_the_same_again() {
    for model in MODELS {
        let text = vsm(&parts(&read(&own(model), &DiskFiles)));
        assert_eq!(vsm(&parts(&read_text("copy.vsm", &text))), text);
        insta::assert_snapshot!(format!("{model}.vsm"), text);
    }
}

#[test]
fn a_picture_reads_back_with_all_its_states_and_transitions() {
    for model in MODELS {
        let original = read(&own(model), &DiskFiles);
        for (extension, text) in
            [("puml", plantuml(&parts(&original))), ("mmd", mermaid(&parts(&original)))]
        {
            let (name, text) = (format!("{model}.{extension}"), text.unwrap());
            assert_eq!(read_text(&name, &text)[0].counts, original[0].counts, "{text}");
            insta::assert_snapshot!(name, text);
        }
    }
}

#[test]
fn several_diagrams_stay_apart_and_keep_their_prose() {
    let diagram =
        "```mermaid\nstateDiagram-v2\n[*] --> A\nA --> B : go / ring the bell\nB : at rest\n```\n";
    let original = read_text("page.md", &diagram.repeat(2));
    let original = parts(&original);
    for (name, text) in [
        ("a.vsm", Ok(vsm(&original))),
        ("a.puml", plantuml(&original)),
        ("a.mmd", mermaid(&original)),
    ] {
        let text = text.unwrap();
        assert_eq!(read_text(name, &text).len(), 2, "{text}");
        assert!(text.contains("ring the bell") && text.contains("at rest"), "{text}");
    }
}

/// Our own models and, since the tools are slow, every fifth of the examples and of the files
/// beside the repository.
fn judged_files() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let shared = [
        "models",
        "cases",
        "conformance/pssm",
        "conformance/random",
        "corpus/plantuml-state",
        "corpus/mermaid-state",
        "corpus/xmi",
        "corpus/mdj",
    ];
    let folders = shared
        .iter()
        .map(|folder| root.join("../shared").join(folder))
        .chain([root.join("examples")]);
    let entries = folders.filter_map(|folder| std::fs::read_dir(folder).ok()).flatten();
    let files = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| veristate_read::may_hold_diagram(path));
    let mut files: Vec<PathBuf> = files.collect();
    files.sort();
    files.into_iter().step_by(5).chain(MODELS.map(own)).collect()
}

/// The tool must find as many arrows as were written, so that it has not misread a line.
fn accepts(write: fn(&[Part]) -> Result<String, String>, judge: fn(&[String]) -> Vec<Vec<String>>) {
    let (mut paths, mut texts) = (Vec::new(), Vec::new());
    for path in judged_files() {
        for part in parts(&read(&path, &DiskFiles)) {
            texts.push(write(&[part]).unwrap());
            paths.push(path.clone());
        }
    }
    let mut faults = Vec::new();
    for ((path, text), facts) in paths.iter().zip(&texts).zip(judge(&texts)) {
        let written =
            text.lines().filter(|line| line.split_whitespace().nth(1) == Some("-->")).count();
        let found = facts.iter().filter(|fact| fact.starts_with("arrow ")).count();
        if found != written || facts.is_empty() || facts[0].starts_with("rejected") {
            faults.push(format!(
                "{}: {found} of {written} arrows; {:?}",
                path.display(),
                facts.first()
            ));
        }
    }
    assert!(faults.is_empty(), "of {} diagrams:\n{}", texts.len(), faults.join("\n"));
}

#[test]
#[ignore = "needs PlantUML"]
fn the_real_plantuml_accepts_what_is_written() {
    accepts(plantuml, judge::plantuml);
}

#[test]
#[ignore = "needs Mermaid"]
fn the_real_mermaid_accepts_what_is_written() {
    accepts(mermaid, judge::mermaid);
}
