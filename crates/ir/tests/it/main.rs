//! A model in, a program out. `INSTA_UPDATE=always` rewrites the programs.

use veristate_ir::{Program, Settings, lower};
use veristate_model::{Diagnostic, Sources};

fn lowered(text: &str) -> Result<Program, Box<Diagnostic>> {
    let (file, errors) = veristate_read::vsm::parse(text, Sources::default().add("m.vsm", text));
    assert_eq!(errors, []);
    let checked = veristate_model::check(&file, &veristate_model::Settings::default());
    lower(
        &checked.model.unwrap_or_else(|| panic!("{:?}", checked.diagnostics)),
        Settings::default(),
    )
}

/// Two regions that react to one event with these effects.
fn two_regions(first: &str, second: &str) -> Program {
    let region = |name, effect| {
        format!("region {name} {{\ninitial -> {name}0\nstate {name}0 {{ on go / {effect} }}\n}}")
    };
    let regions = [region("A", first), region("B", second)].join("\n");
    let text = format!("signal go\nmachine M {{\nvar x: 0..3\nvar y: 0..3\n{regions}\n}}");
    lowered(&text).expect("the model is small")
}

fn has_scheduler(program: &Program) -> bool {
    program.objects.values().any(|object| !object.scheduler.is_empty())
}

#[test]
fn a_flat_machine() {
    let program = lowered(include_str!("../programs/flat.vsm")).expect("the model is small");
    insta::assert_snapshot!(program);
}

#[test]
fn a_timed_machine() {
    let program = lowered(include_str!("../programs/timed.vsm")).expect("the model is small");
    insta::assert_snapshot!(program);
}

#[test]
fn regions_that_do_not_commute() {
    insta::assert_snapshot!(two_regions("x = 1", "y = x"));
}

#[test]
fn regions_that_commute_get_no_scheduler() {
    assert!(!has_scheduler(&two_regions("x = 1", "y = 2")));
    assert!(!has_scheduler(&two_regions("x = (x + 1) % 4", "x = (x + 1) % 4")));
    assert!(has_scheduler(&two_regions("x = (x + 1) % 4", "x = (2 * x) % 4")));
}

#[test]
fn a_program_grows_with_the_diagram_and_not_with_its_configurations() {
    let size = |regions: usize| {
        let region = |i| {
            format!(
                "region R{i} {{\ninitial -> A{i}\nstate A{i}\nstate B{i}\nA{i} -> B{i} : go\n}}\n"
            )
        };
        let text =
            format!("signal go\nmachine M {{\n{}}}", (0..regions).map(region).collect::<String>());
        lowered(&text).expect("the model is small").to_string().lines().count()
    };
    assert!(size(40) < 11 * size(4));
}

#[test]
fn a_path_that_comes_round_to_its_own_junction_is_refused() {
    let refusal = lowered(include_str!("../programs/round.vsm")).expect_err("the path has no end");
    assert!(refusal.message.contains("can come round"), "{}", refusal.message);
}
