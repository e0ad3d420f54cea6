//! Sequence diagrams as requirements.

use crate::program::{Folder, Run, run};

/// A client that asks again and again, and a server that may refuse.
const PAIR: &str = "
signal go, ask(n: 0..2), yes, no
machine Client {
  initial -> Calm
  idle state Calm
  state Waiting
  Calm -> Waiting : go / send ask(1) to server
  Waiting -> Calm : yes, no
}
machine Server {
  var open: bool = true
  initial -> Up
  idle state Up {
    on ask [open] / { open = false; send yes to client }
    on ask [not open] / { open = true; send no to client }
  }
}
object client = Client
object server = Server
environment { send go to client when client in Calm }
";

const ASK: &str = "client -> server : ask\n";
const YES: &str = "server -> client : yes\n";
const NO: &str = "server -> client : no\n";

fn plantuml(lines: &str) -> String {
    format!("@startuml\ntitle S\nactor user\n{lines}@enduml\n")
}

/// With `S` as `possible`, `never` and `always`, which are the names of the requirements too.
fn folder(model: &str, file: &str, diagram: &str) -> Folder {
    let checks = ["possible", "never", "always"].map(|it| format!("check {it}: scenario S {it}\n"));
    let model = format!("import \"{file}\"\n{model}{}", checks.concat());
    Folder::with(&[("m.vsm", &model), (file, diagram)])
}

fn check(model: &str, lines: &str, flags: &str) -> Run {
    folder(model, "s.puml", &plantuml(lines)).run(format!("check m.vsm {flags}").trim_end())
}

/// Those of `possible`, `never` and `always`, which are the same on each engine and without reductions.
#[track_caller]
fn statuses_in(folder: &Folder) -> String {
    let of = |flags: &str| {
        let run = folder.run(&format!("check m.vsm --format json --keep-going {flags}"));
        let report = run.json();
        let status = |id: &str| {
            let result = report["results"].as_array().unwrap().iter().find(|it| it["id"] == id);
            result.unwrap_or_else(|| panic!("{run}"))["status"].as_str().unwrap().to_owned()
        };
        ["possible", "never", "always"].map(status).join(" ")
    };
    let statuses = of("--engine interpreter");
    assert_eq!(statuses, of("--engine reference --no-reduce"));
    statuses
}

#[track_caller]
fn statuses(model: &str, lines: &str) -> String {
    statuses_in(&folder(model, "s.puml", &plantuml(lines)))
}

#[test]
fn the_withdrawal_has_its_seeded_bugs() {
    let findings = |flags: &str| {
        let line = format!("check examples/withdrawal/withdrawal.vsm --format json {flags}");
        let mut findings = run(&line).findings();
        findings.retain(|it| it.starts_with("error"));
        findings
    };
    assert_eq!(findings("--engine compiled --deny warnings"), [""; 0]);
    assert_eq!(findings("-D BUG=1"), ["error no_cash_if_refused"]);
    assert_eq!(findings("-D BUG=2"), ["error can_be_paid", "error each_session"]);
}

#[test]
fn what_is_drawn_cannot_be_skipped_and_the_rest_is_unseen() {
    assert_eq!(statuses(PAIR, &format!("{ASK}{YES}")), "holds violated violated");
    assert_eq!(statuses(PAIR, &format!("{ASK}{YES}{ASK}{YES}")), "violated holds violated");
    assert_eq!(statuses(PAIR, &format!("{ASK}alt\n{YES}else\n{NO}end\n")), "holds violated holds");
}

#[test]
fn a_failure_says_what_was_expected_and_what_came() {
    let run = check(PAIR, &format!("{ASK}{YES}"), "--only always").exits(1);
    let run = run.says("`S` expects that `server` sends `yes` to `client`, but in step 7");
    run.says("`client` sends `ask(1)` to `server`").says("s.puml:5:1");
    check(PAIR, "client -> server : ask(2)\n", "--only possible")
        .says("no run even begins `S`: it expects that `client` sends `ask(2)` to `server`");
}

