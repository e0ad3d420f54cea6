//! What tests aim at, and which steps meet it.
//!
//! Besides the items to cover there are extras, which are not counted. They show faults that covering
//! an item once would miss, and a test takes them along where they are near.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;
use veristate_model::checked::{
    CheckedModel, Expr, ExprKind, Guard, Operator, PseudostateKind, TransitionId, VertexId,
};
use veristate_model::run::Fact;

use super::{Cover, Item};
use crate::closure::Way;
use crate::drawn;
use crate::graph::{Edge, Graph, NodeId, Owner};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    Item(Item),
    /// The system rests in the state, where a test can see it.
    Rest(VertexId),
    /// The transition into a history enters the state.
    Restore(TransitionId, VertexId),
    /// The transition fires with the sides of this comparison in its guard equal, or one apart.
    Boundary(TransitionId, usize, Ordering),
    /// Time passes until just before the timer may expire.
    JustBefore(Owner),
}

/// Sorted: the transitions that the next one out of their targets would make a pair with.
pub type Open = Vec<TransitionId>;

/// Numbers the goals as they are met. The items come first.
pub struct Goals<'m> {
    model: &'m CheckedModel,
    cover: Cover,
    items: Vec<Item>,
    numbers: FxHashMap<Goal, u32>,
    vertices: IdMap<VertexId, VertexId>,
    transitions: IdMap<TransitionId, TransitionId>,
}

impl<'m> Goals<'m> {
    pub fn new(model: &'m CheckedModel, cover: Cover) -> Self {
        let (vertices, transitions) = (drawn::vertices(model), drawn::transitions(model));
        let mut items: Vec<Item> = match cover {
            Cover::States => (model.vertices.iter())
                .filter(|(_, vertex)| vertex.parent.is_some() && vertex.pseudostate().is_none())
                .map(|(id, _)| Item::State(vertices[id]))
                .collect(),
            Cover::Transitions => transitions.values().map(|&id| Item::Transition(id)).collect(),
            Cover::Pairs => (model.transitions.ids())
                .flat_map(|first| followers(model, first).map(move |second| (first, second)))
                .map(|(first, second)| Item::Pair(transitions[first], transitions[second]))
                .collect(),
        };
        items.sort();
        items.dedup();
        let numbers = items.iter().map(|&item| Goal::Item(item)).zip(0..).collect();
        Self { model, cover, items, numbers, vertices, transitions }
    }

    pub fn items(&self) -> impl ExactSizeIterator<Item = Item> {
        self.items.iter().copied()
    }

    /// `None` for an extra.
    pub fn item(&self, number: u32) -> Option<Item> {
        self.items.get(number as usize).copied()
    }

