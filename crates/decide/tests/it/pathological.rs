//! Legal diagrams whose configurations or schedules could never be listed one by one.

use veristate_decide::Engine;

use crate::{ENGINES, check, findings, model, on};

fn assert_findings(text: &str, wanted: &[&str]) {
    let model = model(text);
    for &engine in ENGINES.iter().filter(|&&engine| engine != Engine::Reference) {
        assert_eq!(findings(&model, &check(&model, &on(engine))), wanted, "{engine:?}");
    }
}

/// Where effects conflict, a step has a state for each set of regions that have acted.
const CONFLICTING_REGIONS: usize = 10;

/// Regions that all react to `go`, each with its `effect`.
fn regions(count: usize, effect: impl Fn(usize) -> String) -> String {
    let region = |i| {
        let effect = effect(i);
        format!(
            "var own{i}: bool\nregion R{i} {{\ninitial -> A{i}\nstate A{i}\nidle state B{i}
            A{i} -> B{i} : go / {effect}\n}}\n"
        )
    };
    let regions: String = (0..count).map(region).collect();
    format!("signal go\nmachine M {{\nvar x: 0..20 = 0\n{regions}}}\ncheck still: always M in A0")
}

#[test]
fn twenty_regions_with_effects_of_their_own() {
    assert_findings(
        &regions(20, |i| format!("own{i} = true")),
        &["violated: still in still after 1"],
    );
}

#[test]
fn twenty_regions_that_count_together() {
    assert_findings(&regions(20, |_| "x += 1".to_owned()), &["violated: still in still after 1"]);
}

#[test]
fn regions_that_count_too_far_in_some_order() {
    let effect = |i| if i == 0 { "x += 1" } else { "x -= 1" }.to_owned();
    let wanted = [
        "violated: range in A1 -> B1 after 1",
        "violated: region-order in M after 1",
        "violated: still in still after 1",
    ];
    assert_findings(&regions(2, effect), &wanted);
}

#[test]
fn regions_that_overwrite_one_variable() {
    let wanted = ["violated: region-order in M after 1", "violated: still in still after 1"];
    assert_findings(&regions(CONFLICTING_REGIONS, |i| format!("x = {i}")), &wanted);
}

#[test]
fn nesting_a_hundred_deep() {
    let open: String = (0..100)
        .map(|i| format!("initial -> S{i}\nstate S{i} {{\nentry / depth += 1\nexit / depth -= 1\n"))
        .collect();
    let text = format!(
        "signal go, back\nmachine M {{\nvar depth: 0..100 = 0\n{open}{}
        deep history H\nstate Out\nS99 -> Out : go\nOut -> S50 : back\nS0 -> H : back\n}}
        check deep: always M.depth == 100",
        "}\n".repeat(100)
    );
    assert_findings(&text, &["violated: deep in deep after 1"]);
}

#[test]
fn five_thousand_states() {
    let link =
        |i| format!("state S{i}\nS{} -> S{i} : next\nS{i} -> S0 : reset [{i} < 4999]\n", i - 1);
    let chain: String = (1..5000).map(link).collect();
    let text = format!("signal next, reset\nmachine M {{\ninitial -> S0\nstate S0\n{chain}}}");
    // Not compiled: Cranelift takes minutes over this many states unless it is optimised itself.
    let model = model(&text);
    let found = findings(&model, &check(&model, &on(Engine::Interpreter)));
    assert_eq!(found, ["violated: deadlock in M.S4999 after 4999"]);
}
