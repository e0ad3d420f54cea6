//! Recognising files, keeping to the project, and imports.

use std::path::Path;

use veristate_read::files::{DiskFiles, MemoryFiles};
use veristate_read::{Diagram, DiagramKind, Options, Unread, may_hold_diagram, read_path};

use crate::sketch::show;

const MERMAID: &str = "stateDiagram-v2\n  [*] --> A\n  A --> B : go\n";

fn read(name: &str, content: impl Into<Vec<u8>>) -> Result<Vec<Diagram>, Unread> {
    read_path(Path::new(name), &MemoryFiles::default().with(name, content), &Options::default())
        .content
}

fn project(files: &[(&str, &str)]) -> MemoryFiles {
    files.iter().fold(MemoryFiles::default(), |all, (name, text)| {
        all.with(Path::new("project").join(name), *text)
    })
}

#[test]
fn the_extension_in_any_case_or_else_the_content_tells_the_format() {
    for name in ["a.mmd", "A.MMD", "a.txt", "a"] {
        assert_eq!(read(name, MERMAID).unwrap()[0].counts.states, 2, "{name}");
    }
    assert_eq!(
        read("a", "machine M { initial -> A\n state A }").unwrap()[0].kind,
        DiagramKind::Model
    );
    assert!(may_hold_diagram(Path::new("README.MD")) && !may_hold_diagram(Path::new("main.c")));
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    let utf16: Vec<u8> = "\u{feff}"
        .encode_utf16()
        .chain(MERMAID.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read("a.mmd", utf16).unwrap()[0].counts.transitions, 2);
}

#[test]
fn other_notations_are_named() {
    let files = [
        ("a.xml", "<?xml version=\"1.0\"?>\n<!-- a -->\n<scxml initial=\"a\"/>", "SCXML"),
        ("a.sysml", "package P;", "SysML v2"),
        ("a.ts", "const m = createMachine({ initial: 'a' });", "XState"),
    ];
    for (name, text, notation) in files {
        assert!(
            matches!(read(name, text), Err(Unread::OtherNotation(found)) if found == notation),
            "{name}"
        );
    }
}

#[test]
fn prose_other_xml_and_noise_hold_no_diagram() {
    for (name, bytes) in [
        ("a.md", &b"# Title"[..]),
        ("a.xml", b"<project/>"),
        ("a.txt", b"\0\xff\x01"),
        ("a.puml", b""),
    ] {
        assert!(matches!(read(name, bytes), Err(Unread::NoDiagram)), "{name}");
    }
}

#[test]
fn three_dashes_part_a_model_file_except_in_a_comment() {
    let machine = "machine M { initial -> A\n state A }\n";
    let diagrams = read(
        "a.vsm",
        format!("/*\n---\n*/\n{machine}---\r\n// veristate: allow deadlock\n{machine}"),
    )
    .unwrap();
    assert_eq!(diagrams.iter().map(|each| each.allow.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn imported_diagrams_talk_to_each_other() {
    let files = project(&[
        (
            "system.vsm",
            "import \"door.mmd\" as Door\nimport \"parts/lock.mmd\"\nobject door = Door\nobject bolt = lock\n",
        ),
        (
            "door.mmd",
            "stateDiagram-v2\n[*] --> Shut\nShut --> Open : push / send release to bolt\nOpen --> Shut\n",
        ),
        (
            "parts/lock.mmd",
            "stateDiagram-v2\n[*] --> Held\nHeld --> Free : release\nFree --> Held : push\n",
        ),
    ]);
    insta::assert_snapshot!(show("project/system.vsm", &files, false));
}

#[test]
fn a_cycle_of_imports_counts_each_file_once() {
    let files = project(&[
        ("a.vsm", "import \"b.vsm\"\nsignal go\nmachine A { initial -> S\n idle state S }\n"),
        ("b.vsm", "import \"a.vsm\"\nsignal go\nconst N = 1\ncheck left_behind: always true\n"),
    ]);
    insta::assert_snapshot!(show("project/a.vsm", &files, false));
}

#[test]
fn an_import_stays_in_the_project() {
    let imports =
        "import \"../secret.vsm\"\nimport \"https://example.com/a.vsm\"\nimport \"absent.vsm\"\n";
    let files = project(&[("a.vsm", imports)]).with("secret.vsm", "const N = 1");
    insta::assert_snapshot!(show("project/a.vsm", &files, false));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_does_not_lead_out_of_the_project() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("project");
    std::fs::create_dir(&project).unwrap();
    std::fs::write(folder.path().join("outside.vsm"), "const N = 1").unwrap();
    std::fs::write(project.join("a.vsm"), "import \"link.vsm\"").unwrap();
    std::os::unix::fs::symlink("../outside.vsm", project.join("link.vsm")).unwrap();
    let document =
        read_path(&project.join("a.vsm"), &DiskFiles, &Options { strict: false, project });
    assert!(document.content.unwrap()[0].diagnostics[0].message.contains("outside the project"));
}
