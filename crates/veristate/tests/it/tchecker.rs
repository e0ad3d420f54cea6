//! The export to TChecker, and TChecker as its judge.
//!
//! `TCHECKER_SEEDS=0..300` widens the share of random models, and takes every variant of the cases.

use serde_json::Value;

use crate::program::{Folder, Run, repository};

const OVEN: &str = "\
signal start, beat, poke
machine Oven {
  var beats: 0..1 = 0
  initial -> Cold
  idle state Cold { on beat }
  state On {
    on after(4) / send beat after 1..2
    on beat / beats = 1 - beats
    initial -> Heating
    state Heating
    state Hot
    Heating -> Hot as Done : after(2..3)
  }
  state Cooling
  Cold -> On : start
  On -> Cooling : after(10..12)
  Cooling -> Cooling : poke
  Cooling -> Cold : after(5 + beats)
}
";

/// Each form, as it holds and as it just fails.
const CLAIMS: [[&str; 2]; 13] = [
    ["in Heating leads to in Hot within 3", "in Heating leads to in Hot within 2"],
    ["in Heating leads to fired Done within 3", "in Hot leads to fired Done within 20"],
    ["fired Done leads to in Cooling not before 7", "fired Done leads to in Cooling not before 8"],
    ["reachable in Cooling within 10", "reachable in Cooling within 9"],
    [
        "reachable (in Hot and not (fired Done)) within 2",
        "reachable (in Hot and not (fired Done)) within 1",
    ],
    ["eventually in Cold within 0", "eventually in Hot within 100"],
    ["never (in Heating and received beat)", "never (in Hot and received beat)"],
    ["reachable (in Cold and beats == 1)", "reachable (in Heating and sent beat)"],
    ["in Hot precedes sent beat", "in Cooling precedes sent beat"],
    ["never in Cold between in Heating and in Cooling", "never in Cold after in Hot"],
    ["in On leads to in Cooling", "in Cooling leads to in Cold"],
    ["repeatedly not (in On)", "repeatedly in On"],
    ["E[] in Cold", "E[] not (in Cold)"],
];

fn oven(claims: &str) -> Folder {
    Folder::with(&[("oven.vsm", &format!("{OVEN}{claims}\n"))])
}

fn validate(folder: &Folder, more: &str) -> Run {
    folder.run(format!("validate oven.vsm --against tchecker --format json {more}").trim())
}

