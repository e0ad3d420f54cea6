//! Signals, broadcasts and calls.
//!
//! A call names its caller only while that caller waits, so a result never goes astray.

use veristate_model::Span;
use veristate_model::checked::{CheckedModel, EventId, EventKind, Expr, ObjectId, Value};
use veristate_model::run::{Fact, Message, Violation};

use crate::behavior::Reply;
use crate::evaluate::Locals;
use crate::execution::{Execution, Halt, Note};
use crate::state::{Caller, Envelope};
use crate::{Failure, Fault, Sent};

/// The result of a call that no `return` answers.
pub(crate) fn default_result(model: &CheckedModel, event: EventId) -> Value {
    match &model.events[event].kind {
        EventKind::Operation { result: Some(ty) } => ty.default_value(),
        _ => 0,
    }
}

impl Execution<'_> {
    /// What a `send` or a `call` says, and to whom.
    pub fn address(
        &mut self,
        locals: &mut Locals,
        event: EventId,
        arguments: &[Expr],
        target: &Expr,
        span: Span,
    ) -> Result<(Message, ObjectId), Failure> {
        let arguments = self.compute(locals, |it| it.values(arguments))?;
        let target = ObjectId::referred_to_by(self.compute(locals, |it| it.value(target))?);
        Ok((
            Message { event, arguments },
            target.ok_or(Failure { span, fault: Fault::SendToNone })?,
        ))
    }

    pub fn send(
        &mut self,
        message: Message,
        receiver: ObjectId,
        caller: Option<Caller>,
        span: Span,
    ) -> Result<(), Halt> {
        self.deliver(Envelope { message, caller }, vec![receiver], span)
    }

    pub fn broadcast(&mut self, message: Message, span: Span) -> Result<(), Halt> {
        let listens = |&object: &ObjectId| {
            object != self.progress.object
                && !self.progress.system.is_finished(object)
                && self.model.objects[object].mentions.contains(&message.event)
        };
        let receivers = self.model.objects.ids().filter(listens).collect();
        self.deliver(Envelope { message, caller: None }, receivers, span)
    }

    pub fn call(
        &mut self,
        message: Message,
        callee: ObjectId,
        caller: Caller,
        span: Span,
    ) -> Result<Reply, Halt> {
        let default = default_result(self.model, message.event);
        self.send(message, callee, Some(caller), span)?;
        let finished = self.progress.system.is_finished(callee);
        Ok(if finished { Reply::Held(default) } else { Reply::Awaited })
    }

    fn deliver(
        &mut self,
        envelope: Envelope,
        receivers: Vec<ObjectId>,
        span: Span,
    ) -> Result<(), Halt> {
        let (sender, message) = (self.progress.object, envelope.message.clone());
        self.journal.note(Note::Sent(Sent { sender, message, receivers: receivers.clone() }));
        for receiver in receivers {
            let system = &mut self.progress.system;
            if system.is_finished(receiver) {
                self.journal.fact(Fact::SentToFinished(span, receiver));
            } else if system.enqueue(self.model, receiver, envelope.clone()).is_err() {
                return Err(Violation::QueueOverflow(span, receiver).into());
            }
        }
        Ok(())
    }

    /// Hands the result to whoever waits for it.
    pub fn answer(&mut self, call: &Envelope, result: Value) {
        let system = &mut self.progress.system;
        let frame = match call.caller {
            None => return,
            Some(Caller::Step(object)) => {
                let turn = system.object_mut(object).suspended.as_mut();
                turn.and_then(|turn| turn.interrupted.as_mut()).map(|(_, frame)| frame)
            }
            Some(Caller::Activity(state)) => {
                let activities =
                    &mut system.object_mut(self.model.vertices[state].object).activities;
                activities.get_mut(&state).map(|activity| &mut activity.frame)
            }
        };
        frame.expect("a call names only a caller that waits").reply = Some(Reply::Held(result));
    }

    /// The call of a caller that is gone is still dispatched, but answers nobody.
    pub fn disown_call(&mut self, gone: Caller) {
        let disown = |call: &mut Envelope| _ = call.caller.take_if(|caller| *caller == gone);
        self.progress.turn.dispatched.iter_mut().for_each(disown);
        for object in self.model.objects.ids() {
            let callee = self.progress.system.object_mut(object);
            let begun = callee.suspended.iter_mut().flat_map(|turn| &mut turn.dispatched);
            begun.chain(&mut callee.pool).for_each(disown);
        }
    }
}
