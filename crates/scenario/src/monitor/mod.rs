//! A requirement on a diagram, as an automaton that reads the steps of a run and accepts what decides it.
//!
//! A state of the monitor is one *thread*, which follows one stretch of the run (`thread`). Where a
//! stretch begins is a guess, and so is the moment from which a run stays silent. The guards of a step
//! are read before it, so a state also keeps how they stand.

mod account;
mod thread;

use std::collections::BTreeSet;

pub use account::{Account, Finding};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use thread::{Stage, Thread};
use veristate_model::Span;
use veristate_model::checked::Modality;
use veristate_model::checked::scenario::{ArrowId, Guard, Rounds, Scenario};

use crate::automaton::{Automaton, State};
use crate::rule::Rule;
use crate::{Doubt, Event, Occurrence, TooLarge, Truth};

/// How many states one monitor may have.
const MAX_STATES: usize = 1_000_000;

/// What one step of a run, or its start, shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Letter {
    /// In order: those of the alphabet.
    pub events: Vec<Event>,
    /// How the guards stand after it.
    pub truth: Truth,
}

/// Which runs are accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// A finite run with a trace of the diagram or of a `neg`, or with an event that may not come.
    Event,
    /// An infinite run on which a round or an `assert` does not end.
    NoEnd,
    /// The same, but for the traces that were missed.
    PerhapsNoEnd,
    /// With no trace anywhere: a finite run that comes as near to one as any, and then turns away.
    Detour,
    /// One that comes as near.
    Approach,
}

/// What the monitor has met, on all the runs that it has read.
#[derive(Clone, Debug, Default)]
pub struct Seen {
    /// Why a run may have been accepted, and was not.
    pub doubt: Option<Doubt>,
    /// Why, if there is a run for [`Aim::PerhapsNoEnd`].
    pub doubt_of_end: Option<Doubt>,
    sent: BTreeSet<ArrowId>,
    /// The positions of the rules whose premises have happened.
    premises: BTreeSet<usize>,
    /// The fewest events that a stretch has lacked to be a trace.
    nearest: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Watch {
    thread: Thread,
    /// `None` before the start.
    truth: Option<Truth>,
    /// More events had to come when the last did.
    is_owing: bool,
    /// No more will.
    is_silent: bool,
}

pub struct Monitor<'s> {
    automaton: Automaton<'s>,
    /// Each with the state in which it begins.
    rules: Vec<(Rule, State)>,
    /// What is followed where there are no rules: the diagram, or for `always` its rounds.
    whole: Option<(Stage, State)>,
    watches: IndexSet<Watch, FxBuildHasher>,
    pub aim: Aim,
    pub seen: Seen,
}

impl<'s> Monitor<'s> {
    /// It begins in state 0, and first reads the letter of the start.
    pub fn new(scenario: &'s Scenario, modality: Modality, lag: usize) -> Result<Self, TooLarge> {
        let mut automaton = Automaton::new(scenario, lag)?;
        let mut compiler = automaton.compiler(true);
        let mut rules = compiler.rules(&scenario.fragments);
        rules.retain(|it| modality == Modality::Always || modality == Modality::Never && it.is_neg);
        let diagram = compiler.sequence(&scenario.fragments);
        let whole = match modality {
            _ if !rules.is_empty() => None,
            Modality::Possible | Modality::Never => Some((Stage::Trace, diagram)),
            Modality::Always => {
                let anyway = Guard::default();
                Some((Stage::Rounds, compiler.repeat(diagram, Rounds::default(), anyway, anyway)))
            }
        };
        let whole = whole.map(|(stage, term)| (stage, automaton.start(term)));
        let rules = rules.into_iter().map(|it| (automaton.start(it.term), it));
        let rules = rules.map(|(start, rule)| (rule, start)).collect();
        let start =
            Watch { thread: Thread::idle(), truth: None, is_owing: false, is_silent: false };
        let watches = IndexSet::from_iter([start]);
        Ok(Self { automaton, rules, whole, watches, aim: Aim::Event, seen: Seen::default() })
    }