#[test]
fn guards_are_read_and_prose_is_named() {
    let guarded = |guard| format!("alt {guard}\n{ASK}{YES}else\n{ASK}{NO}end\n");
    assert_eq!(statuses(PAIR, &guarded("server.open")), "holds violated holds");
    assert_eq!(statuses(PAIR, &guarded("not server.open")), "violated holds violated");
    check(PAIR, &guarded("server.opn"), "--only always")
        .exits(0)
        .says("`server.opn` in `S`: a guard");
    let failing = format!("var v: 0..1 = 0\n{PAIR}");
    assert_eq!(statuses(&failing, &guarded("1 / v > 0")), "unknown unknown unknown");
}

#[test]
fn a_neg_and_an_assert_make_a_rule() {
    let rule = |kind: &str, then: &str| format!("{YES}{ASK}group {kind}\n{then}end\n");
    assert_eq!(statuses(PAIR, &rule("neg", NO)), "holds violated violated");
    assert_eq!(statuses(PAIR, &rule("neg", &format!("{YES}{NO}"))), "holds holds holds");
    assert_eq!(statuses(PAIR, &rule("assert", NO)), "holds violated holds");
    assert_eq!(statuses(PAIR, &rule("assert", YES)), "violated holds violated");
}

#[test]
fn words_after_an_operator_are_never_passed_over() {
    let group = |heading: &str| format!("{YES}{ASK}group {heading}\n{NO}end\n");
    assert_eq!(statuses(PAIR, &group("neg refused")), "holds violated violated");
    check(PAIR, &group("consider yes, no"), "--only not-understood")
        .says("warning[not-understood]");
    check(PAIR, &group("neg [server.open]"), "").exits(2).says("takes no guard");
}

#[test]
fn only_fairness_keeps_the_environment_from_falling_silent() {
    let (twice, go) = ("user -> client : go\n".repeat(2), "send go");
    assert_eq!(statuses(PAIR, &twice), "holds violated violated");
    check(PAIR, &twice, "--only always").says("nothing more of it happens").says("`fair send`");
    assert_eq!(statuses(&PAIR.replace(go, "fair send go"), &twice), "holds violated holds");
}

#[test]
fn found_and_lost_messages_have_one_end() {
    let lines = "[-> client : go\nclient ->] : ask\n";
    assert_eq!(statuses(PAIR, lines), "holds violated holds");
    check(PAIR, &format!("{lines}user -> client : go\n"), "").exits(2).says("both as found and as");
}

#[test]
fn an_empty_reason_is_a_warning() {
    let only = "--only never,vacuous";
    check(PAIR, &format!("{ASK}client -> user : yes\n"), only)
        .exits(0)
        .says("it never happens that `client` sends `yes` to `user`")
        .says("make `user` an object");
    check(PAIR, &format!("{ASK}{ASK}group neg\n{NO}{YES}end\n"), only)
        .exits(0)
        .says("what is drawn above never happens");
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    check(PAIR, "client -> servr : ask\n", "").exits(2).says("did you mean `server`");
    check(PAIR, "client -> server : aks\n", "").exits(2).says("did you mean `ask`");
    let titled = plantuml(ASK).replace("title S", "title Asking");
    Folder::with(&[("m.vsm", &format!("import \"s.puml\"\n{PAIR}")), ("s.puml", &titled)])
        .run_with(&["check", "m.vsm", "--check", "scenario Askng never"])
        .exits(2)
        .says("did you mean `Asking`");
}

#[test]
fn a_lifeline_that_runs_ahead_without_limit_leaves_it_open() {
    let model = "signal tick
        machine Clock {
          initial -> On
          idle state On { on tick }
        }
        object a = Clock
        object b = Clock
        environment {
          send tick to a
          send tick to b
        }
        option lag = 2\n";
    let lines = "loop\n[-> a : tick\n[-> b : tick\nend\na -> b : tick\n";
    assert_eq!(statuses(model, lines), "unknown unknown violated");
    check(model, lines, "--only never").exits(3).says("more than 2 rounds");
}

#[test]
fn time_rules_orders_out() {
    let model = |late: &str| {
        format!(
            "signal one, two, tick
            machine Sender {{
              initial -> Busy
              idle state Busy {{
                on tick / {{ send one to r after 1..2; send two to r after {late} }}
              }}
            }}
            machine Receiver {{
              initial -> Up
              idle state Up {{ on one, two }}
            }}
            object s = Sender
            object r = Receiver
            environment {{ send tick to s every 10 }}\n"
        )
    };
    let lines = "user -> s : tick\ns -> r : one\ns -> r : two\n";
    assert_eq!(statuses(&model("3..4"), lines), "holds violated holds");
    assert_eq!(statuses(&model("2..4"), lines), "holds violated violated");
    assert_eq!(statuses(&model("0"), lines), "violated holds violated");
    let report = check(&model("3..4"), lines, "--only possible --format json").json();
    let steps = report["results"][0]["trace"]["steps"].as_array().unwrap();
    assert_eq!(steps.last().unwrap()["time"], 13);
}

