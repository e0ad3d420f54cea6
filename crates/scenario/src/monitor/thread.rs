//! One stretch of a run, followed event by event.
//!
//! What must not happen is followed in one state of the automaton at a time. What must happen fails
//! only if it does in all, so there a thread keeps every state that the automaton may be in.
//!
//! Sequencing is weak even at the edge of a rule's operand: a lifeline that is through the premise may
//! begin the operand while others are not.

use super::{Aim, Letter, Monitor};
use crate::automaton::State;
use crate::{Doubt, Event, Occurrence, Truth};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Thread {
    pub stage: Stage,
    /// Sorted.
    pub states: Vec<State>,
    /// Why states may be missing.
    pub doubt: Option<Doubt>,
}

/// A number is the position of a rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Stage {
    /// No stretch has begun.
    Idle,
    /// It may become a trace of the diagram.
    Trace,
    /// The run is the diagram over and over.
    Rounds,
    /// It may become a premise and the operand of its `neg`.
    Neg(usize),
    /// It may become the premise of an `assert`.
    Premise(usize),
    /// It has, and the operand has yet to end.
    Assert(usize),
    Found(Box<Turn>),
}

/// How a stretch came to its end, in the step that has just been read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Turn {
    pub stage: Stage,
    /// The position of an event that none of the thread's states could read, and the guards before
    /// it. `None` if the stretch has become a trace.
    pub stray: Option<(usize, Truth)>,
}

/// Where an event stands.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub letter: &'a Letter,
    pub position: usize,
    /// The guards before its step.
    pub before: Truth,
}

impl Thread {
    pub fn idle() -> Self {
        Self::at(Stage::Idle, Vec::new())
    }

    fn at(stage: Stage, states: Vec<State>) -> Self {
        Self { stage, states, doubt: None }
    }

    fn found(self, stray: Option<Moment>) -> Self {
        let stray = stray.map(|it| (it.position, it.before));
        Self { stage: Stage::Found(Turn { stage: self.stage, stray }.into()), ..self }
    }
}

impl Stage {
    pub fn rule(&self) -> Option<usize> {
        match self {
            Stage::Neg(rule) | Stage::Premise(rule) | Stage::Assert(rule) => Some(*rule),
            Stage::Found(turn) => turn.stage.rule(),
            Stage::Idle | Stage::Trace | Stage::Rounds => None,
        }
    }
}

