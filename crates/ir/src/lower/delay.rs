//! Delayed signals, on their way to a pool.
//!
//! The receiver has a list of places for them, as long as its pool, in the order of
//! [`run::Timer::Delivery`]. The free places come last. A signal that moves takes its clock's value along.

use veristate_model::Span;
use veristate_model::checked::{ObjectId, Operator, Value};
use veristate_model::run::{self, Violation};

use super::Lowering;
use super::commute::Resource;
use super::key::Key;
use crate::time::RESTARTED;
use crate::{Block, Bound, Expr, Role, SlotId, Stmt, Timer};

/// One place in the list.
#[derive(Clone, Copy)]
pub(super) struct Berth {
    /// What the signal will be in the pool, or 0 if the place is free.
    entry: SlotId,
    low: Bound,
    high: Bound,
    /// The position of its `send` among those of [`Delays`](super::mail::Delays).
    origin: Bound,
    change: SlotId,
}

impl Berth {
    /// All but the change of its clock.
    fn fields(self) -> [Bound; 4] {
        [Bound::Slot(self.entry), self.low, self.high, self.origin]
    }

    fn is_taken(self) -> Expr {
        Expr::differ(self.entry, 0)
    }

    fn fill(self, values: [Expr; 4], change: Expr) -> Block {
        let store = |(field, value): (Bound, Expr)| Some(Stmt::set(field.slot()?, value));
        let mut out: Block = self.fields().into_iter().zip(values).filter_map(store).collect();
        out.dedup_by(
            |next, kept| matches!((next, kept), (Stmt::Assign(a, _), Stmt::Assign(b, _)) if a == b),
        );
        out.push(Stmt::set(self.change, change));
        out
    }

    /// Takes over the signal at another position.
    fn take_from(self, other: Berth, position: usize) -> Block {
        let moved = RESTARTED + 1 + position as Value;
        let change = Expr::select(Expr::equal(other.change, 0), moved, other.change);
        self.fill(other.fields().map(Expr::from), change)
    }
}

