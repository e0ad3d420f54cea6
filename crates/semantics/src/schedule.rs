//! Every schedule of the steps with one cause, as a graph of intermediate states.
//!
//! Equal intermediate states are one node, so the graph grows with the states and not with the
//! orders that lead to them. The search is depth first, and a move back onto its stack is a livelock.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use veristate_model::checked::{ObjectId, VertexId};
use veristate_model::run::{Action, Cause, Exchange, Label, Violation};

use crate::branch::{Act, Move};
use crate::chooser::{Chooser, each_way};
use crate::dispatch::Response;
use crate::execution::{Execution, Halt, Journal, Note, Progress, Turn};
use crate::outcome::{Edge, Graph, Mover, Node, NodeId, Outcome};
use crate::replay::Guide;
use crate::{Stop, Story, System, SystemState};

/// Finds the schedules from `state`: all of them, or those that keep to `label`. It asks `go_on` before
/// each move, and gives up if told to.
pub(crate) fn explore(
    system: &System,
    state: &SystemState,
    cause: &Cause,
    label: Option<&Label>,
    go_on: &mut dyn FnMut() -> bool,
) -> Option<Graph> {
    let graph = search(Scheduler { system, cause, label, picks_early: true }, state, go_on)?;
    // A pick made early can hide the very intermediate state that a livelock comes round to.
    if label.is_some() && !graph.has_end() {
        return search(Scheduler { system, cause, label, picks_early: false }, state, go_on);
    }
    Some(graph)
}

fn search(
    scheduler: Scheduler<'_>,
    state: &SystemState,
    go_on: &mut dyn FnMut() -> bool,
) -> Option<Graph> {
    let mut search = Search {
        scheduler,
        graph: Graph::default(),
        known: FxHashMap::default(),
        ends: FxHashMap::default(),
        open: FxHashMap::default(),
    };
    search.run(state, go_on).then_some(search.graph)
}

/// What is asked about the way to a point, so that ways which differ in it are not merged.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Past {
    /// The positions, in the system's list, of the watched occurrences that have happened.
    observed: BTreeSet<usize>,
    log: Vec<String>,
    exchanges: Vec<Exchange>,
    /// In a replay, how many actions of the label have been taken.
    followed: usize,
}

/// One move, made in one way.
struct Attempt {
    mover: Mover,
    notes: Vec<Note>,
    followed: usize,
    reached: Reached,
}

enum Reached {
    Between(Progress),
    End(Outcome),
}

/// A node whose moves are being followed.
struct Visit {
    node: NodeId,
    /// `None` before the step opens.
    progress: Option<Rc<Progress>>,
    past: Past,
    attempts: std::vec::IntoIter<Attempt>,
}

struct Search<'a> {
    scheduler: Scheduler<'a>,
    graph: Graph,
    known: FxHashMap<(Rc<Progress>, Past), NodeId>,
    ends: FxHashMap<(Outcome, Past), NodeId>,
    /// The intermediate states on the stack, each with its first node there.
    open: FxHashMap<Rc<Progress>, NodeId>,
}

