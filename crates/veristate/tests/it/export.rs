//! `veristate export`.

use crate::program::{DOOR, Folder, LAMP, repository, run};

#[test]
fn a_round_trip_keeps_the_states_and_the_findings() {
    for example in ["turnstile.vsm", "order.md", "player.puml", "redial.mmd", "atm.vsm"] {
        let original = run(&format!("check examples/{example} --no-reduce --format json"));
        let path = repository().join("examples").join(example);
        for notation in ["vsm", "plantuml", "mermaid"] {
            let (folder, copy) = (Folder::with(&[]), format!("copy.{notation}"));
            folder
                .run_with(&["export", path.to_str().unwrap(), "--to", notation, "-o", &copy])
                .exits(0);
            let again = folder.run(&format!("check {copy} --no-reduce --format json"));
            assert_eq!(again.findings(), original.findings(), "{example} as {notation}");
            assert_eq!(again.json()["search"]["states"], original.json()["search"]["states"]);
        }
    }
}

#[test]
fn a_define_is_written_in() {
    let folder = Folder::with(&[("door.vsm", &format!("const N = 1\n{DOOR}"))]);
    folder.run("export door.vsm --to vsm -D N=7").exits(0).says("const N = 7");
}

#[test]
fn what_is_left_out_is_named() {
    let page =
        format!("```mermaid\n{LAMP}```\n\n```mermaid\nsequenceDiagram\n  A->>B: hello\n```\n");
    let run = Folder::with(&[("page.md", &page)]).run("export page.md --to vsm").exits(0);
    assert!(
        run.stderr.starts_with("left out: page.md:9:") && run.stdout.contains("machine"),
        "{run}"
    );
}

#[test]
fn a_failure_leaves_the_old_file() {
    let folder = Folder::with(&[("bad.vsm", "machine {"), ("out.puml", "old")]);
    folder.run("export bad.vsm --to plantuml -o out.puml").exits(2);
    assert_eq!(folder.read("out.puml"), "old");
}

#[test]
fn no_command_writes_over_its_input() {
    let folder = Folder::with(&[("in/lamp.mmd", LAMP)]);
    for command in [
        "export in/lamp.mmd --to promela -o",
        "tests in/lamp.mmd -o",
        "draw in/lamp.mmd --to svg -o",
        "check in/lamp.mmd --report",
        "check in --report",
    ] {
        folder.run(&format!("{command} ./in/lamp.mmd")).exits(2).says("is not written over");
        assert_eq!(folder.read("in/lamp.mmd"), LAMP);
    }
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let folder = Folder::with(&[("lamp.mmd", LAMP)]);
    folder
        .run("export lamp.mmd --to vsm -o missing/out.vsm")
        .exits(2)
        .says("cannot write `missing/out.vsm`");
    folder.run("export lamp.mmd --to vsm -o it's/\x1b").exits(2).says(r"`it's/\u{1b}`");
}

#[test]
fn other_formats_are_refused_by_name() {
    run("export examples/turnstile.vsm --to scxml").exits(2).says("scxml").says("promela");
}
