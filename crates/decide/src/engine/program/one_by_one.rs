//! The work of a group at one state, in full: by the scheduler, and with every goal.

use veristate_ir::{Abandoned, ConditionId, Patience, Step, Stepper};
use veristate_model::checked::Value;
use veristate_search::{Limits, PartId, Stop, Successors};

use super::{ProgramSpace, Runner, Work};
use crate::engine::Goal;

pub(super) struct OneByOne<'a> {
    space: &'a ProgramSpace<'a>,
    limits: Limits<'a>,
    stepper: Stepper<'a, Runner<'a>>,
    /// Whether anything has run since touched parts were last reported.
    has_run: bool,
}

impl<'a> OneByOne<'a> {
    pub fn new(space: &'a ProgramSpace<'a>, limits: Limits<'a>) -> Self {
        let stepper = Stepper::new(&space.executable.program, space.executable.runner(), false);
        Self { space, limits, stepper, has_run: false }
    }

    pub fn start(&mut self, into: &mut Successors) -> Result<(), Stop> {
        let steps = within(&self.limits, |patience| self.stepper.initial_steps(patience))?;
        steps.into_iter().for_each(|step| self.add(0, step, into));
        Ok(())
    }

    pub fn expand(
        &mut self,
        work: &Work,
        source: u32,
        state: &[u64],
        into: &mut Successors,
    ) -> Result<(), Stop> {
        self.limits.check_time()?;
        self.has_run = true;
        let slots = self.space.executable.layout.unpack(state);
        match work {
            Work::Steps(_, rules) => {
                for &rule in rules {
                    let steps = within(&self.limits, |patience| {
                        self.stepper.steps_of(rule, &slots, patience)
                    })?;
                    steps.into_iter().for_each(|step| self.add(source, step, into));
                }
            }
            Work::Conditions(conditions) => self.ask(conditions, source, &slots, into),
            Work::Rest => (self.space.at_rest)(&slots)
                .into_iter()
                .for_each(|goal| self.raise(source, goal, into)),
        }
        Ok(())
    }

    fn add(&mut self, source: u32, step: Step, into: &mut Successors) {
        match step.outcome {
            Ok(slots) => {
                let mut state = vec![0; self.space.groups.shape.words];
                self.space.executable.layout.pack_into(&slots, &mut state);
                if self.space.groups.transcribes {
                    state.pop();
                    state.extend(self.space.executable.transcripts.word(&step.exchanges));
                }
                into.push(source, &state);
                step.facts.into_iter().for_each(|fact| self.raise(source, Goal::Fact(fact), into));
                self.ask(&self.space.groups.step_conditions, source, &slots, into);
            }
            Err(violation) => {
                into.fail(source);
                self.raise(source, Goal::Violation(violation), into);
            }
        }
    }

    pub fn ask(
        &mut self,
        conditions: &[ConditionId],
        source: u32,
        slots: &[Value],
        into: &mut Successors,
    ) {
        self.has_run = true;
        for &id in conditions {
            match self.stepper.holds(self.space.executable.program.conditions[id], slots) {
                Ok(false) => {}
                Ok(true) => self.raise(source, Goal::Condition(id.0 as usize), into),
                Err(violation) => {
                    self.raise(source, Goal::FailedCondition(id.0 as usize, violation), into)
                }
            }
        }
    }

    fn raise(&self, source: u32, goal: Goal, into: &mut Successors) {
        into.raised.extend(self.space.goals.id(goal).map(|id| (source, id)));
    }

    pub fn report_touched(&mut self, into: &mut Successors) {
        if std::mem::take(&mut self.has_run) {
            let layout = &self.space.executable.layout;
            self.stepper.executor().take_touched(layout, &mut |part| into.touch(PartId(part)));
            into.touched.dedup();
        }
    }
}

/// Lets a stepper do `job`, for as long as `limits` allow.
pub fn within<T>(
    limits: &Limits,
    job: impl FnOnce(Patience<'_>) -> Result<T, Abandoned>,
) -> Result<T, Stop> {
    /// Measuring the process is not worth its time for less than this.
    const TRIFLE: usize = 1 << 20;
    let mut verdict = Ok(());
    let result = job(&mut |bytes| {
        // What the stepper holds is resident already, and its lists may be about to double.
        let has_room = || if bytes < TRIFLE { Ok(()) } else { limits.check_memory(bytes as u64) };
        verdict = limits.check_time().and_then(|()| has_room());
        verdict.is_ok()
    });
    result.map_err(|Abandoned| verdict.expect_err("a stepper gives up only when told to"))
}
