//! Unattended runs. The rulings are points of UML that libraries often get wrong.

use veristate_decide::{End, Ending, Script, simulate};
use veristate_model::checked::{CheckedModel, ObjectId};
use veristate_model::run::Message;

use crate::{ENGINES, files, model};

/// The endings of a script of events for the first object, on which all engines must agree.
fn endings(text: &str, events: &str, all: bool) -> Vec<(End, String, String)> {
    let model = model(text);
    let message = |name| {
        let (event, _) = model.events.iter().find(|(_, event)| event.name == name).unwrap();
        (ObjectId(0), Message { event, arguments: Vec::new() })
    };
    let run = |&engine| {
        let script = Script {
            engine,
            events: events.split_whitespace().map(message).collect(),
            all,
            ..Script::default()
        };
        let simulation = simulate(&model, &script).unwrap();
        assert_eq!(simulation.cut_short, None);
        simulation
            .endings
            .iter()
            .map(|it| (it.end, leaves(&model, it), it.log.join(" | ")))
            .collect()
    };
    let results: Vec<Vec<_>> = ENGINES.iter().map(run).collect();
    assert!(results.iter().all(|it| *it == results[0]), "{results:#?}");
    results[0].clone()
}

fn leaves(model: &CheckedModel, ending: &Ending) -> String {
    let active = &ending.snapshot.active;
    let is_leaf = |state: &&_| !active.iter().any(|&it| model.vertices[it].parent == Some(**state));
    let mut paths: Vec<String> = active.iter().filter(is_leaf).map(|&it| model.path(it)).collect();
    paths.sort();
    paths.join(" ")
}

fn ending(end: End, active: &str, log: &str) -> (End, String, String) {
    (end, active.to_owned(), log.to_owned())
}

#[test]
fn each_ruling_has_its_one_outcome() {
    for (name, text) in files("../semantics/tests/rulings") {
        let note = |key| text.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
        let wanted = ending(End::Rest, note("// active: "), note("// log: "));
        assert_eq!(endings(&text, note("// send: "), true), [wanted], "{name}");
    }
}

#[test]
fn each_order_of_logs_is_an_outcome() {
    let text = r#"signal go
        machine M {
          region Left {
            initial -> A
            state A { on go / log "a" }
          }
          region Right {
            initial -> B
            state B { on go / log "b" }
          }
        }"#;
    let wanted = ["a | b", "b | a"].map(|log| ending(End::Rest, "M.A M.B", log));
    assert_eq!(endings(text, "go", true), wanted);
}

#[test]
fn a_deferred_call_does_not_hold_up_the_script() {
    let text = r#"signal wake
        operation ask
        machine M {
          queue 1
          initial -> Asleep
          state Asleep { defer ask }
          state Awake { on ask / log "asked" }
          Asleep -> Awake : wake
        }"#;
    assert_eq!(endings(text, "ask wake", true), [ending(End::PoolFull(1), "M.Asleep", "")]);
    let roomy = text.replace("queue 1", "queue 2");
    assert_eq!(endings(&roomy, "ask wake", true), [ending(End::Rest, "M.Awake", "asked")]);
}

#[test]
fn a_run_that_breaks_says_so() {
    let text = "signal go\nmachine M {\ninitial -> A\nstate A { on go / assert false }\n}";
    assert_eq!(endings(text, "go", false), [ending(End::Broken, "M.A", "")]);
}

#[test]
fn a_single_run_comes_to_rest_if_it_can() {
    let text = "machine M {\ninitial -> A\nstate A\nstate B\nA -> A\nA -> B\n}";
    let rest = ending(End::Rest, "M.B", "");
    assert_eq!(endings(text, "", true), [rest.clone(), ending(End::Restless, "M.A", "")]);
    assert_eq!(endings(text, "", false), [rest]);
}

#[test]
fn a_run_that_logs_for_ever_is_restless() {
    let text = "machine M {\ninitial -> A\nstate A\nA -> A : / log \"again\"\n}";
    assert_eq!(endings(text, "", true), [ending(End::Restless, "M.A", "again")]);
}
