//! PlantUML's preprocessor: includes, macros, variables, conditions, loops and functions.
//!
//! A line that no macro touches keeps its exact place. Any other has the place of the line whose
//! expansion it came from. All work beyond one reading of the diagram's own lines is counted, and
//! so is all recursion, so no text can make it hang or overflow the stack.

mod builtin;
mod call;
mod control;
mod expand;
mod expression;
mod include;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use veristate_model::{Diagnostic, FileId, Span};

use self::call::Macro;
use self::control::Branches;
use super::source;
use crate::drawing::{Drawing, not_understood};
use crate::text::line::{Line, keyword, never_closed, split_word};
use crate::text::reader::Reader;

/// How deeply includes, calls, loops and brackets may nest, all together.
const MAX_DEPTH: usize = 100;

/// What a line or a call counts for beyond its text, so that empty ones are not free.
const STEP_WORK: usize = 128;

/// The lines that the parsers are to read, or `None` if a limit was passed.
pub fn run(lines: &[Line], reader: &mut Reader, drawing: &mut Drawing) -> Option<Vec<Line>> {
    let lines = source::without_comments(lines, &mut drawing.diagnostics);
    let mut preprocessor = Preprocessor {
        reader,
        drawing,
        output: Vec::new(),
        globals: FxHashMap::default(),
        locals: Vec::new(),
        macros: FxHashMap::default(),
        included: FxHashSet::default(),
        warned: FxHashSet::default(),
        depth: 0,
    };
    preprocessor.run(&lines).ok()?;
    Some(preprocessor.output)
}

struct Preprocessor<'a, 'loader, 'files> {
    reader: &'a mut Reader<'loader, 'files>,
    drawing: &'a mut Drawing,
    output: Vec<Line>,
    globals: Variables,
    /// Those of each call under way. Only the last are in sight.
    locals: Vec<Variables>,
    /// Those of one name differ in how many parameters they have.
    macros: FxHashMap<String, Vec<Rc<Macro>>>,
    /// Each file, with the part of it that was asked for.
    included: FxHashSet<(FileId, String)>,
    /// A line in a loop or a macro is warned of once.
    warned: FxHashSet<Span>,
    depth: usize,
}

type Variables = FxHashMap<String, Value>;
type Outcome<T> = Result<T, Fault>;

enum Fault {
    /// The line is left out for this reason, and the rest goes on.
    Unknown(String),
    /// This limit is passed, so the diagram is refused.
    Limit(String),
    /// The refusal is reported.
    Refused,
}

fn unknown<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Fault::Unknown(reason.into()))
}

