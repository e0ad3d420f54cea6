//! What a search found, as values. Whoever reports them chooses the words.

use veristate_model::Span;
use veristate_model::checked::scenario::ArrowId;
use veristate_model::checked::{
    EventId, ObjectId, RequirementId, StimulusId, TransitionId, Value, VariableId, VertexId,
};
use veristate_model::run::{Label, Snapshot, Violation};
use veristate_scenario::Account;
use veristate_search::Stop;
use veristate_semantics::{Fault, Story};

use crate::{BuiltIn, Check};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub search: Search,
    /// Built-in checks in the order of [`BuiltIn::ALL`], then requirements. A violated check has one
    /// for each drawn subject, and any other has exactly one.
    pub findings: Vec<Finding>,
}

/// The first pass, or the random runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Search {
    /// Random runs count none.
    pub states: u64,
    pub steps: u64,
    /// `None` if the search was complete.
    pub stopped: Option<Limit>,
    /// After a search that ran out of time or memory: what took the most values, most first.
    pub growth: Vec<Growth>,
    pub reductions: Vec<Reduction>,
    /// The checks that were skipped, and yet stopped some step: the runs behind it were not seen.
    pub hidden: Vec<BuiltIn>,
    /// How many states came from a checkpoint.
    pub resumed: Option<u64>,
}

/// Why a search ended before it had seen everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Memory,
    Timeout,
    Interrupted,
    /// An error was found, and the search did not keep going.
    Error,
    /// Only random runs were taken.
    Random,
    /// Every way to start ends in a violation, and one of those is not checked.
    NoStart,
}

impl From<Stop> for Limit {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Memory => Limit::Memory,
            Stop::Timeout => Limit::Timeout,
            Stop::Interrupted => Limit::Interrupted,
            Stop::Error => Limit::Error,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Growth {
    pub part: Part,
    /// At least this many distinct values.
    pub values: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Variable(VariableId),
    Pool(ObjectId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    PartialOrder,
    Symmetry,
    DeadSlots,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub check: Check,
    pub status: Status,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// With the run, where one shows it: for `reachable`, `E[]` and some formulas of CTL.
    Holds(Option<Trace>),
    Violated(Violated),
    Unknown(Undecided),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undecided {
    CutShort(Limit),
    /// `stuck-object` needs more than this many states, and was not insisted on.
    TooManyStates(u64),
    /// Its condition has no value in some state.
    ConditionFails,
    /// It asks what can still happen in the middle of a run, and that depends on values of the clocks
    /// which a zone does not tell apart.
    ClockValues,
    /// Only a run that waits for less than one unit of time breaks it.
    ShortStay,
    /// A guard of its sequence diagram has none where it is read.
    GuardFails,
    /// On some run a lifeline is more than so many rounds of a loop ahead of another.
    Lag(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violated {
    pub defect: Defect,
    /// The element to blame: one copy of it, if it is drawn once and used often.
    pub subject: Subject,
    /// The statement or condition at fault, else the subject.
    pub span: Span,
    /// `None` where the defect is that nothing happens, for a warning on a large model, and if a
    /// limit left no room to find the run.
    pub trace: Option<Trace>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// A root stands for its object.
    Vertex(VertexId),
    Transition(TransitionId),
    Stimulus(StimulusId),
    Requirement(RequirementId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Defect {
    /// The subject is one of `blocked`: all leaf states that wait at the end of the trace.
    Deadlock {
        blocked: Vec<VertexId>,
    },
    /// A step of the object can go round for ever.
    EndlessStep {
        object: ObjectId,
    },
    /// The object's completion steps go round for ever, by these transitions.
    CompletionCycle {
        object: ObjectId,
        transitions: Vec<TransitionId>,
    },
    /// Steps that take no time go round for ever, by these transitions, and no other such step leads out.
    Timelock {
        transitions: Vec<TransitionId>,
    },
    Invariant,
    Assertion,
    QueueOverflow {
        receiver: ObjectId,
    },
    /// In a step or in a condition. The fault is known if there is a trace.
    Range {
        fault: Option<Fault>,
    },
    StuckChoice,
    /// `follows_from` is the unreachable state that explains this one: it lies around it, or before it.
    UnreachableState {
        follows_from: Option<VertexId>,
    },
    /// `follows_from` is the unreachable state that explains it.
    DeadTransition {
        follows_from: Option<VertexId>,
    },
    /// The subject is the source of `first`.
    Nondeterminism {
        first: TransitionId,
        second: TransitionId,
    },
    RegionOrder {
        object: ObjectId,
    },
    UnhandledEvent {
        object: ObjectId,
        event: EventId,
    },
    SendToFinished {
        receiver: ObjectId,
    },
    /// The subject is a leaf state in which the object waits for ever.
    StuckObject {
        object: ObjectId,
    },
    /// The subject is the requirement, and the span its premise.
    Vacuous,
    /// The subject is a requirement on fair runs, and there is none.
    NoFairRun,
    /// A finite trace ends where the requirement is broken; for `always reachable`, where the condition
    /// can no longer be reached. There is none where a run is missing, as for a `reachable`.
    Requirement,
    /// A requirement is broken by what follows so many steps of the trace: there the premise of a
    /// `leads to` holds, or the scope of a `between` or an `after` opens.
    Unmet {
        since: usize,
    },
    /// What the trace shows of a sequence diagram, whose stretch begins in the step that it gives. For
    /// a `possible`, that is the run that comes nearest, and there is none if no run even begins it.
    Scenario(Box<Account>),
    /// The span is a `neg` or an `assert` of the subject's diagram, whose premise never happens.
    IdleRule,
    /// This message of the subject's diagram is never sent.
    Unsent(ArrowId),
    /// A requirement with a bound is broken. If there is a trace, the bound counts from this time in it.
    Untimely {
        since: Option<Value>,
        tight: TightBound,
    },
}

/// The bound nearest to a requirement's own with which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TightBound {
    Is(Value),
    /// It holds with none.
    None,
    /// The search for it reached a limit.
    Unknown,
}

/// A run, as the reference semantics took it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The initial transitions of all objects.
    pub start: TraceStep,
    pub steps: Vec<TraceStep>,
    /// The steps from this index on come round to the state before it. If there are none, the run
    /// stays for ever where it ends.
    pub loop_start: Option<usize>,
    /// After so many steps the run stays for a moment, where that bears on the requirement. A loop
    /// does not begin with a pause.
    pub pauses: Vec<usize>,
    /// Who could take a step in the fair loop, and never does.
    pub passed_over: Vec<PassedOver>,
    /// Whether no shorter run shows the same.
    pub shortest: bool,
    /// After the last step, time passes until this moment.
    pub until: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassedOver {
    pub party: Party,
    /// It has a step in every state of the loop.
    pub all_the_time: bool,
}

/// Whom fairness can be owed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Party {
    Object(ObjectId),
    Signal(StimulusId),
}

impl Trace {
    pub fn last(&self) -> &TraceStep {
        self.steps.last().unwrap_or(&self.start)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceStep {
    pub label: Label,
    /// Since the start, in the model's unit.
    pub time: Value,
    pub story: Story,
    /// After the step, or where its violation stopped it.
    pub after: Snapshot,
    /// Only in the last step of a run.
    pub violation: Option<Violation>,
    pub fault: Option<Fault>,
}
