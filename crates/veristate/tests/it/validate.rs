//! `veristate validate`, for the targets that a reader of ours runs.

use crate::program::{Folder, Run, run};

const TARGETS: [&str; 4] = ["pnml", "sal", "sal --via pnml", "uppaal"];

const SHOP: &str = "
signal order, ready, paid
machine Till(kitchen: Kitchen) {
  queue 1
  var orders: 0..2 = 0
  initial -> Open
  state Open
  state Waiting
  idle state Closed
  Open -> Waiting : order [orders < 2] / orders += 1; send order to kitchen
  Waiting -> Open : ready
  Open -> Closed : paid [orders == 2]
}
machine Kitchen(till: Till) {
  queue 2
  initial -> Free
  idle state Free
  state Cooking
  Free -> Cooking : order
  Cooking -> Free : / send ready to till
}
object till = Till(kitchen)
object kitchen = Kitchen(till)
environment { send order, paid to till }
check closes: reachable till in Closed
check served: till in Waiting leads to till in Open
";

/// Signals with different delays overtake each other on their way.
const BEACON: &str = "
signal tick, near, far
machine Beacon(ship: Ship) {
  queue 1
  initial -> Dark
  state Dark
  state Lit
  Dark -> Lit as Flash : tick / send far to ship after 5; send near to ship after 1
  Lit -> Dark : after(2..3)
}
machine Ship {
  queue 3
  initial -> Sailing
  state Sailing { on near, far }
}
object beacon = Beacon(ship)
object ship = Ship
environment { send tick to beacon every 4 }
check goes_dark: beacon in Lit leads to beacon in Dark within 3
";

fn validate(model: &str, flags: &str) -> Run {
    Folder::with(&[("model.vsm", model)]).run(&format!("validate model.vsm --against {flags}"))
}

/// Validates an export in which each first text of `edits` is replaced by the second.
#[track_caller]
fn edited(model: &str, target: &str, edits: &[(&str, &str)], flags: &str) -> Run {
    let folder = Folder::with(&[("model.vsm", model)]);
    let mut text = folder.run(&format!("export model.vsm --to {target}")).exits(0).stdout;
    for (old, new) in edits {
        assert!(text.contains(old), "`{old}` is not in\n{text}");
        text = text.replacen(old, new, 1);
    }
    folder.write("edited", text);
    folder.run(format!("validate model.vsm --against {target} --with edited {flags}").trim_end())
}

/// The edits give exit 1, these words, and a run with so many steps.
#[track_caller]
fn assert_caught(model: &str, target: &str, edits: &[(&str, &str)], words: &str, steps: usize) {
    let run = edited(model, target, edits, "--format json").exits(1).says(words);
    assert_eq!(
        run.json()["difference"]["trace"]["steps"].as_array().unwrap().len(),
        steps,
        "{run}"
    );
}

/// Each requirement has the verdict that follows it, in the model and in the text.
#[track_caller]
fn assert_verdicts(model: &str, target: &str, requirements: &[(&str, &str)]) {
    let checks = requirements.iter().zip(0..).map(|((it, _), at)| format!("check r{at}: {it}\n"));
    let run = validate(
        &format!("{model}{}", String::from_iter(checks)),
        &format!("{target} --format json"),
    )
    .exits(0);
    let report = run.json();
    for ((requirement, verdict), at) in requirements.iter().zip(0..) {
        let found =
            report["results"].as_array().unwrap().iter().find(|it| it["id"] == format!("r{at}"));
        let found = found.unwrap_or_else(|| panic!("{requirement}: {run}"));
        assert_eq!([&found["model"], &found["text"]], [verdict; 2], "{requirement}");
    }
}

#[test]
fn a_fresh_export_is_equivalent() {
    for target in TARGETS {
        validate(SHOP, target)
            .exits(0)
            .says("is equivalent")
            .says("no region has two active states");
    }
    validate(BEACON, "uppaal").exits(0).says("is equivalent");
}

