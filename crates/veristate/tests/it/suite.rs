//! `veristate tests`.

use serde_json::{Value, json};

use crate::program::{Folder, LAMP, run};

fn suite(name: &str, text: &str, flags: &str) -> Value {
    let line = format!("tests {name} --format json {flags}");
    Folder::with(&[(name, text)]).run(line.trim_end()).exits(0).json()
}

fn steps(suite: &Value) -> impl Iterator<Item = &Value> {
    suite["tests"].as_array().unwrap().iter().flat_map(|test| test["steps"].as_array().unwrap())
}

#[test]
fn a_step_has_its_event_and_its_outcomes() {
    let suite = run("tests examples/turnstile.vsm --format json").exits(0).json();
    assert_eq!((&suite["covered"], &suite["uncovered"]), (&suite["total"], &json!([])));
    let first = steps(&suite).next().unwrap();
    assert_eq!(first["send"], "gate.coin");
    assert_eq!(
        first["outcomes"],
        json!([{"active": ["gate.Unlocked"], "variables": {"gate.credit": 1}, "log": []}])
    );
}

#[test]
fn a_sketch_is_covered_in_each_way() {
    for (cover, total) in [("states", 2), ("transitions", 3), ("pairs", 3)] {
        let suite = suite("lamp.mmd", LAMP, &format!("--cover {cover}"));
        assert_eq!((&suite["covered"], &suite["total"]), (&json!(total), &json!(total)), "{cover}");
    }
}

#[test]
fn no_test_is_the_beginning_of_another() {
    let model = "signal go\nmachine M {\n var n: 0..1\n initial -> A\n state A\n state B\n \
                 A -> B : go / n = any\n}";
    assert_eq!(suite("m.vsm", model, "")["tests"].as_array().unwrap().len(), 1);
}

#[test]
fn the_same_model_gives_the_same_suite() {
    for format in ["text", "json", "gherkin", "pytest", "rust", "gtest"] {
        let line = format!("tests examples/player.puml --cover pairs --format {format}");
        assert_eq!(run(&line).exits(0).stdout, run(&line).stdout);
    }
}

#[test]
fn a_step_says_what_it_needs_of_time_and_of_prose() {
    let suite = run("tests examples/dishwasher/dishwasher.vsm --format json").exits(0).json();
    assert_eq!(suite["time_unit"], "ms");
    assert_eq!(steps(&suite).next().unwrap()["assume"], json!({"the tap is on": true}));
    let waits: Vec<_> = steps(&suite).filter(|step| step["wait"].is_number()).collect();
    let after = |step: &Value| step["outcomes"][0]["active"][0].clone();
    assert!(
        waits
            .iter()
            .any(|it| it["wait"] == 20 * 60_000 - 1 && after(it) == "washer.Running.Drying")
    );
    assert!(waits.iter().any(|it| after(it) == "washer.Idle"));
}

#[test]
fn what_cannot_be_covered_is_named_and_explained() {
    let model = "
signal go, poke, done
machine M {
  var n: 0..1 = 0
  initial -> Idle
  state Idle
  state Busy { entry / send done }
  state Poked { do / n = 0 }
  Idle -> Busy : go
  Busy -> Poked : done
  Poked -> Idle
  Poked -> Busy : poke
  Idle -> Poked : poke [n == 1]
}";
    let reasons = |model: &str| {
        let reason =
            |it: &Value| format!("{} {}: {}", it["location"]["line"], it["subject"], it["reason"]);
        Vec::from_iter(
            suite("m.vsm", model, "")["uncovered"].as_array().unwrap().iter().map(reason),
        )
    };
    assert_eq!(
        reasons(model),
        [r#"12 "Poked -> Busy": "race""#, r#"13 "Idle -> Poked": "unreachable""#]
    );
    let restless = model
        .replace("Idle -> Poked : poke [n == 1]", "state Spin\n Idle -> Spin : go\n Spin -> Spin");
    assert_eq!(reasons(&restless)[1], r#"14 "Idle -> Spin": "unsettled""#);
    let overflowing = model.replace("[n == 1]", "/ n = n + 2");
    assert_eq!(reasons(&overflowing)[1], r#"13 "Idle -> Poked": "unsettled""#);
}

#[test]
fn a_suite_that_a_limit_cut_short_is_no_pass() {
    let model = "signal up\nmachine M {\n var n: 0..500\n initial -> A\n state A { on up [n < 500] / n += 1 }\n \
                 state B\n A -> B : up [n == 500]\n}";
    let folder = Folder::with(&[("m.vsm", model)]);
    folder.run("tests m.vsm --max-states 50").exits(3).says("raise `--max-states`");
    folder.run("tests m.vsm").exits(0).says("3 of 3 transitions covered");
}

#[test]
fn a_faulty_model_leaves_no_file() {
    let folder = Folder::with(&[("m.vsm", "machine M {\n initial -> Nowhere\n}")]);
    folder.run("tests m.vsm --format pytest -o test_m.py").exits(2).says("no state `Nowhere`");
    assert!(!folder.path().join("test_m.py").exists());
}