impl Lowering<'_> {
    pub(super) fn declare_berths(&mut self, object: ObjectId) {
        let Some(delays) = self.mail.delays(object).cloned() else { return };
        let pool = self.program.objects[object].pool.as_ref().expect("what is sent to has a pool");
        let last = pool.messages.last().map_or(0, |codes| codes.last());
        let capacity = self.model.objects[object].queue;
        let family = (self.program.clocks.next_id(), capacity as Value);
        let mut berths = Vec::new();
        for position in 0..capacity {
            let name = format!("delayed[{position}]");
            let clock = self.declare_clock(format!("clock of {name}"), Some(family));
            let entry = self.declare_time_slot(name.clone(), Role::Timer, (0, last));
            let low = self.declare_bound(format!("low of {name}"), delays.low);
            let high = match delays.are_fixed {
                true => low,
                false => self.declare_bound(format!("high of {name}"), delays.high),
            };
            let origins = (0, delays.sends.len() as Value - 1);
            let origin = self.declare_bound(format!("origin of {name}"), origins);
            self.declare_expiry();
            let name = run::Timer::Delivery(object, position);
            let timer = Timer { name, clock, slot: entry, running: 1..=last, low, high };
            self.program.timers.push(timer);
            berths.push(Berth {
                entry,
                low,
                high,
                origin,
                change: self.program.clocks[clock].change,
            });
        }
        self.timing.berths.insert(object, berths);
    }

    /// The sends that can delay a signal to the object, ascending.
    fn delaying_sends(&self, receiver: ObjectId) -> Vec<(ObjectId, Span)> {
        self.mail.delays(receiver).into_iter().flat_map(|it| &it.sends).copied().collect()
    }

    /// Puts a signal in its place in the list. Those behind it move up, the last one first.
    pub(super) fn send_later(
        &mut self,
        entry: Expr,
        receiver: ObjectId,
        [low, high]: [Expr; 2],
        span: Span,
    ) -> Block {
        self.writes(Resource::Delayed(receiver));
        let (berths, sends) =
            (self.timing.berths[&receiver].clone(), self.delaying_sends(receiver));
        let (sender, mut out) = (self.frame.object(), Block::new());
        let origin = sends.partition_point(|&each| each < (sender, span)) as Value;
        let senders_last = sends.partition_point(|each| each.0 <= sender) as Value - 1;
        let rank = Expr::select(same(low.clone(), high.clone()), senders_last, origin);
        let comes_later = |berth: Berth| {
            let keys = [(berth.origin, &rank), (berth.high, &high), (berth.low, &low)];
            keys.into_iter().fold(false.into(), |by_the_rest, (field, own)| {
                let ties = Expr::all([same(field.into(), own.clone()), by_the_rest]);
                Expr::any([self.exceeds(field, own), ties])
            })
        };
        let later = Vec::from_iter(berths.iter().copied().map(comes_later));
        let is_full = berths[berths.len() - 1].is_taken();
        self.fail_if(is_full, Violation::QueueOverflow(span, receiver), &mut out);
        let values = [self.keep(entry, &mut out), low, high, origin.into()];
        for (position, &berth) in berths.iter().enumerate().rev() {
            let is_vacated = Expr::any([Expr::negate(berth.is_taken()), later[position].clone()]);
            let mut body = Stmt::when(is_vacated, berth.fill(values.clone(), RESTARTED.into()));
            if let Some(before) = position.checked_sub(1) {
                let move_up = berth.take_from(berths[before], before);
                body = Stmt::branch(later[before].clone(), move_up, body);
                body = Stmt::when(berths[before].is_taken(), body);
            }
            out.extend(body);
        }
        out
    }

    /// Whether a field is greater than `value`.
    fn exceeds(&self, field: Bound, value: &Expr) -> Expr {
        match value.constant() {
            Some(value) if value >= self.program.range_of(field).1 => false.into(),
            _ => Expr::binary(Operator::Greater, field, value.clone()),
        }
    }

    /// A signal does not overtake one that the same object sent with the same fixed delay.
    pub(super) fn arrival_rule(&mut self, position: usize) -> Block {
        let object = self.frame.object();
        let (berths, sends) = (&self.timing.berths[&object], self.delaying_sends(object));
        let berth = berths[position];
        let sender = |berth: Berth| {
            let changes = (1..sends.len()).filter(|&at| sends[at].0 != sends[at - 1].0);
            let is_past = |at| Expr::binary(Operator::GreaterOrEqual, berth.origin, at as Value);
            Expr::sum(&Vec::from_iter(changes.map(is_past)))
        };
        let is_held_back = berths[..position].last().map_or(false.into(), |&before| {
            let pairs =
                [(berth.low, berth.high), (before.low, berth.low), (before.high, berth.high)];
            let alike = pairs.map(|(left, right)| same(left.into(), right.into()));
            Expr::all(alike.into_iter().chain([same(sender(before), sender(berth))]))
        });
        let mut out =
            vec![Stmt::Require(Expr::all([berth.is_taken(), Expr::negate(is_held_back)]))];
        if out == [Stmt::Require(false.into())] {
            return out;
        }
        let mut overflows = Vec::new();
        for (origin, &(_, span)) in (0..).zip(&sends) {
            overflows.push((origin, vec![Stmt::Fail(Violation::QueueOverflow(span, object))]));
        }
        let overflow = Stmt::switch(berth.origin.into(), overflows, Block::new());
        out.extend(self.enqueue(object, berth.entry.into(), overflow));
        out.extend([Stmt::set(berth.entry, 0), self.call(Key::CloseRanks(object))]);
        out
    }

    /// Moves the signals behind a place that has become free down by one.
    pub(super) fn close_ranks(&mut self, object: ObjectId) -> Block {
        let (berths, mut out) = (&self.timing.berths[&object], Block::new());
        for (position, &berth) in berths.iter().enumerate() {
            let slots = berth.fields().into_iter().skip(1).filter_map(Bound::slot);
            let mut body = self.reset(slots);
            body.dedup();
            if let Some(&next) = berths.get(position + 1) {
                let mut move_down = berth.take_from(next, position + 1);
                move_down.push(Stmt::set(next.entry, 0));
                body = Stmt::branch(next.is_taken(), move_down, body);
            }
            out.extend(Stmt::when(Expr::negate(berth.is_taken()), body));
        }
        out
    }
}

/// Whether two values are equal, which they are if they are written alike.
fn same(left: Expr, right: Expr) -> Expr {
    if left == right { true.into() } else { Expr::equal(left, right) }
}