#[test]
fn a_damaged_net_differs() {
    let caught = |edits: &[_], words, steps| assert_caught(SHOP, "pnml", edits, words, steps);
    let dropped = (
        r#"source="till_Waiting" target="till_Waiting_to_Open""#,
        r#"source="till_Closed" target="till_Waiting_to_Open""#,
    );
    caught(&[dropped], "the model has a step that the text lacks", 4);
    let swapped = [
        (">till.Waiting<", ">swap<"),
        (">till.Closed<", ">till.Waiting<"),
        (">swap<", ">till.Closed<"),
    ];
    caught(&swapped, "leaves `till` in `Closed`", 1);
    let added =
        ("</page>", r#"<arc id="more" source="till_Open_to_Closed" target="till_Open"/></page>"#);
    caught(&[added], "leaves a region with two active states", 9);
    let arc = r#"source="till_Open_to_Closed" target="till_Closed"/>"#;
    let folder = Folder::with(&[("model.vsm", SHOP)]);
    let net = folder.run("export model.vsm --to pnml").stdout;
    caught(
        &[(net.lines().find(|it| it.contains(arc)).unwrap(), "")],
        "leaves `till` in no state",
        9,
    );
}

#[test]
fn a_damaged_module_differs() {
    let caught = |old, new, words, steps| assert_caught(SHOP, "sal", &[(old, new)], words, steps);
    caught(
        "till_orders = 2 -->",
        "NOT till_orders = 2 -->",
        "the text has a step that the model lacks",
        0,
    );
    caught("till_orders + 1", "till_orders + 2", "`till.orders = 2`", 1);
    caught("till_state' = Closed", "till_state' = Waiting", "leaves `till` in `Waiting`", 9);
    caught("till_state = Closed);", "till_state = Waiting);", "a condition of `closes` wrong", 1);
    let edit = ("till_Closed' = till_Closed + 1", "till_Closed' = till_Closed");
    assert_caught(SHOP, "sal --via pnml", &[edit], "leaves `till` in no state", 9);
}

#[test]
fn a_damaged_network_differs() {
    let caught =
        |old, new, words, steps| assert_caught(BEACON, "uppaal", &[(old, new)], words, steps);
    caught(
        "clock0 &gt;= 2",
        "clock0 &gt;= 1",
        "at time 5, the text has a step that the model lacks",
        2,
    );
    caught("urgent broadcast", "broadcast", "time may pass in the text, but not in the model", 1);
    caught("&lt;= 4", "&lt;= 5", "at time 4, time may pass in the text", 0);
    let swapped = ("till_state = Till_Closed", "till_state = Till_Open");
    assert_caught(SHOP, "uppaal", &[swapped], "two active states", 9);
    let negated = (">till_orders == 2<", ">till_orders != 2<");
    assert_caught(SHOP, "uppaal", &[negated], "the text has a step that the model lacks", 0);
}

#[test]
fn a_damaged_requirement_differs_even_with_the_same_verdict() {
    for edit in [
        ("stopwatch &lt;= 3", "stopwatch &lt;= 2"),
        ("stopwatch &lt;= 3", "stopwatch &lt;= 9"),
        ("{ armed = true; ", "{ "),
        (" &amp;&amp; !armed)", ")"),
    ] {
        edited(BEACON, "uppaal", &[edit], "").exits(1).says("or the time of `goes_dark` wrong");
    }
    let ordered = format!("{SHOP}check first: till in Waiting precedes till in Closed\n");
    let edit = ("bool armed = true", "bool armed = false");
    assert_caught(&ordered, "uppaal", &[edit], "a condition of `first` wrong", 0);
    let resting = format!("{SHOP}check rests: repeatedly kitchen in Free\n");
    let edit = ("kitchen_state == Kitchen_Free))", "kitchen_state == Kitchen_Cooking))");
    assert_caught(&resting, "uppaal", &[edit], "a condition of `rests` wrong", 0);
    let homing = format!("{SHOP}check home: always reachable kitchen in Free\n");
    let edit = ("AND kitchen_state = Free))", "AND till_state = Closed))");
    edited(&homing, "sal", &[edit], "").exits(1).says("a condition of `home` wrong");
}

#[test]
fn a_requirement_that_is_judged_by_its_verdict_alone_is_listed() {
    let edit = ("stopwatch &lt;= 3", "stopwatch &lt; 9");
    edited(BEACON, "uppaal", &[edit], "").exits(0).says("by verdict alone: `goes_dark`");
    let edit = ("stopwatch &lt;= 3", "stopwatch &lt; 2");
    edited(BEACON, "uppaal", &[edit], "")
        .exits(1)
        .says("`goes_dark` holds in the model, and is violated in the text");
    validate(SHOP, "sal").exits(0).says("by verdict alone: `served`");
}

#[test]
fn an_open_bound_is_no_pass() {
    edited(BEACON, "uppaal", &[("clock0 &gt;= 2", "clock0 &gt; 1")], "")
        .exits(3)
        .says("leaves out its end");
}

#[test]
fn observers_give_the_verdicts_of_the_model() {
    let each = |requirements: &[_]| {
        requirements.chunks(3).for_each(|it| assert_verdicts(BEACON, "uppaal", it))
    };
    each(&[
        ("beacon fired Flash leads to ship received near within 1", "holds"),
        ("beacon fired Flash leads to ship received near within 0", "violated"),
        ("ship in Sailing leads to ship received near within 5", "holds"),
        ("ship in Sailing and beacon in Lit leads to ship received near within 4", "holds"),
        ("ship in Sailing and beacon in Lit leads to ship received near within 3", "violated"),
        ("beacon in Lit leads to beacon in Dark not before 2", "holds"),
        ("beacon in Lit leads to beacon in Dark not before 3", "violated"),
        ("beacon fired Flash leads to ship received far not before 2", "violated"),
        ("eventually beacon in Lit within 4", "holds"),
        ("eventually beacon in Lit within 3", "violated"),
        ("reachable ship received far within 9", "holds"),
        ("reachable ship received far within 8", "violated"),
        ("ship received near precedes ship received far", "holds"),
        ("ship received far precedes ship received near", "violated"),
        ("never ship received near between beacon in Dark and beacon in Lit", "holds"),
    ]);
}

#[test]
fn theorems_give_the_verdicts_of_the_model() {
    let requirements = [
        ("eventually till in Closed", "violated"),
        ("repeatedly kitchen in Free", "holds"),
        ("kitchen received order precedes till received ready", "holds"),
        ("never kitchen in Cooking after till in Closed", "holds"),
        ("always reachable till in Open", "violated"),
        ("ltl G (kitchen in Cooking implies X kitchen in Free)", "holds"),
        ("ltl X till in Waiting", "violated"),
    ];
    assert_verdicts(SHOP, "sal", &requirements);
    let branching = [("ctl AG EF till in Closed", "holds"), ("ctl EX till in Closed", "violated")];
    assert_verdicts(&format!("option fairness = none{SHOP}"), "sal", &branching);
}

#[test]
fn a_run_that_stays_is_still_where_it_can_always_come() {
    let line = "validate crates/veristate/tests/models/every-form.vsm --against sal";
    run(line).exits(0).says("is equivalent");
}

#[test]
fn several_starts_violations_and_negative_quotients_are_kept() {
    let model = "
        signal go
        machine M {
          var x: -3..3 = 0
          initial -> A : / x = any
          state A { on go / x = x / 2 + x % 2 - 1 }
          state B { entry / assert x != 2 }
          A -> B : go [x > 0]
        }
        check low: reachable M.x == -3
        check stays: E[] M in A
        check order: M in A precedes M in B
    ";
    for target in TARGETS {
        validate(model, target).exits(0).says("is equivalent");
    }
}

#[test]
fn names_that_are_keywords_or_markup_stay_distinct() {
    let sketch = r#"@startuml
state "</text> -- & clock" as Odd
[*] --> End
End --> chan : go
chan --> Odd : ]]> --> G
Odd --> END : Über
END --> End : status
@enduml
"#;
    for target in TARGETS {
        let folder = Folder::with(&[("begin.puml", sketch)]);
        folder.run(&format!("validate begin.puml --against {target}")).exits(0).says("4 states");
    }
}

