//! Diagrams in Markdown and AsciiDoc, with their places in the outer file.

use veristate_read::files::MemoryFiles;
use veristate_read::text::Syntax;

use super::{cases, read, read_among};

fn places(syntax: Syntax, fixture: &str) -> String {
    let places = |(name, text): (String, String)| {
        let reading = read(syntax, &text);
        assert_eq!(read(syntax, &text.replace('\n', "\r\n")).labels(), reading.labels(), "{name}");
        assert!(
            reading.drawings.iter().all(|drawing| drawing.diagnostics.is_empty()),
            "{}",
            reading.outline()
        );
        format!("{name}: {:?}\n", reading.labels())
    };
    cases(fixture).into_iter().map(places).collect()
}

#[test]
fn markdown() {
    insta::assert_snapshot!(places(Syntax::Markdown, "markdown"));
}

#[test]
fn asciidoc() {
    insta::assert_snapshot!(places(Syntax::AsciiDoc, "asciidoc"));
}

#[test]
fn an_asciidoc_block_includes_files_and_says_which_it_cannot() {
    let files = MemoryFiles::default().with("project/door.mmd", "stateDiagram\nA --> B : push");
    let text = "[mermaid]\n----\ninclude::door.mmd[]\ninclude::gone.mmd[]\n----";
    let reading = read_among(Syntax::AsciiDoc, text, files);
    assert_eq!(reading.labels(), ["door.mmd:2:11 push"]);
    assert!(
        reading
            .outline()
            .ends_with("main:4:1 not-understood: cannot include `gone.mmd`: there is no such file")
    );
}

#[test]
fn a_mermaid_file_may_keep_its_fence_or_hold_several_diagrams() {
    assert_eq!(
        read(Syntax::Mermaid, "```mermaid\nstateDiagram\nA --> B : go\n```").labels(),
        ["main:3:11 go"]
    );
    let several = "stateDiagram\nA --> B\n\nflowchart LR\nC --> D\n\nsequenceDiagram\nE->>F: hello";
    let facts =
        ["arrow A -> B", "lifeline E", "lifeline F", "message E -> F", "state A", "state B"];
    assert_eq!(read(Syntax::Mermaid, several).facts(), facts);
}
