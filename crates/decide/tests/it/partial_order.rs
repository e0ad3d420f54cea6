//! Partial order leaves states out, and loses nothing that depends on the order of steps.
//!
//! The first object that has a step is tried first, so each model declares first the one whose steps
//! would hide the finding.

use veristate_decide::{BuiltIn, Check, Engine, Outcome, Reduction, Settings, Status};

use crate::{check, findings, model, on};

/// An object that shares nothing, so that there is something to leave out.
const BYSTANDER: &str = "
machine Bystander {
  initial -> One
  state One
  state Two
  final End
  One -> Two
  Two -> End
}
object bystander = Bystander
";

fn is_reduced(outcome: &Outcome) -> bool {
    outcome.search.reductions.contains(&Reduction::PartialOrder)
}

fn without(checks: &[BuiltIn]) -> Settings {
    Settings { skipped: checks.iter().copied().map(Check::from).collect(), ..Settings::default() }
}

#[track_caller]
fn assert_kept(text: &str, finding: &str) {
    let model = model(&format!("{BYSTANDER}{text}"));
    let reduced = check(&model, &on(Engine::Interpreter));
    let plain = check(&model, &Settings { reduce: false, ..on(Engine::Interpreter) });
    assert!(is_reduced(&reduced) && !is_reduced(&plain));
    assert!(reduced.search.states < plain.search.states);
    let found = findings(&model, &reduced);
    assert_eq!(found, findings(&model, &plain));
    assert!(found.iter().any(|line| line.starts_with(finding)), "{found:#?}");
}

#[test]
fn a_prompt_receiver_hides_no_overflow() {
    let text = "
        signal item
        machine Consumer {
          queue 2
          initial -> Ready
          idle state Ready { on item / { } }
        }
        machine Producer {
          initial -> A
          state A
          state B
          state C
          final D
          A -> B : / send item to consumer
          B -> C : / send item to consumer
          C -> D : / send item to consumer
        }
        object consumer = Consumer
        object producer = Producer";
    assert_kept(text, "violated: queue-overflow");
}

#[test]
fn a_prompt_sender_hides_no_send_to_a_finished_object() {
    let text = "
        signal stop, late
        machine Sender {
          initial -> A
          state A
          state B
          final C
          A -> B : / send stop to receiver
          B -> C : / send late to receiver
        }
        machine Receiver {
          initial -> Ready
          state Ready
          final Done
          Ready -> Done : stop
        }
        object sender = Sender
        object receiver = Receiver";
    assert_kept(text, "violated: send-to-finished");
}

#[test]
fn a_rival_is_found_behind_a_chain_of_sends() {
    let text = "
        signal go
        var flag: bool
        machine Reader {
          initial -> A
          state A
          final B
          A -> B : / assert not flag
        }
        machine Writer {
          initial -> Ready
          idle state Ready { on go / flag = true }
        }
        machine Starter {
          initial -> A
          state A
          final B
          A -> B : / send go to writer
        }
        object reader = Reader
        object writer = Writer
        object starter = Starter";
    assert_kept(text, "violated: assertion");
}

#[test]
fn two_sends_to_one_pool_go_in_both_orders() {
    let text = "
        signal vote(yes: bool)
        machine Voter(yes: bool) {
          initial -> A
          state A
          final B
          A -> B : / send vote(yes) to teller
        }
        machine Teller {
          initial -> Open
          state Open
          idle state Closed { on vote / { } }
          Open -> Closed : vote(yes) / assert yes
        }
        object aye = Voter(true)
        object nay = Voter(false)
        object teller = Teller";
    assert_kept(text, "violated: assertion");
}

#[test]
fn a_condition_sees_both_orders() {
    let text = "
        machine First {
          initial -> A
          state A
          idle state B
          A -> B
        }
        machine Second {
          initial -> A
          state A
          idle state B
          A -> B
        }
        object first = First
        object second = Second
        check overtaken: never (first in A and second in B)";
    assert_kept(text, "violated: overtaken");
}

#[test]
fn an_object_that_goes_round_lets_the_others_step() {
    let text = "
        signal tick
        machine Clock {
          initial -> Tick
          state Tick
          state Tock
          Tick -> Tock : tick
          Tock -> Tick : tick
        }
        machine Faulty {
          initial -> A
          state A
          final B
          A -> B : / assert false
        }
        object clock = Clock
        object faulty = Faulty
        environment { send tick to clock }";
    assert_kept(text, "violated: assertion");
}

/// Each stage takes a step of its own and passes a token on. The last has no use for its last token.
fn pipeline(stages: usize) -> String {
    format!(
        "const N = {stages}
        signal token
        machine Stage(id: 0..N-1, next: Stage) {{
          queue N
          var seen: 0..N
          initial -> Asleep
          state Asleep
          idle state Awake {{
            on token [seen < N - 2] / seen += 1; if id < N - 1 {{ send token to next }}
          }}
          Asleep -> Awake : / if id < N - 1 {{ send token to next }}
        }}
        object stage[i: N] = Stage(i, stage[(i + 1) % N])"
    )
}

#[test]
fn a_pipeline_takes_one_state_for_each_step_on_any_number_of_threads() {
    let model = model(&pipeline(20));
    let settings = without(&[BuiltIn::StuckObject, BuiltIn::UnhandledEvent]);
    let alone = check(&model, &settings);
    assert!(is_reduced(&alone) && alone.search.stopped.is_none());
    assert_eq!(alone.search.states, 1 + 20 + 19 * 20 / 2);
    assert_eq!(alone, check(&model, &Settings { threads: 3, ..settings }));
}

#[test]
fn a_run_that_no_plain_search_reaches_is_not_called_shortest() {
    let is_shortest = |stages| {
        let model = model(&pipeline(stages));
        let traces = check(&model, &without(&[BuiltIn::StuckObject])).findings.into_iter();
        Vec::from_iter(traces.filter_map(|finding| match finding.status {
            Status::Violated(it) => Some(it.trace?.shortest),
            _ => None,
        }))
    };
    assert_eq!((is_shortest(4), is_shortest(12)), (vec![true], vec![false]));
}
