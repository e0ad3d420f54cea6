//! Real diagrams and our own examples. With `PICTURES=FOLDER`, each is also written there.

use std::path::Path;

use veristate_draw::{Layout, Marks, Picture};
use veristate_read::files::DiskFiles;

use crate::overlaps::faults;

#[test]
fn every_example_draws_with_nothing_on_anything_else() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert!(draw_all(&own.join("../../examples")) >= 10);
    assert_eq!(draw_all(&own.join("tests/it/every-symbol.vsm")), 1);
}

#[test]
#[ignore = "reads the corpus beside the checkout"]
fn every_machine_of_the_corpus_draws_with_nothing_on_anything_else() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    if !shared.exists() {
        return eprintln!("skipped: there is no {}", shared.display());
    }
    assert!(draw_all(&shared.join("corpus")) >= 200);
    assert!(draw_all(&shared.join("cases")) > 0);
}

/// Gives the number of machines.
fn draw_all(folder: &Path) -> usize {
    let (mut count, mut all) = (0, Vec::new());
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        for (index, figure) in crate::figures_in(&path, &DiskFiles).iter().enumerate() {
            let layout = Layout::of(figure).unwrap();
            let svg = Picture::of_machine(figure, &layout, &Marks::new()).svg();
            roxmltree::Document::parse(&svg).unwrap();
            let name = format!("{}-{index}.svg", path.file_stem().unwrap().display());
            if let Some(pictures) = std::env::var_os("PICTURES") {
                std::fs::write(Path::new(&pictures).join(&name), svg).unwrap();
            }
            all.extend(faults(figure, &layout).into_iter().map(|fault| format!("{name}: {fault}")));
            count += 1;
        }
    }
    assert!(all.is_empty(), "{} faults in {count} machines:\n{}", all.len(), all.join("\n"));
    eprintln!("{count} machines in {}", folder.display());
    count
}
