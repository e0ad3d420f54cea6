//! Completion events: a state raises one at the moment when it becomes complete.

use veristate_model::checked::{ObjectId, Operator, Value, VertexId};

use super::Lowering;
use super::commute::Resource;
use super::key::{Key, Summary};
use super::routine::Routine;
use super::slots::Use;
use crate::{Block, Expr, QueueId, Stmt, Tie};

impl Lowering<'_> {
    /// How many completion events of a state and of those inside it can be pending at once.
    pub(super) fn most_completions(&self, state: VertexId) -> u32 {
        let in_region = |&region| {
            self.shape.states[region].iter().map(|&each| self.most_completions(each)).max()
        };
        let inside: u32 = self.model.vertices[state].regions().iter().filter_map(in_region).sum();
        inside + u32::from(self.completion_code(state).is_some())
    }

    /// The state's entry in the queue, if it has a completion transition.
    pub(super) fn completion_code(&self, state: VertexId) -> Option<Value> {
        let completing = &self.shape.completing[self.model.vertices[state].object];
        completing.binary_search(&state).ok().map(|position| position as Value + 1)
    }

    fn completions(&self) -> QueueId {
        self.program.objects[self.frame.object()]
            .completions
            .expect("a state that completes has a queue")
    }

    pub(super) fn has_completion_pending(&mut self, object: ObjectId) -> Expr {
        let queue = self.program.objects[object].completions;
        queue.map_or(false.into(), |queue| Expr::differ(self.entry(queue, 0.into()), 0))
    }

    /// Called where a branch ends inside an active state, or its activity ends.
    pub(super) fn complete_if_done(&mut self, state: VertexId) -> Block {
        Vec::from_iter(
            self.completion_code(state).map(|_| self.call_last(Summary::TryComplete(state))),
        )
    }

    pub(super) fn try_complete(&mut self, state: VertexId) -> Block {
        let model = self.model;
        let code = self.completion_code(state).expect("the state has a completion transition");
        self.writes(Resource::Completion(state));
        let mut conditions = vec![self.is_complete(state)];
        if model.vertices[state]
            .state()
            .is_some_and(|it| !it.regions.is_empty() || !it.connection_points.is_empty())
        {
            let running =
                self.any_branch(|track| track.states_around(model).any(|each| each == state));
            conditions.push(Expr::negate(running));
        }
        Stmt::when(Expr::all(conditions), vec![Stmt::Push(self.completions(), code.into())])
    }

    /// Whether the state's activity has ended, and each of its regions is inactive or in a final state.
    pub(super) fn is_complete(&mut self, state: VertexId) -> Expr {
        let mut conditions = Vec::new();
        if self.has_activity(state) {
            conditions.push(Expr::equal(self.slot(Use::Point(Routine::Activity(state))), 0));
        }
        for &region in self.model.vertices[state].regions() {
            conditions.push(Expr::any([
                Expr::equal(self.slot(Use::Region(region)), 0),
                self.is_in_final(region),
            ]));
        }
        Expr::all(conditions)
    }

    pub(super) fn is_in_final(&mut self, region: veristate_model::checked::RegionId) -> Expr {
        let mut finals = self.shape.states[region].clone();
        finals.retain(|&state| self.model.vertices[state].is_final());
        Expr::any(finals.into_iter().map(|state| self.is_active(state)).collect::<Vec<_>>())
    }

    /// The event is dropped if the state is left.
    pub(super) fn drop_completion(&mut self, state: VertexId) -> Block {
        let Some(code) = self.completion_code(state) else { return Block::new() };
        let queue = self.completions();
        self.for_each_entry(queue, |_, position, entry| {
            let is_own = Expr::binary(Operator::Equal, entry, code);
            Stmt::when(is_own, vec![Stmt::Remove(queue, position)])
        })
    }

    pub(super) fn completion_rule(&mut self, object: ObjectId) -> Block {
        let queue = self.completions();
        let ready = Expr::all([
            self.has_completion_pending(object),
            Expr::negate(self.is_suspended(object)),
        ]);
        let mut out = vec![Stmt::Require(ready)];
        let oldest = self.entry(queue, 0.into());
        let oldest = self.copy(oldest, &mut out);
        out.push(Stmt::Remove(queue, 0.into()));
        let states = self.shape.completing[object].clone();
        let slot = self.program.queues[queue].first;
        self.program.ties.extend((1..).zip(&states).map(|(code, &state)| Tie {
            slot,
            value: Some(code),
            state,
        }));
        let cases =
            (1..).zip(states.into_iter().map(|state| vec![self.call(Key::OfferCompletion(state))]));
        out.extend(Stmt::switch(oldest, cases.collect(), Block::new()));
        out.push(self.call_last(Summary::EndStep(object)));
        out
    }
}
