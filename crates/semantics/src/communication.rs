//! Signals, broadcasts and calls.
//!
//! A call names its caller only while that caller waits, so a result never goes astray.

use veristate_model::Span;
use veristate_model::checked::{
    CheckedModel, EventId, EventKind, Expr, ObjectId, Route, RouteId, Value,
};
use veristate_model::run::{Exchange, Fact, Message, MessageEnd, Violation};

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
        self.deliver(message, caller, vec![receiver], span)
    }

    pub fn broadcast(&mut self, message: Message, span: Span) -> Result<(), Halt> {
        let listens = |&object: &ObjectId| {
            object != self.progress.object
                && !self.progress.system.is_finished(object)
                && self.model.objects[object].mentions.contains(&message.event)
        };
        let receivers = self.model.objects.ids().filter(listens).collect();
        self.deliver(message, None, receivers, span)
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
        message: Message,
        caller: Option<Caller>,
        receivers: Vec<ObjectId>,
        span: Span,
    ) -> Result<(), Halt> {
        let sender = self.progress.object;
        let sent = Sent { sender, message: message.clone(), receivers: receivers.clone() };
        self.journal.note(Note::Sent(sent));
        for receiver in receivers {
            let route = self.tell_sending(&message, receiver);
            let envelope = Envelope { message: message.clone(), caller, route };
            let system = &mut self.progress.system;
            if system.is_finished(receiver) {
                self.journal.fact(Fact::SentToFinished(span, receiver));
            } else if system.enqueue(self.model, receiver, envelope).is_err() {
                return Err(Violation::QueueOverflow(span, receiver).into());
            }
        }
        Ok(())
    }

    /// Notes that the object which steps sends the message, and gives its route, if that is overheard.
    pub fn tell_sending(&mut self, message: &Message, receiver: ObjectId) -> Option<RouteId> {
        let route = Route::new(Some(self.progress.object), receiver, message.event);
        let route = self.model.overhears(route)?;
        self.tell(route, MessageEnd::Sending, message.arguments.clone());
        Some(route)
    }

    pub fn tell(&mut self, route: RouteId, end: MessageEnd, arguments: Vec<Value>) {
        self.journal.note(Note::Exchange(Exchange { route, end, arguments }));
    }

    pub fn tell_reply(&mut self, route: RouteId, end: MessageEnd, result: Value) {
        let kind = &self.model.events[self.model.overheard[route].event].kind;
        let has_result = matches!(kind, EventKind::Operation { result: Some(_) });
        self.tell(route, end, Vec::from_iter(has_result.then_some(result)));
    }

    /// Replies to the call that the step has dispatched.
    pub fn reply(&mut self, call: &Envelope, result: Value) {
        let caller = match call.caller {
            None => return,
            Some(Caller::Step(object)) => object,
            Some(Caller::Activity(state)) => self.model.vertices[state].object,
        };
        let route = Route::reply(self.progress.object, caller, call.message.event);
        let Some(route) = self.model.overhears(route) else {
            return self.answer(call, Reply::Held(result));
        };
        self.tell_reply(route, MessageEnd::Sending, result);
        self.answer(call, Reply::Overheard(route, result));
    }

    /// Hands the result to whoever waits for it.
    pub fn answer(&mut self, call: &Envelope, result: Reply) {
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
        frame.expect("a call names only a caller that waits").reply = Some(result);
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
