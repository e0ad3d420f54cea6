//! Marks for the messages on overheard routes. With no such route, none of this makes any code.

use veristate_model::checked::{EventId, EventKind, ObjectId, Route, RouteId, Value};
use veristate_model::run::MessageEnd;

use super::Lowering;
use super::commute::Resource;
use super::routine::Routine;
use super::slots::Use;
use crate::{Block, Expr, Mark, Stmt};

impl Lowering<'_> {
    /// The overheard routes of an event into a pool. An entry names one by its position, from 1.
    pub(super) fn routes_into(&self, receiver: ObjectId, event: EventId) -> Vec<RouteId> {
        let fits = |it: &Route| (it.receiver, it.event, it.is_reply) == (receiver, event, false);
        self.model.overheard.iter().filter(|(_, it)| fits(it)).map(|(id, _)| id).collect()
    }

    /// The overheard routes of replies to the object of `caller`, each with its code.
    fn replies_to(&self, caller: Routine) -> Vec<(Value, RouteId)> {
        let object = caller.object(self.model);
        let replies =
            self.model.overheard.iter().filter(|(_, it)| it.is_reply && it.receiver == object);
        (1..).zip(replies.map(|(id, _)| id)).collect()
    }

    pub(super) fn count_replies_to(&self, caller: Routine) -> Value {
        self.replies_to(caller).len() as Value
    }

    pub(super) fn tell_sending(
        &mut self,
        event: EventId,
        arguments: &[Expr],
        to: ObjectId,
    ) -> Block {
        let route = Route::new(Some(self.frame.object()), to, event);
        let Some(route) = self.model.overhears(route) else { return Block::new() };
        self.writes(Resource::Log);
        vec![self.mark_with(Mark::Exchange(route, MessageEnd::Sending), arguments.to_vec())]
    }

    /// `entry` is the event's entry in the pool, and `None` if it comes from the environment.
    pub(super) fn tell_receipt(
        &mut self,
        event: EventId,
        arguments: &[Expr],
        entry: Option<Expr>,
    ) -> Block {
        let object = self.frame.object();
        let mark = |this: &mut Self, route| {
            vec![this.mark_with(Mark::Exchange(route, MessageEnd::Receipt), arguments.to_vec())]
        };
        let Some(entry) = entry else {
            let route = self.model.overhears(Route::new(None, object, event));
            return route.map_or(Block::new(), |route| mark(self, route));
        };
        let codes = self.program.objects[object].pool.as_ref().and_then(|pool| pool.codes(event));
        let Some(field) = codes.and_then(|it| Some(it.read(it.route?, entry))) else {
            return Block::new();
        };
        let cases =
            (1..).zip(self.routes_into(object, event)).map(|(code, it)| (code, mark(self, it)));
        Stmt::switch(field, cases.collect(), Block::new())
    }

    /// Notes the route on which the reply to a call will come.
    pub(super) fn expect_reply(
        &mut self,
        caller: Routine,
        event: EventId,
        callee: ObjectId,
    ) -> Block {
        let route = self.model.overhears(Route::reply(callee, caller.object(self.model), event));
        let code = self.replies_to(caller).into_iter().find(|&(_, it)| Some(it) == route);
        code.map(|(code, _)| Stmt::set(self.slot(Use::ReplyRoute(caller)), code))
            .into_iter()
            .collect()
    }

    /// The reply has been taken, or none will come.
    pub(super) fn expect_no_reply(&mut self, caller: Routine) -> Block {
        match self.count_replies_to(caller) {
            0 => Block::new(),
            _ => vec![self.clear(Use::ReplyRoute(caller))],
        }
    }

    /// One end of the reply that `caller` holds.
    pub(super) fn tell_reply(&mut self, caller: Routine, end: MessageEnd) -> Block {
        let mut cases = Vec::new();
        for (code, route) in self.replies_to(caller) {
            let reply = self.slot(Use::Reply(caller));
            let result = match &self.model.events[self.model.overheard[route].event].kind {
                EventKind::Operation { result: Some(ty) } => {
                    vec![Expr::plus(reply, ty.default_value() - 1)]
                }
                _ => Vec::new(),
            };
            cases.push((code, vec![self.mark_with(Mark::Exchange(route, end), result)]));
        }
        if cases.is_empty() {
            return Block::new();
        }
        self.writes(Resource::Log);
        Stmt::switch(self.slot(Use::ReplyRoute(caller)).into(), cases, Block::new())
    }
}
