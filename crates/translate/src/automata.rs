//! A model as automata with locations, for the targets that have such.
//!
//! A location of an object is a value for each region that lies in no orthogonal one, so it is a
//! state as drawn. Orthogonal regions stay variables. Each command is split into edges by source
//! and target. Locations are found along the edges, whatever their guards: there is no search.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use veristate_ir::commands::{Command, Commands, Deed, Term, TermId, Terms, Update};
use veristate_ir::{Program, Role, RuleKind, SlotId, TimerId};
use veristate_model::checked::{CheckedModel, ObjectId, Operator, StimulusId, Value, VertexId};
use veristate_model::run::Timer;

use crate::nesting;

/// The most edges of one automaton.
pub const MOST_EDGES: usize = 50_000;

pub struct Automaton {
    pub actor: Actor,
    /// The slots that its locations stand for, each after the one around it.
    pub spine: Vec<SlotId>,
    /// Never empty, unless the system cannot start.
    pub locations: Vec<Location>,
    /// How many of the first locations it can start in.
    pub initial: usize,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Object(ObjectId),
    /// A timed signal of the environment.
    Every(StimulusId),
    /// The delayed signals on their way to the object.
    Deliveries(ObjectId),
}

pub struct Location {
    /// Those of the spine.
    pub values: Vec<Value>,
    /// Each timer that may run here, with the truth that it does.
    pub timers: Vec<(TimerId, TermId)>,
}

pub struct Edge {
    pub source: usize,
    /// `None` for a violation.
    pub target: Option<usize>,
    /// It reads no slot of the spine, and gives those that change constants.
    pub command: Command,
}

/// The automaton of this actor would have more than [`MOST_EDGES`].
pub struct TooLarge(pub Actor);

struct Splitter<'a> {
    model: &'a CheckedModel,
    program: &'a Program,
    terms: &'a mut Terms,
    codes: FxHashMap<VertexId, (SlotId, Value)>,
    around: FxHashMap<SlotId, (SlotId, Value)>,
    spine: Vec<SlotId>,
}

/// The objects in order, then the other actors.
pub fn automata(
    model: &CheckedModel,
    program: &Program,
    commands: &Commands,
    terms: &mut Terms,
) -> Result<Vec<Automaton>, TooLarge> {
    let objects = model.objects.ids().map(Actor::Object);
    let mut actors: Vec<_> = objects.collect();
    for actor in program.timers.values().map(|it| Actor::of_timer(model, it.name)) {
        actors.extend((!actors.contains(&actor)).then_some(actor));
    }
    let (codes, around) = (nesting::codes(program), nesting::around(model, program));
    let mut splitter = Splitter { model, program, terms, codes, around, spine: Vec::new() };
    actors.into_iter().map(|actor| splitter.automaton(actor, commands)).collect()
}

impl Actor {
    fn of_timer(model: &CheckedModel, timer: Timer) -> Self {
        match timer {
            Timer::Every(stimulus) => Actor::Every(stimulus),
            Timer::Delivery(object, _) => Actor::Deliveries(object),
            Timer::After(..) | Timer::Wait(_) => Actor::Object(timer.owner(model)),
        }
    }

    fn of_command(model: &CheckedModel, program: &Program, command: &Command) -> Self {
        let rule = &program.rules[command.rule];
        match rule.kind {
            RuleKind::Expiry(timer) => Actor::of_timer(model, program.timers[timer].name),
            _ => Actor::Object(rule.object),
        }
    }
}

impl Automaton {
    /// The states that are active at a location, from the outside in.
    pub fn states(&self, program: &Program, location: usize) -> Vec<VertexId> {
        let state = |(&slot, &value): (&SlotId, &Value)| match &program.slots[slot].role {
            Role::Region(states) => states.get(usize::try_from(value - 1).ok()?).copied(),
            _ => None,
        };
        self.spine.iter().zip(&self.locations[location].values).filter_map(state).collect()
    }
}