impl Search<'_> {
    /// Whether it came to the end.
    fn run(&mut self, state: &SystemState, go_on: &mut dyn FnMut() -> bool) -> bool {
        let attempts = self.scheduler.openings(state).into_iter();
        let node = self.graph.add_node(Node::Opening);
        let mut stack = vec![Visit { node, progress: None, past: Past::default(), attempts }];
        while let Some(visit) = stack.last_mut() {
            if let Some(attempt) = visit.attempts.next() {
                if !go_on() {
                    return false;
                }
                let deeper = self.follow(visit, attempt);
                stack.extend(deeper);
            } else if let Some(Visit { node, progress: Some(progress), .. }) = stack.pop()
                && self.open.get(&progress) == Some(&node)
            {
                self.open.remove(&progress);
            }
        }
        true
    }

    /// Adds a move to the graph, and gives the visit of its target if that is new.
    fn follow(&mut self, visit: &Visit, attempt: Attempt) -> Option<Visit> {
        let past = self.scheduler.past_after(&visit.past, &attempt);
        let edge = Edge { from: visit.node, mover: attempt.mover, notes: attempt.notes };
        let progress = match attempt.reached {
            Reached::Between(progress) => Rc::new(progress),
            Reached::End(outcome) => {
                self.end(edge, outcome, past);
                return None;
            }
        };
        let mut key = (progress, past);
        if self.open.contains_key(&key.0) {
            let livelock = Violation::Livelock(key.0.object);
            self.end(edge.clone(), Err(stop(livelock.into(), &key.0)), key.1.clone());
            // Round after round would make ever longer logs, so a round adds none.
            (key.1.log, key.1.exchanges) = self.told_at(&key.0);
        }
        if let Some(&node) = self.known.get(&key) {
            self.graph.add_edge(edge, node);
            return None;
        }
        let node = self.graph.add_node(Node::Between(key.0.object));
        self.graph.add_edge(edge, node);
        self.known.insert(key.clone(), node);
        let (progress, past) = key;
        self.open.entry(progress.clone()).or_insert(node);
        let attempts = self.scheduler.attempts(&progress, past.followed).into_iter();
        Some(Visit { node, progress: Some(progress), past, attempts })
    }

    /// The log and the exchanges with which an intermediate state on the stack was first reached.
    fn told_at(&self, progress: &Progress) -> (Vec<String>, Vec<Exchange>) {
        let story = Story::tell(None, self.graph.notes_to(self.open[progress]).into_iter());
        (if self.scheduler.system.logs { story.log } else { Vec::new() }, story.exchanges)
    }

    fn end(&mut self, edge: Edge, outcome: Outcome, past: Past) {
        if self.scheduler.guide(past.followed).is_none_or(|guide| guide.is_exhausted()) {
            let node = (self.ends.entry((outcome, past)))
                .or_insert_with_key(|(outcome, _)| self.graph.add_node(Node::End(outcome.clone())));
            self.graph.add_edge(edge, *node);
        }
    }
}

fn stop(Halt { violation, fault }: Halt, at: &Progress) -> Stop {
    Stop { violation, fault, snapshot: at.system.snapshot() }
}

/// Makes the moves that are possible at one point of a step.
struct Scheduler<'a> {
    system: &'a System<'a>,
    cause: &'a Cause,
    label: Option<&'a Label>,
    /// In a replay, a pick that the label bears out is made at once.
    picks_early: bool,
}

impl<'a> Scheduler<'a> {
    fn openings(&self, state: &SystemState) -> Vec<Attempt> {
        let model = self.system.model;
        let Some(object) = self.cause.actor(model).or(model.objects.ids().next()) else {
            let reached = Reached::End(Ok(state.clone()));
            return vec![Attempt {
                mover: Mover::Opening,
                notes: Vec::new(),
                followed: 0,
                reached,
            }];
        };
        if !self.system.is_time_for(self.cause, state) {
            return Vec::new();
        }
        let (turn, unknowns) = (Turn::default(), self.system.assumed.clone());
        let progress = Progress { system: state.with_timers_traced(), object, turn, unknowns };
        let ways = each_way(|chooser| {
            let mut execution = self.execution(&progress, 0, chooser);
            match execution.open(self.cause) {
                Err(halt) => vec![self.conclude(execution, Mover::Opening, Err(halt))],
                Ok(responses) => Vec::from_iter(responses.into_iter().map(|response| {
                    let mut execution = execution.clone();
                    let result = execution.respond(response);
                    self.conclude(execution, Mover::Opening, result)
                })),
            }
        });
        ways.into_iter().flatten().flatten().collect()
    }

