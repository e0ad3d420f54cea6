//! The end of a step, and the end of an object.

use crate::behavior::Reply;
use crate::communication::default_result;
use crate::execution::Execution;
use crate::state::ObjectState;

impl Execution<'_> {
    /// Ends the object's turn if it has nothing left to do or is suspended, and says whether it did.
    pub fn end_turn(&mut self) -> bool {
        // A step that only ends a timer leaves a suspended one as it is.
        if self.own().suspended.is_some() {
            return true;
        }
        let turn = &self.progress.turn;
        if turn.interrupted.is_none() && !turn.branches.is_empty() {
            return false;
        }
        let turn = std::mem::take(&mut self.progress.turn);
        if turn.interrupted.is_some() {
            self.own_mut().suspended = Some(turn);
            return true;
        }
        if let Some(dispatched) = &turn.dispatched {
            self.reply(dispatched, turn.result);
        }
        let model = self.model;
        let in_final =
            |it| self.own().active.get(it).is_some_and(|&v| model.vertices[v].is_final());
        if model.vertices[self.root()].regions().iter().all(in_final) {
            self.finish();
        }
        self.forget_needless_memory();
        true
    }

    /// Stops every branch, and finishes the object with no state active.
    pub fn terminate(&mut self) {
        self.progress.turn.branches.clear();
        self.own_mut().active.clear();
        self.finish();
    }

    /// Keeps only the final states. Calls that wait in the pool get the default result.
    fn finish(&mut self) {
        for state in Vec::from_iter(self.own().activities.keys().copied()) {
            self.abandon_activity(state);
        }
        let ObjectState { active, pool, .. } = std::mem::take(self.own_mut());
        *self.own_mut() = ObjectState { active, finished: true, ..ObjectState::default() };
        for lost in pool {
            self.answer(&lost, Reply::Held(default_result(self.model, lost.message.event)));
        }
    }
}
