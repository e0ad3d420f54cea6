//! Turns a walk through the graph of a lettered space into a run that the reference semantics has
//! taken, with the same letters, and whose loop it finds closed and fair.

use veristate_model::run::Exchange;
use veristate_search::{Edge, Graph, Walk};
use veristate_semantics::{Step, SystemState};

use crate::engine::{Actor, Goal, Letter, Lettered, Move, goals_of_state, goals_of_step};
use crate::replay::Replay;
use crate::trace::{Halt, Tracer};
use crate::{Context, Error, Trace, fairness};

pub(crate) struct Retracer<'a> {
    context: &'a Context<'a>,
    space: &'a Lettered<'a>,
    /// Those of its letters.
    conditions: &'a [usize],
    pub tracer: Tracer<'a>,
}

impl<'a> Retracer<'a> {
    pub fn new(context: &'a Context<'a>, space: &'a Lettered, conditions: &'a [usize]) -> Self {
        Self { context, space, conditions, tracer: Tracer::new(context, context.limits) }
    }

    pub fn trace(&mut self, graph: &Graph, walk: &Walk) -> Result<Trace, Halt> {
        // A loop is shown from a real step, if it has one.
        let (mut stem, mut cycle) = (walk.stem.clone(), walk.cycle.clone());
        match cycle.iter().position(|&edge| !graph.is_stay(edge)) {
            Some(stays) => {
                stem.extend(&cycle[..stays]);
                cycle.rotate_left(stays);
            }
            None => cycle.clear(),
        }
        let (mut edges, mut pauses) = (Vec::new(), Vec::new());
        for &edge in stem.iter().chain(&cycle) {
            if graph.is_stay(edge) { pauses.push(edges.len() - 1) } else { edges.push(edge) }
        }
        let replay = self.replay(graph, &edges)?;
        if walk.cycle.is_empty() {
            return Ok(Trace { pauses, ..replay.trace(0) });
        }
        let start = stem.iter().filter(|&&edge| !graph.is_stay(edge)).count() - 1;
        Ok(Trace { pauses, ..self.closed(&replay, start)? })
    }

    fn replay(&mut self, graph: &Graph, edges: &[Edge]) -> Result<Replay<'a>, Halt> {
        let Context { model, system, conditions: all, backend, .. } = self.context;
        let (space, conditions) = (self.space, self.conditions);
        let letter_of = |goals: &[Goal], exchanges: &[Exchange]| {
            let mut letter = Letter::of_goals(conditions, goals);
            letter.extend(backend.transcripts().word(exchanges));
            letter
        };
        let states = graph.states_at(edges.iter().filter_map(|edge| edge.target()));
        let mut replay = Replay::new(system.clone());
        let mut from = None;
        for (&edge, state) in edges.iter().zip(states.iter()) {
            let letter = &graph.label(edge).letter;
            let of_state = self.tracer.stepper.conditions(state);
            self.tracer.take(&mut replay, from, |step: &Move| {
                step.outcome.as_deref() == Ok(state)
                    && Actor::of(model, &step.label.cause) == space.actor(graph, edge)
                    && letter_of(&[&*step.goals, &*of_state].concat(), &step.exchanges) == *letter
            })?;
            replay.confirm(|step| {
                let mut goals = goals_of_step(system, all, step);
                goals.extend(goals_of_state(system, all, end(step), true));
                letter_of(&goals, &step.story.exchanges) == *letter
            })?;
            from = Some(state);
        }
        Ok(replay)
    }

    /// The run whose steps from the index `start` on come round to the state before them.
    fn closed(&self, replay: &Replay, start: usize) -> Result<Trace, Error> {
        let runs = (0..replay.last_steps().count()).map(|it| (it, replay.steps(it)));
        let mut closed = runs.filter(|(_, run)| end(run[start]) == end(run[run.len() - 1]));
        let open = || Error::Internal("a loop does not come round on the semantics".to_owned());
        let (position, run) = closed.next().ok_or_else(open)?;
        let states: Vec<_> = run[start..].iter().map(|step| end(step)).collect();
        let passed_over = fairness::passed_over(&self.context.system, &states, &run[start + 1..])?;
        Ok(Trace { loop_start: Some(start), passed_over, ..replay.trace(position) })
    }
}

fn end(step: &Step) -> &SystemState {
    step.outcome.as_ref().expect("no step of a walk fails")
}
