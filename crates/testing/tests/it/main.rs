//! The engines agree on random models, and those models use every construct.

mod commands;
mod merging;
mod runs;
mod symbols;
mod temporal;
mod time;

use veristate_decide::Engine;
use veristate_testing::{ENGINES, compile, generate, try_network, try_seed};

fn assert_agreement(seeds: std::ops::Range<u64>, engines: &[Engine]) {
    let states: usize =
        seeds.map(|seed| try_seed(seed, engines).unwrap_or_else(|it| panic!("{it}"))).sum();
    assert!(states > 100, "only {states} states were compared");
}

#[test]
fn all_engines_agree() {
    assert_agreement(0..8, ENGINES);
}

/// Cranelift is slow unless it is optimised, so `.ci/run` tries more on all engines.
#[test]
fn the_interpreter_agrees_with_the_reference() {
    assert_agreement(8..48, &[Engine::Interpreter]);
}

#[test]
fn partial_order_keeps_the_findings_of_networks() {
    let saved = (0..60).map(|seed| try_network(seed).unwrap_or_else(|it| panic!("{it}")));
    let cut = saved.filter(|&states| states > 0).count();
    assert!(cut > 20, "partial order cut the states of only {cut} networks");
}

#[test]
fn every_construct_is_generated() {
    let texts: Vec<String> = (0..200).map(|seed| generate(seed).0.text()).collect();
    let constructs = [
        "region ",
        "final ",
        "junction ",
        "choice ",
        "fork ",
        "join ",
        "  history ",
        "deep history ",
        "terminate ",
        "entrypoint ",
        "exitpoint ",
        "local ",
        " on a",
        ": any",
        "when(",
        "defer ",
        "idle ",
        "invariant ",
        "do / ",
        "accept ",
        "entry v(k)",
        "call ",
        "return ",
        "broadcast ",
        "choose ",
        " = any",
        "[?]",
        "?ready",
        "[else]",
        " : Part(",
        " extends ",
        "seen[",
        "w(self)",
        " at most ",
        "patient",
        "ordered",
        " received ",
        " sent ",
        " fired ",
        "always reachable",
        "o[(i + 1)",
        "assert ",
        "log ",
        "let ",
        "for i",
    ];
    for construct in constructs {
        assert!(texts.iter().any(|text| text.contains(construct)), "no model has `{construct}`");
    }
}

#[test]
fn a_model_shrinks_to_what_matters() {
    let has_fork = |text: &str| text.contains("fork ") && compile(text).is_ok();
    let draft = (0..).map(|seed| generate(seed).0).find(|draft| has_fork(&draft.text())).unwrap();
    let shrunk = draft.shrink(has_fork).text();
    assert!(has_fork(&shrunk) && !shrunk.contains('/') && !shrunk.contains("check"), "{shrunk}");
}
