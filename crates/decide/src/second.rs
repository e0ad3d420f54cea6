//! The checks that need the edges between states: cycles of completion steps, `timelock`,
//! `stuck-object` and `always reachable`.
//!
//! What cannot follow a zone cannot follow any values of the clocks in it, so among zones each
//! violation of the last two is a real one. That there is none has to be shown apart.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use veristate_model::checked::{ObjectId, RequirementId};
use veristate_model::run::Cause;
use veristate_search::{
    AfterError, Components, Edge, Graph, GroupId, Limits, Stop, Tally, Walk, first_pass_until,
};

use crate::conditions::Purpose;
use crate::engine::{Actor, ActorKind, Condition, Goals, Grouping, Letter, Lettered, Move};
use crate::first::Pass;
use crate::replay::Run;
use crate::trace::Halt;
use crate::walk::Retracer;
use crate::{
    BuiltIn, Check, Context, Defect, Error, LARGE, Reduction, Subject, Trace, Undecided, Violated,
    blame, completion, timed,
};

/// For each check, what violates it, which may be nothing, or why that is not known.
pub(crate) type Verdicts = BTreeMap<Check, Result<Vec<Violated>, Undecided>>;

/// As [`LARGE`], for zones, which cost some ten times as much.
const MANY_ZONES: u64 = 10_000;

/// What the graph is needed for.
struct Questions {
    /// The objects whose diagrams do not rule a cycle out.
    cyclic: BTreeSet<ObjectId>,
    timelock: bool,
    stuck_object: bool,
    /// Each `always reachable`, with the position of its condition.
    homes: Vec<(RequirementId, usize)>,
}

/// After a complete first pass. A check that is left out of the result has nothing against it.
pub(crate) fn pass(context: &Context, first: &Pass) -> Result<Verdicts, Error> {
    let (model, settings) = (context.model, context.settings);
    let mut verdicts = Verdicts::new();
    let home = |(index, condition): (usize, &Condition)| match condition.purpose {
        Purpose::Home(id) => Some((id, index)),
        _ => None,
    };
    let mut questions = Questions {
        cyclic: if settings.wants(BuiltIn::Livelock) && first.may_complete_for_ever {
            completion::may_cycle(model)
        } else {
            BTreeSet::new()
        },
        timelock: settings.wants(BuiltIn::Timelock) && model.has_time() && first.may_lock_time,
        stuck_object: settings.wants(BuiltIn::StuckObject) && model.objects.len() > 1,
        homes: context.conditions.iter().enumerate().filter_map(home).collect(),
    };
    if questions.stuck_object && is_too_large_for_stuck_object(context, first) {
        questions.stuck_object = false;
        verdicts.insert(BuiltIn::StuckObject.into(), Err(too_many_states(context)));
    }
    let cut_short = match questions.checks().next() {
        Some(_) => Halt::split(answer(context, &questions, &mut verdicts))?.err(),
        None => None,
    };
    for (check, stop) in questions.checks().zip(cut_short.into_iter().cycle()) {
        verdicts.entry(check).or_insert(Err(Undecided::CutShort(stop.into())));
    }
    Ok(verdicts)
}

impl Questions {
    fn checks(&self) -> impl Iterator<Item = Check> {
        let livelock = (!self.cyclic.is_empty()).then_some(BuiltIn::Livelock);
        let timelock = self.timelock.then_some(BuiltIn::Timelock);
        let built_in = [livelock, timelock, self.stuck_object.then_some(BuiltIn::StuckObject)]
            .into_iter()
            .flatten();
        built_in.map(Check::BuiltIn).chain(self.homes.iter().map(|&(id, _)| Check::Requirement(id)))
    }
}

/// How many states, once met, spare the second pass its search for `stuck-object`. 0 if none do.
pub(crate) fn states_to_rule_out(context: &Context) -> u64 {
    let states = most_for_stuck_object(context).checked_add(1);
    states.filter(|_| context.settings.wants(BuiltIn::StuckObject)).unwrap_or(0)
}

/// Merged states tell little of how many there are, and to count is far quicker than to keep edges.
fn is_too_large_for_stuck_object(context: &Context, first: &Pass) -> bool {
    let most = most_for_stuck_object(context);
    let has_merged = first.search.reductions.iter().any(|&it| it != Reduction::PartialOrder);
    let count = || {
        let space = context.backend.space(Goals::none(), Grouping::ByObject).states;
        let limits = Limits { progress: None, ..context.limits };
        let is_enough = &mut |tally: Tally| tally.states > most;
        first_pass_until(&*space, &limits, AfterError::KeepGoing, &|_| false, is_enough).states
    };
    first.least_states > most || (has_merged && most < u64::MAX && count() > most)
}

