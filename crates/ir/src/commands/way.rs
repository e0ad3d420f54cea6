//! A way through a rule, for all states and choices that take it. No state and choices take two.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;

use super::knowledge::Knowledge;
use super::{Deed, TermId, Terms};
use crate::{Expr, Place, SlotId};

#[derive(Clone, Default)]
pub(super) struct Way {
    pub slots: IdMap<SlotId, TermId>,
    /// Those of all running procedures; `None` until one is written.
    pub registers: Vec<Option<TermId>>,
    /// The truths that it has passed.
    pub facts: Vec<TermId>,
    pub known: Knowledge,
    pub deeds: Vec<Deed>,
    /// How many choices it may have made.
    pub choices: u32,
}

impl Way {
    /// Goes on where `condition` holds, if it can.
    pub fn given(mut self, terms: &mut Terms, condition: TermId) -> Option<Self> {
        let condition = terms.truth(condition);
        for fact in terms.conjuncts(condition) {
            if self.known.decide(terms, fact) != Some(true) {
                self.known.assume(terms, fact)?;
                self.facts.push(fact);
            }
        }
        Some(self)
    }

    /// The part on which `condition` holds, and the rest.
    pub fn split(self, terms: &mut Terms, condition: TermId) -> (Option<Self>, Option<Self>) {
        match self.known.decide(terms, condition) {
            Some(true) => (Some(self), None),
            Some(false) => (None, Some(self)),
            None => {
                let opposite = terms.not(condition);
                (self.clone().given(terms, condition), self.given(terms, opposite))
            }
        }
    }

    pub fn condition(&self, terms: &mut Terms) -> TermId {
        terms.all(self.facts.iter().copied())
    }

    /// The registers of the innermost procedure start at `frame`.
    pub fn value(&self, terms: &mut Terms, expr: &Expr, frame: usize) -> TermId {
        terms.of_expr(expr, &mut |terms, place| match place {
            Place::Register(register) => {
                // It is unwritten only on a way that no state takes.
                let held = self.registers[frame + register.0 as usize].unwrap_or(Terms::FALSE);
                self.known.resolve(terms, held)
            }
            Place::Slot(slot) => self.read(terms, *slot),
            Place::Element { offset, .. } => {
                let offset = self.value(terms, offset, frame);
                let mut value = None;
                for (slot, is_meant) in
                    self.elements(terms, place.slots(), offset).into_iter().rev()
                {
                    let own = self.read(terms, slot);
                    value = Some(value.map_or(own, |rest| terms.select(is_meant, own, rest)));
                }
                value.unwrap_or(Terms::FALSE)
            }
        })
    }

    pub fn read(&self, terms: &mut Terms, slot: SlotId) -> TermId {
        self.known.resolve(terms, self.slots[slot])
    }

    /// Those of `slots` that `offset` may mean, each with the truth that it does.
    pub fn elements(
        &self,
        terms: &mut Terms,
        slots: impl Iterator<Item = SlotId>,
        offset: TermId,
    ) -> Vec<(SlotId, TermId)> {
        let meant = slots.zip(0..).map(|(slot, position)| {
            let is_meant = terms.between(offset, position, position);
            (slot, self.known.resolve(terms, is_meant))
        });
        meant.filter(|&(_, is_meant)| is_meant != Terms::FALSE).collect()
    }

    /// Writes the slot where `condition` holds.
    pub fn write_if(&mut self, terms: &mut Terms, condition: TermId, slot: SlotId, value: TermId) {
        let condition = self.known.resolve(terms, condition);
        self.slots[slot] = terms.select(condition, value, self.slots[slot]);
    }

    pub fn substitute(&mut self, terms: &mut Terms, replaced: &mut FxHashMap<TermId, TermId>) {
        self.slots.values_mut().for_each(|slot| *slot = terms.substitute(*slot, replaced));
    }

    /// One way for all of these, which are not none.
    pub fn merge(terms: &mut Terms, mut ways: Vec<Way>) -> Way {
        let mut whole = ways.pop().expect("there is a way to merge");
        if ways.is_empty() {
            return whole;
        }
        let (common, cases) =
            factor(ways.iter().chain([&whole]).map(|way| way.facts.clone()).collect());
        for (way, facts) in ways.into_iter().zip(&cases).rev() {
            let telling = facts.iter().find(|&&it| whole.known.decide(terms, it) == Some(false));
            let is_it = telling.copied().unwrap_or_else(|| terms.all(facts.iter().copied()));
            whole.absorb(terms, way, is_it);
        }
        let either = either(terms, cases);
        Way { facts: [common, terms.conjuncts(either)].concat(), ..whole }
    }

    /// Takes the values of `other` where `is_other` holds.
    fn absorb(&mut self, terms: &mut Terms, other: Way, is_other: TermId) {
        for (own, &theirs) in self.slots.values_mut().zip(other.slots.values()) {
            if *own != theirs {
                *own = terms.select(is_other, theirs, *own);
            }
        }
        for (own, theirs) in self.registers.iter_mut().zip(other.registers) {
            *own = match (theirs, *own) {
                (Some(theirs), Some(own)) => Some(terms.select(is_other, theirs, own)),
                (theirs, own) => theirs.or(own),
            };
        }
        self.known.join(&other.known);
        self.choices = self.choices.max(other.choices);
        let mut deeds = other.deeds;
        self.deeds.retain(|deed| !deeds.contains(deed));
        deeds.append(&mut self.deeds);
        self.deeds = deeds;
    }
}

/// The facts that all cases have, and the rest of each.
fn factor(mut cases: Vec<Vec<TermId>>) -> (Vec<TermId>, Vec<Vec<TermId>>) {
    let mut common = cases[0].clone();
    common.retain(|fact| cases[1..].iter().all(|case| case.contains(fact)));
    cases.iter_mut().for_each(|case| case.retain(|fact| !common.contains(fact)));
    (common, cases)
}

/// The truth that all the facts of some case hold. Cases part as a tree does, and are joined so.
fn either(terms: &mut Terms, cases: Vec<Vec<TermId>>) -> TermId {
    if cases.iter().any(Vec::is_empty) {
        return Terms::TRUE;
    }
    let (mut tests, mut rests) = (Vec::new(), Vec::new());
    for alike in group(cases, |case| case[0]) {
        let (common, cases) = factor(alike);
        let rest = either(terms, cases);
        tests.push(common[0]);
        rests.push(terms.all(common[1..].iter().copied().chain([rest])));
    }
    if let ([test, other], [then, otherwise]) = (&tests[..], &rests[..])
        && terms.not(*test) == *other
    {
        return terms.select_truth(*test, *then, *otherwise);
    }
    let branches = group(tests.into_iter().zip(rests).collect(), |&(_, rest)| rest);
    let branches: Vec<_> = (branches.into_iter())
        .map(|alike| (terms.any(alike.iter().map(|&(test, _)| test)), alike[0].1))
        .collect();
    if let [(some, rest)] = branches[..] {
        let none = terms.not(some);
        if Knowledge::default().assume(terms, none).is_none() {
            return rest;
        }
    }
    let branches: Vec<_> =
        branches.into_iter().map(|(test, rest)| terms.all([test, rest])).collect();
    terms.any(branches)
}

/// In the order in which their keys first come.
pub(super) fn group<T, K: Eq + Hash>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut positions = FxHashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(item);
    }
    groups
}
