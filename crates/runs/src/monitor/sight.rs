//! Which steps a log shows, and which transitions it has covered.

use std::collections::BTreeSet;

use veristate_model::arena::IdMap;
use veristate_model::checked::{CheckedModel, EventId, ObjectId, StimulusId, TransitionId};
use veristate_model::run::{Cause, Message};

use super::Settings;
use crate::closure::{Ledger, Way};
use crate::graph::{Edge, Graph, NodeId};
use crate::{TooLarge, drawn};

/// The marks of a way are the transitions that every run along it has fired, and that are not yet
/// known to be covered.
pub struct Sight {
    /// The signals that the log shows when an object takes them from the environment.
    pub direct: Vec<StimulusId>,
    /// Those that it shows when the object takes them from its pool.
    pooled: BTreeSet<(ObjectId, EventId)>,
    hidden: Vec<StimulusId>,
    drawn: IdMap<TransitionId, TransitionId>,
    covered: BTreeSet<u32>,
}

impl Sight {
    pub fn new(model: &CheckedModel, settings: &Settings) -> Self {
        let environment = &model.environment;
        let (hidden, shown): (Vec<_>, Vec<_>) =
            environment.ids().partition(|&it| settings.hidden.contains(&environment[it].event));
        let (timed, direct): (Vec<_>, Vec<_>) =
            shown.into_iter().partition(|&it| environment[it].every.is_some());
        let timed = timed.into_iter().map(|it| (environment[it].target, environment[it].event));
        let observed = (settings.observed.iter())
            .flat_map(|&event| model.objects.ids().map(move |object| (object, event)));
        let pooled = timed.chain(observed).collect();
        Self { direct, pooled, hidden, drawn: drawn::transitions(model), covered: BTreeSet::new() }
    }

    /// The objects that the log may show getting the event.
    pub fn receivers(&self, model: &CheckedModel, event: EventId) -> Vec<ObjectId> {
        let direct = self.direct.iter().map(|&it| &model.environment[it]);
        let all = direct.map(|it| (it.target, it.event)).chain(self.pooled.iter().copied());
        Vec::from_iter(BTreeSet::from_iter(all.filter(|it| it.1 == event).map(|it| it.0)))
    }

    pub fn is_pooled(&self, object: ObjectId, event: EventId) -> bool {
        self.pooled.contains(&(object, event))
    }

    /// The event that the log shows an object taking from its pool in this step.
    pub fn shown<'e>(&self, edge: &'e Edge) -> Option<(ObjectId, &'e Message)> {
        let Some(Cause::Pool(object)) = edge.cause else { return None };
        let message = edge.story.received.as_ref()?;
        self.is_pooled(object, message.event).then_some((object, message))
    }

    /// Takes as covered what all of the ways have fired.
    pub fn credit(&mut self, ways: &mut [Way<()>]) {
        let common = ways.iter().map(|way| way.marks.clone()).reduce(|all, more| &all & &more);
        self.covered.extend(common.unwrap_or_default());
        ways.iter_mut().for_each(|way| way.marks.retain(|it| !self.covered.contains(it)));
    }

    /// Each transition as drawn, and whether it is covered.
    pub fn coverage(&self) -> Vec<(TransitionId, bool)> {
        let first_copies = self.drawn.iter().filter(|(id, first)| id == *first);
        first_copies.map(|(id, _)| (id, self.covered.contains(&id.0))).collect()
    }
}

impl Ledger for Sight {
    type Key = ();
    const MERGES: bool = true;

    fn stimuli(&self) -> &[StimulusId] {
        &self.hidden
    }

    fn hides(&self, edge: &Edge) -> bool {
        self.shown(edge).is_none()
    }

    fn book(
        &mut self,
        _graph: &Graph,
        _from: Option<NodeId>,
        edge: &Edge,
        way: &mut Way<()>,
    ) -> Result<(), TooLarge> {
        let fired = edge.story.fired.iter().map(|&it| self.drawn[it].0);
        way.marks.extend(fired.filter(|it| !self.covered.contains(it)));
        Ok(())
    }
}
