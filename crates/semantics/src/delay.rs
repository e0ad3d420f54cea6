//! Delayed signals, on their way to a pool.

use veristate_model::Span;
use veristate_model::checked::{ObjectId, Route, Value};
use veristate_model::run::{Countdown, Fact, Message, Violation};

use crate::Sent;
use crate::dispatch::Response;
use crate::execution::{Execution, Halt, Note};
use crate::state::Envelope;
use crate::timer::Running;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Delayed {
    pub message: Message,
    sender: ObjectId,
    /// The statement that sent it.
    span: Span,
    pub timer: Running,
}

impl Delayed {
    fn is_fixed(&self) -> bool {
        self.timer.countdown.low == self.timer.countdown.high
    }

    /// Signals on their way are sorted by this, so that an order that means nothing makes no new state.
    fn rank(&self) -> (Value, Value, ObjectId, Option<Span>) {
        let Countdown { low, high, .. } = self.timer.countdown;
        (low, high, self.sender, (!self.is_fixed()).then_some(self.span))
    }
}

impl Execution<'_> {
    pub fn send_later(
        &mut self,
        message: Message,
        receiver: ObjectId,
        timer: Running,
        span: Span,
    ) -> Result<(), Halt> {
        let sender = self.progress.object;
        let sent = Sent { sender, message: message.clone(), receivers: vec![receiver] };
        self.journal.note(Note::Sent(sent));
        self.tell_sending(&message, receiver);
        if self.progress.system.is_finished(receiver) {
            self.journal.fact(Fact::SentToFinished(span, receiver));
            return Ok(());
        }
        let on_the_way = &mut self.progress.system.object_mut(receiver).on_the_way;
        if on_the_way.len() >= self.model.objects[receiver].queue {
            return Err(Violation::QueueOverflow(span, receiver).into());
        }
        on_the_way.push(Delayed { message, sender, span, timer });
        on_the_way.sort_by_key(Delayed::rank);
        Ok(())
    }

    /// A signal does not overtake one that the same object sent with the same fixed delay.
    pub fn open_arrival(&mut self, position: usize) -> Result<Vec<Response>, Halt> {
        let on_the_way = &self.own().on_the_way;
        let is_held_back = |it: &Delayed| {
            it.is_fixed() && on_the_way[..position].iter().any(|before| before.rank() == it.rank())
        };
        if on_the_way.get(position).is_none_or(is_held_back) {
            return Ok(Vec::new());
        }
        let Delayed { message, sender, span, .. } = self.own_mut().on_the_way.remove(position);
        self.let_in(message, Some(sender), span)?;
        Ok(vec![Response::Nothing])
    }

    /// A timed signal reaches the pool of the object that steps.
    pub fn let_in(
        &mut self,
        message: Message,
        sender: Option<ObjectId>,
        span: Span,
    ) -> Result<(), Halt> {
        self.journal.note(Note::Arrived(message.clone()));
        let object = self.progress.object;
        let route = self.model.overhears(Route::new(sender, object, message.event));
        let envelope = Envelope { message, caller: None, route };
        let room = self.progress.system.enqueue(self.model, object, envelope);
        room.map_err(|_| Violation::QueueOverflow(span, object).into())
    }
}
