//! The exports to Promela, SMV and Maude, and what SPIN, NuSMV and Maude say of them.

use std::process::Command;

use serde_json::Value;

use crate::program::{Folder, Run, command, repository, run};
use crate::suites;

const TARGETS: [&str; 3] = ["promela", "smv", "maude"];
const MODELS: &str = "crates/veristate/tests/models";

fn turnstile() -> Folder {
    let text = std::fs::read_to_string(repository().join("examples/turnstile.vsm")).unwrap();
    Folder::with(&[("turnstile.vsm", &text)])
}

/// What the tool says of a requirement or a check.
fn answer<'r>(report: &'r Value, id: &str) -> &'r Value {
    let mut results = report["results"].as_array().unwrap().iter();
    results.find(|it| it["id"] == id).unwrap_or_else(|| panic!("no `{id}` in {report}"))
}

#[test]
fn the_texts_keep_the_names_and_the_transitions() {
    let folder = turnstile();
    folder.write(
        "turnstile.vsm",
        folder.read("turnstile.vsm") + "check opens: repeatedly gate in Unlocked\n",
    );
    for target in TARGETS {
        let text = folder.run(&format!("export turnstile.vsm --to {target}")).exits(0).stdout;
        insta::assert_snapshot!(format!("turnstile.{target}"), text);
    }
}

#[test]
fn a_requirement_that_a_target_cannot_say_is_listed_twice() {
    for target in ["promela", "maude"] {
        let run = run(&format!("export {MODELS}/every-form.vsm --to {target}")).exits(0);
        for name in ["home", "branching"] {
            assert!(run.stderr.contains(&format!("the requirement `{name}`")), "{run}");
            assert!(run.stdout.contains(&format!("Left out: the requirement `{name}`")), "{run}");
        }
    }
}

#[test]
fn time_is_refused_and_no_file_is_left() {
    let folder =
        Folder::with(&[("t.vsm", "machine M {\ninitial -> A\nstate A\nA -> A : after(2)\n}")]);
    for target in TARGETS {
        folder
            .run(&format!("export t.vsm --to {target} -o out"))
            .exits(2)
            .says("`after` needs time");
        assert!(!folder.path().join("out").exists());
    }
}

#[test]
fn numbers_past_those_of_c_are_refused() {
    let text =
        "machine M {\nvar x: 0..99999\ninitial -> A\nstate A { on when(x * x > 7) / x = 0 }\n}";
    for target in ["promela", "smv"] {
        Folder::with(&[("m.vsm", text)])
            .run(&format!("export m.vsm --to {target}"))
            .exits(2)
            .says("narrower types");
    }
}

#[test]
fn a_missing_tool_gets_a_cure() {
    let folder = turnstile();
    for (target, cure) in TARGETS.into_iter().zip([
        "apt-get install spin",
        "pip install pynusmv",
        "apt-get install maude",
    ]) {
        let mut command =
            command(folder.path(), &["validate", "turnstile.vsm", "--against", target]);
        for tool in ["SPIN", "NUSMV", "PYNUSMV", "MAUDE"] {
            command.env(format!("VERISTATE_{tool}"), folder.path().join("absent"));
        }
        Run::from(command.output().unwrap()).exits(2).says(cure);
    }
}

#[test]
#[ignore = "needs SPIN, NuSMV and Maude"]
fn the_tools_give_our_verdicts_and_counts() {
    let models = suites::models(&["voting.vsm", "random/003.vsm", "random/006.vsm"]);
    for target in TARGETS {
        let (mut agreed, mut refused) = (0, Vec::new());
        for model in &models {
            let run = model.run("validate", &format!("--against {target} --format json"));
            if run.stdout.contains("needs time")
                || run.stdout.contains("\"id\":\"orthogonality\",\"status\"")
            {
                continue;
            } else if target != "promela" && run.stdout.contains("so it cannot be written") {
                refused.push(model.to_string());
                continue;
            }
            let report = run.json();
            assert!(
                report["result"] == "agrees" && report["states"]["text"].is_u64(),
                "{model}: {run}"
            );
            agreed += 1;
        }
        eprintln!("{target}: {agreed} agree; refused: {refused:?}");
        assert!(refused.len() * 9 <= agreed, "{target} refuses more than a tenth");
    }
}

#[test]
#[ignore = "needs SPIN, NuSMV and Maude"]
fn each_form_keeps_its_verdict_and_each_run_is_replayed() {
    for (target, fairness) in
        [("promela", "strong"), ("smv", "weak"), ("maude", "weak"), ("maude", "strong")]
    {
        let line = format!(
            "validate {MODELS}/every-form.vsm --against {target} --option fairness={fairness}"
        );
        let report = run(&format!("{line} --format json")).exits(0).json();
        assert_eq!(
            answer(&report, "seen")["text"],
            if fairness == "weak" { "violated" } else { "holds" }
        );
        assert!(answer(&report, "lit")["trace"]["loop_start"].is_u64(), "{line}: {report}");
        let steps = answer(&report, "range")["trace"]["steps"].as_array().unwrap();
        assert_eq!(steps.last().unwrap()["event"], "poke", "{line}");
    }
}

