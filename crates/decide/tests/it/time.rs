//! Deadlines and their tight bounds, the times of runs, and symmetry among objects with timers.

use veristate_decide::{
    BuiltIn, Check, Defect, Engine, Outcome, Random, Reduction, Settings, Status, TightBound,
    Trace, Undecided,
};

use crate::{ENGINES, check, model, on};

const OVEN: &str = "signal start, beat, poke
    machine Oven {
      initial -> Cold
      idle state Cold
      state On {
        on after(4) / send beat
        on beat
        initial -> Heating
        state Heating
        state Hot { on poke }
        Heating -> Hot : after(2..3)
      }
      state Cooling
      Cold -> On : start
      On -> Cooling : after(10..12)
      Cooling -> Cooling : poke
      Cooling -> Cold : after(5)
    }";

fn status_of_last(outcome: &Outcome) -> &Status {
    &outcome.findings.last().unwrap().status
}

fn trace(status: &Status) -> &Trace {
    match status {
        Status::Holds(trace) => trace.as_ref().unwrap(),
        Status::Violated(violated) => violated.trace.as_ref().unwrap(),
        Status::Unknown(why) => panic!("{why:?}"),
    }
}

fn times(trace: &Trace) -> Vec<i64> {
    trace.steps.iter().map(|step| step.time).collect()
}

/// `None` if the requirement holds.
fn tight_bound(machine: &str, claim: &str) -> Option<TightBound> {
    let model = model(&format!("{machine}\ncheck it: {claim}"));
    let bounds = ENGINES.iter().map(|&engine| match status_of_last(&check(&model, &on(engine))) {
        Status::Holds(_) => None,
        Status::Violated(it) if let Defect::Untimely { tight, .. } = it.defect => Some(tight),
        other => panic!("{claim}: {other:?}"),
    });
    bounds
        .reduce(|first, other| (first == other).then_some(first).expect("the engines agree"))
        .unwrap()
}

#[test]
fn a_bound_that_fails_comes_with_the_nearest_that_holds() {
    for (claim, wanted) in [
        ("in Heating leads to in Hot within 3", None),
        ("in Heating leads to in Hot within 2", Some(TightBound::Is(3))),
        ("in On leads to in Cooling within 0", Some(TightBound::Is(12))),
        ("in On leads to in Cooling not before 10", None),
        ("in On leads to in Cooling not before 11", Some(TightBound::Is(10))),
        ("in Hot leads to in Cooling not before 100", Some(TightBound::Is(7))),
        ("reachable in Cooling within 10", None),
        ("reachable in Cooling within 9", Some(TightBound::Is(10))),
        ("reachable (in Hot and in Cold) within 9", Some(TightBound::None)),
    ] {
        assert_eq!(tight_bound(OVEN, claim), wanted, "{claim}");
    }
}

#[test]
fn no_deadline_holds_where_the_environment_can_wait_or_restart_a_timer() {
    assert_eq!(tight_bound(OVEN, "eventually in On within 99"), Some(TightBound::None));
    assert_eq!(tight_bound(OVEN, "in Cooling leads to in Cold within 9"), Some(TightBound::None));
}

#[test]
fn nothing_is_sent_while_time_passes() {
    let claim = "in On leads to (Oven sent beat or in Cooling) within 4";
    assert_eq!(tight_bound(OVEN, claim), Some(TightBound::Is(8)));
}

#[test]
fn a_stay_counts_only_where_time_can_pass() {
    let race = "machine M {\ninitial -> A\nstate A { on after(2) as Early }\nstate B
        A -> B as Leave : after(2)\n}";
    let quiet = "not M fired Early and not M fired Leave";
    assert_eq!(
        tight_bound(race, &format!("reachable (in B and {quiet}) within 1")),
        Some(TightBound::Is(2))
    );
    assert_eq!(
        tight_bound(race, &format!("M fired Early leads to (in A and {quiet}) not before 1")),
        None
    );
}

