//! The reference semantics as an engine. A packed state is the number of a state that it has met.

mod timed;

use std::cmp::Ordering;
use std::sync::{Arc, Mutex, MutexGuard};

use indexmap::IndexSet;
use veristate_model::checked::{ObjectId, VertexId};
use veristate_model::run::{Exchange, Snapshot, Violation};
use veristate_search::{
    GoalSet, GroupId, Limits, NextState, Shape, States, Stop, Successors, Worker,
};
use veristate_semantics::{Step, Story, System, SystemState};
use veristate_zones::TimedSystem;

use super::{
    Actor, Backend, Condition, Goal, Goals, Grouping, Letter, Lettered, Move, Space, Stepper,
    Telling, Transcripts, waiting,
};
pub(crate) use timed::{frame_of, timing_of};

/// How many new states are met between two looks at the process's memory.
const MEMORY_INTERVAL: usize = 256;

pub struct Reference<'m> {
    system: System<'m>,
    conditions: &'m [Condition],
    met: Mutex<IndexSet<Arc<SystemState>>>,
    transcripts: Transcripts,
}

impl<'m> Reference<'m> {
    pub fn new(system: System<'m>, conditions: &'m [Condition]) -> Self {
        let transcripts = Transcripts::new(!system.model().overheard.is_empty());
        Self { system, conditions, met: Mutex::default(), transcripts }
    }

    fn met(&self) -> MutexGuard<'_, IndexSet<Arc<SystemState>>> {
        self.met.lock().expect("no thread panics while it numbers a state")
    }

    fn unpack(&self, state: &[u64]) -> Arc<SystemState> {
        self.met()[state[0] as usize].clone()
    }

    fn pack(&self, state: SystemState, limits: &Limits) -> Result<Vec<u64>, Stop> {
        let (index, is_new) = self.met().insert_full(Arc::new(state));
        if is_new && (index + 1).is_multiple_of(MEMORY_INTERVAL) {
            // The table of numbers may be about to double.
            limits.check_memory(64 * index as u64)?;
        }
        Ok(vec![index as u64])
    }

    /// Each move, with the object that makes it.
    fn steps(
        &self,
        from: Option<&[u64]>,
        limits: &Limits,
    ) -> Result<Vec<(Option<Actor>, Move)>, Stop> {
        limits.check_time()?;
        let (mut moves, mut verdict) = (0_usize, Ok(()));
        let from = from.map(|it| self.unpack(it));
        let steps = self.system.steps_while(from.as_deref(), &mut || {
            moves += 1;
            if moves.is_multiple_of(1024) {
                verdict = limits.check_time().and_then(|()| limits.check_memory(0));
            }
            verdict.is_ok()
        });
        let steps = verdict.map(|()| steps.unwrap_or_default())?;
        let convert = |step: Step| {
            let goals = goals_of_step(&self.system, self.conditions, &step);
            let actor = Actor::of(self.system.model(), &step.label.cause);
            let (timing, is_instant) = timing_of(from.as_deref(), &step);
            let outcome = match step.outcome {
                Ok(state) => Ok(self.pack(state, limits)?),
                Err(stop) => Err(stop.violation),
            };
            let (label, exchanges) = (step.label, step.story.exchanges);
            Ok((actor, Move { label, outcome, goals, exchanges, timing, is_instant }))
        };
        steps.into_iter().map(convert).collect()
    }
}

/// Its violation, or its facts and the conditions on steps that are true or fail after it.
pub fn goals_of_step(system: &System, conditions: &[Condition], step: &Step) -> Vec<Goal> {
    match &step.outcome {
        Ok(state) => {
            let facts = step.facts.iter().map(|&fact| Goal::Fact(fact));
            facts.chain(answers(system, conditions, state, Some(&step.story))).collect()
        }
        Err(stop) => vec![Goal::Violation(stop.violation)],
    }
}

