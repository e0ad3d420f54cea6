//! The kinds of step, and how each opens: what it dispatches, and what may answer that.

use std::collections::BTreeSet;

use veristate_model::checked::{
    ObjectId, Route, StimulusId, TransitionId, Trigger, Value, VertexId,
};
use veristate_model::run::{Cause, Fact, Message, MessageEnd};

use crate::behavior::Reply;
use crate::branch::Branch;
use crate::chooser::each_way;
use crate::communication::default_result;
use crate::conflict::{Candidate, is_triggered};
use crate::execution::{Execution, Halt, Note, any_value};
use crate::state::Envelope;
use crate::{Failure, System, SystemState};

/// One way in which a step may open.
pub(crate) enum Response {
    /// The transitions fire. With none, the event is lost.
    Fire(Vec<Candidate>),
    /// The do-activity of the state runs a statement, which may be an `accept`.
    Activity(VertexId),
    /// The interrupted action goes on.
    Resume,
    /// The object takes its initial transitions.
    Start,
    /// The step is over: it only ended a timer, or let a signal in.
    Nothing,
}

/// The kinds of step that hold time still, and that nothing bars the object from.
pub(crate) fn own_causes(state: &SystemState, object: ObjectId) -> Vec<Cause> {
    let own = state.object(object);
    if own.finished {
        Vec::new()
    } else if own.suspended.is_some() {
        vec![Cause::Return(object)]
    } else if !own.completions.is_empty() {
        vec![Cause::Completion(object), Cause::Activity(object)]
    } else {
        let always = [Cause::Pool(object), Cause::Change(object), Cause::Activity(object)];
        always.into_iter().chain(own.overdue.iter().copied().map(Cause::Overdue)).collect()
    }
}

/// Each untimed signal of the environment, with each list of arguments that it may have.
pub(crate) fn environment_causes(system: &System, state: &SystemState) -> Vec<Cause> {
    let mut causes = BTreeSet::new();
    for (id, stimulus) in system.model.environment.iter().filter(|(_, it)| it.every.is_none()) {
        let parameters = &system.model.events[stimulus.event].parameters;
        causes.extend(each_way(|chooser| {
            let arguments = stimulus.arguments.iter().zip(parameters).map(|(given, parameter)| {
                let Some(given) = given else { return any_value(&parameter.ty, chooser) };
                // An argument that fails does so again when the step opens, as its violation.
                let result = chooser.one_of(system.evaluate(given, state, None));
                result.and_then(Result::ok).unwrap_or(parameter.ty.default_value())
            });
            Cause::Environment(id, arguments.collect())
        }));
    }
    causes.into_iter().collect()
}

