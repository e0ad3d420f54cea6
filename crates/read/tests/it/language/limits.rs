//! Models at and past the limits, on a test thread's small stack.

use veristate_model::syntax::{MAX_EXPRESSION_DEPTH, MAX_STATE_DEPTH};

use super::{check, model};

fn machine(body: &str) -> String {
    format!("machine M {{\nvar x: 0..1\ninitial -> Start\nstate Start\n{body}\n}}\n")
}

fn entry(statements: &str) -> String {
    machine(&format!("state S {{ entry / {statements} }}"))
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[track_caller]
fn refused(text: &str, reason: &str) {
    let diagnostics = check(text).checked.diagnostics;
    let messages: Vec<&str> = diagnostics.iter().map(|each| &*each.message).take(3).collect();
    assert!(messages.first().is_some_and(|first| first.contains(reason)), "{messages:?}");
}

/// Each way to nest, as a statement of about this depth.
fn deep_statements(depth: usize) -> [String; 8] {
    [
        format!("x = {}", nested("(", "x", ")", depth)),
        format!("x = {}", nested("max(0, ", "x", ")", depth)),
        format!("x = x{}", " * x".repeat(depth)),
        format!("x = {}", nested("if ? then 0 else ", "x", "", depth)),
        format!("assert {}", nested("forall i in 0..0: ", "?", "", depth)),
        format!("assert {}", nested("not ", "?", "", depth)),
        nested("if ? { ", "x = 0", " }", depth),
        nested("for i in 0..0 { ", "x = 0", " }", depth),
    ]
}

#[test]
fn the_deepest_statements_fit_in_the_deepest_state() {
    for statement in deep_statements(MAX_EXPRESSION_DEPTH - 3) {
        let innermost = format!("state S {{ entry / {statement} }}");
        let model = model(&machine(&nested(
            "state S { region R { ",
            &innermost,
            " } }",
            MAX_STATE_DEPTH - 1,
        )));
        assert_eq!(model.regions.len(), MAX_STATE_DEPTH);
    }
}

#[test]
fn deeper_nesting_is_refused() {
    for statement in deep_statements(5_000) {
        refused(&entry(&statement), "nested more than 100 deep");
    }
    refused(&format!("type T = {}", nested("[", "bool", "; 1]", 5_000)), "nested more than");
    refused(&machine(&nested("state S { ", "", " }", 5_000)), "states are nested more than");
}

#[test]
fn nesting_through_declarations_is_refused() {
    let chain = |line: fn(usize, usize) -> String| numbered(400, |number| line(number, number + 1));
    let uses = chain(|this, next| format!("machine M{this} {{ state S : M{next} }}"));
    refused(
        &(uses + "machine M400 { }\n" + &machine("state S : M0")),
        "states are nested more than",
    );
    for (declarations, last) in [
        (chain(|this, next| format!("const C{this} = C{next}")), "const C400 = 0\n"),
        (chain(|this, next| format!("type T{this} = T{next}")), "type T400 = bool\n"),
        (
            chain(|this, next| format!("function f{this}(): bool = f{next}()")),
            "function f400(): bool = true\n",
        ),
    ] {
        refused(&(declarations + last + &machine("")), "nested more than 150 deep");
    }
}

#[test]
fn large_sizes_are_refused() {
    refused(&machine("var a: [[bool; 1000]; 1000]"), "more than 65536 elements");
    refused(
        &machine(&format!("var a: {}", nested("[", "bool", "; 1]", 9))),
        "more than 8 dimensions",
    );
    refused(&machine("var a: -1..4294967295"), "too wide");
    refused(&machine("queue 1025"), "cannot be 1025");
    refused(&(machine("") + "object m[i: 1000000000] = M"), "cannot be 1000000000");
    refused(&entry("for i in 0..1000000000 { }"), "more than 65536 rounds");
    refused(&machine("var a: [bool; 17]\nstate S { entry / a = any }"), "more than 65536 values");
    refused(&machine("var a: 0..4000000000\ninvariant a * a > 0"), "might not fit in 64 bits");
}

#[test]
fn a_constant_just_past_64_bits_is_refused() {
    for value in ["9223372036854775807 + 1", "-9223372036854775807 - 1"] {
        refused(&format!("const C = {value}\n{}", machine("")), "might not fit in 64 bits");
    }
}

#[test]
fn growth_by_copying_is_refused() {
    refused(&entry(&nested("for i in 0..999 { ", "", " }", 5)), "grows past");
    let doubling =
        numbered(40, |n| format!("machine M{n} {{\nstate A : M{0}\nstate B : M{0}\n}}", n + 1));
    refused(&(doubling + "machine M40 { }\n" + &machine("state S : M0")), "more than 200000 items");
}

#[test]
fn thousands_of_states_may_share_a_few_names() {
    let pair = |n| {
        format!(
            "state P{n} {{\ninitial -> A\nstate A\nstate B\nA -> B\nB -> P{}.A\n}}",
            (n + 1) % 2_000
        )
    };
    let model = model(&machine(&nested("state S {\n", &numbered(2_000, pair), "}\n", 100)));
    assert_eq!(model.transitions.len(), 6_001);
}
