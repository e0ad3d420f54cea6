//! The exports that a reader of ours runs, on whole suites of models and before outside judges.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use crate::program::{Folder, Run, repository};
use crate::suites::{Model, models};

const SHARE: &[&str] = &[
    "models/voting.vsm",
    "models/window.vsm",
    "rulings/join-waits-for-all.vsm",
    "rulings/shallow-history-is-shallow.vsm",
    "rulings/deferred-events-keep-their-order.vsm",
    "random/001.vsm",
    "random/002.vsm",
    "random/003.vsm",
    "random/004.vsm",
    "random/067.vsm",
    "bench/fischer.vsm",
];

/// What a refusal may say.
const CAUSES: [&str; 4] =
    ["needs time", "would pass its limit", "can go too many ways", "round a loop"];

#[test]
#[ignore = "needs SNAKES, and ../shared"]
fn a_net_is_equivalent_and_snakes_finds_its_markings() {
    let script = repository().join("crates/veristate/tests/judges/markings.py");
    let outcomes = sweep("pnml", |model, validation| {
        let markings =
            python(&[script.to_str().unwrap()], &model.run("export", "--to pnml").stdout);
        let states = &model.run("check", "--no-reduce --keep-going --format json").json()["search"]
            ["states"];
        assert_eq!(&markings.parse::<Value>().unwrap(), states, "{model}");
        assert_eq!(&validation["states"]["text"], states, "{model}");
    });
    assert!(count(&outcomes, "would pass its limit") <= count(&outcomes, "equivalent"));
}

#[test]
#[ignore = "needs ../shared"]
fn a_counted_net_has_every_run() {
    sweep("pnml --pools counted", |_, _| ());
}

#[test]
#[ignore = "needs ../shared"]
fn sal_is_equivalent() {
    sweep("sal", |_, _| ());
}

#[test]
#[ignore = "needs ../shared"]
fn sal_by_way_of_the_net_is_equivalent() {
    sweep("sal --via pnml", |_, _| ());
}

#[test]
#[ignore = "needs uppaal-py, and ../shared"]
fn uppaal_is_equivalent_and_a_library_reads_its_edges() {
    // The library judges the shape of the XML, and stumbles over a named constant in a declaration.
    let script = "import sys, uppaalpy
uppaalpy.Context.parse_context = lambda _: uppaalpy.Context.empty()
print(sum(it.graph.number_of_edges() for it in uppaalpy.NTA.from_xml(sys.argv[1]).templates))";
    let outcomes = sweep("uppaal", |model, _| {
        let text = model.run("export", "--to uppaal").stdout;
        assert_eq!(
            python(&["-c", script], &text),
            text.matches("<transition>").count().to_string()
        );
    });
    assert_eq!(count(&outcomes, "needs time"), 0);
}

/// Validates each model, and has `judge` look at each that passes. Gives the models by their result,
/// or by the cause of their refusal.
fn sweep(target: &str, judge: impl Fn(&Model, &Value)) -> BTreeMap<String, Vec<String>> {
    let (mut outcomes, mut faults) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for model in models(SHARE) {
        let run = model.run("validate", &format!("--against {target} --format json"));
        let report = run.json();
        let outcome = match (run.status, report["result"].as_str()) {
            (0, Some(result)) => {
                judge(&model, &report);
                Some(result)
            }
            (1, None) => Some("ill-formed"),
            (2, None) => CAUSES.into_iter().find(|cause| run.stdout.contains(cause)),
            _ => None,
        };
        match outcome {
            Some(outcome) => {
                outcomes.entry(outcome.to_owned()).or_default().push(model.to_string())
            }
            None => faults.push(format!("{model}: {run}")),
        }
    }
    for (outcome, models) in &outcomes {
        let few = if models.len() <= 12 { models.join(" ") } else { String::new() };
        println!("{target}: {outcome}: {} {few}", models.len());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    outcomes
}

fn count(outcomes: &BTreeMap<String, Vec<String>>, outcome: &str) -> usize {
    outcomes.get(outcome).map_or(0, Vec::len)
}

/// What Python prints, with a file that holds `text` as its last argument.
fn python(arguments: &[&str], text: &str) -> String {
    let folder = Folder::with(&[("export.xml", text)]);
    let mut python = Command::new("python3");
    let output = python.args(arguments).arg("export.xml").current_dir(folder.path()).output();
    Run::from(output.unwrap()).exits(0).stdout.trim().to_owned()
}
