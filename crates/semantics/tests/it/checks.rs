//! Violations, deadlock, and conditions on steps.

use veristate_semantics::{Fault, System};

use crate::harness::{machine, read};
use crate::search::errors;

#[test]
fn a_violation_keeps_the_value_and_the_state_where_it_stopped() {
    let text = machine("var x: 0..2\ninitial -> A : / x = 2; x += 1\nstate A");
    let model = read(&text, &[]).model;
    let stop = System::new(&model).initial_steps().remove(0).outcome.unwrap_err();
    assert_eq!(stop.fault, Some(Fault::Outside { value: 3, low: 0, high: 2 }));
    assert_eq!(Vec::from_iter(stop.snapshot.variables.values()), [&2]);
}

#[test]
fn a_step_that_fails_is_still_a_step() {
    assert_eq!(errors(&machine("initial -> A\nstate A { on a / assert false }")), "assertion");
}

#[test]
fn waiting_inside_an_idle_state_is_no_deadlock() {
    let text =
        |kind: &str| machine(&format!("initial -> S\n{kind} S {{\ninitial -> A\nstate A\n}}"));
    assert_eq!(errors(&text("state")), "deadlock");
    assert_eq!(errors(&text("idle state")), "");
}

#[test]
fn steps_with_one_successor_are_told_apart_by_what_a_requirement_asks() {
    let text = machine("initial -> A\nstate A {\non a as One\non a as Two\n}")
        + "check one: never M fired One\ncheck two: never M fired Two";
    assert_eq!(errors(&text), "one two");
}

#[test]
fn nothing_has_been_sent_in_an_initial_state() {
    let text = machine("initial -> A : / send a\nidle state A")
        + "check sent: reachable M sent a\ncheck discarded: reachable M received a";
    assert_eq!(errors(&text), "sent");
}
