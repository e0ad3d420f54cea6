//! Finds cycles of completion steps, stuck objects and states beyond hope in a whole graph.

use std::collections::{BTreeSet, HashSet};

use veristate_model::checked::ObjectId;
use veristate_model::run::Cause;
use veristate_search::{Components, Edge, Graph, Stop, Walk};

use crate::engine::{Actor, ActorKind, Letter, Lettered, Move};
use crate::replay::Run;
use crate::trace::Halt;
use crate::walk::Retracer;
use crate::{Context, Defect, Subject, Trace, Violated, blame, timed};

pub(super) struct Judge<'a> {
    pub context: &'a Context<'a>,
    pub graph: &'a Graph<'a>,
    pub space: &'a Lettered<'a>,
    pub retracer: Retracer<'a>,
}

impl Judge<'_> {
    /// For each of `objects`, the cycle of its completion steps that lies nearest to the start.
    pub fn completion_cycles(
        &mut self,
        objects: &BTreeSet<ObjectId>,
    ) -> Result<Vec<Violated>, Halt> {
        let (graph, space) = (self.graph, self.space);
        let mut found = Vec::new();
        for &object in objects {
            self.context.limits.check_time()?;
            let own = Some(Actor { object, kind: ActorKind::Completion });
            let is_own = |edge: Edge| space.actor(graph, edge) == own;
            let components = Components::of(graph.size(), |state| {
                graph.edges(state).iter().filter(|&&it| is_own(it)).filter_map(|it| it.target())
            });
            let Some(entry) = graph.indices().find(|&it| components.is_on_a_cycle(it)) else {
                continue;
            };
            let stem = graph.path_to(entry);
            let cycle = graph.cycle_from(entry, is_own).expect("the state is on a cycle");
            let path = graph.states_at(stem.iter().chain(&cycle).copied());
            let fits =
                |at, step: &Move| at < stem.len() || step.label.cause == Cause::Completion(object);
            let trace = Trace {
                loop_start: Some(stem.len() - 1),
                ..self.retracer.tracer.follow(&path, fits)?.trace(0)
            };

            let round = &trace.steps[stem.len() - 1..];
            let mut known = HashSet::new();
            let fired = round.iter().flat_map(|step| step.story.fired.iter().copied());
            let transitions = fired.filter(|&it| known.insert(it)).collect();
            let state = round[0].story.completed.expect("a completion step has its state");
            let defect = Defect::CompletionCycle { object, transitions };
            found.push(violated(self.context, defect, Subject::Vertex(state), trace));
        }
        Ok(found)
    }

    /// A shortest run at whose end the condition at this position of the letters is false, and can
    /// never be true again.
    pub fn run_out_of_reach(
        &mut self,
        components: &Components,
        position: usize,
        on_step: bool,
    ) -> Result<Option<Trace>, Halt> {
        let graph = self.graph;
        let meets = |edge: &Edge| Letter(&graph.label(*edge).letter).holds(position);
        let has_hope = graph.can_reach(components, |state| graph.edges(state).iter().any(meets));
        // The condition may hold as a hopeless state is reached. Then a later step or the stay shows
        // that it is too late, unless every step from there fails.
        let ends = Vec::from_iter(graph.indices().filter(|&it| graph.targets(it).next().is_none()));
        let places = graph.states_at(ends.iter().copied());
        let at_rest = self.space.truth_at_rest(&places, position, &self.context.limits)?;
        let fails_at_rest =
            |state| ends.binary_search(&state).is_ok_and(|at| !at_rest[at].unwrap_or(!on_step));
        let is_too_late = |edge: Edge| {
            edge.target()
                .is_some_and(|to| !has_hope[to as usize] && (!meets(&edge) || fails_at_rest(to)))
        };
        let Some(stem) = graph.run_to(is_too_late) else { return Ok(None) };
        let trace = self.retracer.trace(graph, &Walk { stem, cycle: Vec::new() })?;
        Ok(Some(Trace { shortest: true, ..trace }))
    }

    /// Among zones: true only if the condition stays in reach whatever the clocks say.
    pub fn is_surely_in_reach(&self, position: usize) -> Result<bool, Stop> {
        let graph = self.graph;
        let meets = |edge: Edge| Letter(&graph.label(edge).letter).holds(position);
        let is_sure = self.surely_reaches(vec![false; graph.size()], meets)?;
        let is_in_doubt =
            |edge: Edge| !meets(edge) && edge.target().is_some_and(|to| !is_sure[to as usize]);
        Ok(graph.run_to(is_in_doubt).is_none())
    }

    /// Among zones: true only if, whatever the clocks say, each object that waits can take a step again
    /// or all can come to a halt.
    pub fn is_surely_none_stuck(&self) -> Result<bool, Stop> {
        let (graph, stepper) = (self.graph, &self.retracer.tracer.stepper);
        for object in self.context.model.objects.ids() {
            let moves = |edge| self.space.actor(graph, edge).is_some_and(|it| it.object == object);
            let mut is_sure = self.surely_reaches(vec![false; graph.size()], moves)?;
            if is_sure.contains(&false) {
                let may_rest =
                    |state| stepper.blocked(graph.states_at([state]).words(), object).is_empty();
                let ends = |at: u32| is_sure[at as usize] || !self.goes_on(at) || may_rest(at);
                is_sure = self.surely_reaches(graph.indices().map(ends).collect(), moves)?;
            }
            if is_sure.contains(&false) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn surely_reaches(
        &self,
        is_sure: Vec<bool>,
        wanted: impl Fn(Edge) -> bool,
    ) -> Result<Vec<bool>, Stop> {
        timed::surely_reaches(self.graph, self.space, &self.context.limits, is_sure, wanted)
    }

    fn goes_on(&self, state: u32) -> bool {
        self.graph.edges(state).iter().any(|&it| it.target().is_some() && !self.graph.is_stay(it))
    }

    /// The objects that wait while the others go round in a component that nothing leaves. If the
    /// others come to a halt too, that is a deadlock.
    pub fn stuck_objects(&mut self, components: &Components) -> Result<Vec<Violated>, Halt> {
        let (graph, space, model) = (self.graph, self.space, self.context.model);
        let movers = |state: u32| {
            graph.edges(state).iter().filter_map(|&edge| Some(space.actor(graph, edge)?.object))
        };
        let is_closed = |members: &&[u32]| {
            let stays = |&at: &u32| graph.targets(at).all(|to| components.are_together(at, to));
            self.goes_on(members[0]) && members.iter().all(stays)
        };
        let mut waits = Vec::new();
        for members in components.members().filter(is_closed) {
            let moving: BTreeSet<ObjectId> = members.iter().flat_map(|&at| movers(at)).collect();
            let nearest = *members.iter().min().expect("a component has a member");
            let place = graph.states_at([nearest]);
            for object in model.objects.ids().filter(|object| !moving.contains(object)) {
                let blocked = self.retracer.tracer.stepper.blocked(place.words(), object);
                waits.extend(blocked.into_iter().map(|state| (nearest, object, state)));
            }
        }
        waits.sort_unstable();
        let mut known = HashSet::new();
        waits.retain(|&(_, _, state)| known.insert(Subject::Vertex(state).drawn(model)));

        let mut found = Vec::new();
        for (end, object, state) in waits {
            let may_step =
                graph.can_reach(components, |state| movers(state).any(|it| it == object));
            let mut path = graph.path_to(end);
            path.truncate(path.partition_point(|&state| may_step[state as usize]) + 1);
            let Run { trace, end } =
                self.retracer.tracer.follow(&graph.states_at(path), |_, _| true)?.run(0);
            let end = end.expect("the path ends in a state");
            let subject = Subject::Vertex(blame::waiting_place(self.context, state, &end));
            found.push(violated(self.context, Defect::StuckObject { object }, subject, trace));
        }
        Ok(found)
    }
}

pub(super) fn violated(
    context: &Context,
    defect: Defect,
    subject: Subject,
    trace: Trace,
) -> Violated {
    Violated { defect, subject, span: subject.drawn(context.model).0, trace: Some(trace) }
}
