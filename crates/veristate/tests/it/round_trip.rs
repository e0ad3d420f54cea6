//! What `export` writes has the states and the findings of what it read.
//!
//! The folders are read in place, beside the repository, and skipped where they are absent.

use std::path::PathBuf;

use veristate::{Engine, Notation, Options, Report, Status, check_file, check_text, export};

use crate::program::repository;

const ALL: [(Notation, &str); 3] = [
    (Notation::Vsm, "copy.vsm"),
    (Notation::PlantUml, "copy.puml"),
    (Notation::Mermaid, "copy.mmd"),
];

/// The warnings about how a diagram was drawn, which no model has.
const OF_THE_READER: [&str; 3] = ["no-initial", "not-understood", "orthogonality"];

fn files(folder: &str) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(repository().join("../shared").join(folder)) else {
        eprintln!("skipped: there is no ../shared/{folder}");
        return Vec::new();
    };
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| {
        folder.starts_with("corpus") || path.extension().is_some_and(|it| it == "vsm")
    });
    paths.sort();
    // Random models are many, and each is a real search.
    if folder.ends_with("random") {
        paths = paths.into_iter().step_by(20).collect();
    }
    paths
}

fn outcome(report: &Report) -> (u64, Vec<String>) {
    let found = report
        .results
        .iter()
        .filter(|it| it.status != Status::Holds && !OF_THE_READER.contains(&&*it.id));
    let mut found: Vec<String> = found
        .map(|it| format!("{:?} {:?} {} {:?}", it.status, it.severity, it.id, it.subject))
        .collect();
    found.sort();
    (report.search.states, found)
}

fn keeps_every_verdict(folder: &str, notations: &[(Notation, &str)]) {
    let mut options = Options::default();
    (options.no_reduce, options.engine) = (true, Engine::Interpreter);
    for path in files(folder) {
        let original = check_file(&path, &options);
        for &(notation, name) in notations.iter().filter(|_| original.model.machines > 0) {
            let written =
                export(&path, notation, &options).unwrap_or_else(|report| panic!("{report}"));
            let copy = check_text(name, &written.text, &options);
            assert_eq!(copy.verdict, original.verdict, "{} as {name}\n{copy}", path.display());
            assert_eq!(outcome(&copy), outcome(&original), "{} as {name}", path.display());
        }
    }
}

#[test]
fn the_corpus_of_text_diagrams() {
    keeps_every_verdict("corpus/plantuml-state", &ALL);
    keeps_every_verdict("corpus/mermaid-state", &ALL[..1]);
}

#[test]
fn the_corpus_of_tools_files() {
    keeps_every_verdict("corpus/xmi", &ALL[..1]);
    keeps_every_verdict("corpus/mdj", &ALL);
}

#[test]
fn the_conformance_models() {
    keeps_every_verdict("conformance/pssm", &ALL);
    keeps_every_verdict("conformance/rulings", &ALL);
}

#[test]
#[ignore = "takes minutes without optimisation"]
fn random_models() {
    keeps_every_verdict("conformance/random", &ALL);
}