impl Splitter<'_> {
    fn automaton(&mut self, actor: Actor, commands: &Commands) -> Result<Automaton, TooLarge> {
        let (model, program) = (self.model, self.program);
        self.spine.clear();
        if let Actor::Object(object) = actor {
            self.extend_spine(model.objects[object].root);
        }
        let mut found = IndexSet::new();
        for command in &commands.start {
            let Ok(update) = &command.outcome else { continue };
            let targets = self.targets(&vec![0; self.spine.len()], command.guard, update);
            found.extend(targets.into_iter().map(|(values, _)| values));
        }
        let initial = found.len();
        let own = commands.steps.iter().filter(|it| Actor::of_command(model, program, it) == actor);
        let own: Vec<_> = own.collect();
        let (mut locations, mut edges) = (Vec::new(), Vec::new());
        while let Some(values) = found.get_index(locations.len()).cloned() {
            let (source, mut known) = (locations.len(), self.known_at(&values));
            for command in &own {
                for (target, command) in self.split(command, &values, &mut known) {
                    edges.push(Edge {
                        source,
                        target: target.map(|it| found.insert_full(it).0),
                        command,
                    });
                }
            }
            if edges.len() > MOST_EDGES {
                return Err(TooLarge(actor));
            }
            locations.push(Location { timers: self.timers(actor, &mut known), values });
        }
        Ok(Automaton { actor, spine: self.spine.clone(), locations, initial, edges })
    }

    fn extend_spine(&mut self, state: VertexId) {
        let &[region] = self.model.vertices[state].regions() else { return };
        let inside = &self.model.regions[region].vertices;
        self.spine.extend(inside.iter().find_map(|it| self.codes.get(it)).map(|it| it.0));
        inside.iter().for_each(|&vertex| self.extend_spine(vertex));
    }

    /// Whether the state cannot be active where the first slots of the spine have these values.
    fn is_shut(&self, code: Option<&(SlotId, Value)>, values: &[Value]) -> bool {
        let mut outwards = std::iter::successors(code, |(slot, _)| self.around.get(slot));
        outwards.any(|(slot, open)| {
            self.spine.iter().zip(values).any(|it| it.0 == slot && it.1 != open)
        })
    }

    /// The slots that a location settles: the spine, and what belongs to states that are not active.
    fn known_at(&mut self, values: &[Value]) -> FxHashMap<TermId, TermId> {
        let regions = self.around.iter().filter(|(_, outer)| self.is_shut(Some(outer), values));
        let mut known: Vec<_> = regions.map(|(&slot, _)| (slot, 0)).collect();
        for timer in self.program.timers.values() {
            let state = match timer.name {
                Timer::After(transition, _) => self.model.transitions[transition].sources[0],
                Timer::Wait(state) => state,
                Timer::Every(_) | Timer::Delivery(..) => continue,
            };
            let slot = &self.program.slots[timer.slot];
            if slot.role == Role::Timer && self.is_shut(self.codes.get(&state), values) {
                known.push((timer.slot, slot.low));
            }
        }
        known.extend(self.spine.iter().copied().zip(values.iter().copied()));
        known
            .into_iter()
            .map(|(slot, value)| (self.terms.slot(slot), self.terms.constant(value)))
            .collect()
    }

    fn timers(
        &mut self,
        actor: Actor,
        known: &mut FxHashMap<TermId, TermId>,
    ) -> Vec<(TimerId, TermId)> {
        let mut timers = Vec::new();
        for (id, timer) in self.program.timers.iter() {
            if Actor::of_timer(self.model, timer.name) == actor {
                let slot = self.terms.substitute(self.terms.slot(timer.slot), known);
                let runs = self.terms.between(slot, *timer.running.start(), *timer.running.end());
                timers.extend((runs != Terms::FALSE).then_some((id, runs)));
            }
        }
        timers
    }

    /// What the command is at one location, for each target that it may have.
    fn split(
        &mut self,
        command: &Command,
        source: &[Value],
        known: &mut FxHashMap<TermId, TermId>,
    ) -> Vec<(Option<Vec<Value>>, Command)> {
        let guard = self.terms.substitute(command.guard, known);
        let is_over = matches!(command.deeds[..], [Deed::Runs(state)] if self.is_shut(self.codes.get(&state), source));
        if guard == Terms::FALSE
            || is_over && self.program.rules[command.rule].kind == RuleKind::Activity
        {
            return Vec::new();
        }
        let mut here = Command { guard, ..command.clone() };
        let Ok(update) = &mut here.outcome else { return vec![(None, self.with_choices(here))] };
        let values = update.slots.iter_mut().chain(&mut update.observed).map(|it| &mut it.1);
        for value in values.chain(update.clocks.iter_mut().map(|it| &mut it.1)) {
            *value = self.terms.substitute(*value, known);
        }
        let mut edges = Vec::new();
        for (target, guard) in self.targets(source, guard, update) {
            let mut update = update.clone();
            for (slot, value) in &mut update.slots {
                if let Some(at) = self.spine.iter().position(|it| it == slot) {
                    *value = self.terms.constant(target[at]);
                }
            }
            update.slots.retain(|&(slot, value)| {
                value != self.terms.substitute(self.terms.slot(slot), known)
            });
            update.clocks.retain(|it| it.1 != Terms::FALSE);
            let command = Command { guard, outcome: Ok(update), ..command.clone() };
            edges.push((Some(target), self.with_choices(command)));
        }
        edges
    }

    fn with_choices(&self, command: Command) -> Command {
        Command { choices: self.terms.choices(command.terms()), ..command }
    }

    /// Each location that the update may lead to, with the guard under which it does.
    fn targets(
        &mut self,
        source: &[Value],
        guard: TermId,
        update: &Update,
    ) -> Vec<(Vec<Value>, TermId)> {
        let mut targets = vec![(Vec::new(), guard)];
        for (slot, &old) in self.spine.clone().into_iter().zip(source) {
            let written = update.slots.iter().find(|it| it.0 == slot);
            let term = written.map_or_else(|| self.terms.constant(old), |it| it.1);
            let candidates = self.candidates(term);
            for (values, guard) in std::mem::take(&mut targets) {
                let is_shut = self.is_shut(self.around.get(&slot), &values);
                for &value in candidates.iter().filter(|&&it| !is_shut || it == 0) {
                    let is_so = self.terms.with_constant(Operator::Equal, term, value);
                    let guard = if is_shut { guard } else { self.terms.all([guard, is_so]) };
                    targets.extend(
                        (guard != Terms::FALSE).then(|| ([&values[..], &[value]].concat(), guard)),
                    );
                }
            }
        }
        targets
    }

    /// Ascending: no other value can the term have.
    fn candidates(&self, term: TermId) -> Vec<Value> {
        let mut branches = IndexSet::from([term]);
        let (mut values, mut at) = (Vec::new(), 0);
        while let Some(&branch) = branches.get_index(at) {
            match self.terms[branch] {
                Term::If(_, then, otherwise) => branches.extend([then, otherwise]),
                _ => values.extend(self.terms.bounds(branch).0..=self.terms.bounds(branch).1),
            }
            at += 1;
        }
        values.sort_unstable();
        values.dedup();
        values
    }
}
