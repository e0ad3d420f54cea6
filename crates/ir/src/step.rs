//! Whole steps, from the rules of a program.

use veristate_model::checked::Value;
use veristate_model::run::{Exchange, Fact, Label, Violation};

use crate::record::Record;
use crate::schedule::{Abandoned, Ending, Patience, Schedules};
use crate::{Condition, End, Executor, Program, RuleId, RuleKind, Slots};

/// One step. Steps that differ only in the order of their branches are given once.
#[derive(Clone, Debug)]
pub struct Step {
    /// The rule that began it.
    pub rule: RuleId,
    /// The successor, with its observed slots still set: see [`Program::forget_step`].
    pub outcome: Result<Slots, Violation>,
    /// Sorted. Empty after a violation.
    pub facts: Vec<Fact>,
    /// Of the messages on overheard routes.
    pub exchanges: Vec<Exchange>,
    /// Present if the stepper is labelled.
    pub label: Option<Label>,
}

pub struct Stepper<'p, E> {
    program: &'p Program,
    executor: E,
    labelled: bool,
}

impl<'p, E: Executor> Stepper<'p, E> {
    pub fn new(program: &'p Program, executor: E, labelled: bool) -> Self {
        Self { program, executor, labelled }
    }

    pub fn executor(&mut self) -> &mut E {
        &mut self.executor
    }

    /// The ways in which all objects, one after another, take their initial transitions.
    pub fn initial_steps(&mut self, patience: Patience<'_>) -> Result<Vec<Step>, Abandoned> {
        let blank = Ok(self.program.blank());
        let mut endings =
            vec![Ending { outcome: blank, record: Record::default(), facts: Vec::new() }];
        for object in self.program.objects.values() {
            for before in std::mem::take(&mut endings) {
                let Ok(slots) = &before.outcome else {
                    endings.push(before);
                    continue;
                };
                let mut slots = slots.clone();
                self.program.forget_step(&mut slots);
                for mut ending in self.endings(object.start, &slots, patience)? {
                    let own = std::mem::replace(&mut ending.record, before.record.clone());
                    ending.record.append(&own);
                    ending.facts.extend(&before.facts);
                    endings.push(ending);
                }
                if !patience(endings.len() * (size_of_val(&slots[..]) + 32 * before.record.len())) {
                    return Err(Abandoned);
                }
            }
        }
        let first = self.program.objects.values().next().expect("a model has an object").start;
        let mut steps: Vec<_> = endings.into_iter().map(|each| self.step(first, each)).collect();
        for slots in steps.iter_mut().filter_map(|step| step.outcome.as_mut().ok()) {
            self.program.forget_step(slots);
        }
        Ok(steps)
    }

    /// All steps of a state, with the expiries of all running timers, whatever their clocks may say.
    pub fn steps(
        &mut self,
        slots: &[Value],
        patience: Patience<'_>,
    ) -> Result<Vec<Step>, Abandoned> {
        let mut steps: Vec<Step> = Vec::new();
        for outside in [false, true] {
            let is_urgent = |step: &Step| self.program.rules[step.rule].kind.holds_time_still();
            if outside && self.program.patient && steps.iter().any(is_urgent) {
                break;
            }
            for (id, rule) in self.program.rules.iter() {
                if rule.kind.begins_step()
                    && matches!(rule.kind, RuleKind::Environment(_)) == outside
                {
                    steps.extend(self.steps_of(id, slots, patience)?);
                }
            }
        }
        Ok(steps)
    }

    /// The steps that begin with one rule.
    pub fn steps_of(
        &mut self,
        rule: RuleId,
        slots: &[Value],
        patience: Patience<'_>,
    ) -> Result<Vec<Step>, Abandoned> {
        let endings = self.endings(rule, slots, patience)?;
        Ok(endings.into_iter().map(|ending| self.step(rule, ending)).collect())
    }

    pub fn holds(&mut self, condition: Condition, slots: &[Value]) -> Result<bool, Violation> {
        let mut answer = Ok(false);
        self.executor.run(condition.procedure, slots, &mut |path| {
            answer = match path.end {
                End::Failed(violation) => Err(violation),
                End::Done | End::Paused => Ok(true),
            };
            answer.is_ok()
        });
        answer
    }

    fn endings(
        &mut self,
        rule: RuleId,
        slots: &[Value],
        patience: Patience<'_>,
    ) -> Result<Vec<Ending>, Abandoned> {
        Schedules::new(self.program, rule, self.labelled).explore(
            &mut self.executor,
            slots,
            patience,
        )
    }

    fn step(&self, rule: RuleId, ending: Ending) -> Step {
        let Ending { outcome, record, mut facts } = ending;
        facts.extend(record.facts());
        facts.retain(|_| outcome.is_ok());
        facts.sort_unstable();
        facts.dedup();
        let label = self.labelled.then(|| record.label(self.program, &self.program.rules[rule]));
        Step { rule, outcome, facts, exchanges: record.exchanges(), label }
    }
}
