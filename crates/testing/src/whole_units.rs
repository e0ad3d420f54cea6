//! A plain search of a timed model on the reference semantics, in which time ticks one unit at a time.
//!
//! All bounds are closed, so it meets every order of steps that dense time allows (Henzinger, Manna and
//! Pnueli, "What good are digital clocks?", 1992). It shares no code with the search of zones, which
//! it judges. Conditions are judged after steps, and for the forms that speak of time or of whole
//! runs also before a tick, during which nothing is received, sent or fired.

use std::collections::{BTreeSet, HashMap};

use veristate_decide::engine::{Condition, Goal, goals_of_state, goals_of_step};
use veristate_model::checked::{CheckedModel, Expr, ExprKind, Fairness, Property, Value};
use veristate_model::run::{Cause, Snapshot};
use veristate_search::Components;
use veristate_semantics::{Step, Story, System, SystemState};

/// The semantics may make so many moves for each state that is allowed.
const MOVES_FOR_A_STATE: usize = 40;

pub struct WholeUnits<'m> {
    system: System<'m>,
    /// The first stands before the start.
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    state: Option<SystemState>,
    /// Each with the node of its successor, if it has one.
    steps: Vec<(Step, Option<usize>)>,
    tick: Option<usize>,
}

/// The graph of the model with a watcher's memory beside each node.
struct Product<M> {
    /// Each with whether a tick leads there, and where.
    edges: Vec<Vec<(bool, u32)>>,
    memories: Vec<M>,
}

impl<'m> WholeUnits<'m> {
    /// `None` if the model has more states than `most`.
    pub fn explore(model: &'m CheckedModel, most: usize) -> Option<Self> {
        let system = System::new(model);
        let (mut nodes, mut numbers) = (vec![Node::default()], HashMap::new());
        let mut moves = 0..most * MOVES_FOR_A_STATE;
        let mut done = 0;
        while let Some(state) = nodes.get(done).map(|node| node.state.clone()) {
            let steps = system.steps_while(state.as_ref(), &mut || moves.next().is_some())?;
            let mut number = |state: SystemState| {
                *numbers.entry(state).or_insert_with_key(|state| {
                    nodes.push(Node { state: Some(state.clone()), ..Node::default() });
                    nodes.len() - 1
                })
            };
            let targets =
                Vec::from_iter(steps.iter().map(|it| it.outcome.clone().ok().map(&mut number)));
            let tick = state.as_ref().and_then(|it| system.advance(it, 1)).map(number);
            nodes[done] = Node { state, steps: steps.into_iter().zip(targets).collect(), tick };
            done += 1;
            if nodes.len() > most {
                return None;
            }
        }
        Some(Self { system, nodes })
    }

    /// The reachable states, without their timers.
    pub fn snapshots(&self) -> BTreeSet<Snapshot> {
        self.nodes.iter().flat_map(|node| &node.state).map(SystemState::snapshot).collect()
    }

    /// The violations, facts and conditions of all states and steps, and what each deadlock blocks.
    pub fn goals(&self, conditions: &[Condition]) -> BTreeSet<Goal> {
        let mut goals = BTreeSet::new();
        for Node { state, steps, .. } in &self.nodes {
            goals.extend(
                steps.iter().flat_map(|(it, _)| goals_of_step(&self.system, conditions, it)),
            );
            if let Some(state) = state {
                let goes_on = !steps.is_empty() || !state.timers().is_empty();
                goals.extend(goals_of_state(&self.system, conditions, state, goes_on));
            }
        }
        goals
    }

    /// Whether some object can take completion steps for ever.
    pub fn has_completion_cycle(&self) -> bool {
        self.system.model().objects.ids().any(|object| {
            let components = self.components(|_, cause| *cause == Cause::Completion(object));
            (0..self.nodes.len() as u32).any(|at| components.is_on_a_cycle(at))
        })
    }

