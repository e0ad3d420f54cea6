//! Input that is wrong, odd or hostile to a terminal.

use crate::program::{DOOR, Folder, check};

#[test]
fn all_errors_of_a_file_come_at_once() {
    let model = DOOR.replace("-> Jammed : kick", "-> Jamed : kik");
    insta::assert_snapshot!(check("door.vsm", &model, &[]));
}

#[test]
fn an_error_in_an_option_is_shown_in_it() {
    insta::assert_snapshot!(check("door.vsm", DOOR, &["--check", "never in Jamed"]));
}

#[test]
fn missing_empty_and_binary_files_are_invalid() {
    let folder = Folder::with(&[("empty.vsm", ""), ("empty.puml", "")]);
    folder.write("noise.vsm", (0..=255).cycle().take(4096).collect::<Vec<u8>>());
    for name in ["missing.vsm", "empty.vsm", "empty.puml", "noise.vsm"] {
        let run = folder.run(&format!("check {name}")).exits(2).says(name).says("hint");
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn wrong_flags_are_invalid() {
    for flags in [
        ["--memory", "lots"],
        ["--timeout", "soon"],
        ["--threads", "0"],
        ["--seed", "1"],
        ["-D", "N"],
        ["--option", "regions=any"],
    ] {
        check("door.vsm", DOOR, &flags).exits(2).says(flags[0]);
    }
}

#[test]
fn a_duration_that_cannot_be_is_an_error_at_its_place() {
    let timed = |length: &str| {
        check("door.vsm", &DOOR.replace("kick\n}", &format!("after({length})\n}}")), &[])
    };
    timed("3s..500ms").exits(2).says("this interval is empty").says("door.vsm:6:28");
    for length in ["1000000000001", "9999999999999999h"] {
        timed(length).exits(2).says("this duration is too long").says("door.vsm:6:28");
    }
    let drawn = |length: &str| {
        check("lamp.mmd", &format!("stateDiagram-v2\n[*] --> A\nA --> B : after {length}\n"), &[])
    };
    drawn("5..2 seconds").exits(2).says("this interval is empty").says("lamp.mmd:3:17");
    for length in ["99999999999 days", &"9".repeat(50)] {
        drawn(length).exits(2).says("this duration is too long").says("lamp.mmd:3:17");
    }
}

#[test]
fn control_characters_never_reach_the_output() {
    let hostile = "\u{1b}[2J\u{9b}\u{202e}\u{7}";
    let diagram =
        format!("@startuml\n[*] --> A\nA --> B : go{hostile}\nA --> [*] : end\n@enduml\n");
    let name = if cfg!(unix) { format!("a{hostile}.puml") } else { "a.puml".to_owned() };
    let folder = Folder::with(&[(&name, &diagram)]);
    let formats =
        ["text", "json", "sarif", "junit"].map(|it| vec!["check", ".", "-v", "--format", it]);
    for arguments in formats.iter().chain([&vec!["simulate", &name]]) {
        let printed = folder.run_with(arguments).says("go").to_string();
        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{7}']), "{printed:?}");
        assert!(printed.contains("[2J"), "the label is shown, and not dropped: {printed:?}");
    }
}

#[test]
fn a_very_long_line_is_not_quoted() {
    let model = DOOR.replace("state Jammed", &format!("state Jammed // {}", "x".repeat(100_000)));
    let run = check("door.vsm", &model, &[]).exits(1).says("door.vsm:5:");
    assert!(run.stdout.len() < 1_000);
}

#[test]
fn states_may_nest_deeply() {
    let open: String = (0..200).map(|at| format!("initial -> S{at}\nstate S{at} {{\n")).collect();
    let model = format!("machine M {{\n{open}{}", "}\n".repeat(201));
    let folder = Folder::with(&[("deep.vsm", &model)]);
    folder.run("check deep.vsm").exits(1).says("S199");
    folder.run("simulate deep.vsm").exits(0).says("S199");
}

#[test]
fn a_name_that_is_not_in_utf_8_is_warned_of() {
    let folder = Folder::with(&[]);
    folder.write("latin.mmd", b"stateDiagram-v2\n[*] --> \xc4\n\xc4 --> \xd6 : go\n");
    folder.run("check latin.mmd").exits(0).says("this name is not in UTF-8");
}

#[test]
fn a_trigger_on_a_general_signal_takes_its_special_ones() {
    let xmi = r#"<uml:Model xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML"
          xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmi:version="20131001">
        <packagedElement xmi:type="uml:StateMachine" xmi:id="m" name="M"><region>
          <subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
          <subvertex xmi:type="uml:State" xmi:id="a" name="Calm"/>
          <subvertex xmi:type="uml:State" xmi:id="b" name="Alert"/>
          <transition source="i" target="a"/>
          <transition source="a" target="b" guard="g"><trigger event="onAlarm"/>
            <ownedRule xmi:id="g"><specification xmi:type="uml:OpaqueExpression"><body>loud</body></specification></ownedRule>
          </transition>
          <transition source="b" target="a"><trigger event="onFire"/></transition>
        </region></packagedElement>
        <packagedElement xmi:type="uml:PrimitiveType" xmi:id="bool" name="Boolean"/>
        <packagedElement xmi:type="uml:Signal" xmi:id="alarm" name="Alarm"><ownedAttribute xmi:id="l" name="loud" type="bool"/></packagedElement>
        <packagedElement xmi:type="uml:Signal" xmi:id="fire" name="Fire"><generalization general="alarm"/></packagedElement>
        <packagedElement xmi:type="uml:Signal" xmi:id="blaze" name="Blaze"><generalization general="fire"/></packagedElement>
        <packagedElement xmi:type="uml:SignalEvent" xmi:id="onAlarm" signal="alarm"/>
        <packagedElement xmi:type="uml:SignalEvent" xmi:id="onFire" signal="fire"/></uml:Model>"#;
    let folder = Folder::with(&[("m.uml", xmi)]);
    for (sent, state) in [
        ("Blaze(true)", "Alert"),
        ("Blaze(false)", "Calm"),
        ("Fire(true) --send Blaze(false)", "Calm"),
        ("Fire(true) --send Alarm(true)", "Alert"),
    ] {
        let run = folder.run(&format!("simulate m.uml --format json --send {sent}")).exits(0);
        assert_eq!(run.json()["outcomes"][0]["active"][0], format!("M.{state}"), "{sent}");
    }
}
