//! Which step an object may take, and which transitions answer an event.

use crate::harness::{machine, model, runs};
use crate::search::{errors, verdict};

#[test]
fn a_completion_event_comes_before_the_pool() {
    let text = machine(
        "initial -> A : / send a
         state A
         state B
         state Wrong
         A -> B
         A -> Wrong : a",
    );
    assert_eq!(runs(&text, &[]), ["-> M.B"]);
}

#[test]
fn an_event_leaves_the_pool_before_any_behavior_runs() {
    let text = machine("queue 1\ninitial -> A : / send a\nstate A { on a / send a }");
    assert_eq!(verdict(&text), (1, String::new()));
}

#[test]
fn an_inner_transition_wins_only_if_it_is_enabled() {
    let text = machine(
        "initial -> Outer
         state Outer {
           initial -> Inner
           state Inner { on v(k) [k == 1] / log \"inner\" }
           on v / log \"outer\"
         }",
    );
    assert_eq!(runs(&text, &["v(1)", "v(2)"]), ["inner outer -> M.Outer.Inner"]);
}

#[test]
fn an_outer_transition_does_not_lift_a_deferral() {
    let text = machine(
        "initial -> Outer
         state Outer {
           initial -> Busy
           state Busy { defer a }
           state Free
           Busy -> Free : b / log \"b\"
           on a / log \"a\"
         }",
    );
    assert_eq!(runs(&text, &["a", "b"]), ["b a -> M.Outer.Free"]);
}

#[test]
fn any_skips_what_the_state_names_whatever_the_guard() {
    let text = machine("initial -> A\nstate A {\non a [false]\non any / log \"any\"\n}");
    assert_eq!(runs(&text, &["a", "b"]), ["any -> M.A"]);
}

#[test]
fn a_change_transition_has_no_priority() {
    let text = machine(
        "initial -> Outer
         state Outer {
           initial -> A
           state A
           state B
           A -> B : when(true) / log \"inner\"
         }
         state Done
         Outer -> Done : when(true)",
    );
    assert_eq!(runs(&text, &[]), ["-> M.Done", "inner -> M.Done"]);
}

#[test]
fn a_named_unknown_goes_one_way_in_a_step() {
    let text = |unknown: &str| {
        machine(&format!("initial -> A\nidle state A {{ on a [{unknown}] / assert {unknown} }}"))
    };
    assert_eq!(errors(&text("?ready")), "");
    assert_eq!(errors(&text("?")), "assertion");
}

#[test]
fn a_guard_that_fails_is_a_violation_even_if_outranked() {
    let text = machine(
        "var x: 0..1
         initial -> Outer
         state Outer {
           initial -> Inner
           state Inner { on a / x = 1 }
           on a [1 / x == 1]
         }",
    );
    assert_eq!(verdict(&text), (1, "range".to_owned()));
}

const COUNTER: &str = "machine M {
  var n: 0..3
  initial -> A
  idle state A { on a / n += 1 }
}
object m = M";

#[test]
fn a_budget_bounds_the_environment() {
    let text = model(&format!("{COUNTER}\nenvironment {{ send a to m at most 3 }}"));
    assert_eq!(verdict(&text), (4, String::new()));
}

#[test]
fn an_assumption_bounds_the_environment() {
    let text = model(&format!("{COUNTER}\nenvironment {{ send a to m when m.n < 2 }}"));
    assert_eq!(verdict(&text), (3, String::new()));
}

#[test]
fn a_patient_environment_waits_for_the_pool() {
    let text = machine("queue 1\ninitial -> A\nstate A {\non a / send b\non b\n}");
    assert_eq!(errors(&text), "queue-overflow");
    assert_eq!(errors(&(text + "option environment = patient")), "");
}
