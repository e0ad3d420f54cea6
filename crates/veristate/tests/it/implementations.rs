//! Generated tests, run by the real pytest, cargo and GoogleTest.

use std::process::Command;

use crate::program::{Folder, Run, repository};

/// A way to run generated tests against the files of one folder of `examples/dishwasher`.
struct Language {
    folder: &'static str,
    format: &'static str,
    tests: &'static str,
    implementation: &'static str,
    adapter: &'static str,
    others: &'static [&'static str],
    /// Builds what depends on the tests and the adapter alone.
    prepare: fn(&Folder),
    run: fn(&Folder) -> Run,
}

const PYTHON: Language = Language {
    folder: "python",
    format: "pytest",
    tests: "test_model.py",
    implementation: "dishwasher.py",
    adapter: "adapter.py",
    others: &[],
    prepare: |_| {},
    run: |folder| tool(folder, "python -B -m pytest -rs -p no:cacheprovider"),
};

const RUST: Language = Language {
    folder: "rust",
    format: "rust",
    tests: "tests/model.rs",
    implementation: "src/lib.rs",
    adapter: "tests/adapter/mod.rs",
    others: &["Cargo.toml"],
    prepare: |_| {},
    run: |folder| tool(folder, "cargo test --offline --target-dir target"),
};

const CPP: Language = Language {
    folder: "cpp",
    format: "gtest",
    tests: "model_test.cc",
    implementation: "dishwasher.cc",
    adapter: "adapter.h",
    others: &["dishwasher.h"],
    prepare: |folder| _ = tool(folder, "g++ -std=c++14 -Wall -Werror -c model_test.cc").exits(0),
    run: |folder| {
        tool(folder, "g++ dishwasher.cc model_test.o -lgtest -lgtest_main -pthread -o all")
            .exits(0);
        Command::new(folder.path().join("all")).current_dir(folder.path()).output().unwrap().into()
    },
};

/// Each fault, with the steps that show it.
const FAULTS: [(&str, &str); 5] = [
    ("a wrong target", "drained: expected"),
    ("a missing transition", "open: expected"),
    ("a wrong guard", "drained, drained: expected"),
    ("a lost update", "drained, drained: expected"),
    ("a forgotten history", "open, close: expected"),
];

