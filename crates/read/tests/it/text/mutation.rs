//! Seeded damage to the fixtures never makes a reader panic or hang, nor lose its place.
//!
//! `VERISTATE_MUTATIONS` sets how many mutants of each diagram are read.

use veristate_model::Span;
use veristate_read::drawing::{Content, Label};
use veristate_read::text::{Syntax, sniff};

use super::{MERMAID, PLANTUML, Reading, all_cases, read};
use crate::random::Random;

const PIECES: [&str; 36] = [
    "\n", "\r", " ", "\u{a0}", "é", "“", "…", "🚪", "\"", "'", "/'", "'/", "\\", "{", "}", "[",
    "]", "(", ")", "<", ">", ":", ";", "#", "%%", "$", "!", ".", ",", "-", "**", "~", "=", "&",
    "[*]", "```",
];

fn mutate(text: &str, others: &[String], random: &mut Random) -> String {
    let mut text = text.to_owned();
    for _ in 0..=random.below(4) {
        let start = text.floor_char_boundary(random.below(text.len() + 1));
        let end = text.floor_char_boundary(start + random.below(3) * random.below(8));
        let other: Vec<&str> = others[random.below(others.len())].split_inclusive('\n').collect();
        let line = other[random.below(other.len())];
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        match random.below(5) {
            0 => text.replace_range(start..end, ""),
            1 => text.insert_str(line_start, line),
            2 => text.replace_range(
                start..end,
                &line[line.floor_char_boundary(random.below(line.len()))..],
            ),
            _ => text.replace_range(start..end, PIECES[random.below(PIECES.len())]),
        }
    }
    text
}

/// Every span is a stretch of its file, and a text as long as its span is that stretch.
fn check(reading: &Reading) {
    let source = |span: Span| &reading.sources.text(span.file)[span.range()];
    for drawing in &reading.drawings {
        let mut spans: Vec<Span> = drawing.diagnostics.iter().map(|each| each.span).collect();
        let mut texts: Vec<_> = drawing.directives.iter().collect();
        if let Content::Machine(machine) = &drawing.content {
            spans.extend(machine.vertices.values().map(|vertex| vertex.span));
            spans.extend(machine.arrows.iter().map(|arrow| arrow.span));
            texts.extend(machine.vertices.values().flat_map(|vertex| &vertex.descriptions));
            texts.extend(machine.arrows.iter().filter_map(|arrow| match &arrow.label {
                Label::Raw(text) => Some(text),
                _ => None,
            }));
        }
        assert!(spans.into_iter().all(|span| source(span).len() == span.range().len()));
        for text in texts.into_iter().filter(|text| text.text.len() == source(text.span).len()) {
            assert_eq!(text.text, source(text.span));
        }
    }
    // This fails on a cycle of owners, and on an owner that is no state.
    reading.outline();
}

fn survives(syntax: Syntax, fixtures: &[&str]) {
    let rounds = std::env::var("VERISTATE_MUTATIONS").map_or(30, |count| count.parse().unwrap());
    let texts = all_cases(fixtures);
    let mut drawings = 0;
    for (index, text) in texts.iter().enumerate() {
        let mut random = Random(index as u64);
        for round in 0..rounds {
            let mutant = mutate(text, &texts, &mut random);
            let outcome = std::panic::catch_unwind(|| {
                sniff(&mutant);
                let reading = read(syntax, &mutant);
                check(&reading);
                reading.drawings.len()
            });
            drawings +=
                outcome.unwrap_or_else(|_| panic!("seed {index}, round {round}:\n{mutant}"));
        }
    }
    assert!(drawings * 3 > texts.len() * rounds, "too few mutants were still diagrams");
}

#[test]
fn plantuml() {
    survives(Syntax::PlantUml, &[&PLANTUML[..], &["plantuml-faults"]].concat());
}

#[test]
fn mermaid() {
    survives(Syntax::Mermaid, &[&MERMAID[..], &["mermaid-faults"]].concat());
}

#[test]
fn markdown() {
    survives(Syntax::Markdown, &["markdown"]);
}

#[test]
fn asciidoc() {
    survives(Syntax::AsciiDoc, &["asciidoc"]);
}
