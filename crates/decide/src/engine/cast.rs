//! The groups of a timed system, which are the same on every engine.

use veristate_model::checked::CheckedModel;
use veristate_search::GroupId;

use super::{Actor, ActorKind, Goals};

/// What a timed system tells besides its steps.
#[derive(Clone, Copy)]
pub enum Telling<'a> {
    Goals(&'a Goals<'a>),
    /// Each step has the [`Letter`](super::Letter) of these conditions. Last in each location comes the
    /// stay, which changes nothing.
    Letters(&'a [usize]),
}

/// A group for each actor, then one for each object's timers whose high end is 0, and last the stay.
pub struct Cast {
    /// Ascending.
    actors: Vec<Actor>,
    objects: usize,
}

impl Cast {
    pub fn of(model: &CheckedModel) -> Self {
        let mut actors: Vec<Actor> = Actor::all(model).collect();
        actors.sort_unstable();
        Self { actors, objects: model.objects.len() }
    }

    /// `is_instant` says that the step is the expiry of a timer whose high end is 0. Nobody in
    /// particular takes the steps of the start.
    pub fn group(&self, actor: Option<Actor>, is_instant: bool) -> GroupId {
        GroupId(match actor {
            Some(actor) if is_instant => self.actors.len() as u32 + actor.object.0,
            Some(actor) => self.actors.binary_search(&actor).expect("all are in the cast") as u32,
            None => 0,
        })
    }

    pub fn stay(&self) -> GroupId {
        GroupId((self.actors.len() + self.objects) as u32)
    }

    /// The groups of the timers whose high end is 0.
    pub fn instant_expiries(&self) -> std::ops::Range<u32> {
        self.actors.len() as u32..self.stay().0
    }

    /// One for each group.
    pub fn actors(&self) -> Vec<Option<Actor>> {
        let timers = self.actors.iter().filter(|it| it.kind == ActorKind::Timer);
        self.actors.iter().chain(timers).copied().map(Some).chain([None]).collect()
    }

    /// Whether the group dispatches completion events.
    pub fn completes(&self, group: GroupId) -> bool {
        self.actors.get(group.0 as usize).is_some_and(|it| it.kind == ActorKind::Completion)
    }

    /// Whether no time passes while the group has a step.
    pub fn is_instant(&self, group: GroupId) -> bool {
        let actor = self.actors.get(group.0 as usize);
        self.instant_expiries().contains(&group.0) || actor.is_some_and(|it| it.holds_time_still())
    }
}
