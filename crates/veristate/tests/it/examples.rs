//! The examples, and what the README and the manual say of them.

use crate::program::{repository, run};

fn document(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

#[test]
fn each_example_has_the_verdict_that_its_table_gives() {
    let table = document("examples/README.md");
    for entry in std::fs::read_dir(repository().join("examples")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name == "README.md" {
            continue;
        }
        let row = table.lines().find(|row| row.contains(&format!("({name})"))).expect(&name);
        // A folder has its model under its own name.
        let inner = format!("{name}/{name}.vsm");
        let model = if name.contains('.') { &name } else { &inner };
        let checked = run(&format!("check examples/{model} --format json"));
        let findings = checked.findings();
        let error = findings.iter().find_map(|it| it.strip_prefix("error "));
        let verdict = checked.json()["verdict"].as_str().unwrap().to_owned();
        let cell = error.map_or(verdict.clone(), |id| format!("{verdict}: `{id}`"));
        assert!(row.ends_with(&format!("| {cell} |")), "{name}: {cell}");
    }
}

#[test]
fn each_seeded_bug_is_found() {
    for (name, bug, error) in [
        ("atm", 1, "guesses_limited"),
        ("mqtt-qos2", 1, "at_most_once"),
        ("mqtt-qos2", 2, "deadlock"),
        ("production-cell", 1, "no_crush"),
        ("production-cell", 2, "deadlock"),
        ("lift", 1, "top_served"),
        ("lift", 2, "deadlock"),
        ("railroad-crossing", 1, "shuts_in_time"),
        ("railroad-crossing", 2, "safe"),
        ("csma-cd", 1, "noticed"),
        ("csma-cd", 2, "no_late_collision"),
        ("bridge-puzzle", 1, "in_time"),
    ] {
        let checked =
            run(&format!("check examples/{name}.vsm -D BUG={bug} --format json")).exits(1);
        assert!(checked.findings().contains(&format!("error {error}")), "{name} {bug}");
    }
}

#[test]
fn the_manual_lists_every_check() {
    let page = document("docs/checks.md");
    for check in veristate::Check::all() {
        let severity = format!("{:?}", check.severity).to_lowercase();
        assert!(
            page.contains(&format!("| `{}` | {severity} | {} |", check.id, check.summary)),
            "{}",
            check.id
        );
    }
}

#[test]
fn the_manual_has_every_flag() {
    let page = document("docs/cli.md");
    for command in ["check", "simulate", "export"] {
        let help = run(&format!("{command} --help")).exits(0).stdout;
        let flags = help.split_whitespace().filter(|word| word.starts_with("--"));
        for flag in flags.filter(|flag| !["--help", "--output"].contains(flag)) {
            assert!(page.contains(flag), "{command} {flag}");
        }
    }
}