#[test]
fn a_stay_of_less_than_one_unit_is_no_pass() {
    let status = |longest| {
        let text = format!(
            "signal go\nmachine M {{\ninitial -> A\nidle state A\nstate B\nidle state C
        A -> B : go\nB -> C : after(0..{longest})\n}}
        check gap: in B and not M received go leads to in C not before 1"
        );
        status_of_last(&check(&model(&text), &on(Engine::Auto))).clone()
    };
    assert_eq!(status(0), Status::Holds(None));
    assert_eq!(status(1), Status::Unknown(Undecided::ShortStay));
}

#[test]
fn a_model_without_timers_answers_at_once_or_waits_for_its_environment() {
    let door =
        "signal push\nmachine Door {\ninitial -> Shut\nidle state Shut\nstate Ajar\nidle state Open
        Shut -> Ajar : push\nAjar -> Open\nOpen -> Shut : push\n}";
    assert_eq!(tight_bound(door, "in Ajar leads to in Open within 0"), None);
    assert_eq!(tight_bound(door, "in Open leads to in Shut within 5"), Some(TightBound::None));
    assert_eq!(tight_bound(door, "in Open leads to in Shut not before 1"), Some(TightBound::Is(0)));
}

#[test]
fn a_late_run_ends_with_the_wait_that_misses_the_deadline() {
    let model = model(&format!("{OVEN}\ncheck it: in Hot leads to in Cooling within 9"));
    let outcome = check(&model, &on(Engine::Auto));
    let trace = trace(status_of_last(&outcome));
    assert_eq!((times(trace), trace.until), (vec![0, 2, 4, 4], Some(12)));
}

#[test]
fn a_loop_takes_time() {
    let model = model(&format!("{OVEN}\ncheck it: in Cooling leads to in Cold"));
    let outcome = check(&model, &on(Engine::Auto));
    let trace = trace(status_of_last(&outcome));
    assert!(trace.steps[trace.loop_start.unwrap() - 1].time < trace.last().time);
}

fn fischer(constants: &[(&str, &str)]) -> String {
    let text = include_str!("../../../../bench/fischer.vsm").to_owned();
    constants.iter().fold(text, |text, (old, new)| text.replace(old, new))
}

#[test]
fn processes_that_differ_only_in_their_clocks_count_in_any_order() {
    let model = model(&fischer(&[("N = 3", "N = 5")]));
    let plain = check(&model, &Settings { reduce: false, ..on(Engine::Auto) });
    let reduced = check(&model, &on(Engine::Auto));
    assert_eq!(plain.findings, reduced.findings);
    assert_eq!(reduced.search.reductions, [Reduction::Symmetry]);
    assert!(reduced.search.states * 20 < plain.search.states);
}

#[test]
fn each_of_several_symmetric_processes_gets_its_own_run() {
    let each =
        "check with[i: N]: never (p[i] in Critical and (count j in 0..N-1: p[j] in Critical) > 1)";
    let model = model(&(fischer(&[("WAIT = 11", "WAIT = 10")]) + each));
    let outcome = check(&model, &on(Engine::Auto));
    assert_eq!(outcome.search.reductions, [Reduction::Symmetry]);
    let requirements =
        outcome.findings.iter().filter(|it| matches!(it.check, Check::Requirement(_)));
    let runs = Vec::from_iter(requirements.map(|it| times(trace(&it.status))));
    assert_eq!(runs, [[0, 0, 0, 10, 10, 20]; 4]);
}

#[test]
fn random_runs_keep_to_the_timers() {
    let random = Settings { random: Some(Random { runs: 4, seed: 1 }), ..on(Engine::Auto) };
    let sound = check(&model(&fischer(&[])), &random);
    assert!(matches!(status_of_last(&sound), Status::Unknown(_)));
    let broken = check(&model(&fischer(&[("WAIT = 11", "WAIT = 10")])), &random);
    assert!(trace(status_of_last(&broken)).last().time >= 20);
    let timelock = broken.findings.iter().find(|it| it.check == BuiltIn::Timelock.into());
    assert!(matches!(timelock.unwrap().status, Status::Unknown(_)));
}
