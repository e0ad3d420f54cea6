//! What an entry of a log says, in the model's own terms.

use veristate_model::checked::{
    CheckedModel, EventId, NONE, ObjectId, Type, Value, VariableId, VertexId,
};
use veristate_model::run::Message;

use super::entry::Said;
use super::names::{Names, Table};
use super::sight::Sight;
use crate::log::Complaint;

/// An event, and what holds after it.
pub struct Observation {
    pub event: EventId,
    /// From the first. One that is `None`, or left out, may have any value.
    pub arguments: Vec<Option<Value>>,
    /// Each object that may have got it.
    pub receivers: Vec<Receiver>,
}

/// A name that several objects have means that of the one that got the event.
pub struct Receiver {
    pub object: ObjectId,
    /// One state of each list is active.
    pub active: Vec<Vec<VertexId>>,
    pub values: Vec<(VariableId, Value)>,
}

/// Why an entry gives no observation.
pub enum Unobserved {
    /// The model does not have its event, or does not show it.
    Foreign(Complaint),
    /// It says something that no run can show.
    Impossible(Complaint),
    Unreadable(Complaint),
}

impl Observation {
    pub fn fits(&self, message: &Message) -> bool {
        let mut pairs = self.arguments.iter().zip(&message.arguments);
        message.event == self.event && pairs.all(|(said, is)| said.is_none_or(|it| it == *is))
    }
}

pub struct Observer<'a> {
    pub model: &'a CheckedModel,
    pub names: &'a Names,
    pub sight: &'a Sight,
}

