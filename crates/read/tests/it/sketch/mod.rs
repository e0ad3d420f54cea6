//! Each case is a small diagram, named for a reading. Its snapshot shows the model that it becomes,
//! with the assumptions and the diagnostics.

mod comments;
mod labels;
mod random;
mod structure;
mod tools;

use std::fmt::Write;
use std::path::Path;

use veristate_export::Part;
use veristate_model::{Settings, check};
use veristate_read::files::{Files, MemoryFiles};
use veristate_read::{Options, read_path};

/// What becomes of the file at `path`, and what the checker has to say of it.
pub fn show(path: &str, files: &dyn Files, strict: bool) -> String {
    let options = Options { strict, project: "project".into() };
    let document = read_path(Path::new(path), files, &options);
    let mut out = String::new();
    for diagram in document.content.expect("the file has a diagram") {
        let mut diagnostics = diagram.diagnostics;
        if let Some(model) = &diagram.model {
            let (remarks, doubtful_ends) = (&diagram.remarks, &diagram.doubtful_ends);
            let ids = |ids: &[veristate_read::drawing::Text]| {
                ids.iter().map(|id| id.text.clone()).collect::<Vec<_>>()
            };
            let (allow, deny) = (&ids(&diagram.allow), &ids(&diagram.deny));
            out += &veristate_export::vsm(&[Part { model, remarks, doubtful_ends, allow, deny }]);
            diagnostics.extend(check(model, &Settings::default()).diagnostics);
        }
        for each in diagram.assumptions.iter().filter(|each| each.id != "environment") {
            writeln!(out, "assumes {}: {}", each.id, each.subject).unwrap();
        }
        for each in diagnostics {
            let place = document.sources.location(each.span);
            let check = each.check.unwrap_or("input");
            writeln!(
                out,
                "{:?} {check} at {}:{}: {}",
                each.severity, place.line, place.column, each.message
            )
            .unwrap();
        }
    }
    out
}

fn plantuml(lines: &str, strict: bool) -> String {
    let lines: String = lines.trim().lines().map(|line| format!("{}\n", line.trim())).collect();
    let text = format!("@startuml\n{lines}@enduml\n");
    let shown =
        show("project/M.puml", &MemoryFiles::default().with("project/M.puml", &*text), strict);
    format!("{text}\n{shown}")
}

macro_rules! cases {
    (strict: $strict:literal; $($name:ident: $lines:literal)*) => {$(
        #[test]
        fn $name() {
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(super::plantuml($lines, $strict));
            });
        }
    )*};
}
use cases;
