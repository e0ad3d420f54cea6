//! A text as a row of words, numbers and symbols, and a cursor on it.

use std::ops::Range;

use veristate_model::checked::Value;
use veristate_model::{Diagnostic, Span};

pub type Read<T> = Result<T, Box<Diagnostic>>;

/// How deep expressions and statements may nest.
const DEEPEST: usize = 4_000;

pub struct Lexicon {
    /// Those of several characters, the longer first.
    pub symbols: &'static [&'static str],
    /// How each kind of comment begins and ends.
    pub comments: &'static [(&'static str, &'static str)],
    /// What a name may have besides letters and digits.
    pub in_names: &'static str,
    pub keywords: &'static [&'static str],
    pub ignores_case: bool,
    pub hint: &'static str,
}

pub struct Tokens<'t> {
    text: &'t str,
    lexicon: &'static Lexicon,
    /// Where the text stands. If it has another length there, faults are laid to all of it.
    span: Span,
    tokens: Vec<Range<usize>>,
    pub at: usize,
    depth: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str, span: Span, lexicon: &'static Lexicon) -> Self {
        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let comment = lexicon.comments.iter().find(|(start, _)| rest.starts_with(start));
            let run = |has: &dyn Fn(char) -> bool| rest.find(|it| !has(it)).unwrap_or(rest.len());
            let length = if let Some((start, end)) = comment {
                let inside = rest[start.len()..].find(end);
                inside.map_or(rest.len(), |it| start.len() + it + end.len())
            } else if first.is_ascii_digit() {
                run(&|it| it.is_ascii_digit())
            } else if first.is_ascii_alphabetic() || first == '_' {
                run(&|it| it.is_ascii_alphanumeric() || lexicon.in_names.contains(it))
            } else {
                let symbol = lexicon.symbols.iter().find(|it| rest.starts_with(**it));
                symbol.map_or(first.len_utf8(), |it| it.len())
            };
            if comment.is_none() && !first.is_whitespace() {
                tokens.push(at..at + length);
            }
            at += length;
        }
        Self { text, lexicon, span, tokens, at: 0, depth: 0 }
    }

    /// Empty at the end.
    pub fn ahead(&self, distance: usize) -> &'t str {
        self.tokens.get(self.at + distance).map_or("", |it| &self.text[it.clone()])
    }

    pub fn is(&self, token: &str) -> bool {
        self.same(self.ahead(0), token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.is(token);
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Read<()> {
        let what =
            || if token.is_empty() { "nothing more".to_owned() } else { format!("`{token}`") };
        if self.eat(token) { Ok(()) } else { Err(self.expected(&what())) }
    }

    pub fn is_name(&self) -> bool {
        let word = self.ahead(0);
        word.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
            && !self.lexicon.keywords.iter().any(|keyword| self.same(word, keyword))
    }

    pub fn name(&mut self) -> Read<&'t str> {
        if !self.is_name() {
            return Err(self.expected("a name"));
        }
        let name = self.ahead(0);
        self.at += 1;
        Ok(name)
    }

    pub fn number(&mut self) -> Option<Value> {
        let number = self.ahead(0).parse().ok()?;
        self.at += 1;
        Some(number)
    }

    /// Notes that the reader goes one level deeper, until it [rises](Self::rise) to the depth given.
    pub fn descend(&mut self) -> Read<usize> {
        self.depth += 1;
        match self.depth > DEEPEST {
            true => Err(self.fault(format!("this nests more than {DEEPEST} deep"))),
            false => Ok(self.depth - 1),
        }
    }

    pub fn rise(&mut self, depth: usize) {
        self.depth = depth;
    }

    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let message = match self.ahead(0) {
            "" => format!("expected {what}, but the text ends"),
            found => format!("expected {what}, found `{found}`"),
        };
        self.fault_at(self.at, message)
    }

    /// At the token that was just taken.
    pub fn fault(&self, message: impl Into<String>) -> Box<Diagnostic> {
        self.fault_at(self.at.saturating_sub(1), message.into())
    }

    fn fault_at(&self, position: usize, message: String) -> Box<Diagnostic> {
        let token = self.tokens.get(position).or(self.tokens.last());
        let span = match token.filter(|_| self.span.range().len() == self.text.len()) {
            Some(token) => {
                let start = self.span.range().start;
                Span::new(self.span.file, start + token.start..start + token.end)
            }
            None => self.span,
        };
        Diagnostic::error(span, message).with_hint(self.lexicon.hint).into()
    }

    fn same(&self, found: &str, token: &str) -> bool {
        found == token || self.lexicon.ignores_case && found.eq_ignore_ascii_case(token)
    }
}