    fn attempts(&self, progress: &Progress, followed: usize) -> Vec<Attempt> {
        let (moves, activities) = self.ready(progress, followed);
        let mut attempts = Vec::new();
        for (position, it) in moves.into_iter().enumerate() {
            let mover = Mover::Branch(position);
            let mut made = self.attempt(progress, followed, mover, |run| run.perform(it));
            if let (Act::Pick(_), Some(guide), true) =
                (it.act, self.guide(followed), self.picks_early)
            {
                let borne_out = |it: &Attempt| guide.bears_out(self.system.model, &it.notes);
                if made.iter().any(borne_out) {
                    made.retain(borne_out);
                    return made;
                }
            }
            attempts.append(&mut made);
        }
        for state in activities {
            let run = |execution: &mut Execution| execution.run_activity(state);
            attempts.extend(self.attempt(progress, followed, Mover::Activity, run));
        }
        attempts
    }

    /// The branches that may act, and the states whose do-activities may run first.
    fn ready(&self, progress: &Progress, followed: usize) -> (Vec<Move>, Vec<VertexId>) {
        let chooser = Chooser::default();
        let execution = self.execution(progress, followed, &chooser);
        let (mut moves, mut activities) = (execution.moves(), execution.ready_activities());
        let expects = |action| execution.journal.expects(action);
        moves.retain(|it| it.act.action().is_none_or(expects));
        let ordered = self.system.model.options.ordered_regions;
        activities.retain(|&state| !ordered && expects(Action::Activity(state)));
        (moves, activities)
    }

    fn attempt(
        &self,
        progress: &Progress,
        followed: usize,
        mover: Mover,
        action: impl Fn(&mut Execution) -> Result<(), Halt>,
    ) -> Vec<Attempt> {
        let ways = each_way(|chooser| {
            let mut execution = self.execution(progress, followed, chooser);
            let result = execution.then_settle(&action);
            self.conclude(execution, mover, result)
        });
        ways.into_iter().flatten().collect()
    }

    /// Sees where a move has led. `None` if it has strayed from the label.
    fn conclude(
        &self,
        mut execution: Execution,
        mover: Mover,
        result: Result<(), Halt>,
    ) -> Option<Attempt> {
        let over = result.and_then(|()| self.is_over(&mut execution));
        let Execution { progress, journal: Journal { guide, notes, .. }, .. } = execution;
        if guide.is_some_and(|guide| guide.strayed) {
            return None;
        }
        let reached = match over {
            Err(halt) => Reached::End(Err(stop(halt, &progress))),
            Ok(true) => Reached::End(Ok(progress.system)),
            Ok(false) => Reached::Between(progress),
        };
        Some(Attempt { mover, notes, followed: guide.map_or(0, |it| it.followed), reached })
    }

    /// Whether the step has ended. At the start, the next object's turn follows each but the last.
    fn is_over(&self, execution: &mut Execution) -> Result<bool, Halt> {
        if !execution.end_turn() {
            return Ok(false);
        }
        for (&unknown, &way) in &execution.progress.unknowns.0 {
            execution.journal.note(Note::Decided(unknown, way != 0));
        }
        let next = execution.progress.object.0 + 1;
        if *self.cause != Cause::Start || next as usize == self.system.model.objects.len() {
            return Ok(true);
        }
        execution.progress.object = ObjectId(next);
        execution.progress.unknowns = self.system.assumed.clone();
        execution.respond(Response::Start).map(|()| false)
    }

    fn past_after(&self, past: &Past, attempt: &Attempt) -> Past {
        let mut past = Past { followed: attempt.followed, ..past.clone() };
        let System { model, watched, logs, .. } = self.system;
        if *logs || !watched.is_empty() || !model.overheard.is_empty() {
            let story = Story::tell(self.cause.actor(model), attempt.notes.iter());
            past.observed.extend((0..watched.len()).filter(|&it| story.includes(&watched[it])));
            past.log.extend(story.log.into_iter().filter(|_| *logs));
            past.exchanges.extend(story.exchanges);
        }
        past
    }

    fn execution<'c>(&self, at: &Progress, followed: usize, chooser: &'c Chooser) -> Execution<'c>
    where
        'a: 'c,
    {
        let journal = Journal { chooser, guide: self.guide(followed), notes: Vec::new() };
        Execution { model: self.system.model, progress: at.clone(), journal }
    }

    fn guide(&self, followed: usize) -> Option<Guide<'a>> {
        self.label.map(|label| Guide::new(label, followed))
    }
}
