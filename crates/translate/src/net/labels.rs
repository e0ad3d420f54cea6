//! What the places and transitions of a net are called.

use std::collections::{BTreeMap, BTreeSet};

use veristate_ir::{Role, SlotId};
use veristate_model::checked::Value;
use veristate_model::map::{Datum, Entry, Meaning, Spelling};

use super::{Net, Place};
use crate::frame::Frame;
use crate::names::Names;
use crate::words::comment;

pub struct Labels {
    pub places: BTreeMap<Place, Label>,
    /// An identifier for each transition.
    pub transitions: Vec<String>,
}

pub struct Label {
    pub id: String,
    /// Its meaning as a map spells that, or else words that no map reads as one.
    pub name: String,
    meaning: Option<Meaning>,
}

impl Labels {
    pub fn new(frame: &Frame, net: &Net, names: &mut Names) -> Self {
        let spelling = Spelling::new(frame.model);
        let label = |&place: &Place| {
            let meaning = meaning(frame, place);
            let name = match &meaning {
                Some(meaning) => spelling.write(meaning),
                None => description(frame, &spelling, place),
            };
            let id = names.fresh(&name.replace("= -", "minus "));
            (place, Label { id, name, meaning })
        };
        let places = net.places.iter().map(label).collect();
        let mut titles = BTreeSet::new();
        let transitions = net.transitions.iter().zip(1..).map(|(transition, number)| {
            let title = frame.command_title(transition.command);
            let is_first = titles.insert(title.clone());
            names.fresh(&if is_first { title } else { format!("t{number} {title}") })
        });
        Self { places, transitions: transitions.collect() }
    }

    /// The map back, for a text in which each place is a variable.
    pub fn entries(&self) -> Vec<Entry> {
        let entry = |Label { id, meaning, .. }: &Label| {
            let meaning = meaning.clone()?;
            Some(Entry::When { variable: id.clone(), value: Datum::Number(1), meaning })
        };
        self.places.values().filter_map(entry).collect()
    }
}

fn meaning(frame: &Frame, place: Place) -> Option<Meaning> {
    let program = &frame.program;
    Some(match place {
        Place::Start => Meaning::Start,
        Place::Violation(check) => Meaning::Violation(Some(check.to_owned())),
        Place::Counted(object, entry) => {
            Meaning::Counted(object, program.objects[object].pool.as_ref()?.message(entry))
        }
        Place::Value(slot, value) => match &program.slots[slot].role {
            Role::Variable(variable) => Meaning::Value(*variable, value),
            Role::Region(states) => Meaning::Active(*states.get(usize::try_from(value - 1).ok()?)?),
            Role::Queued(queue) if value != 0 => {
                let object = program.slots[slot].owner?;
                let pool = program.objects[object].pool.as_ref().filter(|it| it.queue == *queue)?;
                let position = slot.0 - program.queues[*queue].first.0;
                Meaning::Queued(object, position as usize, pool.message(value))
            }
            _ => return None,
        },
        Place::Running | Place::Free(_) | Place::Used(_) => return None,
    })
}

/// For a place with no meaning in the map.
fn description(frame: &Frame, spelling: &Spelling, place: Place) -> String {
    match place {
        Place::Free(object) => format!("{}/room in the pool", spelling.object(object)),
        Place::Used(object) => format!("{}/events in the pool", spelling.object(object)),
        Place::Value(slot, value) => {
            let declared = &frame.program.slots[slot];
            let owner = declared.owner.map_or("", |it| spelling.object(it));
            comment(&format!("{owner}/{} {}", declared.name, predicate(frame, slot, value)))
        }
        _ => "(no violation)".to_owned(),
    }
}

fn predicate(frame: &Frame, slot: SlotId, value: Value) -> String {
    match (&frame.program.slots[slot].role, value) {
        (Role::Region(_), 0) => "is inactive".to_owned(),
        (Role::Region(states), _) => format!("waits at {}", value - states.len() as Value),
        (Role::History(_) | Role::Queued(_), 0) => "is empty".to_owned(),
        (Role::History(states), _) if value as usize <= states.len() => {
            format!("is {}", frame.model.vertices[states[value as usize - 1]].name)
        }
        (Role::Held(ty), _) => format!("is {}", frame.model.show(ty, value)),
        _ => format!("is {value}"),
    }
}