    /// Nothing that the monitor has said counts unless this then succeeds.
    pub fn check_size(&self) -> Result<(), TooLarge> {
        match self.watches.len() <= MAX_STATES {
            true => self.automaton.check_size(),
            false => Err(TooLarge(format!("it can be followed in more than {MAX_STATES} ways"))),
        }
    }

    /// The states that it may be in after reading `letter` in `state`.
    pub fn after(&mut self, state: u32, letter: &Letter) -> Vec<u32> {
        if self.check_size().is_err() {
            return Vec::new();
        }
        let Watch { thread, truth, is_owing, is_silent } = self.watches[state as usize].clone();
        let is_start = truth.is_none();
        let mut threads = if is_start { self.first_threads() } else { vec![thread] };
        let mut is_quiet = true;
        for (position, event) in letter.events.iter().enumerate() {
            self.note_sent(event);
            let moment = thread::Moment { position, before: truth.unwrap_or(letter.truth), letter };
            is_quiet &= threads.iter().any(|it| self.may_skip(it, event));
            threads = threads.iter().flat_map(|it| self.follow(it, event, moment)).collect();
            threads.sort_unstable();
            threads.dedup();
        }
        let mut watches = Vec::new();
        for thread in threads {
            self.note_premises(&thread, letter.truth);
            let is_owing = match is_start || !letter.events.is_empty() {
                true => self.is_owing(&thread, letter.truth),
                false => is_owing,
            };
            let watch = Watch { thread, truth: Some(letter.truth), is_owing, is_silent: true };
            if is_owing && (is_quiet || !is_silent) && self.seeks_lasso() {
                watches.push(watch.clone());
            }
            watches.extend((!is_silent).then_some(Watch { is_silent: false, ..watch }));
        }
        watches.into_iter().map(|watch| self.watches.insert_full(watch).0 as u32).collect()
    }

    pub fn is_accepting(&self, state: u32) -> bool {
        let Watch { thread, .. } = &self.watches[state as usize];
        match self.aim {
            Aim::Event | Aim::Detour => matches!(thread.stage, Stage::Found(_)),
            Aim::NoEnd => self.is_waiting(state) && thread.doubt.is_none(),
            Aim::PerhapsNoEnd => self.is_waiting(state) && thread.doubt.is_some(),
            Aim::Approach => self.is_nearest(thread),
        }
    }

    /// Whether a run that stays among such states leaves something without its end. It stays or stops.
    pub fn is_waiting(&self, state: u32) -> bool {
        let Watch { thread, is_silent, .. } = &self.watches[state as usize];
        *is_silent || matches!(thread.stage, Stage::Assert(_))
    }

    /// Whether the diagram demands that something end.
    pub fn has_ends(&self) -> bool {
        matches!(self.whole, Some((Stage::Rounds, _))) || self.rules.iter().any(|it| !it.0.is_neg)
    }

    fn seeks_lasso(&self) -> bool {
        matches!(self.aim, Aim::NoEnd | Aim::PerhapsNoEnd)
    }

    /// The `neg` and `assert` fragments whose premises have not happened.
    pub fn idle_rules(&self) -> Vec<Span> {
        let idle = self.rules.iter().enumerate().filter(|(at, _)| !self.seen.premises.contains(at));
        idle.map(|(_, (rule, _))| rule.span).collect()
    }

    /// The drawn messages that have not been sent.
    pub fn unsent(&self) -> Vec<ArrowId> {
        self.automaton.scenario.arrows.ids().filter(|it| !self.seen.sent.contains(it)).collect()
    }

    fn note_sent(&mut self, event: &Event) {
        let scenario = self.automaton.scenario;
        let is_it =
            |&arrow: &ArrowId| event.is_drawn_as(Occurrence { arrow, end: event.end }, scenario);
        self.seen.sent.extend(scenario.arrows.ids().filter(is_it));
    }
}
