//! The preprocessor's expressions. A value is a whole number, a text, or JSON data.

use std::borrow::Cow;

use serde_json::Value;

use super::{Outcome, Preprocessor, split_name, unknown};

/// With how tightly each binds. One that starts another comes after it.
const OPERATORS: [(&str, u8); 12] = [
    ("||", 1),
    ("&&", 2),
    ("==", 3),
    ("!=", 3),
    ("<=", 4),
    (">=", 4),
    ("<", 4),
    (">", 4),
    ("+", 5),
    ("-", 5),
    ("*", 6),
    ("/", 6),
];

impl Preprocessor<'_, '_, '_> {
    pub(super) fn evaluate(&mut self, text: &str) -> Outcome<Value> {
        match self.expression(text, 0)? {
            (value, "" | ";") => Ok(value),
            // PlantUML lets a comment follow.
            (value, rest) if rest.starts_with('\'') => Ok(value),
            (_, rest) => unknown(format!("`{rest}` is not understood in an expression")),
        }
    }

    /// The expression up to a closing bracket, and what follows that.
    pub(super) fn bracketed<'t>(
        &mut self,
        text: &'t str,
        closer: char,
    ) -> Outcome<(Value, &'t str)> {
        let (value, rest) = self.nested(|this| this.expression(text, 0))?;
        rest.strip_prefix(closer)
            .map_or_else(|| unknown(format!("a `{closer}` is missing")), |rest| Ok((value, rest)))
    }

    /// Reads on while the operators bind more tightly than `floor`.
    fn expression<'t>(&mut self, text: &'t str, floor: u8) -> Outcome<(Value, &'t str)> {
        let (mut left, mut rest) = self.operand(text.trim_start())?;
        loop {
            rest = rest.trim_start();
            let next = OPERATORS.iter().find(|(operator, _)| rest.starts_with(operator));
            let Some(&(operator, binding)) = next.filter(|(_, binding)| *binding > floor) else {
                return Ok((left, rest));
            };
            let (right, after) =
                self.nested(|this| this.expression(&rest[operator.len()..], binding))?;
            (left, rest) = (apply(operator, &left, &right)?, after);
            self.spend(size(&left))?;
        }
    }

    fn operand<'t>(&mut self, text: &'t str) -> Outcome<(Value, &'t str)> {
        match text.chars().next() {
            Some('(') => self.bracketed(&text[1..], ')'),
            Some(quote @ ('"' | '\'')) => match text[1..].split_once(quote) {
                Some((inner, rest)) => Ok((inner.into(), rest)),
                None => unknown("a quote is never closed"),
            },
            Some(sign @ ('!' | '-')) => {
                let (value, rest) = self.nested(|this| this.operand(text[1..].trim_start()))?;
                Ok((
                    if sign == '!' {
                        truth(!is_true(&value))
                    } else {
                        apply("-", &0.into(), &value)?
                    },
                    rest,
                ))
            }
            Some('[' | '{') => {
                let mut values = serde_json::Deserializer::from_str(text).into_iter();
                let Some(Ok(value)) = values.next() else { return unknown("its data is not JSON") };
                Ok((value, &text[values.byte_offset()..]))
            }
            _ => self.word(text),
        }
    }

    /// A call, a variable or a number. Any other word, such as `#red`, stands for itself.
    fn word<'t>(&mut self, text: &'t str) -> Outcome<(Value, &'t str)> {
        let (name, rest) = split_name(text);
        if !name.is_empty() && rest.starts_with('(') {
            return self.call(name, rest);
        }
        if self.variable(name).is_some() {
            return self.read_variable(name, rest);
        }
        let end = text.find(|c: char| c.is_whitespace() || "()[],+-*/<>=!&|\"'".contains(c));
        match text.split_at(end.unwrap_or(text.len())) {
            ("", _) => unknown("a value is missing"),
            (word, rest) => {
                Ok((word.parse::<i64>().map_or_else(|_| word.into(), Value::from), rest))
            }
        }
    }
}

fn apply(operator: &str, left: &Value, right: &Value) -> Outcome<Value> {
    let numbers = left.as_i64().zip(right.as_i64());
    let order = || {
        numbers.map_or_else(|| text_of(left).cmp(&text_of(right)), |(left, right)| left.cmp(&right))
    };
    let number = match (operator, numbers) {
        ("||", _) => return Ok(truth(is_true(left) || is_true(right))),
        ("&&", _) => return Ok(truth(is_true(left) && is_true(right))),
        ("==", _) => return Ok(truth(order().is_eq())),
        ("!=", _) => return Ok(truth(order().is_ne())),
        ("<=", _) => return Ok(truth(order().is_le())),
        (">=", _) => return Ok(truth(order().is_ge())),
        ("<", _) => return Ok(truth(order().is_lt())),
        (">", _) => return Ok(truth(order().is_gt())),
        ("+", None) => return Ok(format!("{}{}", text_of(left), text_of(right)).into()),
        ("+", Some((left, right))) => left.checked_add(right),
        ("-", Some((left, right))) => left.checked_sub(right),
        ("*", Some((left, right))) => left.checked_mul(right),
        ("/", Some((left, right))) => left.checked_div(right),
        _ => None,
    };
    number.map_or_else(
        || unknown(format!("its `{operator}` gives no whole number")),
        |number| Ok(number.into()),
    )
}

pub fn truth(holds: bool) -> Value {
    i64::from(holds).into()
}

pub fn is_true(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Bool(holds) => *holds,
        other => other.as_i64() != Some(0),
    }
}

pub fn text_of(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// What it costs to copy a value.
pub fn size(value: &Value) -> usize {
    text_of(value).len()
}
