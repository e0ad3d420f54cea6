//! Texts that the real tools reject or draw otherwise than meant: nothing is dropped in silence.

use veristate_read::text::{Syntax, sniff};

use super::fixtures::outlines;

#[test]
fn plantuml() {
    insta::assert_snapshot!(outlines(Syntax::PlantUml, "plantuml-faults"));
}

#[test]
fn mermaid() {
    insta::assert_snapshot!(outlines(Syntax::Mermaid, "mermaid-faults"));
}

#[test]
fn content_tells_a_diagram_from_prose() {
    assert_eq!(sniff("Read me.\n@startuml\nA -> B\n@enduml"), Some(Syntax::PlantUml));
    assert_eq!(sniff("[*] --> A\nA --> B : go"), Some(Syntax::PlantUml));
    assert_eq!(sniff("%% doors\nstateDiagram-v2\n[*] --> A"), Some(Syntax::Mermaid));
    assert_eq!(sniff("# Doors\n```mermaid\nstateDiagram\n```"), Some(Syntax::Markdown));
    assert_eq!(sniff("A start is written so:\n[*] --> A\nand an end likewise."), None);
    assert_eq!(sniff("Use stateDiagram, or @startuml.\nmilk -> cheese"), None);
}