    /// Whether the steps that hold time still go round in some states that none of them leaves.
    pub fn has_timelock(&self) -> bool {
        let is_instant = |node: &Node, cause: &Cause| {
            let mut timers = node.state.iter().flat_map(SystemState::timers);
            cause.holds_time_still()
                || timers.any(|it| it.1.high == 0 && *cause == Cause::Expiry(it.0))
        };
        let components = self.components(is_instant);
        let stays =
            |&at: &u32| self.targets(at, &is_instant).all(|to| components.are_together(at, to));
        components.members().any(|it| components.is_on_a_cycle(it[0]) && it.iter().all(stays))
    }

    fn components(&self, counts: impl Fn(&Node, &Cause) -> bool) -> Components {
        Components::of(self.nodes.len(), |at| self.targets(at, &counts))
    }

    fn targets(
        &self,
        at: u32,
        counts: &impl Fn(&Node, &Cause) -> bool,
    ) -> impl Iterator<Item = u32> {
        let node = &self.nodes[at as usize];
        let steps = node.steps.iter().filter(move |(step, _)| counts(node, &step.label.cause));
        steps.filter_map(|&(_, to)| Some(to? as u32))
    }

    /// `None` for a form that is not decided here, and where a condition has no one value.
    pub fn holds(&self, property: &Property) -> Option<bool> {
        // Each watcher starts from its first argument, and is told of each step and of each tick.
        Some(match *property {
            Property::Always(_) | Property::Never(_) | Property::Reachable(_) => {
                let met = self.watch(property, None, |_, it| Some(it[0]), |it| it)?.memories;
                match property {
                    Property::Always(_) => !met.contains(&Some(false)),
                    Property::Never(_) => !met.contains(&Some(true)),
                    _ => met.contains(&Some(true)),
                }
            }
            Property::LeadsToWithin(_, _, bound) => {
                let step =
                    |age: Option<Value>, it: &[bool]| age.or(it[0].then_some(0)).filter(|_| !it[1]);
                let tick = |age: Option<Value>| age.map(|age| age.min(bound) + 1);
                !self.watch(property, None, step, tick)?.memories.contains(&Some(bound + 1))
            }
            Property::EventuallyWithin(_, bound) => {
                let step = |age: Option<Value>, it: &[bool]| age.filter(|_| !it[0]);
                let tick = |age: Option<Value>| age.map(|age| age.min(bound) + 1);
                !self.watch(property, Some(0), step, tick)?.memories.contains(&Some(bound + 1))
            }
            Property::ReachableWithin(_, bound) => {
                let step = |(now, _), it: &[bool]| (now, it[0]);
                let tick = |(now, _): (Value, _)| (now.min(bound) + 1, false);
                let met = self.watch(property, (0, false), step, tick)?.memories;
                met.iter().any(|&(now, holds)| holds && now <= bound)
            }
            Property::LeadsToNotBefore(_, _, bound) => {
                let step = |(age, before, _): (Value, bool, bool), it: &[bool]| {
                    let age = if it[0] && !before { 0 } else { age };
                    (age, it[0], it[1] && age < bound)
                };
                let tick = |(age, before, _): (Value, _, _)| (bound.min(age + 1), before, false);
                let met = self.watch(property, (bound, false, false), step, tick)?.memories;
                !met.iter().any(|&(_, _, is_early)| is_early)
            }
            Property::Precedes(..) => {
                let step = |(has_first, _), it: &[bool]| (has_first || it[0], it[1]);
                !self
                    .watch(property, (false, false), step, |it| it)?
                    .memories
                    .contains(&(false, true))
            }
            Property::AlwaysReachable(ref home) => {
                let Product { edges, memories } =
                    self.watch(property, false, |_, it| it[0], |it| it)?;
                let targets = |from: u32| edges[from as usize].iter().map(|it| it.1);
                let components = Components::of(edges.len(), targets);
                // A condition on a step is no part of the state, so a further step or stay has to meet it.
                let mut is_on_step = false;
                home.walk(&mut |it| is_on_step |= matches!(it.kind, ExprKind::Happened(_)));
                let holds = |at: u32| memories[at as usize];
                let is_home = |at| if is_on_step { targets(at).any(holds) } else { holds(at) };
                !components.can_reach(targets, is_home)[1..].contains(&false)
            }
            Property::LeadsTo(..) => {
                self.always_answers(property, false, |open, it| (open || it[0]) && !it[1])?
            }
            Property::Eventually(_) => {
                self.always_answers(property, true, |open, it| open && !it[0])?
            }
            Property::Repeatedly(_) => self.always_answers(property, true, |_, it| !it[0])?,
            _ => return None,
        })
    }

