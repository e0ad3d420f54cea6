//! Decides a model's checks by search, and replays what it finds.
//!
//! Values go in and values come out: nothing here reads, prints or words anything. A check holds
//! only if a search has shown it, and each run in a finding was taken by the reference semantics.

#![forbid(unsafe_code)]

mod blame;
mod completion;
mod conditions;
mod coverage;
pub mod engine;
mod fairness;
mod first;
mod goal;
mod member;
mod outcome;
mod premise;
mod reduce;
mod replay;
mod second;
mod settings;
mod simulate;
mod temporal;
mod tester;
mod trace;
mod verdict;
mod walk;

use std::time::Instant;

pub use member::{fingerprint, follow};
pub use outcome::*;
pub use settings::*;
pub use simulate::{End, Ending, Script, Simulation, simulate};
pub use temporal::{Propositions, too_large};
use veristate_model::checked::CheckedModel;
use veristate_model::{Diagnostic, Span};
use veristate_search::Limits;
use veristate_semantics::System;

use crate::engine::{Backend, Condition};
use crate::temporal::Temporal;

/// Past this many states, a warning is not worth a second search.
const LARGE: u64 = 100_000;

/// Why a model got no answer at all.
#[derive(Clone, Debug)]
pub enum Error {
    /// The constructs that need time, by name.
    Timed(Vec<(&'static str, Span)>),
    /// The model is past a limit of the step programs, or a formula past one of its automaton.
    TooLarge(Box<Diagnostic>),
    /// The compiled engine was asked for, and this build or this processor has none.
    NoCompiler,
    /// A fault of ours, such as a run that does not replay. Never a finding.
    Internal(String),
}

/// What all parts of one call of [`check`] share.
struct Context<'m> {
    model: &'m CheckedModel,
    system: System<'m>,
    settings: &'m Settings,
    conditions: &'m [Condition],
    backend: Box<dyn Backend + 'm>,
    limits: Limits<'m>,
    site: Site<'m>,
    /// An error was found before the first pass.
    has_failed: bool,
}

impl Context<'_> {
    fn with<T>(
        model: &CheckedModel,
        settings: &Settings,
        watch: Watch,
        work: impl FnOnce(&mut Context) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let limits = Limits {
            // The reference engine numbers states as it meets them, which threads would do in any order.
            threads: if settings.engine == Engine::Reference { 1 } else { settings.threads },
            memory: settings.memory,
            deadline: settings.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            interrupt: watch.interrupt,
            progress: watch.progress,
        };
        let system = reference(model)?;
        let conditions = &Condition::all(model, settings);
        let backend = engine::prepare(model, conditions, settings.engine, false)?;
        let site = watch.site;
        work(&mut Context {
            model,
            system,
            settings,
            conditions,
            backend,
            limits,
            site,
            has_failed: false,
        })
    }
}

/// Decides the built-in checks and the requirements of an untimed model.
pub fn check(model: &CheckedModel, settings: &Settings, watch: Watch) -> Result<Outcome, Error> {
    Context::with(model, settings, watch, decide)
}

fn decide(context: &mut Context) -> Result<Outcome, Error> {
    let mut temporal = Temporal::new(context)?;
    temporal.probe(context)?;
    context.has_failed = temporal.has_failed();
    let first = first::pass(context)?;
    temporal.finish(context, &first)?;
    let second = match first.search.stopped {
        None => second::pass(context, &first)?,
        Some(_) => second::Verdicts::new(),
    };
    Ok(verdict::outcome(context, first, second, temporal))
}

/// The reference semantics of a model, for stepping through it by hand.
pub fn reference(model: &CheckedModel) -> Result<System<'_>, Error> {
    match model.timed.is_empty() {
        true => Ok(System::new(model)),
        false => Err(Error::Timed(model.timed.clone())),
    }
}
