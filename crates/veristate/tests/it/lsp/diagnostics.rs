use serde_json::{Value, json};

use super::{Editor, at};
use crate::program::DOOR;

fn with_code<'a>(diagnostics: &'a [Value], code: &str) -> &'a Value {
    let found = diagnostics.iter().find(|it| it["code"] == code);
    found.unwrap_or_else(|| panic!("no {code} in {diagnostics:?}"))
}

fn message(diagnostic: &Value) -> &str {
    diagnostic["message"].as_str().unwrap()
}

#[test]
fn errors_come_while_typing_and_findings_on_saving() {
    let (mut editor, name) = (Editor::with(&[], &[]), "my café.vsm");
    editor.open(name, DOOR);
    let found = editor.diagnostics(name);
    let deadlock = with_code(&found, "deadlock");
    assert_eq!(
        (&deadlock["range"]["start"], &deadlock["severity"]),
        (&at(DOOR, "state |Jammed"), &json!(1))
    );
    assert!(message(deadlock).contains("kick"), "{deadlock}");

    let slip = DOOR.replace("-> Jammed", "-> Jamed");
    editor.change(name, &slip);
    let [error] = &editor.diagnostics(name)[..] else { panic!("one error") };
    assert_eq!(error["range"], json!({"start": at(&slip, "|Jamed"), "end": at(&slip, "Jamed|")}));
    assert!(message(error).contains("did you mean `Jammed`?"), "{error}");

    editor.change(name, DOOR);
    assert_eq!(editor.diagnostics(name), [Value::Null; 0]);
    editor.tell("didSave", name);
    with_code(&editor.diagnostics(name), "deadlock");
    editor.tell("didClose", name);
    assert_eq!(editor.diagnostics(name), [Value::Null; 0]);
}

#[test]
fn positions_count_as_the_editor_does_in_every_format() {
    let model = "machine M { /* 😀é */ state Stück\r\n initial -> Stück }";
    let markdown = "# Größe 😀\n\n> ```mermaid\n> stateDiagram-v2\n> [*] --> Ä\n> Ä --> [*] : ok\n> Ä --> Stück : 😀\n> ```\n";
    let plantuml =
        "@startuml\r\ntitle 门 😀\r\n[*] --> Ä\r\nÄ --> [*] : ok\r\nÄ --> Stück : x\r\n@enduml\r\n";
    let mermaid = "stateDiagram-v2\n%% 😀\n[*] --> Ä\nÄ --> [*] : ok\nÄ --> Stück : x\n";
    let marked = format!("\u{feff}{model}");
    let mut editor = Editor::with(&[], &[]);
    for (name, text) in [
        ("a.vsm", model),
        ("b.vsm", &marked),
        ("c.md", markdown),
        ("d.puml", plantuml),
        ("e.mmd", mermaid),
    ] {
        editor.open(name, text);
        let range = json!({"start": at(text, "|Stück"), "end": at(text, "Stück|")});
        assert_eq!(with_code(&editor.diagnostics(name), "deadlock")["range"], range, "{name}");
    }
}

#[test]
fn a_file_with_no_diagram_of_ours_is_left_alone() {
    let mut editor = Editor::with(&[], &[]);
    for (name, text) in
        [("notes.md", "# Notes\n"), ("classes.puml", "@startuml\nclass A\n@enduml\n")]
    {
        editor.open(name, text);
        assert_eq!(editor.diagnostics(name), [Value::Null; 0]);
    }
}

const HUGE: &str = "signal a\nmachine M {\n var n: [0..999; 4]\n initial -> S\n state S { on a / \
    choose { n[0] = (n[0] + 1) % 1000 } or { n[1] = (n[1] + 1) % 1000 } or { n[2] = (n[2] + 1) % 1000 } \
    or { n[3] = (n[3] + 1) % 1000 } }\n invariant n[0] + n[1] + n[2] + n[3] < 3990\n}";

#[test]
fn a_search_that_is_cut_short_says_so() {
    let mut editor = Editor::with(&[], &["--timeout", "100ms"]);
    editor.open("m.vsm", HUGE);
    let found = editor.diagnostics("m.vsm");
    assert!(message(&found[0]).contains("ran out of time"), "{found:?}");
}

#[test]
fn typing_ends_a_search() {
    let mut editor = Editor::with(&[], &["--timeout", "1h"]);
    editor.open("m.vsm", HUGE);
    assert!(editor.ask("hover", "m.vsm", at(HUGE, "on |a"), "").unwrap().is_object());
    editor.change("m.vsm", DOOR);
    assert_eq!(editor.diagnostics("m.vsm"), [Value::Null; 0]);
    editor.tell("didSave", "m.vsm");
    with_code(&editor.diagnostics("m.vsm"), "deadlock");
}

#[test]
fn a_model_follows_what_it_imports() {
    let mut editor = Editor::with(&[("door.vsm", DOOR)], &[]);
    editor.open(
        "main.vsm",
        "\nimport \"door.vsm\"\nobject door = Door\nenvironment { send kick to door }\n",
    );
    let found = editor.diagnostics("main.vsm");
    let deadlock = with_code(&found, "deadlock");
    assert!(message(deadlock).starts_with("door.vsm:5: "), "{deadlock}");
    assert_eq!(deadlock["range"]["start"]["line"], 1);
    assert_eq!(deadlock["relatedInformation"][0]["location"]["uri"], editor.uri("door.vsm"));

    editor.open("door.vsm", &DOOR.replace("kick", "punch"));
    let found = editor.diagnostics("main.vsm");
    assert!(message(&found[0]).contains("no signal or operation `kick`"), "{found:?}");
}

#[test]
fn a_file_that_was_never_saved_is_checked_and_may_change_in_part() {
    let mut editor = Editor::with(&[], &[]);
    let document =
        json!({"uri": "untitled:Untitled-1", "languageId": "vsm", "version": 1, "text": DOOR});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    editor.receive();
    assert!(editor.published[0].to_string().contains("deadlock"), "{:?}", editor.published);
    let range = json!({"start": at(DOOR, ": |kick"), "end": {"line": 5, "character": 999}});
    let document = json!({"uri": "untitled:Untitled-1", "version": 2});
    let params =
        json!({"textDocument": document, "contentChanges": [{"range": range, "text": "kiss"}]});
    editor.notify("textDocument/didChange", params);
    editor.receive();
    assert!(editor.published[1].to_string().contains("`kiss`"), "{:?}", editor.published);
}
