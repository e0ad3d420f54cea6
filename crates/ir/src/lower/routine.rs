//! Behaviours, and how one stands still between two statements.
//!
//! A do-activity, and a behaviour with a call, has a slot that holds the *point* of its next
//! statement, and slots for its locals. A local is at its low end while it is out of scope.

use rustc_hash::FxHashMap;
use veristate_model::checked::{
    Behavior, CheckedModel, EventId, LocalId, ObjectId, StateBehavior, Statement, StatementKind,
    TransitionId, Value, VertexId,
};

use super::Lowering;
use super::clocks::Spring;
use super::pool::Manner;
use super::slots::{Use, event_code};
use crate::{Block, Stmt};

/// One behaviour of the model, in all its forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Routine {
    Entry(VertexId),
    Exit(VertexId),
    Activity(VertexId),
    Effect(TransitionId),
}

/// A place where a behaviour can stand. Points count from 1; 0 is its end.
pub(super) struct Point<'m> {
    pub statement: &'m Statement,
    /// For a call or a `wait`, whether it has begun.
    pub has_begun: bool,
    /// The locals in scope.
    held: Vec<LocalId>,
    /// Where it goes on: for an `if` or a `choose`, one for each arm.
    next: Vec<Value>,
}

#[derive(Default)]
pub(super) struct Points<'m> {
    all: Vec<Point<'m>>,
    /// The first point of each form.
    starts: FxHashMap<Option<EventId>, Value>,
}

impl Routine {
    pub fn all(model: &CheckedModel) -> impl Iterator<Item = Routine> {
        let of_state =
            |state| [Routine::Entry(state), Routine::Exit(state), Routine::Activity(state)];
        model.vertices.ids().flat_map(of_state).chain(model.transitions.ids().map(Routine::Effect))
    }

    /// Each form with its event; `None` for the plain one.
    pub fn forms(self, model: &CheckedModel) -> Vec<(Option<EventId>, &Behavior)> {
        fn of_state(behavior: Option<&StateBehavior>) -> Vec<(Option<EventId>, &Behavior)> {
            let Some(StateBehavior { plain, by_event }) = behavior else { return Vec::new() };
            let special = by_event.iter().map(|(event, form)| (Some(*event), form));
            plain.iter().map(|form| (None, form)).chain(special).collect()
        }
        match self {
            Routine::Entry(state) => of_state(model.vertices[state].state().map(|it| &it.entry)),
            Routine::Exit(state) => of_state(model.vertices[state].state().map(|it| &it.exit)),
            Routine::Activity(state) => {
                of_state(model.vertices[state].state().map(|it| &it.do_activity))
            }
            Routine::Effect(segment) => {
                model.transitions[segment].effect.iter().map(|it| (None, it)).collect()
            }
        }
    }

    pub fn object(self, model: &CheckedModel) -> ObjectId {
        match self {
            Routine::Entry(state) | Routine::Exit(state) | Routine::Activity(state) => {
                model.vertices[state].object
            }
            Routine::Effect(segment) => model.transitions[segment].object,
        }
    }

    pub fn name(self, model: &CheckedModel) -> String {
        match self {
            Routine::Entry(state) => format!("entry of {}", model.vertices[state].name),
            Routine::Exit(state) => format!("exit of {}", model.vertices[state].name),
            Routine::Activity(state) => format!("do of {}", model.vertices[state].name),
            Routine::Effect(segment) => format!("effect of {}", model.transitions[segment].subject),
        }
    }
}

impl<'m> Points<'m> {
    pub fn of(model: &'m CheckedModel, routine: Routine) -> Self {
        let mut points = Points::default();
        for (event, form) in routine.forms(model) {
            let start =
                points.add(&form.body, form.parameters.iter().flatten().copied().collect(), 0);
            points.starts.insert(event, start);
        }
        points
    }

    pub fn iter(&self) -> impl Iterator<Item = (Value, &Point<'m>)> {
        (1..).zip(&self.all)
    }

    /// Every local that some point holds or binds.
    pub fn locals(&self) -> Vec<LocalId> {
        let mut locals: Vec<_> =
            self.all.iter().flat_map(|point| point.held.iter().copied()).collect();
        locals.sort_unstable();
        locals.dedup();
        locals
    }

    fn held_at(&self, point: Value) -> &[LocalId] {
        usize::try_from(point - 1).map_or(&[], |index| &self.all[index].held)
    }

    /// Adds the points of a list of statements that goes on at `after`, and gives its first.
    fn add(&mut self, list: &'m [Statement], mut held: Vec<LocalId>, after: Value) -> Value {
        let mut scopes = Vec::new();
        for statement in list {
            scopes.push(held.clone());
            held.extend(bound_by(statement));
        }
        list.iter().zip(scopes).rev().fold(after, |after, (statement, held)| {
            let mut arms =
                statement.blocks().into_iter().map(|arm| self.add(arm, held.clone(), after));
            let next = match statement.kind {
                StatementKind::Block(_) => return arms.next().unwrap_or(after),
                StatementKind::If { .. } | StatementKind::Choose(_) => arms.collect(),
                StatementKind::Return(_) => vec![0],
                StatementKind::Call { .. } | StatementKind::Wait(_) => {
                    self.all.push(Point {
                        statement,
                        has_begun: true,
                        held: held.clone(),
                        next: vec![after],
                    });
                    vec![self.all.len() as Value]
                }
                _ => vec![after],
            };
            self.all.push(Point { statement, has_begun: false, held, next });
            self.all.len() as Value
        })
    }
}

