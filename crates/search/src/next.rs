//! The seam between whatever makes steps and whatever searches them.
//!
//! A *packed state* is a fixed number of words, and equal states have equal words. Its bits are
//! divided into *parts*, and the work to be done at a state into *groups*. A *goal* is anything that
//! a caller wants to hear of: a violation, a condition that holds, a transition that fires.

use std::cmp::Ordering;
use std::slice::ChunksExact;

use crate::width::{Width, with_width};
use crate::{Limits, Reduction, Stop};

/// A state space, given by its initial states and their successors.
pub trait NextState: Sync {
    fn shape(&self) -> &Shape;

    /// Adds the initial states, and the goals raised on the way to them, all with the source 0.
    fn initial(&self, limits: &Limits, into: &mut Successors) -> Result<(), Stop>;

    /// What one thread needs to make successors. It looks at `limits` during a call that is long or
    /// has very many successors.
    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn Worker + 'a>;

    /// A total order that depends only on what the states mean, never on when they were met.
    fn compare(&self, left: &[u64], right: &[u64]) -> Ordering;

    /// What lets a breadth-first search leave states out.
    fn reduction(&self) -> Option<&dyn Reduction> {
        None
    }
}

pub trait Worker: Send {
    /// Does the work of `group` at each state of `from`, in order. Goals in `settled` need not be
    /// raised. Only the group's own parts of a state are meaningful, here and in its successors: the
    /// others may hold anything, and are to be left as they are.
    fn expand(
        &mut self,
        group: GroupId,
        from: &States,
        settled: &GoalSet,
        into: &mut Successors,
    ) -> Result<(), Stop>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GoalId(pub u32);

/// An index into [`Shape::groups`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId(pub u32);

/// An index into [`Shape::parts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartId(pub u32);

#[derive(Clone, Debug)]
pub struct Shape {
    /// At least 1.
    pub words: usize,
    /// Disjoint. A bit that is in no part is zero.
    pub parts: Vec<Part>,
    /// In ascending order of their tiers.
    pub groups: Vec<Group>,
}

/// Adjacent bits of one word that tend to change together, such as those of one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub word: usize,
    pub shift: u32,
    /// From 1 to 64.
    pub bits: u32,
}

/// Some steps, such as those of one object, or some conditions.
#[derive(Clone, Debug, Default)]
pub struct Group {
    /// The group runs only at states where no group of a lower tier has a step.
    pub tier: u8,
    /// Parts that it may read or write without saying so.
    pub parts: Vec<PartId>,
    /// Parts that it reads or writes only in a call that [touches](Successors::touch) them.
    pub rare_parts: Vec<PartId>,
}

impl Shape {
    /// States of which nothing is known but their size, and `tiers` groups, one in each tier.
    pub fn opaque(words: usize, tiers: u8) -> Self {
        let parts = (0..words).map(|word| Part { word, shift: 0, bits: 64 }).collect();
        let all = || (0..words as u32).map(PartId).collect();
        let group = |tier| Group { tier, parts: all(), rare_parts: Vec::new() };
        Self { words, parts, groups: (0..tiers).map(group).collect() }
    }

    pub fn group_ids(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.groups.len() as u32).map(GroupId)
    }
}

impl Part {
    /// The greatest value that the part can hold.
    pub fn limit(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn read(self, state: &[u64]) -> u64 {
        state[self.word] >> self.shift & self.limit()
    }
}

/// A list of packed states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct States {
    words: usize,
    data: Vec<u64>,
}

impl States {
    pub fn new(words: usize) -> Self {
        Self { words, data: Vec::new() }
    }

    /// The list of `state` alone.
    pub fn of(state: &[u64]) -> Self {
        Self { words: state.len(), data: state.to_vec() }
    }

    pub(crate) fn listing(words: usize, data: &[u64]) -> Self {
        Self { words, data: data.to_vec() }
    }

    pub fn len(&self) -> usize {
        self.data.len() / self.words
    }

    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    pub fn get(&self, index: usize) -> &[u64] {
        &self.data[index * self.words..][..self.words]
    }

