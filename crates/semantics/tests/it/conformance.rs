//! The suites: our rulings, and what lies in `../shared` beside the repository, where it does.

use std::collections::BTreeSet;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use crate::harness::{Rest, read, simulate};
use crate::search::Space;

#[test]
fn rulings_have_their_one_outcome() {
    each_model(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rulings"), |_, text| {
        let parts = |key, separator| {
            heading(text, key)
                .map_or(Vec::new(), |it| it.split(separator).map(str::to_owned).collect())
        };
        let sends = Vec::from_iter(heading(text, "send").unwrap().split(' '));
        let expected = Rest { leaves: parts("active", " "), log: parts("log", " | ") };
        difference(simulate(text, &sends), BTreeSet::from([expected]))
    });
}

#[test]
fn pssm_tests_have_exactly_their_traces() {
    let Some(folder) = shared("conformance/pssm") else { return };
    each_model(&folder, |path, text| {
        let answer = read_to_string(path.with_extension("expected.json")).unwrap();
        let answer: serde_json::Value = serde_json::from_str(&answer).unwrap();
        let sends: Vec<String> = serde_json::from_value(answer["send"].clone()).unwrap();
        let rests = simulate(text, &Vec::from_iter(sends.iter().map(String::as_str)));
        let traces: BTreeSet<_> = rests.into_iter().map(|rest| rest.log).collect();
        difference(traces, serde_json::from_value(answer["traces"].clone()).unwrap())
    });
}

#[test]
#[ignore = "takes a minute without optimisation"]
fn random_models_have_their_states_and_errors() {
    let Some(folder) = shared("conformance/random") else { return };
    each_model(&folder, |_, text| {
        let model = read(text, &[]).model;
        let (states, errors) = heading(text, "expect").unwrap().split_once(" errors=").unwrap();
        let is_temporal = |id: &str| {
            let mut all = model.requirements.values();
            all.any(|it| it.name == id && !Space::judges(&it.property))
        };
        let errors = errors.split(',').filter(|&id| id != "none" && !is_temporal(id)).collect();
        let space = Space::of(&model);
        let found = format!("states={}", space.states.len());
        difference((found.as_str(), space.errors()), (states, errors))
    });
}

#[test]
#[ignore = "takes minutes without optimisation"]
fn small_benchmarks_have_their_states_and_errors() {
    let Some(folder) = shared("bench") else { return };
    for line in read_to_string(folder.join("expected.tsv")).unwrap().lines() {
        let [name, size, defines, states, _, violated] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("not six columns: {line}");
        };
        // A timed model has no count.
        let (Ok(states), "small" | "failing") = (states.parse::<usize>(), size) else { continue };
        let text = read_to_string(folder.join(name).with_extension("vsm")).unwrap();
        let model = read(&with_constants(&text, defines), &[]).model;
        let space = Space::of(&model);
        let errors = violated.split(',').filter(|&id| id != "-").collect();
        assert_eq!((space.states.len(), space.errors()), (states, errors), "{name}, {size}");
    }
}

/// The text with other values, given as `N=5 M=2`, for some of its constants.
fn with_constants(text: &str, defines: &str) -> String {
    let redefined = |line: &str| {
        let name = line.strip_prefix("const ")?.split(' ').next()?;
        let value = defines.split(' ').find_map(|it| it.strip_prefix(name)?.strip_prefix('='))?;
        Some(format!("const {name} = {value}"))
    };
    text.lines().map(|line| redefined(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

fn shared(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(folder);
    if !path.is_dir() {
        eprintln!("skipped: ../shared/{folder} is absent");
    }
    path.is_dir().then_some(path)
}

/// Holds each model in the folder to `problem`, and reports all that have one.
fn each_model(folder: &Path, problem: impl Fn(&Path, &str) -> Option<String>) {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let models: BTreeSet<_> = paths.filter(|it| it.extension() == Some("vsm".as_ref())).collect();
    assert!(!models.is_empty(), "no models in {}", folder.display());
    let problems = Vec::from_iter(models.iter().filter_map(|path| {
        let run = std::panic::AssertUnwindSafe(|| problem(path, &read_to_string(path).unwrap()));
        let problem = std::panic::catch_unwind(run).unwrap_or(Some("panicked".to_owned()))?;
        Some(format!("{}: {problem}", path.file_name()?.display()))
    }));
    assert!(
        problems.is_empty(),
        "{} of {}:\n{}",
        problems.len(),
        models.len(),
        problems.join("\n")
    );
}

/// What follows `// key: ` in the model's opening comments.
fn heading<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    text.lines().find_map(|line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
}

fn difference<T: PartialEq + std::fmt::Debug>(found: T, expected: T) -> Option<String> {
    (found != expected).then(|| format!("{found:?}, expected {expected:?}"))
}