impl Execution<'_> {
    /// Takes what the step dispatches. With no response there is no such step.
    pub fn open(&mut self, cause: &Cause) -> Result<Vec<Response>, Halt> {
        let possible = own_causes(&self.progress.system, self.progress.object);
        let responses = match cause {
            Cause::Expiry(timer) => return self.open_expiry(*timer),
            Cause::Start => Ok(vec![Response::Start]),
            // The environment may come whenever the pool may be served.
            Cause::Environment(stimulus, arguments)
                if possible.contains(&Cause::Pool(self.progress.object)) =>
            {
                self.open_environment(*stimulus, arguments)
            }
            Cause::Completion(_) if possible.contains(cause) => self.open_completion(),
            Cause::Pool(_) if possible.contains(cause) => self.open_pool(),
            Cause::Change(_) if possible.contains(cause) => self.open_change(),
            Cause::Activity(_) if possible.contains(cause) => {
                let state = self.journal.chooser.one_of(self.ready_activities());
                Ok(state.map(Response::Activity).into_iter().collect())
            }
            Cause::Return(_) if possible.contains(cause) => Ok(self.open_return()),
            Cause::Overdue(timer) if possible.contains(cause) => self.open_overdue(*timer),
            _ => Ok(Vec::new()),
        };
        Ok(responses?)
    }

    pub fn respond(&mut self, response: Response) -> Result<(), Halt> {
        match response {
            Response::Fire(set) => {
                for candidate in set {
                    self.adopt(&candidate.path);
                    self.begin(candidate.transition);
                }
                self.then_settle(|_| Ok(()))
            }
            Response::Activity(state) => self.then_settle(|it| it.run_activity(state)),
            Response::Resume => self.then_settle(Self::resume),
            Response::Start => {
                self.progress.turn.branches.insert(Branch::towards(self.root()));
                Ok(())
            }
            Response::Nothing => Ok(()),
        }
    }

    fn open_completion(&mut self) -> Result<Vec<Response>, Failure> {
        let state = self.own_mut().completions.remove(0);
        self.journal.note(Note::Completed(state));
        self.fire_one_of(&self.completion_transitions(state))
    }

    /// With none of the transitions enabled, the step fires nothing.
    pub fn fire_one_of(&mut self, transitions: &[TransitionId]) -> Result<Vec<Response>, Failure> {
        let enabled = self.candidates(transitions)?;
        let mut sets = self.maximal_sets(enabled.iter().collect());
        if enabled.is_empty() {
            sets.push(Vec::new());
        }
        Ok(sets.into_iter().map(Response::Fire).collect())
    }

    fn open_pool(&mut self) -> Result<Vec<Response>, Failure> {
        for position in 0..self.own().pool.len() {
            let envelope = self.own().pool[position].clone();
            let event = envelope.message.event;
            let responses = match self.offer(envelope)? {
                Offer::Deferred => continue,
                Offer::Taken(responses) => responses,
                Offer::Ignored => {
                    self.journal.fact(Fact::Unhandled(self.progress.object, event));
                    vec![Response::Fire(Vec::new())]
                }
            };
            self.own_mut().pool.remove(position);
            return Ok(responses);
        }
        Ok(Vec::new())
    }

    fn open_environment(
        &mut self,
        id: StimulusId,
        arguments: &[Value],
    ) -> Result<Vec<Response>, Failure> {
        if !self.admit(id, arguments)? {
            return Ok(Vec::new());
        }
        let message =
            Message { event: self.model.environment[id].event, arguments: arguments.to_vec() };
        let route = self.model.overhears(Route::new(None, self.progress.object, message.event));
        Ok(match self.offer(Envelope { message, caller: None, route })? {
            Offer::Taken(responses) => responses,
            Offer::Deferred | Offer::Ignored => Vec::new(),
        })
    }

    /// Whether the environment may send the signal with these arguments now. If so, it has spent one.
    pub fn admit(&mut self, id: StimulusId, arguments: &[Value]) -> Result<bool, Failure> {
        let stimulus = &self.model.environment[id];
        if stimulus.every.is_some() || self.is_spent(id) {
            return Ok(false);
        }
        if let Some(assumption) = &stimulus.when
            && !self.holds(assumption)?
        {
            return Ok(false);
        }
        for (given, &argument) in stimulus.arguments.iter().zip(arguments) {
            if let Some(given) = given
                && self.value(given)? != argument
            {
                return Ok(false);
            }
        }
        self.spend(id);
        Ok(true)
    }

    /// Whether the signal has come as often as its budget allows.
    pub fn is_spent(&self, id: StimulusId) -> bool {
        let spent = self.progress.system.spent.get(&id).copied().unwrap_or(0);
        self.model.environment[id].at_most.is_some_and(|budget| spent >= budget)
    }

    pub fn spend(&mut self, id: StimulusId) {
        if self.model.environment[id].at_most.is_some() {
            *self.progress.system.spent.entry(id).or_default() += 1;
        }
    }

    fn open_change(&mut self) -> Result<Vec<Response>, Failure> {
        let model = self.model;
        let conditions = |transition: TransitionId| {
            let triggers = model.transitions[transition].triggers.iter();
            triggers.filter_map(move |trigger| match trigger {
                Trigger::Change(condition) => Some((transition, condition)),
                _ => None,
            })
        };
        let all = self.active_transitions().into_iter().flat_map(conditions).collect();
        match self.journal.chooser.one_of(all) {
            Some((transition, condition)) if self.holds(condition)? => {
                let enabled = self.candidates(&[transition])?;
                let sets = self.maximal_sets(enabled.iter().collect());
                Ok(sets.into_iter().map(Response::Fire).collect())
            }
            _ => Ok(Vec::new()),
        }
    }

    fn open_return(&mut self) -> Vec<Response> {
        let turn = self.own_mut().suspended.take().expect("only a suspended object returns");
        let reply = turn.interrupted.as_ref().and_then(|(_, frame)| frame.reply);
        self.progress.turn = turn;
        if reply == Some(Reply::Awaited) { Vec::new() } else { vec![Response::Resume] }
    }

    /// Offers an event to the transitions and the do-activities.
    pub fn offer(&mut self, mut envelope: Envelope) -> Result<Offer, Failure> {
        let (message, route) = (envelope.message.clone(), envelope.route.take());
        self.progress.turn.result = default_result(self.model, message.event);
        self.progress.turn.dispatched = Some(envelope);
        let mut triggered = self.active_transitions();
        triggered.retain(|&transition| is_triggered(self.model, transition, message.event));
        let received = Note::Received(message.clone());
        let enabled = self.candidates(&triggered).inspect_err(|_| {
            self.journal.note(received.clone());
        })?;
        let deferred = self.is_deferred(message.event, &enabled);
        let accepting = self.accepting_activities();
        if deferred && accepting.is_empty() {
            return Ok(Offer::Deferred);
        }
        self.journal.note(received);
        if let Some(route) = route {
            self.tell(route, MessageEnd::Receipt, message.arguments);
        }
        if enabled.is_empty() && accepting.is_empty() {
            return Ok(Offer::Ignored);
        }
        let sets = if deferred { Vec::new() } else { self.firing_sets(&enabled) };
        let fire = sets.into_iter().map(Response::Fire);
        Ok(Offer::Taken(fire.chain(accepting.into_iter().map(Response::Activity)).collect()))
    }
}

pub(crate) enum Offer {
    Deferred,
    Ignored,
    Taken(Vec<Response>),
}
