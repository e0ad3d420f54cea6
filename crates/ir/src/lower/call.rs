//! Synchronous calls. A call names its caller only while that caller waits, so no result goes astray.

use veristate_model::Span;
use veristate_model::checked::{self as model, EventId, EventKind, ObjectId, Operator, Value};
use veristate_model::run::MessageEnd;

use super::Lowering;
use super::action::{BUSY, Site};
use super::key::{Key, Summary};
use super::routine::{Points, Routine};
use super::slots::Use;
use crate::{Block, Expr, Stmt};

impl Lowering<'_> {
    /// Whether a call can hold up a step of the object.
    pub(super) fn can_suspend(&self, object: ObjectId) -> bool {
        self.mail.suspends(object)
    }

    /// Runs an action's behaviour to its end and then `sequel`, or to a call, which suspends the step.
    pub(super) fn run_until_call(&mut self, site: Site, routine: Routine, sequel: Block) -> Block {
        let (object, point) = (self.frame.object(), self.slot(Use::Point(routine)));
        let points = Points::of(self.model, routine);
        let waits = points
            .iter()
            .filter(|(_, each)| each.has_begun)
            .map(|(code, _)| Expr::differ(point, code));
        let runs = Expr::all([Expr::differ(point, 0)].into_iter().chain(waits));
        let code = self.suspending[object].code(site);
        let suspend = vec![
            self.set_code(Use::Suspended(object), code),
            self.set_code(Use::Track(self.track(site)), BUSY),
        ];
        let mut out = vec![Stmt::While(runs, vec![self.call(Key::Advance(routine))])];
        out.extend(Stmt::branch(Expr::equal(point, 0), sequel, suspend));
        out
    }

    pub(super) fn return_rule(&mut self, object: ObjectId) -> Block {
        let mut cases = Vec::new();
        for (code, site) in self.suspending[object].all() {
            let routine = self.routine(site).expect("a call stands in a behaviour");
            let mut body = vec![
                Stmt::Require(self.is_set(Use::Reply(routine))),
                self.clear(Use::Suspended(object)),
                self.clear(Use::Track(self.track(site))),
                self.call(Key::Advance(routine)),
            ];
            let mut sequel = vec![self.call(Key::Sequel(site))];
            if let Site::Exit(state) = site {
                sequel.extend(self.resume_leaving(state));
            }
            body.extend(self.run_until_call(site, routine, sequel));
            cases.push((code, body));
        }
        let mut out = Stmt::switch(
            self.slot(Use::Suspended(object)).into(),
            cases,
            vec![Stmt::Require(false.into())],
        );
        out.push(self.call_last(Summary::EndStep(object)));
        out
    }

    pub(super) fn take_reply(
        &mut self,
        routine: Routine,
        event: EventId,
        place: Option<&model::Place>,
        span: Span,
        out: &mut Block,
    ) {
        let reply = self.slot(Use::Reply(routine));
        out.extend(self.tell_reply(routine, MessageEnd::Receipt));
        out.extend(self.expect_no_reply(routine));
        if let (Some(place), EventKind::Operation { result: Some(ty) }) =
            (place, &self.model.events[event].kind)
        {
            let target = self.target(place, out);
            let value = Expr::plus(reply, ty.default_value() - 1);
            let value = self.within(value, ty.bounds(), self.type_of(place).bounds(), span, out);
            out.push(Stmt::Assign(target, value));
        }
        out.push(Stmt::set(reply, 0));
    }

    /// Notes who waits for the call that is being dispatched, from the field of its entry.
    pub(super) fn note_caller(&mut self, event: EventId, field: Expr) -> Block {
        let object = self.frame.object();
        let slot = self.slot(Use::Caller(object));
        let codes =
            self.mail.callers(object, event).iter().map(|&each| self.mail.caller_code(each));
        let cases = (1..).zip(codes.map(|code| vec![Stmt::set(slot, code)])).collect();
        Stmt::switch(field, cases, Block::new())
    }

    /// Hands the step's result to whoever waits for it.
    pub(super) fn answer_caller(&mut self, object: ObjectId) -> Block {
        let events = self.mail.events_to(object);
        let mut callers: Vec<_> =
            events.iter().flat_map(|&each| self.mail.callers(object, each)).copied().collect();
        callers.sort_unstable();
        callers.dedup();
        if callers.is_empty() {
            return Block::new();
        }
        let result = Expr::plus(self.slot(Use::Result(object)), 1);
        let answer = |caller| {
            let mut body = vec![Stmt::set(self.slot(Use::Reply(caller)), result.clone())];
            body.extend(self.tell_reply(caller, MessageEnd::Sending));
            (self.mail.caller_code(caller), body)
        };
        let cases = callers.into_iter().map(answer).collect();
        Stmt::switch(self.slot(Use::Caller(object)).into(), cases, Block::new())
    }

    /// The calls in the pool of an object that finishes get the default result.
    pub(super) fn answer_waiting_calls(&mut self, object: ObjectId) -> Block {
        self.for_each_call(object, |this, caller, _, _| {
            let mut out = this.expect_no_reply(caller);
            out.push(Stmt::set(this.slot(Use::Reply(caller)), 1));
            out
        })
    }

    /// The call of an activity that is gone is still dispatched, but answers nobody.
    pub(super) fn disown_call(&mut self, gone: Routine) -> Block {
        let mut out = Block::new();
        for callee in self.model.objects.ids() {
            let unnamed = self.for_each_call(callee, |_, caller, entry, share| match entry {
                Expr::Read(place) if caller == gone => {
                    vec![Stmt::Assign(
                        place.clone(),
                        Expr::binary(Operator::Subtract, entry.clone(), share),
                    )]
                }
                _ => Block::new(),
            });
            if !unnamed.is_empty() {
                let begun = self.slot(Use::Caller(callee));
                out.extend(Stmt::when(
                    Expr::equal(begun, self.mail.caller_code(gone)),
                    vec![Stmt::set(begun, 0)],
                ));
                out.extend(unnamed);
            }
        }
        out
    }

    /// Runs what `make` gives for each call in a pool that has a caller. It is handed the caller,
    /// the entry, and how much of the entry's value names that caller.
    fn for_each_call(
        &mut self,
        object: ObjectId,
        mut make: impl FnMut(&mut Self, Routine, &Expr, Value) -> Block,
    ) -> Block {
        let Some(pool) = self.program.objects[object].pool.clone() else { return Block::new() };
        self.for_each_entry(pool.queue, |this, _, entry| {
            let mut kinds = Vec::new();
            for codes in &pool.messages {
                let Some(field) = codes.caller else { continue };
                let callers = (1..).zip(this.mail.callers(object, codes.event).to_vec());
                let cases = callers
                    .map(|(code, caller)| (code, make(this, caller, &entry, code * field.stride)));
                let body =
                    Stmt::switch(codes.read(field, entry.clone()), cases.collect(), Block::new());
                kinds.push((codes.first, codes.last(), body));
            }
            Stmt::switch_ranges(entry, kinds, Block::new())
        })
    }
}
