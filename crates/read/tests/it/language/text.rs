//! The ways in which one model can be spelt.

use std::path::Path;

use regex::Regex;

use super::{EVERYTHING, check, model};

/// The model, apart from its places and the quoted text of its requirements.
fn meaning(text: &str) -> String {
    let incidental = Regex::new(r#"Span \{[^}]*\}[^}]*\}|text: "[^"]*""#).unwrap();
    incidental.replace_all(&format!("{:?}", model(text)), "").into_owned()
}

#[test]
fn a_file_as_people_save_it_means_the_same() {
    let keywords = "const type enum signal operation var option function machine extends queue initial state \
        idle region final terminate choice junction fork join deep history entrypoint exitpoint entry exit do \
        defer invariant on as local any when after else if then let for choose or and implies send to broadcast \
        call return assert accept wait none self true bool min abs exists forall count object environment fair \
        at most every check always never reachable between received sent fired finished leads within ltl ctl";
    let keyword = Regex::new(&format!(r"\b({})\b", keywords.replace(' ', "|"))).unwrap();
    let in_case = |case: fn(&str) -> String| {
        keyword.replace_all(EVERYTHING, |word: &regex::Captures| case(&word[0])).into_owned()
    };
    let clean = meaning(EVERYTHING);
    for (way, text) in [
        ("CRLF", EVERYTHING.replace('\n', "\r\n")),
        ("CR", EVERYTHING.replace('\n', "\r")),
        ("byte order mark", format!("\u{feff}{EVERYTHING}")),
        ("tabs", EVERYTHING.replace("  ", "\t").replace(" -> ", "\t->\u{a0}")),
        ("comments", EVERYTHING.replace('\n', " /* } */ // {\n\n")),
        (
            "broken lines",
            EVERYTHING.replace(", ", ",\n").replace(" + ", " +\n").replace(" {\n", "\n{\n"),
        ),
        ("upper case", in_case(str::to_uppercase)),
        ("capitals", in_case(|word| word[..1].to_uppercase() + &word[1..])),
    ] {
        assert!(meaning(&text) == clean, "{way}");
    }
}

#[test]
fn keywords_can_be_names() {
    let model = model(
        "signal state, after, send, to
        enum Choice { None, Any }
        machine machine {
          var count: 0..3
          var wait: Choice = Any
          var sent: bool
          initial -> Initial
          state Initial
          state queue { on state, after [count > 0 and sent] / wait = None; send send; count += 1 }
          state `Wait for // vote`
          state 待機
          Initial -> queue as fork : to
          queue -> `Wait for // vote`
          `Wait for // vote` -> 待機
        }
        object fork = machine
        check check: always sent or fork sent send or fired fork",
    );
    let subjects: Vec<_> = model.transitions.values().map(|it| &*it.subject).collect();
    assert_eq!(
        subjects[2..],
        ["Initial -> queue", "queue -> Wait for // vote", "Wait for // vote -> 待機"]
    );
}

#[test]
fn every_shared_model_checks() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let folders = [
        "models",
        "bench",
        "cases",
        "conformance/rulings",
        "conformance/random",
        "conformance/pssm",
    ];
    for folder in folders {
        let Ok(entries) = std::fs::read_dir(shared.join(folder)) else {
            eprintln!("skipped: there is no ../shared/{folder}");
            continue;
        };
        for path in entries
            .map(|entry| entry.unwrap().path())
            .filter(|it| it.extension() == Some("vsm".as_ref()))
        {
            let checked = check(&std::fs::read_to_string(&path).unwrap()).checked;
            let findings: Vec<_> = checked.diagnostics.iter().map(|it| it.check).collect();
            let refused = path.ends_with("window-not-orthogonal.vsm");
            assert_eq!(
                findings,
                Vec::from_iter(refused.then_some(Some("orthogonality"))),
                "{path:?}"
            );
        }
    }
}
