//! What to check, and with what means.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::Member;

/// Each field is an option of the command line, and the default is that of `veristate check`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// New values for constants, each as `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Variation points of the semantics, each as `NAME=VALUE`.
    pub variations: Vec<String>,
    /// Hold a sketch to UML, and enforce the rules that the language relaxes.
    pub strict: bool,
    /// Take only the diagram with this name, or at this position from 1.
    pub diagram: Option<String>,
    /// The folder that no include or import may leave. By default the git checkout, if there is one.
    pub project: Option<PathBuf>,
    /// More requirements, which get the names `cli-1`, `cli-2` and so on.
    pub requirements: Vec<String>,
    /// If not empty, decide only these checks and requirements, and those denied by name.
    pub only: Vec<String>,
    /// Checks and requirements to leave out. `warnings` stands for all warnings.
    pub allow: Vec<String>,
    /// Warnings that count as errors. `warnings` stands for all of them.
    pub deny: Vec<String>,
    pub after_error: AfterError,
    pub engine: Engine,
    /// Search the plain state space.
    pub no_reduce: bool,
    /// By default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// In bytes. By default, most of what is free.
    pub memory: Option<u64>,
    /// For all the diagrams of one file together.
    pub timeout: Option<Duration>,
    /// Take this many random runs instead of searching. They can fail a model, and never pass one.
    pub random_runs: Option<u64>,
    /// The seed of the random runs.
    pub seed: u64,
    /// Save the first pass in this folder now and then, and go on from what is there.
    pub checkpoint: Option<PathBuf>,
    /// The least time between two saves. By default they take about a tenth of the time.
    pub checkpoint_every: Option<Duration>,
    /// Share the first pass with the other members of a cluster.
    pub member: Option<Member>,
    /// The most states that tests are planned on, or that may explain a line of a log.
    pub max_states: Option<NonZeroUsize>,
    /// In a Petri net, count the events in a pool, and forget their order.
    pub counted_pools: bool,
    /// Write SAL from the model's Petri net.
    pub via_net: bool,
    pub monitor: Monitor,
    /// Decide only what needs no search. No model passes so.
    pub(crate) as_drawn: bool,
}

/// What a simulation sends, and what it shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Script {
    /// Events such as `coin`, `take(2)` or `door.kick`. Each is put in its object's pool once the
    /// system has come to rest.
    pub send: Vec<String>,
    /// Lengths of time such as `5` or `2s` that are to pass, each after the number of events that are
    /// sent before it.
    pub wait: Vec<(usize, String)>,
    /// Expressions whose values are shown at each step.
    pub watch: Vec<String>,
    /// Follow every possible run, and not only one.
    pub all: bool,
}

/// What a search does once it has met an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AfterError {
    /// Go on for about a million more states.
    #[default]
    GoOnForAWhile,
    FailFast,
    KeepGoing,
}

/// Who makes the successors of a state. All give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The interpreter starts, and machine code takes over if the search grows.
    #[default]
    Auto,
    /// The plain, slow definition of the semantics.
    Reference,
    Interpreter,
    Compiled,
}

/// Follows searches, and ends them early. Its clones share one cancellation.
#[derive(Clone, Default)]
pub struct Monitor {
    pub(crate) cancelled: Arc<AtomicBool>,
    pub(crate) on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    pub states: u64,
    pub depth: u64,
    pub bytes: u64,
}

impl Monitor {
    /// A monitor that calls `on_progress` now and then, from the thread of the search.
    pub fn new(on_progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { cancelled: Arc::default(), on_progress: Some(Arc::new(on_progress)) }
    }

    /// Ends the searches with the findings so far. What they leave undecided does not pass.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").field("cancelled", &self.cancelled).finish_non_exhaustive()
    }
}

impl Options {
    /// Divides the default threads and memory among so many processes on this machine.
    pub fn share_machine(&mut self, processes: NonZeroUsize) {
        let threads =
            NonZeroUsize::new(self.thread_count() / processes).unwrap_or(NonZeroUsize::MIN);
        self.threads.get_or_insert(threads);
        self.memory = self.memory.or(self.memory_limit().map(|all| all / processes.get() as u64));
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }

    pub(crate) fn state_limit(&self) -> usize {
        self.max_states.map_or(100_000, usize::from)
    }

    pub(crate) fn memory_limit(&self) -> Option<u64> {
        self.memory.or_else(veristate_search::memory::default_limit)
    }
}

impl Engine {
    pub(crate) fn for_decide(self) -> veristate_decide::Engine {
        match self {
            Engine::Auto => veristate_decide::Engine::Auto,
            Engine::Reference => veristate_decide::Engine::Reference,
            Engine::Interpreter => veristate_decide::Engine::Interpreter,
            Engine::Compiled => veristate_decide::Engine::Compiled,
        }
    }
}

impl AfterError {
    pub(crate) fn for_decide(self) -> veristate_decide::AfterError {
        match self {
            AfterError::GoOnForAWhile => veristate_decide::AfterError::GoOnForAWhile,
            AfterError::FailFast => veristate_decide::AfterError::FailFast,
            AfterError::KeepGoing => veristate_decide::AfterError::KeepGoing,
        }
    }
}
