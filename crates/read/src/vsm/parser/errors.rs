//! What the parser says of a fault, and where it goes on after one.

use veristate_model::{Diagnostic, Span, did_you_mean};

use super::{Logic, Parser};
use crate::vsm::Parsed;
use crate::vsm::lexer::{Fault, Kind};

/// After this many errors the text is most likely not a model, and the rest is not read.
const MAX_ERRORS: usize = 100;

/// One line for each keyword that can start one.
const EXAMPLES: &[&str] = &[
    "const N = 3",
    "type Id = 0..N-1",
    "enum Mode { Slow, Fast }",
    "signal push, put(item: 0..3)",
    "operation ask(i: 0..3): bool",
    "var n: 0..3 = 0",
    "function next(i: 0..2): 0..2 = (i + 1) % 3",
    "machine Door(lock: Lock) { … }",
    "object door = Door(lock)",
    "environment { send push to door }",
    "check safe: always (door in Open implies door.n > 0)",
    "option regions = ordered",
    "import \"door.puml\" as Door",
    "queue 2",
    "state Open { … }",
    "idle state Closed",
    "region Left { … }",
    "final Done",
    "choice Decide",
    "junction Merge",
    "fork Split",
    "join Meet",
    "terminate Dead",
    "history H",
    "deep history H",
    "entrypoint In",
    "exitpoint Out",
    "entry / n = 0",
    "exit / n = 0",
    "do / accept push; n += 1",
    "defer push, put",
    "invariant n > 0",
    "on push [n < 3] / n += 1",
    "initial -> Closed : / n = 0",
    "local Open -> Ajar : push",
    "let m = n + 1",
    "if n > 0 { n -= 1 } else { n = 3 }",
    "choose { n = 0 } or { n = 1 }",
    "for i in 0..2 { … }",
    "send put(1) to door",
    "fair send push to door",
    "broadcast put(1)",
    "call ask(1) on door",
    "return n > 0",
    "assert n > 0",
    "log \"n is {n}\"",
    "accept put(item)",
    "wait 2..5",
];

