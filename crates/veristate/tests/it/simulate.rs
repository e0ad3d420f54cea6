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
