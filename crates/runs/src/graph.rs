//! The steps of `semantics`, worked out when they are first needed, and remembered.
//!
//! A node holds no clock values. An edge says which timer it needs to have run long enough, and
//! which timers go on, so that a [`Zone`] can be carried along it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;
use veristate_model::checked::{CheckedModel, StimulusId, Value};
use veristate_model::run::{Cause, Fact, Timer, Violation};
use veristate_semantics::{Step, Story, System, SystemState};

use crate::TooLarge;
use crate::requirement::{Requirements, Standing};
use crate::zone::{TIMERS, Ticks, ZERO, Zone};

veristate_model::id!(NodeId);

/// The most moves of `semantics` that the steps of one state may take.
const MOST_MOVES: u64 = 1_000_000;
/// The most lists of arguments that are tried for one signal.
const MOST_ARGUMENTS: usize = 1 << 17;

pub type Edges = Result<Rc<[Edge]>, TooLarge>;

pub struct Graph<'m> {
    pub system: System<'m>,
    /// How many moves of `semantics` have been made.
    pub moves: u64,
    requirements: Requirements<'m>,
    /// The length of the model's unit of time.
    unit: Ticks,
    nodes: IdMap<NodeId, Node>,
    ids: FxHashMap<Rc<Situation>, NodeId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    pub state: SystemState,
    pub standing: Standing,
}

pub struct Node {
    pub situation: Rc<Situation>,
    /// The timers that run, in the order of their clocks.
    pub clocks: Vec<Clock>,
    own: Option<Rc<[Edge]>>,
    stimulated: FxHashMap<Cause, Rc<[Edge]>>,
}

#[derive(Clone, Copy)]
pub struct Clock {
    pub owner: Owner,
    pub low: Ticks,
    pub high: Ticks,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Model(Timer),
    Requirement(usize),
}

pub struct Edge {
    /// `None` where the timer of a requirement expires, which is no step of the model.
    pub cause: Option<Cause>,
    pub story: Story,
    pub facts: Vec<Fact>,
    pub target: Result<NodeId, Violation>,
    /// The clock whose timer expires, and the least value that it must have.
    expires: Option<(usize, Ticks)>,
    /// For each timer of the target, the clock whose value it takes.
    sources: Vec<usize>,
}

impl<'m> Graph<'m> {
    pub fn new(system: System<'m>, requirements: Requirements<'m>, unit: Ticks) -> Self {
        let system = system.ignoring_clocks().watching_transitions();
        let (nodes, ids) = Default::default();
        Self { system, moves: 0, requirements, unit, nodes, ids }
    }

    pub fn model(&self) -> &'m CheckedModel {
        self.system.model()
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn state(&self, node: NodeId) -> &SystemState {
        &self[node].situation.state
    }

    /// Forgets every node, and gives what each of them was.
    pub fn forget(&mut self) -> IdMap<NodeId, Rc<Situation>> {
        self.ids.clear();
        std::mem::take(&mut self.nodes).map(|node| node.situation.clone())
    }

    pub fn intern(&mut self, situation: Situation) -> NodeId {
        if let Some(&known) = self.ids.get(&situation) {
            return known;
        }
        let ticks = |units: Value| Ticks::from(units) * self.unit;
        let of_model = situation.state.timers().into_iter().map(|(timer, it)| Clock {
            owner: Owner::Model(timer),
            low: ticks(it.low),
            high: ticks(it.high),
        });
        let of_requirements = (self.requirements.timers(&situation.standing).into_iter())
            .map(|(index, at)| Clock { owner: Owner::Requirement(index), low: at, high: at });
        let clocks = of_model.chain(of_requirements).collect();
        let situation = Rc::new(situation);
        self.ids.insert(situation.clone(), self.nodes.next_id());
        self.nodes.push(Node { situation, clocks, own: None, stimulated: FxHashMap::default() })
    }

    /// The node of `state`, which differs from that of `node` by no step and in no timer.
    pub fn beside(&mut self, node: NodeId, state: SystemState) -> NodeId {
        self.intern(Situation { state, standing: self[node].situation.standing.clone() })
    }

    pub fn starts(&mut self) -> Edges {
        Ok(self.edges(None, |system, go_on| system.steps_while(None, go_on))?.into())
    }

    /// All that can happen without a signal from outside.
    pub fn own(&mut self, node: NodeId) -> Edges {
        if let Some(known) = &self[node].own {
            return Ok(known.clone());
        }
        let from = self[node].situation.clone();
        let mut edges = self.edges(Some(node), |system, go| system.own_steps(&from.state, go))?;
        for (index, _) in self.requirements.timers(&from.standing) {
            let standing = self.requirements.after_expiry(&from.standing, index);
            let target = self.intern(Situation { state: from.state.clone(), standing });
            let source = |clock: &Clock| self[node].clock(clock.owner).map_or(ZERO, |it| it.0);
            edges.push(Edge {
                cause: None,
                story: Story::default(),
                facts: Vec::new(),
                target: Ok(target),
                expires: self[node].clock(Owner::Requirement(index)),
                sources: self[target].clocks.iter().map(source).collect(),
            });
        }
        Ok(self.nodes[node].own.insert(edges.into()).clone())
    }

    /// Whether the system has a step to take before any time passes.
    pub fn is_busy(&mut self, node: NodeId) -> Result<bool, TooLarge> {
        Ok(self.own(node)?.iter().flat_map(|edge| &edge.cause).any(Cause::holds_time_still))
    }

