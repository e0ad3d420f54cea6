//! Stubborn sets of objects (Valmari, "Stubborn sets for reduced state space generation", 1989).
//!
//! A set is stubborn in a state if no run of the other objects from there has a step that fails to
//! commute with what the members can do now. Such a run is still possible after a member's step, and
//! meets the same goals, so the others are put off. The search's cycle proviso sees to it that they
//! get their turn.
//!
//! A set grows by ruling out its members' rivals. A kind of step that needs an event which is not in
//! the pool is ruled out by ruling out all that may send it; any other, by taking its object in.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use veristate_ir::{Expr, Layout, Place};
use veristate_model::arena::IdMap;
use veristate_model::checked::{ObjectId, Value};
use veristate_search::{Reduction, States};

use super::prospect::{Prospect, Prospects};
use super::rivals::{KindIndex, Rivals};
use crate::engine::Actor;

const NO_PANIC: &str = "no thread panics while it takes or returns its prospects";

/// What all reduced searches of one program share.
pub(super) struct Chooser<'p> {
    rivals: Rivals<'p>,
    layout: &'p Layout,
    /// One for each thread that is not choosing just now.
    idle: Mutex<Vec<Prospects<'p>>>,
}

impl<'p> Chooser<'p> {
    pub fn new(rivals: Rivals<'p>, layout: &'p Layout) -> Self {
        Self { rivals, layout, idle: Mutex::default() }
    }

    /// The objects whose pools are taken never to overflow.
    pub fn roomy(&self) -> Vec<ObjectId> {
        self.rivals.roomy()
    }

    /// From now on that is taken of none.
    pub fn tighten(&mut self) {
        self.rivals.tighten();
        self.idle = Mutex::default();
    }
}

/// The reduction of one search.
pub(super) struct Stubborn<'a, 'p> {
    pub chooser: &'a Chooser<'p>,
    /// One for each group of the space.
    pub actors: &'a [Option<Actor>],
    /// The space's own reduction, which goes on merging states.
    pub merger: Option<&'a dyn Reduction>,
    /// This object's dispatches never go before a send to it, so its pool gets as full as it can.
    pub watched: Option<ObjectId>,
    /// Whether some object that had a step was put off.
    pub has_put_off: AtomicBool,
}

impl Reduction for Stubborn<'_, '_> {
    fn merges_states(&self) -> bool {
        self.merger.is_some_and(|it| it.merges_states())
    }

    fn canonicalize(&self, states: &mut States) {
        self.merger.inspect(|it| it.canonicalize(states));
    }

    fn puts_off_groups(&self) -> bool {
        true
    }

    fn put_off(&self, states: &States, put_off: &mut [bool]) {
        let Chooser { rivals, layout, idle } = self.chooser;
        let spare = idle.lock().expect(NO_PANIC).pop();
        let mut prospects = spare.unwrap_or_else(|| Prospects::new(rivals, layout));
        for (state, flags) in states.iter().zip(put_off.chunks_exact_mut(self.actors.len())) {
            let mut choice = Choice {
                rivals,
                watched: self.watched,
                state,
                slots: layout.unpack(state),
                prospects: &mut prospects,
                seen: rivals.program.objects.map(|_| None),
            };
            let Some(members) = choice.least_set() else { continue };
            for (flag, actor) in flags.iter_mut().zip(self.actors) {
                *flag = actor.is_some_and(|it| !members[it.object]);
            }
            let mut others = members.ids().filter(|&object| !members[object]);
            if !self.has_put_off.load(Ordering::Relaxed)
                && others.any(|object| choice.prospect(object).steps > 0)
            {
                self.has_put_off.store(true, Ordering::Relaxed);
            }
        }
        idle.lock().expect(NO_PANIC).push(prospects);
    }
}

/// The choice of a set in one state.
struct Choice<'a, 'p> {
    rivals: &'a Rivals<'p>,
    watched: Option<ObjectId>,
    state: &'a [u64],
    slots: Vec<Value>,
    prospects: &'a mut Prospects<'p>,
    seen: IdMap<ObjectId, Option<Arc<Prospect>>>,
}

impl Choice<'_, '_> {
    /// Of the sets that grow from one object with a step, the first with the fewest steps.
    fn least_set(&mut self) -> Option<IdMap<ObjectId, bool>> {
        let (mut least, mut fewest) = (None, usize::MAX);
        for seed in self.rivals.program.objects.ids() {
            if fewest > 1
                && (1..fewest).contains(&self.prospect(seed).steps)
                && let Some((members, steps)) = self.grow(seed, fewest)
            {
                (least, fewest) = (Some(members), steps);
            }
        }
        least
    }

    /// A stubborn set that holds `seed`, and its number of steps, unless that would reach `limit`.
    fn grow(&mut self, seed: ObjectId, limit: usize) -> Option<(IdMap<ObjectId, bool>, usize)> {
        let rivals = self.rivals;
        let mut members = rivals.program.objects.map(|_| false);
        let mut is_ruled_out = vec![false; rivals.kinds.len()];
        let (mut joining, mut pending, mut steps) = (Some(seed), Vec::new(), 0);
        loop {
            if let Some(object) = joining.take() {
                members[object] = true;
                let prospect = self.prospect(object);
                steps += prospect.steps;
                if prospect.is_unfit || steps >= limit {
                    return None;
                }
                pending.extend(&prospect.rivals);
                if prospect.dispatches && self.watched == Some(object) {
                    pending.extend(rivals.at_end_of_pool(object));
                }
            }
            let Some(kind): Option<KindIndex> = pending.pop() else {
                return Some((members, steps));
            };
            let object = rivals.kinds[kind].object;
            if std::mem::replace(&mut is_ruled_out[kind], true)
                || members[object]
                || self.has_finished(object)
            {
                continue;
            }
            match self.lacks_event(kind) {
                true => pending.extend(&rivals.senders[kind]),
                false => joining = Some(object),
            }
        }
    }

    fn prospect(&mut self, object: ObjectId) -> Arc<Prospect> {
        let find = || self.prospects.of(self.rivals, object, self.state, &self.slots);
        self.seen[object].get_or_insert_with(find).clone()
    }

    fn has_finished(&self, object: ObjectId) -> bool {
        let finished = &self.rivals.program.objects[object].finished;
        matches!(finished, Expr::Read(Place::Slot(slot)) if self.slots[slot.0 as usize] != 0)
    }

    fn lacks_event(&self, kind: KindIndex) -> bool {
        let kind = &self.rivals.kinds[kind];
        kind.entries.zip(self.rivals.pool(kind.object)).is_some_and(|((first, last), queue)| {
            let entries = &self.slots[self.rivals.program.queues[queue].range()];
            !entries.iter().any(|entry| (first..=last).contains(entry))
        })
    }
}