impl Parser<'_> {
    /// Calls `line` for each line up to a `}` or the end. After an error, goes on at the next line.
    pub fn lines(&mut self, line: &mut dyn FnMut(&mut Self) -> Parsed<()>) {
        loop {
            self.eat(Kind::Newline);
            if self.at_line_end() {
                return;
            }
            let (start, depth) = (self.position, self.depth);
            if let Err(error) = line(self).and_then(|()| self.line_end()) {
                (self.depth, self.peak, self.logic) = (depth, depth, Logic::Plain);
                self.recover(start, *error);
            }
        }
    }

    fn line_end(&self) -> Parsed<()> {
        if self.at_line_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Skips what is left of the item that began at `start`, with the blocks that it opens.
    fn recover(&mut self, start: usize, mut error: Diagnostic) {
        error.hint.get_or_insert_with(|| format!("an example: `{}`", self.example(start)));
        // Once the text has run out, every block that is still open would say so.
        let ran_out = self.taken_to == self.text.len() || self.at(Kind::End);
        if !(ran_out
            && self.diagnostics.last().is_some_and(|last| last.span.start > error.span.start))
        {
            self.report(error);
        }
        let failed_at = std::mem::replace(&mut self.position, start);
        let (mut braces, mut brackets) = (0_usize, 0_usize);
        let gave_up = self.diagnostics.len() > MAX_ERRORS;
        self.open_brackets = 0;
        loop {
            let past = self.position >= failed_at && braces == 0 && !gave_up;
            match self.kind(0) {
                Kind::End => return,
                Kind::CloseBrace if past => return,
                Kind::Newline if past && !self.line_goes_on(brackets) => return,
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace => braces = braces.saturating_sub(1),
                Kind::OpenParenthesis | Kind::OpenBracket => brackets += 1,
                Kind::CloseParenthesis | Kind::CloseBracket => {
                    brackets = brackets.saturating_sub(1)
                }
                _ => {}
            }
            self.advance();
        }
    }

    /// A sound line of the kind that begins at the token `start`.
    fn example(&self, start: usize) -> &'static str {
        let first = &self.text[self.tokens[start].bytes.clone()];
        let starts_alike = |example: &&str| {
            example.split(' ').next().is_some_and(|word| word.eq_ignore_ascii_case(first))
        };
        let other = match self.tokens.get(start + 1).map(|second| second.kind) {
            Some(Kind::Arrow | Kind::Comma | Kind::Dot) => "Closed -> Open : push [n < 3] / n += 1",
            _ => "n = (n + 1) % 3",
        };
        EXAMPLES.iter().copied().find(starts_alike).unwrap_or(other)
    }

    /// At a line break in a faulty item: whether the next line seems to be more of it.
    fn line_goes_on(&self, open_brackets: usize) -> bool {
        let next_line = self.tokens[self.position + 1..].iter().map(|token| token.kind);
        let mut balance = 0_isize;
        let closes = next_line.take_while(|&kind| kind != Kind::Newline).any(|kind| {
            balance += isize::from(matches!(kind, Kind::OpenParenthesis | Kind::OpenBracket));
            balance -= isize::from(matches!(kind, Kind::CloseParenthesis | Kind::CloseBracket));
            balance < 0
        });
        let before = self.tokens[self.position - 1].kind;
        (open_brackets > 0 && closes) || before == Kind::Comma || self.at_block()
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        match self.diagnostics.len() {
            ..MAX_ERRORS => self.diagnostics.push(diagnostic),
            MAX_ERRORS => {
                let message = format!("reading stopped after {MAX_ERRORS} errors");
                self.diagnostics.push(Diagnostic::error(diagnostic.span, message));
            }
            _ => {}
        }
    }

    /// The error for a token that does not fit.
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let (text, mut span) = (self.text(0), self.span());
        let found = match self.kind(0) {
            Kind::Invalid(fault) => return invalid(fault, text, span),
            kind @ (Kind::Newline | Kind::End) => {
                span = self.span_of(self.taken_to..self.taken_to);
                if kind == Kind::End { "the end of the text" } else { "the end of the line" }.into()
            }
            _ => format!("`{}`", text.trim_matches('`')),
        };
        let hint = match self.kind(0) {
            Kind::Assign => Some("`==` compares, and `=` assigns"),
            Kind::Semicolon => Some("`;` separates statements; an item ends with its line"),
            Kind::LongArrow => Some("a transition is written `A -> B`"),
            Kind::Word if what == "the end of the line" => {
                Some("write one item on each line, and a name with spaces between backticks")
            }
            _ => None,
        };
        let error = Diagnostic::error(span, format!("expected {what}, found {found}"));
        Box::new(Diagnostic { hint: hint.map(String::from), ..error })
    }

    /// The error for a line that starts with none of `keywords`.
    pub fn expected_one_of(&self, what: &str, keywords: &[&str]) -> Box<Diagnostic> {
        let mut error = self.expected(what);
        if self.at(Kind::Word) {
            error.hint = did_you_mean(self.text(0), keywords.iter().copied());
        }
        error.hint.get_or_insert_with(|| format!("start with one of: {}", keywords.join(", ")));
        error
    }
}

pub fn error(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, message).with_hint(hint))
}

fn invalid(fault: Fault, text: &str, span: Span) -> Box<Diagnostic> {
    match fault {
        Fault::StrayCharacter => {
            let hint = match text {
                "#" | "'" => "a comment starts with `//`",
                "&" | "|" => "write `and` or `or`",
                _ => {
                    "a name with other characters than letters, digits and `_` goes between backticks"
                }
            };
            error(span, format!("`{}` has no meaning here", text.escape_debug()), hint)
        }
        Fault::OpenComment => {
            let start = Span { end: span.end.min(span.start + 2), ..span };
            error(start, "this comment is never closed", "end it with `*/`")
        }
        Fault::OpenName => error(span, "this name is not closed", "end it with a backtick"),
        Fault::OpenText => error(span, "this text is not closed", "end it with `\"`"),
    }
}
