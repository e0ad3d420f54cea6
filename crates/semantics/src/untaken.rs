//! What becomes of a signal from outside that is no step, because its object does not take it.
//!
//! The model's environment never sends such a signal, but a real one may.

use veristate_model::checked::{StimulusId, Value};
use veristate_model::run::{Cause, Message};

use crate::chooser::each_way;
use crate::dispatch::{Offer, own_causes};
use crate::execution::{Execution, Journal, Progress, Turn};
use crate::state::Envelope;
use crate::{System, SystemState};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Untaken {
    /// It fires nothing, or its object has finished.
    Ignored,
    /// It is deferred, and waits in the pool of this state.
    Deferred(SystemState),
}

impl System<'_> {
    /// Each way in which the signal may be left untaken now.
    pub fn untaken(
        &self,
        state: &SystemState,
        id: StimulusId,
        arguments: &[Value],
    ) -> Vec<Untaken> {
        let (model, stimulus) = (self.model, &self.model.environment[id]);
        let object = stimulus.target;
        if !own_causes(state, object).contains(&Cause::Pool(object)) {
            return Vec::from_iter(state.is_finished(object).then_some(Untaken::Ignored));
        }
        let message = Message { event: stimulus.event, arguments: arguments.to_vec() };
        let ways = each_way(|chooser| {
            let (turn, unknowns) = (Turn::default(), self.assumed.clone());
            let progress = Progress { system: state.clone(), object, turn, unknowns };
            let journal = Journal { chooser, guide: None, notes: Vec::new() };
            let mut execution = Execution { model, progress, journal };
            let is_admitted = execution.admit(id, arguments).ok()?;
            match execution
                .offer(Envelope { message: message.clone(), caller: None, route: None })
                .ok()?
            {
                Offer::Ignored => Some(Untaken::Ignored),
                Offer::Deferred if is_admitted => {
                    let posted = self.post(&execution.progress.system, object, message.clone());
                    posted.ok().map(Untaken::Deferred)
                }
                Offer::Deferred | Offer::Taken(_) => None,
            }
        });
        let mut ways: Vec<Untaken> = ways.into_iter().flatten().collect();
        ways.sort();
        ways.dedup();
        ways
    }
}
