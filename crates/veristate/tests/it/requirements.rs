//! What a report says of requirements on runs, and the corners in which one must not pass.

use crate::program::{LAMP, check};

/// `b` needs the token, which `a` frees for a moment again and again.
const RIVALS: &str = "\
var free: bool = true
machine Hog {
  initial -> Out
  state Out
  state In
  Out -> In : when(free) / free = false
  In -> Out : when(true) / free = true
}
machine Guest {
  initial -> Waiting
  state Waiting
  final Served
  Waiting -> Served : when(free)
}
object a = Hog
object b = Guest
check served: eventually b finished
";

#[test]
fn a_lasso_says_who_is_passed_over_and_which_fairness_helps() {
    let with =
        |fairness: &str| check("m.vsm", RIVALS, &["--option", &format!("fairness={fairness}")]);
    insta::assert_snapshot!(with("weak").exits(1));
    with("strong").exits(0).says("every fair run reaches `b finished`, assuming strong fairness");
}

#[test]
fn a_run_that_stays_has_its_loop_after_its_last_step() {
    let flags = ["--check", "in On leads to in Off"];
    check("lamp.mmd", LAMP, &flags).exits(1).says("it stays there for ever").says("`fair send`");
    let report = check("lamp.mmd", LAMP, &[&flags[..], &["--format", "json"]].concat()).json();
    let result = report["results"].as_array().unwrap().last().unwrap();
    assert_eq!(result["trace"]["steps"].as_array().unwrap().len(), 1);
    assert_eq!(result["trace"]["loop_start"], 1);
    assert!(result["sentence"].as_str().unwrap().contains("weak fairness"));
}

#[test]
fn each_form_is_said_back() {
    let forms = [
        "A[] (in On or in Off)",
        "E<> in On",
        "E[] in Off",
        "in Off --> in Off",
        "in Off precedes in On",
        "never in Off between in On and in Off",
        "ltl G (in On -> in On W in Off)",
        "ctl AG EF received push",
    ];
    let flags = Vec::from_iter(forms.into_iter().flat_map(|form| ["--check", form]));
    insta::assert_snapshot!(check("lamp.mmd", LAMP, &flags).exits(0));
}

#[test]
fn a_formula_past_the_limit_is_refused_at_its_place() {
    let formula = format!("ltl F (in On and {}in Off)", "X ".repeat(14));
    check("lamp.mmd", LAMP, &["--check", &formula])
        .exits(2)
        .says("too large")
        .says("<command line>");
}

#[test]
fn a_requirement_cannot_share_the_id_of_a_built_in_check() {
    for name in ["deadlock", "warnings", "range[i: 2]"] {
        let model = format!("{RIVALS}check {name}: never true\n");
        check("m.vsm", &model, &["--allow", "deadlock,range,warnings,served"])
            .exits(2)
            .says("already names a built-in check");
    }
}

#[test]
fn a_model_that_cannot_start_does_not_pass_for_being_unchecked() {
    let model = "machine M {\n initial -> S : / assert false\n state S\n}\ncheck p: never in S\n";
    check("m.vsm", model, &[]).exits(1);
    for flags in [["--only", "p"], ["--allow", "assertion"], ["--only", "deadlock"]] {
        check("m.vsm", model, &flags).exits(3).says("no run gets past its start");
    }
}
