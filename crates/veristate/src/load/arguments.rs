//! Options that are written in the model language. Each gets a source of its own, so that an error
//! in it is shown as one in a file is.

use veristate_model::syntax::{Check, Delivery, Name};
use veristate_model::{Diagnostic, Settings, Sources, Span};
use veristate_read::vsm::{self, Parsed};

use crate::report::COMMAND_LINE;
use crate::{Options, Script};

pub(super) fn parse(
    options: &Options,
    script: &Script,
    sources: &mut Sources,
) -> (Settings, Vec<Diagnostic>) {
    let mut parser = Parser { sources, faults: Vec::new() };
    let mut numbers = 1..;
    let settings = Settings {
        scenarios: Vec::new(),
        defines: parser.each("-D", &options.defines, |text, span| {
            let (name, value) = assignment(text, span)?;
            Ok((name, vsm::expression(&value.text, value.span)?))
        }),
        options: parser.each("--option", &options.variations, assignment),
        requirements: parser.each("--check", &options.requirements, |text, span| {
            let name = Name::new(requirement_name(numbers.next().unwrap_or_default()), span);
            Ok(Check { name, family: None, requirement: vsm::requirement(text, span)? })
        }),
        watches: parser.each("--watch", &script.watch, vsm::expression),
        deliveries: parser.each("--send", &script.send, delivery),
        strict: options.strict,
    };
    (settings, parser.faults)
}

pub(crate) fn requirement_name(number: usize) -> String {
    format!("cli-{number}")
}

struct Parser<'a> {
    sources: &'a mut Sources,
    faults: Vec<Diagnostic>,
}

impl Parser<'_> {
    fn each<T>(
        &mut self,
        flag: &str,
        texts: &[String],
        mut parse: impl FnMut(&str, Span) -> Parsed<T>,
    ) -> Vec<T> {
        let mut parsed = Vec::new();
        for text in texts {
            let line = format!("{flag} {text}");
            let bytes = flag.len() + 1..line.len();
            match parse(text, Span::new(self.sources.add(COMMAND_LINE, line), bytes)) {
                Ok(value) => parsed.push(value),
                Err(fault) => self.faults.push(*fault),
            }
        }
        parsed
    }
}

/// A trigger in prose needs no backticks here, since the shell's quotes have already made it one word.
fn delivery(text: &str, span: Span) -> Parsed<Delivery> {
    vsm::delivery(text, span)
        .or_else(|fault| vsm::delivery(&format!("`{text}`"), span).or(Err(fault)))
}

fn assignment(text: &str, span: Span) -> Parsed<(Name, Name)> {
    let Some((name, value)) = text.split_once('=') else {
        let fault = Diagnostic::error(span, format!("`{text}` is given no value"));
        return Err(Box::new(fault.with_hint("write `NAME=VALUE`")));
    };
    let whole = span.range();
    Ok((
        Name::new(name.trim(), Span::new(span.file, whole.start..whole.start + name.len())),
        Name::new(value.trim(), Span::new(span.file, whole.end - value.len()..whole.end)),
    ))
}
