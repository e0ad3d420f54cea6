//! A plain breadth-first search, and the errors that it shows.

use std::collections::{BTreeSet, HashMap};

use veristate_model::checked::{CheckedModel, Expr, Property};
use veristate_model::run::{Cause, Fact, Violation};
use veristate_semantics::{Step, Story, System, SystemState};

use crate::harness::{read, steps};

pub struct Space<'m> {
    system: System<'m>,
    pub states: Vec<SystemState>,
    edges: Vec<Edge>,
    violations: Vec<Violation>,
    /// The states with no step.
    ends: Vec<usize>,
    facts: BTreeSet<Fact>,
}

struct Edge {
    /// `None` for the way to an initial state.
    from: Option<usize>,
    to: usize,
    cause: Cause,
    story: Story,
}

impl<'m> Space<'m> {
    pub fn of(model: &'m CheckedModel) -> Self {
        let mut space = Self {
            system: System::new(model),
            states: Vec::new(),
            edges: Vec::new(),
            violations: Vec::new(),
            ends: Vec::new(),
            facts: BTreeSet::new(),
        };
        let mut numbers = HashMap::new();
        space.expand(None, &mut numbers);
        let mut next = 0;
        while next < space.states.len() {
            space.expand(Some(next), &mut numbers);
            next += 1;
        }
        space
    }

    fn expand(&mut self, from: Option<usize>, numbers: &mut HashMap<SystemState, usize>) {
        let steps = steps(&self.system, from.map(|it| &self.states[it]));
        self.ends.extend(from.filter(|_| steps.is_empty()));
        for Step { label, outcome, facts, story, .. } in steps {
            self.facts.extend(facts);
            match outcome {
                Err(stop) => self.violations.push(stop.violation),
                Ok(state) => {
                    let to = *numbers.entry(state).or_insert_with_key(|state| {
                        self.states.push(state.clone());
                        self.states.len() - 1
                    });
                    self.edges.push(Edge { from, to, cause: label.cause, story });
                }
            }
        }
    }

    /// The ids of the violated checks and requirements, sorted. Temporal ones are not judged.
    pub fn errors(&self) -> Vec<&'m str> {
        let mut errors = BTreeSet::from_iter(self.violations.iter().map(|it| match it {
            Violation::QueueOverflow(..) => "queue-overflow",
            Violation::Assertion(_) => "assertion",
            Violation::Range(_) => "range",
            Violation::StuckChoice(_) => "stuck-choice",
            Violation::Livelock(_) => "livelock",
        }));
        errors.extend(self.has_deadlock().then_some("deadlock"));
        errors.extend(self.has_livelock().then_some("livelock"));
        errors.extend(self.breaks_invariant().then_some("invariant"));
        let requirements = self.system.model().requirements.values();
        errors.extend(requirements.filter(|it| self.breaks(&it.property)).map(|it| &*it.name));
        errors.into_iter().collect()
    }

    fn has_deadlock(&self) -> bool {
        let objects = self.system.model().objects.ids();
        let idle =
            |&end: &usize| objects.clone().all(|it| self.system.is_idle(&self.states[end], it));
        !self.ends.iter().all(idle)
    }

    /// Drops completion steps that no other follows, until only cycles are left.
    fn has_livelock(&self) -> bool {
        self.system.model().objects.ids().any(|object| {
            let completions = self.edges.iter().filter(|it| it.cause == Cause::Completion(object));
            let mut edges: Vec<&Edge> = completions.collect();
            loop {
                let sources: BTreeSet<_> = edges.iter().filter_map(|edge| edge.from).collect();
                if edges.extract_if(.., |edge| !sources.contains(&edge.to)).count() == 0 {
                    return !edges.is_empty();
                }
            }
        })
    }

    fn breaks_invariant(&self) -> bool {
        self.system.model().vertices.iter().any(|(id, vertex)| {
            vertex.state().iter().flat_map(|state| &state.invariants).any(|invariant| {
                let mut active = self.states.iter().filter(|it| self.system.is_active(it, id));
                active.any(|it| self.system.evaluate(&invariant.condition, it, None) != [Ok(1)])
            })
        })
    }

    /// Whether the requirement is one on states, which [`Space::errors`] judges.
    pub fn judges(property: &Property) -> bool {
        use Property::{Always, AlwaysReachable, Never, Reachable};
        matches!(property, Always(_) | Never(_) | Reachable(_) | AlwaysReachable(_))
    }

    fn breaks(&self, property: &Property) -> bool {
        match property {
            Property::Always(condition) => self.arrivals(condition).count() < self.edges.len(),
            Property::Never(condition) => self.arrivals(condition).next().is_some(),
            Property::Reachable(condition) => self.arrivals(condition).next().is_none(),
            Property::AlwaysReachable(condition) => !self.is_always_reachable(condition),
            _ => false,
        }
    }

    /// The steps after which the condition holds.
    fn arrivals(&self, condition: &Expr) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| self.holds_after(edge, condition))
    }

    fn holds_after(&self, edge: &Edge, condition: &Expr) -> bool {
        self.system.evaluate(condition, &self.states[edge.to], Some(&edge.story)).contains(&Ok(1))
    }

    fn is_always_reachable(&self, condition: &Expr) -> bool {
        let mut hopeful: BTreeSet<usize> =
            self.arrivals(condition).filter_map(|it| it.from).collect();
        let mut known = 0;
        while known < hopeful.len() {
            known = hopeful.len();
            for edge in self.edges.iter().rev() {
                hopeful.extend(edge.from.filter(|_| hopeful.contains(&edge.to)));
            }
        }
        self.edges.iter().all(|it| hopeful.contains(&it.to) || self.holds_after(it, condition))
    }
}

/// The number of states, and the errors with spaces between them.
pub fn verdict(text: &str) -> (usize, String) {
    let model = read(text, &[]).model;
    let space = Space::of(&model);
    (space.states.len(), space.errors().join(" "))
}

pub fn errors(text: &str) -> String {
    verdict(text).1
}

pub fn facts(text: &str) -> BTreeSet<Fact> {
    Space::of(&read(text, &[]).model).facts
}
