//! Runs a model unattended: each event is sent once the system has come to rest.
//! Time passes only where the script waits.
//!
//! The chosen engine makes the steps, and the reference semantics follows each to tell its story.
//! Runs are walked depth first, and two that have come to the same state with the same log are one.

mod clocks;

use std::collections::{BTreeMap, HashMap, HashSet};

use veristate_model::checked::{CheckedModel, ObjectId, Value, common_unit};
use veristate_model::run::{Cause, Message, Snapshot};
use veristate_search::Limits;
use veristate_semantics::{System, SystemState};

use self::clocks::Clocks;
use crate::engine::{self, Move, Stepper};
use crate::replay::Replay;
use crate::{Engine, Error, Trace, TraceStep, tester};

/// How many states a simulation passes at most, each counted once for each log that leads to it.
const MOST_STATES: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub engine: Engine,
    pub events: Vec<(ObjectId, Message)>,
    /// Each length of time that is to pass, after the number of events that come before it.
    pub waits: Vec<(usize, Value)>,
    /// Follow every run, and not only the first.
    pub all: bool,
}

impl Script {
    /// When the event at this position is sent; past the last one, when the script ends.
    fn moment(&self, position: usize) -> Value {
        self.waits.iter().filter(|wait| wait.0 <= position).map(|wait| wait.1).sum()
    }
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
    /// The state after the start and after each step of the trace, unless it is a violation.
    pub states: Vec<Option<SystemState>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    /// All events were sent, all its time has passed, and no object has a step that it must take.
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
        script,
        grain: script.waits.iter().map(|wait| wait.1).fold(model.time_unit(), common_unit).max(1),
        stepper: backend.stepper(),
        replay: Replay::new(System::new(&tested).ignoring_clocks()),
        times: Vec::new(),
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
    script: &'a Script,
    /// Timers expire only at multiples of this.
    grain: Value,
    stepper: Box<dyn Stepper + 'a>,
    replay: Replay<'a>,
    /// When each step of the replay was taken.
    times: Vec<Value>,
    stack: Vec<Frame>,
    /// For each state on the stack, how many steps lead to it.
    depths: HashMap<Point, usize>,
    logs: HashMap<(LogId, String), LogId>,
    visited: HashSet<(Point, LogId)>,
    /// By all that tells one outcome from another; pools do not.
    endings: BTreeMap<(End, Snapshot, Vec<String>), Ending>,
    restless: Option<Ending>,
}

/// A packed state, and the time.
type Point = (Vec<u64>, Clocks);

/// A point of the run being followed; the first frame has none, and stands before the start.
struct Frame {
    point: Option<Point>,
    /// A step led here, and not the passing of time.
    has_stepped: bool,
    log: LogId,
    untried: std::vec::IntoIter<Way>,
}

enum Way {
    Step(Move),
    Wait(Point),
    Stop,
}

impl Walk<'_> {
    /// False if runs were left out.
    fn run(&mut self, all: bool) -> Result<bool, Error> {
        let untried = Vec::from_iter(self.moves(None)?.into_iter().map(Way::Step)).into_iter();
        self.stack.push(Frame { point: None, has_stepped: false, log: 0, untried });
        while let Some(frame) = self.stack.last_mut().filter(|_| all || self.endings.is_empty()) {
            if self.visited.len() > MOST_STATES {
                return Ok(false);
            }
            let log = frame.log;
            match frame.untried.next() {
                Some(Way::Step(step)) => self.take(step, log)?,
                Some(Way::Wait(later)) => _ = self.enter(later, log, false)?,
                Some(Way::Stop) => self.record(End::Rest),
                None => self.leave(),
            }
        }
        Ok(true)
    }

    fn moves(&mut self, from: Option<&[u64]>) -> Result<Vec<Move>, Error> {
        let moves = self.stepper.moves(from, &Limits::default());
        moves.map_err(|stop| Error::Internal(format!("{stop:?} without a limit")))
    }

    /// The steps of the model's objects, and at rest what the script does next.
    fn ways(&mut self, (state, clocks): &Point) -> Result<Vec<Way>, Error> {
        let moves = self.moves(Some(state))?.into_iter().filter(|it| clocks.allow(&it.label.cause));
        let (scripted, mut own): (Vec<_>, Vec<_>) =
            moves.partition(|step| self.tester(&step.label.cause).is_some());
        own.sort_by_key(|step| !step.label.cause.holds_time_still());
        let rests = !clocks.are_due() && !own.iter().any(|it| it.label.cause.holds_time_still());
        let mut ways = Vec::from_iter(own.into_iter().map(Way::Step));
        let first = scripted.into_iter().min_by_key(|step| self.tester(&step.label.cause));
        let position = first.as_ref().and_then(|step| self.tester(&step.label.cause));
        let next = self.script.moment(position.unwrap_or(usize::MAX));
        ways.extend(rests.then(|| match first {
            _ if clocks.now < next => Way::Wait((state.clone(), clocks.later(next, self.grain))),
            Some(step) => Way::Step(step),
            None => Way::Stop,
        }));
        Ok(ways)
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
        let before = self.clocks();
        self.times.push(before.now);
        let is_entered = match step.outcome {
            Ok(state) => {
                let clocks =
                    before.after(self.replay.last_steps().next().expect("a step was taken"));
                self.enter((state, clocks), log, true)?
            }
            Err(_) => {
                self.record(self.tester(&step.label.cause).map_or(End::Broken, End::PoolFull));
                false
            }
        };
        if !is_entered {
            self.take_back();
        }
        Ok(())
    }

    fn clocks(&self) -> Clocks {
        let point = self.stack.last().and_then(|frame| frame.point.as_ref());
        point.map(|(_, clocks)| clocks.clone()).unwrap_or_default()
    }

    /// Goes on from the point, unless some run has been there.
    fn enter(&mut self, point: Point, log: LogId, has_stepped: bool) -> Result<bool, Error> {
        if let Some(&depth) = self.depths.get(&point) {
            if self.restless.is_none() {
                self.restless = Some(self.ending(End::Restless, Some(depth)));
            }
            return Ok(false);
        }
        let is_new = self.visited.insert((point.clone(), log));
        if is_new {
            let untried = self.ways(&point)?.into_iter();
            self.depths.insert(point.clone(), self.times.len() - 1);
            self.stack.push(Frame { point: Some(point), has_stepped, log, untried });
        }
        Ok(is_new)
    }

    fn leave(&mut self) {
        if let Some(Frame { point: Some(point), has_stepped, .. }) = self.stack.pop() {
            self.depths.remove(&point);
            if has_stepped {
                self.take_back();
            }
        }
    }

    fn take_back(&mut self) {
        self.replay.pop();
        self.times.pop();
    }

    fn record(&mut self, end: End) {
        let ending = self.ending(end, None);
        let shown = Snapshot { pools: Default::default(), ..ending.snapshot.clone() };
        self.endings.entry((end, shown, ending.log.clone())).or_insert(ending);
    }

    /// The run being followed, without the testers. `loop_start` counts their steps too.
    fn ending(&self, end: End, loop_start: Option<usize>) -> Ending {
        let mut trace = self.replay.trace(0);
        for (step, &time) in trace.steps.iter_mut().zip(&self.times[1..]) {
            step.time = time;
        }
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
        trace.until = Some(self.clocks().now).filter(|&now| now > trace.last().time);
        let own =
            self.replay.steps(0).into_iter().filter(|it| self.tester(&it.label.cause).is_none());
        let states = own.map(|step| step.outcome.clone().ok()).collect();
        Ending { end, snapshot, log, trace, states }
    }
}
