//! Timed models: the engines keep the same timers, and the plain search in whole units can judge others.

use veristate_decide::Engine;
use veristate_testing::{ENGINES, WholeUnits, compile, generate_timed, try_timed_seed};

#[test]
fn the_engines_keep_the_timers_of_the_reference() {
    let engines = |seed| if seed < 2 { ENGINES } else { &[Engine::Interpreter] };
    let trial = |seed| try_timed_seed(seed, engines(seed)).unwrap_or_else(|it| panic!("{it}"));
    let states: usize = (0..6).map(trial).sum();
    assert!(states > 100, "only {states} states were compared");
}

#[test]
fn every_construct_of_time_is_generated() {
    let texts = Vec::from_iter((0..30).map(|seed| generate_timed(seed).0.text()));
    for construct in ["after(", "wait ", " after ", " every ", ") * T", " within ", " not before "]
    {
        assert!(texts.iter().any(|text| text.contains(construct)), "no model has `{construct}`");
    }
}

#[test]
fn whole_units_judge_each_form_at_its_bound() {
    let verdicts = [
        ("in A leads to in B within 3", true),
        ("in A leads to in B within 2", false),
        ("in A leads to in B not before 2", true),
        ("in A leads to in B not before 3", false),
        ("reachable in B within 2", true),
        ("reachable in B within 1", false),
        ("eventually in B within 3", true),
        ("eventually in B within 2", false),
        ("in A leads to in B", true),
        ("repeatedly in A", false),
    ];
    for (claim, verdict) in verdicts {
        let machine = "machine M {\ninitial -> A\nstate A\nstate B\nA -> B : after(2..3)\n}";
        let model = compile(&format!("{machine}\ncheck it: {claim}")).unwrap();
        let property = &model.requirements.values().next().unwrap().property;
        let search = WholeUnits::explore(&model, 100).unwrap();
        assert_eq!(search.holds(property), Some(verdict), "{claim}");
    }
}

#[test]
fn whole_units_find_a_timelock() {
    for (bounds, is_locked) in [("0", true), ("0..1", false)] {
        let text = format!("machine M {{\ninitial -> A\nstate A\nA -> A : after({bounds})\n}}");
        let model = compile(&text).unwrap();
        assert_eq!(WholeUnits::explore(&model, 100).unwrap().has_timelock(), is_locked);
    }
}
