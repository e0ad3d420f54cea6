//! JSON Lines. What is nested is named by its path: `gate.credit`, `seen[1]`.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Complaint, Fields};

pub fn fields(line: &str, fields: Fields) -> Result<(), Complaint> {
    let mut json = serde_json::Deserializer::from_str(line);
    let mut walk = Walk { path: String::with_capacity(32), fields };
    json.deserialize_map(&mut walk).and_then(|()| json.end()).map_err(|error| {
        let (why, column) = (error.to_string(), error.column().max(1));
        let why = why.rsplit_once(" at line ").map_or(&*why, |it| it.0);
        Complaint::new(format!("the line is no JSON object: {why}, at byte {column}"))
            .with_hint("each line of JSON Lines is one whole object".to_owned())
    })
}

struct Walk<'a> {
    path: String,
    fields: Fields<'a>,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for &mut Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<(), E> {
        (self.fields)(&self.path, text);
        Ok(())
    }

    fn visit_bool<E: serde::de::Error>(self, value: bool) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: serde::de::Error>(self, value: u64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: serde::de::Error>(self, value: f64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let length = self.path.len();
        for index in 0.. {
            self.path.truncate(length);
            write!(self.path, "[{index}]").expect("a string takes any text");
            if elements.next_element_seed(&mut *self)?.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let length = self.path.len();
        while let Some(Key(name)) = members.next_key()? {
            self.path.truncate(length);
            self.path.extend((length > 0).then_some('.'));
            self.path.push_str(&name);
            members.next_value_seed(&mut *self)?;
        }
        Ok(())
    }
}
