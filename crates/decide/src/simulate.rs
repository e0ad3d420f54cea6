//! Runs a model unattended: each event is sent once the system has come to rest.
//!
//! The chosen engine makes the steps, and the reference semantics follows each to tell its story.
//! Runs are walked depth first, and two that have come to the same state with the same log are one.

use std::collections::{BTreeMap, HashMap, HashSet};

use veristate_model::checked::{CheckedModel, ObjectId};
use veristate_model::run::{Cause, Message, Snapshot};
use veristate_search::Limits;

use crate::engine::{self, Move, Stepper};
use crate::replay::Replay;
use crate::{Engine, Error, Trace, TraceStep, tester};

/// How many states a simulation passes at most, each counted once for each log that leads to it.
const MOST_STATES: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub engine: Engine,
    pub events: Vec<(ObjectId, Message)>,
    /// Follow every run, and not only the first.
    pub all: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simulation {
    /// Each distinct one once, sorted.
    pub endings: Vec<Ending>,
    /// Set if runs were left out, because they pass more than this many states.
    pub cut_short: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub end: End,
    pub snapshot: Snapshot,
    pub log: Vec<String>,
    /// One run that ends so. Putting an event of the script in its pool is no step of it.
    pub trace: Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    /// All events were sent, and no object has a step.
    Rest,
    /// The last step of the trace is a violation.
    Broken,
    /// The pool of this event of the script was full.
    PoolFull(usize),
    /// The run goes round the trace's loop, and never comes to rest.
    Restless,
}

/// A single run ends at rest or in a violation if any run does. Of the runs that never come to
/// rest, one is given.
pub fn simulate(model: &CheckedModel, script: &Script) -> Result<Simulation, Error> {
    let tested = tester::with_testers(model, &script.events);
    let backend = engine::prepare(&tested, &[], script.engine, script.all)?;
    let mut walk = Walk {
        model,
        stepper: backend.stepper(),
        replay: Replay::new(crate::reference(&tested)?),
        stack: Vec::new(),
        depths: HashMap::new(),
        logs: HashMap::new(),
        visited: HashSet::new(),
        endings: BTreeMap::new(),
        restless: None,
    };
    let is_complete = walk.run(script.all)?;
    let restless = walk.restless.filter(|_| script.all || walk.endings.is_empty());
    let endings = walk.endings.into_values().chain(restless).collect();
    Ok(Simulation { endings, cut_short: (!is_complete).then_some(MOST_STATES) })
}

/// A log, as a node in the trie of all logs. 0 is the empty one.
type LogId = usize;

struct Walk<'a> {
    /// Without the testers.
    model: &'a CheckedModel,
    stepper: Box<dyn Stepper + 'a>,
    replay: Replay<'a>,
    stack: Vec<Frame>,
    /// For each state on the stack, how many steps lead to it.
    depths: HashMap<Vec<u64>, usize>,
    logs: HashMap<(LogId, String), LogId>,
    visited: HashSet<(Vec<u64>, LogId)>,
    /// By all that tells one outcome from another; pools do not.
    endings: BTreeMap<(End, Snapshot, Vec<String>), Ending>,
    restless: Option<Ending>,
}

/// A state of the run being followed; the first frame has none, and stands before the start.
struct Frame {
    state: Option<Vec<u64>>,
    log: LogId,
    untried: std::vec::IntoIter<Move>,
}

impl Walk<'_> {
    /// False if runs were left out.
    fn run(&mut self, all: bool) -> Result<bool, Error> {
        let untried = self.moves(None)?.into_iter();
        self.stack.push(Frame { state: None, log: 0, untried });
        while let Some(frame) = self.stack.last_mut().filter(|_| all || self.endings.is_empty()) {
            if self.visited.len() > MOST_STATES {
                return Ok(false);
            }
            let (log, next) = (frame.log, frame.untried.next());
            if let Some(step) = next {
                self.take(step, log)?;
            } else if let Some(state) = self.stack.pop().and_then(|frame| frame.state) {
                self.depths.remove(&state);
                self.replay.pop();
            }
        }
        Ok(true)
    }

    /// The steps of the model's objects, or at rest the step of the first tester that has one.
    fn moves(&mut self, from: Option<&[u64]>) -> Result<Vec<Move>, Error> {
        let moves = self.stepper.moves(from, &Limits::default());
        let moves = moves.map_err(|stop| Error::Internal(format!("{stop:?} without a limit")))?;
        let (scripted, own): (Vec<_>, Vec<_>) =
            moves.into_iter().partition(|step| self.tester(&step.label.cause).is_some());
        let first = scripted.into_iter().min_by_key(|step| self.tester(&step.label.cause));
        Ok(if own.is_empty() { first.into_iter().collect() } else { own })
    }

    /// The position of the event whose tester takes such a step.
    fn tester(&self, cause: &Cause) -> Option<usize> {
        let (Cause::Completion(object) | Cause::Return(object)) = cause else { return None };
        (object.0 as usize).checked_sub(self.model.objects.len())
    }

    fn take(&mut self, step: Move, mut log: LogId) -> Result<(), Error> {
        let end = step.outcome.as_ref().map(|state| self.stepper.snapshot(state));
        self.replay.push(&step.label, end.as_ref().map_err(|&&violation| violation))?;
        for line in self.replay.last_steps().take(1).flat_map(|step| &step.story.log) {
            let fresh = self.logs.len() + 1;
            log = *self.logs.entry((log, line.clone())).or_insert(fresh);
        }
        match step.outcome {
            Err(_) => {
                self.record(self.tester(&step.label.cause).map_or(End::Broken, End::PoolFull))
            }
            Ok(state) if let Some(&depth) = self.depths.get(&state) => {
                if self.restless.is_none() {
                    self.restless = Some(self.ending(End::Restless, Some(depth)));
                }
            }
            Ok(state) if self.visited.insert((state.clone(), log)) => {
                let untried = self.moves(Some(&state))?.into_iter();
                if untried.len() == 0 {
                    self.record(End::Rest);
                }
                self.depths.insert(state.clone(), self.stack.len() - 1);
                self.stack.push(Frame { state: Some(state), log, untried });
                return Ok(());
            }
            Ok(_) => {}
        }
        self.replay.pop();
        Ok(())
    }

    fn record(&mut self, end: End) {
        let ending = self.ending(end, None);
        let shown = Snapshot { pools: Default::default(), ..ending.snapshot.clone() };
        self.endings.entry((end, shown, ending.log.clone())).or_insert(ending);
    }

    /// The run being followed, without the testers. `loop_start` counts their steps too.
    fn ending(&self, end: End, loop_start: Option<usize>) -> Ending {
        let mut trace = self.replay.trace(0);
        let mut snapshot = trace.last().after.clone();
        tester::hide_in_snapshot(self.model, &mut snapshot);
        let is_own = |step: &TraceStep| self.tester(&step.label.cause).is_none();
        trace.loop_start =
            loop_start.map(|at| trace.steps[..at].iter().filter(|it| is_own(it)).count());
        trace.steps.retain(is_own);
        let mut log = Vec::new();
        for step in std::iter::once(&mut trace.start).chain(&mut trace.steps) {
            tester::hide_in_step(self.model, step);
            log.extend_from_slice(&step.story.log);
        }
        Ending { end, snapshot, log, trace }
    }
}
