//! `veristate simulate`.

use insta::assert_snapshot;
use serde_json::json;

use crate::program::{DOOR, Folder, LAMP, run};

const COIN: &str = "\
signal toss, spin
machine Coin {
  var heads: bool = false
  var spins: 0..1 = 0
  initial -> Still
  state Still {
    on toss / heads = any; log \"{heads}\"
    on spin / spins += 1
  }
}
";

fn coin() -> Folder {
    Folder::with(&[("coin.vsm", COIN)])
}

#[test]
fn by_hand_with_undo() {
    assert_snapshot!(coin().converse(&["simulate", "coin.vsm"], "u\n2\n9\n3\n3\nu\nt\nq\n"));
}

#[test]
fn a_script_with_a_watch() {
    assert_snapshot!(run(
        "simulate examples/turnstile.vsm --send coin --send gate.coin --watch gate.credit>1"
    ));
}

#[test]
fn all_outcomes_on_each_engine() {
    let outcome = |heads: bool| {
        let variables = json!({"Coin.heads": heads, "Coin.spins": 0});
        json!({"active": ["Coin.Still"], "variables": variables, "log": [heads.to_string()]})
    };
    for engine in ["auto", "reference", "interpreter"] {
        let line = format!("simulate coin.vsm --send toss --all --format json --engine {engine}");
        assert_eq!(
            coin().run(&line).exits(0).json()["outcomes"],
            json!([outcome(false), outcome(true)])
        );
    }
}

#[test]
fn a_violation_fails_the_script() {
    coin().run("simulate coin.vsm --send spin --send spin").exits(1).says("stops here: range");
}

#[test]
fn a_trigger_in_prose_is_sent_as_it_is_drawn() {
    let folder = Folder::with(&[("lamp.mmd", &LAMP.replace("push", "pull the cord"))]);
    folder
        .run_with(&["simulate", "lamp.mmd", "--send", "pull the cord"])
        .exits(0)
        .says("Off -> On");
}

#[test]
fn an_unknown_event_is_invalid() {
    coin().run("simulate coin.vsm --send tos").exits(2).says("toss");
}

#[test]
fn one_of_several_diagrams_has_to_be_picked() {
    let folder = Folder::with(&[("page.md", &format!("```mermaid\n{LAMP}```\n\n").repeat(2))]);
    folder.run("simulate page.md --send push").exits(2).says("--diagram");
    folder.run("simulate page.md --send push --diagram 2").exits(0).says("Off -> On");
}

#[test]
fn a_replay_holds_until_the_model_changes() {
    let folder = Folder::with(&[("door.vsm", DOOR)]);
    folder.write("saved.json", folder.run("check door.vsm --format json").stdout);
    let replay = "simulate door.vsm --replay saved.json";
    folder.run(replay).exits(0).says("Closed -> Jammed").says("still a run");
    folder.run(&format!("{replay} --result livelock")).exits(2).says("can be `deadlock`");
    folder.write("door.vsm", DOOR.replace("-> Jammed", "-> Closed"));
    assert_snapshot!(folder.run(replay).exits(1));
}

#[test]
fn a_violation_that_is_cured_no_longer_replays() {
    let folder = coin();
    folder.write("saved.json", folder.run("check coin.vsm --format json").stdout);
    folder.run("simulate coin.vsm --replay saved.json --result range").exits(0);
    folder.write("coin.vsm", COIN.replace("spins += 1", "spins = 1"));
    folder.run("simulate coin.vsm --replay saved.json").exits(1).says("step 2");
}

const KETTLE: &str = "\
signal on, whistle
machine Kettle {
  initial -> Cold
  state Cold { on whistle / log \"whistle\" }
  state Heating
  Cold -> Heating : on
  Heating -> Cold : after(2min..3min) / send whistle after 500ms
}
";

fn kettle() -> Folder {
    Folder::with(&[("kettle.vsm", KETTLE)])
}

#[test]
fn time_passes_by_hand() {
    let typed = "w\n1\nw 5\nw 1h\nw 30s\nu\nw\nw 10s\n1\nw\nw\nt\nq\n";
    assert_snapshot!(kettle().converse(&["simulate", "kettle.vsm"], typed));
}

#[test]
fn a_script_waits_between_its_events() {
    assert_snapshot!(kettle().run("simulate kettle.vsm --wait 1s --send on --wait 100h --send on"));
}

#[test]
fn a_timer_expires_at_any_moment_of_its_interval_on_each_engine() {
    for engine in ["auto", "reference", "interpreter"] {
        let line = "simulate kettle.vsm --send on --wait 150s --all --format json --engine";
        let report = kettle().run(&format!("{line} {engine}")).exits(0).json();
        let outcomes = report["outcomes"].as_array().unwrap().iter();
        let ends =
            Vec::from_iter(outcomes.map(|it| json!([it["time"], it["active"][0], it["log"]])));
        let wanted = json!([
            [150_000, "Kettle.Cold", []],
            [150_000, "Kettle.Cold", ["whistle"]],
            [150_000, "Kettle.Heating", []]
        ]);
        assert_eq!(json!(ends), wanted);
    }
}

#[test]
fn a_wait_has_the_units_of_the_model() {
    kettle().run("simulate kettle.vsm --wait 5").exits(2).says("`ms`, `s`");
    coin().run("simulate coin.vsm --wait 5").exits(2).says("no timer");
}

#[test]
fn a_replay_keeps_to_the_saved_times() {
    let folder = kettle();
    let replay = |steps, until| {
        let trace = json!({"steps": steps, "until": until});
        folder.write("saved.json", json!({"results": [{"id": "it", "trace": trace}]}).to_string());
        folder.run("simulate kettle.vsm --replay saved.json")
    };
    let cooling_at = |time| json!([{"event": "on", "time": 1000}, {"time": time}]);
    replay(cooling_at(121_000), 121_500).exits(0).says("until 121500ms");
    replay(cooling_at(121_000), 121_501).exits(1).says("time can no longer pass");
    replay(cooling_at(120_999), 121_000).exits(1).says("no such step");
    replay(cooling_at(181_001), 181_001).exits(1).says("time cannot pass until 181001ms");
}
