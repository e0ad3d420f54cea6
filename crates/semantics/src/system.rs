//! The interface: a model's initial steps, the steps of a state, and conditions on states.

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::checked::{
    CheckedModel, Expr, ExprKind, ObjectId, Occurrence, UnknownId, Value, VertexId,
};
use veristate_model::run::{Cause, Label, Message};

use crate::chooser::each_way;
use crate::dispatch::{environment_causes, own_causes};
use crate::evaluate::{Evaluator, Locals, Unknowns};
use crate::schedule::explore;
use crate::state::Envelope;
use crate::{Failure, Step, Story, SystemState};

/// A model, ready to step.
#[derive(Clone, Debug)]
pub struct System<'m> {
    pub(crate) model: &'m CheckedModel,
    /// Steps with one successor are kept apart if they differ in one of these.
    pub(crate) watched: Vec<Occurrence>,
    pub(crate) logs: bool,
    environment: bool,
    pub(crate) ignores_clocks: bool,
    /// The conditions `?name` that go the same way in every step.
    pub(crate) assumed: Unknowns,
}

/// The pool of the object holds no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolFull;

impl<'m> System<'m> {
    pub fn new(model: &'m CheckedModel) -> Self {
        let system = Self {
            model,
            watched: Vec::new(),
            logs: false,
            environment: true,
            ignores_clocks: false,
            assumed: Unknowns::default(),
        };
        let conditions = model.requirements.values().flat_map(|each| each.property.conditions());
        conditions.fold(system, Self::watching)
    }

    /// Tells steps apart that differ only in what they log.
    pub fn with_logs(self) -> Self {
        Self { logs: true, ..self }
    }

    /// Offers the expiry of every running timer, however long it has run, for a caller that keeps the
    /// time itself.
    pub fn ignoring_clocks(self) -> Self {
        Self { ignores_clocks: true, ..self }
    }

    /// Leaves out the steps of the environment. Its timed signals still come.
    pub fn without_environment(self) -> Self {
        Self { environment: false, ..self }
    }

    /// Tells steps apart by what `expression` asks about them, as is done for each requirement.
    pub fn watching(mut self, expression: &Expr) -> Self {
        expression.walk(&mut |each| {
            if let ExprKind::Happened(occurrence) = &each.kind
                && !self.watched.contains(occurrence)
            {
                self.watched.push(occurrence.clone());
            }
        });
        self
    }

    /// Tells steps apart that differ only in the transitions that they fire.
    pub fn watching_transitions(mut self) -> Self {
        self.watched.extend(self.model.transitions.ids().map(Occurrence::Fired));
        self
    }

    /// Lets each of these conditions `?name` go one way only.
    pub fn assuming(self, ways: &BTreeMap<UnknownId, bool>) -> Self {
        Self {
            assumed: Unknowns(ways.iter().map(|(&id, &way)| (id, way.into())).collect()),
            ..self
        }
    }

    pub fn model(&self) -> &'m CheckedModel {
        self.model
    }

    /// The ways to start, each with `Cause::Start`.
    pub fn initial_steps(&self) -> Vec<Step> {
        self.steps_while(None, &mut || true).unwrap_or_default()
    }

    /// All steps of a state, in a fixed order. None of them takes time: see [`Self::advance`].
    pub fn steps(&self, state: &SystemState) -> Vec<Step> {
        self.steps_while(Some(state), &mut || true).unwrap_or_default()
    }

    /// The steps of a state, or with `None` the ways to start. Branches can have very many orders, so
    /// `go_on` is asked before each move of a step; once it says no, the answer is `None`.
    pub fn steps_while(
        &self,
        from: Option<&SystemState>,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Option<Vec<Step>> {
        let Some(state) = from else {
            return self.steps_of(&SystemState::unborn(self.model), &Cause::Start, go_on);
        };
        let mut steps = self.own_steps(state, go_on)?;
        let is_busy = steps.iter().any(|step| step.label.cause.holds_time_still());
        if self.environment && !(is_busy && self.model.options.patient) {
            for cause in environment_causes(self, state) {
                steps.extend(self.steps_of(state, &cause, go_on)?);
            }
        }
        Some(steps)
    }

    /// As [`Self::steps_while`], without the untimed signals of the environment.
    pub fn own_steps(
        &self,
        state: &SystemState,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Option<Vec<Step>> {
        let own = self.model.objects.ids().flat_map(|object| own_causes(state, object));
        let expiries = state.timers().into_iter().map(|(timer, _)| Cause::Expiry(timer));
        let mut steps = Vec::new();
        for cause in own.chain(expiries) {
            steps.extend(self.steps_of(state, &cause, go_on)?);
        }
        Some(steps)
    }

    /// As [`Self::steps_while`], for one cause. Whether a `patient` environment has to wait is not asked.
    pub fn steps_of(
        &self,
        state: &SystemState,
        cause: &Cause,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Option<Vec<Step>> {
        Some(explore(self, state, cause, None, go_on)?.steps(self.model, cause))
    }

    /// The steps that follow the label's schedule. `from` is `None` for `Cause::Start`.
    ///
    /// There is none if the label is no step of that state, and several only if a guard has a `?`.
    /// That a `patient` environment had to wait is not checked: that would take every other step.
    pub fn replay(&self, from: Option<&SystemState>, label: &Label) -> Vec<Step> {
        let unborn = from.is_none().then(|| SystemState::unborn(self.model));
        let state =
            from.or(unborn.as_ref()).filter(|_| from.is_none() == (label.cause == Cause::Start));
        let graph = state.and_then(|it| explore(self, it, &label.cause, Some(label), &mut || true));
        graph.map_or_else(Vec::new, |graph| graph.steps(self.model, &label.cause))
    }

    /// Sorted: each result that the expression can have (several only with `?`), in a state that
    /// `last` led to.
    pub fn evaluate(
        &self,
        expression: &Expr,
        state: &SystemState,
        last: Option<&Story>,
    ) -> Vec<Result<Value, Failure>> {
        let results = each_way(|chooser| {
            let mut unknowns = Unknowns::default();
            let mut evaluator = Evaluator {
                model: self.model,
                state,
                message: None,
                last,
                locals: &mut Locals::new(),
                decide: &mut |name| unknowns.decide(name, chooser),
            };
            evaluator.value(expression)
        });
        BTreeSet::from_iter(results).into_iter().collect()
    }

    pub fn is_active(&self, state: &SystemState, vertex: VertexId) -> bool {
        state.is_active(self.model, vertex)
    }

    /// Puts an event in a pool. An object that has finished loses it.
    pub fn post(
        &self,
        state: &SystemState,
        object: ObjectId,
        message: Message,
    ) -> Result<SystemState, PoolFull> {
        let mut state = state.clone();
        if !state.is_finished(object) {
            state.enqueue(self.model, object, Envelope { message, caller: None, route: None })?;
        }
        Ok(state)
    }
}
