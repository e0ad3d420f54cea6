//! Which states of an object have anything to do with each event.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use veristate_model::checked::{
    CheckedModel, EventId, RegionId, Statement, StatementKind, TransitionId, Trigger, VertexId,
};

/// For each event that can come to an object.
pub(super) type Interests = FxHashMap<EventId, Interest>;

#[derive(Default)]
pub(super) struct Interest {
    /// The transitions that the event triggers, under each of their sources. Ascending.
    pub triggered: BTreeMap<VertexId, Vec<TransitionId>>,
    pub deferring: BTreeSet<VertexId>,
    /// The states whose do-activities accept it.
    pub accepting: BTreeSet<VertexId>,
    /// Under each state, by region, its substates that are or hold a source or a deferring state.
    below: BTreeMap<VertexId, BTreeMap<RegionId, BTreeSet<VertexId>>>,
}

/// `vertices` are those of one object, and `events` those that can come to it.
pub(super) fn interests(
    model: &CheckedModel,
    vertices: &[VertexId],
    events: &[EventId],
) -> Interests {
    let mut interests: Interests =
        events.iter().map(|&event| (event, Interest::default())).collect();
    for &vertex in vertices {
        let Some(state) = model.vertices[vertex].state() else { continue };
        let mut note = |event, add: &dyn Fn(&mut Interest)| {
            if let Some(interest) = interests.get_mut(&event) {
                add(interest);
                interest.lead_to(model, vertex);
            }
        };
        for &transition in &model.vertices[vertex].outgoing {
            for event in triggering(model, transition, events) {
                note(event, &|interest| {
                    interest.triggered.entry(vertex).or_default().push(transition)
                });
            }
        }
        for &event in &state.deferred {
            note(event, &|interest| _ = interest.deferring.insert(vertex));
        }
        for form in state.do_activity.forms() {
            Statement::walk(&form.body, &mut |statement| {
                if let StatementKind::Accept { event, .. } = statement.kind {
                    note(event, &|interest| _ = interest.accepting.insert(vertex));
                }
            });
        }
    }
    interests
}

/// The events that the transition names, and for `any`, those that no transition out of its source does.
fn triggering(
    model: &CheckedModel,
    transition: TransitionId,
    events: &[EventId],
) -> BTreeSet<EventId> {
    let named = |&each: &TransitionId| {
        model.transitions[each].triggers.iter().filter_map(|trigger| match trigger {
            Trigger::Event(event) => Some(*event),
            _ => None,
        })
    };
    let mut triggering: BTreeSet<_> = named(&transition).collect();
    let own = &model.transitions[transition];
    if own.triggers.iter().any(|trigger| matches!(trigger, Trigger::Any)) {
        let siblings = own.sources.iter().flat_map(|&source| &model.vertices[source].outgoing);
        let taken: BTreeSet<_> = siblings.flat_map(named).collect();
        triggering.extend(events.iter().filter(|event| !taken.contains(event)));
    }
    triggering
}

impl Interest {
    /// Only the transitions out of one state.
    pub fn of_state(state: VertexId, transitions: Vec<TransitionId>) -> Interest {
        Interest { triggered: BTreeMap::from([(state, transitions)]), ..Interest::default() }
    }

    pub fn triggered_in(&self, state: VertexId) -> &[TransitionId] {
        self.triggered.get(&state).map_or(&[], Vec::as_slice)
    }

    /// The regions of `state` that have a part in the event, each with those of its states.
    pub fn below(&self, state: VertexId) -> Vec<(RegionId, Vec<VertexId>)> {
        let regions = self.below.get(&state).into_iter().flatten();
        regions.map(|(&region, states)| (region, states.iter().copied().collect())).collect()
    }

    fn lead_to(&mut self, model: &CheckedModel, mut state: VertexId) {
        while let Some(region) = model.vertices[state].container {
            let parent = model.regions[region].state;
            if !self.below.entry(parent).or_default().entry(region).or_default().insert(state) {
                return;
            }
            state = parent;
        }
    }
}