    /// Whether the environment may send a signal now.
    pub fn is_open(&mut self, node: NodeId) -> Result<bool, TooLarge> {
        Ok(!(self.model().options.patient && self.is_busy(node)?))
    }

    /// The steps in which a signal of the environment is taken.
    pub fn stimulated(&mut self, node: NodeId, stimulus: StimulusId, arguments: &[Value]) -> Edges {
        let cause = Cause::Environment(stimulus, arguments.to_vec());
        if let Some(known) = self[node].stimulated.get(&cause) {
            return Ok(known.clone());
        }
        let from = self[node].situation.clone();
        let edges: Rc<[Edge]> = match self.is_open(node)? {
            true => self.edges(Some(node), |it, go| it.steps_of(&from.state, &cause, go))?.into(),
            false => Rc::default(),
        };
        self.nodes[node].stimulated.insert(cause, edges.clone());
        Ok(edges)
    }

    /// The lists of arguments that the signal may have here. `given` fixes some, from the first.
    pub fn arguments(
        &self,
        node: NodeId,
        stimulus: StimulusId,
        given: &[Option<Value>],
    ) -> Result<Vec<Vec<Value>>, TooLarge> {
        let stimulus = &self.model().environment[stimulus];
        let mut lists = vec![Vec::new()];
        for (at, parameter) in self.model().events[stimulus.event].parameters.iter().enumerate() {
            let values: Vec<Value> = match (given.get(at), &stimulus.arguments[at]) {
                (Some(&Some(value)), _) => vec![value],
                (_, Some(fixed)) => self
                    .system
                    .evaluate(fixed, self.state(node), None)
                    .into_iter()
                    .flatten()
                    .collect(),
                (_, None) => parameter.ty.values().take(MOST_ARGUMENTS + 1).collect(),
            };
            if lists.len().saturating_mul(values.len()) > MOST_ARGUMENTS {
                return Err(TooLarge);
            }
            let longer = |list: &Vec<Value>| {
                Vec::from_iter(values.iter().map(|&value| [list, &[value][..]].concat()))
            };
            lists = lists.iter().flat_map(longer).collect();
        }
        Ok(lists)
    }

    fn edges(
        &mut self,
        from: Option<NodeId>,
        steps: impl FnOnce(&System, &mut dyn FnMut() -> bool) -> Option<Vec<Step>>,
    ) -> Result<Vec<Edge>, TooLarge> {
        self.moves += 1;
        let last = self.moves + MOST_MOVES;
        let mut go_on = || {
            self.moves += 1;
            self.moves < last
        };
        let steps = steps(&self.system, &mut go_on).ok_or(TooLarge)?;
        steps.into_iter().map(|step| self.edge(from, step)).collect()
    }

    fn edge(&mut self, from: Option<NodeId>, step: Step) -> Result<Edge, TooLarge> {
        let Step { label, outcome, facts, story, continued, .. } = step;
        let (target, started) = match outcome {
            Ok(state) => {
                let before = from.map(|node| &self[node].situation.standing);
                let (standing, started) =
                    self.requirements.after(before, &self.system, &state, &story)?;
                (Ok(self.intern(Situation { state, standing })), started)
            }
            Err(stop) => (Err(stop.violation), Vec::new()),
        };
        let clock = |owner| self[from?].clock(owner);
        let source = |now: &Clock| {
            let earlier = match now.owner {
                Owner::Model(timer) => {
                    continued.iter().find(|it| it.0 == timer).map(|it| Owner::Model(it.1))
                }
                Owner::Requirement(index) => (!started.contains(&index)).then_some(now.owner),
            };
            earlier.and_then(clock).map_or(ZERO, |it| it.0)
        };
        let sources = target.iter().flat_map(|&node| &self[node].clocks).map(source).collect();
        let expires = match label.cause {
            Cause::Expiry(timer) => clock(Owner::Model(timer)),
            _ => None,
        };
        Ok(Edge { cause: Some(label.cause), story, facts, target, expires, sources })
    }
}

impl std::ops::Index<NodeId> for Graph<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Node {
    /// The part of the zone in which each timer has at least `margin` left.
    pub fn confine(&self, zone: Zone, margin: Ticks) -> Option<Zone> {
        let mut clocks = (TIMERS..).zip(&self.clocks);
        clocks.try_fold(zone, |zone, (clock, timer)| zone.at_most(clock, timer.high - margin))
    }

    /// The clock of a timer, and the least value at which it expires.
    fn clock(&self, owner: Owner) -> Option<(usize, Ticks)> {
        (TIMERS..).zip(&self.clocks).find(|it| it.1.owner == owner).map(|(at, it)| (at, it.low))
    }
}

impl Edge {
    /// The zone after this edge, if it can be taken in any part of `zone`.
    pub fn carry(&self, zone: &Zone) -> Option<Zone> {
        Some(match self.expires {
            Some((clock, low)) => zone.clone().at_least(clock, low)?.with_timers(&self.sources),
            None => zone.with_timers(&self.sources),
        })
    }

    /// Whether it takes an event from a pool, and fires nothing.
    pub fn discards(&self) -> bool {
        self.facts.iter().any(|fact| matches!(fact, Fact::Unhandled(..)))
    }
}
