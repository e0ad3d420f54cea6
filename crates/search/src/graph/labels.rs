//! The labels of edges. They are few, so an edge holds only a number.

use crate::{GroupId, StateStore};

/// Who took a step, and what its space says of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EdgeLabel {
    /// `None` for a way to start.
    pub group: Option<GroupId>,
    /// All zero for a step that fails.
    pub letter: Vec<u64>,
}

pub(super) struct Labels {
    pub all: Vec<EdgeLabel>,
    /// For each label: its group, whether it fails, and the bits of a key that stand for its letter.
    known: StateStore,
    /// The number of each of those.
    numbers: Vec<u32>,
    sought: Vec<u64>,
}

impl Labels {
    pub fn new() -> Self {
        Self { all: Vec::new(), known: StateStore::new(1), numbers: Vec::new(), sought: Vec::new() }
    }

    /// The number of the label whose letter is `key` under `mask`; with no key, that of a failure.
    pub fn number(
        &mut self,
        group: Option<GroupId>,
        key: Option<&[u64]>,
        mask: &[u64],
        letter: impl FnOnce() -> Vec<u64>,
    ) -> u32 {
        self.sought.clear();
        self.sought.push(group.map_or(0, |it| u64::from(it.0) + 1) << 1 | u64::from(key.is_none()));
        self.sought.extend(key.unwrap_or_default().iter().zip(mask).map(|(key, mask)| key & mask));
        self.sought.resize(1 + mask.len(), 0);
        self.known.widen(self.sought.len());
        let (position, is_new) = self.known.insert(&self.sought);
        if is_new {
            let number = self.add(group, letter());
            self.numbers.push(number);
        }
        self.numbers[position as usize]
    }

    /// The number of one more label.
    pub fn add(&mut self, group: Option<GroupId>, letter: Vec<u64>) -> u32 {
        self.all.push(EdgeLabel { group, letter });
        self.all.len() as u32 - 1
    }
}
