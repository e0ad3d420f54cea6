//! Do-activities: each runs beside its object's steps, a statement at a time.

use veristate_model::checked::{EventId, ObjectId, StatementKind, VertexId};
use veristate_model::run::Action;

use super::Lowering;
use super::key::{Key, Summary};
use super::routine::{Points, Routine};
use super::slots::Use;
use crate::{Block, Expr, Mark, Stmt};

impl Lowering<'_> {
    pub(super) fn has_activity(&self, state: VertexId) -> bool {
        self.model.vertices[state].state().is_some_and(|state| !state.do_activity.is_empty())
    }

    /// Whether do-activities may run in the middle of the object's steps.
    pub(super) fn has_interludes(&self, object: ObjectId) -> bool {
        !self.model.options.ordered_regions && !self.shape.activities[object].is_empty()
    }

    pub(super) fn start_activity(&mut self, state: VertexId) -> Block {
        if self.has_activity(state) && self.has_interludes(self.frame.object()) {
            // It may run before any action that another branch takes from now on.
            self.disrupts();
        }
        self.start_routine(Routine::Activity(state))
    }

    pub(super) fn stop_activity(&mut self, state: VertexId) -> Block {
        let routine = Routine::Activity(state);
        let mut out = vec![self.clear(Use::Point(routine))];
        out.extend(self.stop_waiting(state));
        for local in Points::of(self.model, routine).locals() {
            out.push(self.clear(Use::Local(local)));
        }
        if self.mail.calls(routine) {
            out.push(self.clear(Use::Reply(routine)));
            out.extend(self.expect_no_reply(routine));
            out.extend(self.disown_call(routine));
        }
        out
    }

    pub(super) fn activity_statement(&mut self, state: VertexId) -> Block {
        let routine = Routine::Activity(state);
        let mut out = vec![
            self.mark(Mark::Action(Action::Activity(state))),
            self.call(Key::Advance(routine)),
        ];
        out.extend(Stmt::when(
            Expr::equal(self.slot(Use::Point(routine)), 0),
            self.complete_if_done(state),
        ));
        out
    }

    /// Whether the activity has a statement to run, and waits for no signal, result or time.
    fn is_ready(&mut self, state: VertexId) -> Expr {
        let routine = Routine::Activity(state);
        let slot = self.slot(Use::Point(routine));
        let mut conditions = vec![Expr::differ(slot, 0)];
        for (code, point) in Points::of(self.model, routine).iter() {
            let goes_on = match point.statement.kind {
                StatementKind::Call { .. } if point.has_begun => self.is_set(Use::Reply(routine)),
                StatementKind::Wait(_) if point.has_begun => {
                    Expr::negate(self.is_waiting(state, code))
                }
                StatementKind::Accept { .. } => false.into(),
                _ => continue,
            };
            conditions.push(Expr::any([Expr::differ(slot, code), goes_on]));
        }
        Expr::all(conditions)
    }

    /// Whether the activity stands at an `accept` of the event.
    pub(super) fn is_accepting(&mut self, state: VertexId, event: EventId) -> Expr {
        let routine = Routine::Activity(state);
        let slot = self.slot(Use::Point(routine));
        let points = Points::of(self.model, routine);
        let accepting = points.iter().filter(|(_, point)| {
            matches!(point.statement.kind, StatementKind::Accept { event: awaited, .. } if awaited == event)
        });
        Expr::any(accepting.map(|(code, _)| Expr::equal(slot, code)))
    }

    pub(super) fn find_ready_activity(&mut self, object: ObjectId) -> Block {
        let states = self.shape.activities[object].clone();
        let ready =
            Expr::any(states.into_iter().map(|state| self.is_ready(state)).collect::<Vec<_>>());
        vec![Stmt::set(self.slot(Use::ActivityReady(object)), ready)]
    }

    pub(super) fn activity_rule(&mut self, object: ObjectId) -> Block {
        let mut out = vec![Stmt::Require(Expr::negate(self.is_suspended(object)))];
        out.extend(self.run_any_activity(object));
        out
    }

    pub(super) fn interlude_rule(&mut self, object: ObjectId) -> Block {
        let mut out = self.run_any_activity(object);
        out.push(self.call_last(Summary::EndStep(object)));
        out
    }

    fn run_any_activity(&mut self, object: ObjectId) -> Block {
        let states = self.shape.activities[object].clone();
        let option = |state| (self.is_ready(state), vec![self.call(Key::ActivityStatement(state))]);
        let options = states.into_iter().map(option).collect();
        self.choose_among(options, vec![Stmt::Require(false.into())])
    }
}
