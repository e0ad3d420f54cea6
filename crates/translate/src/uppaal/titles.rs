//! What templates and locations are called.
//!
//! These names are given first, so that states keep theirs. A location hides whatever else has its
//! name, so only locations of other templates may have it too.

use rustc_hash::FxHashMap;
use veristate_model::checked::{CheckedModel, VertexId};

use crate::automata::{Actor, Automaton};
use crate::frame::Frame;
use crate::names::Names;

pub struct Titles {
    pub name: String,
    pub locations: Vec<String>,
}

pub fn of(frame: &Frame, automata: &[Automaton], names: &mut Names) -> Vec<Titles> {
    let own: Vec<_> =
        automata.iter().map(|it| names.fresh(&of_actor(frame.model, it.actor))).collect();
    let mut given: FxHashMap<(String, usize), String> = FxHashMap::default();
    let titles = |(automaton, name)| {
        let mut uses: FxHashMap<String, usize> = FxHashMap::default();
        let title = |wanted: String| {
            let number = *uses.entry(wanted.clone()).and_modify(|it| *it += 1).or_default();
            given.entry((wanted, number)).or_insert_with_key(|it| names.fresh(&it.0)).clone()
        };
        Titles { name, locations: of_locations(frame, automaton).into_iter().map(title).collect() }
    };
    automata.iter().zip(own).map(titles).collect()
}

pub fn of_actor(model: &CheckedModel, actor: Actor) -> String {
    match actor {
        Actor::Object(object) => model.objects[object].name.clone(),
        Actor::Every(stimulus) => {
            let stimulus = &model.environment[stimulus];
            format!(
                "{} for {}",
                model.events[stimulus.event].name, model.objects[stimulus.target].name
            )
        }
        Actor::Deliveries(object) => format!("deliveries to {}", model.objects[object].name),
    }
}

/// The innermost state of each, with the one around it if its name alone would not tell.
fn of_locations(frame: &Frame, automaton: &Automaton) -> Vec<String> {
    let vertices = &frame.model.vertices;
    let leaf = |at| automaton.states(&frame.program, at).pop();
    let leaves: Vec<Option<VertexId>> = (0..automaton.locations.len()).map(leaf).collect();
    let mut namesakes: FxHashMap<&str, Vec<VertexId>> = FxHashMap::default();
    leaves
        .iter()
        .flatten()
        .for_each(|&it| namesakes.entry(&vertices[it].name).or_default().push(it));
    let title = |leaf: &Option<VertexId>| match leaf.map(|it| (it, &vertices[it])) {
        None if automaton.spine.is_empty() => "running".to_owned(),
        None => "no state".to_owned(),
        Some((id, state)) => match state.parent {
            Some(parent) if namesakes[&*state.name].iter().any(|&it| it != id) => {
                format!("{} {}", vertices[parent].name, state.name)
            }
            _ => state.name.clone(),
        },
    };
    leaves.iter().map(title).collect()
}
