//! Which infinite runs count: the section "Fair runs" of docs/requirements.md.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use veristate_model::checked::{self, CheckedModel};
use veristate_model::run::Cause;
use veristate_search::{Fairness, Strength};
use veristate_semantics::{Step, System, SystemState};

use crate::engine::{Actor, ActorKind, Lettered};
use crate::{Error, Party, PassedOver};

/// The model's fairness, on the groups of `space`.
pub(crate) fn of<'a>(model: &CheckedModel, space: &'a Lettered) -> Fairness<'a> {
    let mut duties = IndexSet::new();
    let duty = |actor: &Option<Actor>| {
        let party = match (*actor)? {
            Actor { object, kind: ActorKind::Completion | ActorKind::Own } => Party::Object(object),
            Actor { kind: ActorKind::Fair(stimulus), .. } => Party::Signal(stimulus),
            Actor { kind: ActorKind::Environment | ActorKind::Timer, .. } => return None,
        };
        strength(model, party).map(|_| duties.insert_full(party).0)
    };
    Fairness {
        duty_of_group: space.actors.iter().map(duty).collect(),
        duties: duties.into_iter().filter_map(|party| strength(model, party)).collect(),
        progress: space.progress.as_deref().map(|it| it as _),
    }
}

/// Who has a step in a loop and takes none, by the reference semantics. The loop has these states and
/// steps, or one state and no step. An unfair one is a fault of ours.
pub(crate) fn passed_over(
    system: &System,
    states: &[&SystemState],
    steps: &[&Step],
) -> Result<Vec<PassedOver>, Error> {
    let model = system.model();
    let parties = |state| system.steps(state).into_iter().filter_map(|it| party(model, &it));
    let enabled: Vec<BTreeSet<Party>> = states.iter().map(|it| parties(it).collect()).collect();
    let mut waiting: BTreeSet<Party> = enabled.iter().flatten().copied().collect();
    steps.iter().filter_map(|it| party(model, it)).for_each(|it| _ = waiting.remove(&it));
    let judged = |party| {
        let all_the_time = enabled.iter().all(|it| it.contains(&party));
        let is_unfair = match strength(model, party) {
            Some(strength) => all_the_time || strength == Strength::Strong,
            None => steps.is_empty() && matches!(party, Party::Object(_)),
        };
        match is_unfair {
            true => Err(Error::Internal(format!("a loop is not fair to {party:?}"))),
            false => Ok(PassedOver { party, all_the_time }),
        }
    };
    waiting.into_iter().map(judged).collect()
}

fn party(model: &CheckedModel, step: &Step) -> Option<Party> {
    match step.label.cause {
        Cause::Environment(stimulus, _) => Some(Party::Signal(stimulus)),
        Cause::Expiry(_) => None,
        ref cause => cause.actor(model).map(Party::Object),
    }
}

/// `None` if it may be passed over for ever.
fn strength(model: &CheckedModel, party: Party) -> Option<Strength> {
    match (party, model.options.fairness) {
        (Party::Signal(stimulus), _) => model.environment[stimulus].fair.then_some(Strength::Weak),
        (Party::Object(_), checked::Fairness::None) => None,
        (Party::Object(_), checked::Fairness::Weak) => Some(Strength::Weak),
        (Party::Object(_), checked::Fairness::Strong) => Some(Strength::Strong),
    }
}
