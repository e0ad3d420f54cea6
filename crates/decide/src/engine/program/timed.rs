//! A step program as a timed system.

use veristate_ir::RuleId;
use veristate_model::checked::CheckedModel;
use veristate_search::{GoalSet, GroupId, Limits, NextState, States, Stop, Successors, Worker};
use veristate_zones::{Frame, Guard, Location, Step, TimedSystem, TimedWorker, Words};

use super::clocks::Readiness;
use super::groups::{Groups, Work};
use super::{AtRest, Executable, ProgramSpace};
use crate::engine::{Actor, Cast, Grouping, Telling};

struct ProgramSystem<'a> {
    executable: &'a Executable,
    /// Each of its groups has one actor, and at most one timer.
    space: Box<dyn NextState + 'a>,
    duties: Vec<Duty>,
    cast: Cast,
}

/// What a group of the space does.
#[derive(Clone, Copy)]
enum Duty {
    /// With one of its rules.
    Steps(Actor, RuleId),
    Conditions,
    Rest,
    Stay,
}

impl Executable {
    pub fn timed<'a>(
        &'a self,
        model: &CheckedModel,
        telling: Telling<'a>,
        at_rest: AtRest<'a>,
    ) -> Box<dyn TimedSystem + 'a> {
        let (duties, space): (_, Box<dyn NextState>) = match telling {
            Telling::Goals(goals) => {
                let groups = Groups::new(self, model, goals, Grouping::ByRule);
                (duties(&groups), Box::new(ProgramSpace::new(self, goals, at_rest, groups)))
            }
            Telling::Letters(conditions) => {
                let space = self.lettered_space(model, conditions, false);
                ([duties(&space.steps.groups), vec![Duty::Stay]].concat(), Box::new(space))
            }
        };
        Box::new(ProgramSystem { executable: self, space, duties, cast: Cast::of(model) })
    }
}

fn duties(groups: &Groups) -> Vec<Duty> {
    let duty = |(work, actor): (&Work, &Option<Actor>)| match work {
        Work::Steps(_, rules) => Duty::Steps(actor.expect("steps have their actor"), rules[0]),
        Work::Conditions(_) => Duty::Conditions,
        Work::Rest => Duty::Rest,
    };
    groups.work.iter().zip(&groups.actors).map(duty).collect()
}

impl TimedSystem for ProgramSystem<'_> {
    fn words(&self) -> usize {
        self.executable.layout.state_words
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn TimedWorker + 'a> {
        let made = Successors::new(self.space.shape().words);
        Box::new(Describer { system: self, limits, worker: self.space.worker(limits), made })
    }
}

impl ProgramSystem<'_> {
    /// `None` if the group has nothing to do in this state, given the steps of the groups before it.
    fn readiness(&self, group: GroupId, state: &[u64], so_far: &Location) -> Option<Readiness> {
        let at_once = Readiness { guard: Guard::Always, is_instant: false };
        let is_patient = self.space.shape().groups[group.0 as usize].tier > 0;
        match self.duties[group.0 as usize] {
            Duty::Steps(..) if is_patient && so_far.frame.is_urgent => None,
            Duty::Steps(_, rule) => self.executable.readiness(rule, state),
            Duty::Rest => so_far.steps.is_empty().then_some(at_once),
            Duty::Conditions | Duty::Stay => Some(at_once),
        }
    }

    fn group(&self, duty: Duty, readiness: Readiness) -> GroupId {
        match duty {
            Duty::Steps(actor, _) => self.cast.group(Some(actor), readiness.is_instant),
            _ => self.cast.stay(),
        }
    }

    fn step(&self, group: GroupId, from: &Frame, guard: Guard, successor: &[u64]) -> Step {
        let (state, letter) = successor.split_at(self.words());
        let mut target = Words::from(state);
        let timing = self.executable.take_timing(from, guard, &mut target);
        Step { group, target: Some(target), timing, letter: letter.into() }
    }
}

struct Describer<'a> {
    system: &'a ProgramSystem<'a>,
    limits: Limits<'a>,
    worker: Box<dyn Worker + 'a>,
    made: Successors,
}

impl TimedWorker for Describer<'_> {
    fn start(&mut self) -> Result<Location, Stop> {
        let (system, made, frame) = (self.system, &mut self.made, Frame::default());
        made.clear();
        system.space.initial(&self.limits, made)?;
        let step =
            |state| system.step(system.cast.group(None, false), &frame, Guard::Always, state);
        let steps = made.states.iter().map(step).collect();
        let raised = made.raised.iter().map(|&(_, goal)| (Guard::Always, goal)).collect();
        Ok(Location { frame, steps, raised })
    }

    fn locations(&mut self, from: &States, settled: &GoalSet) -> Result<Vec<Location>, Stop> {
        let (system, shape) = (self.system, self.system.space.shape());
        let empty =
            |state| Location { frame: system.executable.frame(state), ..Location::default() };
        let mut locations: Vec<Location> = from.iter().map(empty).collect();
        let from = from.widened(shape.words);
        let (mut sources, mut states) = (Vec::new(), States::new(shape.words));
        for (id, &duty) in shape.group_ids().zip(&system.duties) {
            sources.clear();
            states.clear();
            for (at, state) in from.iter().enumerate() {
                if let Some(readiness) = system.readiness(id, state, &locations[at]) {
                    sources.push((at, readiness));
                    states.push(state);
                }
            }
            if !sources.is_empty() {
                self.made.clear();
                self.worker.expand(id, &states, settled, &mut self.made)?;
                self.share_out(duty, &sources, &mut locations);
            }
        }
        Ok(locations)
    }
}

impl Describer<'_> {
    /// Adds what a group has made to the locations that were its sources.
    fn share_out(&self, duty: Duty, sources: &[(usize, Readiness)], locations: &mut [Location]) {
        let (system, made) = (self.system, &self.made);
        let successors = made.sources.iter().zip(made.states.iter().map(Some));
        for (&source, successor) in successors.chain(made.failed.iter().map(|it| (it, None))) {
            let (at, readiness @ Readiness { guard, .. }) = sources[source as usize];
            let (Location { frame, steps, .. }, group) =
                (&mut locations[at], system.group(duty, readiness));
            frame.is_urgent |= matches!(duty, Duty::Steps(actor, _) if actor.holds_time_still());
            steps.push(match successor {
                Some(successor) => system.step(group, frame, guard, successor),
                None => Step::failing(group, guard),
            });
        }
        for &(source, goal) in &made.raised {
            let (at, readiness) = sources[source as usize];
            locations[at].raised.push((readiness.guard, goal));
        }
    }
}
