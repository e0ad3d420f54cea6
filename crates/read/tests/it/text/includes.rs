//! PlantUML's `!include` and its kin.

use veristate_read::files::MemoryFiles;
use veristate_read::text::Syntax;

use super::{Reading, read_among};

fn including(lines: &str) -> Reading {
    let files = MemoryFiles::default()
        .with("project/parts/go.iuml", "!include stop.iuml\nA --> B : go")
        .with("project/parts/stop.iuml", "B --> A : stop")
        .with(
            "project/two.puml",
            "@startuml\nA --> B : first\n@enduml\n@startuml(id=other)\nA --> B : second\n@enduml",
        )
        .with("project/subs.puml", "A --> B : no\n!startsub PART\nA --> B : yes\n!endsub")
        .with("project/macros.iuml", "!define LINK(a, b) a --> b : linked")
        .with("project/cycle.iuml", "!include cycle.iuml\nA --> B : once")
        .with("outside.iuml", "A --> B : outside");
    read_among(Syntax::PlantUml, &format!("[*] --> A\n{lines}"), files)
}

fn warnings(lines: &str) -> Vec<String> {
    including(lines).drawings.remove(0).diagnostics.into_iter().map(|each| each.message).collect()
}

#[test]
fn a_path_is_relative_to_the_file_that_names_it() {
    let labels = ["parts/stop.iuml:1:11 stop", "parts/go.iuml:2:11 go"];
    assert_eq!(including("!$folder = \"parts\"\n!include $folder/go.iuml").labels(), labels);
}

#[test]
fn a_file_is_included_once_unless_many_times_are_asked_for() {
    assert_eq!(including("!include parts/stop.iuml\n!include ./parts/stop.iuml").labels().len(), 1);
    assert_eq!(
        including("!include_once parts/stop.iuml\n!include_many parts/stop.iuml").labels().len(),
        2
    );
    assert_eq!(including("!include cycle.iuml").labels(), ["cycle.iuml:2:11 once"]);
}

#[test]
fn a_part_of_a_file_is_chosen_by_number_or_name() {
    assert_eq!(including("!include two.puml").labels(), ["two.puml:2:11 first"]);
    assert_eq!(including("!include two.puml!1").labels(), ["two.puml:5:11 second"]);
    assert_eq!(including("!include two.puml!other").labels(), ["two.puml:5:11 second"]);
    assert_eq!(including("!includesub subs.puml!PART").labels(), ["subs.puml:3:11 yes"]);
    assert_eq!(
        warnings("!includesub subs.puml!NONE"),
        ["this line is left out: `subs.puml` has no part `NONE`"]
    );
}

#[test]
fn what_a_macro_draws_has_the_place_of_its_use() {
    assert_eq!(including("!include macros.iuml\nLINK(A, B)").labels(), ["main:3:1 LINK(A, B)"]);
}

#[test]
fn an_include_stays_in_the_project_and_fetches_nothing() {
    assert_eq!(
        warnings(
            "!include ../outside.iuml\n!includeurl https://example.invalid/door.puml\n!include gone.iuml"
        ),
        [
            "cannot include `../outside.iuml`: it lies outside the project being checked",
            "cannot include `https://example.invalid/door.puml`: it is a URL, and nothing is ever fetched",
            "cannot include `gone.iuml`: there is no such file",
        ]
    );
}

#[test]
fn absent_styles_and_the_standard_library_are_skipped() {
    let lines = "!include themes/dark.iuml\n!include our.skin\n!include <office/Users/user>\nstate A $pale #$edge";
    assert_eq!(warnings(lines), [""; 0]);
}

#[test]
fn only_a_whole_word_marks_a_missing_file_as_styling() {
    assert_eq!(warnings("!include logout.iuml\n!include silicon/parts.iuml").len(), 2);
    assert!(warnings("!include ourLogo.iuml\n!include skinparams.iuml").is_empty());
}
