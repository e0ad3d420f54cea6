//! From numbered states to their edges, by the keys and memos that the first pass uses.
//!
//! A state is stored as its key, with the bits of the letter cleared.

use super::by_state::ByState;
use super::labels::Labels;
use super::{Edge, Lettering, NOWHERE};
use crate::expand::{Batch, Expander, Halt};
use crate::gauge::Gauge;
use crate::hand::Pace;
use crate::keys::{Dictionary, key_words};
use crate::width::{Width, extend_widened, same, with_width};
use crate::{GoalSet, GroupId, Limits, NextState, PartId, StateStore, States, Stop, Successors};

/// About what a step may take, in a graph and in a product with it, beside its key.
const BYTES_FOR_A_STEP: usize = 64;

pub(super) struct Maker<'s> {
    space: &'s dyn NextState,
    lettering: &'s Lettering,
    dictionary: &'s Dictionary,
    pub gauge: Gauge<'s>,
    expander: Expander<'s>,
    store: StateStore,
    pub labels: Labels,
    by_state: Option<ByState<'s>>,
    pub pace: Pace,
    /// The words of a key, and how many of them are stored: a letter may have words to itself.
    words: usize,
    stored_words: usize,
    /// The steps of a batch, group by group.
    made: Vec<Made>,
    steps: Steps,
    keys: Vec<u64>,
    numbers: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Made {
    source: u32,
    label: u32,
    /// A position among the expander's keys, or `NOWHERE`.
    key: u32,
}

/// The edges of a batch, state by state.
#[derive(Default)]
pub(super) struct Steps {
    pub edges: Vec<Edge>,
    /// Zero, and then where the edges of each state end.
    pub ends: Vec<u32>,
    /// For each new state, the position of the one that led to it.
    pub parents: Vec<u32>,
}

impl<'s> Maker<'s> {
    pub fn new(
        space: &'s dyn NextState,
        lettering: &'s Lettering,
        dictionary: &'s Dictionary,
        limits: Limits<'s>,
    ) -> Self {
        let mut expander = Expander::new(space, dictionary, limits);
        expander.found.sources.get_or_insert_default();
        let mut maker = Self {
            space,
            lettering,
            dictionary,
            gauge: Gauge::new(limits),
            expander,
            store: StateStore::new(1),
            labels: Labels::new(),
            by_state: None,
            pace: Pace(1),
            words: 1,
            stored_words: 1,
            made: Vec::new(),
            steps: Steps::default(),
            keys: Vec::new(),
            numbers: Vec::new(),
        };
        let by_state = || ByState::new(space.worker(limits), maker.stay(), lettering.words);
        maker.by_state = lettering.is_by_state.then(by_state);
        maker.fit_keys();
        maker
    }

    pub fn states(&self) -> usize {
        self.store.len()
    }

    pub fn stay(&self) -> GroupId {
        GroupId(self.space.shape().groups.len() as u32 - 1)
    }

    fn state_words(&self) -> usize {
        self.space.shape().words - self.lettering.words
    }

    pub fn start(&mut self) -> Result<Vec<Edge>, Stop> {
        let mut initial = Successors::new(self.space.shape().words);
        self.space.initial(&self.gauge.limits, &mut initial)?;
        let count = initial.states.len();
        loop {
            let (found, codec) = (&mut self.expander.found, &mut self.expander.asker.codec);
            found.begin(1);
            let keys = found.keys.room(count * self.words);
            keys.fill(0);
            if codec.encode_whole(self.words, &initial.states, keys).is_ok() {
                found.keys.keep(count * self.words);
                found.sources.get_or_insert_default().extend(&initial.sources);
                break;
            }
            self.fit_keys();
        }
        self.note_successors(self.words, None, 0);
        self.number(self.stored_words, 1, &|_| true)?;
        Ok(self.steps.edges.clone())
    }

