//! Actions: exits, effects, entries, picks. Nothing comes between the parts of one, but a call.

use veristate_model::checked::{Behavior, PseudostateKind, RegionId, TransitionId, VertexId};
use veristate_model::run::Violation;

use crate::behavior::Frame;
use crate::branch::{Act, Branch, Move};
use crate::execution::{Execution, Halt};
use crate::nesting::Nesting;
use crate::state::Caller;

impl<'a> Execution<'a> {
    pub fn perform(&mut self, it: Move) -> Result<(), Halt> {
        if let Some(action) = it.act.action() {
            self.journal.act(action);
        }
        self.before_behavior(it);
        match self.behavior_of(it.act) {
            Some(behavior) => self.run_on(it, behavior, Frame::start(behavior, self.message())),
            None => self.after_behavior(it),
        }
    }

    /// Goes on with the action that a call interrupted.
    pub fn resume(&mut self) -> Result<(), Halt> {
        let (it, frame) = self.progress.turn.interrupted.take().expect("a call interrupted it");
        let behavior = self.behavior_of(it.act).expect("a call stands in a behaviour");
        self.run_on(it, behavior, frame)
    }

    /// What follows the effect of a segment: its region waits, or branches make for its targets.
    pub fn arrive(&mut self, segment: TransitionId) {
        if let Some((region, vertex)) = self.must_wait(segment) {
            self.own_mut().waiting.insert(region, vertex);
            return;
        }
        let (scope, targets) =
            (self.model.scope(segment), &self.model.transitions[segment].targets);
        self.own_mut()
            .waiting
            .retain(|region, at| !scope.contains(region) && !targets.contains(at));
        self.progress.turn.branches.extend(targets.iter().copied().map(Branch::towards));
    }