impl Monitor<'_> {
    /// Only at the start may the premise of an `assert` be a stretch of no events.
    pub(super) fn first_threads(&self) -> Vec<Thread> {
        if let Some((Stage::Rounds, start)) = self.whole {
            return vec![Thread::at(Stage::Rounds, vec![start])];
        }
        let asserts =
            self.stretches().into_iter().filter(|it| matches!(it.stage, Stage::Premise(_)));
        asserts.chain([Thread::idle()]).collect()
    }

    /// The stretches that may begin at any event.
    fn stretches(&self) -> Vec<Thread> {
        let rules = self.rules.iter().enumerate().map(|(at, (rule, start))| {
            (if rule.is_neg { Stage::Neg(at) } else { Stage::Premise(at) }, *start)
        });
        rules
            .chain(self.whole.clone())
            .map(|(stage, start)| Thread::at(stage, vec![start]))
            .collect()
    }

    pub(super) fn follow(&mut self, thread: &Thread, event: &Event, moment: Moment) -> Vec<Thread> {
        match thread.stage {
            Stage::Found(_) => vec![thread.clone()],
            Stage::Idle => {
                let begun = self.stretches().into_iter().flat_map(|it| match it.stage {
                    Stage::Premise(rule) => {
                        Vec::from_iter(self.in_premise(&it, rule, event, moment))
                    }
                    _ => self.towards_trace(&it, event, moment),
                });
                begun.chain([Thread::idle()]).collect()
            }
            Stage::Trace | Stage::Neg(_) => {
                let mut threads = self.towards_trace(thread, event, moment);
                let skipped = self.automaton.skip(thread.states[0], event);
                threads.extend(skipped.map(|it| Thread::at(thread.stage.clone(), vec![it])));
                if threads.is_empty() && self.aim == Aim::Detour && self.is_nearest(thread) {
                    threads.push(thread.clone().found(Some(moment)));
                }
                threads
            }
            Stage::Premise(rule) => {
                let ahead = self.ahead_of_premise(thread, rule, event, moment);
                let due = self.conclusion(thread, rule, moment.before);
                let due = due.and_then(|it| self.demand(&it, event, moment));
                [self.in_premise(thread, rule, event, moment), ahead, due]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            Stage::Rounds | Stage::Assert(_) => Vec::from_iter(self.demand(thread, event, moment)),
        }
    }

    /// The thread after an event that it reads as a `wanted` one, or may skip.
    fn read(
        &mut self,
        thread: &Thread,
        event: &Event,
        moment: Moment,
        may_skip: bool,
        wanted: &dyn Fn(Occurrence) -> bool,
    ) -> Thread {
        self.automaton.terms.doubt = None;
        let mut states = Vec::new();
        for &state in &thread.states {
            let taken = self.automaton.take(state, event, moment.before);
            states.extend(taken.into_iter().filter(|it| wanted(it.0)).map(|it| it.1));
            states.extend(may_skip.then(|| self.automaton.skip(state, event)).flatten());
        }
        states.sort_unstable();
        states.dedup();
        Thread {
            stage: thread.stage.clone(),
            states,
            doubt: thread.doubt.or(self.automaton.terms.doubt),
        }
    }

    fn towards_trace(&mut self, thread: &Thread, event: &Event, moment: Moment) -> Vec<Thread> {
        let mut threads = Vec::new();
        for state in self.read(thread, event, moment, false, &|_| true).states {
            let further = Thread::at(thread.stage.clone(), vec![state]);
            if self.automaton.accepts(state, moment.letter.truth) {
                threads.push(further.found(None));
                continue;
            }
            let lack = self.automaton.terms.shortest(self.automaton.term(state));
            self.seen.nearest = Some(self.seen.nearest.map_or(lack, |it| it.min(lack)));
            self.note_premises(&further, moment.letter.truth);
            threads.push(further);
        }
        self.seen.doubt = self.seen.doubt.or(self.automaton.terms.doubt);
        threads
    }

    fn is_in_conclusion(&self, rule: usize) -> impl Fn(Occurrence) -> bool + use<> {
        let arrows = self.rules[rule].0.arrows.clone();
        move |drawn| arrows.contains(&drawn.arrow)
    }

    fn in_premise(
        &mut self,
        thread: &Thread,
        rule: usize,
        event: &Event,
        moment: Moment,
    ) -> Option<Thread> {
        let is_later = self.is_in_conclusion(rule);
        let further = self.read(thread, event, moment, false, &|it| !is_later(it));
        self.seen.doubt = self.seen.doubt.or(further.doubt);
        Some(further).filter(|it| !it.states.is_empty())
    }

    /// The thread after an event of the operand, or an unseen one, while the premise may yet go on.
    fn ahead_of_premise(
        &mut self,
        thread: &Thread,
        rule: usize,
        event: &Event,
        moment: Moment,
    ) -> Option<Thread> {
        let is_own = self.is_in_conclusion(rule);
        let taken = self.read(thread, event, moment, false, &is_own).states;
        let mut is_over = |states: &[State], truth| {
            states.iter().any(|&it| self.automaton.has_concluded(it, truth))
        };
        // An operand that may have no events asks for none, even if one of them comes.
        if !taken.is_empty() && is_over(&thread.states, moment.before)
            || is_over(&taken, moment.letter.truth)
        {
            return None;
        }
        let further = self.read(thread, event, moment, true, &is_own);
        self.seen.doubt = self.seen.doubt.or(further.doubt);
        Some(further).filter(|it| !it.states.is_empty())
    }

    /// What an `assert` still demands, if its premise ends here.
    pub(super) fn conclusion(
        &mut self,
        thread: &Thread,
        rule: usize,
        truth: Truth,
    ) -> Option<Thread> {
        self.automaton.terms.doubt = None;
        let concluding =
            thread.states.iter().filter_map(|&it| self.automaton.concluding(it, truth));
        let mut states: Vec<State> = concluding.collect();
        states.sort_unstable();
        states.dedup();
        self.seen.premises.extend(states.first().map(|_| rule));
        let is_open = !states.is_empty() && !self.accepts_any(&states, truth);
        self.seen.doubt = self.seen.doubt.or(self.automaton.terms.doubt);
        let doubt = thread.doubt.or(self.automaton.terms.doubt);
        is_open.then_some(Thread { stage: Stage::Assert(rule), states, doubt })
    }

    /// The thread after an event that it has to read. `None` if no more is asked of it.
    fn demand(&mut self, thread: &Thread, event: &Event, moment: Moment) -> Option<Thread> {
        let mut further = self.read(thread, event, moment, true, &|_| true);
        if further.states.is_empty() {
            self.seen.doubt = self.seen.doubt.or(further.doubt);
            return further.doubt.is_none().then(|| thread.clone().found(Some(moment)));
        }
        let has_ended = self.accepts_any(&further.states, moment.letter.truth);
        further.doubt = further.doubt.or(self.automaton.terms.doubt);
        self.seen.doubt_of_end = self.seen.doubt_of_end.or(further.doubt);
        (thread.stage == Stage::Rounds || !has_ended).then_some(further)
    }

    fn accepts_any(&mut self, states: &[State], truth: Truth) -> bool {
        states.iter().any(|&state| self.automaton.accepts(state, truth))
    }

    /// Whether silence from here on would leave a round or an `assert` without its end.
    pub(super) fn is_owing(&mut self, thread: &Thread, truth: Truth) -> bool {
        match thread.stage {
            Stage::Rounds => !self.accepts_any(&thread.states, truth),
            Stage::Premise(rule) => self.conclusion(thread, rule, truth).is_some(),
            _ => false,
        }
    }

    pub(super) fn may_skip(&mut self, thread: &Thread, event: &Event) -> bool {
        thread.states.iter().any(|&state| self.automaton.skip(state, event).is_some())
    }

    pub(super) fn is_nearest(&self, thread: &Thread) -> bool {
        let lack = |&state| self.automaton.terms.shortest(self.automaton.term(state));
        thread.stage == Stage::Trace && thread.states.first().map(lack) == self.seen.nearest
    }

    /// Notes the premises of `neg` fragments that end here. Some may have no events.
    pub(super) fn note_premises(&mut self, thread: &Thread, truth: Truth) {
        let threads =
            if thread.stage == Stage::Idle { self.stretches() } else { vec![thread.clone()] };
        let doubt = self.automaton.terms.doubt;
        for Thread { stage, states, .. } in threads {
            if let Stage::Neg(rule) = stage
                && self.automaton.concluding(states[0], truth).is_some()
            {
                self.seen.premises.insert(rule);
            }
        }
        self.automaton.terms.doubt = doubt;
    }
}
