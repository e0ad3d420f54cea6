//! Macros, procedures and functions: their definitions, and calls to them.

use std::rc::Rc;

use serde_json::Value;

use super::{Outcome, Preprocessor, Variables, split_name, unknown};
use crate::text::line::{Line, keyword};

pub struct Macro {
    /// Each with its default.
    parameters: Vec<(String, Option<Value>)>,
    body: Vec<Line>,
    /// Its arguments are text, and not expressions.
    is_unquoted: bool,
}

impl Preprocessor<'_, '_, '_> {
    /// `command` is a line such as `!unquoted procedure $name($a, $b = 1)`, without the `!`.
    pub(super) fn define(&mut self, line: &Line, command: &str, rest: &mut &[Line]) -> Outcome<()> {
        let (mut kind, mut words) = keyword(command);
        let mut is_unquoted = false;
        while kind == "unquoted" || kind == "final" {
            is_unquoted |= kind == "unquoted";
            (kind, words) = keyword(words.trim_start());
        }
        let (name, after) = split_name(words.trim_start());
        if name.is_empty() {
            return unknown("it defines no name");
        }
        if kind == "define" && !after.starts_with('(') {
            let value = Value::String(self.expand(after.trim())?);
            self.set(name, value, Some(true));
            return Ok(());
        }
        let has_list = after.trim_start().starts_with('(');
        let (parameters, after) =
            if has_list { split_arguments(after.trim_start())? } else { (vec![], after) };
        let body = match (kind.as_str(), after.trim()) {
            ("define", text) => vec![line.part(text)],
            ("function", text) if keyword(text.trim_start_matches('!')).0 == "return" => {
                vec![Line::made(&format!("!{}", text.trim_start_matches('!')), line.span)]
            }
            _ => self.body(rest, None, &format!("end{kind}"))?.to_vec(),
        };
        let parameters =
            parameters.into_iter().map(|text| self.parameter(text)).collect::<Outcome<Vec<_>>>()?;
        let overloads = self.macros.entry(name.to_owned()).or_default();
        overloads.retain(|other| other.parameters.len() != parameters.len());
        overloads.push(Rc::new(Macro {
            parameters,
            body,
            is_unquoted: is_unquoted || kind.starts_with("define"),
        }));
        Ok(())
    }

    fn parameter(&mut self, text: &str) -> Outcome<(String, Option<Value>)> {
        let default =
            text.split_once('=').map(|(_, default)| self.evaluate(default)).transpose()?;
        Ok((split_name(text).0.to_owned(), default))
    }

    /// Calls `name` with the arguments that `text` starts with, and gives what follows them too.
    pub(super) fn call<'t>(&mut self, name: &str, text: &'t str) -> Outcome<(Value, &'t str)> {
        let (arguments, after) = split_arguments(text)?;
        self.spend(text.len() - after.len())?;
        let value = self.nested(|this| {
            if name.starts_with('%') {
                let values = arguments
                    .iter()
                    .map(|text| this.evaluate(text))
                    .collect::<Outcome<Vec<_>>>()?;
                return this.builtin(name, &values);
            }
            let callee = this.overload(name, arguments.len())?;
            let locals = this.bind(&callee, &arguments)?;
            this.enter(&callee, locals)
        })?;
        Ok((value, after))
    }

    /// Calls a macro with values, as `%invoke_procedure` does.
    pub(super) fn invoke(&mut self, name: &str, values: &[Value]) -> Outcome<Value> {
        let callee = self.overload(name, values.len())?;
        let names = callee.parameters.iter().map(|(name, _)| name.clone());
        self.enter(&callee, names.zip(values.iter().cloned()).collect())
    }

    fn overload(&self, name: &str, count: usize) -> Outcome<Rc<Macro>> {
        let Some(overloads) = self.macros.get(name) else {
            return unknown(format!("`{name}` is not defined"));
        };
        let fitting = overloads.iter().filter(|each| {
            let required = each.parameters.iter().filter(|(_, default)| default.is_none()).count();
            (required..=each.parameters.len()).contains(&count)
        });
        let best = fitting.min_by_key(|each| each.parameters.len()).cloned();
        best.map_or_else(|| unknown(format!("`{name}` takes another number of arguments")), Ok)
    }

    fn bind(&mut self, callee: &Macro, arguments: &[&str]) -> Outcome<Variables> {
        let names: Vec<&str> = callee.parameters.iter().map(|(name, _)| name.as_str()).collect();
        let mut positional = names.iter().copied();
        let mut locals = Variables::default();
        for argument in arguments {
            self.spend(names.len())?;
            let named = argument.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
            let named =
                named.filter(|(name, value)| names.contains(name) && !value.starts_with('='));
            let Some((name, text)) = named.or_else(|| Some((positional.next()?, argument))) else {
                break;
            };
            let value = if callee.is_unquoted {
                Value::String(self.expand(unquote(text))?)
            } else {
                self.evaluate(text)?
            };
            locals.insert(name.to_owned(), value);
        }
        Ok(locals)
    }

    /// What the body returns, or else the lines that it writes.
    fn enter(&mut self, callee: &Macro, mut locals: Variables) -> Outcome<Value> {
        for (name, default) in &callee.parameters {
            if let Some(default) = default.as_ref().filter(|_| !locals.contains_key(name)) {
                self.spend(super::expression::size(default))?;
                locals.insert(name.clone(), default.clone());
            }
        }
        self.locals.push(locals);
        let start = self.output.len();
        let returned = self.run(&callee.body);
        self.locals.pop();
        let written = Line::join(&self.output.split_off(start), "\n");
        Ok(returned?
            .unwrap_or_else(|| Value::String(written.map(|line| line.text).unwrap_or_default())))
    }
}

fn unquote(text: &str) -> &str {
    let inside = |quote| {
        text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner: &&str| !inner.contains(quote))
    };
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

/// The arguments in the brackets that `text` starts with, and what follows them.
fn split_arguments(text: &str) -> Outcome<(Vec<&str>, &str)> {
    let (mut arguments, mut start, mut depth, mut quote) = (Vec::new(), 1, 0_usize, None);
    for (at, c) in text.char_indices().skip(1) {
        match c {
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != c),
            '"' => quote = Some(c),
            // Inside a word it is an apostrophe.
            '\'' if !text[..at].ends_with(char::is_alphanumeric) => quote = Some(c),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                arguments.push(text[start..at].trim());
                start = at + 1;
                if c == ')' {
                    return Ok((
                        if arguments == [""] { vec![] } else { arguments },
                        &text[start..],
                    ));
                }
            }
            _ => {}
        }
    }
    unknown("a `(` is never closed")
}
