//! Why an item is not covered: a search of the whole model tells whether any run reaches it.

use std::collections::BTreeSet;

use veristate_model::checked::StimulusId;

use super::goal::{Goals, Open};
use super::moves::Moves;
use super::{Item, Reason};
use crate::TooLarge;
use crate::closure::{Ledger, Passage, Reach, Way};
use crate::graph::{Edge, Graph, NodeId};

pub fn explain(moves: Moves, items: Vec<Item>) -> Vec<(Item, Reason)> {
    if items.is_empty() {
        return Vec::new();
    }
    let Moves { mut graph, goals, most, is_cut_short, unsettled, .. } = moves;
    let unsettled: Option<BTreeSet<Item>> =
        unsettled.map(|met| met.into_iter().filter_map(|it| goals.item(it)).collect());
    let stimuli = graph.model().environment.ids().collect();
    let unreached = items.iter().copied().collect();
    let mut search = Search { goals, stimuli, unreached, violating: BTreeSet::new() };
    let searched = Reach::start(&mut graph, &mut search)
        .and_then(|start| start.close(&mut graph, &mut search, Passage::Unmeasured, most));
    let reason = |item| match (search.unreached.contains(&item), &unsettled) {
        (true, _) if searched.is_ok() && search.violating.contains(&item) => Reason::Unsettled,
        (true, _) if searched.is_ok() => Reason::Unreachable,
        _ if is_cut_short => Reason::CutShort,
        (_, Some(unsettled)) if unsettled.contains(&item) => Reason::Unsettled,
        (false, None) => Reason::Race,
        _ => Reason::NoTest,
    };
    items.iter().map(|&item| (item, reason(item))).collect()
}

struct Search<'m> {
    goals: Goals<'m>,
    stimuli: Vec<StimulusId>,
    unreached: BTreeSet<Item>,
    /// What the steps that end in a violation have begun.
    violating: BTreeSet<Item>,
}

impl Ledger for Search<'_> {
    type Key = Open;
    const MERGES: bool = true;

    fn stimuli(&self) -> &[StimulusId] {
        &self.stimuli
    }

    fn hides(&self, _edge: &Edge) -> bool {
        !self.unreached.is_empty()
    }

    fn book(
        &mut self,
        graph: &Graph,
        _from: Option<NodeId>,
        edge: &Edge,
        way: &mut Way<Open>,
    ) -> Result<(), TooLarge> {
        for goal in self.goals.covered(graph, edge, &mut way.key) {
            self.unreached.remove(&self.goals.item(goal).expect("only items are covered"));
        }
        Ok(())
    }

    fn book_violation(&mut self, graph: &Graph, edge: &Edge, open: &Open) {
        let goals = self.goals.covered(graph, edge, &mut open.clone());
        self.violating.extend(goals.into_iter().filter_map(|goal| self.goals.item(goal)));
    }
}
