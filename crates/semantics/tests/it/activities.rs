//! Do-activities.

use crate::harness::{machine, runs};
use crate::search::verdict;

#[test]
fn an_activity_is_abandoned_between_any_two_statements() {
    let text = machine(
        "initial -> A : / send a
         state A { do / log \"one\"; log \"two\" }
         state B
         A -> B : a",
    );
    assert_eq!(runs(&text, &[]), ["-> M.B", "one -> M.B", "one two -> M.B"]);
}

#[test]
fn a_test_is_a_statement_and_a_loop_is_not() {
    let states = |body: &str| {
        verdict(&machine(&format!("var x: bool\ninitial -> A\nstate A {{ do / {body} }}"))).0
    };
    assert_eq!(states("if not x { x = true }"), 3);
    assert_eq!(states("for i in 1..2 { x = true }"), 3);
}

#[test]
fn an_activity_holds_a_local_only_while_it_is_in_scope() {
    let text =
        machine("initial -> A\nstate A { do / if true { accept v(k); log \"{k}\" }; accept a }");
    // Before the test, at the first accept, three at the log, at the second accept, ended.
    assert_eq!(verdict(&text).0, 7);
}

#[test]
fn an_accept_takes_a_signal_instead_of_the_transitions() {
    let text = machine("initial -> A\nstate A { do / accept a; log \"do\" }\nstate B\nA -> B : a");
    assert_eq!(runs(&text, &["a"]), ["-> M.B", "do -> M.A"]);
}

#[test]
fn an_accept_takes_a_deferred_signal() {
    let text = machine("initial -> A\nstate A {\ndefer a\ndo / accept a\n}\nstate B\nA -> B");
    assert_eq!(runs(&text, &["a"]), ["-> M.B"]);
}

#[test]
fn an_activity_runs_between_actions_unless_regions_are_ordered() {
    let text = machine(
        "initial -> S
         state S {
           do / log \"do\"
           initial -> A
           state A { entry / log \"A\" }
         }",
    );
    assert_eq!(runs(&text, &[]), ["A do -> M.S.A", "do A -> M.S.A"]);
    assert_eq!(runs(&(text + "option regions = ordered"), &[]), ["A do -> M.S.A"]);
}