fn result(report: &Value, id: &str) -> Value {
    report["results"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap().clone()
}

#[test]
fn a_simple_timer_is_an_invariant_and_a_guard() {
    let lamp =
        "machine Lamp {\n initial -> event\n state event\n state B\n event -> B : after(2..5)\n}";
    let text =
        Folder::with(&[("clock.vsm", lamp)]).run("export clock.vsm --to tchecker").exits(0).stdout;
    insta::assert_snapshot!(text);
}

#[test]
fn what_tchecker_cannot_say_is_listed_or_refused() {
    let export = |folder: Folder| folder.run("export oven.vsm --to tchecker");
    export(oven("check home: always reachable in Cold"))
        .exits(0)
        .says("# Left out: the requirement `home`");
    export(oven("option fairness = strong\ncheck ends: in On leads to in Cooling"))
        .exits(0)
        .says("has no fairness");
    export(oven("check late: eventually in Hot within 600000000"))
        .exits(2)
        .says("oven.vsm:20")
        .says("the longest for TChecker");
    let wide = OVEN.replace("beats: 0..1", "beats: 0..59999").replace("1 - beats", "any");
    export(Folder::with(&[("oven.vsm", &wide)])).exits(2).says("too large");
}

#[test]
fn a_missing_tchecker_is_named_with_its_source() {
    let folder = oven("");
    let mut command =
        crate::program::command(folder.path(), &["validate", "oven.vsm", "--against", "tchecker"]);
    let run = Run::from(
        command.env("VERISTATE_TCK_REACH", folder.path().join("absent")).output().unwrap(),
    );
    run.exits(2).says("needs TChecker").says("ticktac-project");
}

#[test]
#[ignore = "needs TChecker"]
fn each_form_of_requirement_gets_our_verdict() {
    let lines = CLAIMS
        .iter()
        .enumerate()
        .map(|(at, [good, bad])| format!("check good{at}: {good}\ncheck bad{at}: {bad}\n"));
    let report = validate(&oven(&lines.collect::<String>()), "").exits(0).json();
    for at in 0..CLAIMS.len() {
        for (name, status) in [("good", "holds"), ("bad", "violated")] {
            let sides = result(&report, &format!("{name}{at}"));
            assert_eq!([&sides["model"], &sides["text"]], [status, status], "{name}{at}");
        }
    }
}

#[test]
#[ignore = "needs TChecker"]
fn a_counterexample_comes_back_with_its_times_or_its_loop() {
    let claims = "check soon: in Heating leads to in Cooling within 11\ncheck ends: in Cooling leads to in Cold";
    let report = validate(&oven(claims), "").exits(0).json();
    let late = &result(&report, "soon")["trace"];
    assert_eq!(late["steps"][0]["event"], "start");
    assert_eq!(late["until"].as_i64().unwrap() - late["steps"][0]["time"].as_i64().unwrap(), 12);
    let endless = &result(&report, "ends")["trace"];
    let round =
        &endless["steps"].as_array().unwrap()[endless["loop_start"].as_u64().unwrap() as usize..];
    assert!(!round.is_empty() && round.iter().all(|it| it["event"] == "poke"), "{endless}");
}

#[test]
#[ignore = "needs TChecker"]
fn a_damaged_export_differs() {
    let folder = oven(
        "check soon: in Heating leads to in Hot within 3\n\
         check slow: in Heating leads to in Hot not before 2\n\
         check cools: reachable in Cooling",
    );
    let text = folder.run("export oven.vsm --to tchecker").exits(0).stdout;
    let (automata, map) = text.split_at(text.find("# Map back").unwrap());
    for (sound, damaged, difference) in [
        ("<= 3", "<= 4", "time may pass in the text, but not in the model"),
        (">= 2", ">= 1", "the text has a step that the model lacks"),
        ("Oven_in_On = 2", "Oven_in_On = 1", "the text has a step that the model lacks"),
        (
            "sync:Oven@Oven_start:scheduler@step",
            "sync:Oven@Oven_start:scheduler@alarm",
            "the model has a step that the text lacks",
        ),
    ] {
        assert!(automata.contains(sound), "{sound}");
        folder.write("damaged.tck", automata.replace(sound, damaged) + map);
        validate(&folder, "--with damaged.tck").exits(1).says(difference);
    }
    folder.write("damaged.tck", text.replace("process:Oven", "process Oven"));
    validate(&folder, "--with damaged.tck").exits(2).says("TChecker does not take");
}

#[test]
#[ignore = "needs TChecker"]
fn a_state_that_one_side_lacks_differs_even_with_the_same_verdicts() {
    let folder = oven("");
    validate(&folder, "").exits(0).says("each state: its active states");
    let text = folder.run("export oven.vsm --to tchecker").exits(0).stdout;
    let never_starts = "event:never\nsync:Oven@Oven_start:scheduler@never";
    folder.write("damaged.tck", text.replace("sync:Oven@Oven_start:scheduler@step", never_starts));
    validate(&folder, "--with damaged.tck")
        .exits(1)
        .says("the model has a step that the text lacks");

    folder.write("damaged.tck", text);
    folder.write("oven.vsm", OVEN.replace("1 - beats", "0"));
    validate(&folder, "--with damaged.tck")
        .exits(1)
        .says("a state that the model lacks")
        .says("beats = 1");
}

#[test]
#[ignore = "needs TChecker and ../shared"]
fn the_timed_cases_get_our_verdicts() {
    let is_full = std::env::var_os("TCHECKER_SEEDS").is_some();
    for case in
        ["railroad-crossing", "bridge-puzzle", "csma-cd"].iter().take(if is_full { 3 } else { 1 })
    {
        let Ok(text) =
            std::fs::read_to_string(repository().join(format!("../shared/cases/{case}.vsm")))
        else {
            return eprintln!("skipped, since ../shared is absent");
        };
        let folder = Folder::with(&[("oven.vsm", &text)]);
        for (defines, _) in
            text.lines().filter_map(|line| line.strip_prefix("// expect")?.split_once(':'))
        {
            let report = validate(&folder, defines.trim()).exits(0).json();
            assert!(report["not_stated"].as_array().is_none_or(Vec::is_empty), "{case} {defines}");
        }
    }
}

#[test]
#[ignore = "needs TChecker"]
fn random_timed_models_get_our_verdicts() {
    let seeds = std::env::var("TCHECKER_SEEDS").unwrap_or("6..8".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut tally = [0; 4];
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let text = veristate_testing::generate_timed(seed).0.text();
        let run = validate(&Folder::with(&[("oven.vsm", &text)]), "--timeout 60s");
        let is_refused = run.status == 2 && run.to_string().contains("written in TChecker");
        assert!(matches!(run.status, 0 | 3) || is_refused, "seed {seed}:\n{text}\n{run}");
        tally[run.status as usize] += 1;
    }
    let [agree, _, refused, cut_short] = tally;
    println!("{agree} agree, {refused} are refused, {cut_short} were cut short");
    assert!(agree > refused + cut_short);
}
