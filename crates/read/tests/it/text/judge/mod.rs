//! Asks the real PlantUML and Mermaid what they build from some texts, in one run for all.
//!
//! The answer for a text is its facts, sorted: `state A.B`, `final A.*`, `pseudostate *`,
//! `arrow * -> A`, `lifeline A`, `message A -> ?`, or `rejected` and a reason. A diagram of another
//! kind has none.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// `PLANTUML_JAR` names the jar, and `JAVA` a JDK's `java` if none is on the path.
pub fn plantuml(texts: &[String]) -> Vec<Vec<String>> {
    let mut java = Command::new(std::env::var_os("JAVA").unwrap_or("java".into()));
    // The sandbox keeps an `!include` from opening a file or a URL.
    java.args(["-DPLANTUML_SECURITY_PROFILE=SANDBOX", "-Djava.awt.headless=true", "-cp"]);
    ask(java.arg(setting("PLANTUML_JAR")).arg(driver("Facts.java")), texts)
}

/// `MERMAID_DIR` names a folder in which `mermaid` and `jsdom` are installed.
pub fn mermaid(texts: &[String]) -> Vec<Vec<String>> {
    let script = std::fs::read_to_string(driver("facts.mjs")).expect("the driver exists");
    let mut node = Command::new("node");
    ask(
        node.current_dir(setting("MERMAID_DIR")).args(["--input-type=module", "-e", &script]),
        texts,
    )
}

fn setting(name: &str) -> std::ffi::OsString {
    std::env::var_os(name).unwrap_or_else(|| panic!("{name} must be set; see docs/formats.md"))
}

/// Found from any crate, so that the tests of exports can share this module.
fn driver(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../read/tests/it/text/judge").join(name)
}

fn ask(command: &mut Command, texts: &[String]) -> Vec<Vec<String>> {
    let mut tool =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the tool starts");
    tool.stdin.take().unwrap().write_all(texts.join("\0").as_bytes()).unwrap();
    let output = tool.wait_with_output().unwrap();
    assert!(output.status.success(), "the tool failed");
    let sorted = |answer: &str| {
        let mut facts: Vec<String> = answer.lines().map(str::to_owned).collect();
        facts.sort();
        facts
    };
    let answers: Vec<_> =
        String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(sorted).collect();
    assert_eq!(answers.len(), texts.len());
    answers
}
