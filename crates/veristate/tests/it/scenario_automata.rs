//! `export --to hoa|never-claim` of sequence diagrams.

use std::path::Path;
use std::process::Command;

use veristate_read::files::DiskFiles;
use veristate_read::{DiagramKind, Options, read_path};

use crate::program::{Folder, Run, repository, run};

const TWO: &str = "@startuml\ntitle Outer\na -> b : m\nref over a : Inner\n@enduml\n\
                   @startuml\ntitle Inner\nloop\nb -> a : n\nend\n@enduml\n";

fn export(text: &str, flags: &str) -> Run {
    Folder::with(&[("s.puml", text)]).run(&format!("export s.puml {flags}"))
}

#[test]
fn with_no_model_names_are_mere_text() {
    let run = export("@startuml\na -> b : say \"hi\" */\n@enduml\n", "--to hoa").exits(0);
    run.says(r#"AP: 2 "a sends say \"hi\" */ to b" "b receives say \"hi\" */ from a""#)
        .says("States: 3");
}

#[test]
fn with_a_model_arguments_and_replies_are_known() {
    let line = "export examples/withdrawal/withdrawal.vsm --to hoa";
    let named = run(&format!("{line} --scenario Paid")).exits(0);
    assert_eq!(named.stdout, run(&format!("{line} --requirement can_be_paid")).stdout);
    named.says("\"bank sends the reply true of authorise to atm\"");
    run(&format!("{line} --scenario Pad")).exits(2).says("did you mean `Paid`");
    run(line).exits(2).says("`can_be_paid`");
}

#[test]
fn hoa_takes_all_diagrams_and_a_never_claim_one() {
    assert_eq!(export(TWO, "--to hoa").exits(0).stdout.matches("--END--").count(), 2);
    export(TWO, "--to never-claim").exits(2).says("--diagram");
    export(TWO, "--to never-claim --diagram 1").exits(0).says("b_sends_n_to_a");
}

#[test]
fn what_the_lag_cuts_is_said() {
    export(TWO, "--to hoa --scenario Inner").exits(0).says("over 1 round of a loop ahead");
    export(TWO, "--to hoa --scenario Inner --option lag=3").exits(0).says("over 3 rounds");
    export(TWO, "--to hoa --option lag=few").exits(2).says("`lag` cannot be `few`");
    assert_eq!(export(&TWO.replace("loop", "opt"), "--to hoa").stderr, "");
}

#[test]
fn too_large_a_diagram_is_refused_with_the_cause() {
    let arrows: String = (0..200).map(|it| format!("a{} -> b{0} : m{it}\n", it % 50)).collect();
    export(&format!("@startuml\ntitle Wide\n{arrows}@enduml\n"), "--to hoa")
        .exits(2)
        .says("the automaton of `Wide` is too large: its edges have more than");
}

/// Spot's exit status: 0 if some automaton passes the filter, 1 if none does, and 2 after an error.
fn autfilt(folder: &Path, arguments: &[&str]) -> i32 {
    let status = Command::new("autfilt").arg("-q").args(arguments).current_dir(folder).status();
    status.expect("Spot is installed").code().unwrap()
}

#[test]
#[ignore = "needs Spot"]
fn spot_finds_the_traces_in_both_notations() {
    let folder =
        Folder::with(&[("s.puml", "@startuml\na -> b : m\nopt\na -> c : n\nend\n@enduml\n")]);
    let events = ["a_sends_m_to_b", "b_receives_m_from_a", "a_sends_n_to_c", "c_receives_n_from_a"];
    folder.run("export s.puml --to never-claim -o s.never").exits(0);
    let hoa = folder.run("export s.puml --to hoa").exits(0).stdout;
    folder
        .write("s.hoa", events.iter().fold(hoa, |hoa, it| hoa.replace(&it.replace('_', " "), it)));
    assert_eq!(autfilt(folder.path(), &["s.never", "--equivalent-to=s.hoa"]), 0);
    let accepts = |word: &[usize]| {
        let letter = |&event: &usize| {
            let literal = |(at, name)| format!("{}{name}", if at == event { "" } else { "!" });
            Vec::from_iter(events.iter().enumerate().map(literal)).join("&")
        };
        let letters: String = word.iter().map(|it| letter(it) + ";").collect();
        let word = format!("--accept-word={letters}cycle{{{}}}", letter(&events.len()));
        autfilt(folder.path(), &["s.hoa", &word])
    };
    assert_eq!([&[0, 4, 1][..], &[0, 2, 3, 1], &[0], &[2, 0, 1, 3]].map(accepts), [0, 0, 1, 1]);
}

#[test]
#[ignore = "needs Spot and the corpus"]
fn spot_parses_the_automata_of_the_corpus() {
    let corpus = repository().join("../shared/corpus");
    let Ok(manifest) = std::fs::read_to_string(corpus.join("MANIFEST.tsv")) else {
        return eprintln!("skipped: there is no {}", corpus.display());
    };
    let options = Options { strict: false, project: corpus.clone() };
    let (folder, mut parsed, mut refused) = (Folder::with(&[]), 0, Vec::new());
    for file in manifest.lines().skip(1).filter_map(|row| row.split('\t').next()) {
        let diagrams =
            read_path(&corpus.join(file), &DiskFiles, &options).content.unwrap_or_default();
        let path = corpus.join(file).display().to_string();
        for (number, _) in (1..).zip(diagrams).filter(|(_, it)| it.kind == DiagramKind::Sequence) {
            let number = format!("--diagram={number}");
            let run = folder.run_with(&["export", &path, &number, "--to", "hoa", "-o", "out.hoa"]);
            if run.status == 0 {
                assert_eq!(autfilt(folder.path(), &["out.hoa"]), 0, "{file} {number}");
                parsed += 1;
            } else {
                run.exits(2).says("is too large");
                refused.push(format!("{file} {number}"));
            }
        }
    }
    println!("{parsed} parsed, and refused: {refused:?}");
    assert!(parsed > 50 && refused.len() <= 4);
}
