//! Where `consider` and `ignore` let an event go unseen.
//!
//! An unseen event lies in a *gap* between two drawn events of its party. The alphabet there is that
//! of the event that ends the gap, which is not yet known: so a gap keeps the alphabets that are still
//! possible. What is ignored at the event that began the gap stays ignored all through it.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use veristate_model::arena::IdMap;
use veristate_model::checked::scenario::{ArrowId, Channel, ChannelId, Fragment, Scenario};

use crate::TooLarge;

/// A bit for each alphabet.
type Alphabets = u64;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Alphabet {
    unseen: BTreeSet<ChannelId>,
    /// Those of `unseen` that an `ignore` lists.
    ignored: BTreeSet<ChannelId>,
}

/// The alphabets of a diagram. The first is that of the run around it.
pub(crate) struct Filters {
    alphabets: IndexSet<Alphabet>,
    at: IdMap<ArrowId, usize>,
}

/// What a party has gone past since its last drawn event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Gap {
    /// The alphabet at that event, where it ignores anything.
    began_in: usize,
    /// Those in which all that it has gone past is unseen.
    possible: Alphabets,
}

impl Default for Gap {
    fn default() -> Self {
        Self { began_in: 0, possible: Alphabets::MAX }
    }
}

impl Filters {
    pub fn of(scenario: &Scenario) -> Result<Self, TooLarge> {
        let mut unseen: BTreeSet<ChannelId> = scenario.channels.ids().collect();
        scenario.arrows.values().for_each(|arrow| _ = unseen.remove(&arrow.channel));
        let mut outer = Alphabet { unseen, ignored: BTreeSet::new() };
        // What stands around the whole diagram holds for the whole run.
        let mut fragments = &scenario.fragments;
        while let [
            only @ (Fragment::Seq(inner)
            | Fragment::Consider(_, inner)
            | Fragment::Ignore(_, inner)),
        ] = &fragments[..]
        {
            (outer, fragments) = (outer.within(only, scenario), inner);
        }
        let mut filters =
            Self { alphabets: IndexSet::from([outer]), at: scenario.arrows.map(|_| 0) };
        fragments.iter().for_each(|it| filters.note(it, 0, scenario));
        match filters.alphabets.len() <= Alphabets::BITS as usize {
            true => Ok(filters),
            false => Err(TooLarge(format!(
                "`consider` and `ignore` make more than {} alphabets",
                Alphabets::BITS
            ))),
        }
    }

    fn note(&mut self, fragment: &Fragment, mut around: usize, scenario: &Scenario) {
        match fragment {
            Fragment::Message(arrow) => self.at[*arrow] = around,
            Fragment::Consider(..) | Fragment::Ignore(..) => {
                let inner = self.alphabets[around].within(fragment, scenario);
                around = self.alphabets.insert_full(inner).0;
            }
            _ => {}
        }
        fragment.parts().into_iter().for_each(|part| self.note(part, around, scenario));
    }

    /// The gap that begins at an event of the arrow.
    pub fn gap_after(&self, arrow: ArrowId) -> Gap {
        let alphabet = self.at[arrow];
        let is_like_outer = self.alphabets[alphabet].ignored == self.alphabets[0].ignored;
        Gap { began_in: if is_like_outer { 0 } else { alphabet }, ..Gap::default() }
    }

    /// The gap with one more event in it, unless that is seen wherever the gap may end.
    pub fn widen(&self, gap: Gap, channel: ChannelId) -> Option<Gap> {
        let is_local = |it: &Alphabet| it.ignored.contains(&channel);
        if is_local(&self.alphabets[gap.began_in]) && !is_local(&self.alphabets[0]) {
            return Some(gap);
        }
        let blind =
            self.alphabets.iter().enumerate().filter(|(_, it)| it.unseen.contains(&channel));
        let blind = blind.fold(0, |all: Alphabets, (position, _)| all | 1 << position);
        let possible = match blind.count_ones() as usize == self.alphabets.len() {
            true => gap.possible,
            false => gap.possible & blind,
        };
        (possible != 0).then_some(Gap { possible, ..gap })
    }

    /// Whether the gap may end at an event of the arrow, or with `None` last for ever.
    pub fn may_end(&self, gap: Gap, arrow: Option<ArrowId>) -> bool {
        gap.possible >> arrow.map_or(0, |it| self.at[it]) & 1 == 1
    }
}

impl Alphabet {
    fn within(&self, fragment: &Fragment, scenario: &Scenario) -> Self {
        let ids = |channels: &[Channel]| -> BTreeSet<ChannelId> {
            channels.iter().filter_map(|it| scenario.channel(it)).collect()
        };
        match fragment {
            Fragment::Consider(channels, _) => {
                let seen = ids(channels);
                Self { unseen: &self.unseen - &seen, ignored: &self.ignored - &seen }
            }
            Fragment::Ignore(channels, _) => {
                let unseen = ids(channels);
                Self { unseen: &self.unseen | &unseen, ignored: &self.ignored | &unseen }
            }
            _ => self.clone(),
        }
    }
}
