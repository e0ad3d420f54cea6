//! Past a limit a diagram is refused, and below it the reading is whole.

use veristate_model::Severity;
use veristate_read::files::MemoryFiles;
use veristate_read::text::Syntax;

use super::{Reading, read, read_among};

fn errors(reading: Reading) -> Vec<String> {
    let diagnostics = reading.drawings.into_iter().flat_map(|drawing| drawing.diagnostics);
    diagnostics.filter(|each| each.severity == Severity::Error).map(|each| each.message).collect()
}

fn plantuml_errors(text: &str) -> Vec<String> {
    errors(read(Syntax::PlantUml, text))
}

const TOO_DEEP: [&str; 1] = ["includes and macros are nested more than 100 deep"];
const TOO_LONG: [&str; 1] = ["includes and macros expand to more than 32 MiB"];

#[test]
fn states_nest_256_deep() {
    for (syntax, header) in [(Syntax::PlantUml, ""), (Syntax::Mermaid, "stateDiagram\n")] {
        let nested = |depth: usize| {
            let opened: String = (0..depth).map(|level| format!("state S{level} {{\n")).collect();
            errors(read(syntax, &format!("{header}{opened}{}", "}\n".repeat(depth))))
        };
        assert_eq!(nested(256), [""; 0]);
        assert_eq!(nested(257), ["states are nested more than 256 deep"]);
    }
    let path = format!("state {}A", "A.".repeat(300));
    assert_eq!(plantuml_errors(&path), ["states are nested more than 256 deep"]);
}

#[test]
fn fragments_nest_256_deep() {
    for (syntax, header) in [(Syntax::PlantUml, ""), (Syntax::Mermaid, "sequenceDiagram\n")] {
        let nested =
            |depth| errors(read(syntax, &format!("{header}{}A -> B : go", "opt\n".repeat(depth))));
        assert_eq!(nested(256), [""; 0]);
        assert_eq!(nested(20_000), ["fragments are nested more than 256 deep"]);
    }
}

#[test]
fn endless_recursion_is_refused() {
    assert_eq!(plantuml_errors("!procedure $again()\n$again()\n!endprocedure\n$again()"), TOO_DEEP);
    assert_eq!(plantuml_errors("!function $f($n) !return $f($n + 1)\n!$x = $f(0)"), TOO_DEEP);
    assert_eq!(plantuml_errors(&format!("!$x = {}1", "(".repeat(10_000))), TOO_DEEP);
    assert_eq!(plantuml_errors(&format!("!$x = {}1", "-".repeat(10_000))), TOO_DEEP);
    let files = MemoryFiles::default().with("project/again", "!include_many again");
    assert_eq!(errors(read_among(Syntax::PlantUml, "!include again", files)), TOO_DEEP);
}

#[test]
fn endless_expansion_is_refused() {
    assert_eq!(plantuml_errors("!while 1\n!endwhile"), TOO_LONG);
    assert_eq!(plantuml_errors("!$x = \"ab\"\n!while 1\n!$x = $x + $x\n!endwhile"), TOO_LONG);
    let doubling = (0..40).map(|level| format!("!define M{} M{level} M{level}\n", level + 1));
    assert_eq!(plantuml_errors(&doubling.collect::<String>()), TOO_LONG);
}

#[test]
fn the_diagrams_of_a_file_share_the_limit() {
    let files =
        || MemoryFiles::default().with("project/big", format!("' {}", "-".repeat(12 << 20)));
    let plantuml = "@startuml\n!include big\n[*] --> A\n@enduml\n";
    let asciidoc = "[plantuml]\n----\ninclude::big[]\n----\n";
    for (syntax, diagram) in [(Syntax::PlantUml, plantuml), (Syntax::AsciiDoc, asciidoc)] {
        assert_eq!(errors(read_among(syntax, &diagram.repeat(2), files())), [""; 0]);
        assert_eq!(errors(read_among(syntax, &diagram.repeat(3), files())), TOO_LONG);
    }
}
