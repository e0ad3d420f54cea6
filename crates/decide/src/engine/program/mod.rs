//! A step program as a state space.
//!
//! Each group is interpreted at first. One that the search keeps asking about is compiled, and from
//! then on only the states that its machine code refers back are taken one by one.

mod clocks;
mod executable;
mod groups;
mod lettered;
#[cfg(feature = "jit")]
mod machine;
mod one_by_one;
mod timed;
#[cfg(feature = "jit")]
mod truth;

use std::cmp::Ordering;

use veristate_model::checked::{CheckedModel, Value};
use veristate_search::{
    GoalSet, GroupId, Limits, NextState, Shape, States, Stop, Successors, Worker,
};

use super::{Goal, Goals, Grouping, Space};
pub use executable::{Executable, Runner};
use groups::{Groups, Work};
use one_by_one::OneByOne;
pub use one_by_one::within;

/// Gives the goals of a state that has no step.
pub type AtRest<'a> = Box<dyn Fn(&[Value]) -> Vec<Goal> + Sync + 'a>;

struct ProgramSpace<'a> {
    executable: &'a Executable,
    goals: &'a Goals<'a>,
    at_rest: AtRest<'a>,
    groups: Groups,
    #[cfg(feature = "jit")]
    code: machine::MachineCode<'a>,
}

impl Executable {
    pub fn space<'a>(
        &'a self,
        model: &CheckedModel,
        goals: &'a Goals<'a>,
        grouping: Grouping,
        at_rest: AtRest<'a>,
    ) -> Space<'a> {
        let groups = Groups::new(self, model, goals, grouping);
        let actors = groups.actors.clone();
        Space { states: Box::new(ProgramSpace::new(self, goals, at_rest, groups)), actors }
    }
}

impl<'a> ProgramSpace<'a> {
    fn new(
        executable: &'a Executable,
        goals: &'a Goals<'a>,
        at_rest: AtRest<'a>,
        groups: Groups,
    ) -> Self {
        Self {
            #[cfg(feature = "jit")]
            code: machine::MachineCode::new(executable, &groups),
            executable,
            goals,
            at_rest,
            groups,
        }
    }
}

impl NextState for ProgramSpace<'_> {
    fn shape(&self) -> &Shape {
        &self.groups.shape
    }

    fn initial(&self, limits: &Limits, into: &mut Successors) -> Result<(), Stop> {
        OneByOne::new(self, *limits).start(into)
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn Worker + 'a> {
        Box::new(ProgramWorker {
            space: self,
            one_by_one: OneByOne::new(self, limits),
            #[cfg(feature = "jit")]
            machine: machine::MachineWorker::new(self, limits),
        })
    }

    /// The layout is fixed by the program, so this is an order of slot values.
    fn compare(&self, left: &[u64], right: &[u64]) -> Ordering {
        left.cmp(right)
    }
}

struct ProgramWorker<'a> {
    space: &'a ProgramSpace<'a>,
    one_by_one: OneByOne<'a>,
    #[cfg(feature = "jit")]
    machine: machine::MachineWorker<'a>,
}

impl Worker for ProgramWorker<'_> {
    fn expand(
        &mut self,
        group: GroupId,
        from: &States,
        settled: &GoalSet,
        into: &mut Successors,
    ) -> Result<(), Stop> {
        let work = &self.space.groups.work[group.0 as usize];
        if !matches!(work, Work::Steps(..)) && settled.is_all() {
            return Ok(());
        }
        let first = into.sources.len();
        #[cfg(feature = "jit")]
        let is_done = self.machine.expand(group, from, settled, &mut self.one_by_one, into)?;
        #[cfg(not(feature = "jit"))]
        let is_done = false;
        if !is_done {
            (0..)
                .zip(from.iter())
                .try_for_each(|(at, state)| self.one_by_one.expand(work, at, state, into))?;
            #[cfg(feature = "jit")]
            self.space.code.note_interpreted(group, from.len().max(into.sources.len() - first));
        }
        self.one_by_one.report_touched(into);
        if let Work::Steps(object, _) = work
            && !self.space.executable.program.objects[*object].scheduler.is_empty()
        {
            drop_repeats(into, first);
        }
        Ok(())
    }
}

/// Keeps each successor of a state once, from the position `first` on. The scheduler merges some
/// equal ones and machine code does not, and the count of steps is not to depend on who made them.
fn drop_repeats(successors: &mut Successors, first: usize) {
    let Successors { states, sources, .. } = successors;
    let mut made: Vec<_> = sources.drain(first..).zip(states.iter().skip(first)).collect();
    made.chunk_by_mut(|a, b| a.0 == b.0).for_each(<[_]>::sort_unstable);
    made.dedup();
    sources.extend(made.iter().map(|&(source, _)| source));
    let kept: Vec<_> = made.iter().flat_map(|&(_, state)| state).copied().collect();
    states.truncate(first);
    states.words_mut().extend(kept);
}