impl Preprocessor<'_, '_, '_> {
    /// Runs lines to their end, or to a `!return`, whose value it gives.
    fn run(&mut self, mut lines: &[Line]) -> Outcome<Option<Value>> {
        let mut branches = Branches::default();
        while let Some(line) = lines.split_off_first() {
            match self.line(line, &mut lines, &mut branches) {
                Ok(None) => {}
                Err(Fault::Unknown(reason)) => self.leave_out(line, &reason),
                Err(Fault::Limit(limit)) if self.depth == 0 => {
                    let hint = "look for a file, a macro or a loop that repeats without end";
                    self.drawing
                        .diagnostics
                        .push(Diagnostic::error(line.span, limit).with_hint(hint));
                    return Err(Fault::Refused);
                }
                done => return done,
            }
        }
        if let Some(line) = branches.unclosed() {
            self.warn(never_closed(line, "!endif"));
        }
        Ok(None)
    }

    fn line<'l>(
        &mut self,
        line: &'l Line,
        rest: &mut &'l [Line],
        branches: &mut Branches<'l>,
    ) -> Outcome<Option<Value>> {
        if self.depth > 0 {
            self.spend(line.text.len())?;
        }
        let Some(command) = line.text.strip_prefix('!').map(str::trim_start) else {
            return if branches.are_taken() { self.text(line).map(|()| None) } else { Ok(None) };
        };
        let (word, words) = keyword(command);
        let words = words.trim();
        if self.branch(line, &word, words, branches)? || !branches.are_taken() {
            return Ok(None);
        }
        match word.as_str() {
            "return" if !self.locals.is_empty() => return self.evaluate(words).map(Some),
            "while" => return self.repeat(words, rest),
            "foreach" => return self.for_each(words, rest),
            "include" | "include_once" | "include_many" | "includeurl" | "includesub" => {
                self.include(line, &word, words)?;
            }
            "define" | "definelong" | "procedure" | "function" | "unquoted" | "final" => {
                self.define(line, command, rest)?;
            }
            "exit" => *rest = &[],
            "undef" => {
                self.globals.remove(words);
                self.macros.remove(words);
            }
            "local" | "global" => self.assign(words, Some(word == "global"), rest)?,
            "pragma" | "theme" | "option" | "assume" | "log" | "dump_memory" | "assert"
            | "startsub" | "endsub" => {}
            _ => self.assign(command, None, rest)?,
        }
        Ok(None)
    }

    fn text(&mut self, line: &Line) -> Outcome<()> {
        if let Some(directive) = source::directive(line) {
            self.drawing.directives.push(directive);
            return Ok(());
        }
        let expanded = self.expand(&line.text)?;
        if expanded == line.text {
            self.output.push(line.clone());
        } else {
            let lines =
                expanded.lines().filter_map(|text| Line::made(text, line.span).unless_empty());
            self.output.extend(lines.filter(|line| !line.text.starts_with('\'')));
        }
        Ok(())
    }

    /// `$name = value`, or `?=` for a value that is only a default.
    fn assign(&mut self, words: &str, is_global: Option<bool>, rest: &mut &[Line]) -> Outcome<()> {
        let (name, after) = split_name(words);
        let after = after.trim_start();
        let Some(value) =
            after.strip_prefix("?=").or(after.strip_prefix('=')).filter(|_| !name.is_empty())
        else {
            return unknown("the preprocessor has no such command");
        };
        let value = match value.trim_start() {
            data if data.starts_with(['{', '[']) => self.data(data, rest)?,
            expression => self.evaluate(expression)?,
        };
        if after.starts_with('=') || self.variable(name).is_none() {
            self.set(name, value, is_global);
        }
        Ok(())
    }

    /// JSON, which may go on over the next lines.
    fn data(&mut self, first: &str, rest: &mut &[Line]) -> Outcome<Value> {
        let (mut text, mut depth) = (String::new(), 0_usize);
        let mut next = Some(first);
        while let Some(line) = next {
            text.push_str(line);
            let bare = pattern!(r#""(?:[^"\\]|\\.)*""#).replace_all(line, "");
            depth = (depth + bare.matches(['{', '[']).count())
                .saturating_sub(bare.matches(['}', ']']).count());
            next = if depth == 0 {
                None
            } else {
                rest.split_off_first().map(|line| line.text.as_str())
            };
        }
        self.spend(text.len())?;
        serde_json::from_str(&text).or_else(|_| unknown("its value is not JSON"))
    }

    fn variable(&self, name: &str) -> Option<&Value> {
        self.locals.last().and_then(|locals| locals.get(name)).or_else(|| self.globals.get(name))
    }

    /// In a call, a variable is local unless it is said to be global or is one already.
    fn set(&mut self, name: &str, value: Value, is_global: Option<bool>) {
        let is_local = |locals: &&mut Variables| {
            !is_global.unwrap_or(!locals.contains_key(name) && self.globals.contains_key(name))
        };
        let locals = self.locals.last_mut().filter(is_local);
        locals.unwrap_or(&mut self.globals).insert(name.to_owned(), value);
    }

    fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.reader.spend(bytes + STEP_WORK).map_err(Fault::Limit)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::Limit(format!(
                "includes and macros are nested more than {MAX_DEPTH} deep"
            )));
        }
        self.depth += 1;
        let outcome = inner(self);
        self.depth -= 1;
        outcome
    }

    fn leave_out(&mut self, line: &Line, reason: &str) {
        self.warn(not_understood(line.span, format!("this line is left out: {reason}")));
    }

    fn warn(&mut self, warning: Diagnostic) {
        if self.warned.insert(warning.span) {
            self.drawing.diagnostics.push(warning);
        }
    }
}

/// Splits off the name of a variable, a macro or a built-in function.
fn split_name(text: &str) -> (&str, &str) {
    let (_, rest) = split_word(text.strip_prefix(['$', '%']).unwrap_or(text));
    text.split_at(text.len() - rest.len())
}