    pub fn expand(
        &mut self,
        states: &[u32],
        keep: &dyn Fn(GroupId) -> bool,
    ) -> Result<&Steps, Stop> {
        loop {
            let keys = self.keys_of(states.iter().copied());
            match with_width!(self.words, |width| self.run_groups(width, &keys)) {
                Ok(()) => break,
                Err(Halt::Stop(stop)) => return Err(stop),
                Err(_too_long) => {
                    self.gauge.spend(self.states() * (self.words + 1) * 8)?;
                    self.fit_keys();
                }
            }
        }
        self.pace.adjust(states.len(), self.made.len());
        with_width!(self.stored_words, |width| self.number(width, states.len(), keep))?;
        Ok(&self.steps)
    }

    pub fn decode(&self, states: impl IntoIterator<Item = u32>) -> States {
        let whole = self.expander.asker.codec.states(self.words, self.keys_of(states).words());
        let mut states = States::new(self.state_words());
        whole.iter().for_each(|state| states.push(&state[..self.state_words()]));
        states
    }

    fn keys_of(&self, states: impl IntoIterator<Item = u32>) -> States {
        let mut keys = States::new(self.words);
        for state in states {
            extend_widened(keys.words_mut(), self.store.get(state), self.stored_words, self.words);
        }
        keys
    }

    /// Makes room for keys as long as the dictionary's have become.
    fn fit_keys(&mut self) {
        self.words = key_words(self.dictionary.bits());
        let codec = &mut self.expander.asker.codec;
        codec.catch_up(self.words as u32 * 64).expect("no other thread lengthens the keys");
        self.stored_words = if codec.is_plain() { self.state_words() } else { self.words };
        self.store.widen(self.stored_words);
    }

    /// The bits of a key that stand for its letter.
    fn letter_mask(&self) -> Vec<u64> {
        let mut mask = vec![0; self.words];
        let parts = (0..).map(PartId).zip(&self.space.shape().parts);
        for (id, _) in parts.filter(|(_, part)| part.word >= self.state_words()) {
            self.expander.asker.codec.add_to_mask(id, &mut mask);
        }
        mask
    }

    fn run_groups(&mut self, width: impl Width, keys: &States) -> Result<(), Halt> {
        let (shape, settled) = (self.space.shape(), &GoalSet::all());
        self.expander.found.begin(keys.len());
        self.made.clear();
        let mut positions: Vec<u32> = (0..keys.len() as u32).collect();
        let mut tier = 0;
        for (id, group) in shape.group_ids().zip(&shape.groups) {
            if id == self.stay() {
                let is_due = |group: GroupId| self.lettering.is_due[group.0 as usize];
                positions = self.without_step(keys.len(), is_due);
            } else if std::mem::replace(&mut tier, group.tier) != group.tier {
                positions = self.without_step(keys.len(), |_| true);
            }
            if positions.is_empty() {
                continue;
            }
            let first = self.expander.found.keys.len() / width.words();
            self.expander.expand_group(Batch { width, keys, settled }.turn_of(id), &positions)?;
            self.note_successors(width, Some(id), first);
            self.note_failures(id);
        }
        Ok(())
    }

    /// The positions of the batch at which no group that `counts` has had a step so far.
    fn without_step(&self, states: usize, counts: impl Fn(GroupId) -> bool) -> Vec<u32> {
        let mut has_step = vec![false; states];
        for made in &self.made {
            let group = self.labels.all[made.label as usize].group;
            has_step[made.source as usize] |= group.is_some_and(&counts);
        }
        (0..states as u32).filter(|&at| !has_step[at as usize]).collect()
    }

    /// Takes the expander's keys from `first` on. A state stays marked as stepped only if it has none.
    fn note_successors(&mut self, width: impl Width, group: Option<GroupId>, first: usize) {
        if self.expander.found.keys.len() == first * width.words() {
            return;
        }
        let (mask, state_words) = (self.letter_mask(), self.state_words());
        let (found, codec) = (&mut self.expander.found, &self.expander.asker.codec);
        let sources = found.sources.as_deref().expect("sources are asked for");
        let mut last: Option<(&[u64], u32)> = None;
        for (at, &source) in sources.iter().enumerate().skip(first) {
            let (key, mask) = (width.key(&found.keys, at), width.key(&mask, 0));
            let has_letter_of = |other: &[u64]| {
                same(key.iter().zip(other).zip(mask).map(|((a, b), mask)| a ^ (a ^ b) & mask), key)
            };
            let label = match last {
                Some((other, label)) if has_letter_of(other) => label,
                _ => self.labels.number(group, Some(key), mask, || {
                    codec.states(width.words(), key).words()[state_words..].to_vec()
                }),
            };
            last = Some((key, label));
            found.stepped[source as usize] = false;
            self.made.push(Made { source, label, key: at as u32 });
        }
    }

