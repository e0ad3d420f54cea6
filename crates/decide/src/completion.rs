//! Which objects could take completion steps for ever, as far as their diagrams tell.
//!
//! In a cycle of completion steps, each event that is dispatched is raised again by a step of the
//! cycle. So "dispatching this state's completion may raise that one's" must have a cycle too. The
//! relation is taken too large, never too small: guards count as true. A do-activity has no loop, so
//! one that ends in the cycle is also started in it, and its end is put down to its state's entry.

use std::collections::BTreeSet;

use veristate_model::checked::{
    CheckedModel, ObjectId, PseudostateKind, Transition, TransitionId, TransitionKind, VertexId,
    VertexKind,
};
use veristate_search::Components;

#[derive(Clone, Copy)]
enum Node {
    /// A step comes to the vertex.
    Arrival(VertexId),
    /// The state raises its completion event.
    Completion(VertexId),
}

impl Node {
    fn number(self) -> u32 {
        match self {
            Node::Arrival(vertex) => 2 * vertex.0,
            Node::Completion(vertex) => 2 * vertex.0 + 1,
        }
    }
}

pub(crate) fn may_cycle(model: &CheckedModel) -> BTreeSet<ObjectId> {
    let successors: Vec<Vec<Node>> = (model.vertices.ids())
        .flat_map(|vertex| [after_arrival(model, vertex), after_completion(model, vertex)])
        .collect();
    let components = Components::of(successors.len(), |node| {
        successors[node as usize].iter().map(|next| next.number())
    });
    let cyclic = |(id, _): &(VertexId, _)| components.is_on_a_cycle(Node::Completion(*id).number());
    model.vertices.iter().filter(cyclic).map(|(_, vertex)| vertex.object).collect()
}

fn after_completion(model: &CheckedModel, state: VertexId) -> Vec<Node> {
    let vertex = &model.vertices[state];
    let is_completion = |it: &&TransitionId| model.transitions[**it].triggers.is_empty();
    along(model, vertex.outgoing.iter().filter(|_| vertex.state().is_some()).filter(is_completion))
}

fn after_arrival(model: &CheckedModel, id: VertexId) -> Vec<Node> {
    let vertex = &model.vertices[id];
    match &vertex.kind {
        VertexKind::Final => vertex.parent.map(Node::Completion).into_iter().collect(),
        VertexKind::State(state) => {
            let initials: Vec<_> =
                state.regions.iter().filter_map(|&it| model.regions[it].initial).collect();
            let has_idle_region = initials.len() < state.regions.len();
            let may_end = initials.is_empty() || has_idle_region || !state.do_activity.is_empty();
            let mut next = along(model, &initials);
            next.extend(may_end.then_some(Node::Completion(id)));
            next
        }
        VertexKind::Pseudostate(kind) => {
            let mut next = along(model, &vertex.outgoing);
            match kind {
                PseudostateKind::ShallowHistory | PseudostateKind::DeepHistory => {
                    let around = vertex.parent.expect("a history lies in a state");
                    next.push(Node::Arrival(around));
                    next.extend(states_inside(model, around).into_iter().map(Node::Arrival));
                }
                // The regions that waited here become inactive.
                PseudostateKind::Join | PseudostateKind::ExitPoint => {
                    let sources =
                        vertex.incoming.iter().flat_map(|&it| &model.transitions[it].sources);
                    next.extend(sources.flat_map(|&it| model.ancestors(it)).map(Node::Completion));
                }
                _ => {}
            }
            next
        }
    }
}

fn along<'a>(
    model: &CheckedModel,
    segments: impl IntoIterator<Item = &'a TransitionId>,
) -> Vec<Node> {
    let mut next = Vec::new();
    for transition in segments.into_iter().map(|&id| &model.transitions[id]) {
        for &source in &transition.sources {
            for &target in &transition.targets {
                segment(model, transition, source, target, &mut next);
            }
        }
    }
    next
}

fn segment(
    model: &CheckedModel,
    transition: &Transition,
    source: VertexId,
    target: VertexId,
    next: &mut Vec<Node>,
) {
    let chain = |end| {
        let mut chain: Vec<_> = model.lineage(end).collect();
        chain.reverse();
        chain
    };
    let (up, down) = (chain(source), chain(target));
    let shared = up.iter().zip(&down).take_while(|(left, right)| left == right).count();
    next.extend(down[shared.min(down.len() - 1)..].iter().map(|&entered| Node::Arrival(entered)));
    let region = |chain: &[VertexId]| model.vertices[*chain.get(shared)?].container;
    let stays_in_a_region = region(&up).is_some() && region(&up) == region(&down);
    let comes_back = source == target && transition.kind == TransitionKind::External;
    // Otherwise a region of the state around both ends may be left inactive, or entered anew.
    if !stays_in_a_region && !comes_back {
        next.extend([Node::Arrival(up[shared - 1]), Node::Completion(up[shared - 1])]);
    }
}

fn states_inside(model: &CheckedModel, state: VertexId) -> Vec<VertexId> {
    let (mut found, mut work) = (Vec::new(), vec![state]);
    while let Some(outer) = work.pop() {
        let inside =
            model.vertices[outer].regions().iter().flat_map(|&it| &model.regions[it].vertices);
        work.extend(
            inside
                .filter(|&&it| model.vertices[it].state().is_some())
                .inspect(|&&it| found.push(it)),
        );
    }
    found
}
