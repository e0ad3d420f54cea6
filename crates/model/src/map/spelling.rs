//! One spelling for each thing that a map can speak of. It is safe in a comment of every target.

use std::collections::HashMap;
use std::fmt::Write;

use super::Meaning;
use crate::arena::{Id, IdMap};
use crate::checked::{
    CheckedModel, EventId, ObjectId, RequirementId, Type, Value, Variable, VariableId, VertexId,
};
use crate::run::Message;

pub struct Spelling<'m> {
    model: &'m CheckedModel,
    pub(super) objects: Table<ObjectId>,
    pub(super) vertices: Table<VertexId>,
    pub(super) variables: Table<VariableId>,
    pub(super) events: Table<EventId>,
    pub(super) requirements: Table<RequirementId>,
}

/// Distinct names. A name that is taken gets a number: `door.Open#2`.
pub(super) struct Table<I> {
    names: IdMap<I, String>,
    ids: HashMap<String, I>,
}

impl<'m> Spelling<'m> {
    pub fn new(model: &'m CheckedModel) -> Self {
        let variable = |it: &Variable| match it.owner {
            Some(object) => format!("{}.{}", model.objects[object].name, it.name),
            None => it.name.clone(),
        };
        Self {
            model,
            objects: Table::new(model.objects.values().map(|it| it.name.clone())),
            vertices: Table::new(model.vertices.ids().map(|it| model.path(it))),
            variables: Table::new(model.variables.values().map(variable)),
            events: Table::new(model.events.values().map(|it| it.name.clone())),
            requirements: Table::new(model.requirements.values().map(|it| it.name.clone())),
        }
    }

    /// `gate.Locked`, `gate.credit = 1`, `gate/pool[0] = coin`, `gate/pool has coin` or `(start)`.
    pub fn write(&self, meaning: &Meaning) -> String {
        match meaning {
            Meaning::Active(state) => self.vertices.name(*state).to_owned(),
            Meaning::Value(variable, value) => {
                let value = self.value(&self.model.variables[*variable].ty, *value);
                format!("{} = {value}", self.variables.name(*variable))
            }
            Meaning::Queued(object, position, message) => {
                let object = self.objects.name(*object);
                format!("{object}/pool[{position}] = {}", self.message(message))
            }
            Meaning::Counted(object, message) => {
                format!("{}/pool has {}", self.objects.name(*object), self.message(message))
            }
            Meaning::Start => "(start)".to_owned(),
            Meaning::Between => "(within a step)".to_owned(),
            Meaning::Violation(None) => "(violation)".to_owned(),
            Meaning::Violation(Some(check)) => format!("(violation {check})"),
        }
    }

    /// What [`write`](Self::write) spells so.
    pub fn read(&self, text: &str) -> Option<Meaning> {
        match text {
            "(start)" => return Some(Meaning::Start),
            "(within a step)" => return Some(Meaning::Between),
            "(violation)" => return Some(Meaning::Violation(None)),
            _ => {}
        }
        if let Some(check) = text.strip_prefix("(violation ") {
            return Some(Meaning::Violation(Some(check.strip_suffix(')')?.to_owned())));
        }
        if let Some((object, message)) = text.split_once("/pool has ") {
            return Some(Meaning::Counted(self.objects.id(object)?, self.read_message(message)?));
        }
        if let Some((object, rest)) = text.split_once("/pool[") {
            let (position, message) = rest.split_once("] = ")?;
            let (object, message) = (self.objects.id(object)?, self.read_message(message)?);
            return Some(Meaning::Queued(object, position.parse().ok()?, message));
        }
        let Some((variable, value)) = text.split_once(" = ") else {
            return self.vertices.id(text).map(Meaning::Active);
        };
        let variable = self.variables.id(variable)?;
        Some(Meaning::Value(variable, self.read_value(&self.model.variables[variable].ty, value)?))
    }

    pub fn object(&self, object: ObjectId) -> &str {
        self.objects.name(object)
    }

    pub fn variable(&self, variable: VariableId) -> &str {
        self.variables.name(variable)
    }

    pub fn message(&self, message: &Message) -> String {
        let name = self.events.name(message.event);
        let pairs = self.model.events[message.event].parameters.iter().zip(&message.arguments);
        let arguments: Vec<_> = pairs.map(|(it, &value)| self.value(&it.ty, value)).collect();
        match arguments.is_empty() {
            true => name.to_owned(),
            false => format!("{name}({})", arguments.join(", ")),
        }
    }

    pub(super) fn read_message(&self, text: &str) -> Option<Message> {
        let (name, arguments) = match text.split_once('(') {
            Some((name, rest)) => (name, rest.strip_suffix(')')?.split(", ").collect()),
            None => (text, Vec::new()),
        };
        let event = self.events.id(name)?;
        let parameters = &self.model.events[event].parameters;
        let values =
            parameters.iter().zip(&arguments).map(|(it, text)| self.read_value(&it.ty, text));
        let values = values.collect::<Option<_>>().filter(|_| parameters.len() == arguments.len());
        Some(Message { event, arguments: values? })
    }

    fn value(&self, ty: &Type, value: Value) -> String {
        escaped(&self.model.show(ty, value))
    }

    fn read_value(&self, ty: &Type, text: &str) -> Option<Value> {
        match ty {
            Type::Range(..) => text.parse().ok(),
            Type::Bool | Type::Enum(_) | Type::Reference(_) => {
                let (low, high) = ty.bounds();
                (low..=high).find(|&value| self.value(ty, value) == text)
            }
        }
    }
}

impl<I: Id> Table<I> {
    fn new(given: impl Iterator<Item = String>) -> Self {
        let mut table = Self { names: IdMap::default(), ids: HashMap::new() };
        let mut uses = HashMap::new();
        for name in given {
            let name = match uses.entry(name.clone()).and_modify(|it| *it += 1).or_insert(1) {
                1 => escaped(&name),
                number => format!("{}#{number}", escaped(&name)),
            };
            table.ids.insert(name.clone(), table.names.push(name));
        }
        table
    }

    pub fn name(&self, id: I) -> &str {
        &self.names[id]
    }

    pub fn id(&self, name: &str) -> Option<I> {
        self.ids.get(name).copied()
    }
}

/// Whatever could end a comment, or be taken for the map's own punctuation, is written by its code.
fn escaped(name: &str) -> String {
    let mut safe = String::new();
    for (at, letter) in name.char_indices() {
        let is_inner_space = letter == ' ' && at > 0 && at + 1 < name.len();
        if letter.is_alphanumeric() || "_.[]-'?!".contains(letter) || is_inner_space {
            safe.push(letter);
        } else {
            write!(safe, "~{:x}~", u32::from(letter)).expect("a string takes any text");
        }
    }
    safe
}
