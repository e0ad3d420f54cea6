//! The graph of a step's schedules, and what it shows: one step for each outcome, with its facts.

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::arena::IdMap;
use veristate_model::checked::{CheckedModel, ObjectId};
use veristate_model::run::{Cause, Fact, Label, Violation};

use crate::execution::Note;
use crate::{Step, Stop, Story, SystemState};

veristate_model::id!(NodeId);

pub(crate) type Outcome = Result<SystemState, Stop>;

/// Each node comes after the source of its first edge, so first edges lead back to the opening.
#[derive(Default)]
pub(crate) struct Graph {
    nodes: IdMap<NodeId, Node>,
    incoming: IdMap<NodeId, Vec<Edge>>,
}

pub(crate) enum Node {
    Opening,
    /// An intermediate state in the turn of this object.
    Between(ObjectId),
    End(Outcome),
}

#[derive(Clone)]
pub(crate) struct Edge {
    pub from: NodeId,
    pub mover: Mover,
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mover {
    Opening,
    /// The position of the branch among those that are ready.
    Branch(usize),
    Activity,
}

impl Graph {
    pub fn has_end(&self) -> bool {
        self.nodes.values().any(|node| matches!(node, Node::End(_)))
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.incoming.push(Vec::new());
        self.nodes.push(node)
    }

    pub fn add_edge(&mut self, edge: Edge, to: NodeId) {
        self.incoming[to].push(edge);
    }

    /// The record of the first schedule that was found to the node.
    pub fn notes_to(&self, node: NodeId) -> Vec<&Note> {
        let first_edge = |node: NodeId| self.incoming[node].first();
        let edges: Vec<&Edge> =
            std::iter::successors(first_edge(node), |edge| first_edge(edge.from)).collect();
        edges.into_iter().rev().flat_map(|edge| &edge.notes).collect()
    }

    pub fn steps(&self, model: &CheckedModel, cause: &Cause) -> Vec<Step> {
        let races = self.races();
        let step = |(node, outcome): (NodeId, &Outcome)| {
            let notes = self.notes_to(node);
            let mut outcome = outcome.clone();
            Step {
                label: label(cause, &notes),
                continued: outcome.as_mut().map(SystemState::take_traces).unwrap_or_default(),
                facts: if outcome.is_ok() { self.facts(node, &races) } else { Vec::new() },
                outcome,
                story: Story::tell(cause.actor(model), notes.into_iter()),
            }
        };
        self.ends().map(step).collect()
    }

    fn ends(&self) -> impl Iterator<Item = (NodeId, &Outcome)> {
        self.nodes.iter().filter_map(|(id, node)| match node {
            Node::End(outcome) => Some((id, outcome)),
            _ => None,
        })
    }

    fn facts(&self, end: NodeId, races: &BTreeSet<NodeId>) -> Vec<Fact> {
        let mut facts = BTreeSet::new();
        for edge in self.edges_towards(vec![end], |_| true) {
            facts.extend(edge.notes.iter().filter_map(|note| match note {
                Note::Fact(fact) => Some(*fact),
                _ => None,
            }));
            if let Node::Between(object) = self.nodes[edge.from]
                && races.contains(&edge.from)
            {
                facts.insert(Fact::RegionOrder(object));
            }
        }
        facts.into_iter().collect()
    }

    /// The intermediate states at which it matters which branch acts: some successor can be reached
    /// after one and not after another, with no do-activity running from there on. A step that can
    /// livelock has none.
    fn races(&self) -> BTreeSet<NodeId> {
        let mut races = BTreeSet::new();
        let by_branch = |edge: &Edge| matches!(edge.mover, Mover::Branch(_));
        let ready = movers(self.incoming.values().flatten().filter(|edge| by_branch(edge)));
        let livelock = |stop: &Stop| matches!(stop.violation, Violation::Livelock(_));
        if ready.values().all(|movers| movers.len() == 1)
            || self.ends().any(|(_, outcome)| outcome.as_ref().is_err_and(livelock))
        {
            return races;
        }
        let mut alike: BTreeMap<SystemState, Vec<NodeId>> = BTreeMap::new();
        for (node, outcome) in self.ends() {
            if let Ok(successor) = outcome {
                alike.entry(successor.with_completions_sorted()).or_default().push(node);
            }
        }
        for ends in alike.into_values() {
            let reaching = movers(self.edges_towards(ends, by_branch).into_iter());
            races.extend(reaching.iter().filter(|(at, some)| ready[at] != **some).map(|it| *it.0));
        }
        races
    }

    /// The edges on the ways to these nodes that take only `usable` edges.
    fn edges_towards(
        &self,
        mut pending: Vec<NodeId>,
        usable: impl Fn(&Edge) -> bool,
    ) -> Vec<&Edge> {
        let mut seen = BTreeSet::new();
        let mut edges = Vec::new();
        while let Some(node) = pending.pop() {
            for edge in self.incoming[node].iter().filter(|edge| usable(edge)) {
                edges.push(edge);
                if seen.insert(edge.from) {
                    pending.push(edge.from);
                }
            }
        }
        edges
    }
}

/// Who moves out of each node, on these edges.
fn movers<'g>(edges: impl Iterator<Item = &'g Edge>) -> BTreeMap<NodeId, BTreeSet<Mover>> {
    let mut movers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for edge in edges {
        movers.entry(edge.from).or_default().insert(edge.mover);
    }
    movers
}

fn label(cause: &Cause, notes: &[&Note]) -> Label {
    let picked: BTreeSet<_> = notes.iter().filter_map(|note| note.picked()).collect();
    let actions = notes.iter().filter_map(|note| match note {
        Note::Action(action) => Some(*action),
        _ => None,
    });
    Label { cause: cause.clone(), picked: picked.into_iter().collect(), actions: actions.collect() }
}
