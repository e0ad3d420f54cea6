//! Runs a model: by hand, by a script, or along a saved trace.

mod outcome;
mod replay;
mod saved;
mod session;

use std::path::Path;

pub use outcome::{End, Outcome, Simulation};
pub use session::Session;
use veristate_decide::{self as decide, Ending, TraceStep};
use veristate_model::checked::{CheckedModel, Expr, ObjectId, Type};
use veristate_model::run::{Message, Snapshot};
use veristate_read::files::DiskFiles;
use veristate_semantics::{self as semantics, System};

use crate::guard::guarded;
use crate::load::{Input, Machine, undecidable};
use crate::narrate::Narrator;
use crate::{Engine, Options, Report, Step, Trace, Value};

/// What a simulation sends, and what it shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Script {
    /// Events such as `coin`, `take(2)` or `door.kick`. Each is put in its object's pool once the
    /// system has come to rest.
    pub send: Vec<String>,
    /// Expressions whose values are shown at each step.
    pub watch: Vec<String>,
    /// Follow every possible run, and not only one.
    pub all: bool,
}

/// One model, ready to run.
pub struct Simulator {
    input: Input,
    /// Which of the input's diagrams it is.
    diagram: usize,
    model: CheckedModel,
    script: Script,
    watches: Vec<(Expr, Type)>,
    deliveries: Vec<(ObjectId, Message)>,
    engine: Engine,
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
        if let Err(error) = decide::reference(&model) {
            return Err(input.invalid(undecidable(error, &input.places)));
        }
        Ok(Self {
            input,
            diagram,
            model,
            script: script.clone(),
            watches,
            deliveries,
            engine: options.engine,
        })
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
        let system = decide::reference(&self.model).expect("a simulator has an untimed model");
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
        if !self.watches.is_empty() {
            trace =
                Trace { loop_start: trace.loop_start, ..self.trace(&self.retrace(&ending.trace)) };
        }
        let told = !self.script.all || end != End::Rest || !self.watches.is_empty();
        Outcome {
            end,
            message,
            trace: told.then_some(trace),
            ..Outcome::at(&ending.snapshot, ending.log.clone(), &self.narrator())
        }
    }

    /// The steps of a scripted run with their whole states, in which watches can be evaluated.
    fn retrace(&self, trace: &decide::Trace) -> Vec<semantics::Step> {
        let system = self.system().without_environment();
        let mut events = self.deliveries.iter().cloned();
        let mut state = None;
        let mut steps = Vec::new();
        for wanted in std::iter::once(&trace.start).chain(&trace.steps) {
            while let Some(resting) = state.as_ref().filter(|it| system.steps(it).is_empty()) {
                let (object, message) = events.next().expect("a run at rest goes on by an event");
                state = Some(
                    system.post(resting, object, message).expect("the run got past this event"),
                );
            }
            let mut taken = system.replay(state.as_ref(), &wanted.label).into_iter();
            let step =
                taken.find(|it| TraceStep::from(it).after == wanted.after).expect("a run replays");
            state = step.outcome.clone().ok();
            steps.push(step);
        }
        steps
    }

    /// `steps` begins with the start.
    fn trace(&self, steps: &[semantics::Step]) -> Trace {
        let before =
            std::iter::once(None).chain(steps.iter().map(|it| Some(TraceStep::from(it).after)));
        let narrator = self.narrator();
        let mut told = steps
            .iter()
            .zip(before)
            .map(|(step, before)| self.step(&narrator, step, before.as_ref()));
        Trace {
            start: told.next().expect("a run has a start"),
            steps: told.collect(),
            loop_start: None,
            shortest: false,
            until: None,
            time_unit: None,
            several_objects: narrator.several_objects(),
        }
    }

    fn step(&self, narrator: &Narrator, step: &semantics::Step, before: Option<&Snapshot>) -> Step {
        let mut told = narrator.step(&step.into(), before);
        let Ok(state) = &step.outcome else { return told };
        for (text, (watch, ty)) in self.script.watch.iter().zip(&self.watches) {
            let value = match self.system().evaluate(watch, state, Some(&step.story))[..] {
                [Ok(value)] => narrator.value(ty, value),
                [Err(_)] => Value::Name("(no value)".to_owned()),
                _ => Value::Name("?".to_owned()),
            };
            told.watched.insert(text.clone(), value);
        }
        told
    }
}