    fn behavior_of(&self, act: Act) -> Option<&'a Behavior> {
        let model = self.model;
        match act {
            Act::Exit(state) => model.vertices[state].state()?.exit.for_event(self.event()),
            Act::Enter(state) => model.vertices[state].state()?.entry.for_event(self.event()),
            Act::Effect(segment) => model.transitions[segment].effect.as_ref(),
            _ => None,
        }
    }

    /// Runs the action's behaviour to its end, or to a call.
    fn run_on(&mut self, it: Move, behavior: &Behavior, mut frame: Frame) -> Result<(), Halt> {
        while frame.statement(behavior).is_some() {
            self.run_statement(behavior, &mut frame, Caller::Step(self.progress.object))?;
            if frame.reply.is_some() {
                self.progress.turn.interrupted = Some((it, frame));
                return Ok(());
            }
        }
        self.after_behavior(it)
    }

    fn before_behavior(&mut self, Move { branch, act }: Move) {
        match act {
            Act::Exit(state) => {
                self.abandon_activity(state);
                self.stop_timers(state);
                let (model, regions) = (self.model, self.model.vertices[state].regions());
                // Regions that wait for this very branch do so until it has arrived.
                let awaited = branch.segment().map_or(&[][..], |it| &model.transitions[it].targets);
                let waiting = &mut self.own_mut().waiting;
                waiting.retain(|region, at| !regions.contains(region) || awaited.contains(at));
                self.own_mut().completions.retain(|&pending| pending != state);
            }
            Act::Enter(state) => {
                let region = self.container(state);
                self.own_mut().active.insert(region, state);
                self.own_mut().memory.remove(&region);
            }
            _ => {}
        }
    }

    fn after_behavior(&mut self, Move { branch, act }: Move) -> Result<(), Halt> {
        match act {
            Act::Exit(state) => self.finish_exit(state),
            Act::Effect(segment) => self.finish_effect(segment)?,
            Act::Enter(state) => self.finish_entry(branch, state)?,
            Act::Pick(vertex) => self.pick_path(branch, vertex)?,
            Act::Abandon(segment) => self.abandon_others(branch, segment),
            Act::Recall(history) => {
                self.progress.turn.branches.remove(&branch);
                self.recall(history);
            }
            Act::Terminate => self.terminate(),
        }
        Ok(())
    }

    fn abandon_others(&mut self, branch: Branch, segment: TransitionId) {
        let (model, left) = (self.model, self.departure(segment));
        let others: Vec<_> = self.others_in(branch, &left).collect();
        self.progress.turn.branches.retain(|each| !others.contains(each));
        // One of them may have left a state whose regions still wait for it to reach their join.
        let mut waiting = self.own().waiting.clone();
        waiting.retain(|&region, _| {
            let state = model.regions[region].state;
            self.is_active(state) || !model.lies_in(state, &left)
        });
        self.own_mut().waiting = waiting;
    }

    fn finish_exit(&mut self, state: VertexId) {
        let region = self.container(state);
        self.own_mut().active.remove(&region);
        if !self.model.vertices[state].is_final() {
            self.own_mut().memory.insert(region, state);
        }
    }

    /// Within one region, the entry of a target with no entry behaviour is part of this action.
    fn finish_effect(&mut self, segment: TransitionId) -> Result<(), Halt> {
        self.progress.turn.branches.remove(&Branch::Along(segment));
        self.arrive(segment);
        let (vertices, transition) = (&self.model.vertices, &self.model.transitions[segment]);
        if let (&[source], &[target]) = (&transition.sources[..], &transition.targets[..])
            && vertices[source].container == vertices[target].container
            && !self.model.is(source, PseudostateKind::Fork)
            && vertices[target].pseudostate().is_none()
            && !self.is_active(target)
            && self.behavior_of(Act::Enter(target)).is_none()
        {
            self.perform(Move { branch: Branch::towards(target), act: Act::Enter(target) })?;
        }
        Ok(())
    }

    /// Starts the state's timers and activity, and a branch in each region that no branch is heading for.
    fn finish_entry(&mut self, branch: Branch, state: VertexId) -> Result<(), Halt> {
        self.start_timers(state)?;
        self.start_activity(state);
        if branch.place(self.model) == state {
            self.progress.turn.branches.remove(&branch);
        }
        let deep = matches!(branch, Branch::Towards { deep: true, .. });
        let mut unclaimed = self.model.vertices[state].regions().to_vec();
        unclaimed.retain(|&region| !self.is_claimed(region));
        for region in unclaimed {
            if !(deep && self.restore(region, true))
                && let Some(initial) = self.model.regions[region].initial
            {
                self.begin(initial);
            }
        }
        Ok(())
    }

    fn is_claimed(&self, region: RegionId) -> bool {
        let claims = |&target: &VertexId| self.model.claims(target, region);
        self.progress.turn.branches.iter().any(|branch| match branch {
            Branch::Towards { target, .. } | Branch::Forking(target) => claims(target),
            Branch::Along(segment) => self.model.transitions[*segment].targets.iter().any(claims),
        })
    }

    fn pick_path(&mut self, branch: Branch, vertex: VertexId) -> Result<(), Halt> {
        let paths = self.paths_from(vertex)?;
        if paths.is_empty() {
            return Err(Violation::StuckChoice(self.stuck_at(vertex)).into());
        }
        let Some(path) = self.journal.pick_path(paths) else { return Ok(()) };
        self.adopt(&path);
        if vertex == self.root() {
            self.finish_entry(branch, vertex)?;
        }
        Ok(())
    }

    /// For an object that cannot start, the initial pseudostate of the first region with no path.
    fn stuck_at(&mut self, vertex: VertexId) -> VertexId {
        let model = self.model;
        let regions = model.vertices[vertex].regions().iter();
        let initials =
            regions.filter_map(|&it| model.regions[it].initial).map(|it| model.source(it));
        let mut blocked = initials.clone().filter(|&it| self.paths_from(it) == Ok(Vec::new()));
        blocked.next().or(initials.into_iter().next()).unwrap_or(vertex)
    }

    fn container(&self, state: VertexId) -> RegionId {
        self.model.vertices[state].container.expect("a root is neither entered nor left")
    }
}
