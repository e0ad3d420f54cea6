//! What the words of a sequence diagram stand for in a model.

use super::{Meaning, Names, fragments};
use crate::Diagnostic;
use crate::check::Checker;
use crate::check::report::{Outcome, Report};
use crate::check::scope::{Purpose, Scope};
use crate::checked::scenario::{Party, Scenario, Topic};
use crate::checked::{EventId, Expr, ExprKind};
use crate::syntax::interaction::{Caption, Lifeline, Message};
use crate::syntax::{self, Name};

impl<'a> Checker<'a> {
    pub(in crate::check) fn scenario(&mut self, name: &Name) -> Outcome<Scenario> {
        let diagrams = self.declarations.scenarios.clone();
        let (name, interaction) = diagrams.find(name, &mut self.report)?;
        fragments::resolve(name, interaction, &diagrams, self)
    }

    pub(in crate::check) fn scenario_by_itself(&mut self, name: &Name) -> Outcome<Scenario> {
        self.in_scope(Scope::new(None, Purpose::Requirement), |this| this.scenario(name))
    }

    /// Does `work` on words that may be prose, so that an error in them is none of the model's.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Option<T> {
        let (report, size) = (std::mem::take(&mut self.report), self.size);
        let result = work(self).ok().filter(|_| !self.report.has_errors());
        (self.report, self.size) = (report, size);
        result
    }

    /// The signal or operation that a label names. One from a sketch may have spaces in its name.
    fn named_event(&self, label: &Caption) -> Option<EventId> {
        let names = [Some(&label.words), label.message.as_ref().map(|it| &it.event)];
        let mut names = names.into_iter().flatten();
        names.find_map(|name| self.declarations.event_ids.get(name.text.as_str()).copied())
    }

    fn reply(&mut self, label: &'a Caption, call: EventId) -> Outcome<Meaning> {
        let topic = Topic::Reply(call);
        let Some(ty) = &self.signatures[call].clone()?.result else {
            return Ok(Meaning { topic, arguments: Vec::new(), has_prose: false });
        };
        let typed = label.result.as_ref().and_then(|it| self.attempt(|this| this.stored(it, ty)));
        let value = match typed {
            Some(value) if reads_nothing(&value[0]) => Some(self.require_constants(&value)?[0]),
            _ => None,
        };
        let is_bare = label.words.text.is_empty()
            || label.message.as_ref().is_some_and(|_| self.named_event(label).is_some());
        Ok(Meaning { topic, arguments: vec![value], has_prose: value.is_none() && !is_bare })
    }
}

/// Whether it is a constant, though perhaps one that does not fit.
fn reads_nothing(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Within { value, .. } => reads_nothing(value),
        kind => matches!(kind, ExprKind::Constant(_)),
    }
}

impl<'a> Names<'a> for Checker<'a> {
    fn report(&mut self) -> &mut Report {
        &mut self.report
    }

    fn has_model(&self) -> bool {
        true
    }

    fn party(&mut self, lifeline: &Lifeline) -> Outcome<Party> {
        // `door : Door` is the object `door`.
        let names = [Some(&lifeline.name), lifeline.display.as_ref()].into_iter().flatten();
        let mut names = names.flat_map(|it| it.split(':').map(str::trim).find(|it| !it.is_empty()));
        let objects = &self.model.objects;
        let object = names.find_map(|name| objects.iter().find(|(_, it)| it.name == name));
        match object {
            Some((object, _)) => Ok(Party::Object(object)),
            None if lifeline.is_actor => Ok(Party::Environment),
            None => {
                let name = &lifeline.name;
                let error =
                    Diagnostic::error(lifeline.span, format!("there is no object `{name}`"));
                let cure = match objects.values().find(|it| it.machine == *name) {
                    Some(it) => format!("`{name}` is a machine; name its object `{}`", it.name),
                    None => format!("if it is the environment, declare it as `actor {name}`"),
                };
                let known = objects.values().map(|it| it.name.as_str());
                Err(self.report.unknown(error, name, known, cure))
            }
        }
    }

    fn is_operation(&self, event: EventId) -> bool {
        self.declarations.events[event].is_operation
    }

    fn topic(&mut self, name: &Name) -> Outcome<Topic> {
        self.event(name).map(Topic::Event)
    }

    fn meaning(&mut self, message: &'a Message, calls: &[EventId]) -> Outcome<Meaning> {
        let label = &message.label;
        let named = self.named_event(label);
        let answered = calls.iter().rfind(|&&call| named.is_none_or(|it| it == call));
        if let Some(&call) = answered.filter(|_| message.is_reply) {
            return self.reply(label, call);
        }
        let (event, arguments) = match (&label.message, named) {
            (Some(pattern), _) => self.fixed_arguments(pattern)?,
            (None, Some(event)) => (event, vec![None; self.model.events[event].parameters.len()]),
            (None, None) if label.words.text.is_empty() => {
                let hint = "name a signal or an operation; only the reply to a call needs no label";
                return Err(self.report.error(message.span, "this message has no label", hint));
            }
            (None, None) => (self.event(&label.words)?, Vec::new()),
        };
        Ok(Meaning { topic: Topic::Event(event), arguments, has_prose: false })
    }

    fn condition(&mut self, guard: &'a syntax::Expr) -> Option<Expr> {
        let condition = self.attempt(|this| this.claim(guard))?;
        let mut is_of_a_state = true;
        condition.walk(&mut |part| {
            is_of_a_state &= !matches!(part.kind, ExprKind::Happened(_) | ExprKind::Unknown(_));
        });
        is_of_a_state.then_some(condition)
    }
}
