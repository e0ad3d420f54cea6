//! Calls, their results, and objects that finish.

use veristate_model::run::Fact;

use crate::harness::{model, runs};
use crate::search::{errors, facts};

/// Two objects with these bodies. The client's attribute `x` is for results.
fn pair(client: &str, server: &str) -> String {
    model(&format!(
        "machine Client {{\nvar x: 0..3\n{client}\n}}
         machine Server {{\n{server}\n}}
         object server = Server
         object client = Client"
    ))
}

const ASKING: &str = "initial -> A : / x = call ask(2) on server; log \"{x}\"\nidle state A";

#[test]
fn the_last_return_of_the_step_is_the_result() {
    let server = "initial -> S
                  state S
                  state T { entry ask(k) / return k + 1; log \"unreached\" }
                  S -> T : ask(k) / return k";
    assert_eq!(runs(&pair(ASKING, server), &[]), ["3 -> client.A server.T"]);
}

#[test]
fn a_call_that_nothing_answers_gives_the_default() {
    let text = pair(ASKING, "initial -> S\nstate S");
    assert_eq!(runs(&text, &[]), ["1 -> client.A server.S"]);
    assert!(facts(&text).iter().any(|fact| matches!(fact, Fact::Unhandled(..))));
}

#[test]
fn a_callee_that_finishes_first_gives_the_default() {
    let text = pair(ASKING, "initial -> S\nstate S\nfinal F\nS -> F");
    assert_eq!(runs(&text, &[]), ["1 -> client.A server.F"]);
}

#[test]
fn a_call_to_a_finished_object_gives_the_default_and_is_noted() {
    let text = pair(ASKING, "initial -> F\nfinal F");
    assert_eq!(runs(&text, &[]), ["1 -> client.A server.F"]);
    assert!(facts(&text).iter().any(|fact| matches!(fact, Fact::SentToFinished(..))));
}

#[test]
fn a_caller_that_waits_for_ever_is_a_deadlock() {
    assert_eq!(errors(&pair(ASKING, "initial -> S\nidle state S { defer ask }")), "deadlock");
}

#[test]
fn a_transition_whose_call_is_never_answered_has_been_traversed() {
    let facts = facts(&pair(ASKING, "initial -> S\nidle state S { defer ask }"));
    assert_eq!(facts.iter().filter(|fact| matches!(fact, Fact::Traversed(_))).count(), 2);
}

#[test]
fn a_result_outside_its_type_is_a_violation() {
    assert_eq!(
        errors(&pair(ASKING, "initial -> S\nstate S { on ask(k) / return k - 2 }")),
        "range"
    );
}

#[test]
fn a_restarted_activity_never_gets_the_result_of_its_old_call() {
    let client = "var round: 1..2
                  initial -> A : / send a
                  idle state A { do / x = call ask(round) on server; assert x == round }
                  A -> A : a / round = 2";
    assert_eq!(
        errors(&pair(client, "initial -> S\nidle state S { on ask(k) / return max(k, 1) }")),
        ""
    );
}

#[test]
fn a_broadcast_reaches_only_other_objects_that_mention_the_signal() {
    let client = "initial -> A : / broadcast a; broadcast b\nstate A { on a / log \"client\" }";
    let server = "queue 1\ninitial -> S\nstate S { on a / log \"server\" }";
    assert_eq!(runs(&pair(client, server), &[]), ["server -> client.A server.S"]);
}