#[test]
fn a_name_that_spells_a_truth_value_stays_a_name() {
    let model = "enum Answer { TRUE, `false` }\nsignal go\nmachine M {\n var a: Answer\n \
                 initial -> FALSE\n state FALSE { on go / a = `false` }\n}";
    for target in TARGETS {
        validate(model, target).exits(0);
    }
    let maude = Folder::with(&[("m.vsm", model)]).run("export m.vsm --to maude");
    maude.exits(0).says("M-a : Answer-TRUE, M-state : M-FALSE");
}

#[test]
fn a_counted_net_shows_a_run_that_only_it_has() {
    let model = "
        signal a, b
        machine Sender(to_whom: Receiver) {
          initial -> Done : / send a to to_whom; send b to to_whom
          final Done
        }
        machine Receiver {
          queue 2
          initial -> Waiting
          idle state Waiting
          idle state First
          idle state Second
          Waiting -> First : a
          Waiting -> Second : b
        }
        object receiver = Receiver
        object sender = Sender(receiver)
        check in_order: never receiver in Second
    ";
    let run = validate(model, "pnml --pools counted").exits(0).says("includes the model's runs");
    run.says("leaves `receiver` in `Second`").says("may rest on a run that the model lacks");
    validate(model, "sal --via pnml --pools counted").exits(0).says("includes the model's runs");
}

