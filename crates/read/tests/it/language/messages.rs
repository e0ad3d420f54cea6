//! What the user is told of a faulty model.

use veristate_model::Settings;
use veristate_model::syntax::{Check, Name};
use veristate_read::vsm;

use super::{EVERYTHING, check, check_with};
use crate::cases;

pub const FAULTY: [&str; 4] = [
    include_str!("fixtures/syntax.cases"),
    include_str!("fixtures/names.cases"),
    include_str!("fixtures/well-formedness.cases"),
    include_str!("fixtures/strict.cases"),
];

fn messages(fixture: &str, strict: bool) -> String {
    let told = |(name, text): (String, String)| {
        let outcome = check_with(&text, |_| Settings { strict, ..Settings::default() });
        assert!(outcome.checked.model.is_none(), "{name}");
        format!("=== {name}\n{}\n", outcome.messages())
    };
    cases::split(fixture).into_iter().map(told).collect()
}

#[test]
fn syntax() {
    insta::assert_snapshot!(messages(FAULTY[0], false));
}

#[test]
fn names_and_types() {
    insta::assert_snapshot!(messages(FAULTY[1], false));
}

#[test]
fn well_formedness() {
    insta::assert_snapshot!(messages(FAULTY[2], false));
}

#[test]
fn strict() {
    insta::assert_snapshot!(messages(FAULTY[3], true));
    for (name, text) in cases::split(FAULTY[3]) {
        assert_eq!(check(&text).messages(), "", "{name} is allowed without --strict");
    }
}

#[test]
fn command_line() {
    let outcome = check_with(EVERYTHING, |place| {
        let mut define = |name, value| {
            (Name::new(name, place(name)), vsm::expression(value, place(value)).unwrap())
        };
        let defines = vec![define("TABEL", "1"), define("TABLE", "true")];
        let requirement = vsm::requirement("always totl > 0", place("always totl > 0")).unwrap();
        Settings {
            scenarios: Vec::new(),
            defines,
            options: vec![(Name::new("lag", place("lag")), Name::new("far", place("far")))],
            requirements: vec![Check {
                name: Name::new("cli-1", requirement.span),
                family: None,
                requirement,
            }],
            watches: vec![vsm::expression("node[0].seen", place("node[0].seen")).unwrap()],
            deliveries: ["go", "node[0].put(7, none)", "node[2].go"]
                .map(|it| vsm::delivery(it, place(it)).unwrap())
                .into(),
            strict: false,
        }
    });
    insta::assert_snapshot!(outcome.messages());
}
