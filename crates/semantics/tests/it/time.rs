//! Timers, by the moments at which a model can log each line.

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::checked::{LONGEST, Value};
use veristate_model::run::Violation;
use veristate_semantics::{Step, System};

use crate::harness::{machine, model, read, steps};

/// The runs go on for this long.
const HORIZON: Value = 12;

/// Each log that a run can have by the horizon, as `line@time`, with the violation that ends it.
fn logs(text: &str) -> BTreeSet<Vec<(String, Value)>> {
    let model = read(text, &[]).model;
    let system = System::new(&model).with_logs();
    let (mut seen, mut logs) = (BTreeSet::new(), BTreeSet::new());
    let mut pending = vec![(None, 0, Vec::new())];
    while let Some(point) = pending.pop() {
        if !seen.insert(point.clone()) {
            continue;
        }
        let (state, now, log) = point;
        for Step { outcome, story, .. } in steps(&system, state.as_ref()) {
            let mut log = log.clone();
            log.extend(story.log.into_iter().map(|line| (line, now)));
            match outcome.map_err(|stop| stop.violation) {
                Ok(next) => pending.push((Some(next), now, log)),
                Err(violation) => {
                    let overflows = matches!(violation, Violation::QueueOverflow(..));
                    log.push((if overflows { "overflow" } else { "range" }.to_owned(), now));
                    logs.insert(log);
                }
            }
        }
        match state.and_then(|state| system.advance(&state, 1)) {
            Some(_) if now == HORIZON => _ = logs.insert(log),
            Some(later) => pending.push((Some(later), now + 1, log)),
            None => {}
        }
    }
    logs
}

/// Each line, with the moments at which some run logs it.
fn moments(text: &str) -> String {
    let mut moments = BTreeMap::<_, BTreeSet<_>>::new();
    for (line, time) in logs(text).into_iter().flatten() {
        moments.entry(line).or_default().insert(time);
    }
    Vec::from_iter(moments.iter().map(|(line, times)| format!("{line} {times:?}"))).join(" ")
}

#[test]
fn a_timer_expires_at_any_moment_of_its_interval() {
    let body = "initial -> A\nstate A\nstate B\nA -> B : after(2..4) / log \"x\"";
    assert_eq!(moments(&machine(body)), "x {2, 3, 4}");
}

#[test]
fn the_timer_of_a_composite_state_outlasts_the_transitions_inside_it() {
    let body = "initial -> A\nstate B\nA -> B : after(5) / log \"out\"
        state A { initial -> I\nstate I\nI -> I : after(2) / log \"in\" }";
    assert_eq!(moments(&machine(body)), "in {2, 4} out {5}");
}

#[test]
fn a_transition_is_tried_once() {
    let body = "var open: bool\ninitial -> A\nstate B\nA -> B : after(1) [open] / log \"out\"
        state A { on after(3) / log \"open\"; open = true }";
    assert_eq!(moments(&machine(body)), "open {3}");
}

#[test]
fn bounds_are_evaluated_after_the_entry_behaviour_and_then_kept() {
    let body = "var n: 0..9\ninitial -> A\nstate B\nA -> B : after(n) / log \"out\"
        state A { entry / n = 4\non after(1) / n = 9 }";
    assert_eq!(moments(&machine(body)), "out {4}");
}

#[test]
fn bounds_that_cross_are_a_violation() {
    let body = "var n: 0..9 = 5\ninitial -> A\nstate A\nA -> A : after(n..3)";
    assert_eq!(moments(&machine(body)), "range {0}");
}

#[test]
fn a_timer_with_several_sources_starts_with_the_last() {
    let body = "initial -> P\nstate B\nL, R -> B : after(2) / log \"out\"
        state P { region One { initial -> L\nstate L }
        region Two { initial -> Q\nstate Q\nstate R\nQ -> R : after(3) } }";
    assert_eq!(moments(&machine(body)), "out {5}");
}

#[test]
fn an_activity_waits_until_its_state_is_left() {
    let body = "initial -> A\nstate B\nA -> B : after(4)
        state A { do / wait 1..2; log \"one\"; wait 5; log \"two\" }";
    assert_eq!(moments(&machine(body)), "one {1, 2}");
}

#[test]
fn an_expiry_waits_for_a_suspended_object() {
    let text = model(
        "machine Slow { initial -> A\nstate A { defer ask }\nstate B { on ask(_) }\nA -> B : after(6) }
        machine M { initial -> A\nstate A { on after(1) / call ask(0) on slow
            on after(2) / log \"timer\"\ndo / wait 3; log \"wait\" } }
        object slow = Slow\nobject m = M",
    );
    assert_eq!(moments(&text), "timer {6} wait {6}");
}

#[test]
fn timed_signals_keep_their_gaps_their_assumption_and_their_budget() {
    let text = model(
        "machine M { initial -> A\nstate A\nstate B { on a / log \"a\" }\nA -> B : after(3) }
        object m = M\nenvironment { send a to m when m in B at most 2 every 2 }",
    );
    assert_eq!(moments(&text), "a {4, 6}");
}

#[test]
fn only_signals_with_one_fixed_delay_keep_their_order() {
    let orders = |delay| {
        let body = format!(
            "initial -> A : / send a after {delay}; send b after {delay}
            state A {{ on a / log \"a\"\non b / log \"b\" }}"
        );
        let logs = logs(&machine(&body)).into_iter();
        BTreeSet::from_iter(logs.map(|log| String::from_iter(log.into_iter().map(|it| it.0))))
    };
    assert_eq!(Vec::from_iter(orders("2")), ["ab"]);
    assert_eq!(Vec::from_iter(orders("2..3")), ["ab", "ba"]);
}

#[test]
fn a_pool_bounds_what_is_on_its_way_and_what_arrives() {
    let sending = |effect| format!("queue 1\ninitial -> A : / {effect}\nstate A {{ defer a }}");
    assert_eq!(moments(&machine(&sending("send a after 1; send a after 5"))), "overflow {0}");
    assert_eq!(moments(&machine(&sending("send a; send a after 5"))), "overflow {5}");
}

#[test]
fn any_amount_of_time_passes_at_once() {
    let text = machine(&format!("initial -> A\nstate A\nA -> A : after({LONGEST})"));
    let model = read(&text, &[]).model;
    let system = System::new(&model);
    let start = system.initial_steps().remove(0).outcome.unwrap();
    assert_eq!(system.longest_delay(&start), Some(LONGEST));
    assert_eq!(system.advance(&start, LONGEST + 1), None);
    assert_eq!(system.steps(&system.advance(&start, LONGEST - 1).unwrap()), []);
    let expiry = system.steps(&system.advance(&start, LONGEST).unwrap()).remove(0);
    assert_eq!((expiry.outcome, expiry.continued), (Ok(start), Vec::new()));
}