#[test]
fn what_a_target_cannot_say_is_refused_or_listed() {
    validate(BEACON, "pnml").exits(2).says("needs time, which PNML lacks");
    validate(SHOP, "uppaal --pools counted").exits(2).says("`--pools counted` does not apply");
    validate(SHOP, "pnml --via pnml").exits(2).says("`--via pnml` does not apply");
    validate(SHOP, "mermaid").exits(2).says("is no translation");
    validate(&BEACON.replace("every 4", "every 2000000000"), "uppaal")
        .exits(2)
        .says("greatest bound");
    let wide =
        "signal go\nmachine M {\n var x: 0..59999\n initial -> A\n state A { on go / x = any }\n}";
    validate(wide, "pnml").exits(2).says("would pass its limit");
    let listed = run("export examples/turnstile.vsm --to uppaal").exits(0);
    assert!(
        listed.stderr.contains("`locks_again`") && listed.stdout.contains("Left out"),
        "{listed}"
    );
}

#[test]
fn a_text_that_cannot_be_read_is_named_with_its_line() {
    edited(SHOP, "sal", &[("TRANSITION", "TRANSITON")], "").exits(2).says("edited:");
    edited(SHOP, "uppaal", &[(": till.Open", ": till.Ajar")], "")
        .exits(2)
        .says("says nothing of the model");
    edited(SHOP, "pnml", &[("</net>", "")], "").exits(2).says("edited:");
    validate(SHOP, "pnml --with missing.pnml").exits(2).says("cannot read `missing.pnml`");
}

#[test]
fn a_text_is_read_in_any_encoding() {
    for target in ["pnml", "sal", "uppaal"] {
        let folder = Folder::with(&[("model.vsm", SHOP)]);
        let text = folder.run(&format!("export model.vsm --to {target}")).stdout;
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        folder.write("wide", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        folder.run(&format!("validate model.vsm --against {target} --with wide")).exits(0);
    }
}

#[test]
fn a_line_that_is_not_understood_is_said_to_be_left_out() {
    let sketch = "@startuml\n[*] --> Off\nOff --> Off : push\nOff ~~> On\n@enduml\n";
    let run = Folder::with(&[("lamp.puml", sketch)]).run("validate lamp.puml --against pnml");
    run.exits(0).says("left out of both sides: lamp.puml:4:");
}

#[test]
fn a_comparison_that_is_cut_short_is_no_pass() {
    validate(SHOP, "sal --timeout 0s").exits(3).says("ran out of time");
}
