//! Spaces whose steps tell which conditions they make true, as [`Graph`] needs them.

use std::ops::Range;

use veristate_model::checked::{CheckedModel, ObjectId, StimulusId};
use veristate_model::run::Cause;
use veristate_search::{
    Edge, GoalSet, Graph, GroupId, Lettering, Limits, NextState, Part, States, Stop, Successors,
};

use super::Goal;

/// A space whose packed states end in a [`Letter`]. It raises no goals, and its last group is the
/// stay: a step that changes nothing, and in which nothing is received, sent or fired.
pub struct Lettered<'a> {
    pub states: Box<dyn NextState + 'a>,
    pub letter_words: usize,
    /// See [`Lettering::is_by_state`].
    pub is_by_state: bool,
    /// Who takes the steps of each group; nobody those of the stay.
    pub actors: Vec<Option<Actor>>,
    /// The groups of the timers whose high end is 0.
    pub instant_expiries: Range<u32>,
    /// A run counts only if it passes such states again and again. They come without their letter.
    pub progress: Option<Progress<'a>>,
}

pub type Progress<'a> = Box<dyn Fn(&[u64]) -> bool + 'a>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Actor {
    pub object: ObjectId,
    pub kind: ActorKind,
}

/// The kinds of step that fairness and the checks for cycles tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ActorKind {
    /// The object dispatches a completion event.
    Completion,
    /// Any other step that the object takes of its own accord.
    Own,
    /// It takes a signal that the environment may withhold for ever.
    Environment,
    /// It takes this signal of a `fair send`.
    Fair(StimulusId),
    /// One of its timers expires.
    Timer,
}

/// The truth of some conditions after a step. For each in turn it has two bits: whether it holds,
/// and whether it has no value.
#[derive(Clone, Copy)]
pub struct Letter<'a>(pub &'a [u64]);

impl Lettered<'_> {
    /// Lends `job` the graph of this space.
    pub fn with_graph<T, E: From<Stop>>(
        &self,
        limits: &Limits,
        job: impl FnOnce(&mut Graph) -> Result<T, E>,
    ) -> Result<T, E> {
        let is_due = self.actors.iter().map(|it| it.is_some_and(Actor::is_due)).collect();
        let lettering =
            Lettering { words: self.letter_words, is_due, is_by_state: self.is_by_state };
        Graph::over(&*self.states, &lettering, limits, job)
    }

    /// Whether no time passes while the group has a step.
    pub fn is_instant(&self, group: GroupId) -> bool {
        self.instant_expiries.contains(&group.0)
            || self.actors[group.0 as usize].is_some_and(Actor::holds_time_still)
    }

    /// For each of `states`, whether the condition at this position is true when nothing has happened.
    /// `None` where timers leave the stay out.
    pub fn truth_at_rest(
        &self,
        states: &States,
        position: usize,
        limits: &Limits,
    ) -> Result<Vec<Option<bool>>, Stop> {
        let shape = self.states.shape();
        let (stay, mut stays) =
            (GroupId(shape.groups.len() as u32 - 1), Successors::new(shape.words));
        let from = states.widened(shape.words);
        self.states.worker(*limits).expand(stay, &from, &GoalSet::all(), &mut stays)?;
        let mut truths = vec![None; states.len()];
        for (&source, state) in stays.sources.iter().zip(stays.states.iter()) {
            truths[source as usize] =
                Some(Letter(&state[shape.words - self.letter_words..]).holds(position));
        }
        Ok(truths)
    }

    /// `None` for a start and for a stay.
    pub fn actor(&self, graph: &Graph, edge: Edge) -> Option<Actor> {
        self.actors[graph.label(edge).group?.0 as usize]
    }
}

impl Actor {
    /// All who might take a step.
    pub fn all(model: &CheckedModel) -> impl Iterator<Item = Self> {
        use ActorKind::{Completion, Environment, Fair, Own, Timer};
        let of_object =
            |object| [Completion, Own, Environment, Timer].map(|kind| Actor { object, kind });
        let fair = model.environment.iter().filter(|(_, it)| it.fair);
        let fair = fair.map(|(id, it)| Actor { object: it.target, kind: Fair(id) });
        model.objects.ids().flat_map(of_object).chain(fair)
    }
    /// `None` at the start.
    pub fn of(model: &CheckedModel, cause: &Cause) -> Option<Self> {
        let kind = match *cause {
            Cause::Completion(_) => ActorKind::Completion,
            Cause::Environment(stimulus, _) => ActorKind::of_stimulus(model, stimulus),
            Cause::Expiry(_) => ActorKind::Timer,
            _ => ActorKind::Own,
        };
        Some(Self { object: cause.actor(model)?, kind })
    }

    /// Whether its having a step keeps a run from staying where it is.
    pub fn is_due(self) -> bool {
        self.kind != ActorKind::Environment
    }

    /// Whether no time passes while it has a step.
    pub fn holds_time_still(self) -> bool {
        matches!(self.kind, ActorKind::Completion | ActorKind::Own)
    }
}

impl ActorKind {
    pub(crate) fn of_stimulus(model: &CheckedModel, stimulus: StimulusId) -> Self {
        match model.environment[stimulus].fair {
            true => ActorKind::Fair(stimulus),
            false => ActorKind::Environment,
        }
    }
}

impl Letter<'_> {
    /// Whether the condition at this position, among those of the space, is true.
    pub fn holds(self, position: usize) -> bool {
        self.0[position / 32] >> (position % 32 * 2) & 1 != 0
    }

    pub fn fails(self, position: usize) -> bool {
        self.0[position / 32] >> (position % 32 * 2) & 2 != 0
    }

    /// The words of a letter of so many conditions.
    pub fn words(conditions: usize) -> usize {
        conditions.div_ceil(32)
    }

    /// Its parts, where it begins at `first_word` of a packed state.
    pub fn parts(conditions: usize, first_word: usize) -> impl Iterator<Item = Part> {
        (0..Self::words(conditions)).map(move |word| {
            let bits = 2 * (conditions - 32 * word).min(32) as u32;
            Part { word: first_word + word, shift: 0, bits }
        })
    }

    /// Notes that a condition holds, or that it fails, which overrules that.
    pub(super) fn note(letter: &mut [u64], position: usize, fails: bool) {
        let (word, shift) = (&mut letter[position / 32], position % 32 * 2);
        *word = *word & !(3 << shift) | 1 << (shift + usize::from(fails));
    }

    /// The letter of `conditions` where just these goals are met.
    pub fn of_goals(conditions: &[usize], goals: &[Goal]) -> Vec<u64> {
        let mut letter = vec![0; Self::words(conditions.len())];
        for goal in goals {
            if let Goal::Condition(index) | Goal::FailedCondition(index, _) = goal
                && let Some(position) = conditions.iter().position(|it| it == index)
            {
                Self::note(&mut letter, position, matches!(goal, Goal::FailedCondition(..)));
            }
        }
        letter
    }
}
