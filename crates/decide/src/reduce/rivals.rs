//! Which steps may fail to commute.
//!
//! Steps share *resources*: each stored slot is one, but all the places of a queue are one together.
//! Two steps of different objects commute unless one writes a resource that the other uses. What a
//! condition on steps reads counts as read by every step, and what a condition on states reads, as
//! read by a step that writes any of it.
//!
//! A *roomy* pool is one that is taken never to overflow. Its resource is only its end: a send writes
//! that, and the owner reads it when it looks past the last entry. Taking an entry out commutes with
//! a send, and a send disables none of the owner's steps.

use std::collections::BTreeSet;

use veristate_ir::{Access, Footprint, Program, QueueId, Role, Run, SlotId, StepKind, Storage};
use veristate_model::arena::IdMap;
use veristate_model::checked::{CheckedModel, ObjectId, Value};

/// A position in [`Rivals::kinds`].
pub(super) type KindIndex = usize;

pub(super) struct Rivals<'p> {
    pub program: &'p Program,
    pub kinds: Vec<StepKind>,
    /// For each kind, those that may send what it dispatches.
    pub senders: Vec<Vec<KindIndex>>,
    roomy: IdMap<QueueId, bool>,
    defers: IdMap<ObjectId, bool>,
    /// By the first slot of the resource, as are all resources here.
    readers: IdMap<SlotId, Vec<KindIndex>>,
    writers: IdMap<SlotId, Vec<KindIndex>>,
    read_after_steps: BTreeSet<SlotId>,
    read_by_conditions: Vec<BTreeSet<SlotId>>,
}

impl<'p> Rivals<'p> {
    /// Takes every pool to be roomy that other objects send to, and do nothing else to.
    pub fn new(model: &CheckedModel, program: &'p Program) -> Self {
        let mut defers = program.objects.map(|_| false);
        for vertex in model.vertices.values() {
            defers[vertex.object] |= vertex.state().is_some_and(|it| !it.deferred.is_empty());
        }
        let kinds = StepKind::all(model, program);
        let mut rivals = Self {
            program,
            senders: senders(program, &kinds),
            roomy: only_sent_to(program, &kinds),
            kinds,
            defers,
            readers: IdMap::default(),
            writers: IdMap::default(),
            read_after_steps: BTreeSet::new(),
            read_by_conditions: Vec::new(),
        };
        for condition in program.conditions.values() {
            let read = rivals.resources(&Footprint::of(program, [condition.procedure]).reads);
            match condition.on_step {
                true => rivals.read_after_steps.extend(read),
                false => rivals.read_by_conditions.push(read),
            }
        }
        rivals.index();
        rivals
    }

    /// The objects whose pools are roomy.
    pub fn roomy(&self) -> Vec<ObjectId> {
        let is_roomy = |&object: &ObjectId| self.pool(object).is_some_and(|it| self.roomy[it]);
        self.program.objects.ids().filter(is_roomy).collect()
    }

    /// From now on no pool is roomy.
    pub fn tighten(&mut self) {
        self.roomy = self.roomy.map(|_| false);
        self.index();
    }

    pub fn pool(&self, object: ObjectId) -> Option<QueueId> {
        self.program.objects[object].pool.as_ref().map(|pool| pool.queue)
    }

    /// The kinds that may send to the object, or empty its pool. Only for a roomy pool.
    pub fn at_end_of_pool(&self, object: ObjectId) -> &[KindIndex] {
        self.pool(object).map_or(&[], |queue| &self.writers[self.program.queues[queue].first])
    }

    /// The kinds of other objects that may change the steps that `object` has in the state `slots`,
    /// or be changed by them. Finding those steps made `accesses`.
    pub fn of(
        &self,
        object: ObjectId,
        slots: &[Value],
        accesses: &[(SlotId, Access)],
    ) -> Vec<KindIndex> {
        let (mut read, mut written) = (self.read_after_steps.clone(), BTreeSet::new());
        for &(slot, access) in accesses {
            let Some(resource) = self.resource(slot) else { continue };
            let roomy = self.roomy_queue(slot);
            if access.assigned || access.pushed || (access.removed && roomy.is_none()) {
                written.insert(resource);
            } else if access.read && roomy.is_none_or(|it| self.sees_end(object, it, slot, slots)) {
                read.insert(resource);
            }
        }
        let watching = self.read_by_conditions.iter().filter(|it| !it.is_disjoint(&written));
        read.extend(watching.flatten());
        let writers = read.union(&written).flat_map(|&resource| &self.writers[resource]);
        let readers = written.iter().flat_map(|&resource| &self.readers[resource]);
        let others = writers.chain(readers).filter(|&&kind| self.kinds[kind].object != object);
        Vec::from_iter(others.copied().collect::<BTreeSet<_>>())
    }