/// The conditions on states that are true or fail, and the blocked states if there is no step.
pub fn goals_of_state(
    system: &System,
    conditions: &[Condition],
    state: &SystemState,
    has_step: bool,
) -> Vec<Goal> {
    let mut goals = answers(system, conditions, state, None);
    for object in system.model().objects.ids().filter(|_| !has_step) {
        goals.extend(blocked(system, state, object).into_iter().map(Goal::Blocked));
    }
    goals
}

fn blocked(system: &System, state: &SystemState, object: ObjectId) -> Vec<VertexId> {
    match state.is_suspended(object) {
        true => vec![waiting::suspended_in(system.model(), &state.snapshot(), object)],
        false => system.blocked_states(state, object),
    }
}

/// Of the conditions on steps if there is a `last` one, else of those on states.
fn answers(
    system: &System,
    conditions: &[Condition],
    state: &SystemState,
    last: Option<&Story>,
) -> Vec<Goal> {
    let asked = conditions.iter().enumerate().filter(|(_, it)| it.on_step == last.is_some());
    let answer = |(index, condition): (usize, &Condition)| {
        let results = system.evaluate(&condition.expression, state, last);
        match results.iter().find_map(|result| result.err()) {
            Some(failure) => Some(Goal::FailedCondition(index, Violation::Range(failure.span))),
            None => results.contains(&Ok(1)).then_some(Goal::Condition(index)),
        }
    };
    asked.filter_map(answer).collect()
}

impl Backend for Reference<'_> {
    fn space<'a>(&'a self, goals: &'a Goals<'a>, grouping: Grouping) -> Space<'a> {
        let mut actors = vec![None];
        if grouping == Grouping::ByRule {
            actors.extend(Actor::all(self.system.model()).map(Some));
        }
        Space { states: Box::new(ReferenceSpace::new(self, goals, actors.clone(), None)), actors }
    }

    fn lettered<'a>(&'a self, conditions: &'a [usize]) -> Lettered<'a> {
        let actors: Vec<_> = Actor::all(self.system.model()).map(Some).chain([None]).collect();
        let states =
            ReferenceSpace::new(self, Goals::none(), actors.clone(), Some(conditions.to_vec()));
        let letter_words = states.shape.words - 1;
        Lettered {
            states: Box::new(states),
            letter_words,
            is_by_state: false,
            actors,
            instant_expiries: 0..0,
            progress: None,
        }
    }

    fn timed<'a>(&'a self, telling: Telling<'a>) -> Box<dyn TimedSystem + 'a> {
        Box::new(timed::ReferenceSystem::new(self, telling))
    }

    fn transcripts(&self) -> &Transcripts {
        &self.transcripts
    }

    fn stepper(&self) -> Box<dyn Stepper + '_> {
        Box::new(self)
    }
}

impl Stepper for &Reference<'_> {
    fn moves(&mut self, from: Option<&[u64]>, limits: &Limits) -> Result<Vec<Move>, Stop> {
        Ok(self.steps(from, limits)?.into_iter().map(|(_, each)| each).collect())
    }

    fn conditions(&mut self, state: &[u64]) -> Vec<Goal> {
        answers(&self.system, self.conditions, &self.unpack(state), None)
    }

    fn blocked(&self, state: &[u64], object: ObjectId) -> Vec<VertexId> {
        blocked(&self.system, &self.unpack(state), object)
    }

    fn snapshot(&self, state: &[u64]) -> Snapshot {
        self.unpack(state).snapshot()
    }
}

/// The first group has the goals of states, and the steps of actors that have no group.
struct ReferenceSpace<'a> {
    reference: &'a Reference<'a>,
    goals: &'a Goals<'a>,
    shape: Shape,
    actors: Vec<Option<Actor>>,
    /// In a lettered space, the conditions of its letters.
    letter: Option<Vec<usize>>,
}

impl<'a> ReferenceSpace<'a> {
    fn new(
        reference: &'a Reference<'a>,
        goals: &'a Goals<'a>,
        actors: Vec<Option<Actor>>,
        letter: Option<Vec<usize>>,
    ) -> Self {
        let words = |it: &Vec<_>| Letter::words(it.len()) + reference.transcripts.words();
        let mut shape = Shape::opaque(1 + letter.as_ref().map_or(0, words), 1);
        shape.groups = vec![shape.groups[0].clone(); actors.len()];
        Self { reference, goals, shape, actors, letter }
    }

