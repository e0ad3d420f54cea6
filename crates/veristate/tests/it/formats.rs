//! JSON, SARIF and JUnit.

use std::process::Command;

use crate::program::{DOOR, Folder, LAMP, UNDECIDED, check};

fn mixed_folder() -> Folder {
    Folder::with(&[
        ("my docs/dörr #1.vsm", DOOR),
        ("bad.vsm", "machine {"),
        ("open.vsm", UNDECIDED),
    ])
}

#[test]
fn json_of_a_failure() {
    let mut report =
        check("door.vsm", DOOR, &["--format", "json", "--only", "deadlock,range", "--no-reduce"])
            .exits(1)
            .json();
    assert!(report["search"]["seconds"].take().is_f64());
    report["diagrams"][0]["search"]["seconds"].take();
    insta::assert_snapshot!(format!("{report:#}"));
}

#[test]
fn json_of_invalid_input() {
    let report =
        check("bad.vsm", "machine M { initial -> Nowhere }", &["--format", "json"]).exits(2).json();
    assert_eq!(report["verdict"], "invalid");
    assert_eq!(report["search"]["complete"], false);
    assert_eq!(report["diagnostics"][0]["location"]["column"], 24);
}

#[test]
fn json_sums_the_diagrams_of_a_file() {
    let page = format!(
        "```mermaid\n{LAMP}```\n\n```mermaid\nsequenceDiagram\n  A->>B: hello\n```\n\n```mermaid\n{LAMP}```\n"
    );
    let report = check("page.md", &page, &["--format", "json"]).exits(0).json();
    assert_eq!(
        report["model"],
        serde_json::json!({"machines": 2, "states": 4, "transitions": 6, "messages": 1})
    );
    assert_eq!(report["search"]["states"], 4);
    assert_eq!(report["diagrams"][1]["kind"], "sequence");
    assert_eq!(report["results"].as_array().unwrap().last().unwrap()["diagram"], 2);
}

#[test]
fn sarif_has_the_run_as_a_code_flow() {
    let log = mixed_folder().run("check . --format sarif").exits(2).json();
    let run = &log["runs"][0];
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    assert_eq!(run["results"][0]["ruleId"], "invalid-input");
    let deadlock =
        run["results"].as_array().unwrap().iter().find(|it| it["ruleId"] == "deadlock").unwrap();
    insta::assert_snapshot!(format!("{deadlock:#}"));
}

#[test]
#[ignore = "needs check-jsonschema, and the schema at $SARIF_SCHEMA"]
fn sarif_is_valid_against_its_schema() {
    let folder = mixed_folder();
    let examples = crate::program::repository().join("examples");
    let log = folder.run_with(&[
        "check",
        ".",
        examples.to_str().unwrap(),
        "-D",
        "NONE=1",
        "--format",
        "sarif",
    ]);
    folder.write("log.json", &log.stdout);
    folder.write("spoilt.json", log.stdout.replace("\"startLine\":1", "\"startLine\":-1"));
    let schema = std::env::var("SARIF_SCHEMA").unwrap();
    let validate = |name| {
        let mut validator = Command::new("check-jsonschema");
        // One pattern of the schema has a stray bracket, which only this dialect accepts.
        validator.args(["--regex-variant", "nonunicode"]);
        validator.args(["--schemafile", &schema, name]).current_dir(folder.path()).output().unwrap()
    };
    let verdict = validate("log.json");
    assert!(verdict.status.success(), "{}", String::from_utf8_lossy(&verdict.stdout));
    assert!(!validate("spoilt.json").status.success());
}

#[test]
fn junit_fails_exactly_where_the_exit_status_does() {
    let xml = mixed_folder().run("check . --format junit").exits(2).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let named = |name| {
        let cases = document
            .descendants()
            .filter(move |it| it.has_tag_name(name))
            .filter_map(|it| it.parent());
        cases.map(|case| case.attribute("name").unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(named("failure"), ["deadlock: Door.Jammed"]);
    assert_eq!(named("error"), ["invalid", "back"]);
    assert_eq!(document.root_element().attribute("errors"), Some("2"));
    check("lamp.mmd", LAMP, &["--format", "junit"]).exits(0).says(r#"failures="0" errors="0""#);
}
