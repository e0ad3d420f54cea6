//! Slips of the pen: names one letter apart, and a transition that is drawn twice.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use veristate_model::checked::{
    CheckedModel, EventId, Guard, RegionId, Transition, TransitionId, Trigger, VertexId,
};

use crate::Assumption;
use crate::narrate::Narrator;
use crate::report::SIMILAR_TRIGGERS;

/// Shorter names are a letter apart by chance, and longer ones are sentences.
const NAME_LENGTHS: std::ops::RangeInclusive<usize> = 4..=48;

/// Each table is made when a finding first asks for it.
pub(crate) struct Slips<'a> {
    narrator: &'a Narrator<'a>,
    states: OnceCell<BTreeMap<VertexId, VertexId>>,
    events: OnceCell<BTreeMap<EventId, EventId>>,
    copies: OnceCell<BTreeMap<Option<RegionId>, TransitionId>>,
}

impl<'a> Slips<'a> {
    pub(crate) fn new(narrator: &'a Narrator<'a>) -> Self {
        Self { narrator, states: OnceCell::new(), events: OnceCell::new(), copies: OnceCell::new() }
    }

    /// A state of the same object with nearly the same name.
    pub(crate) fn twin_state(&self, state: VertexId) -> Option<VertexId> {
        let model = self.narrator.model;
        let twins = self.states.get_or_init(|| {
            let states =
                model.vertices.iter().filter(|(_, it)| it.state().is_some() && it.parent.is_some());
            twins(states.map(|(id, vertex)| (id, vertex.object, vertex.name.as_str())))
        });
        twins.get(&state).copied()
    }

    /// The hint that `event` may be a misspelling of another, since no machine listens to one of them.
    pub(crate) fn twin_event(&self, event: EventId) -> Option<String> {
        let model = self.narrator.model;
        let twin = *self.events.get_or_init(|| twin_events(self.narrator)).get(&event)?;
        let is_heard =
            |id| model.objects.values().any(|object| object.mentions.binary_search(id).is_ok());
        let [one, other] = [event, twin].map(|id| &model.events[id].name);
        (!is_heard(&event) || !is_heard(&twin))
            .then(|| format!("this looks like a slip of the pen: `{one}` is nearly `{other}`"))
    }

    pub(crate) fn is_copy(&self, first: TransitionId, second: TransitionId) -> bool {
        let [first, second] =
            [first, second].map(|id| self.outline(&self.narrator.model.transitions[id]));
        first.is_some() && first == second
    }

    /// The second of two equal transitions in the region of `state`.
    pub(crate) fn copy_beside(&self, state: VertexId) -> Option<TransitionId> {
        let CheckedModel { transitions, vertices, .. } = self.narrator.model;
        let copies = self.copies.get_or_init(|| {
            let mut seen = BTreeSet::new();
            let repeated = transitions
                .iter()
                .filter(|(_, it)| self.outline(it).is_some_and(|it| !seen.insert(it)));
            repeated.map(|(id, it)| (vertices[it.sources[0]].container, id)).collect()
        });
        copies.get(&vertices[state].container).copied()
    }

