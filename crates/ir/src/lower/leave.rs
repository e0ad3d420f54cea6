//! Leaving states, from the innermost out.
//!
//! A leg leaves its regions by plain calls. If an exit parks, the region is still not empty when they
//! return: the leg then waits in [`Use::Then`], and the last exit of the region takes it up.

use veristate_model::checked::{RegionId, VertexId};

use super::Lowering;
use super::action::Site;
use super::commute::Resource;
use super::key::{Key, Summary};
use super::route;
use super::segment::Leg;
use super::slots::Use;
use crate::{Block, Expr, Stmt};
use veristate_model::checked::Operator;

impl Lowering<'_> {
    pub(super) fn depart(&mut self, leg: Leg) -> Block {
        let (scope, origin) = (self.scope(leg), self.origin(leg));
        let cross = self.procedure(Key::Cross(leg));
        let mut exits = Vec::new();
        for &region in &scope {
            let known = route::child_in(self.model, region, origin);
            let key = known.map_or(Key::LeaveRegion(region), Key::LeaveState);
            exits.push(vec![self.call(key)]);
            for state in
                known.map_or_else(|| self.shape.states[region].clone(), |state| vec![state])
            {
                self.frame.trace.follows.push((Site::Exit(state), cross));
            }
        }
        let mut out = self.spawn(exits);
        let onward = vec![self.call(Key::Cross(leg))];
        let mut wait = Block::new();
        let mut all_left = Vec::new();
        for &region in &scope {
            if self.exits_may_stop(region) {
                let code = self.leaving.entry(region).or_default().code(leg);
                let left = self.is_left(region);
                wait.extend(Stmt::when(
                    Expr::negate(left.clone()),
                    vec![self.set_code(Use::Then(region), code)],
                ));
                all_left.push(left);
            }
        }
        out.extend(Stmt::branch(Expr::all(all_left), onward, wait));
        out
    }

    pub(super) fn leave_region(&mut self, region: RegionId) -> Block {
        let states = self.shape.states[region].clone();
        let cases = states
            .into_iter()
            .map(|state| (state, vec![self.call(Key::LeaveState(state))]))
            .collect();
        self.on_state(region, cases, Block::new())
    }

    pub(super) fn leave_state(&mut self, state: VertexId) -> Block {
        let regions = self.model.vertices[state].regions();
        let inner =
            regions.iter().map(|&region| vec![self.call(Key::LeaveRegion(region))]).collect();
        let mut out = self.spawn(inner);
        out.extend(self.exit_once_empty(state));
        out
    }

    fn exit_once_empty(&mut self, state: VertexId) -> Block {
        let mut regions = self.model.vertices[state].regions().to_vec();
        regions.retain(|&region| self.exits_may_stop(region));
        let empty =
            Expr::all(regions.into_iter().map(|region| self.is_left(region)).collect::<Vec<_>>());
        Stmt::when(empty, self.act(Site::Exit(state)))
    }

    /// What an exit does before its behaviour.
    pub(super) fn before_exit(&mut self, state: VertexId) -> Block {
        let mut out = self.stop_timers(state);
        if self.has_activity(state) {
            out.push(self.call(Key::StopActivity(state)));
        }
        out.extend(self.end_waiting(self.model.vertices[state].regions()));
        out.extend(self.drop_completion(state));
        out
    }

    pub(super) fn after_exit(&mut self, state: VertexId) -> Block {
        let region = self.container(state);
        self.writes(Resource::Active(state));
        let mut out = vec![self.clear(Use::Region(region))];
        if self.remembers(region) && !self.model.vertices[state].is_final() {
            out.push(Stmt::set(self.slot(Use::Memory(region)), self.shape.codes[state]));
        }
        out
    }

    /// Goes on after an exit that was parked or suspended, if it emptied its region.
    pub(super) fn resume_leaving(&mut self, state: VertexId) -> Block {
        let region = self.container(state);
        Stmt::when(self.is_left(region), vec![self.call_last(Summary::Left(region))])
    }

    pub(super) fn after_leaving(&mut self, region: RegionId) -> Block {
        let state = self.model.regions[region].state;
        let mut outwards = Block::new();
        if self.procedures.contains_key(&Key::LeaveState(state)) {
            outwards.extend(self.exit_once_empty(state));
            outwards.extend(self.resume_leaving(state));
        }
        let Some(legs) = self.leaving.get(&region).map(|legs| legs.all()) else { return outwards };
        let mut cases = Vec::new();
        for (code, leg) in legs {
            let mut others = self.scope(leg);
            others.retain(|&other| other != region);
            let all_left =
                Expr::all(others.into_iter().map(|each| self.is_left(each)).collect::<Vec<_>>());
            let mut body = vec![self.clear(Use::Then(region))];
            body.extend(Stmt::when(all_left, vec![self.call(Key::Cross(leg))]));
            cases.push((code, body));
        }
        Stmt::switch(self.slot(Use::Then(region)).into(), cases, outwards)
    }

    /// Whether no state of the region is active.
    fn is_left(&mut self, region: RegionId) -> Expr {
        let slot = self.slot(Use::Region(region));
        let waits = (!self.shape.meetings[region].is_empty())
            .then(|| Expr::binary(Operator::Greater, slot, self.shape.states[region].len() as i64));
        Expr::any([Expr::equal(slot, 0)].into_iter().chain(waits))
    }

    /// Whether leaving the region can return before it is empty.
    fn exits_may_stop(&self, region: RegionId) -> bool {
        let object = self.frame.object();
        self.verdicts.stopping.contains(&region)
            || self.can_suspend(object)
            || self.has_interludes(object)
    }

    pub(super) fn container(&self, state: VertexId) -> RegionId {
        self.model.vertices[state].container.expect("a root is neither entered nor left")
    }
}