    fn note_failures(&mut self, group: GroupId) {
        if !self.expander.found.stepped.iter().fold(false, |any, &it| any | it) {
            return;
        }
        let (mask, blank) = (self.letter_mask(), || vec![0; self.lettering.words]);
        let label = self.labels.number(Some(group), None, &mask, blank);
        for (source, fails) in (0..).zip(&mut self.expander.found.stepped) {
            if std::mem::take(fails) {
                self.made.push(Made { source, label, key: NOWHERE });
            }
        }
    }

    /// Sorts what was made by its sources, and gives each successor its number.
    fn number(
        &mut self,
        stored: impl Width,
        states: usize,
        keep: &dyn Fn(GroupId) -> bool,
    ) -> Result<(), Stop> {
        let count = self.made.len();
        let growth = if self.store.has_room(count) { 0 } else { self.store.bytes_to_grow() };
        self.gauge.spend(growth as usize + count * (BYTES_FOR_A_STEP + 8 * self.words))?;
        let sorted = by_source(&self.made, states);
        let (mask, found) = (self.letter_mask(), &self.expander.found.keys[..]);
        self.keys.clear();
        for made in sorted.iter().filter(|it| it.key != NOWHERE) {
            let key = &found[made.key as usize * self.words..][..stored.words()];
            self.keys.extend(key.iter().zip(&mask).map(|(key, mask)| key & !mask));
        }
        let mut fresh = self.store.len() as u32;
        self.store.insert_all(&self.keys, &mut self.numbers);

        let Steps { edges, ends, parents } = &mut self.steps;
        edges.clear();
        parents.clear();
        ends.clear();
        let mut numbers = self.numbers.iter().copied();
        for Made { source, label, key } in sorted {
            ends.resize(source as usize + 1, edges.len() as u32);
            let to = if key == NOWHERE { NOWHERE } else { numbers.next().expect("one for each") };
            if to == fresh {
                fresh += 1;
                parents.push(source);
            }
            if self.labels.all[label as usize].group.is_none_or(keep) {
                edges.push(Edge { label, to });
            }
        }
        ends.resize(states + 1, edges.len() as u32);
        if self.lettering.is_by_state { self.letter_by_state() } else { Ok(()) }
    }

    fn letter_by_state(&mut self) -> Result<(), Stop> {
        let (shape, end) = (self.space.shape(), self.states() as u32);
        let keys = self.keys_of(end - self.steps.parents.len() as u32..end);
        let parts = shape.groups[self.stay().0 as usize].parts.iter().copied();
        let (codec, mut fresh) = (&self.expander.asker.codec, States::new(shape.words));
        with_width!(self.words, |width| codec.decode(width, keys.words(), parts, &mut fresh));
        let by_state = self.by_state.as_mut().expect("the letters are by state");
        by_state.add(&fresh, shape.words, self.lettering.words)?;
        by_state.relabel(&mut self.steps.edges, &mut self.labels);
        Ok(())
    }
}

/// A stable counting sort.
fn by_source(made: &[Made], states: usize) -> Vec<Made> {
    let mut places = vec![0; states + 1];
    made.iter().for_each(|it| places[it.source as usize + 1] += 1);
    (0..states).for_each(|source| places[source + 1] += places[source]);
    let mut sorted = vec![Made::default(); made.len()];
    for &each in made {
        sorted[places[each.source as usize]] = each;
        places[each.source as usize] += 1;
    }
    sorted
}
