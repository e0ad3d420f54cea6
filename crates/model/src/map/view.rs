//! A state of a translation, seen through the map.

use std::collections::BTreeMap;

use super::{Datum, Entry, MapBack, Meaning, Spelling};
use crate::checked::{CheckedModel, ObjectId, Type, Value, VariableId};
use crate::run::{Message, Snapshot};

/// What a state of a translation is to the model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum View {
    Start,
    Between,
    /// With the id of the check, if the text tells.
    Violation(Option<String>),
    /// A variable that the map does not name has its first value. A counted pool is sorted.
    State(Snapshot),
    /// The values fit no state of the model, for this reason.
    Unfit(String),
}

impl MapBack {
    /// `value_of` gives the value of each variable of the translation.
    pub fn view(&self, model: &CheckedModel, value_of: impl Fn(&str) -> Option<Datum>) -> View {
        let value_of = |name: &str| value_of(name).ok_or_else(|| format!("`{name}` has no value"));
        self.extra_state(&value_of).unwrap_or_else(|| {
            self.snapshot(model, &value_of).map_or_else(View::Unfit, View::State)
        })
    }

    /// Whether the order of some pool is forgotten.
    pub fn counts_pools(&self) -> bool {
        self.entries
            .iter()
            .any(|it| matches!(it, Entry::When { meaning: Meaning::Counted(..), .. }))
    }

    fn extra_state(&self, value_of: &impl Fn(&str) -> Result<Datum, String>) -> Option<View> {
        self.entries.iter().find_map(|entry| {
            let Entry::When { variable, value, meaning } = entry else { return None };
            let view = match meaning {
                Meaning::Start => View::Start,
                Meaning::Between => View::Between,
                Meaning::Violation(check) => View::Violation(check.clone()),
                _ => return None,
            };
            (value_of(variable).as_ref() == Ok(value)).then_some(view)
        })
    }

    fn snapshot(
        &self,
        model: &CheckedModel,
        value_of: &impl Fn(&str) -> Result<Datum, String>,
    ) -> Result<Snapshot, String> {
        let mut active = Vec::new();
        let mut values: BTreeMap<VariableId, Vec<Value>> = BTreeMap::new();
        let mut queued = Vec::new();
        let mut pools = model.objects.map(|_| Vec::new());
        for entry in &self.entries {
            match entry {
                Entry::When {
                    meaning: Meaning::Start | Meaning::Between | Meaning::Violation(_),
                    ..
                } => {}
                Entry::When { variable, value, meaning } => {
                    let found = value_of(variable)?;
                    let holds = found == *value;
                    match (meaning, found) {
                        (Meaning::Active(state), _) if holds => active.push(*state),
                        (Meaning::Value(of, value), _) => {
                            values.entry(*of).or_default().extend(holds.then_some(*value));
                        }
                        (Meaning::Queued(object, position, message), _) if holds => {
                            queued.push((*object, *position, message.clone()));
                        }
                        (Meaning::Counted(object, message), Datum::Number(count)) => {
                            if count > model.objects[*object].queue as Value {
                                return Err(format!("`{variable}` holds more than its pool does"));
                            }
                            pools[*object].extend((0..count).map(|_| message.clone()));
                            pools[*object].sort();
                        }
                        _ => {}
                    }
                }
                Entry::Variable { variable, of } => {
                    values.entry(*of).or_default().push(self.number(&value_of(variable)?)?);
                }
                Entry::Pool { places, object } => {
                    for (position, place) in places.iter().enumerate() {
                        let message = self.message(model, *object, &value_of(place)?)?;
                        queued.extend(message.map(|it| (*object, position, it)));
                    }
                }
                _ => {}
            }
        }
        queued.sort();
        for (object, position, message) in queued {
            if pools[object].len() != position {
                let object = &model.objects[object].name;
                return Err(format!(
                    "the pool of `{object}` has a gap, or two events in one place"
                ));
            }
            pools[object].push(message);
        }
        let mut variables = model.variables.map(|variable| variable.initial);
        for (id, found) in values {
            let (low, high) = model.variables[id].ty.bounds();
            let fault = match found[..] {
                [value] if (low..=high).contains(&value) => {
                    variables[id] = value;
                    continue;
                }
                [value] => format!("is {value}, which lies outside its type"),
                [] => "has no value".to_owned(),
                _ => "has several values".to_owned(),
            };
            return Err(format!("`{}` {fault}", Spelling::new(model).variable(id)));
        }
        active.sort();
        active.dedup();
        Ok(Snapshot { active, variables, pools })
    }

    fn number(&self, datum: &Datum) -> Result<Value, String> {
        let word = match datum {
            Datum::Number(number) => return Ok(*number),
            Datum::Symbol(word) => word,
        };
        let value = self.entries.iter().find_map(|entry| match entry {
            Entry::Literal { symbol, value } if **symbol == **word => Some(*value),
            _ => None,
        });
        value.ok_or_else(|| format!("the map does not know `{word}`"))
    }

    /// `None` for a free place.
    fn message(
        &self,
        model: &CheckedModel,
        pool: ObjectId,
        datum: &Datum,
    ) -> Result<Option<Message>, String> {
        let found = self.entries.iter().find_map(|entry| match (entry, datum) {
            (Entry::Message { symbol, message }, Datum::Symbol(word)) if **symbol == **word => {
                Some(message.clone())
            }
            (&Entry::Codes { object, event, first, count, ref strides }, &Datum::Number(code))
                if object == pool && (first..first + count).contains(&code) =>
            {
                let digit = |ty: &Type, stride: Value| {
                    let (low, high) = ty.bounds();
                    low + (code - first) / stride % (high - low + 1)
                };
                let pairs = model.events[event].parameters.iter().zip(strides);
                let arguments = pairs.map(|(it, &stride)| digit(&it.ty, stride)).collect();
                Some(Message { event, arguments })
            }
            _ => None,
        });
        match (found, datum) {
            (None, Datum::Number(code)) if *code != 0 => {
                Err(format!("{code} is no event in the pool of `{}`", model.objects[pool].name))
            }
            (found, _) => Ok(found),
        }
    }
}
