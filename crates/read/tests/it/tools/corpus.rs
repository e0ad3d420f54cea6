//! Real files, read where they lie beside the repository.

use std::path::Path;

use veristate_read::drawing::Content;
use veristate_read::files::DiskFiles;

use super::drawings;

#[test]
fn real_files_have_the_counts_of_the_manifest() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let corpus = root.join("../shared/corpus");
    let Ok(manifest) = std::fs::read_to_string(corpus.join("MANIFEST.tsv")) else {
        return eprintln!("skipped: there is no {}", corpus.display());
    };
    let rows = manifest.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let rows: Vec<_> = rows.filter(|row| matches!(row[1], "xmi" | "mdj")).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (mut states, mut transitions, mut messages) = (0, 0, 0);
        for drawing in drawings(&corpus.join(row[0]), &DiskFiles).expect(row[0]) {
            match drawing.content {
                Content::Machine(machine) => {
                    let drawn = machine.drawn.expect("a tool's machine is counted");
                    states += drawn.0;
                    transitions += drawn.1;
                }
                Content::Interaction(interaction) => messages += interaction.message_count(),
            }
        }
        let stated = row[8].split_once(" messages").and_then(|(note, _)| note.rsplit(' ').next());
        for (found, wanted) in
            [(states, row[6]), (transitions, row[7]), (messages, stated.unwrap_or("0"))]
        {
            assert!(
                wanted == "-" || wanted == found.to_string(),
                "{}: {found} for {wanted}",
                row[0]
            );
        }
    }
}
