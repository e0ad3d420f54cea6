//! Generated tests and the monitor agree with plain searches, in whole units of time.

mod monitor;
mod suite;

use veristate_model::checked::CheckedModel;
use veristate_testing::{generate, generate_timed};

/// An untimed and a timed model for each seed, with their texts. `RUNS_SEEDS` sets how many seeds.
fn models(usual: u64) -> impl Iterator<Item = (u64, String, CheckedModel)> {
    let count = std::env::var("RUNS_SEEDS").map_or(usual, |it| it.parse().expect("a number"));
    (0..count).flat_map(|seed| {
        let both = [generate(seed), generate_timed(seed)];
        both.map(|(draft, model)| (seed, format!("// seed {seed}\n{}", draft.text()), model))
    })
}