#[test]
#[ignore = "needs SPIN, NuSMV and Maude"]
fn awkward_names_are_made_safe() {
    for target in TARGETS {
        run(&format!("validate {MODELS}/awkward-names.vsm --against {target}"))
            .exits(0)
            .says("agrees");
    }
}

#[test]
#[ignore = "needs SPIN"]
fn a_tool_that_gets_no_time_is_no_judge() {
    let run = turnstile().run("validate turnstile.vsm --against promela --timeout 0s");
    run.exits(3).says("judge: none");
}

#[test]
#[ignore = "needs SPIN"]
fn a_step_that_is_no_command_is_sequential_code() {
    run(&format!("export {MODELS}/long-loop.vsm --to smv")).exits(2).says("--to promela");
    let report = run(&format!("validate {MODELS}/long-loop.vsm --against promela --format json"))
        .exits(0)
        .json();
    assert_eq!(answer(&report, "livelock")["text"], "violated");
}

#[test]
#[ignore = "needs SPIN, NuSMV and Maude"]
fn a_damaged_text_differs_with_a_run() {
    let (lacks, has_more) =
        ("the model has a step that the text lacks", "the text has a step that the model lacks");
    let damages = [
        ("promela", "gate_credit < 3", "gate_credit < 2", lacks),
        ("promela", "gate_credit > 1", "!(gate_credit > 1)", has_more),
        ("promela", "gate_state = Unlocked", "gate_state = Locked", lacks),
        ("smv", "gate_credit < 3", "gate_credit < 2", lacks),
        ("smv", "gate_credit > 1", "gate_credit >= 1", has_more),
        ("smv", "gate_state = Locked;", "FALSE;", lacks),
        ("maude", "GATE-CREDIT < 3", "GATE-CREDIT < 2", lacks),
        ("maude", "GATE-CREDIT < 3", "GATE-CREDIT < 4", has_more),
        (
            "maude",
            "=> { < gate : Turnstile | gate-credit : 1, gate-state : Unlocked,",
            "=> { < gate : Turnstile | gate-credit : 1, gate-state : Locked,",
            lacks,
        ),
    ];
    let folder = turnstile();
    for (target, sound, damaged, message) in damages {
        let text = folder.run(&format!("export turnstile.vsm --to {target}")).stdout;
        assert!(text.contains(sound), "{sound} in {text}");
        folder.write("damaged", text.replace(sound, damaged));
        let run = folder.run(&format!(
            "validate turnstile.vsm --against {target} --with damaged --format json"
        ));
        let report = run.exits(1).json();
        assert!(
            report["difference"]["message"].as_str().unwrap().contains(message),
            "{damaged}: {report}"
        );
        assert!(report["difference"]["trace"]["steps"].is_array(), "{damaged}: {report}");
    }
}

#[test]
#[ignore = "needs SPIN, NuSMV and Maude"]
fn a_text_that_its_tool_cannot_read_is_refused() {
    let folder = turnstile();
    for target in TARGETS {
        let text = folder.run(&format!("export turnstile.vsm --to {target}")).stdout;
        folder.write("broken", text.replace(" < 3", " < < 3"));
        folder
            .run(&format!("validate turnstile.vsm --against {target} --with broken"))
            .exits(2)
            .says("does not take `broken`");
    }
}

#[test]
#[ignore = "needs SPIN"]
fn a_text_from_elsewhere_is_judged_by_its_count() {
    let line =
        "validate bench/philosophers.vsm --against promela --with bench/promela/philosophers.pml";
    run(&format!("{line} -D N=3")).exits(1).says("and the text 28,894 states");
}

#[test]
#[ignore = "needs Maude"]
fn maude_decides_orthogonality() {
    let in_regions = |first: &str, second: &str| {
        format!(
            "signal go\nmachine M {{\ninitial -> A\nstate A\nfork F\njoin J\nstate S {{\nregion L {{\nstate L1 {{ state Deep }}\n\
             state L2\n}}\nregion R {{ state R1 }}\n}}\nA -> F : go\nF -> Deep\nF -> {first}\nL2 -> J\n{second} -> J\nJ -> A\n}}"
        )
    };
    let example = |name| std::fs::read_to_string(repository().join("examples").join(name)).unwrap();
    let cases = [
        (example("window.vsm"), true),
        (example("window-not-orthogonal.vsm"), false),
        (in_regions("R1", "R1"), true),
        (in_regions("L2", "R1"), false),
        (in_regions("L1", "R1"), false),
        (in_regions("R1", "Deep"), false),
    ];
    for (text, is_orthogonal) in cases {
        let folder = Folder::with(&[("m.vsm", &text)]);
        assert_eq!(
            folder
                .run("check m.vsm --format json")
                .findings()
                .contains(&"error orthogonality".into()),
            !is_orthogonal
        );
        folder.run("export m.vsm --to maude -o m.maude").exits(0);
        let said = Command::new("maude")
            .args(["-batch", "-no-banner"])
            .arg(folder.path().join("m.maude"))
            .output();
        let said = Run::from(said.unwrap());
        assert!(
            said.stdout.contains(&format!("result Bool: {is_orthogonal}"))
                && said.stderr.is_empty(),
            "{said}"
        );
    }
}
