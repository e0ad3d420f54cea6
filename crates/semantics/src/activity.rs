//! Do-activities: each runs beside its object's steps, a statement at a time.

use veristate_model::checked::{Behavior, CheckedModel, EventId, LocalId, StatementKind, VertexId};
use veristate_model::run::{Action, Timer};

use crate::behavior::{Frame, Reply};
use crate::execution::{Execution, Halt};
use crate::state::Caller;

/// A do-activity that has a statement left.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Activity {
    /// The event whose own form of the behaviour runs; `None` for the plain form.
    form: Option<EventId>,
    pub frame: Frame,
}

impl Activity {
    fn behavior<'m>(&self, model: &'m CheckedModel, state: VertexId) -> &'m Behavior {
        let forms = model.vertices[state].state().map(|it| &it.do_activity);
        forms.and_then(|it| it.for_event(self.form)).expect("an activity runs a do behaviour")
    }

    /// The signal that it waits for at an `accept`, with the names for its parameters.
    fn accepts<'m>(
        &self,
        model: &'m CheckedModel,
        state: VertexId,
    ) -> Option<(EventId, &'m [Option<LocalId>])> {
        match &self.frame.statement(self.behavior(model, state))?.kind {
            StatementKind::Accept { event, parameters } => Some((*event, parameters)),
            _ => None,
        }
    }
}

impl Execution<'_> {
    pub fn start_activity(&mut self, state: VertexId) {
        let Some(forms) = self.model.vertices[state].state().map(|it| &it.do_activity) else {
            return;
        };
        if let Some(behavior) = forms.for_event(self.event()) {
            let form = self.event().filter(|it| forms.by_event.iter().any(|(each, _)| each == it));
            let frame = Frame::start(behavior, self.message());
            self.keep_activity(state, Activity { form, frame });
        }
    }

    pub fn abandon_activity(&mut self, state: VertexId) {
        let abandoned = self.own_mut().activities.remove(&state);
        if abandoned.is_some_and(|activity| activity.frame.reply == Some(Reply::Awaited)) {
            self.own_mut().timers.remove(&Timer::Wait(state));
            self.disown_call(Caller::Activity(state));
        }
    }

    /// The states whose activities wait for no signal, result or time.
    pub fn ready_activities(&self) -> Vec<VertexId> {
        self.activities_that(|state, activity| {
            activity.frame.reply != Some(Reply::Awaited)
                && activity.accepts(self.model, state).is_none()
        })
    }

    /// The states whose activities stand at an `accept` of the event being dispatched.
    pub fn accepting_activities(&self) -> Vec<VertexId> {
        self.activities_that(|state, activity| {
            activity.accepts(self.model, state).is_some_and(|(it, _)| Some(it) == self.event())
        })
    }

    /// Runs one statement. At an `accept`, that is to take the event being dispatched.
    pub fn run_activity(&mut self, state: VertexId) -> Result<(), Halt> {
        self.journal.act(Action::Activity(state));
        let mut activity = self.own_mut().activities.remove(&state).expect("the activity runs");
        let behavior = activity.behavior(self.model, state);
        match activity.accepts(self.model, state).zip(self.message()) {
            Some(((_, parameters), message)) => {
                activity.frame.bind(parameters, message);
                activity.frame.advance(behavior);
            }
            None => self.run_statement(behavior, &mut activity.frame, Caller::Activity(state))?,
        }
        self.keep_activity(state, activity);
        Ok(())
    }

    fn keep_activity(&mut self, state: VertexId, activity: Activity) {
        if activity.frame.statement(activity.behavior(self.model, state)).is_some() {
            self.own_mut().activities.insert(state, activity);
        }
    }

    fn activities_that(&self, test: impl Fn(VertexId, &Activity) -> bool) -> Vec<VertexId> {
        let activities = self.own().activities.iter();
        activities.filter(|(state, it)| test(**state, it)).map(|(state, _)| *state).collect()
    }
}
