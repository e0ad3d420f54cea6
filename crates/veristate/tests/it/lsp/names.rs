use serde_json::{Value, json};

use super::{Editor, at, end_of};
use crate::program::DOOR;

pub const MODEL: &str = "\
enum Mode { Slow, Fast }
// Someone at the door.
signal ring(times: 1..2), knock
machine Bell(size: 1..2) {
  var rung: 0..2
  initial -> Quiet
  state Quiet {
    initial -> Idle
    state Idle
  }
  state `Läuten 😀` {
    initial -> Idle
    state Idle
  }
  Quiet.Idle -> `Läuten 😀` as Wake : ring(n) [n <= size] / rung = n
  `Läuten 😀` -> Quiet : knock / log \"{rung}\"
}
machine Lamp {
  var rung: bool
  initial -> Dark
  idle state Dark
}
object bell[i: 2] = Bell(i + 1)
object lamp = Lamp
environment { send ring(any), knock to bell[0] }
check small: always (bell[0] in Quiet.Idle or bell[0].rung < 2 or lamp.rung)
";

fn editing(text: &str) -> Editor {
    let mut editor = Editor::with(&[], &[]);
    editor.open("m.vsm", text);
    editor
}

fn starts(places: &Value) -> Vec<Value> {
    places.as_array().unwrap().iter().map(|it| it["range"]["start"].clone()).collect()
}

#[test]
fn a_name_leads_to_its_own_declaration() {
    let mut editor = editing(MODEL);
    for (used, declared) in [
        ("in Quiet.I|dle", "state |Idle"),
        ("in |Quiet.Idle", "state |Quiet"),
        ("😀` {\n    initial -> Idle|", "😀` {\n    initial -> Idle\n    state |Idle"),
        ("bell[0].|rung", "var |rung: 0..2"),
        ("lamp.|rung", "var |rung: bool"),
        ("rung = |n", "ring(|n)"),
        ("<= |size", "Bell(|size"),
        ("{|rung}", "var |rung: 0..2"),
        ("Bell(|i + 1)", "[|i: 2]"),
        ("send |ring", "signal |ring"),
    ] {
        let found = editor.ask("definition", "m.vsm", at(MODEL, used), "").unwrap();
        assert_eq!(starts(&found), [at(MODEL, declared)], "{used}");
    }
    assert_eq!(editor.ask("definition", "m.vsm", at(MODEL, "al|ways"), ""), Ok(Value::Null));
}

#[test]
fn references_leave_out_what_only_has_the_same_name() {
    let found = editing(MODEL).ask("references", "m.vsm", at(MODEL, "var |rung"), "").unwrap();
    let expected = ["var |rung", "/ |rung", "{|rung}", "].|rung"];
    assert_eq!(starts(&found), expected.map(|it| at(MODEL, it)));
}

#[test]
fn hover_quotes_the_declaration_with_its_comment() {
    let hover = editing(MODEL).ask("hover", "m.vsm", at(MODEL, ": |knock"), "").unwrap();
    let quoted = "// signal knock\n// Someone at the door.\nsignal ring(times: 1..2), knock";
    assert_eq!(hover["contents"]["value"], format!("```vsm\n{quoted}\n```"));
}

#[test]
fn the_outline_nests_even_while_a_block_is_open() {
    fn sketch(symbols: &Value) -> String {
        let each = symbols.as_array().unwrap().iter();
        let each =
            each.map(|it| format!("{}({})", it["name"].as_str().unwrap(), sketch(&it["children"])));
        each.collect::<Vec<_>>().join(" ").replace("()", "")
    }
    let mut editor = editing(MODEL);
    let outline = editor.ask("documentSymbol", "m.vsm", Value::Null, "").unwrap();
    let bell = "Mode(Slow Fast) ring knock Bell(size rung Quiet(Idle)";
    assert_eq!(
        sketch(&outline),
        format!("{bell} Läuten 😀(Idle) Wake) Lamp(rung Dark) bell lamp small")
    );
    assert_eq!(
        outline[4]["range"],
        json!({"start": at(MODEL, "|machine Lamp"), "end": at(MODEL, "Dark\n}|")})
    );
    editor.change("m.vsm", MODEL.split_once("  }").unwrap().0);
    assert_eq!(
        sketch(&editor.ask("documentSymbol", "m.vsm", Value::Null, "").unwrap()),
        format!("{bell})")
    );
}

