//! The model's names as a log may write them: exactly, or else in another case and spacing.

use rustc_hash::FxHashMap;
use veristate_model::checked::{CheckedModel, EventId, ObjectId, VariableId, VertexId};
use veristate_model::did_you_mean;

use crate::log::Events;

pub struct Names {
    pub objects: Table<ObjectId>,
    pub events: Table<EventId>,
    /// By each tail of their paths.
    pub states: Table<VertexId>,
    /// With their objects, and without.
    pub variables: Table<VariableId>,
}

pub struct Table<I> {
    exact: FxHashMap<String, Vec<I>>,
    loose: FxHashMap<String, Vec<I>>,
}

impl Names {
    pub fn new(model: &CheckedModel) -> Self {
        let states = model.vertices.iter();
        let states = states.filter(|(_, it)| it.parent.is_some() && it.pseudostate().is_none());
        let tails = states.flat_map(|(id, vertex)| {
            let path = model.path(id);
            let starts = path.match_indices('.').map(|(dot, _)| dot + 1).chain([0]);
            let tails =
                starts.map(|start| path[start..].to_owned()).chain([vertex.subject.clone()]);
            tails.map(|tail| (tail, id)).collect::<Vec<_>>()
        });
        let variables = model.variables.iter().flat_map(|(id, variable)| {
            let full =
                variable.owner.map(|it| format!("{}.{}", model.objects[it].name, variable.name));
            full.into_iter().chain([variable.name.clone()]).map(move |name| (name, id))
        });
        Self {
            objects: Table::new(model.objects.iter().map(|(id, it)| (it.name.clone(), id))),
            events: Table::new(model.events.iter().map(|(id, it)| (it.name.clone(), id))),
            states: Table::new(tails),
            variables: Table::new(variables),
        }
    }

    /// Takes `door.take(2)` apart. A trigger in prose may have dots and brackets of its own.
    ///
    /// # Errors
    /// The text without its object, if it names no event.
    pub fn event<'t>(
        &self,
        text: &'t str,
    ) -> Result<(Option<ObjectId>, EventId, &'t str), &'t str> {
        let dots = text.match_indices('.').take(8);
        let qualified = dots.filter_map(|(at, _)| {
            Some((Some(self.objects.one(text[..at].trim())?), text[at + 1..].trim()))
        });
        let readings: Vec<_> = std::iter::once((None, text)).chain(qualified).collect();
        for &(object, rest) in &readings {
            let brackets = rest.rfind('(').map(|at| rest.split_at(at));
            for (name, arguments) in std::iter::once((rest, "")).chain(brackets) {
                if let Some(event) = self.events.one(name.trim()) {
                    return Ok((object, event, arguments));
                }
            }
        }
        Err(readings[readings.len() - 1].1)
    }
}

impl Events for Names {
    fn has(&self, text: &str) -> bool {
        self.event(text).is_ok()
    }

    fn any_starts_with(&self, mark: &str) -> bool {
        self.events.exact.keys().chain(self.objects.exact.keys()).any(|it| it.starts_with(mark))
    }
}

impl<I: Copy + PartialEq> Table<I> {
    pub fn new(names: impl Iterator<Item = (String, I)>) -> Self {
        let mut table = Self { exact: FxHashMap::default(), loose: FxHashMap::default() };
        for (name, id) in names {
            for ids in [table.loose.entry(loosely(&name)), table.exact.entry(name)] {
                let ids = ids.or_default();
                ids.extend((ids.last() != Some(&id)).then_some(id));
            }
        }
        table
    }

    /// All that go by the name.
    pub fn all(&self, name: &str) -> &[I] {
        let exact = self.exact.get(name).or_else(|| self.exact.get(&name.replace('`', "")));
        exact.or_else(|| self.loose.get(&loosely(name))).map_or(&[], Vec::as_slice)
    }

    /// The only one that goes by the name.
    pub fn one(&self, name: &str) -> Option<I> {
        if let [only] = self.all(name) { Some(*only) } else { None }
    }

    pub fn hint(&self, name: &str) -> Option<String> {
        did_you_mean(name, self.exact.keys().map(String::as_str))
    }
}

fn loosely(name: &str) -> String {
    name.replace('`', "").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
