use std::fmt::Write;

use veristate_draw::{Figure, Layout, Marks, Picture, TooLarge};

use crate::figure;
use crate::overlaps::faults;

fn picture(figure: &Figure) -> Picture {
    let layout = Layout::of(figure).unwrap();
    assert_eq!(faults(figure, &layout), [""; 0]);
    Picture::of_machine(figure, &layout, &Marks::new())
}

fn texts(picture: &Picture) -> Vec<String> {
    let svg = picture.svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|it| it.has_tag_name("text"));
    texts.map(|it| it.text().unwrap().to_owned()).collect()
}

#[test]
fn every_symbol_of_the_language_has_its_words() {
    let picture = picture(&figure("all.vsm", include_str!("every-symbol.vsm")));
    insta::assert_snapshot!(texts(&picture).join("\n"));
}

#[test]
fn a_sketch_keeps_its_authors_words_and_gains_none() {
    let sketch = "@startuml\nstate \"Waiting for </svg>\" as W\nW : drinks tea & coffee\n\
                  W --> Gone\nGone --> W : if it rains\\nor snows\nnote right of Gone : far\n@enduml";
    assert_eq!(
        texts(&picture(&figure("walk.puml", sketch))),
        [
            "stm walk",
            "Waiting for </svg>",
            "drinks tea & coffee",
            "Gone",
            "far",
            "if it rains",
            "or snows"
        ]
    );
}

#[test]
fn boxes_grow_so_that_a_small_tree_has_no_kink() {
    let tree = "stateDiagram-v2\n A --> B : pay\n A --> Cancelled : no\n B --> C : x\n B --> D : y";
    let layout = Layout::of(&figure("tree.mmd", tree)).unwrap();
    for route in layout.routes.values() {
        assert!(route.path.len() <= 3, "{route:?}");
    }
}

#[test]
fn a_label_is_broken_between_its_clauses_and_leaves_no_bracket_alone() {
    let sketch =
        "stateDiagram-v2\n A --> B : go [ status == THE_SLOT_FOR_PARKING_WAS_NOT_FOUND ] / stop";
    let texts = texts(&picture(&figure("a.mmd", sketch)));
    assert_eq!(texts[3..], ["go", "[ status ==", "THE_SLOT_FOR_PARKING_WAS_NOT_FOUND ]", "/ stop"]);
}

#[test]
fn the_measure_of_overlaps_sees_them() {
    let figure = figure("two.mmd", "stateDiagram-v2\n A --> B : go\n C --> B");
    let mut layout = Layout::of(&figure).unwrap();
    let label = layout.routes.values().find_map(|it| it.label.clone()).unwrap();
    let last = layout.shapes.ids().next_back().unwrap();
    layout.shapes[last].rect = layout.shapes[last].rect.size().around(label.rect.centre());
    let faults = faults(&figure, &layout).join("\n");
    for fault in ["\"go\") lies on `C`", "`A` -> `B` runs through `C`", "does not meet `C`"] {
        assert!(faults.contains(fault), "{faults}");
    }
}

/// Vertices of every kind at any depth, with arrows between any two: most are ill-formed.
#[test]
fn random_tangles_have_nothing_on_anything_else() {
    for seed in 0..std::env::var("SEEDS").map_or(60, |it| it.parse().unwrap()) {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (mut text, mut count) = ("machine M {\n".to_owned(), 0);
        body(&mut dice, &mut text, &mut count, 3);
        for _ in 0..dice.usize(..=2 * count) {
            let (local, label) =
                (["", "", "local "][dice.usize(..3)], "e".repeat(dice.usize(..20)));
            writeln!(text, "{local}V{} -> V{} : {label}", dice.usize(..count), dice.usize(..count))
                .unwrap();
        }
        let figure = figure("random.vsm", &(text.replace(" : \n", "\n") + "}"));
        assert_eq!(faults(&figure, &Layout::of(&figure).unwrap()), [""; 0], "seed {seed}:\n{text}");
    }
}

fn body(dice: &mut fastrand::Rng, text: &mut String, count: &mut usize, depth: usize) {
    const KINDS: [&str; 9] = [
        "state",
        "state",
        "state",
        "final",
        "choice",
        "fork",
        "history",
        "entrypoint",
        "exitpoint",
    ];
    let regions = dice.usize(1..3);
    for region in 0..regions {
        writeln!(text, "region R{region} {{").unwrap();
        for _ in 0..dice.usize(1..4) {
            let kind = KINDS[dice.usize(..KINDS.len())];
            write!(text, "{kind} V{count}").unwrap();
            *count += 1;
            if kind == "state" && depth > 0 && dice.bool() {
                *text += " {\n";
                body(dice, text, count, depth - 1);
                *text += "}";
            }
            *text += "\n";
        }
        *text += "}\n";
    }
}

#[test]
fn three_hundred_states_draw_and_three_thousand_are_refused() {
    let ring = |states: usize| {
        let arrows = (0..states).map(|it| {
            format!("S{it} --> S{} : a\nS{it} --> S{} : b\n", (it + 1) % states, it / 10 * 10)
        });
        figure("ring.mmd", &format!("stateDiagram-v2\n{}", arrows.collect::<String>()))
    };
    assert_eq!(texts(&picture(&ring(300))).len(), 1 + 300 * 3);
    assert_eq!(Layout::of(&ring(3000)).unwrap_err(), TooLarge::Machine);
}

#[test]
fn a_png_shows_its_letters_in_the_built_in_font() {
    let png = |name: &str| {
        picture(&figure("a.mmd", &format!("stateDiagram-v2\n state \"{name}\" as A")))
            .png()
            .unwrap()
    };
    let (one, other) = (png("Ω1"), png("Ω2"));
    assert!(one.bytes.starts_with(b"\x89PNG") && one.missing.is_empty());
    assert_ne!(one.bytes, other.bytes);
    assert_eq!(Vec::from_iter(png("\u{10fffd}").missing), ['\u{10fffd}']);
}
