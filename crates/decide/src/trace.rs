//! Turns a path of packed states into a run that the reference semantics has taken and confirmed.

use veristate_model::run::Fact;
use veristate_search::{Limits, States, Stop};
use veristate_semantics::{Step, System};

use crate::engine::{Condition, Goal, Move, Stepper, goals_of_state, goals_of_step};
use crate::replay::{Replay, Run};
use crate::{Context, Error};

/// Why some work was not done.
pub(crate) enum Halt {
    Limit(Stop),
    Error(Error),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Limit(stop)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Halt::Error(error)
    }
}

impl Halt {
    /// Tells a limit, which leaves a check undecided, from an error, which ends all.
    pub(crate) fn split<T>(result: Result<T, Halt>) -> Result<Result<T, Stop>, Error> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Halt::Limit(stop)) => Ok(Err(stop)),
            Err(Halt::Error(error)) => Err(error),
        }
    }
}

pub(crate) struct Tracer<'a> {
    pub stepper: Box<dyn Stepper + 'a>,
    system: &'a System<'a>,
    conditions: &'a [Condition],
    limits: Limits<'a>,
}

impl<'a> Tracer<'a> {
    pub fn new(context: &'a Context<'a>, limits: Limits<'a>) -> Self {
        let stepper = context.backend.stepper();
        Self { stepper, system: &context.system, conditions: context.conditions, limits }
    }

    /// The run along `path`, at whose last state `goal` is met, or by a step from there.
    pub fn run_to(&mut self, goal: Goal, path: &States) -> Result<Run, Halt> {
        self.run_by(goal, path, |_, _| true)
    }

    /// The same, by moves that `fits` accepts. A step from the last state has the position after it.
    pub fn run_by(
        &mut self,
        goal: Goal,
        path: &States,
        fits: impl Fn(usize, &Move) -> bool,
    ) -> Result<Run, Halt> {
        let mut replay = self.follow(path, &fits)?;
        if goal.is_on_step(self.conditions) {
            let meets = |step: &Move| step.goals.contains(&goal) && fits(path.len(), step);
            self.take(&mut replay, path.iter().next_back(), meets)?;
        }
        let confirmed = replay.last_steps().position(|step| self.confirms(goal, step));
        let confirmed = confirmed.or_else(|| replay.find_twin(|twin| self.confirms(goal, twin)));
        let missing = || Error::Internal(format!("the semantics does not confirm {goal:?}"));
        Ok(replay.run(confirmed.ok_or_else(missing)?))
    }

    /// Replays `path`, by moves that `fits` accepts on the way to the state at each position.
    pub fn follow(
        &mut self,
        path: &States,
        fits: impl Fn(usize, &Move) -> bool,
    ) -> Result<Replay<'a>, Halt> {
        let mut replay = Replay::new(self.system.clone());
        let mut from = None;
        for (position, state) in path.iter().enumerate() {
            let arrives =
                |step: &Move| step.outcome.as_deref() == Ok(state) && fits(position, step);
            self.take(&mut replay, from, arrives)?;
            from = Some(state);
        }
        Ok(replay)
    }

    pub fn moves(&mut self, from: Option<&[u64]>) -> Result<Vec<Move>, Stop> {
        self.limits.check_time()?;
        self.stepper.moves(from, &self.limits)
    }

    /// Adds to `replay` a move from the state `from` that `wanted` accepts.
    pub fn take(
        &mut self,
        replay: &mut Replay,
        from: Option<&[u64]>,
        wanted: impl Fn(&Move) -> bool,
    ) -> Result<(), Halt> {
        let missing = || Error::Internal("the search took a step that has no label".to_owned());
        let step = self.moves(from)?.into_iter().find(wanted).ok_or_else(missing)?;
        let end = step.outcome.map(|state| self.stepper.snapshot(&state));
        Ok(replay.push(&step.label, end.as_ref().map_err(|&violation| violation))?)
    }

    fn confirms(&self, goal: Goal, last: &Step) -> bool {
        let (system, conditions) = (self.system, self.conditions);
        match (goal, &last.outcome) {
            // A replay follows one schedule, so it has no other to compare with.
            (Goal::Fact(Fact::RegionOrder(_)), outcome) => outcome.is_ok(),
            (_, Ok(state)) if !goal.is_on_step(conditions) => {
                let has_step = !matches!(goal, Goal::Blocked(_)) || !system.steps(state).is_empty();
                goals_of_state(system, conditions, state, has_step).contains(&goal)
            }
            _ => goals_of_step(system, conditions, last).contains(&goal),
        }
    }
}
