//! Queues, and the event pool. A message is one entry: a number made of its event and its fields.

use veristate_model::checked::{
    self as model, EventId, ObjectId, Occurrence, Operator, Route, Value,
};
use veristate_model::run::{Fact, Violation};
use veristate_model::{Diagnostic, Span};

use super::commute::Resource;
use super::routine::Routine;
use super::slots::Use;
use super::{Lowering, Refusal, mail};
use crate::{
    Block, Expr, Field, Mark, MessageCodes, Place, Pool, Queue, QueueId, Role, Slot, Stmt, Storage,
};

/// The most messages that one pool can tell apart.
const MOST_MESSAGES: Value = 1 << 60;

/// How an event is sent.
#[derive(Clone, Copy)]
pub(super) enum Manner<'m> {
    Now,
    After(&'m model::Interval),
    /// As a call, for whose result this behaviour waits.
    Call(Routine),
}

impl MessageCodes {
    pub(super) fn last(&self) -> Value {
        self.first + self.count - 1
    }

    pub(super) fn read(&self, field: Field, entry: Expr) -> Expr {
        let mut digit = Expr::binary(Operator::Subtract, entry, self.first);
        digit = Expr::binary(Operator::Divide, digit, field.stride);
        if field.stride * field.size < self.count {
            digit = Expr::binary(Operator::Remainder, digit, field.size);
        }
        Expr::plus(digit, field.low)
    }
}

/// Whether the arguments are those that a requirement fixes.
pub(super) fn fits(pattern: &[Option<Value>], arguments: &[Expr]) -> Expr {
    let fixed =
        pattern.iter().zip(arguments).filter_map(|(value, argument)| Some((argument, (*value)?)));
    Expr::all(fixed.map(|(argument, value)| Expr::equal(argument.clone(), value)))
}

