//! A state of the system. Whatever is out of use is absent, so that equal states are equal values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use veristate_model::arena::IdMap;
use veristate_model::checked::{
    CheckedModel, ObjectId, RegionId, RouteId, StimulusId, Value, VariableId, VertexId,
};
use veristate_model::run::{Message, Snapshot, Timer};

use crate::PoolFull;
use crate::activity::Activity;
use crate::delay::Delayed;
use crate::execution::Turn;
use crate::timer::Running;

/// A state of the whole system. Equal states are equal values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SystemState {
    pub(crate) variables: IdMap<VariableId, Value>,
    /// Shared between states, since a step changes few of them.
    pub(crate) objects: IdMap<ObjectId, Arc<ObjectState>>,
    /// How often each signal of the environment that has a budget has come.
    pub(crate) spent: BTreeMap<StimulusId, u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectState {
    /// The state or final state of each region that has one.
    pub active: BTreeMap<RegionId, VertexId>,
    /// The join or exit point at which a region waits. Such a region has no active state.
    pub waiting: BTreeMap<RegionId, VertexId>,
    pub memory: BTreeMap<RegionId, VertexId>,
    /// The states whose completion events are pending, oldest first.
    pub completions: Vec<VertexId>,
    /// Oldest first.
    pub pool: Vec<Envelope>,
    /// The do-activities that have not ended, by their states.
    pub activities: BTreeMap<VertexId, Activity>,
    /// The rest of a step that a call has interrupted.
    pub suspended: Option<Turn>,
    /// Those of `after`, `wait` and `every`.
    pub timers: BTreeMap<Timer, Running>,
    /// Each `after` that has expired while the object was suspended.
    pub overdue: BTreeSet<Timer>,
    /// In the order of [`Timer::Delivery`].
    pub on_the_way: Vec<Delayed>,
    pub finished: bool,
}

/// An event, and who waits for its result.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Envelope {
    pub message: Message,
    /// `None` for a signal, and for a call whose caller is gone.
    pub caller: Option<Caller>,
    /// Who sent it, where that is overheard.
    pub route: Option<RouteId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Caller {
    Step(ObjectId),
    /// The do-activity of this state.
    Activity(VertexId),
}

impl SystemState {
    /// The system before any object has taken its initial transitions.
    pub(crate) fn unborn(model: &CheckedModel) -> Self {
        Self {
            variables: model.variables.map(|variable| variable.initial),
            objects: model.objects.map(|_| Arc::default()),
            spent: BTreeMap::new(),
        }
    }

    /// A state in which conditions have the values that they have where `snapshot` is shown. It is not
    /// one to step from: it has nothing of what a snapshot leaves out, and no events.
    pub fn showing(model: &CheckedModel, snapshot: &Snapshot) -> Self {
        let mut state = Self { variables: snapshot.variables.clone(), ..Self::unborn(model) };
        for &active in &snapshot.active {
            let vertex = &model.vertices[active];
            state.object_mut(vertex.object).active.extend(vertex.container.map(|it| (it, active)));
        }
        for (id, object) in model.objects.iter() {
            let own = state.object_mut(id);
            let in_final = |it| own.active.get(it).is_some_and(|&it| model.vertices[it].is_final());
            own.finished =
                own.active.is_empty() || model.vertices[object.root].regions().iter().all(in_final);
        }
        state
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut active: Vec<VertexId> =
            self.objects.values().flat_map(|object| object.active.values().copied()).collect();
        active.sort();
        let messages = |pool: &[Envelope]| pool.iter().map(|each| each.message.clone()).collect();
        let pools = self.objects.map(|object| messages(&object.pool));
        Snapshot { active, variables: self.variables.clone(), pools }
    }

    pub fn is_finished(&self, object: ObjectId) -> bool {
        self.object(object).finished
    }

    /// In the middle of a step, waiting for the result of a call.
    pub fn is_suspended(&self, object: ObjectId) -> bool {
        self.object(object).suspended.is_some()
    }

    pub(crate) fn object(&self, object: ObjectId) -> &ObjectState {
        &self.objects[object]
    }

    pub(crate) fn object_mut(&mut self, object: ObjectId) -> &mut ObjectState {
        Arc::make_mut(&mut self.objects[object])
    }

    /// The state, but for the order of its pending completion events.
    pub(crate) fn with_completions_sorted(&self) -> Self {
        let mut sorted = self.clone();
        for object in self.objects.ids().filter(|&it| !self.object(it).completions.is_sorted()) {
            sorted.object_mut(object).completions.sort();
        }
        sorted
    }

    /// A root is always active, and a pseudostate never.
    pub(crate) fn is_active(&self, model: &CheckedModel, vertex: VertexId) -> bool {
        let it = &model.vertices[vertex];
        match it.container {
            Some(region) => self.object(it.object).active.get(&region) == Some(&vertex),
            None => it.parent.is_none(),
        }
    }

    pub(crate) fn enqueue(
        &mut self,
        model: &CheckedModel,
        object: ObjectId,
        envelope: Envelope,
    ) -> Result<(), PoolFull> {
        if self.object(object).pool.len() >= model.objects[object].queue {
            return Err(PoolFull);
        }
        self.object_mut(object).pool.push(envelope);
        Ok(())
    }
}

impl ObjectState {
    /// The active states at or below `region` that have no active state inside them.
    pub fn leaves(&self, model: &CheckedModel, region: RegionId) -> Vec<VertexId> {
        let mut leaves = Vec::new();
        let mut pending = Vec::from_iter(self.active.get(&region).copied());
        while let Some(state) = pending.pop() {
            let before = pending.len();
            let regions = model.vertices[state].regions().iter().rev();
            pending.extend(regions.filter_map(|inner| self.active.get(inner)));
            if pending.len() == before {
                leaves.push(state);
            }
        }
        leaves
    }
}
