//! Remembers what each line did to each set of explanations, so that a line like one before costs a
//! look-up. What is remembered is bounded: when it is full, all is forgotten but where the runs are.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;

use super::Fault;
use super::entry::Said;
use super::explain::{Explainer, Explanations};
use super::observation::{Observation, Unobserved};
use crate::closure::{Passage, Way};
use crate::graph::Situation;

veristate_model::id!(SetId);
veristate_model::id!(ObservationId);

/// How many things are remembered, beyond those that the runs need.
const CAPACITY: usize = 50_000;

pub struct Memory<'m> {
    pub explainer: Explainer<'m>,
    sets: IdMap<SetId, Rc<Explanations>>,
    set_ids: FxHashMap<Rc<Explanations>, SetId>,
    observations: IdMap<ObservationId, Result<Observation, Unobserved>>,
    observation_ids: FxHashMap<Said, ObservationId>,
    successors: FxHashMap<(SetId, Passage, Option<ObservationId>), SetId>,
    /// How many ways the sets have in all.
    ways: usize,
    /// The size after the last forgetting.
    needed: usize,
}

impl<'m> Memory<'m> {
    pub fn new(explainer: Explainer<'m>) -> Self {
        let (sets, set_ids, observations, observation_ids, successors) = Default::default();
        let (ways, needed) = (0, 0);
        Self { explainer, sets, set_ids, observations, observation_ids, successors, ways, needed }
    }

    pub fn set(&self, id: SetId) -> Rc<Explanations> {
        self.sets[id].clone()
    }

    pub fn intern(&mut self, ways: Explanations) -> SetId {
        *self.set_ids.entry(Rc::new(ways)).or_insert_with_key(|ways| {
            self.ways += ways.len();
            self.sets.push(ways.clone())
        })
    }

    /// What `observe` makes of an entry.
    pub fn observation(
        &mut self,
        said: &Said,
        observe: impl FnOnce(&Explainer) -> Result<Observation, Unobserved>,
    ) -> Result<ObservationId, &Unobserved> {
        let id = self.observation_ids.get(said).copied().unwrap_or_else(|| {
            let id = self.observations.push(observe(&self.explainer));
            *self.observation_ids.entry(said.clone()).or_insert(id)
        });
        self.observations[id].as_ref().map(|_| id)
    }

    /// With nothing `seen`, only time passes.
    pub fn after(
        &mut self,
        set: SetId,
        passage: Passage,
        seen: Option<ObservationId>,
    ) -> Result<SetId, Fault> {
        if let Some(&known) = self.successors.get(&(set, passage, seen)) {
            return Ok(known);
        }
        let ways = match seen.map(|seen| &self.observations[seen]) {
            Some(Ok(observation)) => self.explainer.after(&self.sets[set], passage, observation)?,
            Some(Err(_)) => unreachable!("only an observation is given an id"),
            None => self.explainer.after_time(&self.sets[set], passage)?,
        };
        let next = self.intern(ways);
        self.successors.insert((set, passage, seen), next);
        Ok(next)
    }

    /// The more `runs` there are, the more it costs to forget, and so the longer that is put off.
    pub fn is_full(&self, runs: usize) -> bool {
        self.size() > CAPACITY + 2 * self.needed + runs
    }

    /// Forgets all but the `kept` sets, which get new ids.
    pub fn forget<'a>(&mut self, kept: impl Iterator<Item = &'a mut SetId>) {
        let situations = self.explainer.graph.forget();
        let sets = std::mem::take(&mut self.sets);
        self.set_ids.clear();
        self.observations = IdMap::default();
        self.observation_ids.clear();
        self.successors.clear();
        self.ways = 0;
        let mut renamed = FxHashMap::default();
        for id in kept {
            *id = *renamed.entry(*id).or_insert_with(|| {
                let moved = |way: &Way<()>| {
                    let node = self.explainer.graph.intern(Situation::clone(&situations[way.node]));
                    Way { node, ..way.clone() }
                };
                let ways: BTreeSet<_> = sets[*id].iter().map(moved).collect();
                self.intern(ways.into_iter().collect())
            });
        }
        self.needed = self.size();
    }

    fn size(&self) -> usize {
        self.explainer.graph.len() + self.ways + self.observations.len() + self.successors.len()
    }
}
