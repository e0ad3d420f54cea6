//! Several files, and folders.

use crate::program::{DOOR, Folder, LAMP, Run, UNDECIDED};

const SCXML: &str = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml"><state id="a"/></scxml>"#;

fn files(run: &Run) -> Vec<String> {
    let report = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    run.stdout
        .lines()
        .map(|line| report(line)["file"].as_str().unwrap().replace('\\', "/"))
        .collect()
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let folder = Folder::with(&[
        ("bad.vsm", "machine {"),
        ("chart.scxml", SCXML),
        ("door.vsm", DOOR),
        ("lamp.mmd", LAMP),
        ("notes.md", "No diagram here."),
    ]);
    insta::assert_snapshot!(folder.run("check ."));
}

#[test]
fn gitignore_is_respected_outside_a_checkout() {
    let folder = Folder::with(&[
        (".gitignore", "build/"),
        ("build/door.vsm", DOOR),
        (".docs/lamp.mmd", LAMP),
    ]);
    assert_eq!(files(&folder.run("check . --format json").exits(0)), [".docs/lamp.mmd"]);
}

#[test]
fn the_order_is_the_same_on_any_number_of_threads() {
    let names: Vec<String> = (10..40).map(|number| format!("{number}.mmd")).collect();
    let folder = Folder::with(&names.iter().map(|name| (name.as_str(), LAMP)).collect::<Vec<_>>());
    for threads in [1, 7] {
        assert_eq!(
            files(&folder.run(&format!("check . --format json --threads {threads}"))),
            names
        );
    }
}

#[test]
fn a_folder_with_no_diagram_is_invalid() {
    let folder = Folder::with(&[("a/notes.md", "Words."), ("b/lamp.mmd", LAMP)]);
    folder.run("check b a").exits(2).says("no state machine or sequence diagram in `a`");
}

#[test]
fn what_a_folder_passes_over_is_refused_by_name() {
    let folder =
        Folder::with(&[("notes.md", "Words."), ("chart.scxml", SCXML), ("lamp.mmd", LAMP)]);
    folder.run("check .").exits(0).says("not read: chart.scxml: SCXML");
    folder.run("check lamp.mmd notes.md").exits(2).says("no state machine");
    folder.run("check chart.scxml").exits(2).says("`chart.scxml` is SCXML");
}

#[test]
fn the_worst_status_wins() {
    let folder = Folder::with(&[("lamp.mmd", LAMP), ("open.vsm", UNDECIDED), ("door.vsm", DOOR)]);
    folder.run("check lamp.mmd open.vsm").exits(3);
    folder.run("check door.vsm lamp.mmd open.vsm").exits(1);
    folder.run("check missing.vsm door.vsm").exits(2);
}

#[test]
fn a_name_has_to_be_in_some_file() {
    let model = format!("const N = 1\n{DOOR}check small: always N < 2\n");
    let folder = Folder::with(&[("door.vsm", &model), ("lamp.mmd", LAMP)]);
    folder.run("check . --only small").exits(0);
    folder.run("check . --only small -D N=2").exits(1);
    folder.run("check . --only smal").exits(2).says("did you mean `small`?");
    folder.run("check . --only small -D M=2").exits(2).says("`M`, which is no constant");
}

#[test]
fn an_import_stays_in_the_project() {
    let folder = Folder::with(&[("lamp.mmd", LAMP), ("inner/top.vsm", "import \"../lamp.mmd\"\n")]);
    folder.run("check inner").exits(2).says("outside the project");
    folder.run("check inner --project .").exits(0);
}
