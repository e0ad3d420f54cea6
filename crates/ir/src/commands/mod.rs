//! Rules as commands, for languages without sequential code.
//!
//! A command is a whole step: choices first, a guard on the state before, one simultaneous update.
//! It is found by running a rule on [`Terms`] in place of values, with no search. Loops and the
//! scheduler are unrolled. Commands are exact on every state that the program can reach, and say
//! nothing of other values of the slots.

mod knowledge;
mod polish;
mod run;
mod schedule;
mod simplify;
mod terms;
mod way;

use std::collections::BTreeSet;

use veristate_model::arena::IdMap;
use veristate_model::checked::{EventId, TransitionId, VertexId};
use veristate_model::run::Violation;

use self::run::{Grain, Runner};
use self::schedule::{Among, Suspension};
pub use self::terms::{Choice, Term, TermId, Terms};
use crate::{ClockId, ConditionId, Program, RuleId, RuleKind, SlotId};

#[derive(Clone, Debug)]
pub struct Commands {
    /// All objects take their initial transitions, from [`Program::blank`]. These read no slot, so
    /// each initial state, or violation at the start, is one of them with values for its choices.
    pub start: Vec<Command>,
    /// In the order of their rules. The guards of a `patient` environment say that it waits.
    pub steps: Vec<Command>,
}

/// For each value of its choices that makes its guard true, a step. Two may be the same step.
#[derive(Clone, Debug)]
pub struct Command {
    /// The rule that begins it, which tells the object and the kind of step.
    pub rule: RuleId,
    /// What it does, in order. Where commands were joined to keep them few, what it may do.
    pub deeds: Vec<Deed>,
    /// Those that occur in its terms, ascending.
    pub choices: Vec<Choice>,
    pub guard: TermId,
    pub outcome: Result<Update, Violation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Deed {
    /// Any segment, an initial transition too.
    Fires(TransitionId),
    /// The event leaves the pool, and nothing fires.
    Discards(EventId),
    /// The do-activity of this state runs a statement.
    Runs(VertexId),
}

/// All terms speak of the state before. Where the guard is true, each value fits its slot.
#[derive(Clone, Debug, Default)]
pub struct Update {
    /// The stored slots that may change, ascending.
    pub slots: Vec<(SlotId, TermId)>,
    /// The observed slots that may be set, ascending. After the step, all the others are 0.
    pub observed: Vec<(SlotId, TermId)>,
    /// The clocks that may change, each with a value for [`Clock::changed`](crate::Clock::changed).
    pub clocks: Vec<(ClockId, TermId)>,
}

/// What can be asked of a state, as terms without choices.
#[derive(Clone, Debug)]
pub struct Predicates {
    /// The rule has a step, be it a violation, whatever the clocks say. That of a `patient`
    /// environment says that it waits. False for a rule that begins no step.
    pub enabled: IdMap<RuleId, TermId>,
    /// Some rule that holds time still has a step.
    pub busy: TermId,
    /// Over stored slots, and over observed ones as the last step left them.
    pub conditions: IdMap<ConditionId, Answer>,
}

#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// It means nothing where the condition fails.
    pub holds: TermId,
    /// The condition has no value, which is a `range` violation.
    pub fails: TermId,
}

/// Why a rule has no commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unwieldy {
    /// `None` for a condition.
    pub rule: Option<RuleId>,
    pub cause: Excess,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    /// A step goes round a loop, for which no bound was found.
    Loop,
    /// A step has too many ways, as when many regions conflict.
    Ways,
    /// Whether there is a step depends on a choice with too many values.
    Values,
}

impl Predicates {
    pub fn new(program: &Program, terms: &mut Terms) -> Result<Self, Unwieldy> {
        let mut enabled = IdMap::default();
        for (id, rule) in program.rules.iter() {
            enabled.push(match rule.kind.begins_step() {
                true => Runner::new(program, terms, Grain::Outset)
                    .enabled(id)
                    .map_err(|cause| Unwieldy { rule: Some(id), cause })?,
                false => Terms::FALSE,
            });
        }
        let urgent = program.rules.iter().filter(|(_, rule)| rule.kind.holds_time_still());
        let busy = terms.any(urgent.map(|(id, _)| enabled[id]));
        for id in program.rules.ids().filter(|&id| waits(program, id)) {
            let quiet = terms.not(busy);
            enabled[id] = terms.all([quiet, enabled[id]]);
        }
        let conditions = program.conditions.values().map(|condition| {
            Runner::new(program, terms, Grain::Outset)
                .answer(condition.procedure)
                .map_err(|cause| Unwieldy { rule: None, cause })
        });
        Ok(Self { enabled, busy, conditions: conditions.collect::<Result<_, _>>()? })
    }
}

