//! A step program as an engine: interpreted or compiled.

use veristate_ir::{self as ir, Interpreter};
use veristate_model::checked::{CheckedModel, ObjectId, Value, VertexId};
use veristate_model::run::Snapshot;
use veristate_search::{Limits, Stop};
use veristate_zones::{Frame, Guard, TimedSystem, Timing};

use super::program::{AtRest, Executable, Runner, within};
use super::{
    Backend, Condition, Goal, Goals, Grouping, Lettered, Move, Space, Stepper, Telling,
    Transcripts, waiting,
};
use crate::{Engine, Error};

pub struct Lowered<'m> {
    model: &'m CheckedModel,
    executable: Executable,
}

impl<'m> Lowered<'m> {
    pub fn new(
        model: &'m CheckedModel,
        conditions: &[Condition],
        engine: Engine,
        logs: bool,
    ) -> Result<Self, Error> {
        let conditions: Vec<_> = conditions.iter().map(|it| it.expression.clone()).collect();
        let program = ir::lower(model, ir::Settings { conditions: &conditions, logs })
            .map_err(Error::TooLarge)?;
        Ok(Self { model, executable: Executable::new(program, engine)? })
    }

    fn at_rest(&self) -> AtRest<'_> {
        Box::new(|slots| {
            self.blocked(slots, self.model.objects.ids()).into_iter().map(Goal::Blocked).collect()
        })
    }

    /// The leaf states that keep `objects` from being idle, in the state with these slots.
    fn blocked(&self, slots: &[Value], objects: impl Iterator<Item = ObjectId>) -> Vec<VertexId> {
        let (model, program) = (self.model, &self.executable.program);
        let snapshot = program.snapshot(slots);
        let mut interpreter = Interpreter::new(program);
        let is_idle = |state: VertexId| model.vertices[state].state().is_some_and(|it| it.idle);
        let may_stay = |leaf: VertexId| {
            model.vertices[leaf].is_final() || is_idle(leaf) || model.ancestors(leaf).any(is_idle)
        };
        let mut blocked = Vec::new();
        for object in objects {
            if interpreter.evaluate(&program.objects[object].suspended, slots) != 0 {
                blocked.push(waiting::suspended_in(model, &snapshot, object));
            } else {
                let leaves = waiting::active_leaves(model, &snapshot, object);
                blocked.extend(leaves.into_iter().filter(|&leaf| !may_stay(leaf)));
            }
        }
        blocked
    }
}

impl Backend for Lowered<'_> {
    fn space<'a>(&'a self, goals: &'a Goals<'a>, grouping: Grouping) -> Space<'a> {
        self.executable.space(self.model, goals, grouping, self.at_rest())
    }

    fn lettered<'a>(&'a self, conditions: &'a [usize]) -> Lettered<'a> {
        self.executable.lettered(self.model, conditions)
    }

    fn timed<'a>(&'a self, telling: Telling<'a>) -> Box<dyn TimedSystem + 'a> {
        self.executable.timed(self.model, telling, self.at_rest())
    }

    fn transcripts(&self) -> &Transcripts {
        &self.executable.transcripts
    }

    fn stepper(&self) -> Box<dyn Stepper + '_> {
        let stepper = ir::Stepper::new(&self.executable.program, self.executable.runner(), true);
        Box::new(Labelled { lowered: self, stepper })
    }

    fn program(&self) -> Option<(&ir::Program, &ir::Layout)> {
        Some((&self.executable.program, &self.executable.layout))
    }
}

struct Labelled<'a> {
    lowered: &'a Lowered<'a>,
    stepper: ir::Stepper<'a, Runner<'a>>,
}

impl Labelled<'_> {
    /// The conditions of one kind that are true or fail.
    fn answers(&mut self, slots: &[Value], on_step: bool) -> Vec<Goal> {
        let conditions = self.lowered.executable.program.conditions.values().enumerate();
        let answer = |(index, &condition)| match self.stepper.holds(condition, slots) {
            Ok(truth) => truth.then_some(Goal::Condition(index)),
            Err(violation) => Some(Goal::FailedCondition(index, violation)),
        };
        conditions
            .filter(|(_, condition)| condition.on_step == on_step)
            .filter_map(answer)
            .collect()
    }

    fn convert(&mut self, from: Option<&[u64]>, frame: &Frame, step: ir::Step) -> Move {
        let mut goals: Vec<Goal> = step.facts.into_iter().map(Goal::Fact).collect();
        match &step.outcome {
            Ok(slots) => goals.extend(self.answers(slots, true)),
            Err(violation) => goals.push(Goal::Violation(*violation)),
        }
        let (executable, label) =
            (&self.lowered.executable, step.label.expect("the stepper is labelled"));
        let readiness = from.and_then(|state| executable.readiness(step.rule, state));
        let guard = readiness.map_or(Guard::Always, |it| it.guard);
        let is_instant =
            label.cause.holds_time_still() || readiness.is_some_and(|it| it.is_instant);
        let mut outcome = step.outcome.map(|slots| executable.layout.pack(&slots));
        let timing = match &mut outcome {
            Ok(successor) => executable.take_timing(frame, guard, successor),
            Err(_) => Timing { guard, ..Timing::default() },
        };
        Move { label, outcome, goals, exchanges: step.exchanges, timing, is_instant }
    }
}

impl Stepper for Labelled<'_> {
    fn moves(&mut self, from: Option<&[u64]>, limits: &Limits) -> Result<Vec<Move>, Stop> {
        let steps = within(limits, |patience| match from {
            Some(state) => {
                self.stepper.steps(&self.lowered.executable.layout.unpack(state), patience)
            }
            None => self.stepper.initial_steps(patience),
        })?;
        let frame = from.map(|state| self.lowered.executable.frame(state)).unwrap_or_default();
        Ok(steps.into_iter().map(|step| self.convert(from, &frame, step)).collect())
    }

    fn conditions(&mut self, state: &[u64]) -> Vec<Goal> {
        self.answers(&self.lowered.executable.layout.unpack(state), false)
    }

    fn blocked(&self, state: &[u64], object: ObjectId) -> Vec<VertexId> {
        self.lowered.blocked(&self.lowered.executable.layout.unpack(state), std::iter::once(object))
    }

    fn snapshot(&self, state: &[u64]) -> Snapshot {
        self.lowered.executable.program.snapshot(&self.lowered.executable.layout.unpack(state))
    }
}
