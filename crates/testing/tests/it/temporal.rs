//! Requirements on runs get their plain meaning on random models, and each lasso shows what it says.

use veristate_decide::Engine;
use veristate_testing::{ENGINES, TemporalTally, try_temporal};

fn tally(seeds: std::ops::Range<u64>, engines: &[Engine]) -> TemporalTally {
    let mut tally = TemporalTally::default();
    seeds.for_each(|seed| tally += try_temporal(seed, engines).unwrap_or_else(|it| panic!("{it}")));
    tally
}

#[test]
fn ltl_ctl_and_the_patterns_have_their_meaning() {
    let tally = tally(0..30, &[Engine::Interpreter]);
    let TemporalTally { holding, violated, pairs, lassos, .. } = tally;
    assert!([holding, violated, pairs, lassos].iter().all(|&it| it >= 40), "{tally:?}");
}

#[test]
fn machine_code_gives_the_same_letters() {
    assert!(tally(30..33, ENGINES).lassos > 0);
}