impl Observer<'_> {
    pub fn observe(&self, said: &Said) -> Result<Observation, Unobserved> {
        let (written, event, arguments) = self.event(&said.event)?;
        let mut objects = self.sight.receivers(self.model, event);
        let in_field = (!said.object.is_empty()).then(|| self.object(&said.object)).transpose()?;
        for named in written.into_iter().chain(in_field) {
            objects.retain(|&object| object == named);
        }
        if objects.is_empty() {
            return Err(Unobserved::Foreign(self.unseen(event, written.or(in_field))));
        }
        let receivers = objects.into_iter().map(|object| self.receiver(object, said));
        let receivers = receivers.collect::<Result<_, _>>()?;
        Ok(Observation { event, arguments: self.arguments(event, arguments)?, receivers })
    }

    fn event<'t>(&self, text: &'t str) -> Result<(Option<ObjectId>, EventId, &'t str), Unobserved> {
        let rest = match self.names.event(text) {
            Ok(parts) => return Ok(parts),
            Err(rest) => rest,
        };
        let name = rest.split('(').next().unwrap_or(rest);
        if let Some((object, event)) = name.rsplit_once('.')
            && self.names.events.one(event).is_some()
        {
            self.object(object)?;
        }
        let hint = self.names.events.hint(name).or_else(|| {
            let has_columns = text.contains([',', ';', '\t', ':', '=']) && !text.ends_with(')');
            let hint = "a table needs a column called `event`, and other text needs `--pattern`";
            has_columns.then(|| hint.to_owned())
        });
        let complaint = Complaint::new(format!("the model has no event `{rest}`"));
        Err(Unobserved::Foreign(complaint.with_hint(hint)))
    }

    fn object(&self, name: &str) -> Result<ObjectId, Unobserved> {
        self.names.objects.one(name).ok_or_else(|| {
            let hint = self.names.objects.hint(name).unwrap_or_else(|| {
                "`--by object` follows each value of that field as a run of its own".to_owned()
            });
            let complaint = Complaint::new(format!("the model has no object `{name}`"));
            Unobserved::Foreign(complaint.with_hint(hint))
        })
    }

    fn unseen(&self, event: EventId, object: Option<ObjectId>) -> Complaint {
        let name = &self.model.events[event].name;
        let to = object.map(|it| format!(" to `{}`", self.model.objects[it].name));
        Complaint::new(format!("the environment does not send `{name}`{}", to.unwrap_or_default()))
            .with_hint(format!("if the log shows it between objects, add `--observe {name}`"))
    }

    /// `text` is empty, or begins with its bracket.
    fn arguments(&self, event: EventId, text: &str) -> Result<Vec<Option<Value>>, Unobserved> {
        let (name, parameters) =
            (&self.model.events[event].name, &self.model.events[event].parameters);
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let inside = text[1..].strip_suffix(')').map(str::trim);
        let texts = inside.map(|it| it.split(',').filter(|_| !it.is_empty()).map(str::trim));
        let Some(texts) = texts.filter(|texts| texts.clone().count() == parameters.len()) else {
            let names: Vec<&str> = parameters.iter().map(|it| it.name.as_str()).collect();
            let complaint = Complaint::new(format!("`{name}{text}` does not fit the signal"));
            let hint = format!("it is declared as `{name}({})`", names.join(", "));
            return Err(Unobserved::Unreadable(complaint.with_hint(hint)));
        };
        let argument = |(text, parameter): (&str, &veristate_model::checked::Parameter)| match text
        {
            "_" | "any" => Ok(None),
            _ => self.value(&parameter.name, &parameter.ty, text).map(Some),
        };
        texts.zip(parameters).map(argument).collect()
    }

    fn receiver(&self, object: ObjectId, said: &Said) -> Result<Receiver, Unobserved> {
        let mut active = Vec::new();
        for name in said.active.iter().flat_map(|text| self.state_names(text)) {
            let all = self.names.states.all(name);
            if all.is_empty() {
                let complaint = Complaint::new(format!("the model has no state `{name}`"));
                return Err(Unobserved::Impossible(
                    complaint.with_hint(self.names.states.hint(name)),
                ));
            }
            active.push(preferring(all, |it| self.model.vertices[it].object == object));
        }
        let mut values = Vec::new();
        for (name, text) in &said.variables {
            let is_near = |it| self.model.variables[it].owner.is_none_or(|owner| owner == object);
            let mut meant = preferring(self.names.variables.all(name), is_near);
            meant = preferring(&meant, |it| self.model.variables[it].owner.is_some());
            let [variable] = meant[..] else {
                let complaint = Complaint::new(format!("several variables are called `{name}`"));
                let hint = format!("name the field with its object, as `OBJECT.{name}`");
                return Err(Unobserved::Unreadable(complaint.with_hint(hint)));
            };
            values.push((variable, self.value(name, &self.model.variables[variable].ty, text)?));
        }
        Ok(Receiver { object, active, values })
    }

    /// The names in a list such as `Playing, Muted`. A name may have separators of its own.
    fn state_names<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let is_state = |name: &str| !self.names.states.all(name).is_empty();
        if is_state(text) {
            return vec![text];
        }
        let list = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(text);
        let pieces = list.split([',', ';', '|']).map(|it| it.trim().trim_matches(['"', '\'']));
        let words =
            |piece: &'t str| match !is_state(piece) && piece.split_whitespace().all(is_state) {
                true => piece.split_whitespace().collect(),
                false => vec![piece],
            };
        pieces.flat_map(words).collect()
    }

    fn value(&self, name: &str, ty: &Type, text: &str) -> Result<Value, Unobserved> {
        let unreadable = |kind| {
            Unobserved::Unreadable(Complaint::new(format!(
                "`{name}` is {kind}, and `{text}` is none"
            )))
        };
        let value = match ty {
            Type::Bool => Some(match text.to_lowercase().as_str() {
                "true" | "yes" | "1" => 1,
                "false" | "no" | "0" => 0,
                _ => return Err(unreadable("a truth value")),
            }),
            Type::Range(low, high) => {
                let whole = text.split_once(['.', ',']).filter(|it| matches!(it.1, "0" | "00"));
                let scientific = || {
                    let number: f64 = text.parse().ok().filter(|_| text.contains(['e', 'E']))?;
                    (number.fract() == 0.0).then_some(number as i128)
                };
                let number = whole.map_or(text, |it| it.0).parse().ok().or_else(scientific);
                let number = number.ok_or_else(|| unreadable("a whole number"))?;
                Value::try_from(number).ok().filter(|it| (low..=high).contains(&it))
            }
            Type::Enum(enumeration) => {
                let literals = Table::new(enumeration.literals.iter().cloned().zip(0..));
                let bare = text.strip_prefix(&enumeration.name).and_then(|it| it.strip_prefix('.'));
                literals.one(bare.unwrap_or(text))
            }
            Type::Reference(_) if text.eq_ignore_ascii_case("none") => Some(NONE),
            Type::Reference(objects) => self
                .names
                .objects
                .one(text)
                .filter(|it| objects.contains(it))
                .map(ObjectId::reference),
        };
        value.ok_or_else(|| {
            Unobserved::Impossible(Complaint::new(format!(
                "`{text}` is no value that `{name}` can have"
            )))
        })
    }
}

/// Those that are preferred, or all if none is.
fn preferring<I: Copy>(all: &[I], is_preferred: impl Fn(I) -> bool) -> Vec<I> {
    let some: Vec<I> = all.iter().copied().filter(|&it| is_preferred(it)).collect();
    if some.is_empty() { all.to_vec() } else { some }
}