impl Lowering<'_> {
    pub(super) fn declare_queue(
        &mut self,
        owner: ObjectId,
        name: &str,
        capacity: u32,
        high: Value,
    ) -> QueueId {
        let queue =
            self.program.queues.push(Queue { first: self.program.slots.next_id(), capacity });
        for position in 0..capacity {
            self.program.slots.push(Slot {
                name: format!("{name}[{position}]"),
                owner: Some(owner),
                role: Role::Queued(queue),
                storage: Storage::Stored,
                low: 0,
                high,
                initial: 0,
            });
        }
        queue
    }

    pub(super) fn declare_pool(&mut self, object: ObjectId) -> Result<Option<Pool>, Refusal> {
        let mut messages: Vec<MessageCodes> = Vec::new();
        for event in self.mail.events_to(object) {
            let first = messages.last().map_or(1, |before| before.last() + 1);
            messages.push(self.number_messages(object, event, first).ok_or_else(|| {
                let event = &self.model.events[event];
                Diagnostic::error(
                    event.span,
                    format!("`{}` can carry more than 2^60 different values", event.name),
                )
                .with_hint("give its parameters narrower types")
            })?);
        }
        let (capacity, Some(last)) = (self.model.objects[object].queue as u32, messages.last())
        else {
            return Ok(None);
        };
        Ok(Some(Pool {
            queue: self.declare_queue(object, "pool", capacity, last.last()),
            messages,
        }))
    }

    fn number_messages(
        &self,
        object: ObjectId,
        event: EventId,
        first: Value,
    ) -> Option<MessageCodes> {
        let mut count: Value = 1;
        let mut field = |(low, high): (Value, Value)| {
            let field = Field { low, size: high.checked_sub(low)?.checked_add(1)?, stride: count };
            count = count.checked_mul(field.size).filter(|count| *count < MOST_MESSAGES - first)?;
            Some(field)
        };
        let parameters = self.model.events[event].parameters.iter();
        let arguments = parameters.map(|each| field(each.ty.bounds())).collect::<Option<_>>()?;
        let caller = match self.mail.callers(object, event).len() {
            0 => None,
            callers => Some(field((0, callers as Value))?),
        };
        let route = match self.routes_into(object, event).len() {
            0 => None,
            routes => Some(field((0, routes as Value))?),
        };
        Some(MessageCodes { event, first, count, arguments, caller, route })
    }

    pub(super) fn entry(&self, queue: QueueId, position: Expr) -> Expr {
        let Queue { first, capacity } = self.program.queues[queue];
        Expr::Read(match position.constant() {
            Some(position) => crate::SlotId(first.0 + position as u32).into(),
            None => Place::Element { first, length: capacity, offset: Box::new(position) },
        })
    }

    /// Runs what `make` gives, from a position and its entry, for each place of a queue.
    pub(super) fn for_each_entry(
        &mut self,
        queue: QueueId,
        mut make: impl FnMut(&mut Self, Expr, Expr) -> Block,
    ) -> Block {
        let capacity = Value::from(self.program.queues[queue].capacity);
        if capacity == 1 {
            return make(self, 0.into(), self.entry(queue, 0.into()));
        }
        let position = self.register();
        let mut body = make(self, position.into(), self.entry(queue, position.into()));
        if body.is_empty() {
            return body;
        }
        body.push(Stmt::set(position, Expr::plus(position, 1)));
        vec![
            Stmt::set(position, 0),
            Stmt::While(Expr::binary(Operator::Less, position, capacity), body),
        ]
    }

    pub(super) fn send(
        &mut self,
        event: EventId,
        arguments: &[model::Expr],
        target: &model::Expr,
        manner: Manner<'_>,
        span: Span,
        out: &mut Block,
    ) {
        let arguments = self.arguments_to_send(event, arguments, out);
        let reference = self.value(target, out);
        let mut nobody = Block::new();
        if target.bounds.0 == model::NONE {
            self.fail(Violation::Range(span), &mut nobody);
        }
        let (caller, delay) = match manner {
            Manner::Now => (None, None),
            Manner::Call(caller) => (Some(caller), None),
            Manner::After(bounds) => {
                let is_nobody = Expr::equal(reference.clone(), model::NONE);
                out.extend(Stmt::when(is_nobody, std::mem::take(&mut nobody)));
                (None, Some(self.interval(bounds, out)))
            }
        };
        let mut cases = Vec::new();
        for receiver in mail::referents(self.model, target) {
            let mut lost = vec![self.mark(Mark::Fact(Fact::SentToFinished(span, receiver)))];
            lost.extend(caller.map(|caller| Stmt::set(self.slot(Use::Reply(caller)), 1)));
            let route = Route::new(Some(self.frame.object()), receiver, event);
            let mut delivery = match delay.clone() {
                None => self.deliver(route, &arguments, caller, span),
                Some(bounds) => {
                    let entry = self.encode(route, &arguments, None);
                    self.send_later(entry, receiver, bounds, span)
                }
            };
            delivery
                .extend(caller.into_iter().flat_map(|it| self.expect_reply(it, event, receiver)));
            let mut body = self.tell_sending(event, &arguments, receiver);
            body.extend(Stmt::branch(self.is_finished(receiver), lost, delivery));
            cases.push((receiver.reference(), body));
        }
        out.extend(Stmt::switch(reference, cases, nobody));
    }

    pub(super) fn broadcast(
        &mut self,
        event: EventId,
        arguments: &[model::Expr],
        span: Span,
        out: &mut Block,
    ) {
        let arguments = self.arguments_to_send(event, arguments, out);
        for receiver in mail::audience(self.model, self.frame.object(), event) {
            let route = Route::new(Some(self.frame.object()), receiver, event);
            let mut delivery = self.tell_sending(event, &arguments, receiver);
            delivery.extend(self.deliver(route, &arguments, None, span));
            out.extend(Stmt::when(Expr::negate(self.is_finished(receiver)), delivery));
        }
    }

    fn arguments_to_send(
        &mut self,
        sent: EventId,
        arguments: &[model::Expr],
        out: &mut Block,
    ) -> Vec<Expr> {
        let mut values = Vec::new();
        for argument in arguments {
            let value = self.value(argument, out);
            values.push(self.keep(value, out));
        }
        let sender = self.frame.object();
        out.extend(self.observe(|each| match each {
            Occurrence::Sent { object, event, arguments }
                if (*object, *event) == (sender, sent) =>
            {
                Some(fits(arguments, &values))
            }
            _ => None,
        }));
        values
    }

    pub(super) fn deliver(
        &mut self,
        route: Route,
        arguments: &[Expr],
        caller: Option<Routine>,
        span: Span,
    ) -> Block {
        let (entry, mut overflow) = (self.encode(route, arguments, caller), Block::new());
        self.fail(Violation::QueueOverflow(span, route.receiver), &mut overflow);
        self.enqueue(route.receiver, entry, overflow)
    }

    /// Appends an entry to a pool. If that is full, `overflow` runs, and ends the action.
    pub(super) fn enqueue(&mut self, receiver: ObjectId, entry: Expr, overflow: Block) -> Block {
        self.writes(Resource::Pool(receiver));
        let pool = self.program.objects[receiver].pool.as_ref();
        let queue = pool.expect("what is sent to has a pool").queue;
        let last = self.entry(queue, Value::from(self.program.queues[queue].capacity - 1).into());
        let mut out = Stmt::when(Expr::differ(last, 0), overflow);
        out.push(Stmt::Push(queue, entry));
        out
    }

    /// The entry that stands for an event in the receiver's pool.
    fn encode(&self, route: Route, arguments: &[Expr], caller: Option<Routine>) -> Expr {
        let Route { receiver, event, .. } = route;
        let pool =
            self.program.objects[receiver].pool.as_ref().expect("what is sent to has a pool");
        let codes = pool.codes(event).expect("what is sent has codes");
        let share = |field: &Field, value: Expr| {
            Expr::binary(
                Operator::Multiply,
                Expr::binary(Operator::Subtract, value, field.low),
                field.stride,
            )
        };
        let mut terms: Vec<_> =
            codes.arguments.iter().zip(arguments).map(|(f, v)| share(f, v.clone())).collect();
        if let Some(field) = &codes.caller {
            let position =
                self.mail.callers(receiver, event).iter().position(|&each| Some(each) == caller);
            terms.push(share(field, position.map_or(0, |position| position as Value + 1).into()));
        }
        if let Some(field) = &codes.route {
            let mut routes = self.routes_into(receiver, event).into_iter();
            let position = routes.position(|each| self.model.overheard[each] == route);
            terms.push(share(field, position.map_or(0, |position| position as Value + 1).into()));
        }
        Expr::plus(Expr::sum(&terms), codes.first)
    }
}
