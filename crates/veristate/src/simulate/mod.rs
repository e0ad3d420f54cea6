//! Runs a model: by hand, by a script, or along a saved trace.

mod outcome;
mod replay;
mod saved;
mod session;
mod time;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use outcome::{End, Outcome, Simulation};
pub use session::Session;
use veristate_decide::{self as decide, Ending, TraceStep};
use veristate_model::checked::{CheckedModel, Expr, ObjectId, Type};
use veristate_model::run::{Message, Snapshot};
use veristate_read::files::DiskFiles;
use veristate_semantics::{self as semantics, Story, System, SystemState};

use crate::guard::guarded;
use crate::load::{Input, Machine, undecidable};
use crate::narrate::Narrator;
use crate::{Engine, Options, Report, Script, Step, Trace, Value};

/// One model, ready to run.
pub struct Simulator {
    input: Arc<Input>,
    /// Which of the input's diagrams it is.
    diagram: usize,
    model: CheckedModel,
    script: Script,
    watches: Vec<(Expr, Type)>,
    deliveries: Vec<(ObjectId, Message)>,
    waits: Vec<(usize, i64)>,
    engine: Engine,
}

/// A step of a run, and when it was taken.
#[derive(Clone)]
struct Timed {
    step: semantics::Step,
    time: i64,
}

impl Simulator {
    /// Reads the one state machine of a file, or the one that [`Options::diagram`] picks.
    ///
    /// # Errors
    /// If the file or the script cannot be understood, or the model is ill-formed.
    pub fn open(
        path: impl AsRef<Path>,
        options: &Options,
        script: &Script,
    ) -> Result<Self, Box<Report>> {
        let path = path.as_ref();
        guarded(&path.display().to_string(), || {
            Self::new(Input::load_named(path, &DiskFiles, options, script)?, options, script)
        })?
    }

    fn new(input: Input, options: &Options, script: &Script) -> Result<Self, Box<Report>> {
        let Machine { diagram, model, watches, deliveries } = input.machine()?;
        let waits = script.wait.iter().map(|(sent, text)| Ok((*sent, time::length(&model, text)?)));
        let waits = waits.collect::<Result<_, _>>().map_err(|remark| input.invalid([remark]))?;
        let (script, engine) = (script.clone(), options.engine);
        Ok(Self {
            script,
            watches,
            deliveries,
            waits,
            engine,
            ..Self::of(Arc::new(input), diagram, model)
        })
    }

    /// With no script.
    pub(crate) fn of(input: Arc<Input>, diagram: usize, model: CheckedModel) -> Self {
        let (script, watches, deliveries, waits, engine) = Default::default();
        Self { input, diagram, model, script, watches, deliveries, waits, engine }
    }

    /// Runs the script. The model's own environment stays silent.
    ///
    /// # Errors
    /// If the engine that the options ask for is not built in.
    pub fn run(&self) -> Result<Simulation, Box<Report>> {
        guarded(&self.input.file, || {
            let script = decide::Script {
                engine: self.engine.for_decide(),
                events: self.deliveries.clone(),
                waits: self.waits.clone(),
                all: self.script.all,
            };
            let simulation = decide::simulate(&self.model, &script)
                .map_err(|error| self.input.invalid(undecidable(error, &self.input.places)))?;
            let outcomes = simulation.endings.iter().map(|ending| self.outcome(ending)).collect();
            Ok(Simulation::new(outcomes, simulation.cut_short.is_none()))
        })?
    }

    /// Starts to step through the model by hand, with its environment.
    pub fn session(&self) -> Session<'_> {
        Session::new(self)
    }

    fn narrator(&self) -> Narrator<'_> {
        Narrator::new(&self.model, &self.input.places, &self.input.diagrams[self.diagram].invented)
    }

    fn system(&self) -> System<'_> {
        let system = System::new(&self.model);
        self.watches.iter().fold(system.with_logs(), |system, (watch, _)| system.watching(watch))
    }

    fn outcome(&self, ending: &Ending) -> Outcome {
        let (end, message) = match ending.end {
            decide::End::Rest => (End::Rest, None),
            decide::End::Broken => {
                (End::Violation, Some("the last step is a violation".to_owned()))
            }
            decide::End::PoolFull(event) => {
                (End::Violation, Some(format!("`{}` finds its pool full", self.script.send[event])))
            }
            decide::End::Restless => {
                (End::Restless, Some("the run never comes to rest".to_owned()))
            }
        };
        let mut trace = self.narrator().trace(&ending.trace);
        let steps = std::iter::once(&ending.trace.start).chain(&ending.trace.steps);
        let told = std::iter::once(&mut trace.start).chain(&mut trace.steps);
        for ((told, step), state) in told.zip(steps).zip(&ending.states) {
            told.watched = self.watched(state.as_ref(), &step.story);
        }
        let now = ending.trace.until.unwrap_or(ending.trace.last().time);
        let told = !self.script.all || end != End::Rest || !self.watches.is_empty();
        Outcome {
            end,
            message,
            trace: told.then_some(trace),
            ..Outcome::at(&ending.snapshot, now, ending.log.clone(), &self.narrator())
        }
    }

    /// `steps` begins with the start. After the last, time has passed until `now`.
    fn trace(&self, steps: &[Timed], now: i64) -> Trace {
        let narrator = self.narrator();
        let mut run = steps.iter().map(|it| TraceStep { time: it.time, ..(&it.step).into() });
        let mut trace = narrator.trace(&decide::Trace {
            start: run.next().expect("a run has a start"),
            steps: run.collect(),
            loop_start: None,
            pauses: Vec::new(),
            passed_over: Vec::new(),
            shortest: false,
            until: steps.last().is_some_and(|last| last.time < now).then_some(now),
        });
        let told = std::iter::once(&mut trace.start).chain(&mut trace.steps);
        for (told, Timed { step, .. }) in told.zip(steps) {
            told.watched = self.watched(step.outcome.as_ref().ok(), &step.story);
        }
        trace
    }

    fn step(
        &self,
        narrator: &Narrator,
        Timed { step, time }: &Timed,
        before: Option<&Snapshot>,
    ) -> Step {
        let told = narrator.step(&TraceStep { time: *time, ..step.into() }, before);
        Step { watched: self.watched(step.outcome.as_ref().ok(), &step.story), ..told }
    }

    /// The value of each watch in the state that a step led to, if it led to one.
    fn watched(&self, state: Option<&SystemState>, story: &Story) -> BTreeMap<String, Value> {
        let value = |(text, (watch, ty)): (&String, &(Expr, Type))| {
            let value = match self.system().evaluate(watch, state?, Some(story))[..] {
                [Ok(value)] => self.narrator().value(ty, value),
                [Err(_)] => Value::Name("(no value)".to_owned()),
                _ => Value::Name("?".to_owned()),
            };
            Some((text.clone(), value))
        };
        self.script.watch.iter().zip(&self.watches).filter_map(value).collect()
    }
}
