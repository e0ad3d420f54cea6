//! What the program writes as JSON fits the published schemas.

use std::process::Command;

use crate::program::{Folder, repository, run};

fn fit(command: &str, outputs: &str) -> bool {
    let folder = Folder::with(&[]);
    let mut judge = Command::new("check-jsonschema");
    let schema = repository().join(format!("crates/veristate/schemas/{command}.json"));
    judge.current_dir(folder.path()).arg("--schemafile").arg(schema);
    for (index, output) in outputs.lines().enumerate() {
        folder.write(&format!("{index}.json"), output);
        judge.arg(format!("{index}.json"));
    }
    judge.status().expect("check-jsonschema is installed").success()
}

#[test]
#[ignore = "needs check-jsonschema"]
fn real_outputs_fit_their_schemas() {
    for (command, arguments) in [
        ("check", "examples/order.md examples/window-not-orthogonal.vsm examples/missing.vsm"),
        ("check", "examples/lift.vsm examples/railroad-crossing.vsm -D BUG=1"),
        ("simulate", "examples/turnstile.vsm --send coin"),
        ("validate", "examples/window.vsm --against pnml"),
        ("tests", "examples/dishwasher/dishwasher.vsm"),
        ("monitor", "examples/dishwasher/dishwasher.vsm examples/dishwasher/evening.csv"),
    ] {
        let output = run(&format!("{command} {arguments} --format json")).stdout;
        assert!(fit(command, &output), "{command} {arguments}");
    }
    let report = run("check examples/order.md --format json").stdout;
    assert!(!fit("check", &report.replace("\"fail\"", "\"perhaps\"")));
}
