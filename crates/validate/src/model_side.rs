//! The model's side: the reference semantics, with time in whole units.

use std::rc::Rc;

use indexmap::IndexSet;
use veristate_model::checked::Value;
use veristate_model::map::{Entry, MapBack, Meaning};
use veristate_semantics::{Step, System, SystemState};

use crate::graph::{Budget, END, Edge, FIRST, Look, Looks, Node, ROOT, Side, Stopped};
use crate::observer::Memory;
use crate::questions::Questions;
use crate::text::Text;
use crate::walk::Taken;

/// The [`Edge::origin`] of what is no step. That of a step is its position among those of its state.
const NO_STEP: usize = usize::MAX;

/// A run of the model. Its first step is the start.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub steps: Vec<TimedStep>,
    /// The time at its end, which may be later than its last step.
    pub time: Value,
}

#[derive(Clone, Debug)]
pub struct TimedStep {
    pub step: Step,
    pub time: Value,
}

pub struct ModelSide<'a> {
    system: &'a System<'a>,
    questions: &'a Questions<'a>,
    looks: &'a Looks,
    budget: Budget<'a>,
    time_unit: Option<Value>,
    sorts_pools: bool,
    names_violations: bool,
    states: IndexSet<SystemState>,
    /// The position of a state, with what the observers remember of the way there.
    nodes: IndexSet<(usize, Vec<Memory>)>,
    edges: Vec<Option<Rc<[Edge]>>>,
}

impl<'a> ModelSide<'a> {
    /// It shows as much as the text can.
    pub fn new(
        system: &'a System,
        text: &dyn Text,
        map: &MapBack,
        questions: &'a Questions,
        looks: &'a Looks,
        budget: Budget<'a>,
    ) -> Self {
        let is_nameless =
            |it: &Entry| matches!(it, Entry::When { meaning: Meaning::Violation(None), .. });
        Self {
            system,
            questions,
            looks,
            budget,
            time_unit: text.time_unit(),
            sorts_pools: map.counts_pools(),
            names_violations: !map.entries.iter().any(is_nameless),
            states: IndexSet::new(),
            nodes: IndexSet::new(),
            edges: vec![None, Some(Rc::default())],
        }
    }

    pub fn run(&self, path: &[Taken]) -> Result<Run, Stopped> {
        let mut run = Run::default();
        for &(source, edge) in path {
            match self.tell(&run, source, edge)? {
                (Some(step), _) => run.steps.push(step),
                (None, _) => run.time += self.time_unit.unwrap_or(0),
            }
        }
        Ok(run)
    }

    /// The step of an edge at the end of `run`, if it is one.
    pub fn tell(
        &self,
        run: &Run,
        source: Node,
        edge: Edge,
    ) -> Result<(Option<TimedStep>, Look), Stopped> {
        let step = match edge.origin {
            NO_STEP => None,
            position => self.steps(source)?.into_iter().nth(position),
        };
        Ok((step.map(|step| TimedStep { step, time: run.time }), self.look(edge)))
    }

    fn state(&self, node: Node) -> Option<&SystemState> {
        (node != ROOT).then(|| &self.states[self.nodes[node - FIRST].0])
    }

    fn steps(&self, node: Node) -> Result<Vec<Step>, Stopped> {
        self.system.steps_while(self.state(node), &mut || self.budget.0()).ok_or(Stopped::ByCaller)
    }

    fn expand(&mut self, node: Node) -> Result<Rc<[Edge]>, Stopped> {
        self.budget.allows(self.nodes.len())?;
        let memories = match node {
            ROOT => self.questions.first_memories(),
            _ => self.nodes[node - FIRST].1.clone(),
        };
        let steps = self.steps(node)?;
        let mut found = Vec::new();
        if let Some(state) = self.state(node) {
            let later = self.time_unit.and_then(|unit| {
                Some((
                    self.system.advance(state, unit)?,
                    self.questions.after_delay(&memories, unit),
                ))
            });
            found.extend(later.map(|later| (Look::Delay, Some(later), NO_STEP)));
            let is_blocked = |object| !self.system.is_idle(state, object);
            if self.questions.deadlock.is_some()
                && steps.is_empty()
                && state.timers().is_empty()
                && self.system.model().objects.ids().any(is_blocked)
            {
                found.push((Look::Deadlock, None, NO_STEP));
            }
        }
        for (position, step) in steps.into_iter().enumerate() {
            let mut memories = memories.clone();
            let look = self.look_of(&step, &mut memories);
            found.push((look, step.outcome.ok().map(|state| (state, memories)), position));
        }
        let edge = |(look, to, origin): (_, Option<(SystemState, _)>, _)| Edge {
            look: self.looks.number(look),
            to: to.map_or(END, |(state, memories)| {
                FIRST + self.nodes.insert_full((self.states.insert_full(state).0, memories)).0
            }),
            origin,
        };
        let edges = found.into_iter().map(edge).collect();
        self.edges.resize(FIRST + self.nodes.len(), None);
        Ok(edges)
    }

    fn look_of(&self, step: &Step, memories: &mut [Memory]) -> Look {
        match &step.outcome {
            Ok(state) => {
                let mut snapshot = state.snapshot();
                if self.sorts_pools {
                    snapshot.pools.values_mut().for_each(|pool| pool.sort());
                }
                Look::Step(
                    snapshot,
                    self.questions.of_model(memories, self.system, state, &step.story),
                )
            }
            Err(stop) => {
                Look::Violation(self.names_violations.then(|| stop.violation.check().to_owned()))
            }
        }
    }
}

impl Side for ModelSide<'_> {
    fn edges(&mut self, from: Node) -> Result<Rc<[Edge]>, Stopped> {
        if self.edges[from].is_none() {
            self.edges[from] = Some(self.expand(from)?);
        }
        Ok(self.edges[from].clone().expect("it has just been expanded"))
    }

    fn look(&self, edge: Edge) -> Look {
        self.looks.get(edge.look)
    }

    fn states(&self) -> usize {
        self.states.len()
    }
}
