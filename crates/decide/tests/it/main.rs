//! Each test runs on every engine of the build.

mod checks;
mod limits;
mod merging;
mod partial_order;
mod pathological;
mod simulation;
mod time;

use std::path::Path;

use veristate_decide::{Check, Defect, Engine, Outcome, Settings, Status, Trace, Watch};
use veristate_model::checked::CheckedModel;

const ENGINES: &[Engine] = &[
    Engine::Reference,
    Engine::Interpreter,
    #[cfg(feature = "jit")]
    Engine::Compiled,
];

fn model(text: &str) -> CheckedModel {
    veristate_testing::compile(text).unwrap_or_else(|errors| panic!("{text}\n{errors:#?}"))
}

fn check(model: &CheckedModel, settings: &Settings) -> Outcome {
    veristate_decide::check(model, settings, Watch::default()).expect("the model gets an answer")
}

fn on(engine: Engine) -> Settings {
    Settings { engine, ..Settings::default() }
}

/// The name and the text of each file in a folder, which is named from the root of the crate.
fn files(folder: &str) -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read = |path: &Path| (path.display().to_string(), std::fs::read_to_string(path).unwrap());
    let files: Vec<_> = paths.map(|path| read(&path)).collect();
    assert!(!files.is_empty());
    files
}

/// A line for each finding, but for built-in checks that hold.
fn findings(model: &CheckedModel, outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in &outcome.findings {
        let id = match finding.check {
            Check::BuiltIn(_) if finding.status == Status::Holds(None) => continue,
            Check::BuiltIn(check) => check.id(),
            Check::Requirement(id) => &model.requirements[id].name,
        };
        lines.push(match &finding.status {
            Status::Holds(trace) => format!("holds: {id}{}", length(trace.as_ref())),
            Status::Unknown(_) => format!("unknown: {id}"),
            Status::Violated(it) => {
                let cause = match it.defect {
                    Defect::UnreachableState { follows_from: Some(state) }
                    | Defect::DeadTransition { follows_from: Some(state) } => {
                        format!(", because of {}", model.vertices[state].subject)
                    }
                    _ => length(it.trace.as_ref()),
                };
                format!("violated: {id} in {}{cause}", it.subject.drawn(model).1)
            }
        });
    }
    lines
}

fn length(trace: Option<&Trace>) -> String {
    let Some(trace) = trace else { return String::new() };
    let looping = trace.loop_start.map_or(String::new(), |at| format!(", looping from {at}"));
    format!(" after {}{looping}", trace.steps.len())
}