    pub fn number(&mut self, goal: Goal) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(goal).or_insert(next)
    }

    /// The items that `edge` covers.
    pub fn covered(&mut self, graph: &Graph, edge: &Edge, open: &mut Open) -> Vec<u32> {
        let fired = &edge.story.fired;
        let items: Vec<Item> = match self.cover {
            Cover::States => entered(edge).map(|it| Item::State(self.vertices[it])).collect(),
            Cover::Transitions => {
                fired.iter().map(|&it| Item::Transition(self.transitions[it])).collect()
            }
            Cover::Pairs => self.pairs(graph, edge, open),
        };
        items.into_iter().filter_map(|it| self.numbers.get(&Goal::Item(it)).copied()).collect()
    }

    /// The extras that `edge` meets.
    pub fn extras(&mut self, graph: &Graph, from: NodeId, edge: &Edge) -> Vec<u32> {
        let mut goals = Vec::new();
        for &id in edge.story.fired.iter().filter(|_| self.cover != Cover::States) {
            let (transition, drawn) = (&self.model.transitions[id], self.transitions[id]);
            let mut targets =
                transition.targets.iter().map(|&it| self.model.vertices[it].pseudostate());
            if targets.any(|it| {
                matches!(it, Some(PseudostateKind::ShallowHistory | PseudostateKind::DeepHistory))
            }) {
                goals.extend(entered(edge).map(|state| Goal::Restore(drawn, self.vertices[state])));
            }
            let value = |side| match graph.system.evaluate(side, graph.state(from), None)[..] {
                [Ok(value)] => Some(value),
                _ => None,
            };
            for (at, (left, right)) in comparisons(&transition.guard).into_iter().enumerate() {
                let near = value(left).zip(value(right)).filter(|(a, b)| a.abs_diff(*b) <= 1);
                goals.extend(near.map(|(left, right)| Goal::Boundary(drawn, at, left.cmp(&right))));
            }
        }
        goals.into_iter().map(|goal| self.number(goal)).collect()
    }

    /// Marks the extras that are met by coming to rest there.
    pub fn rest<K>(&mut self, graph: &Graph, way: &mut Way<K>) {
        if self.cover == Cover::States {
            for state in graph.state(way.node).snapshot().active {
                way.marks.insert(self.number(Goal::Rest(self.vertices[state])));
            }
        }
    }

    fn pairs(&self, graph: &Graph, edge: &Edge, open: &mut Open) -> Vec<Item> {
        let mut pairs = Vec::new();
        for &second in &edge.story.fired {
            let leads_on =
                |first: &mut TransitionId| followers(self.model, *first).any(|it| it == second);
            let firsts: Vec<_> = open.extract_if(.., leads_on).collect();
            let pair = |first| Item::Pair(self.transitions[first], self.transitions[second]);
            pairs.extend(firsts.iter().copied().map(pair));
            // Each segment out of a fork follows the one into it.
            open.extend(firsts.into_iter().filter(|&first| branches_out(self.model, first)));
            open.push(second);
        }
        let Ok(node) = edge.target else { return pairs };
        let stays = |&end: &VertexId| match self.model.vertices[end].pseudostate() {
            Some(PseudostateKind::Join | PseudostateKind::ExitPoint) => true,
            Some(_) => graph.state(node).is_suspended(self.model.vertices[end].object),
            None => graph.system.is_active(graph.state(node), end),
        };
        open.retain(|&first| ends(self.model, first).iter().any(stays));
        open.sort();
        open.dedup();
        pairs
    }
}

fn entered(edge: &Edge) -> impl Iterator<Item = VertexId> {
    edge.facts.iter().filter_map(|fact| match fact {
        Fact::Entered(state) => Some(*state),
        _ => None,
    })
}

/// Where a transition leads. An internal one stays in its source.
fn ends(model: &CheckedModel, transition: TransitionId) -> &[VertexId] {
    let transition = &model.transitions[transition];
    if transition.targets.is_empty() { &transition.sources } else { &transition.targets }
}

fn branches_out(model: &CheckedModel, transition: TransitionId) -> bool {
    ends(model, transition).iter().any(|&end| {
        let kind = model.vertices[end].pseudostate();
        matches!(kind, Some(PseudostateKind::Fork | PseudostateKind::EntryPoint))
    })
}

/// The transitions out of the vertices that `first` leads to, and out of the states around them.
/// Such a state completes only from a final state.
fn followers(model: &CheckedModel, first: TransitionId) -> impl Iterator<Item = TransitionId> {
    ends(model, first).iter().flat_map(move |&end| {
        let vertex = &model.vertices[end];
        let around = model.ancestors(end).filter(|_| vertex.pseudostate().is_none());
        let outer = around.flat_map(|state| &model.vertices[state].outgoing);
        let may_fire = move |it: &&TransitionId| {
            let transition = &model.transitions[**it];
            let completes =
                vertex.is_final() && transition.sources.contains(&vertex.parent.unwrap_or(end));
            completes || !transition.triggers.is_empty()
        };
        vertex.outgoing.iter().chain(outer.filter(may_fire)).copied()
    })
}

/// The sides of each comparison in a guard that depends on the state alone.
fn comparisons(guard: &Guard) -> Vec<(&Expr, &Expr)> {
    use Operator::{Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let Guard::If(condition) = guard else { return Vec::new() };
    let mut sides = Vec::new();
    condition.walk(&mut |each| {
        if let ExprKind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual | NotEqual, a, b) =
            &each.kind
        {
            let mut is_closed = true;
            each.walk(&mut |it| {
                is_closed &= !matches!(it.kind, ExprKind::Argument(_) | ExprKind::Local(_));
            });
            sides.extend(is_closed.then_some((&**a, &**b)));
        }
    });
    sides
}
