//! The rules that take up parked branches, and the end of a step.

use veristate_model::checked::{ObjectId, PseudostateKind, RegionId};

use super::Lowering;
use super::action::{BUSY, Site};
use super::enter::Goal;
use super::key::{Key, Summary};
use super::route::{self, Track};
use super::segment::Leg;
use super::slots::{Life, Use};
use crate::{Block, Expr, RuleKind, Stmt, Storage};

impl Lowering<'_> {
    pub(super) fn declare_scheduler(&mut self, object: ObjectId) {
        self.frame.object = Some(object);
        let mut rules = Vec::new();
        for track in self.tracks_in_use() {
            if self.parked.contains_key(&track) || self.verdicts.retracts(object) {
                rules.push(self.rule(RuleKind::Branch, Key::Last(Summary::Branch(track))));
            }
        }
        if self.has_interludes(object) {
            rules.push(self.rule(RuleKind::Interlude, Key::Last(Summary::Interlude(object))));
        }
        self.program.objects[object].scheduler = rules;
        self.program.objects[object].care = self.slots.get(&Use::Care(object)).copied();
    }

    /// The actions that can be parked in a track, each with the track's value.
    fn parked_in(&self, track: Track) -> Vec<(i64, Site)> {
        let all = self.parked.get(&track).map(|sites| sites.all()).unwrap_or_default();
        all.into_iter().map(|(code, site)| (BUSY + code, site)).collect()
    }

    pub(super) fn branch_rule(&mut self, track: Track) -> Block {
        let model = self.model;
        let mut out = Block::new();
        if model.options.ordered_regions {
            let rank = |track: Track| (track.regions(model), track);
            for earlier in self.tracks_in_use().into_iter().filter(|&each| rank(each) < rank(track))
            {
                let slot = self.slot(Use::Track(earlier));
                let acting = self
                    .parked_in(earlier)
                    .into_iter()
                    .filter(|(_, site)| !matches!(site, Site::Await(_)));
                let cases = acting.map(|(code, _)| (code, vec![Stmt::Require(false.into())]));
                out.extend(Stmt::switch(slot.into(), cases.collect(), Block::new()));
            }
        }
        let mut cases = Vec::new();
        for (code, site) in self.parked_in(track) {
            if !matches!(site, Site::Await(_)) {
                let mut body = vec![self.clear(Use::Track(track)), self.call(Key::Perform(site))];
                if let Site::Exit(state) = site {
                    body.extend(self.resume_leaving(state));
                }
                cases.push((code, body));
            }
        }
        out.extend(Stmt::switch(
            self.slot(Use::Track(track)).into(),
            cases,
            vec![Stmt::Require(false.into())],
        ));
        out.push(self.call_last(Summary::EndStep(self.frame.object())));
        out
    }

    pub(super) fn abandon_inside(&mut self, region: RegionId) -> Block {
        let model = self.model;
        self.clear_all(self.frame.object(), |purpose, _| match purpose {
            Use::Track(track) => track.lies_in(model, region),
            Use::Then(inner) => Track::Region(inner).lies_in(model, region),
            _ => false,
        })
    }

    /// What others have done can spare a parked branch its action: it then goes on at once.
    pub(super) fn catch_up(&mut self, object: ObjectId) -> Block {
        let again = self.register();
        let mut round = Block::new();
        for track in self.tracks_in_use() {
            let mut cases = Vec::new();
            for (code, site) in self.parked_in(track) {
                if let Some((spared, onward)) = self.way_round(site, track) {
                    let go_on = [Stmt::set(again, 1), self.clear(Use::Track(track))]
                        .into_iter()
                        .chain(onward);
                    cases.push((code, Stmt::when(spared, go_on.collect())));
                }
            }
            round.extend(Stmt::switch(self.slot(Use::Track(track)).into(), cases, Block::new()));
        }
        for region in self.shape.regions[object].clone() {
            for (code, leg) in self.leaving.get(&region).map(|legs| legs.all()).unwrap_or_default()
            {
                let Leg::Early(segment) = leg else { continue };
                let leaving = Expr::equal(self.slot(Use::Then(region)), code);
                let is_last = Expr::all([leaving, Expr::negate(self.must_wait(segment))]);
                let mut restart =
                    vec![Stmt::set(again, 1), self.call_last(Summary::Abandon(region))];
                restart.extend(self.set_out(Leg::Whole(segment)));
                round.extend(Stmt::when(is_last, restart));
            }
        }
        if round.is_empty() {
            return round;
        }
        round.insert(0, Stmt::set(again, 0));
        vec![Stmt::set(again, 1), Stmt::While(again.into(), round)]
    }

    /// When a parked action is no action after all, and what its branch does instead.
    fn way_round(&mut self, site: Site, own: Track) -> Option<(Expr, Block)> {
        let model = self.model;
        let alone_in = |this: &mut Self, regions: &[RegionId]| {
            let others = this.any_branch(|track| {
                track != own && regions.iter().any(|&r| track.lies_in(model, r))
            });
            (Expr::negate(others), vec![this.call(Key::Perform(site))])
        };
        match site {
            Site::Abandon(leg) => Some(alone_in(self, &self.scope(leg))),
            Site::Await(segment) => {
                Some(alone_in(self, model.vertices[route::kept_state(model, segment)?].regions()))
            }
            Site::Enter(state, goal @ Goal::Shared(..)) => {
                Some((self.is_active(state), self.further_in(state, goal)?.1))
            }
            Site::Effect(Leg::Early(segment)) => {
                Some((Expr::negate(self.must_wait(segment)), self.set_out(Leg::Whole(segment))))
            }
            _ => None,
        }
    }

    /// Ends a rule: the step is suspended, is paused, or is over.
    pub(super) fn end_step(&mut self, object: ObjectId) -> Block {
        let mut rest = vec![self.call_last(Summary::Conclude(object))];
        if !self.program.objects[object].scheduler.is_empty() {
            rest = Stmt::branch(self.any_branch(|_| true), vec![Stmt::Pause], rest);
        }
        let mut out = vec![self.call_last(Summary::CatchUp(object))];
        out.extend(Stmt::when(Expr::negate(self.is_suspended(object)), rest));
        out
    }

    pub(super) fn conclude(&mut self, object: ObjectId) -> Block {
        let mut out = self.answer_caller(object);
        if self.slots.contains_key(&Use::Finished(object)) {
            let regions = self.model.vertices[self.model.objects[object].root].regions();
            let all_final =
                Expr::all(regions.iter().map(|&each| self.is_in_final(each)).collect::<Vec<_>>());
            if all_final.constant() != Some(0) {
                out.extend(Stmt::when(all_final, vec![self.call_last(Summary::Finish(object))]));
            }
        }
        out.extend(self.forget_needless_memory(object));
        out.extend(self.clear_all(object, |purpose, slot| {
            purpose.life() == Life::Step && slot.storage == Storage::Stored
        }));
        out
    }

    /// Whether the object has a terminate, or a final state in each top region.
    pub(super) fn can_finish(&self, object: ObjectId) -> bool {
        let model = self.model;
        let has_final = |&region: &RegionId| {
            self.shape.states[region].iter().any(|&s| model.vertices[s].is_final())
        };
        model.vertices[model.objects[object].root].regions().iter().all(has_final)
            || self.shape.vertices[object]
                .iter()
                .any(|&each| route::is(model, each, PseudostateKind::Terminate))
    }

    /// Stops every branch, and finishes the object with no state active.
    pub(super) fn terminate(&mut self) -> Block {
        let object = self.frame.object();
        let mut out = Block::new();
        for &region in self.model.vertices[self.model.objects[object].root].regions() {
            out.push(self.call_last(Summary::Abandon(region)));
        }
        for region in self.shape.regions[object].clone() {
            out.push(self.clear(Use::Region(region)));
        }
        out.push(self.call_last(Summary::Finish(object)));
        out
    }

    /// Keeps only the attributes and the final states.
    pub(super) fn finish(&mut self, object: ObjectId) -> Block {
        let activities = self.shape.activities[object].clone();
        let mut out: Block =
            activities.into_iter().map(|state| self.call(Key::StopActivity(state))).collect();
        out.extend(self.answer_waiting_calls(object));
        out.extend(self.stop_all_timers(object));
        let code = &self.program.objects[object];
        for queue in code.pool.iter().map(|pool| pool.queue).chain(code.completions) {
            out.extend(self.program.queues[queue].slots().map(|slot| Stmt::set(slot, 0)));
        }
        out.extend(self.clear_all(object, |purpose, _| matches!(purpose, Use::Memory(_))));
        out.push(Stmt::set(self.slot(Use::Finished(object)), 1));
        out
    }
}
