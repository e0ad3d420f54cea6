//! All runs of a small model, by the reference semantics and "Fair runs" of docs/requirements.md.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use veristate_decide::Party;
use veristate_model::checked::{CheckedModel, Expr, Fairness};
use veristate_model::run::Cause;
use veristate_semantics::{Step, Story, System, SystemState};

const MOST_STATES: usize = 150;
const MOST_MOVES: usize = 20_000;

/// A state, with what can be asked of the step that led there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub state: usize,
    /// One bit for each atom.
    pub letter: u8,
    /// Nobody at the start, and where the run stays.
    pub mover: Option<Party>,
}

pub(super) struct Positions<'m> {
    pub system: System<'m>,
    atoms: Vec<&'m Expr>,
    states: IndexSet<SystemState>,
    pub all: IndexSet<Position>,
    pub starts: Vec<usize>,
    /// For each state, the positions after its steps, and after a stay.
    after: Vec<Vec<usize>>,
    /// For each state, who has a step.
    enabled: Vec<BTreeSet<Party>>,
}

/// A fair run that passes positions which ask, again and again, passes one that gets.
pub(super) struct Duty {
    pub asks: Vec<bool>,
    pub gets: Vec<bool>,
}

impl<'m> Positions<'m> {
    /// `None` if the model is too large.
    pub fn of(model: &'m CheckedModel, atoms: Vec<&'m Expr>) -> Option<Self> {
        let system = System::new(model);
        let (states, all, starts, after, enabled) = Default::default();
        let mut this = Self { system: system.clone(), atoms, states, all, starts, after, enabled };
        let mut moves = 0..MOST_MOVES;
        let mut steps = |from: Option<&_>| system.steps_while(from, &mut || moves.next().is_some());
        this.starts = this.add(&steps(None)?);
        while let Some(state) = this.states.get_index(this.after.len()) {
            let steps = steps(Some(state)).filter(|_| this.states.len() <= MOST_STATES)?;
            this.enabled.push(steps.iter().filter_map(|step| mover(model, step)).collect());
            let mut after = this.add(&steps);
            after.extend(this.stay(this.after.len()).map(|it| this.all.insert_full(it).0));
            this.after.push(after);
        }
        Some(this)
    }

    fn add(&mut self, steps: &[Step]) -> Vec<usize> {
        self.states.extend(steps.iter().filter_map(|step| step.outcome.clone().ok()));
        let positions = Vec::from_iter(steps.iter().filter_map(|step| self.end_of(step)));
        let numbers = positions.into_iter().map(|it| self.all.insert_full(it).0);
        BTreeSet::from_iter(numbers).into_iter().collect()
    }

    /// `None` if the step is a violation, or leads to no state of the model.
    pub fn end_of(&self, step: &Step) -> Option<Position> {
        let state = self.states.get_index_of(step.outcome.as_ref().ok()?)?;
        let story = Some(&step.story).filter(|_| step.label.cause != Cause::Start);
        let mover = mover(self.system.model(), step);
        Some(Position { state, letter: self.letter(state, story), mover })
    }

    /// `None` if a run cannot stay in the state.
    pub fn stay(&self, state: usize) -> Option<Position> {
        let model = self.system.model();
        let may_wait = |it: &Party| matches!(*it, Party::Signal(id) if !model.environment[id].fair);
        let stay = || Position { state, letter: self.letter(state, None), mover: None };
        self.enabled[state].iter().all(may_wait).then(stay)
    }

    /// With no story, as if nothing had happened.
    pub fn letter(&self, state: usize, story: Option<&Story>) -> u8 {
        let holds = |atom| self.system.evaluate(atom, &self.states[state], story) == [Ok(1)];
        self.atoms.iter().enumerate().map(|(bit, atom)| u8::from(holds(atom)) << bit).sum()
    }

    pub fn state(&self, number: usize) -> &SystemState {
        &self.states[number]
    }

    pub fn successors(&self) -> Vec<Vec<usize>> {
        self.all.iter().map(|it| self.after[it.state].clone()).collect()
    }

    /// On nodes that stand for these positions.
    pub fn duties(&self, nodes: &[Position]) -> Vec<Duty> {
        let model = self.system.model();
        let fairness = model.options.fairness;
        let objects = model.objects.ids().filter(|_| fairness != Fairness::None).map(Party::Object);
        let signals = model.environment.iter().filter(|(_, it)| it.fair);
        let duty = |party| {
            let is_strong = matches!(party, Party::Object(_)) && fairness == Fairness::Strong;
            let is_enabled = |at: &Position| self.enabled[at.state].contains(&party);
            let gets = |at: &Position| at.mover == Some(party) || !is_strong && !is_enabled(at);
            Duty {
                asks: nodes.iter().map(|at| !is_strong || is_enabled(at)).collect(),
                gets: nodes.iter().map(gets).collect(),
            }
        };
        objects.chain(signals.map(|(id, _)| Party::Signal(id))).map(duty).collect()
    }
}

fn mover(model: &CheckedModel, step: &Step) -> Option<Party> {
    match step.label.cause {
        Cause::Environment(stimulus, _) => Some(Party::Signal(stimulus)),
        ref cause => cause.actor(model).map(Party::Object),
    }
}
