//! Which transitions are enabled, and which of them may fire together.

use std::collections::BTreeSet;

use veristate_model::checked::{CheckedModel, EventId, TransitionId, Trigger, VertexId};
use veristate_model::run::Fact;

use crate::Failure;
use crate::execution::Execution;
use crate::path::Path;

/// An enabled transition, with one of its paths.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub transition: TransitionId,
    pub path: Path,
    /// Its sources and the outermost states that the path leaves.
    leaves: BTreeSet<VertexId>,
}

impl Execution<'_> {
    /// Ascending: the transitions whose sources are all active.
    pub fn active_transitions(&self) -> Vec<TransitionId> {
        let model = self.model;
        let states = self.own().active.values().copied().chain([self.root()]);
        let outgoing = states.flat_map(|state| &model.vertices[state].outgoing).copied();
        let mut transitions = Vec::from_iter(BTreeSet::from_iter(outgoing));
        transitions.retain(|&it| model.transitions[it].sources.iter().all(|&s| self.is_active(s)));
        transitions
    }

    /// Every path of each of these transitions that is enabled.
    pub fn candidates(&mut self, triggered: &[TransitionId]) -> Result<Vec<Candidate>, Failure> {
        let mut candidates = Vec::new();
        for &transition in triggered {
            for path in self.paths_of(transition)? {
                let left = path.iter().filter_map(|&segment| match self.departure(segment)[..] {
                    [] => None,
                    [only] => self.own().active.get(&only),
                    // To empty several regions of a state counts as leaving it.
                    [first, ..] => Some(&self.model.regions[first].state),
                });
                let sources = &self.model.transitions[transition].sources;
                let leaves = left.chain(sources).copied().collect();
                candidates.push(Candidate { transition, path, leaves });
            }
        }
        Ok(candidates)
    }

    /// Whether an active state defers the event, with no enabled transition from it or inside it.
    pub fn is_deferred(&self, event: EventId, enabled: &[Candidate]) -> bool {
        let model = self.model;
        let sources = || enabled.iter().flat_map(|it| &model.transitions[it.transition].sources);
        self.own().active.values().copied().chain([self.root()]).any(|state| {
            model.vertices[state].state().is_some_and(|it| it.deferred.contains(&event))
                && !sources().any(|&source| model.lineage(source).any(|each| each == state))
        })
    }

    /// Every maximal set without a conflict, of the candidates that no inner one outranks.
    pub fn firing_sets(&mut self, enabled: &[Candidate]) -> Vec<Vec<Candidate>> {
        let model = self.model;
        let rest = enabled.iter().filter(|it| !enabled.iter().any(|by| by.outranks(it, model)));
        self.maximal_sets(rest.collect())
    }

    /// Every maximal set without a conflict; none if there is no candidate.
    pub fn maximal_sets(&mut self, candidates: Vec<&Candidate>) -> Vec<Vec<Candidate>> {
        let mut sets = Vec::new();
        if candidates.is_empty() {
            return sets;
        }
        for (index, one) in candidates.iter().enumerate() {
            for other in &candidates[index + 1..] {
                if one.transition != other.transition && one.conflicts(other, self.model) {
                    self.journal.fact(Fact::Conflict(one.transition, other.transition));
                }
            }
        }
        let (open, barred) = candidates.into_iter().partition(|it| self.journal.allows(&it.path));
        grow(self.model, &mut Vec::new(), open, barred, &mut sets);
        sets
    }
}

/// Whether a trigger of the transition matches the signal or call.
pub(crate) fn is_triggered(model: &CheckedModel, transition: TransitionId, event: EventId) -> bool {
    let names = |&each: &TransitionId| {
        let mut triggers = model.transitions[each].triggers.iter();
        triggers.any(|trigger| matches!(trigger, Trigger::Event(it) if *it == event))
    };
    let it = &model.transitions[transition];
    let mut siblings = it.sources.iter().flat_map(|&source| &model.vertices[source].outgoing);
    let takes_any = it.triggers.iter().any(|trigger| matches!(trigger, Trigger::Any));
    names(&transition) || takes_any && !siblings.any(names)
}

impl Candidate {
    fn outranks(&self, other: &Candidate, model: &CheckedModel) -> bool {
        let sources = |it: &Candidate| model.transitions[it.transition].sources.iter();
        sources(self).any(|&inner| sources(other).any(|&outer| model.is_inside(inner, outer)))
    }

    /// Holds for two paths of one transition too, and for a candidate and itself.
    fn conflicts(&self, other: &Candidate, model: &CheckedModel) -> bool {
        let covers = |outer: &Candidate, inner: &Candidate| {
            let mut states = inner.leaves.iter().flat_map(|&state| model.lineage(state));
            states.any(|state| outer.leaves.contains(&state))
        };
        covers(self, other) || covers(other, self)
    }
}

/// Bron and Kerbosch's search: adds each maximal set that extends `chosen` from `open`. A set that
/// one of `barred` could join is not maximal. Nothing in either conflicts with `chosen`.
fn grow<'c>(
    model: &CheckedModel,
    chosen: &mut Vec<&'c Candidate>,
    open: Vec<&'c Candidate>,
    mut barred: Vec<&'c Candidate>,
    sets: &mut Vec<Vec<Candidate>>,
) {
    let Some(&pivot) = open.first() else {
        if barred.is_empty() {
            sets.push(chosen.iter().copied().cloned().collect());
        }
        return;
    };
    // A maximal set holds the pivot or one of its rivals.
    let (rivals, others): (Vec<_>, Vec<_>) = open.iter().partition(|it| it.conflicts(pivot, model));
    for (index, &taken) in rivals.iter().enumerate() {
        let fits = |it: &&Candidate| !it.conflicts(taken, model);
        let open = rivals[index + 1..].iter().chain(&others).copied().filter(fits).collect();
        chosen.push(taken);
        grow(model, chosen, open, barred.iter().copied().filter(fits).collect(), sets);
        chosen.pop();
        barred.push(taken);
    }
}
