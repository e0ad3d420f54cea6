//! Scalar types. Every value is a whole number.

use std::sync::Arc;

use super::{CheckedModel, ObjectId};

/// A truth value is 0 or 1, a literal is its position, `none` is 0 and an object is its id plus 1.
pub type Value = i64;

pub const NONE: Value = 0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    /// Both ends are included.
    Range(Value, Value),
    Enum(Arc<Enumeration>),
    /// `none`, or one of these objects, which are sorted.
    Reference(Arc<[ObjectId]>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Enumeration {
    pub name: String,
    pub literals: Vec<String>,
}

impl Type {
    /// The least and the greatest value. The least is also the default.
    pub fn bounds(&self) -> (Value, Value) {
        match self {
            Type::Bool => (0, 1),
            Type::Range(low, high) => (*low, *high),
            Type::Enum(enumeration) => (0, enumeration.literals.len() as Value - 1),
            Type::Reference(objects) => {
                (NONE, objects.last().map_or(NONE, |last| last.reference()))
            }
        }
    }

    pub fn default_value(&self) -> Value {
        self.bounds().0
    }

    /// Every value, ascending.
    pub fn values(&self) -> Box<dyn Iterator<Item = Value> + '_> {
        match self {
            Type::Reference(objects) => {
                Box::new(std::iter::once(NONE).chain(objects.iter().map(|each| each.reference())))
            }
            _ => Box::new(self.bounds().0..=self.bounds().1),
        }
    }
}

impl ObjectId {
    /// The value that refers to this object.
    pub fn reference(self) -> Value {
        Value::from(self.0) + 1
    }

    /// The object that `value` refers to, unless it is `none`.
    pub fn referred_to_by(value: Value) -> Option<ObjectId> {
        u32::try_from(value - 1).ok().map(ObjectId)
    }
}

impl CheckedModel {
    /// A value as the user writes it.
    pub fn show(&self, ty: &Type, value: Value) -> String {
        match ty {
            Type::Bool => (value != 0).to_string(),
            Type::Range(..) => value.to_string(),
            Type::Enum(enumeration) => enumeration.literals[value as usize].clone(),
            Type::Reference(_) => ObjectId::referred_to_by(value)
                .map_or_else(|| "none".to_owned(), |object| self.objects[object].name.clone()),
        }
    }
}
