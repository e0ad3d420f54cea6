//! Each model in `tests/checks` lists all its findings in comments, but for built-in checks that hold.

use crate::{ENGINES, check, files, findings, model, on};

#[test]
fn each_model_has_the_findings_that_it_lists() {
    let mut wrong = Vec::new();
    for (name, text) in files("tests/checks") {
        let wanted: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("// ")).collect();
        let model = model(&text);
        for &engine in ENGINES {
            let got = findings(&model, &check(&model, &on(engine)));
            if got != wanted {
                wrong.push(format!("{name} on {engine:?} has:\n// {}", got.join("\n// ")));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
