//! What each diagram of the fixtures is read as, however its file was saved.

use veristate_read::text::Syntax;

use super::{MERMAID, PLANTUML, all_cases, cases, read};

/// Each diagram of a fixture above its outline.
pub fn outlines(syntax: Syntax, fixture: &str) -> String {
    let outline =
        |(name, text): (String, String)| format!("=== {name}\n{}\n", read(syntax, &text).outline());
    cases(fixture).into_iter().map(outline).collect::<Vec<_>>().join("\n")
}

#[test]
fn plantuml_states() {
    insta::assert_snapshot!(outlines(Syntax::PlantUml, "plantuml-states"));
}

#[test]
fn plantuml_sequences() {
    insta::assert_snapshot!(outlines(Syntax::PlantUml, "plantuml-sequences"));
}

#[test]
fn plantuml_preprocessor() {
    insta::assert_snapshot!(outlines(Syntax::PlantUml, "plantuml-preprocessor"));
}

#[test]
fn mermaid_states() {
    insta::assert_snapshot!(outlines(Syntax::Mermaid, "mermaid-states"));
}

#[test]
fn mermaid_sequences() {
    insta::assert_snapshot!(outlines(Syntax::Mermaid, "mermaid-sequences"));
}

#[test]
fn other_kinds_of_diagram_yield_nothing() {
    for (syntax, fixture) in
        [(Syntax::PlantUml, "plantuml-others"), (Syntax::Mermaid, "mermaid-others")]
    {
        for (name, text) in cases(fixture) {
            assert_eq!(read(syntax, &text).outline(), "", "{name}");
        }
    }
}

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one() {
    let ways: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', " \t\n\t"),
        |text| text.replace(' ', "\u{a0}"),
        |text| {
            text.replace(" --> ", "\t-->\t")
                .replace("state ", "State\t")
                .replace("participant ", "PARTICIPANT ")
        },
    ];
    for (syntax, fixtures) in [(Syntax::PlantUml, &PLANTUML[..]), (Syntax::Mermaid, &MERMAID[..])] {
        for text in all_cases(fixtures) {
            let clean = read(syntax, &text);
            for saved in ways.map(|save| save(&text)) {
                assert_eq!(read(syntax, &saved).facts(), clean.facts(), "{saved}");
            }
        }
    }
}

#[test]
fn a_label_has_its_own_place() {
    let plantuml =
        read(Syntax::PlantUml, "@startuml\r\n\t[*] --> Å : gå [n < 3]  /' why '/\r\n@enduml");
    assert_eq!(plantuml.labels(), ["main:2:14 gå [n < 3]"]);
    let mermaid = read(Syntax::Mermaid, "stateDiagram\n  Å-->B:go<br>on %% why");
    assert_eq!(mermaid.labels(), ["main:2:9 go<br>on"]);
}
