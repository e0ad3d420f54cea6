//! Puts the values of variables and calls in a line of text. Only whole words are replaced.

use serde_json::Value;

use super::expression::{size, text_of};
use super::{Outcome, Preprocessor, builtin, split_name, unknown};
use crate::text::line::{is_letter, split_word};

impl Preprocessor<'_, '_, '_> {
    pub(super) fn expand(&mut self, mut rest: &str) -> Outcome<String> {
        let mut expanded = String::with_capacity(rest.len());
        while let Some(start) = rest.find(|c| is_letter(c) || "$%\\".contains(c)) {
            expanded.push_str(&rest[..start]);
            rest = &rest[start..];
            // The `n` of `\n` is no part of the next word.
            let (name, after) = match rest.strip_prefix('\\') {
                Some(escaped) => rest.split_at(1 + usize::from(escaped.starts_with('n'))),
                None => split_name(rest),
            };
            let is_callable = self.macros.contains_key(name) || builtin::exists(name);
            let (value, after) = if is_callable && after.starts_with('(') {
                self.call(name, after)?
            } else if self.variable(name).is_some() {
                self.read_variable(name, after)?
            } else {
                expanded.push_str(name);
                rest = after;
                continue;
            };
            // `##` joins a value to the text beside it.
            expanded.truncate(expanded.strip_suffix("##").unwrap_or(&expanded).len());
            expanded.push_str(&text_of(&value));
            rest = after.strip_prefix("##").unwrap_or(after);
        }
        Ok(expanded + rest)
    }

    /// The value of a variable, or of the part of its data that `.key` and `[index]` select at the
    /// start of `rest`, and what follows.
    pub(super) fn read_variable<'t>(
        &mut self,
        name: &str,
        mut rest: &'t str,
    ) -> Outcome<(Value, &'t str)> {
        let mut value = self.variable(name).cloned().unwrap_or_default();
        self.spend(size(&value))?;
        while value.is_object() || value.is_array() {
            let key;
            if let Some(after) = rest.strip_prefix('.').filter(|after| after.starts_with(is_letter))
            {
                let (word, after) = split_word(after);
                (key, rest) = (word.to_owned(), after);
            } else if let Some(inner) = rest.strip_prefix('[') {
                let (index, after) = self.bracketed(inner, ']')?;
                (key, rest) = (text_of(&index).into_owned(), after);
            } else {
                break;
            }
            let part = match key.parse::<usize>() {
                Ok(index) if value.is_array() => value.get_mut(index),
                _ => value.get_mut(&key),
            };
            value = part.map_or_else(
                || unknown(format!("`{name}` has no `{key}`")),
                |part| Ok(part.take()),
            )?;
        }
        Ok((value, rest))
    }
}
