//! Searches that are cut short, checks that are left out, and random runs.

use std::sync::atomic::AtomicBool;

use veristate_decide::{
    AfterError, BuiltIn, Check, Engine, Limit, Outcome, Random, Settings, Status, Undecided, Watch,
};

use crate::{ENGINES, check, findings, model, on};

/// Two counters that run by themselves, and `extra` after them.
fn counters(most: u32, extra: &str) -> String {
    format!(
        "signal up
        machine Counter {{
          var n: 0..{most} = 0
          initial -> Counting
          state Counting {{ on up / n = (n + 1) % ({most} + 1) }}
        }}
        object a = Counter
        object b = Counter
        environment {{
          send up to a
          send up to b
        }}
        {extra}"
    )
}

fn status(outcome: &Outcome, check: BuiltIn) -> &Status {
    let finding = outcome.findings.iter().find(|it| it.check == Check::BuiltIn(check));
    &finding.expect("the check has a result").status
}

#[test]
fn an_interrupted_search_shows_no_absence() {
    let model =
        model(&counters(1000, "check low: always a.n < 900\ncheck high: reachable a.n == 900"));
    for &engine in ENGINES {
        let watch = Watch { interrupt: Some(&AtomicBool::new(true)), ..Watch::default() };
        let outcome = veristate_decide::check(&model, &on(engine), watch).unwrap();
        assert_eq!(outcome.search.stopped, Some(Limit::Interrupted));
        let lines = findings(&model, &outcome);
        assert!(lines.iter().all(|line| line.starts_with("unknown")), "{lines:?}");
        for id in ["deadlock", "livelock", "assertion", "stuck-object", "low", "high"] {
            assert!(lines.contains(&format!("unknown: {id}")), "{lines:?}");
        }
    }
}

#[test]
fn fail_fast_stops_at_the_first_error() {
    let model = model(&counters(1000, "check low: always a.n < 3\ncheck far: always b.n < 900"));
    for &engine in ENGINES {
        let outcome = check(&model, &Settings { after_error: AfterError::FailFast, ..on(engine) });
        assert_eq!(outcome.search.stopped, Some(Limit::Error));
        let lines = findings(&model, &outcome);
        assert_eq!(lines[lines.len() - 2..], ["violated: low in low after 3", "unknown: far"]);
    }
}

#[test]
fn stuck_object_on_a_large_model_must_be_asked_for() {
    let model = model(&counters(320, ""));
    let settings = Settings { reduce: false, ..on(Engine::Auto) };
    let unknown = Status::Unknown(Undecided::TooManyStates(100_000));
    assert_eq!(*status(&check(&model, &settings), BuiltIn::StuckObject), unknown);
    let insisting = Settings { insist_on_stuck_object: true, ..settings };
    assert_eq!(*status(&check(&model, &insisting), BuiltIn::StuckObject), Status::Holds(None));
}

#[test]
fn a_skipped_check_that_stops_steps_is_named() {
    let model = model(
        "signal up
        machine M {
          var n: 0..1 = 0
          initial -> A
          state A { on up / n += 1 }
        }
        check share: always 1 / (1 - M.n) > 0",
    );
    for &engine in ENGINES {
        let skipped = [BuiltIn::Range.into(), BuiltIn::Assertion.into()].into();
        let outcome = check(&model, &Settings { skipped, ..on(engine) });
        assert_eq!(outcome.search.hidden, [BuiltIn::Range]);
        assert_eq!(findings(&model, &outcome), ["unknown: share"]);
    }
}

#[test]
fn a_random_run_to_an_error_is_shortened() {
    let model = model(&counters(1_000_000, "check low: always a.n < 10"));
    for &engine in ENGINES {
        let settings = Settings { random: Some(Random { runs: 1, seed: 7 }), ..on(engine) };
        let outcome = check(&model, &settings);
        assert_eq!(outcome, check(&model, &settings));
        let Some(Status::Violated(found)) = outcome.findings.last().map(|it| &it.status) else {
            panic!("{outcome:?}")
        };
        let trace = found.trace.as_ref().unwrap();
        assert_eq!((trace.steps.len(), trace.shortest), (10, false), "{engine:?}");
    }
}

#[test]
fn random_runs_without_an_error_are_no_pass() {
    let model = model(&counters(2, ""));
    for &engine in ENGINES {
        let outcome =
            check(&model, &Settings { random: Some(Random { runs: 3, seed: 1 }), ..on(engine) });
        assert_eq!(outcome.search.stopped, Some(Limit::Random));
        assert_eq!(
            *status(&outcome, BuiltIn::Deadlock),
            Status::Unknown(Undecided::CutShort(Limit::Random))
        );
    }
}