    fn add(&self, source: u32, step: Move, into: &mut Successors) {
        match &step.outcome {
            Ok(state) => into.push(source, &self.with_letter(state, &step.goals, &step.exchanges)),
            Err(_) => into.fail(source),
        }
        self.raise(source, step.goals, into);
    }

    /// The state as a step with these `goals` and `exchanges` leaves it.
    fn with_letter(&self, state: &[u64], goals: &[Goal], exchanges: &[Exchange]) -> Vec<u64> {
        let mut lettered = vec![state[0]];
        if let Some(conditions) = &self.letter {
            let mut stepper = self.reference;
            lettered.extend(Letter::of_goals(
                conditions,
                &[goals, &stepper.conditions(state)].concat(),
            ));
            lettered.extend(self.reference.transcripts.word(exchanges));
        }
        lettered
    }

    fn stay(&self, from: &States, into: &mut Successors) {
        let Reference { system, conditions, .. } = self.reference;
        for (source, state) in (0..).zip(from.iter()) {
            let nothing = Some(&Story::default());
            let goals = answers(system, conditions, &self.reference.unpack(state), nothing);
            into.push(source, &self.with_letter(state, &goals, &[]));
        }
    }

    fn raise(&self, source: u32, goals: Vec<Goal>, into: &mut Successors) {
        let ids = goals.into_iter().filter_map(|goal| self.goals.id(goal));
        ids.for_each(|id| into.raise(source, id));
    }

    /// What each group does at the states of `from`.
    fn expand_all(&self, from: &States, limits: &Limits) -> Result<Vec<Successors>, Stop> {
        let Reference { system, conditions, .. } = self.reference;
        let mut groups = vec![Successors::new(self.shape.words); self.actors.len()];
        for (source, state) in (0..).zip(from.iter()) {
            let steps = self.reference.steps(Some(state), limits)?;
            let state = self.reference.unpack(state);
            let goals = goals_of_state(system, conditions, &state, !steps.is_empty());
            self.raise(source, goals, &mut groups[0]);
            for (actor, step) in steps {
                let group = self.actors.iter().position(|each| *each == actor);
                self.add(source, step, &mut groups[group.unwrap_or(0)]);
            }
        }
        Ok(groups)
    }
}

impl NextState for ReferenceSpace<'_> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn initial(&self, limits: &Limits, into: &mut Successors) -> Result<(), Stop> {
        self.reference
            .steps(None, limits)?
            .into_iter()
            .for_each(|(_, step)| self.add(0, step, into));
        Ok(())
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn Worker + 'a> {
        Box::new(ReferenceWorker { space: self, limits, batch: States::new(1), groups: Vec::new() })
    }

    fn compare(&self, left: &[u64], right: &[u64]) -> Ordering {
        self.reference.unpack(left).cmp(&self.reference.unpack(right))
    }
}

/// The semantics makes the steps of all groups at once, so those of the last batch are kept.
struct ReferenceWorker<'a> {
    space: &'a ReferenceSpace<'a>,
    limits: Limits<'a>,
    batch: States,
    groups: Vec<Successors>,
}

impl Worker for ReferenceWorker<'_> {
    fn expand(
        &mut self,
        group: GroupId,
        from: &States,
        _: &GoalSet,
        into: &mut Successors,
    ) -> Result<(), Stop> {
        if self.space.letter.is_some() && self.space.actors[group.0 as usize].is_none() {
            self.space.stay(from, into);
            return Ok(());
        }
        if self.groups.is_empty() || self.batch != *from {
            self.groups = self.space.expand_all(from, &self.limits)?;
            self.batch.clone_from(from);
        }
        into.append(&self.groups[group.0 as usize]);
        Ok(())
    }
}