    pub fn iter(&self) -> ChunksExact<'_, u64> {
        self.data.chunks_exact(self.words)
    }

    pub fn push(&mut self, state: &[u64]) {
        debug_assert_eq!(state.len(), self.words);
        self.data.extend_from_slice(state);
    }

    pub fn clear(&mut self) {
        self.data.clear();
    }

    pub fn truncate(&mut self, len: usize) {
        self.data.truncate(len * self.words);
    }

    /// The same states with zero words added, to make `words` of each.
    pub fn widened(&self, words: usize) -> Self {
        let mut wider = Self::new(words);
        crate::width::extend_widened(&mut wider.data, &self.data, self.words, words);
        wider
    }

    /// Adds the first `words` words of each of `states`, filled up with zero words.
    pub fn extend_with_prefixes(&mut self, states: &States, words: usize) {
        if words == self.words && words == states.words {
            return self.data.extend_from_slice(&states.data);
        }
        let first = self.data.len();
        self.data.resize(first + states.len() * self.words, 0);
        with_width!(words, |width| {
            let words = width.words();
            for (own, state) in self.data[first..].chunks_exact_mut(self.words).zip(states.iter()) {
                own[..words].copy_from_slice(&state[..words]);
            }
        });
    }

    /// All the states, one after another.
    pub fn words(&self) -> &[u64] {
        &self.data
    }

    /// Whoever changes the length keeps it a multiple of a state's.
    pub fn words_mut(&mut self) -> &mut Vec<u64> {
        &mut self.data
    }
}

/// What a group did at a batch of states. A *source* is the position of a state in that batch, and
/// each list is in ascending order of its sources.
#[derive(Clone, Debug)]
pub struct Successors {
    pub states: States,
    /// One for each of `states`.
    pub sources: Vec<u32>,
    /// The source of each step that has no successor, and yet counts as a step.
    pub failed: Vec<u32>,
    pub raised: Vec<(u32, GoalId)>,
    pub touched: Vec<PartId>,
}

impl Successors {
    pub fn new(words: usize) -> Self {
        Self {
            states: States::new(words),
            sources: Vec::new(),
            failed: Vec::new(),
            raised: Vec::new(),
            touched: Vec::new(),
        }
    }

    pub fn push(&mut self, source: u32, state: &[u64]) {
        self.states.push(state);
        self.sources.push(source);
    }

    pub fn fail(&mut self, source: u32) {
        self.failed.push(source);
    }

    pub fn raise(&mut self, source: u32, goal: GoalId) {
        self.raised.push((source, goal));
    }

    /// Adds the steps and the goals of `other`.
    pub fn append(&mut self, other: &Self) {
        self.states.data.extend(&other.states.data);
        self.sources.extend(&other.sources);
        self.failed.extend(&other.failed);
        self.raised.extend(&other.raised);
    }

    /// Says that one of the group's [rare parts](Group::rare_parts) was read or written.
    pub fn touch(&mut self, part: PartId) {
        self.touched.push(part);
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.sources.clear();
        self.failed.clear();
        self.raised.clear();
        self.touched.clear();
    }
}

/// A set of goals. Ids need not be known beforehand, but are to be dense.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GoalSet {
    members: Vec<bool>,
    /// Whether the ids past the end of `members` are in the set.
    rest: bool,
    len: usize,
}

impl GoalSet {
    /// The set of all goals, for a caller that wants to hear of none.
    pub fn all() -> Self {
        Self { members: Vec::new(), rest: true, len: usize::MAX }
    }

    pub fn is_all(&self) -> bool {
        self.rest
    }

    pub fn contains(&self, goal: GoalId) -> bool {
        self.members.get(goal.0 as usize).copied().unwrap_or(self.rest)
    }

    pub fn insert(&mut self, goal: GoalId) {
        if !self.contains(goal) {
            let index = goal.0 as usize;
            self.members.resize(self.members.len().max(index + 1), false);
            self.members[index] = true;
            self.len += 1;
        }
    }

    /// Changes whenever the set does. A worker is only ever given one set, which grows.
    pub fn version(&self) -> usize {
        self.len
    }
}
