//! The text report, as a user reads it. `explain` has one for each built-in check.

use insta::assert_snapshot;

use crate::program::{DOOR, Folder, LAMP, Run, check, command, repository, run};

#[test]
fn a_misspelt_state() {
    assert_snapshot!(run("check examples/connection.puml"));
}

#[test]
fn an_arrow_drawn_twice_beside_a_dead_end() {
    let diagram = "stateDiagram-v2\n  [*] --> Idle\n  Idle --> Saving\n  Idle --> Loading\n  Saving --> Idle\n  Saving --> Idle\n  Idle --> [*]\n";
    assert_snapshot!(check("editor.mmd", diagram, &[]));
}

#[test]
fn triggers_one_letter_apart() {
    let diagram = "stateDiagram-v2\n  [*] --> A\n  A --> B : receive\n  B --> A : recieve\n";
    assert_snapshot!(check("link.mmd", diagram, &[]));
}

#[test]
fn intended_ends_are_named() {
    assert_snapshot!(check("lamp.mmd", &format!("{LAMP}  On --> Burnt\n"), &[]));
}

#[test]
fn a_dead_end_named_like_an_end_is_a_warning() {
    let diagram = format!("{LAMP}  On --> Failed : surge\n  Off --> [*] : unplug\n");
    assert_snapshot!(check("lamp.mmd", &diagram, &[]).exits(0));
    check("lamp.mmd", &diagram, &["--strict"]).exits(1);
    check("lamp.mmd", &diagram, &["--deny", "deadlock"]).exits(1);
    check("lamp.mmd", &diagram, &["--deny", "warnings"]).exits(1);
}

#[test]
fn what_lies_behind_an_unreachable_state_is_folded() {
    let diagram = format!("{LAMP}  Boxed --> Unpacked : open\n  Unpacked --> Off : plug in\n");
    assert_snapshot!(check("lamp.mmd", &diagram, &[]));
    check("lamp.mmd", &diagram, &["--verbose"]).says("no run enters `Unpacked`");
}

#[test]
fn what_an_error_cuts_off_is_no_second_finding() {
    let model = "machine M {\n  var n: 0..1 = 0\n  initial -> A\n  idle state A { entry / assert n == 1 }\n}\n";
    assert_snapshot!(check("start.vsm", model, &[]));
}

/// The deadlock of two objects of the machine `Peer`, each of which can be told to `start`.
fn deadlock_of_peers(machine: &str) -> Run {
    let system = "\
signal start
object left = Peer(right)
object right = Peer(left)
environment {
  send start to left
  send start to right
}
";
    check("peers.vsm", &format!("{machine}{system}"), &["--only", "deadlock", "--no-reduce"])
}

#[test]
fn objects_that_wait_for_each_other() {
    let machine = "\
signal ask, answer
machine Peer(other: Peer) {
  initial -> Idle
  idle state Idle { on ask / send answer to other }
  state Waiting { defer ask }
  Idle -> Waiting : start / send ask to other
  Waiting -> Idle : answer
}
";
    assert_snapshot!(deadlock_of_peers(machine));
}

#[test]
fn objects_that_call_each_other() {
    let machine = "\
operation ask
machine Peer(other: Peer) {
  initial -> Idle
  idle state Idle { on ask }
  Idle -> Idle : start / call ask on other
}
";
    assert_snapshot!(deadlock_of_peers(machine));
}

#[test]
fn requirements_that_hold_and_fail() {
    let requirements =
        ["reachable gate.credit == 2", "always gate.credit < 2", "eventually gate in Unlocked"];
    let flags = requirements.iter().flat_map(|it| ["--check", it]);
    let arguments: Vec<&str> =
        ["check", "examples/turnstile.vsm"].into_iter().chain(flags).collect();
    let output = command(&repository(), &arguments).output().unwrap();
    assert_snapshot!(Run::from(output));
}

#[test]
fn a_long_run_is_shortened() {
    let model = "signal up\nmachine M {\n  var n: 0..40 = 0\n  initial -> S\n  state S { on up / n += 1 }\n}\n";
    check("count.vsm", model, &[]).says("(18 more; see --verbose)").says("n = 40");
    check("count.vsm", model, &["-v"]).says("n = 20");
}

#[test]
fn an_element_of_a_tool_is_named_by_path_and_id() {
    let xmi = r#"<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML" xmi:id="m">
<packagedElement xmi:type="uml:StateMachine" xmi:id="door" name="Door"><region xmi:id="r">
<subvertex xmi:type="uml:Pseudostate" xmi:id="i"/><subvertex xmi:type="uml:State" xmi:id="_j4" name="Jammed"/>
<subvertex xmi:type="uml:FinalState" xmi:id="f"/><transition xmi:id="t" source="i" target="_j4"/>
</region></packagedElement></uml:Model>"#;
    assert_snapshot!(check("door.uml", xmi, &["--only", "deadlock"]));
}

#[test]
fn sequence_diagrams_alone_pass_unsearched() {
    check("talk.mmd", "sequenceDiagram\n  A->>B: hello\n", &[])
        .exits(0)
        .says("nothing was searched");
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let folder = Folder::with(&[("door.vsm", DOOR)]);
    assert!(!folder.run("check door.vsm").stdout.contains('\u{1b}'));
    let forced = command(folder.path(), &["check", "door.vsm"]).env("CLICOLOR_FORCE", "1").output();
    assert!(forced.unwrap().stdout.starts_with(b"\x1b["));
}

#[test]
fn a_start_that_nobody_drew_is_not_reported_as_dead() {
    let diagram = "@startuml\nstate On {\n  Low --> High : up\n}\n[*] --> Low\nOn --> Off : cut\nOff --> On[H] : mend\n@enduml\n";
    assert_snapshot!(check("fan.puml", diagram, &[]).exits(0));
}

#[test]
fn one_name_in_two_regions_is_a_warning() {
    let region = "  [*] --> Off\n  Off --> On : press\n";
    let diagram =
        format!("stateDiagram-v2\n[*] --> Keys\nstate Keys {{\n{region}  --\n  [*] --> Off\n}}\n");
    assert_snapshot!(check("keys.mmd", &diagram, &[]).exits(0));
}

#[test]
fn a_dot_in_the_name_of_a_machine_is_no_part_of_a_state() {
    let sketch = "stateDiagram-v2\n[*] --> Placed\nPlaced --> Held : hold\nPlaced --> [*] : ship\n";
    check("order.v2.mmd", sketch, &[]).exits(1).says("-> Placed\n");
}
