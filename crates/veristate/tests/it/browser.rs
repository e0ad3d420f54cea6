//! The report and the workbench in headless Chromium. The tests themselves are in `tests/browser`.

use std::process::Command;

fn in_browser(script: &str) {
    let mut node = Command::new("node");
    node.arg(script).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser"));
    let output =
        node.env("VERISTATE", env!("CARGO_BIN_EXE_veristate")).output().expect("node is on PATH");
    let said = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it)).concat();
    assert!(output.status.success(), "{said}");
}

#[test]
#[ignore = "needs chromium and node on PATH, and playwright-core on NODE_PATH"]
fn a_report_in_a_browser() {
    in_browser("report.cjs");
}

#[test]
#[ignore = "needs chromium and node on PATH, and playwright-core on NODE_PATH"]
fn the_workbench_in_a_browser() {
    in_browser("workbench.cjs");
}