#[test]
fn completion_offers_what_fits_in_a_line_that_does_not_parse() {
    let mut editor = editing(MODEL);
    let mut offered = |before: &str, typed: &str| {
        let (head, tail) = MODEL.split_at(MODEL.find(before).unwrap());
        editor.change("m.vsm", &format!("{head}{typed}\n{tail}"));
        let items =
            editor.ask("completion", "m.vsm", end_of(&format!("{head}{typed}")), "").unwrap();
        let names =
            items.as_array().unwrap().iter().filter(|it| it["kind"] != 14 || typed == "mach");
        names.map(|it| it["textEdit"]["newText"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let inside = "Quiet.Idle ->";
    assert_eq!(offered(inside, "Quiet -> "), "Idle `Läuten 😀` Quiet");
    assert_eq!(offered(inside, "Quiet -> Quiet."), "Idle");
    assert_eq!(offered(inside, "Quiet -> Quiet : kn"), "knock ring");
    assert_eq!(
        offered(inside, "Quiet -> Quiet : ring(k) ["),
        "Fast Mode Slow bell k lamp rung size"
    );
    assert_eq!(offered(inside, "var mode: "), "Bell Lamp Mode");
    assert_eq!(offered(inside, "state "), "");
    assert_eq!(offered(inside, "// Quiet -> "), "");
    assert_eq!(offered("check", "check c: always lamp in "), "Dark");
    assert_eq!(offered("check", "check c: always bell[1]."), "rung size");
    assert_eq!(offered("check", "check c: never bell[1] fired "), "Wake");
    assert_eq!(offered("check", "const C = Mode."), "Fast Slow");
    assert_eq!(offered("check", "object o = "), "Bell Lamp");
    assert!(offered("check", "mach").contains("machine"));
}

#[test]
fn rename_quotes_a_name_that_needs_it() {
    let mut editor = editing(MODEL);
    let edit = editor.ask("rename", "m.vsm", at(MODEL, "in Quiet.|Idle"), "At rest").unwrap();
    let edits = &edit["changes"][editor.uri("m.vsm")];
    let expected = ["-> |Idle", "state |Idle", "Quiet.|Idle ->", "in Quiet.|Idle"];
    assert_eq!(starts(edits), expected.map(|it| at(MODEL, it)));
    assert_eq!(edits[0]["newText"], "`At rest`");
}

#[test]
fn rename_refuses_what_would_change_the_model() {
    let mut editor = editing(MODEL);
    for (place, new, why) in [
        ("signal |ring", "knock", "declared twice"),
        ("ring(|n)", "size", "would then mean something else"),
        ("ring(|n)", "a`b", "no backtick"),
        ("al|ways", "x", "no name"),
    ] {
        let refusal = editor.ask("rename", "m.vsm", at(MODEL, place), new).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
    editor.change("m.vsm", &format!("{MODEL}check half: always lamp.rung and"));
    let refusal = editor.ask("rename", "m.vsm", at(MODEL, "|lamp ="), "light").unwrap_err();
    assert!(refusal.contains("mend it first"), "{refusal}");
}

#[test]
fn rename_reaches_the_models_that_import_a_name_and_no_diagram() {
    let main = "import \"parts/door.vsm\"\nimport \"lamp.mmd\"\ncheck c: never Door in Jammed and lamp in On\n";
    let files = [
        ("main.vsm", main),
        ("parts/door.vsm", DOOR),
        ("other.vsm", DOOR),
        ("lamp.mmd", crate::program::LAMP),
    ];
    let mut editor = Editor::with(&files, &[]);
    editor.open("parts/door.vsm", DOOR);
    let edit = editor.ask("rename", "parts/door.vsm", at(DOOR, "|Jammed"), "Stuck").unwrap();
    assert_eq!(edit["changes"].as_object().unwrap().len(), 2);
    assert_eq!(starts(&edit["changes"][editor.uri("main.vsm")]), [at(main, "|Jammed")]);

    editor.open("main.vsm", main);
    assert_eq!(editor.ask("rename", "main.vsm", at(main, "|Jammed"), "Stuck"), Ok(edit));
    let found = editor.ask("definition", "main.vsm", at(main, "|On"), "").unwrap();
    assert_eq!(found[0]["uri"], editor.uri("lamp.mmd"));
    let refusal = editor.ask("rename", "main.vsm", at(main, "|On"), "Lit").unwrap_err();
    assert!(refusal.contains("`lamp.mmd`"), "{refusal}");
}