impl Commands {
    pub fn new(
        program: &Program,
        predicates: &Predicates,
        terms: &mut Terms,
    ) -> Result<Self, Unwieldy> {
        let mut suspensions = Vec::new();
        let start = finest(program, terms, &mut suspensions, |runner| runner.start())?;
        let mut steps = Vec::new();
        let rules = || program.rules.iter().filter(|(_, rule)| rule.kind.begins_step());
        for (id, rule) in rules() {
            let also = (rule.kind != RuleKind::Return).then_some(Among::Suspended(&[]));
            for among in std::iter::once(Among::Free).chain(also) {
                steps
                    .extend(finest(program, terms, &mut suspensions, |it| it.commands(id, among))?);
            }
        }
        // A step goes on only from where one was suspended, and may be suspended again.
        let mut resumed = 0;
        while let Some((object, points)) = suspensions.get(resumed).cloned() {
            resumed += 1;
            let among = Among::Suspended(&points);
            for (id, _) in
                rules().filter(|(_, it)| (it.object, it.kind) == (object, RuleKind::Return))
            {
                steps
                    .extend(finest(program, terms, &mut suspensions, |it| it.commands(id, among))?);
            }
        }
        steps.sort_by_key(|command| command.rule);
        let quiet = terms.not(predicates.busy);
        for command in steps.iter_mut().filter(|command| waits(program, command.rule)) {
            command.guard = terms.all([quiet, command.guard]);
        }
        steps.retain(|command| command.guard != Terms::FALSE);
        Ok(Self { start, steps })
    }

    /// The update of [`Program::blank`] that gives the initial state, if there is plainly just one
    /// and no violation at the start. Its terms are constants.
    pub fn only_start(&self) -> Option<&Update> {
        match &self.start[..] {
            [Command { choices, outcome: Ok(update), .. }] if choices.is_empty() => Some(update),
            _ => None,
        }
    }
}

impl Command {
    /// The ids of the checks that any of these violates, each once, in the order of the alphabet.
    pub fn checks_broken_by<'c>(all: impl IntoIterator<Item = &'c Self>) -> Vec<&'static str> {
        let violations = all.into_iter().filter_map(|it| it.outcome.as_ref().err());
        violations.map(|it| it.check()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Its guard, and the values of its update.
    pub fn terms(&self) -> impl Iterator<Item = TermId> + '_ {
        let values = self.outcome.iter().flat_map(|update| {
            let slots = update.slots.iter().chain(&update.observed).map(|&(_, value)| value);
            slots.chain(update.clocks.iter().map(|&(_, value)| value))
        });
        std::iter::once(self.guard).chain(values)
    }
}

fn waits(program: &Program, rule: RuleId) -> bool {
    program.patient && matches!(program.rules[rule].kind, RuleKind::Environment(_))
}

/// A command for each set of transitions or, if those are too many, as few as can be. Adds each new
/// way in which one of them leaves a step suspended.
fn finest(
    program: &Program,
    terms: &mut Terms,
    suspensions: &mut Vec<Suspension>,
    make: impl Fn(&mut Runner<'_>) -> Result<Vec<Command>, Unwieldy>,
) -> Result<Vec<Command>, Unwieldy> {
    let mut attempt = |grain| {
        let mut runner = Runner::new(program, terms, grain);
        Ok((make(&mut runner)?, runner.suspensions))
    };
    let (commands, found) =
        attempt(Grain::Transitions).or_else(|_: Unwieldy| attempt(Grain::Rule))?;
    for suspension in found {
        if !suspensions.contains(&suspension) {
            suspensions.push(suspension);
        }
    }
    Ok(commands)
}
