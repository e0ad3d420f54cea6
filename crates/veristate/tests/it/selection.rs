//! `--only`, `--allow` and `--deny`, and that none of them gives a wrong pass.

use crate::program::{DOOR, LAMP, check};

const OVERFLOWING: &str = "\
signal up
machine M {
  var n: 0..1 = 0
  initial -> S
  state S { on up / n += 1 }
}
check small: always M.n < 2
";

#[test]
fn a_denied_warning_fails_and_an_allowed_one_is_gone() {
    let diagram = format!("{LAMP}  Off --> Off : push\n");
    let findings = |flags: &[&str], status| {
        check("lamp.mmd", &diagram, &[flags, &["--format", "json"]].concat())
            .exits(status)
            .findings()
    };
    assert_eq!(findings(&[], 0), ["warning nondeterminism"]);
    assert_eq!(findings(&["--deny", "nondeterminism"], 1), ["error nondeterminism"]);
    assert_eq!(findings(&["--deny", "warnings", "--allow", "nondeterminism"], 0), [""; 0]);
}

#[test]
fn comments_allow_and_deny() {
    let with = |comment: &str| format!("{LAMP}  Off --> Off : push\n  %% veristate: {comment}\n");
    check("lamp.mmd", &with("deny nondeterminism"), &[]).exits(1);
    check("lamp.mmd", &with("allow nondeterminism"), &["--deny", "warnings"])
        .exits(0)
        .says("did not check `nondeterminism`");
    check("lamp.mmd", &with("deny nondeterminsm"), &[])
        .exits(2)
        .says("lamp.mmd:6:")
        .says("did you mean");
}

#[test]
fn an_unknown_id_is_refused() {
    for flag in ["--only", "--allow", "--deny"] {
        check("door.vsm", DOOR, &[flag, "range,deadlok"]).exits(2).says("did you mean `deadlock`?");
    }
}

#[test]
fn a_contradiction_is_refused() {
    check("door.vsm", DOOR, &["--only", "deadlock", "--allow", "deadlock"]).exits(2).says("both");
}

#[test]
fn only_says_what_it_checked() {
    check("door.vsm", DOOR, &["--only", "range"]).exits(0).says("checked only `range`");
}

#[test]
fn an_ill_formed_model_fails_whatever_is_allowed() {
    let model = DOOR.replace("initial -> Closed", "");
    for flags in [["--allow", "ill-formed"], ["--only", "deadlock"]] {
        let run = check("door.vsm", &model, &[&flags[..], &["--format", "json"]].concat()).exits(1);
        assert_eq!(run.json()["search"]["states"], 0);
    }
}

#[test]
fn runs_that_an_unchecked_violation_cuts_off_are_told_of() {
    for flags in [["--only", "small"], ["--allow", "range"]] {
        check("count.vsm", OVERFLOWING, &flags).exits(0).says("some runs end in `range`");
    }
}

#[test]
fn an_undecided_requirement_passes_only_if_allowed() {
    let flags = ["--check", "in S leads to 1 / M.n > 0", "--allow", "range"];
    check("count.vsm", OVERFLOWING, &flags).exits(3).says("has no value");
    check("count.vsm", OVERFLOWING, &[&flags[..], &["--allow", "cli-1"]].concat()).exits(0);
}

#[test]
fn a_family_goes_by_its_name_or_by_one_member() {
    let model = format!("{DOOR}check low[i: 2]: always i < 1\n");
    check("door.vsm", &model, &["--only", "low"]).exits(1);
    check("door.vsm", &model, &["--only", "low[0]"]).exits(0);
    check("door.vsm", &model, &["--only", "low[2]"]).exits(2);
}