#[test]
fn a_search_cut_short_is_no_pass() {
    check(PAIR, &format!("{YES}{YES}{NO}"), "--only never --random 3").exits(3);
}

#[test]
fn a_diagram_beside_a_machine_needs_no_import() {
    let page = "```mermaid\n---\ntitle: lamp\n---\nstateDiagram-v2\n[*] --> Off\nOff --> On : up\n\
        On --> Off : down\n%% veristate: check it: scenario S possible\n```\n\n\
        ```mermaid\n---\ntitle: S\n---\nsequenceDiagram\nactor u\nu->>lamp: up\nu->>lamp: down\n```\n";
    crate::program::check("page.md", page, &[]).exits(0).says("holds[it]");
}

#[test]
fn each_format_gives_the_same_verdicts() {
    let mermaid = "---\ntitle: S\n---\nsequenceDiagram\nclient->>server: ask\n\
        %% veristate: assert\nrect rgb(0,0,0)\nserver-)client: yes\nend\n";
    let xmi = r#"<uml:Model xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML"
          xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmi:version="20131001">
        <packagedElement xmi:type="uml:Interaction" xmi:id="i" name="S">
          <lifeline xmi:id="c" name="client"/><lifeline xmi:id="s" name="server"/>
          <fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="1" covered="c"/>
          <fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="2" covered="s"/>
          <fragment xmi:type="uml:CombinedFragment" xmi:id="f" interactionOperator="assert">
            <operand xmi:id="o">
              <fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="3" covered="s"/>
              <fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="4" covered="c"/>
            </operand>
          </fragment>
          <message xmi:id="ask" name="ask" sendEvent="1" receiveEvent="2"/>
          <message xmi:id="yes" name="yes" sendEvent="3" receiveEvent="4"/>
        </packagedElement></uml:Model>"#;
    let view = |kind: &str, id: &str, top: u32, height: u32| {
        format!(
            r#"{{"_type": "UML{kind}View", "_id": "v{id}", "model": {{"$ref": "{id}"}},
                "left": 0, "width": 300, "top": {top}, "height": {height}, "points": "10:{top};200:{top}"}}"#
        )
    };
    let views = [
        view("SeqMessage", "ask", 100, 0),
        view("CombinedFragment", "f", 150, 100),
        view("InteractionOperand", "o", 160, 90),
        view("SeqMessage", "yes", 200, 0),
    ];
    let staruml = format!(
        r#"{{"_type": "Project", "_id": "p", "ownedElements": [{{
          "_type": "UMLInteraction", "_id": "i", "name": "S",
          "ownedElements": [{{"_type": "UMLSequenceDiagram", "_id": "d", "ownedViews": [{}]}}],
          "participants": [{{"_type": "UMLLifeline", "_id": "c", "name": "client"}},
                           {{"_type": "UMLLifeline", "_id": "s", "name": "server"}}],
          "fragments": [{{"_type": "UMLCombinedFragment", "_id": "f", "interactionOperator": "assert",
                          "operands": [{{"_type": "UMLInteractionOperand", "_id": "o"}}]}}],
          "messages": [
            {{"_type": "UMLMessage", "_id": "ask", "name": "ask", "source": {{"$ref": "c"}}, "target": {{"$ref": "s"}}}},
            {{"_type": "UMLMessage", "_id": "yes", "name": "yes", "source": {{"$ref": "s"}}, "target": {{"$ref": "c"}}}}]
        }}]}}"#,
        views.join(", ")
    );
    let puml = plantuml(&format!("{ASK}group assert\n{YES}end\n"));
    for (file, text) in
        [("s.puml", &*puml), ("s.mmd", mermaid), ("s.uml", xmi), ("s.mdj", &staruml)]
    {
        let folder = folder(PAIR, file, text);
        assert_eq!(statuses_in(&folder), "holds violated violated", "{file}");
        folder.run("check m.vsm --only always").says("the `assert` of `S` expects that");
    }
}
