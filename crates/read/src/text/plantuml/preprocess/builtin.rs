//! The preprocessor's own functions, as far as they depend on nothing but the text.

use serde_json::Value;

use super::expression::{is_true, size, text_of, truth};
use super::{Outcome, Preprocessor, unknown};

/// Those that give or judge a colour, a date or a file name. They serve titles and styles, so any
/// value will do.
const COSMETIC: [&str; 13] = [
    "%darken",
    "%lighten",
    "%reverse_color",
    "%reverse_hsluv_color",
    "%hsl_color",
    "%is_dark",
    "%is_light",
    "%date",
    "%now",
    "%version",
    "%filename",
    "%filename_no_extension",
    "%filedate",
];

const COMPUTED: [&str; 30] = [
    "%true",
    "%false",
    "%not",
    "%and",
    "%or",
    "%boolval",
    "%intval",
    "%string",
    "%mod",
    "%strlen",
    "%size",
    "%strpos",
    "%substr",
    "%splitstr",
    "%upper",
    "%lower",
    "%chr",
    "%newline",
    "%n",
    "%breakline",
    "%tab",
    "%dollar",
    "%percent",
    "%variable_exists",
    "%function_exists",
    "%get_variable_value",
    "%set_variable_value",
    "%json_key_exists",
    "%invoke_procedure",
    "%call_user_func",
];

pub fn exists(name: &str) -> bool {
    name.starts_with('%') && (COMPUTED.contains(&name) || COSMETIC.contains(&name))
}

impl Preprocessor<'_, '_, '_> {
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Value]) -> Outcome<Value> {
        let value = match (name, arguments) {
            ("%variable_exists", [Value::String(name)]) => truth(self.variable(name).is_some()),
            ("%function_exists", [Value::String(name)]) => {
                truth(self.macros.contains_key(name) || exists(name))
            }
            ("%get_variable_value", [Value::String(name)]) => {
                self.variable(name).cloned().unwrap_or("".into())
            }
            ("%set_variable_value", [Value::String(name), value]) => {
                self.set(name, value.clone(), Some(true));
                "".into()
            }
            ("%invoke_procedure" | "%call_user_func", [Value::String(name), values @ ..]) => {
                self.invoke(name, values)?
            }
            _ if COSMETIC.contains(&name) => "".into(),
            _ => match pure(name, arguments) {
                Some(value) => value,
                None => return unknown(format!("this use of `{name}` is not supported")),
            },
        };
        self.spend(size(&value))?;
        Ok(value)
    }
}

fn pure(name: &str, arguments: &[Value]) -> Option<Value> {
    let count = |value: &Value| usize::try_from(value.as_u64()?).ok();
    Some(match (name, arguments) {
        ("%true", []) => truth(true),
        ("%false", []) => truth(false),
        ("%not", [value]) => truth(!is_true(value)),
        ("%and", values) => truth(values.iter().all(is_true)),
        ("%or", values) => truth(values.iter().any(is_true)),
        ("%boolval", [value]) => {
            truth(matches!(text_of(value).to_lowercase().as_str(), "true" | "1"))
        }
        ("%intval", [value]) => text_of(value).parse::<i64>().ok()?.into(),
        ("%string", [value]) => text_of(value).into(),
        ("%mod", [left, right]) => left.as_i64()?.checked_rem(right.as_i64()?)?.into(),
        ("%size", [Value::Array(items)]) => items.len().into(),
        ("%size", [Value::Object(fields)]) => fields.len().into(),
        ("%strlen" | "%size", [value]) => text_of(value).chars().count().into(),
        ("%strpos", [text, part]) => {
            let text = text_of(text);
            text.find(&*text_of(part)).map_or((-1).into(), |at| text[..at].chars().count().into())
        }
        ("%substr", [text, start, length @ ..]) => {
            let length = length.first().map_or(Some(usize::MAX), count)?;
            text_of(text).chars().skip(count(start)?).take(length).collect::<String>().into()
        }
        ("%splitstr", [text, separators]) => {
            let separators: rustc_hash::FxHashSet<char> = text_of(separators).chars().collect();
            text_of(text)
                .split(|c| separators.contains(&c))
                .filter(|part| !part.is_empty())
                .collect()
        }
        ("%upper", [value]) => text_of(value).to_uppercase().into(),
        ("%lower", [value]) => text_of(value).to_lowercase().into(),
        ("%chr", [code]) => char::from_u32(code.as_u64()?.try_into().ok()?)?.to_string().into(),
        ("%newline" | "%n", []) => "\\n".into(),
        ("%breakline", []) => "\n".into(),
        ("%tab", []) => "\t".into(),
        ("%dollar", []) => "$".into(),
        ("%percent", []) => "%".into(),
        ("%json_key_exists", [data, Value::String(key)]) => truth(data.get(key).is_some()),
        _ => return None,
    })
}
