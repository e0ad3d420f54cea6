//! However a sketch is drawn, the model that it becomes is one that the checker understands.

use std::fmt::Write;
use std::path::Path;

use veristate_model::{Settings, check};
use veristate_read::files::MemoryFiles;
use veristate_read::{Options, read_path};

use crate::random::Random;

const KINDS: [&str; 14] = [
    "",
    "",
    "",
    "",
    "",
    "",
    "<<choice>>",
    "<<choice>>",
    "<<fork>>",
    "<<join>>",
    "<<history>>",
    "<<entryPoint>>",
    "<<exitPoint>>",
    "<<history*>>",
];
const LABELS: [&str; 22] = [
    "",
    "",
    "",
    "go",
    "go",
    "stop / ring()",
    "[ready]",
    "[!ready]",
    "[else]",
    "yes",
    "no",
    "go [n > 0]",
    "go [else]",
    "1. go [x == 1]",
    "go [x == 2] / n++",
    "after(3s)",
    "when(n > 1)",
    "any",
    "M",
    "/ send go",
    "go/stop",
    "[in V1]",
];

fn sketch(random: &mut Random) -> String {
    let count = 3 + random.below(7);
    let mut text =
        String::from(["@startuml\n", "@startuml\n' veristate: var n: 0..2\n"][random.below(2)]);
    let mut open = 0;
    for vertex in 0..count {
        let kind = KINDS[random.below(KINDS.len())];
        let opens = kind.is_empty() && random.below(3) == 0;
        writeln!(text, "state V{vertex} {kind}{}", if opens { "{" } else { "" }).unwrap();
        open += usize::from(opens);
        let label = LABELS[random.below(LABELS.len())];
        match random.below(9) {
            0 | 1 => writeln!(text, "[*] --> V{} : {label}", random.below(vertex + 1)).unwrap(),
            2 => writeln!(text, "V{vertex} --> [*] : {label}").unwrap(),
            3 if open > 0 => text += "--\n",
            4 | 5 if open > 0 => {
                text += "}\n";
                open -= 1;
            }
            _ => {}
        }
    }
    text += &"}\n".repeat(open);
    // Each vertex has a way out, since a pseudostate without one is ill-formed under any reading.
    for source in (0..count).chain((0..count).map(|_| random.below(count)).collect::<Vec<_>>()) {
        writeln!(
            text,
            "V{source} --> V{} : {}",
            random.below(count),
            LABELS[random.below(LABELS.len())]
        )
        .unwrap();
    }
    text.replace(" : \n", "\n") + "@enduml\n"
}

#[test]
fn a_random_sketch_is_understood() {
    for seed in 1..=200 {
        let text = sketch(&mut Random(seed));
        let files = MemoryFiles::default().with("M.puml", &*text);
        let diagram =
            read_path(Path::new("M.puml"), &files, &Options::default()).content.unwrap().remove(0);
        let mut diagnostics = diagram.diagnostics;
        diagnostics.extend(
            diagram.model.iter().flat_map(|model| check(model, &Settings::default()).diagnostics),
        );
        diagnostics.retain(|each| each.check.is_none());
        assert_eq!(diagnostics, [], "seed {seed}:\n{text}");
    }
}
