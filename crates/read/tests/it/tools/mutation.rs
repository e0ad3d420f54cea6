//! Seeded damage to the fixtures never makes a reader panic or hang.
//!
//! `VERISTATE_MUTATIONS` sets how many mutants of each fixture are read.

use std::path::Path;

use veristate_read::files::MemoryFiles;

use super::{fixture, fixtures, outline, zipped};
use crate::random::Random;

/// Mostly damage that keeps the file well-formed, so that it gets past the parser.
fn mutate(text: &str, random: &mut Random) -> Vec<u8> {
    let mut pieces: Vec<&str> = text.split('"').collect();
    for _ in 0..=random.below(6) {
        // Odd pieces are quoted, and one is best replaced by another of the same attribute.
        let to = 2 * random.below(pieces.len() / 2) + 1;
        let attribute = |at: usize| pieces[at - 1].rsplit(' ').next();
        let picks: Vec<usize> = (0..8).map(|_| 2 * random.below(pieces.len() / 2) + 1).collect();
        let from = picks.iter().find(|&&at| attribute(at) == attribute(to)).unwrap_or(&picks[0]);
        pieces[to] = if random.below(8) == 0 { "" } else { pieces[*from] };
    }
    let text = pieces.join("\"");
    let mut lines: Vec<&str> = text.lines().collect();
    let (from, to) = (random.below(lines.len()), random.below(lines.len()));
    match random.below(6) {
        0 => lines.insert(to, lines[from]),
        1 => lines[from] = "",
        _ => {}
    }
    let text = lines.join("\n");
    let mut bytes =
        if random.below(20) == 0 { zipped(&[("a.xmi", text.as_bytes())]) } else { text.into() };
    if random.below(8) == 0 {
        let at = random.below(bytes.len());
        bytes[at] = random.below(256) as u8;
    }
    bytes
}

#[test]
fn damaged_files_are_read_or_refused() {
    let rounds = std::env::var("VERISTATE_MUTATIONS").map_or(40, |count| count.parse().unwrap());
    let mut read = 0;
    for entry in std::fs::read_dir(fixtures()).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let text = fixture(&name);
        for seed in 0..rounds {
            let mutant = mutate(&text, &mut Random(seed));
            let outcome = std::panic::catch_unwind(|| {
                let files = MemoryFiles::default().with(&name, mutant.clone());
                veristate_read::read_path(Path::new(&name), &files, &Default::default());
                outline(mutant.clone())
            });
            let shown = String::from_utf8_lossy(&mutant);
            let outline = outcome.unwrap_or_else(|_| panic!("{name}, seed {seed}:\n{shown}"));
            read += u64::from(outline.starts_with("machine"));
        }
    }
    assert!(read > rounds, "too few mutants got past the parser");
}