    /// Whether no run in which time goes on leaves a request open for ever. Such a run is weakly fair
    /// to each object, as time passes only where none has a step. Other fairness is not judged.
    fn always_answers(
        &self,
        property: &Property,
        is_open: bool,
        step: impl Fn(bool, &[bool]) -> bool,
    ) -> Option<bool> {
        let model = self.system.model();
        if model.options.fairness == Fairness::Strong
            || model.environment.values().any(|it| it.fair)
        {
            return None;
        }
        let Product { edges, memories } = self.watch(property, is_open, step, |it| it)?;
        let open_edges = |from: u32| {
            let edges = edges[from as usize].iter().copied();
            let memories = &memories;
            edges.filter(move |&(_, to)| memories[from as usize] && memories[to as usize])
        };
        let components = Components::of(edges.len(), |from| open_edges(from).map(|it| it.1));
        let ticks_round = |from| {
            open_edges(from).any(|(is_tick, to)| is_tick && components.are_together(from, to))
        };
        Some(!(0..edges.len() as u32).any(ticks_round))
    }

    fn watch<M: Copy + Eq + std::hash::Hash>(
        &self,
        property: &Property,
        first: M,
        step: impl Fn(M, &[bool]) -> M,
        tick: impl Fn(M) -> M,
    ) -> Option<Product<M>> {
        let conditions = &property.conditions();
        // A run of temporal logic stays only where it could stay for ever.
        let rests = |state: &&SystemState| match property {
            Property::Always(_) | Property::Never(_) | Property::Reachable(_) => false,
            _ => property.bound().is_some() || state.timers().is_empty(),
        };
        // Each with whether the watcher has seen the rest, so that a tick comes next.
        let mut points = vec![(0, first, false)];
        let mut numbers = HashMap::from([(points[0], 0)]);
        let mut edges = Vec::new();
        while let Some(&(node, memory, is_resting)) = points.get(edges.len()) {
            let Node { state, steps, tick: later } = &self.nodes[node];
            let mut onward = Vec::new();
            match (*later, state.as_ref().filter(rests).filter(|_| !is_resting)) {
                (Some(_), Some(state)) => {
                    let truths = self.truths(conditions, state, &Story::default())?;
                    onward.push((false, (node, step(memory, &truths), true)));
                }
                (later, _) => onward.extend(later.map(|to| (true, (to, tick(memory), false)))),
            }
            for (taken, to) in steps.iter().filter(|_| !is_resting) {
                if let (Ok(state), Some(to)) = (&taken.outcome, *to) {
                    let truths = self.truths(conditions, state, &taken.story)?;
                    onward.push((false, (to, step(memory, &truths), false)));
                }
            }
            let number = |(is_tick, point)| {
                let number = *numbers.entry(point).or_insert_with(|| {
                    points.push(point);
                    points.len() as u32 - 1
                });
                (is_tick, number)
            };
            edges.push(onward.into_iter().map(number).collect());
        }
        Some(Product { edges, memories: points.into_iter().map(|it| it.1).collect() })
    }

    fn truths(&self, conditions: &[&Expr], state: &SystemState, last: &Story) -> Option<Vec<bool>> {
        let truth = |it: &&Expr| match self.system.evaluate(it, state, Some(last))[..] {
            [Ok(value)] => Some(value != 0),
            _ => None,
        };
        conditions.iter().map(truth).collect()
    }
}
