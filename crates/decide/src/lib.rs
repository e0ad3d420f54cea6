//! Decides a model's checks by search, and replays what it finds.
//!
//! Values go in and values come out: nothing here reads, prints or words anything. A check holds
//! only if a search has shown it, and each run in a finding was taken by the reference semantics.

#![forbid(unsafe_code)]

mod blame;
mod checks;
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
mod propositions;
mod reduce;
mod replay;
mod scenario;
mod second;
mod settings;
mod shown;
mod simulate;
mod stuck_limit;
mod temporal;
mod tester;
mod timed;
mod trace;
mod verdict;
mod walk;

use std::time::Instant;

pub use checks::{BuiltIn, Check};
pub use member::{fingerprint, follow};
pub use outcome::*;
pub use propositions::Propositions;
pub use scenario::{lag, scenario_too_large};
pub use settings::*;
pub use simulate::{End, Ending, Script, Simulation, simulate};
pub use temporal::too_large;
use veristate_model::Diagnostic;
use veristate_model::checked::CheckedModel;
use veristate_search::Limits;
use veristate_semantics::System;

use crate::engine::{Backend, Condition, Zoned};
use crate::scenario::Scenarios;
use crate::temporal::Temporal;

/// Past this many states, a warning is not worth a second search.
const LARGE: u64 = 100_000;

/// Why a model got no answer at all.
#[derive(Clone, Debug)]
pub enum Error {
    /// The model is past a limit of the step programs, or a requirement past one of its automaton.
    TooLarge(Box<Diagnostic>),
    /// The compiled engine was asked for, and this build or this processor has none.
    NoCompiler,
    /// A fault of ours, such as a run that does not replay. Never a finding.
    Internal(String),
}

/// What all parts of one call of [`check`] share.
#[derive(Clone)]
struct Context<'m> {
    model: &'m CheckedModel,
    /// It ignores the clocks.
    system: System<'m>,
    settings: &'m Settings,
    conditions: &'m [Condition],
    backend: &'m dyn Backend,
    limits: Limits<'m>,
    site: Site<'m>,
    /// An error was found before the first pass.
    has_failed: bool,
    /// Whatever can follow a state of the graph can follow it on every run. Zones do not promise that.
    knows_what_can_follow: bool,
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
        let system = System::new(model).ignoring_clocks();
        let conditions = &Condition::all(model, settings);
        let backend = engine::prepare(model, conditions, settings.engine, false)?;
        let site = watch.site;
        work(&mut Context {
            model,
            system,
            settings,
            conditions,
            backend: &*backend,
            limits,
            site,
            has_failed: false,
            knows_what_can_follow: model.timed.is_empty(),
        })
    }

    /// Lends `work` a context whose engine has just the runs that the timers allow.
    fn on_zones<T>(&self, work: impl FnOnce(&Context) -> T) -> T {
        match self.model.timed.is_empty() {
            true => work(self),
            false => {
                work(&Context { backend: &Zoned::new(self.model, self.backend), ..self.clone() })
            }
        }
    }
}

/// Decides the built-in checks and the requirements of a model.
pub fn check(model: &CheckedModel, settings: &Settings, watch: Watch) -> Result<Outcome, Error> {
    Context::with(model, settings, watch, decide)
}

fn decide(context: &mut Context) -> Result<Outcome, Error> {
    let mut temporal = Temporal::new(context)?;
    context.on_zones(|context| temporal.probe(context))?;
    let mut scenarios = Scenarios::probe(context)?;
    context.has_failed = temporal.has_failed() || scenarios.has_failed();
    let first = first::pass(context)?;
    context.knows_what_can_follow |= first.ignores_clocks;
    context.on_zones(|context| temporal.finish(context, &first))?;
    scenarios.finish(context, &first)?;
    let second = match first.search.stopped {
        None => {
            timed::decide_bounded(context, &mut temporal.statuses)?;
            context.on_zones(|context| second::pass(context, &first))?
        }
        Some(_) => second::Verdicts::new(),
    };
    let mut outcome = verdict::outcome(context, first, second, temporal, scenarios);
    if !context.model.timed.is_empty() {
        timed::add_times(context, &mut outcome.findings)?;
    }
    Ok(outcome)
}
