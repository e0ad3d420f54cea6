//! Conditions and loops.

use serde_json::Value;

use super::expression::is_true;
use super::{Outcome, Preprocessor, split_name, unknown};
use crate::text::line::{Line, keyword, take_until};

/// The `!if`s that are open, outermost first.
#[derive(Default)]
pub struct Branches<'l>(Vec<(&'l Line, Branch)>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// No condition has held so far.
    Waiting,
    /// An earlier branch was taken, or the whole `!if` is in one that was not.
    Passed,
}

impl<'l> Branches<'l> {
    pub fn are_taken(&self) -> bool {
        self.0.last().is_none_or(|(_, branch)| *branch == Branch::Taken)
    }

    /// The `!if` that hides the last lines, for want of an `!endif`.
    pub fn unclosed(&self) -> Option<&'l Line> {
        self.0.iter().find(|(_, branch)| *branch != Branch::Taken).map(|(line, _)| *line)
    }
}

impl Preprocessor<'_, '_, '_> {
    /// Follows `!if` and its kin, and says whether `word` is one of them. A condition that is not
    /// understood does not hold.
    pub(super) fn branch<'l>(
        &mut self,
        line: &'l Line,
        word: &str,
        condition: &str,
        branches: &mut Branches<'l>,
    ) -> Outcome<bool> {
        match word {
            "if" | "ifdef" | "ifndef" => {
                let branch = if branches.are_taken() { Branch::Waiting } else { Branch::Passed };
                branches.0.push((line, branch));
            }
            "elseif" | "else" => {}
            "endif" => {
                return branches.0.pop().map_or_else(|| unknown("no `!if` is open"), |_| Ok(true));
            }
            _ => return Ok(false),
        }
        let Some((_, branch)) = branches.0.last_mut() else { return unknown("no `!if` is open") };
        if *branch != Branch::Waiting {
            *branch = Branch::Passed;
            return Ok(true);
        }
        let holds = match word {
            "else" => true,
            "ifdef" | "ifndef" => self.are_defined(condition)? == (word == "ifdef"),
            _ => is_true(&self.evaluate(condition)?),
        };
        if holds {
            *branch = Branch::Taken;
        }
        Ok(true)
    }

    /// The condition of `!ifdef`: names, joined by `&&`, `||`, `!` and brackets.
    fn are_defined(&mut self, condition: &str) -> Outcome<bool> {
        let truths = pattern!(r"\$?[%L]+").replace_all(condition, |name: &regex::Captures| {
            if self.variable(&name[0]).is_some() || self.macros.contains_key(&name[0]) {
                "1"
            } else {
                "0"
            }
        });
        Ok(is_true(&self.evaluate(&truths)?))
    }

    pub(super) fn repeat(&mut self, condition: &str, rest: &mut &[Line]) -> Outcome<Option<Value>> {
        let body = self.body(rest, Some("while"), "endwhile")?;
        while is_true(&self.evaluate(condition)?) {
            self.spend(condition.len())?;
            if let Some(value) = self.nested(|this| this.run(body))? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    pub(super) fn for_each(&mut self, words: &str, rest: &mut &[Line]) -> Outcome<Option<Value>> {
        let body = self.body(rest, Some("foreach"), "endfor")?;
        let (name, after) = split_name(words);
        let (_, list) = keyword(after.trim_start());
        let Value::Array(items) = self.evaluate(list)? else {
            return unknown("`!foreach` needs a list");
        };
        for item in items {
            self.set(name, item, None);
            if let Some(value) = self.nested(|this| this.run(body))? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// The lines up to the `!closer` of the block just opened. An `!opener` starts an inner one.
    pub(super) fn body<'l>(
        &mut self,
        rest: &mut &'l [Line],
        opener: Option<&str>,
        closer: &str,
    ) -> Outcome<&'l [Line]> {
        let (mut depth, mut bytes) = (1_usize, 0);
        let body = take_until(rest, |text| {
            bytes += text.len();
            let Some(command) = text.strip_prefix('!') else { return false };
            depth += usize::from(Some(keyword(command).0.as_str()) == opener);
            depth -= usize::from(command.replace(' ', "").to_ascii_lowercase().starts_with(closer));
            depth == 0
        });
        self.spend(bytes)?;
        body.map_or_else(
            || unknown(format!("it has no `!{closer}`, so all that follows is left out too")),
            Ok,
        )
    }
}