#[test]
#[ignore = "needs pytest"]
fn pytest_passes_the_dishwasher_and_fails_each_fault() {
    PYTHON.hold_to_the_model([
        (r#"= "Drying", 0, 0"#, r#"= "Idle", 0, 0"#),
        (r#"self.state = "Paused""#, "pass"),
        ("self.rinses < 2", "self.rinses < 1"),
        ("self.rinses += 1", "pass"),
        ("= self._interrupted, 0", r#"= "Washing", 0"#),
    ]);
}

#[test]
#[ignore = "runs cargo"]
fn cargo_passes_the_dishwasher_and_fails_each_fault() {
    RUST.hold_to_the_model([
        ("(State::Drying, 0, 0)", "(State::Idle, 0, 0)"),
        ("self.state = State::Paused;", ""),
        ("self.rinses < 2", "self.rinses < 1"),
        ("self.rinses += 1", "{}"),
        ("(self.interrupted, 0)", "(State::Washing, 0)"),
    ]);
}

#[test]
#[ignore = "needs g++ and GoogleTest"]
fn googletest_passes_the_dishwasher_and_fails_each_fault() {
    CPP.hold_to_the_model([
        ("state = State::Drying;", "state = State::Idle;"),
        ("state = State::Paused;", ""),
        ("rinses < 2", "rinses < 1"),
        ("rinses += 1;", ""),
        ("state = interrupted_;", "state = State::Washing;"),
    ]);
}

/// Text that would end a string or a comment, or begin an escape, in one of the languages.
const LABEL: &str = "a \"b\" \\n {c} */ ??/ \"\"\" %s é😀\u{202e}|\\";

/// One signal, which leads to either of two states. The adapters are told the label in a file.
fn awkward_model() -> String {
    format!(
        "signal `{LABEL}`\nmachine M {{\n initial -> A\n state A\n state `{LABEL}`\n \
         A -> `{LABEL}` : `{LABEL}`\n `{LABEL}` -> A : `{LABEL}`\n A -> A : `{LABEL}`\n \
         state `{LABEL} `\n `{LABEL} ` -> A\n}}\n"
    )
}

#[test]
#[ignore = "needs pytest"]
fn pytest_gets_labels_as_text_and_may_be_inconclusive() {
    PYTHON.toggles(
        r#"
LABEL = open("label", encoding="utf-8").read()
class Adapter:
    def start(self): self.on = False
    def send(self, target, signal, arguments):
        assert signal == LABEL
        self.on = not self.on
    def active(self): return [LABEL if self.on else "A"]
"#,
    );
}

#[test]
#[ignore = "runs cargo"]
fn cargo_gets_labels_as_text_and_may_be_inconclusive() {
    RUST.toggles(
        r#"
const LABEL: &str = include_str!("../../label");
pub fn new() -> bool { false }
impl crate::Adapter for bool {
    fn start(&mut self) {}
    fn send(&mut self, _: &str, signal: &str, _: &[&str]) {
        assert_eq!(signal, LABEL);
        *self = !*self;
    }
    fn active(&self) -> Vec<String> { vec![if *self { LABEL } else { "A" }.into()] }
}
"#,
    );
}

#[test]
#[ignore = "needs g++ and GoogleTest"]
fn googletest_gets_labels_as_text_and_may_be_inconclusive() {
    CPP.toggles(
        r#"
#include <fstream>
struct Adapter : veristate::Adapter {
    std::string label;
    bool on = false;
    void start() override { std::ifstream file("label"); std::getline(file, label); }
    void send(const std::string&, const std::string& signal, const veristate::Names&) override {
        EXPECT_EQ(signal, label);
        on = !on;
    }
    veristate::Names active() override { return {on ? label : "A"}; }
};
"#,
    );
}

#[test]
#[ignore = "needs gherkin-official"]
fn cucumber_reads_the_gherkin() {
    let folder = Folder::with(&[("m.vsm", &awkward_model())]);
    folder.write(
        "read.py",
        "import json\nfrom gherkin import Parser\n\
         print(json.dumps(Parser().parse(open('m.feature', encoding='utf-8').read())))",
    );
    folder.run("tests m.vsm --format gherkin -o m.feature").exits(0);
    let scenarios = tool(&folder, "python read.py").exits(0).json()["feature"]["children"].take();
    let tests = folder.run("tests m.vsm --format json").json()["tests"].take();
    assert_eq!(scenarios.as_array().unwrap().len(), tests.as_array().unwrap().len());
    let mut steps = scenarios
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["scenario"]["steps"].as_array().unwrap());
    let rows = &steps.find_map(|step| step.get("dataTable")).unwrap()["rows"];
    let mut states = [1, 2].map(|row| rows[row]["cells"][0]["value"].as_str().unwrap());
    states.sort();
    assert_eq!(states, ["M.A", &format!("M.{}", LABEL.replace('\u{202e}', "\u{fffd}"))]);
}

impl Language {
    /// `faults` has, for each of [`FAULTS`], a part of the implementation and what replaces it.
    fn hold_to_the_model(&self, faults: [(&str, &str); 5]) {
        let folder = self.example();
        self.generate(&folder);
        let sound = (self.run)(&folder).exits(0);
        assert!(!sound.to_string().contains("inconclusive"), "{sound}");

        let source = folder.read(self.implementation);
        for ((fault, shown_by), (right, wrong)) in FAULTS.into_iter().zip(faults) {
            assert_eq!(source.matches(right).count(), 1, "{right}");
            folder.write(self.implementation, source.replace(right, wrong));
            let run = (self.run)(&folder);
            assert!(run.status != 0 && run.stdout.contains(shown_by), "{fault} gave {run}");
        }
    }

    /// The adapter never takes the transition that stays in `A`, which the model leaves open.
    fn toggles(&self, adapter: &str) {
        let folder = self.example();
        folder.write("m.vsm", awkward_model());
        folder.write("label", LABEL);
        folder.write(self.adapter, adapter);
        self.generate(&folder);
        let run = (self.run)(&folder).exits(0).to_string();
        assert_eq!(run.matches("inconclusive: after").count(), 1, "{run}");

        // The adapter does not show `n`, and its second step leads back to `A`.
        let model = format!(
            "signal `{LABEL}`\nmachine M {{\n var n: 0..1\n initial -> A\n state A\n state B\n \
             state `{LABEL}`\n A -> `{LABEL}` : `{LABEL}` / n = any\n `{LABEL}` -> B : `{LABEL}`\n}}\n"
        );
        folder.write("m.vsm", model);
        self.generate(&folder);
        let run = (self.run)(&folder).says("`variables()` tell them apart");
        assert_ne!(run.status, 0, "{run}");
    }

    fn example(&self) -> Folder {
        let (folder, example) = (Folder::with(&[]), repository().join("examples/dishwasher"));
        folder.write("m.vsm", std::fs::read(example.join("dishwasher.vsm")).unwrap());
        for file in [self.implementation, self.adapter].iter().chain(self.others) {
            folder.write(file, std::fs::read(example.join(self.folder).join(file)).unwrap());
        }
        folder
    }

    fn generate(&self, folder: &Folder) {
        folder.run_with(&["tests", "m.vsm", "--format", self.format, "-o", self.tests]).exits(0);
        (self.prepare)(folder);
    }
}

fn tool(folder: &Folder, line: &str) -> Run {
    let words: Vec<&str> = line.split(' ').collect();
    let output = Command::new(words[0]).args(&words[1..]).current_dir(folder.path()).output();
    output.unwrap_or_else(|error| panic!("{}: {error}; .ci/tools installs it", words[0])).into()
}