    /// All that tells a transition from others, if it has no guard and no effect to do so.
    fn outline(&self, transition: &'a Transition) -> Option<impl Ord + use<'a>> {
        let trigger = |trigger: &Trigger| match *trigger {
            Trigger::Event(event) => Some(Some(event).filter(|&it| !self.narrator.is_invented(it))),
            _ => None,
        };
        let triggers: Option<Vec<_>> = transition.triggers.iter().map(trigger).collect();
        let plain = matches!(transition.guard, Guard::None) && transition.effect.is_none();
        let written =
            self.narrator.places.sources.text(transition.span.file).get(transition.span.range());
        plain.then_some((&transition.sources, &transition.targets, triggers?, written))
    }
}

/// In a sketch every trigger is a signal of its own, so a misspelt one breaks no check.
pub(super) fn similar_triggers(narrator: &Narrator) -> impl Iterator<Item = Assumption> {
    twin_events(narrator).into_iter().filter(|(one, other)| one > other).map(|(one, other)| {
        let [one, other] = [one, other].map(|id| &narrator.model.events[id]);
        let message = format!(
            "`{}` is nearly `{}`, and is read as another signal; is it a slip of the pen?",
            one.name, other.name
        );
        Assumption {
            subject: Some(one.name.clone()),
            location: Some(narrator.places.location(one.span)),
            ..Assumption::new(SIMILAR_TRIGGERS, "triggers spelt differently are different", message)
        }
    })
}

fn twin_events(narrator: &Narrator) -> BTreeMap<EventId, EventId> {
    let written = narrator.model.events.iter().filter(|&(id, _)| !narrator.is_invented(id));
    twins(written.map(|(id, event)| (id, (), event.name.as_str())))
}

/// For each name, one of its group that is a slip away. Two such names become equal when each
/// loses at most one letter, so only names that do are compared, and not every pair.
fn twins<'n, I: Copy + Ord, G: Copy + Ord>(
    names: impl Iterator<Item = (I, G, &'n str)>,
) -> BTreeMap<I, I> {
    let mut first_with: BTreeMap<(G, String), (I, &str)> = BTreeMap::new();
    let mut twins = BTreeMap::new();
    for (id, group, name) in names {
        let letters = letters(name);
        if !NAME_LENGTHS.contains(&letters.len()) {
            continue;
        }
        for dropped in 0..=letters.len() {
            let rest = letters.iter().enumerate().filter(|&(at, _)| at != dropped).map(|it| it.1);
            let (other_id, other) =
                *first_with.entry((group, rest.collect())).or_insert((id, name));
            if is_slip(name, other) {
                twins.entry(id).or_insert(other_id);
                twins.entry(other_id).or_insert(id);
            }
        }
    }
    twins
}

/// Without case, spaces and underscores.
fn letters(name: &str) -> Vec<char> {
    name.chars()
        .filter(|it| !it.is_whitespace() && *it != '_')
        .flat_map(char::to_lowercase)
        .collect()
}

/// Names that differ in a digit or a word of one letter, as `Floor1` and `Floor2` or `KeyA` and
/// `KeyB`, are numbered and not misspelt. Short words that differ in a letter are other words.
fn is_slip(one: &str, other: &str) -> bool {
    let words = |name: &str| -> Vec<String> {
        let snake = heck::ToSnakeCase::to_snake_case(name);
        snake.split('_').map(String::from).collect()
    };
    if one == other || letters(one) == letters(other) {
        return one != other;
    }
    let (one, other) = (words(one), words(other));
    let mut differing = one.iter().zip(&other).filter(|(a, b)| a != b);
    let (Some((a, b)), None) = (differing.next(), differing.next()) else { return false };
    let letter_set = |word: &str| word.chars().collect::<BTreeSet<char>>();
    let is_word = |word: &str| word.chars().all(char::is_alphabetic);
    let long_enough = if letter_set(a) == letter_set(b) { 3 } else { 6 };
    one.len() == other.len()
        && is_word(a)
        && is_word(b)
        && a.chars().count().max(b.chars().count()) >= long_enough
        && strsim::osa_distance(a, b) == 1
}

#[cfg(test)]
mod tests {
    use super::twins;

    fn are_twins(one: &str, other: &str) -> bool {
        !twins([(0, (), one), (1, (), other)].into_iter()).is_empty()
    }

    #[test]
    fn a_slip_is_one_letter_or_the_case() {
        let slips =
            [("receive", "recieve"), ("Conected", "Connected"), ("Idle", "IDLE"), ("Idel", "Idle")];
        for (one, other) in slips {
            assert!(are_twins(one, other), "{one} {other}");
        }
    }

    #[test]
    fn numbered_names_and_short_words_are_no_slips() {
        let others =
            [("Floor1", "Floor2"), ("buttonA", "buttonB"), ("lock", "dock"), ("Open", "Open")];
        for (one, other) in others {
            assert!(!are_twins(one, other), "{one} {other}");
        }
    }
}
