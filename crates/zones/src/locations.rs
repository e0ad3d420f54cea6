//! The locations that a search has met. The system describes each once, however many zones it has.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use veristate_search::{GoalId, GroupId, StateStore, States};

use crate::{Frame, Guard, Location, Step, Time, Timing, Words};

/// Locations are numbered as they are met.
pub(crate) type LocationId = u32;

/// Where the steps to the initial states begin. It has no packed state.
pub(crate) const START: LocationId = 0;

pub(crate) struct Locations {
    words: usize,
    /// Of all but [`START`].
    states: StateStore,
    records: Vec<Option<Record>>,
    edges: Vec<Edge>,
    raised: Vec<(Guard, GoalId)>,
    frames: IndexSet<Frame, FxBuildHasher>,
    labels: IndexSet<Label, FxBuildHasher>,
    /// The largest constant so far.
    pub largest: Time,
}

/// A step without its ends.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Label {
    pub group: GroupId,
    pub timing: Timing,
    pub letter: Words,
}

#[derive(Clone)]
struct Record {
    frame: u32,
    edges: Range<u32>,
    raised: Range<u32>,
}

#[derive(Clone, Copy)]
struct Edge {
    /// [`START`] if the step has no successor.
    target: LocationId,
    label: u32,
}

impl Locations {
    pub fn new(words: usize, start: Location) -> Self {
        let mut locations = Self {
            words,
            states: StateStore::new(words),
            records: vec![None],
            edges: Vec::new(),
            raised: Vec::new(),
            frames: IndexSet::default(),
            labels: IndexSet::default(),
            largest: 0,
        };
        locations.describe(START, Location { frame: Frame::default(), ..start });
        locations
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The most memory that describing locations with so many steps takes.
    pub fn bytes_for(&self, steps: usize) -> u64 {
        let for_a_step = size_of::<Edge>() + size_of::<Record>() + 8 * self.words;
        let has_numbers_left = self.edges.len() + steps < u32::MAX as usize;
        let bytes = self.states.bytes_to_grow() + (steps * for_a_step) as u64;
        if has_numbers_left { bytes } else { u64::MAX / 2 }
    }

    pub fn number(&mut self, state: &[u64]) -> LocationId {
        let (number, is_new) = self.states.insert(state);
        self.records.extend(is_new.then_some(None));
        number + 1
    }

    pub fn state(&self, id: LocationId) -> &[u64] {
        self.states.get(id - 1)
    }

    pub fn states(&self, ids: impl IntoIterator<Item = LocationId>) -> States {
        let mut states = States::new(self.words);
        ids.into_iter().for_each(|id| states.push(self.state(id)));
        states
    }

    pub fn is_described(&self, id: LocationId) -> bool {
        self.records[id as usize].is_some()
    }

    pub fn describe(&mut self, id: LocationId, mut location: Location) {
        // Sorted, so that nothing depends on which engine made the steps, or on which thread.
        location.steps.sort_unstable();
        location.steps.dedup();
        location.raised.sort_unstable();
        location.raised.dedup();
        let (first_edge, first_raised) = (self.edges.len() as u32, self.raised.len() as u32);
        for Step { group, target, timing, letter } in location.steps {
            let target = target.map_or(START, |state| self.number(&state));
            let label = self.labels.insert_full(Label { group, timing, letter }).0 as u32;
            self.edges.push(Edge { target, label });
        }
        self.raised.extend(location.raised);
        self.largest = self.largest.max(location.frame.largest());
        self.records[id as usize] = Some(Record {
            frame: self.frames.insert_full(location.frame).0 as u32,
            edges: first_edge..self.edges.len() as u32,
            raised: first_raised..self.raised.len() as u32,
        });
    }

    fn record(&self, id: LocationId) -> &Record {
        self.records[id as usize].as_ref().expect("a location is described before it gets a zone")
    }

    pub fn frame(&self, id: LocationId) -> &Frame {
        &self.frames[self.record(id).frame as usize]
    }

    pub fn raised(&self, id: LocationId) -> &[(Guard, GoalId)] {
        let Range { start, end } = self.record(id).raised;
        &self.raised[start as usize..end as usize]
    }

    /// The numbers of its edges.
    pub fn edges(&self, id: LocationId) -> Range<u32> {
        self.record(id).edges.clone()
    }

    pub fn target(&self, edge: u32) -> Option<LocationId> {
        Some(self.edges[edge as usize].target).filter(|&target| target != START)
    }

    pub fn label(&self, edge: u32) -> &Label {
        &self.labels[self.edges[edge as usize].label as usize]
    }
}
