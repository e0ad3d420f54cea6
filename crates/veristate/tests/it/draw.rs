use crate::program::{DOOR, Folder, LAMP, repository, run};

/// `ping` goes round for ever, with a label that is markup in every notation.
const RALLY: &str = "\
signal `</script> **a**; #b`, back
machine Player(other: Player, serves: bool) {
  initial -> Ready : / if serves { send `</script> **a**; #b` to other }
  state Ready
  state Won
  Ready -> Ready : `</script> **a**; #b` / send back to other
  Ready -> Ready : back / send `</script> **a**; #b` to other
}
object ping = Player(pong, true)
object pong = Player(ping, false)
check ends: eventually ping in Won
";

/// The words of each group of a picture that has this class.
fn marked(svg: &str, class: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let has_class = |it: &roxmltree::Node| {
        it.attribute("class").is_some_and(|all| all.split(' ').any(|it| it == class))
    };
    let groups = document.descendants().filter(|it| it.has_tag_name("g") && has_class(it));
    let words = |group: roxmltree::Node| {
        let texts = group.descendants().filter(|it| it.has_tag_name("text"));
        texts.filter_map(|it| it.text()).collect::<Vec<_>>().join(" ")
    };
    groups.map(words).collect()
}

#[test]
fn the_extension_tells_the_format() {
    let folder = Folder::with(&[("door.vsm", DOOR)]);
    assert_eq!(marked(&folder.run("draw door.vsm").exits(0).stdout, "state"), ["Closed", "Jammed"]);
    folder.run("draw door.vsm -o door.PNG").exits(0);
    assert!(std::fs::read(folder.path().join("door.PNG")).unwrap().starts_with(b"\x89PNG"));
    folder.run("draw door.vsm -o door.pdf").exits(2).says("`.pdf` is not drawn");
    folder.run("draw door.vsm -o door.puml").exits(2).says("add `--trace`");
    assert!(!folder.path().join("door.puml").exists());
}

#[test]
fn an_ill_formed_machine_is_drawn_and_a_misspelt_one_is_not() {
    let folder = Folder::with(&[
        ("a.vsm", &DOOR.replace("initial -> Closed", "")),
        ("b.vsm", &DOOR.replace("-> Jammed", "-> Jamed")),
    ]);
    folder.run("check a.vsm").exits(1).says("ill-formed");
    assert_eq!(marked(&folder.run("draw a.vsm").exits(0).stdout, "arrow"), ["kick"]);
    folder.run("draw b.vsm").exits(2).says("did you mean `Jammed`?");
}

#[test]
fn what_is_not_there_is_refused_with_what_is() {
    let folder = Folder::with(&[("door.vsm", DOOR), ("lamp.mmd", LAMP)]);
    folder.run("draw door.vsm --machine Gate").exits(2).says("`--machine` can be `Door`");
    folder.run("draw door.vsm --trace range").exits(2).says("there is one for `deadlock`");
    folder.run("draw lamp.mmd --finding").exits(2).says("its verdict is `pass`");
}

#[test]
fn a_finding_is_lit_in_the_words_of_the_sketch() {
    let sketch = "@startuml\n[*] --> A\nstate \"Out of order\" as B\nA : tick / count\nA --> B : it breaks\n\
                  A --> [*] : stop\nLost --> A : found\n@enduml";
    let svg =
        Folder::with(&[("a.puml", sketch)]).run("draw a.puml --finding deadlock").exits(0).stdout;
    assert_eq!(marked(&svg, "faulty"), ["Out of order"]);
    assert_eq!(marked(&svg, "fired"), ["", "it breaks"]);
    assert_eq!(marked(&svg, "dead"), ["Lost", "found"]);
}

#[test]
fn an_internal_transition_and_a_submachine_are_lit() {
    let model = "signal tick, go\nmachine Inner {\n var n: 0..1\n initial -> A\n state A { on tick / n = 1 }\n \
                 state B\n A -> B : go [n == 1]\n}\nmachine Outer {\n initial -> S\n state S : Inner\n}";
    let svg =
        Folder::with(&[("a.vsm", model)]).run("draw a.vsm --finding deadlock").exits(0).stdout;
    assert_eq!(marked(&svg, "fired"), ["", "tick / n = 1", "", "go [n == 1]"]);
    assert_eq!(marked(&svg, "active"), ["S : Inner"]);
    assert_eq!(marked(&svg, "faulty"), ["B"]);
}

#[test]
fn a_lasso_as_text_has_its_loop_and_is_read_back() {
    let folder = Folder::with(&[("rally.vsm", RALLY)]);
    for name in ["run.puml", "run.mmd"] {
        folder.run(&format!("draw rally.vsm --trace ends -o {name}")).exits(0);
        insta::assert_snapshot!(name, folder.read(name));
        let report = folder.run(&format!("check {name} --format json")).exits(0);
        assert_eq!(report.findings(), [""; 0]);
    }
    folder
        .run("draw rally.vsm --trace ends")
        .exits(0)
        .says("loop for ever")
        .says("&lt;/script&gt;");
}

#[test]
fn a_timed_run_shows_its_times() {
    let model =
        "machine Egg {\n initial -> Raw\n state Raw\n state Hard\n Raw -> Hard : after(7min)\n}";
    let svg = Folder::with(&[("egg.vsm", model)]).run("draw egg.vsm --trace").exits(0).stdout;
    assert_eq!(marked(&svg, "step"), ["0 t = 0 Raw", "1 t = 7min (after) Hard"]);
}

#[test]
fn a_call_has_its_reply_and_its_caller_no_state_meanwhile() {
    let line = "draw examples/withdrawal/withdrawal.vsm -D BUG=2 --trace can_be_paid";
    let steps = marked(&run(line).exits(0).stdout, "step");
    assert_eq!(
        steps[4..],
        ["4 authorise(true)", "5 Serving", "6 authorise cash eject Ejecting granted = true"]
    );
    run(&format!("{line} --to mermaid"))
        .says("p2->>p3: authorise(true)")
        .says("p3-->>p2: authorise");
}

#[test]
fn a_report_is_one_page_whatever_the_verdict() {
    let folder =
        Folder::with(&[("rally.vsm", RALLY), ("lamp.mmd", LAMP), ("bad.vsm", "machine {")]);
    for (path, status, verdict) in
        [("lamp.mmd", 0, "pass"), ("rally.vsm", 1, "fail"), (".", 2, "invalid")]
    {
        folder.run(&format!("check {path} --report out.html")).exits(status);
        let page = folder.read("out.html");
        assert!(page.contains(&format!("\"verdict\":\"{verdict}\"")));
        assert_eq!(page.matches("</script>").count(), page.matches("<script").count());
    }
    folder.run("check lamp.mmd --report no/such/out.html").exits(2).says("cannot write");
}

#[test]
fn the_picture_in_the_manual_is_current() {
    let line = "draw examples/order.md --finding";
    let saved = std::fs::read_to_string(repository().join("docs/finding.svg")).unwrap();
    assert!(run(line).exits(0).stdout == saved, "run `veristate {line} -o docs/finding.svg`");
}