    /// Whether `object`, in reading this place of a pool, may have learnt where the entries end. A
    /// sender reads only to see that there is room.
    fn sees_end(&self, object: ObjectId, queue: QueueId, place: SlotId, slots: &[Value]) -> bool {
        let is_last = place.0 as usize + 1 == self.program.queues[queue].range().end;
        self.pool(object) == Some(queue)
            && (slots[place.0 as usize] == 0 || (is_last && self.defers[object]))
    }

    fn index(&mut self) {
        let program = self.program;
        let [mut readers, mut writers] = [(); 2].map(|()| program.slots.map(|_| Vec::new()));
        for (index, StepKind { effects, .. }) in self.kinds.iter().enumerate() {
            let mut read = self.resources(&effects.reads);
            read.retain(|&slot| self.roomy_queue(slot).is_none());
            let pushes = effects.pushes.iter().map(|(queue, ..)| queue);
            let removals = effects.removals.iter().filter(|&&queue| !self.roomy[queue]);
            let mut written = self.resources(&effects.writes);
            written.extend(pushes.chain(removals).map(|&queue| program.queues[queue].first));
            read.union(&self.read_after_steps).for_each(|&slot| readers[slot].push(index));
            written.into_iter().for_each(|slot| writers[slot].push(index));
        }
        (self.readers, self.writers) = (readers, writers);
    }

    fn resources(&self, runs: &BTreeSet<Run>) -> BTreeSet<SlotId> {
        runs.iter().flat_map(|run| run.slots()).filter_map(|slot| self.resource(slot)).collect()
    }

    fn resource(&self, id: SlotId) -> Option<SlotId> {
        let slot = &self.program.slots[id];
        match slot.role {
            Role::Queued(queue) => Some(self.program.queues[queue].first),
            _ => (slot.storage == Storage::Stored).then_some(id),
        }
    }

    fn roomy_queue(&self, slot: SlotId) -> Option<QueueId> {
        queue_of(self.program, slot).filter(|&queue| self.roomy[queue])
    }
}

fn queue_of(program: &Program, slot: SlotId) -> Option<QueueId> {
    match program.slots[slot].role {
        Role::Queued(queue) => Some(queue),
        _ => None,
    }
}

fn senders(program: &Program, kinds: &[StepKind]) -> Vec<Vec<KindIndex>> {
    let mut pushes = program.queues.map(|_| Vec::new());
    for (index, kind) in kinds.iter().enumerate() {
        for &(queue, low, high) in &kind.effects.pushes {
            pushes[queue].push((index, low, high));
        }
    }
    let of_kind = |kind: &StepKind| {
        let (pool, (first, last)) = (program.objects[kind.object].pool.as_ref()?, kind.entries?);
        let fitting = pushes[pool.queue].iter().filter(|it| it.1 <= last && first <= it.2);
        Some(fitting.map(|&(index, ..)| index).collect())
    };
    kinds.iter().map(|kind| of_kind(kind).unwrap_or_default()).collect()
}

/// A do-activity that is abandoned in a call rewrites its entry in the callee's pool.
fn only_sent_to(program: &Program, kinds: &[StepKind]) -> IdMap<QueueId, bool> {
    let [mut sent_to, mut rewritten] = [(); 2].map(|()| program.queues.map(|_| false));
    for StepKind { object, effects, .. } in kinds {
        let is_foreign = |queue| program.slots[program.queues[queue].first].owner != Some(*object);
        effects.pushes.iter().for_each(|&(queue, ..)| sent_to[queue] |= is_foreign(queue));
        for queue in effects.writes.iter().filter_map(|run| queue_of(program, run.first)) {
            rewritten[queue] |= is_foreign(queue);
        }
    }
    program.queues.ids().for_each(|queue| sent_to[queue] &= !rewritten[queue]);
    sent_to
}
