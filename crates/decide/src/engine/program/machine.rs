//! Groups as machine code, each compiled once interpreting it has cost about as much.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use veristate_ir::{ConditionId, Footprint, ProcedureId, Program};
use veristate_jit::{Alarm, Bare, BareRunner, Compiler, Ended, Output, Task};
use veristate_search::{GoalSet, GroupId, Limits, PartId, States, Stop, Successors};

use super::{Executable, Groups, OneByOne, ProgramSpace, Work};
use crate::Engine;
use crate::engine::Goal;

/// A group is interpreted at so many states or steps first, and at so many more for each of its statements.
const WARM_UP: usize = 1000;
const WARM_UP_FOR_A_STATEMENT: usize = 4;
/// Up to this many bytes of successors are not worth a look at the process's memory.
const TRIFLE: usize = 1 << 20;

/// What the threads share.
pub(super) struct MachineCode<'a> {
    executable: &'a Executable,
    groups: Vec<Lazy>,
}

struct Lazy {
    /// `None` for a group that is never compiled.
    warm_up: Option<usize>,
    interpreted: AtomicUsize,
    is_claimed: AtomicBool,
    code: OnceLock<Option<GroupCode>>,
}

struct GroupCode {
    own: Bare,
    /// If there are any, these run on the successors, which then have all the words of the layout.
    step_conditions: Option<Bare>,
}

impl<'a> MachineCode<'a> {
    pub fn new(executable: &'a Executable, groups: &Groups) -> Self {
        let program = &executable.program;
        let statements = |work| Footprint::of(program, procedures(program, work)).statements;
        let warm_up = |work| match (work, executable.engine) {
            (&Work::Rest, _) | (_, Engine::Interpreter | Engine::Reference) => None,
            // Bare machine code keeps no marks.
            _ if groups.transcribes => None,
            (_, Engine::Compiled) => Some(0),
            (_, Engine::Auto) => Some(WARM_UP + WARM_UP_FOR_A_STATEMENT * statements(work)),
        };
        let lazy = |work| Lazy {
            warm_up: warm_up(work),
            interpreted: AtomicUsize::new(0),
            is_claimed: AtomicBool::new(false),
            code: OnceLock::new(),
        };
        Self { executable, groups: groups.work.iter().map(lazy).collect() }
    }

    pub fn note_interpreted(&self, group: GroupId, count: usize) {
        self.groups[group.0 as usize].interpreted.fetch_add(count, Ordering::Relaxed);
    }

    /// The code of a group, if it is due. One thread compiles it, while the others go on without.
    fn get(&self, groups: &Groups, group: usize) -> Option<&GroupCode> {
        let lazy = &self.groups[group];
        let warm_up = lazy.warm_up?;
        let is_due = lazy.interpreted.load(Ordering::Relaxed) >= warm_up;
        if warm_up == 0 || (is_due && !lazy.is_claimed.swap(true, Ordering::Relaxed)) {
            lazy.code.get_or_init(|| self.compile(groups, group));
        }
        lazy.code.get()?.as_ref()
    }

    /// `None` where there can be no machine code. The interpreter then goes on.
    fn compile(&self, groups: &Groups, group: usize) -> Option<GroupCode> {
        let Executable { program, layout, .. } = self.executable;
        let compiler = &Compiler::new(program, layout).ok()?;
        let mut watched = vec![false; layout.parts.len()];
        groups.shape.groups[group]
            .rare_parts
            .iter()
            .for_each(|part| watched[part.0 as usize] = true);
        let work = &groups.work[group];
        let are_rules = matches!(work, Work::Steps(..));
        let is_observed = are_rules && !groups.step_conditions.is_empty();
        let words = if is_observed { layout.all_words } else { groups.shape.words };
        let task = Task { procedures: procedures(program, work), are_rules, words, watched };
        let own = Bare::compile(compiler, &task).ok()?;
        let task = Task {
            procedures: of_conditions(program, &groups.step_conditions),
            are_rules: false,
            ..task
        };
        let step_conditions =
            is_observed.then(|| Bare::compile(compiler, &task)).transpose().ok()?;
        Some(GroupCode { own, step_conditions })
    }
}

fn procedures(program: &Program, work: &Work) -> Vec<ProcedureId> {
    match work {
        Work::Steps(_, rules) => rules.iter().map(|&rule| program.rules[rule].procedure).collect(),
        Work::Conditions(conditions) => of_conditions(program, conditions),
        Work::Rest => Vec::new(),
    }
}

fn of_conditions(program: &Program, conditions: &[ConditionId]) -> Vec<ProcedureId> {
    conditions.iter().map(|&id| program.conditions[id].procedure).collect()
}

pub(super) struct MachineWorker<'a> {
    space: &'a ProgramSpace<'a>,
    limits: Limits<'a>,
    runners: Vec<Option<GroupRunner<'a>>>,
}

struct GroupRunner<'a> {
    own: BareRunner<'a>,
    step_conditions: Option<BareRunner<'a>>,
    /// The version of the settled goals for which the alarms are armed.
    armed_for: Option<usize>,
}

impl<'a> MachineWorker<'a> {
    pub fn new(space: &'a ProgramSpace<'a>, limits: Limits<'a>) -> Self {
        Self { space, limits, runners: space.groups.work.iter().map(|_| None).collect() }
    }

