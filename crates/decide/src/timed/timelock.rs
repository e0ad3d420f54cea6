//! `timelock`: the steps that take no time go round in a component that none of them leaves.
//!
//! Such steps ask nothing of a clock, so their components are the same in every zone.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use veristate_model::checked::ObjectId;
use veristate_search::{Components, Edge, Graph};

use crate::engine::{Lettered, active_leaves};
use crate::trace::Halt;
use crate::walk::Retracer;
use crate::{Context, Defect, Subject, Trace, Violated};

/// The nearest one for each set of objects that keep time from passing. `graph` is whole.
pub(crate) fn timelocks(
    context: &Context,
    graph: &Graph,
    space: &Lettered,
    retracer: &mut Retracer,
) -> Result<Vec<Violated>, Halt> {
    let is_instant = |edge: Edge| graph.label(edge).group.is_some_and(|it| space.is_instant(it));
    let edges = |state: u32| graph.edges(state).iter().copied().filter(|&edge| is_instant(edge));
    let components = Components::of(graph.size(), |state| edges(state).filter_map(Edge::target));
    let stays =
        |&at: &u32| edges(at).filter_map(Edge::target).all(|to| components.are_together(at, to));
    let mut entries = BTreeMap::<BTreeSet<ObjectId>, u32>::new();
    for members in components.members() {
        if components.is_on_a_cycle(members[0]) && members.iter().all(stays) {
            let steps = members.iter().flat_map(|&at| edges(at));
            let movers = steps.filter_map(|edge| Some(space.actor(graph, edge)?.object)).collect();
            let nearest = *members.iter().min().expect("a component has a member");
            entries.entry(movers).and_modify(|it| *it = nearest.min(*it)).or_insert(nearest);
        }
    }
    let timelock = |entry: u32| {
        let stem = graph.path_to(entry);
        let cycle = graph.cycle_from(entry, is_instant).expect("the state is on a cycle");
        let path = graph.states_at(stem.iter().chain(&cycle).copied());
        let replay =
            retracer.tracer.follow(&path, |at, step| at < stem.len() || step.is_instant)?;
        Ok(violated(context, Trace { loop_start: Some(stem.len() - 1), ..replay.trace(0) }))
    };
    BTreeSet::from_iter(entries.into_values()).into_iter().map(timelock).collect()
}

/// The subject is the first state that the loop leaves; if it leaves none, where its first step is taken.
fn violated(context: &Context, trace: Trace) -> Violated {
    let model = context.model;
    let round = &trace.steps[trace.loop_start.expect("a timelock has its loop")..];
    let transitions: IndexSet<_> =
        round.iter().flat_map(|step| step.story.fired.iter().copied()).collect();
    let sources = transitions.iter().map(|&id| model.transitions[id].sources[0]);
    let object = round[0].label.cause.actor(model).expect("only the start has no actor");
    let mut states = sources.chain(active_leaves(model, &round[0].after, object));
    let state = states.find(|&it| model.vertices[it].state().is_some());
    let subject = Subject::Vertex(state.unwrap_or(model.objects[object].root));
    let defect = Defect::Timelock { transitions: transitions.into_iter().collect() };
    Violated { defect, subject, span: subject.drawn(model).0, trace: Some(trace) }
}
