//! Actions: the points of a step at which another branch, or a do-activity, may come first.

use veristate_model::checked::{TransitionId, Value, VertexId};
use veristate_model::run::Action;

use super::Lowering;
use super::enter::Goal;
use super::key::{Key, Summary};
use super::route::{self, Track};
use super::routine::Routine;
use super::segment::Leg;
use super::slots::Use;
use crate::{Block, Expr, Mark, Stmt};

/// An action, together with what its branch does afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Exit(VertexId),
    Effect(Leg),
    Enter(VertexId, Goal),
    /// Picks a path from a pseudostate for which none is planned.
    Pick(VertexId),
    /// Stops the other branches in what the leg is to leave. With none there, it is no action.
    Abandon(Leg),
    Recall(VertexId),
    Terminate(VertexId),
    /// No action: a segment from an entry point into no region waits until the regions are entered.
    Await(TransitionId),
}

/// The value of a track whose branch is not parked, and yet has not ended: it has not begun, is
/// suspended, or took a failure back. Parked actions have the codes above it.
pub(super) const BUSY: Value = 1;

impl Lowering<'_> {
    /// A branch comes to an action: it performs it, or parks.
    pub(super) fn act(&mut self, site: Site) -> Block {
        let object = self.frame.object();
        let perform = self.procedure(Key::Perform(site));
        if self.verdicts.parking.contains(&site) || matches!(site, Site::Await(_)) {
            self.frame.trace.parks.push(perform);
            return vec![self.park(site)];
        }
        let mut now = vec![Stmt::Call(perform)];
        if self.verdicts.tallies(object)
            && (self.verdicts.counting.contains(&site) || self.verdicts.retractable.contains(&site))
        {
            now = Stmt::branch(self.is_careful(), vec![self.park(site)], now);
        }
        if !self.has_interludes(object) || matches!(site, Site::Abandon(_)) {
            return now;
        }
        let ready = self.slot(Use::ActivityReady(object));
        let park = vec![Stmt::set(ready, 0), self.park(site)];
        vec![self.call(Key::ActivityReady(object)), Stmt::If(ready.into(), park, now)]
    }

    fn park(&mut self, site: Site) -> Stmt {
        let track = self.track(site);
        let code = BUSY + self.parked.entry(track).or_default().code(site);
        self.set_code(Use::Track(track), code)
    }

    pub(super) fn track(&self, site: Site) -> Track {
        let model = self.model;
        match site {
            Site::Enter(_, Goal::Shared(target, _)) => {
                Track::at(model, route::anchor(model, target))
            }
            Site::Exit(vertex)
            | Site::Enter(vertex, _)
            | Site::Pick(vertex)
            | Site::Recall(vertex)
            | Site::Terminate(vertex) => Track::at(model, vertex),
            Site::Effect(leg) => self.crossing_track(leg),
            Site::Abandon(leg) => Track::at(model, self.origin(leg)),
            Site::Await(segment) => Track::at(model, model.transitions[segment].sources[0]),
        }
    }

    /// The behaviour that an action runs, if it has any.
    pub(super) fn routine(&self, site: Site) -> Option<Routine> {
        let routine = match site {
            Site::Exit(state) => Routine::Exit(state),
            Site::Enter(state, _) => Routine::Entry(state),
            Site::Effect(Leg::Whole(segment) | Leg::Early(segment)) => Routine::Effect(segment),
            _ => return None,
        };
        (!routine.forms(self.model).is_empty()).then_some(routine)
    }

    pub(super) fn perform(&mut self, site: Site) -> Block {
        let routine = self.routine(site);
        let retractable = routine.is_some() && self.verdicts.retractable.contains(&site);
        let mut out = Vec::from_iter(retractable.then(|| self.mark(Mark::Attempt)));
        out.extend(self.prelude(site));
        let sequel = vec![self.call(Key::Sequel(site))];
        match routine {
            None => out.extend(sequel),
            Some(routine) if self.mail.calls(routine) => {
                self.disrupts();
                out.extend(self.start_routine(routine));
                out.extend(self.run_until_call(site, routine, sequel));
            }
            Some(routine) if retractable => {
                let halted = self.slot(Use::Halted(self.frame.object()));
                let stop =
                    vec![Stmt::set(halted, 0), self.set_code(Use::Track(self.track(site)), BUSY)];
                out.push(self.call(Key::Behavior(routine, true)));
                out.extend(Stmt::branch(halted.into(), stop, sequel));
            }
            Some(routine) => {
                out.push(self.call(Key::Behavior(routine, false)));
                out.extend(sequel);
            }
        }
        out
    }

    /// What an action does before its behaviour.
    fn prelude(&mut self, site: Site) -> Block {
        let (action, rest) = match site {
            Site::Exit(state) => (Action::Exit(state), self.before_exit(state)),
            Site::Enter(state, _) => (Action::Enter(state), self.before_entry(state)),
            Site::Effect(Leg::Whole(segment) | Leg::Early(segment)) => {
                (Action::Traverse(segment), Block::new())
            }
            _ => return Block::new(),
        };
        [self.mark(Mark::Action(action))].into_iter().chain(rest).collect()
    }

    pub(super) fn sequel(&mut self, site: Site) -> Block {
        match site {
            Site::Exit(state) => self.after_exit(state),
            Site::Effect(leg @ (Leg::Whole(segment) | Leg::Early(segment))) => {
                self.after_effect(leg, segment)
            }
            Site::Effect(Leg::Fork(_)) => unreachable!("only a segment has an effect"),
            Site::Enter(state, goal) => self.after_entry(state, goal),
            Site::Pick(vertex) => {
                let mut out = self.pick_paths(&[vertex]);
                out.push(self.call(Key::Pass(vertex)));
                out
            }
            Site::Abandon(leg) => {
                let contested = if self.verdicts.parking.contains(&site) {
                    self.scope(leg)
                } else {
                    Vec::new()
                };
                let mut out: Block =
                    contested.into_iter().map(|r| self.call_last(Summary::Abandon(r))).collect();
                out.push(self.call(Key::Depart(leg)));
                out
            }
            Site::Recall(history) => self.recall(history),
            Site::Terminate(_) => self.terminate(),
            Site::Await(segment) => vec![self.call(Key::Cross(Leg::Whole(segment)))],
        }
    }

    /// Runs branches that may interleave, one after another.
    pub(super) fn spawn(&mut self, branches: Vec<Block>) -> Block {
        if branches.len() > 1 {
            let procedures = |block: &Block| Stmt::callees(block);
            self.frame.trace.spawns.push(branches.iter().map(procedures).collect());
        }
        branches.concat()
    }

    /// The same for branches that enter regions. Until it begins, such a branch shows in no active
    /// state, so it holds its track where a state around it might otherwise seem complete.
    pub(super) fn spawn_entries(&mut self, mut branches: Vec<(Track, Block)>) -> Block {
        let model = self.model;
        branches.sort_by_cached_key(|(track, _)| track.regions(model));
        let mut out = Block::new();
        for (track, body) in branches.iter_mut().skip(1) {
            if track.states_around(model).any(|state| self.completion_code(state).is_some()) {
                out.push(self.set_code(Use::Track(*track), BUSY));
                body.insert(0, self.clear(Use::Track(*track)));
            }
        }
        out.extend(self.spawn(branches.into_iter().map(|(_, body)| body).collect()));
        out
    }

    /// Whether some track that `wanted` accepts holds a branch.
    pub(super) fn any_branch(&mut self, wanted: impl Fn(Track) -> bool) -> Expr {
        let tracks = self.tracks_in_use().into_iter().filter(|&track| wanted(track));
        Expr::any(tracks.map(|track| self.is_set(Use::Track(track))).collect::<Vec<_>>())
    }
}