    /// False if the group has no machine code yet, and nothing was done.
    pub fn expand(
        &mut self,
        group: GroupId,
        from: &States,
        settled: &GoalSet,
        one_by_one: &mut OneByOne,
        into: &mut Successors,
    ) -> Result<bool, Stop> {
        let (space, group) = (self.space, group.0 as usize);
        if self.runners[group].is_none() {
            self.runners[group] = space.code.get(&space.groups, group).map(GroupRunner::new);
        }
        let Some(runner) = &mut self.runners[group] else { return Ok(false) };
        let work = &space.groups.work[group];
        runner.arm(space, work, settled);
        let mut turn = Turn { space, limits: &self.limits, work, from, one_by_one, into };
        match &mut runner.step_conditions {
            None => turn.run(&mut runner.own, from.words(), None)?,
            Some(conditions) => {
                let padded = from.widened(space.executable.layout.all_words);
                turn.run(&mut runner.own, padded.words(), Some(conditions))?;
            }
        }
        for each in std::iter::once(&mut runner.own).chain(&mut runner.step_conditions) {
            each.take_touched(&mut |part| into.touch(PartId(part)));
        }
        Ok(true)
    }
}

impl<'a> GroupRunner<'a> {
    fn new(code: &'a GroupCode) -> Self {
        let step_conditions = code.step_conditions.as_ref().map(Bare::runner);
        Self { own: code.own.runner(), step_conditions, armed_for: None }
    }

    fn arm(&mut self, space: &ProgramSpace, work: &Work, settled: &GoalSet) {
        if self.armed_for.replace(settled.version()) == Some(settled.version()) {
            return;
        }
        let is_open = |goal| space.goals.id(goal).is_some_and(|id| !settled.contains(id));
        let matters_to = |conditions: &[ConditionId], alarm| {
            conditions.iter().any(|&id| match alarm {
                Alarm::Holds(procedure) => {
                    let is_own = space.executable.program.conditions[id].procedure == procedure;
                    is_own && is_open(Goal::Condition(id.0 as usize))
                }
                Alarm::Violation(violation) => {
                    is_open(Goal::FailedCondition(id.0 as usize, violation))
                }
                Alarm::Fact(_) => false,
            })
        };
        self.own.arm(|alarm| match (work, alarm) {
            (Work::Conditions(conditions), _) => matters_to(conditions, alarm),
            (_, Alarm::Fact(fact)) => is_open(Goal::Fact(fact)),
            (_, Alarm::Violation(violation)) => is_open(Goal::Violation(violation)),
            (_, Alarm::Holds(_)) => false,
        });
        if let Some(runner) = &mut self.step_conditions {
            runner.arm(|alarm| matters_to(&space.groups.step_conditions, alarm));
        }
    }
}

/// One group's work on one batch.
struct Turn<'t, 'a> {
    space: &'t ProgramSpace<'t>,
    limits: &'t Limits<'t>,
    work: &'t Work,
    from: &'t States,
    one_by_one: &'t mut OneByOne<'a>,
    into: &'t mut Successors,
}

impl Turn<'_, '_> {
    fn run(
        &mut self,
        own: &mut BareRunner,
        states: &[u64],
        mut observer: Option<&mut BareRunner>,
    ) -> Result<(), Stop> {
        let words = states.len() / self.from.len().max(1);
        let mut observed = Successors::new(words);
        let mut failed = vec![false; self.from.len()];
        let mut next = 0;
        loop {
            let made = if observer.is_some() { &mut observed } else { &mut *self.into };
            let output = Output {
                states: made.states.words_mut(),
                sources: &mut made.sources,
                failed: &mut failed,
            };
            let ended = own.run(states, next, output);
            if let Ended::Full(_) = ended {
                make_room(made, words, self.limits)?;
            }
            if let Some(observer) = &mut observer {
                self.observe(observer, &mut observed);
            }
            next = match ended {
                Ended::Done => break,
                Ended::Full(source) => source,
                Ended::Referred(source) => {
                    self.one_by_one.expand(
                        self.work,
                        source as u32,
                        self.from.get(source),
                        self.into,
                    )?;
                    source + 1
                }
            };
        }
        if matches!(self.work, Work::Steps(..)) && failed.iter().fold(false, |any, &it| any | it) {
            self.into
                .failed
                .extend((0..).zip(failed).filter_map(|(source, failed)| failed.then_some(source)));
            self.into.failed.sort_unstable();
        }
        Ok(())
    }

    /// Asks the conditions on steps of the successors in `observed`, and passes those on.
    fn observe(&mut self, conditions: &mut BareRunner, observed: &mut Successors) {
        let (layout, ids) = (&self.space.executable.layout, &self.space.groups.step_conditions);
        let (states, sources, failed) =
            (&mut Vec::new(), &mut Vec::new(), &mut vec![false; observed.sources.len()]);
        let mut next = 0;
        while let Ended::Referred(at) =
            conditions.run(observed.states.words(), next, Output { states, sources, failed })
        {
            self.one_by_one.ask(
                ids,
                observed.sources[at],
                &layout.unpack(observed.states.get(at)),
                self.into,
            );
            next = at + 1;
        }
        for (&source, state) in observed.sources.iter().zip(observed.states.iter()) {
            self.into.push(source, &state[..layout.state_words]);
        }
        observed.clear();
    }
}

/// Doubles the capacity of `successors`.
fn make_room(successors: &mut Successors, words: usize, limits: &Limits) -> Result<(), Stop> {
    let states = successors.states.words_mut();
    let wanted = 2 * successors.sources.capacity().min(states.capacity() / words).max(128);
    if wanted * words * 8 > TRIFLE {
        limits.check_time()?;
        limits.check_memory(wanted as u64 * (words as u64 * 8 + 4))?;
    }
    states.reserve(wanted * words - states.len());
    successors.sources.reserve(wanted - successors.sources.len());
    Ok(())
}
