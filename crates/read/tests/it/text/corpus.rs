//! Real files, read where they lie beside the repository.

use std::path::Path;

use veristate_read::files::DiskFiles;
use veristate_read::text::{Syntax, sniff};

use super::read_file;

#[test]
fn real_files_have_the_counts_of_the_manifest() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let Ok(manifest) = std::fs::read_to_string(corpus.join("MANIFEST.tsv")) else {
        return eprintln!("skipped: there is no {}", corpus.display());
    };
    let rows = manifest.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let rows: Vec<_> = rows
        .filter(|row| row[1].starts_with("plantuml") || row[1].starts_with("mermaid"))
        .collect();
    assert!(!rows.is_empty());
    let mut wrong = Vec::new();
    for row in rows {
        let path = corpus.join(row[0]);
        let reading = read_file(syntax(&path), &path, &DiskFiles);
        let facts = reading.facts();
        let count = |kind: &str| facts.iter().filter(|fact| fact.starts_with(kind)).count();
        let noted =
            |what: &str| row[8].split_once(what).and_then(|(note, _)| note.rsplit(' ').next());
        let counts = [
            (
                "states",
                count("state ") + count("final "),
                noted(" by the plain count").unwrap_or(row[6]),
            ),
            ("arrows", count("arrow "), noted(" arrows").unwrap_or(row[7])),
            ("lifelines", count("lifeline "), noted(" lifelines").unwrap_or("0")),
            ("messages", count("message "), noted(" messages").unwrap_or("0")),
        ];
        let differing = counts
            .iter()
            .filter(|(_, found, wanted)| *wanted != "-" && *wanted != found.to_string());
        wrong.extend(
            differing
                .map(|(what, found, wanted)| format!("{}: {found} {what} for {wanted}", row[0])),
        );
        for warning in reading.drawings.iter().flat_map(|drawing| &drawing.diagnostics) {
            eprintln!("{}: {}", reading.place(warning.span), warning.message);
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// All but documents are told by their content, so that this is tested too.
fn syntax(path: &Path) -> Syntax {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("md") => Syntax::Markdown,
        Some("adoc") => Syntax::AsciiDoc,
        _ => sniff(&std::fs::read_to_string(path).unwrap()).expect("a diagram is recognised"),
    }
}