fn most_for_stuck_object(context: &Context) -> u64 {
    let settings = context.settings;
    let is_named =
        settings.insist_on_stuck_object || settings.denied.contains(&BuiltIn::StuckObject);
    match is_named {
        true => u64::MAX,
        false if context.model.timed.is_empty() => LARGE,
        false => MANY_ZONES,
    }
}

fn too_many_states(context: &Context) -> Undecided {
    Undecided::TooManyStates(most_for_stuck_object(context))
}

fn answer(context: &Context, questions: &Questions, verdicts: &mut Verdicts) -> Result<(), Halt> {
    let conditions: Vec<usize> = questions.homes.iter().map(|&(_, index)| index).collect();
    let space = &context.backend.lettered(&conditions);
    let needs_all_edges = questions.stuck_object || !conditions.is_empty();
    let keep = |group: GroupId| {
        needs_all_edges
            || (questions.timelock && space.is_instant(group))
            || space.actors[group.0 as usize].is_some_and(|it| it.kind == ActorKind::Completion)
    };
    let is_optional = questions.cyclic.is_empty() && !questions.timelock && conditions.is_empty();
    let most = if is_optional { most_for_stuck_object(context) } else { u64::MAX };
    space.with_graph(&context.limits, |graph| {
        let is_whole = graph.explore(most, &keep)?;
        let is_small = graph.size() as u64 <= most_for_stuck_object(context);
        if questions.stuck_object && !is_small {
            verdicts.insert(BuiltIn::StuckObject.into(), Err(too_many_states(context)));
        }
        if !is_whole {
            return Ok(());
        }
        let retracer = Retracer::new(context, space, &conditions);
        let mut judge = Judge { context, graph, space, retracer };
        verdicts.insert(BuiltIn::Livelock.into(), Ok(judge.completion_cycles(&questions.cyclic)?));
        if questions.timelock {
            let found = timed::timelocks(context, graph, space, &mut judge.retracer)?;
            verdicts.insert(BuiltIn::Timelock.into(), Ok(found));
        }
        if needs_all_edges {
            let may_hide = |found: &[Violated]| found.is_empty() && !context.knows_what_can_follow;
            let verdict =
                |is_open, found| if is_open { Err(Undecided::ClockValues) } else { Ok(found) };
            let components = Components::of(graph.size(), |state| graph.targets(state));
            for (position, &(id, index)) in questions.homes.iter().enumerate() {
                let on_step = context.conditions[index].on_step;
                let trace = judge.run_out_of_reach(&components, position, on_step)?;
                let found = trace
                    .map(|it| violated(context, Defect::Requirement, Subject::Requirement(id), it));
                let found = Vec::from_iter(found);
                let is_open = may_hide(&found) && !judge.is_surely_in_reach(position)?;
                verdicts.insert(Check::Requirement(id), verdict(is_open, found));
            }
            if questions.stuck_object && is_small {
                let found = judge.stuck_objects(&components)?;
                let is_open = may_hide(&found) && !judge.is_surely_none_stuck()?;
                verdicts.insert(BuiltIn::StuckObject.into(), verdict(is_open, found));
            }
        }
        Ok(())
    })
}

struct Judge<'a> {
    context: &'a Context<'a>,
    graph: &'a Graph<'a>,
    space: &'a Lettered<'a>,
    retracer: Retracer<'a>,
}

impl Judge<'_> {
    /// For each of `objects`, the cycle of its completion steps that lies nearest to the start.
    fn completion_cycles(&mut self, objects: &BTreeSet<ObjectId>) -> Result<Vec<Violated>, Halt> {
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
    fn run_out_of_reach(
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
    fn is_surely_in_reach(&self, position: usize) -> Result<bool, Stop> {
        let graph = self.graph;
        let meets = |edge: Edge| Letter(&graph.label(edge).letter).holds(position);
        let is_sure = self.surely_reaches(vec![false; graph.size()], meets)?;
        let is_in_doubt =
            |edge: Edge| !meets(edge) && edge.target().is_some_and(|to| !is_sure[to as usize]);
        Ok(graph.run_to(is_in_doubt).is_none())
    }

    /// Among zones: true only if, whatever the clocks say, each object that waits can take a step again
    /// or all can come to a halt.
    fn is_surely_none_stuck(&self) -> Result<bool, Stop> {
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
    fn stuck_objects(&mut self, components: &Components) -> Result<Vec<Violated>, Halt> {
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

fn violated(context: &Context, defect: Defect, subject: Subject, trace: Trace) -> Violated {
    Violated { defect, subject, span: subject.drawn(context.model).0, trace: Some(trace) }
}