fn bound_by(statement: &Statement) -> Vec<LocalId> {
    match &statement.kind {
        StatementKind::Let(bindings) => bindings.iter().map(|(local, _)| *local).collect(),
        StatementKind::Accept { parameters, .. } => parameters.iter().flatten().copied().collect(),
        _ => Vec::new(),
    }
}

impl Lowering<'_> {
    /// A `switch` on the event being dispatched, with what `make` gives for each form of a behaviour.
    fn by_form(
        &mut self,
        routine: Routine,
        mut make: impl FnMut(&mut Self, Option<EventId>, &Behavior) -> Block,
    ) -> Block {
        let (mut cases, mut plain) = (Vec::new(), Block::new());
        for (event, form) in routine.forms(self.model) {
            let body = make(self, event, form);
            match event {
                Some(event) => cases.push((event_code(event), body)),
                None => plain = body,
            }
        }
        if cases.is_empty() {
            return plain;
        }
        Stmt::switch(self.slot(Use::Event(self.frame.object())).into(), cases, plain)
    }

    pub(super) fn whole_behavior(&mut self, routine: Routine, retractable: bool) -> Block {
        self.frame.in_behavior = true;
        self.frame.retractable = retractable;
        self.by_form(routine, |this, event, form| this.behavior(event, form))
    }

    fn hold_locals(&mut self, points: &Points<'_>) {
        for local in points.locals() {
            let slot = self.slot(Use::Local(local));
            self.frame.locals.insert(local, slot.into());
        }
    }

    /// Puts a behaviour before its first statement.
    pub(super) fn start_routine(&mut self, routine: Routine) -> Block {
        let points = Points::of(self.model, routine);
        self.hold_locals(&points);
        self.by_form(routine, |this, event, form| {
            let (start, mut out) = (points.starts[&event], Block::new());
            if let Some(event) = event.filter(|_| start != 0) {
                this.bind_parameters(event, &form.parameters, &mut out);
            }
            out.push(this.set_code(Use::Point(routine), start));
            out
        })
    }

    /// Runs the next statement. A call or a `wait` takes two such runs: one begins it, and one ends it.
    pub(super) fn advance(&mut self, routine: Routine) -> Block {
        self.frame.in_behavior = true;
        let points = Points::of(self.model, routine);
        self.hold_locals(&points);
        let cases = points
            .iter()
            .map(|(code, point)| (code, self.run_point(routine, &points, point)))
            .collect();
        Stmt::switch(self.slot(Use::Point(routine)).into(), cases, Block::new())
    }

    fn run_point(&mut self, routine: Routine, points: &Points<'_>, point: &Point<'_>) -> Block {
        let statement = point.statement;
        let mut arms: Vec<Block> =
            point.next.iter().map(|&next| self.go_to(routine, points, point, next)).collect();
        let mut out = Block::new();
        match &statement.kind {
            StatementKind::If { condition, .. } => {
                let holds = self.value(condition, &mut out);
                let otherwise = arms.split_off(1).concat();
                arms = vec![Stmt::branch(holds, arms.concat(), otherwise)];
            }
            StatementKind::Choose(_) => self.choose_branch(std::mem::take(&mut arms), &mut out),
            StatementKind::Call { event, result, .. } if point.has_begun => {
                self.take_reply(routine, *event, result.as_ref(), statement.span, &mut out);
            }
            StatementKind::Call { event, arguments, target, .. } => {
                self.send(
                    *event,
                    arguments,
                    target,
                    Manner::Call(routine),
                    statement.span,
                    &mut out,
                );
            }
            StatementKind::Wait(_) if point.has_begun => {}
            StatementKind::Wait(bounds) => {
                let Routine::Activity(state) = routine else {
                    unreachable!("only an activity waits")
                };
                out = self.start_timer(Spring::Wait(state, point.next[0]), bounds);
            }
            StatementKind::Accept { event, parameters } => {
                self.bind_parameters(*event, parameters, &mut out)
            }
            StatementKind::Return(value) if matches!(routine, Routine::Activity(_)) => {
                value.iter().for_each(|value| drop(self.value(value, &mut out)));
            }
            StatementKind::Return(value) => {
                self.give_result(value.as_ref(), statement.span, &mut out)
            }
            _ => self.simple_statement(statement, &mut out),
        }
        out.extend(arms.concat());
        out
    }

    /// Moves on to another point, and forgets the locals that are not in scope there.
    fn go_to(
        &mut self,
        routine: Routine,
        points: &Points<'_>,
        from: &Point<'_>,
        to: Value,
    ) -> Block {
        let mut gone = [&from.held[..], &bound_by(from.statement)].concat();
        gone.retain(|local| {
            !points.held_at(to).contains(local) && self.slots.contains_key(&Use::Local(*local))
        });
        let mut out: Block = gone.into_iter().map(|local| self.clear(Use::Local(local))).collect();
        out.push(self.set_code(Use::Point(routine), to));
        out
    }
}
