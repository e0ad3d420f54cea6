//! A validation as text and as JSON.

use std::fmt;

use annotate_snippets::Level;
use unicode_width::UnicodeWidthStr;
use veristate_validate::Subject;

use super::snippet::Block;
use super::{Format, closing, json, plain};
use crate::printable::printable;
use crate::report::{Answers, Difference, Relation, Sides};
use crate::{Remark, Status, Trace, Validation, words};

impl Validation {
    /// The report as JSON, or else as text with ANSI colours.
    pub fn render(&self, format: Format) -> String {
        if format == Format::Json {
            return json::line(self);
        }
        let block = |level, remark: &Remark, trace: Option<&Trace>| {
            let block = Block { trace, ..Block::new(level, remark) };
            block.render(&self.sources, format == Format::VerboseText)
        };
        let difference = |level, Difference { message, details, trace }: &Difference| {
            let details = details.iter().map(|it| format!("  = {}\n", printable(it)));
            block(level, &Remark::new(message), trace.as_ref()) + &details.collect::<String>()
        };
        let mut blocks = Vec::new();
        for Answers { id, trace, .. } in self.results.iter().filter(|it| it.trace.is_some()) {
            let remark = Remark::new(format!("the run that {} gives for `{id}`", self.judge));
            blocks.push(block(Level::NOTE, &remark, trace.as_ref()));
        }
        blocks.extend(self.table());
        blocks.extend(
            self.extra_run.iter().map(|it| difference(Level::NOTE.with_name("extra run"), it)),
        );
        blocks.extend(self.difference.iter().map(|it| difference(Level::ERROR, it)));
        let stopped = |it| block(Level::WARNING.with_name("stopped"), it, None);
        blocks.extend(self.stopped.iter().map(stopped));
        blocks.push(self.account() + &self.closing_line());
        blocks.join("\n")
    }

    fn table(&self) -> Option<String> {
        let word = |status| match status {
            Status::Holds => "holds",
            Status::Violated => "violated",
            Status::Unknown => "unknown",
        };
        let width = self.results.iter().map(|it| printable(&it.id).width()).max()?;
        let row = |id: &str, model: &str, text: &str, note: &str| {
            let padding = " ".repeat(width - printable(id).width());
            printable(format!("{id}{padding}  {model:9} {text:9} {note}").trim_end()) + "\n"
        };
        let rows = self.results.iter().map(|Answers { id, status, message, .. }| {
            row(id, word(status.model), word(status.text), message.as_deref().unwrap_or_default())
        });
        Some(row("", "model", self.against, "") + &rows.collect::<String>())
    }

    /// Who compared what.
    fn account(&self) -> String {
        let mut lines = vec![format!("judge: {}", self.judge)];
        lines.extend(self.compared.iter().map(|it| format!("compared: {it}")));
        if !self.not_stated.is_empty() {
            lines
                .push(format!("not stated in the text: {}", words::names(&self.not_stated, "and")));
        }
        lines.extend(self.not_understood.iter().map(|it| format!("left out of both sides: {it}")));
        lines.iter().map(|line| printable(line) + "\n").collect()
    }

    fn closing_line(&self) -> String {
        let against = self.against;
        let text = self.with.clone().unwrap_or_else(|| format!("its export to {against}"));
        let mut parts = vec![match self.result {
            Relation::Equivalent => format!("{text} is equivalent"),
            Relation::Includes => format!("{text} includes the model's runs"),
            Relation::Agrees => format!("{text} agrees"),
            Relation::Differs => format!("{text} differs"),
            Relation::Unknown => format!("no difference so far from {text}"),
        }];
        match self.states {
            _ if self.result == Relation::Differs => {}
            Sides { model: Some(model), text: Some(text) } if model == text => {
                parts.push(format!("{} on each side", words::count(model, "state")));
            }
            Sides { model: Some(model), text: Some(text) } => {
                let (model, text) = (words::count(model, "state"), words::count(text, "state"));
                parts.push(format!("{model} in the model, {text} in the text"));
            }
            _ => {}
        }
        let is_sound = |it: &Answers| it.id == Subject::REGIONS && it.status.text == Status::Holds;
        if self.results.iter().any(is_sound) {
            parts.push("no region has two active states".to_owned());
        }
        let style = closing::style(self.verdict);
        let text = printable(&format!("{}: {}", self.file, parts.join("; ")));
        format!("{style}{}{style:#}: {text}\n", self.verdict)
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&plain(&self.render(Format::Text)))
    }
}
