//! Random models, on which the engines are held to each other.
//!
//! `cargo test -p veristate-testing` tries a few hundred, and
//! `cargo run --release --example sweep -- 0..20000` as many as its range of seeds has.

#![forbid(unsafe_code)]

mod draft;
mod findings;
mod generate;
mod lock_step;
mod networks;
mod temporal;
mod timers;
mod whole_units;
mod words;
mod zones;

use std::collections::HashSet;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use draft::Draft;
pub use networks::{network, try_network};
pub use temporal::{TemporalTally, temporal_model, try_temporal};
use veristate_decide::{Engine, Error, Search};
use veristate_model::checked::CheckedModel;
use veristate_model::{Diagnostic, Sources};
use veristate_semantics::System;
pub use whole_units::WholeUnits;

use crate::generate::Cast;

/// The engines that this build holds to the reference semantics.
pub const ENGINES: &[Engine] = &[
    Engine::Interpreter,
    #[cfg(feature = "jit")]
    Engine::Compiled,
];

/// Something on which an engine and the reference semantics disagree.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Stays the same while the model is shrunk.
    pub kind: &'static str,
    pub details: String,
}

/// A seed whose model shows a difference, shrunk.
#[derive(Clone, Debug)]
pub struct Failure {
    pub seed: u64,
    pub text: String,
    pub difference: Difference,
}

/// Reads and checks the text of a model.
pub fn compile(text: &str) -> Result<CheckedModel, Vec<Diagnostic>> {
    let (file, errors) =
        veristate_read::vsm::parse(text, Sources::default().add("model.vsm", text));
    if !errors.is_empty() {
        return Err(errors);
    }
    let checked = veristate_model::check(&file, &veristate_model::Settings::default());
    checked.model.ok_or(checked.diagnostics)
}

/// The well-formed model of a seed. Only every tenth may break or come to a halt at once.
pub fn generate(seed: u64) -> (Draft, CheckedModel) {
    generate_with(seed, Cast::Any, false)
}

/// The same with time. Each duration is a multiple of the constant on the line `const T = 1`.
pub fn generate_timed(seed: u64) -> (Draft, CheckedModel) {
    generate_with(seed, if seed % 4 == 3 { Cast::Family } else { Cast::Any }, true)
}

/// The same, with a family of identical objects in each model.
fn generate_family(seed: u64) -> (Draft, CheckedModel) {
    generate_with(seed, Cast::Family, false)
}

fn generate_with(seed: u64, cast: Cast, is_timed: bool) -> (Draft, CheckedModel) {
    const ATTEMPTS: u64 = 100;
    let drafts = (0..ATTEMPTS).map(|attempt| generate::draft(seed, attempt, cast, is_timed));
    let mut models = drafts.filter_map(|draft| compile(&draft.text()).ok().map(|it| (draft, it)));
    let found = models.find(|(_, model)| {
        model.timed.is_empty() != is_timed && (seed.is_multiple_of(10) || is_lively(model))
    });
    found.expect("most drafts are well-formed, and lively")
}

fn is_lively(model: &CheckedModel) -> bool {
    const STATES: usize = 10;
    const MOVES: usize = 2000;
    let system = System::new(model).ignoring_clocks();
    let mut met = HashSet::new();
    let mut moves = 0..MOVES;
    let mut steps = |from: Option<&_>| {
        system.steps_while(from, &mut || moves.next().is_some()).unwrap_or_default()
    };
    let mut work = steps(None);
    while let Some(step) = work.pop().filter(|_| met.len() < STATES) {
        if let Ok(state) = step.outcome
            && met.insert(state.clone())
        {
            work.extend(steps(Some(&state)));
        }
    }
    met.len() == STATES
}

/// Holds `engines` to the reference semantics on one model. Returns how many states were compared.
pub fn compare(model: &CheckedModel, text: &str, engines: &[Engine]) -> Result<usize, Difference> {
    let all = || {
        let walk = lock_step::compare(model, text, engines)?;
        if !model.timed.is_empty() {
            zones::compare(model, text, engines)?;
        } else if walk.is_complete {
            // Whole checks compile a model many times over, so only some models get them on every engine.
            let all = model.vertices.len().is_multiple_of(16);
            findings::compare(model, if all { engines } else { &engines[..1] })?;
        }
        Ok(walk.states)
    };
    catch_unwind(AssertUnwindSafe(all)).unwrap_or_else(|panic| {
        let literal = panic.downcast_ref::<&str>().map(|text| (*text).to_owned());
        let details = literal.or_else(|| panic.downcast_ref::<String>().cloned());
        Err(Difference { kind: "a panic", details: details.unwrap_or_default() })
    })
}

/// [`compare`] on the model of a seed, which is shrunk if it fails.
pub fn try_seed(seed: u64, engines: &[Engine]) -> Result<usize, Failure> {
    try_model(seed, generate(seed), engines)
}

/// The same on the timed model of a seed.
pub fn try_timed_seed(seed: u64, engines: &[Engine]) -> Result<usize, Failure> {
    try_model(seed, generate_timed(seed), engines)
}

fn try_model(
    seed: u64,
    (draft, model): (Draft, CheckedModel),
    engines: &[Engine],
) -> Result<usize, Failure> {
    let compare = |model: &CheckedModel, text: &str| compare(model, text, engines);
    compare(&model, &draft.text()).map_err(|first| draft.failure(seed, first, compare))
}

/// Holds the reduced search to the plain one on the family of a seed, which is shrunk if it fails.
/// Returns what each of them counted, the plain one first, unless the model is too large.
pub fn try_family(seed: u64) -> Result<Option<[Search; 2]>, Failure> {
    let (draft, model) = generate_family(seed);
    let compare = |model: &CheckedModel, _: &str| findings::compare_reduced(model);
    compare(&model, "").map_err(|first| draft.failure(seed, first, compare))
}

impl Draft {
    /// Shrinks the model for as long as `compare` finds a difference of the kind of `first`.
    fn failure<T>(
        self,
        seed: u64,
        first: Difference,
        compare: impl Fn(&CheckedModel, &str) -> Result<T, Difference>,
    ) -> Failure {
        let difference = |text: &str| compare(&compile(text).ok()?, text).err();
        let text =
            self.shrink(|text| difference(text).is_some_and(|it| it.kind == first.kind)).text();
        Failure { seed, difference: difference(&text).unwrap_or(first), text }
    }
}

impl From<Error> for Difference {
    fn from(error: Error) -> Self {
        Difference { kind: "an engine gives up", details: format!("{error:?}") }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}\n{}", self.kind, self.details)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "// seed {}, shrunk\n{}\n{}", self.seed, self.text, self.difference)
    }
}
