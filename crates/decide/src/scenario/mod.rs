//! The requirements on sequence diagrams (docs/scenarios.md).
//!
//! Each has a search of its own, without reductions, on a copy of the model that overhears the
//! diagram's messages. So the first pass is the same with and without them. As for the other
//! requirements on runs, a short probe comes before that pass.

mod judge;
mod listener;

use std::collections::BTreeMap;

use veristate_model::Diagnostic;
use veristate_model::checked::scenario::Scenario;
use veristate_model::checked::{CheckedModel, Modality, Property, RequirementId};
use veristate_scenario::{Monitor, TooLarge};
use veristate_search::Stop;
use veristate_semantics::System;

use crate::conditions::Purpose;
use crate::engine::Condition;
use crate::first::Pass;
use crate::temporal::PROBE;
use crate::trace::Halt;
use crate::{AfterError, Check, Context, Error, Limit, Status, Undecided, Violated, engine};
use judge::Judge;
use listener::Listener;

/// What is known so far of the requirements that are wanted.
#[derive(Default)]
pub(crate) struct Scenarios(pub BTreeMap<RequirementId, Verdict>);

pub(crate) struct Verdict {
    pub status: Status,
    /// The empty reasons for which it holds, if it does.
    pub vacuous: Vec<Violated>,
}

#[derive(Clone, Copy)]
struct Claim<'m> {
    id: RequirementId,
    scenario: &'m Scenario,
    modality: Modality,
}

impl Scenarios {
    /// Decides what a small search can.
    pub fn probe(context: &Context) -> Result<Self, Error> {
        let mut scenarios = Self::default();
        if context.settings.random.is_none() {
            // What a limit leaves open here, the first pass leaves open too.
            _ = Halt::split(scenarios.search(context, PROBE))?;
        }
        Ok(scenarios)
    }

    pub fn has_failed(&self) -> bool {
        self.0.values().any(|it| matches!(it.status, Status::Violated(_)))
    }

    /// Decides the rest, if the first pass was complete.
    pub fn finish(&mut self, context: &Context, first: &Pass) -> Result<(), Error> {
        let limit = match first.search.stopped {
            Some(limit) => limit,
            None => match Halt::split(self.search(context, u64::MAX))? {
                Ok(()) => return Ok(()),
                Err(stop) => stop.into(),
            },
        };
        if limit == Limit::NoStart {
            self.0.clear();
        }
        for Claim { id, .. } in claims(context) {
            self.0.entry(id).or_insert(Status::Unknown(Undecided::CutShort(limit)).into());
        }
        Ok(())
    }

    /// Each search may meet about `most` states.
    fn search(&mut self, context: &Context, most: u64) -> Result<(), Halt> {
        for claim in claims(context) {
            if self.0.contains_key(&claim.id) {
                continue;
            } else if context.settings.after_error == AfterError::FailFast && self.has_failed() {
                return Err(Stop::Error.into());
            }
            self.0.extend(decide(context, claim, most)?.map(|verdict| (claim.id, verdict)));
        }
        Ok(())
    }
}

impl From<Status> for Verdict {
    fn from(status: Status) -> Self {
        Self { status, vacuous: Vec::new() }
    }
}

fn claims<'m>(context: &Context<'m>) -> impl Iterator<Item = Claim<'m>> {
    let all = context.model.requirements.iter().filter_map(|(id, it)| match &it.property {
        Property::Scenario(scenario, modality) => Some(Claim { id, scenario, modality: *modality }),
        _ => None,
    });
    all.filter(|claim| context.settings.wants(Check::Requirement(claim.id)))
}

/// `None` if that takes more states than `most`.
fn decide(outer: &Context, claim: Claim, most: u64) -> Result<Option<Verdict>, Halt> {
    let Claim { id, scenario, modality } = claim;
    let monitor = Monitor::new(scenario, modality, lag(outer.model));
    let monitor = monitor.map_err(|why| refusal(why, scenario))?;
    let routes = scenario.routes(outer.model);
    let mut model = outer.model.clone();
    routes.iter().for_each(|&(route, _)| _ = model.overheard.push(route));
    let guards = scenario.conditions.iter();
    let conditions =
        Vec::from_iter(guards.map(|it| Condition::new(it.clone(), Purpose::Proposition(id))));
    let backend = engine::prepare(&model, &conditions, outer.settings.engine, false)?;
    let context = Context {
        model: &model,
        system: System::new(&model).ignoring_clocks(),
        conditions: &conditions,
        backend: &*backend,
        ..outer.clone()
    };
    let positions = Vec::from_iter(0..conditions.len());
    let listener = Listener { monitor, scenario, routes, transcripts: backend.transcripts() };
    context.on_zones(|context| {
        let space = context.backend.lettered(&positions);
        let mut judge = Judge::new(context, &space, &positions, claim, listener, most);
        space.with_graph(&context.limits, |graph| judge.verdict(graph))
    })
}

/// How many rounds of a loop one lifeline may be ahead of another.
pub fn lag(model: &CheckedModel) -> usize {
    let pools: usize = model.objects.values().map(|it| it.queue).sum();
    model.options.lag.map_or(pools + 1, |lag| lag as usize)
}

/// The refusal of a diagram whose automaton is too large.
pub fn scenario_too_large(TooLarge(why): TooLarge, scenario: &Scenario) -> Diagnostic {
    let message = format!("the automaton of `{}` is too large: {why}", scenario.name);
    Diagnostic::error(scenario.span, message).with_hint(
        "it follows every order of the events that nothing orders; split the diagram, bound its \
         loops, or put its stages in a `strict`",
    )
}

fn refusal(why: TooLarge, scenario: &Scenario) -> Error {
    Error::TooLarge(scenario_too_large(why, scenario).into())
}
