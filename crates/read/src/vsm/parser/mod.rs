//! The cursor over the tokens, and what all parts of the grammar share: keywords, lists, blocks
//! and limits.
//!
//! Inside `( )` and `[ ]` the cursor never rests on a line break.

mod errors;

use std::collections::HashSet;
use std::ops::Range;

use veristate_model::syntax::{MAX_EXPRESSION_DEPTH, Name, Path};
use veristate_model::{Diagnostic, Span};

pub(super) use self::errors::error;
use super::Parsed;
use super::lexer::{Kind, Token, tokens};

/// Which words are names where they could also be a keyword in another case, such as `Initial`.
#[derive(Clone, Copy)]
pub(super) enum Names<'a> {
    Declared(&'a HashSet<String>),
    /// In a fragment, whose declarations are elsewhere.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Logic {
    Plain,
    Linear,
    Branching,
}

pub(super) struct Parser<'a> {
    text: &'a str,
    base: Span,
    tokens: Vec<Token>,
    position: usize,
    /// Where the last token that was taken ends.
    taken_to: usize,
    open_brackets: usize,
    /// How many expressions, statements and types are open.
    depth: usize,
    /// The greatest depth in the tree that is being built.
    peak: usize,
    pub names: Names<'a>,
    pub logic: Logic,
    pub state_depth: usize,
    /// The last quantifier that was read.
    pub quantifier: Option<Span>,
    /// The operators so far that double their operands, each with how deep such ones nest in it.
    pub doubled: Vec<(Span, usize)>,
    /// The names declared so far that have a capital letter.
    pub declared: HashSet<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, base: Span, names: Names<'a>) -> Self {
        Self {
            text,
            base,
            tokens: tokens(text),
            position: 0,
            taken_to: 0,
            open_brackets: 0,
            depth: 0,
            peak: 0,
            names,
            logic: Logic::Plain,
            state_depth: 0,
            quantifier: None,
            doubled: Vec::new(),
            declared: HashSet::new(),
            diagnostics: Vec::new(),
        }
    }

    /// A parser for some bytes of the current token.
    pub fn within_token(&self, bytes: Range<usize>) -> Self {
        let start = self.token(0).bytes.start;
        let bytes = start + bytes.start..start + bytes.end;
        let inner = Self::new(&self.text[bytes.clone()], self.span_of(bytes), self.names);
        Self { depth: self.depth, ..inner }
    }

    /// Reads the whole text with `part`.
    pub fn whole<T>(mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let result = part(&mut self);
        if !self.diagnostics.is_empty() {
            return Err(Box::new(self.diagnostics.swap_remove(0)));
        }
        let value = result?;
        self.eat(Kind::Newline);
        self.expect(Kind::End, "nothing more")?;
        Ok(value)
    }

    fn token(&self, ahead: usize) -> &Token {
        let counts = |token: &&Token| self.open_brackets == 0 || token.kind != Kind::Newline;
        let token = self.tokens[self.position..].iter().filter(counts).nth(ahead);
        token.unwrap_or(&self.tokens[self.tokens.len() - 1])
    }

    pub fn kind(&self, ahead: usize) -> Kind {
        self.token(ahead).kind
    }

    pub fn text(&self, ahead: usize) -> &'a str {
        &self.text[self.token(ahead).bytes.clone()]
    }

    fn span_of(&self, bytes: Range<usize>) -> Span {
        let place = |at: usize| (self.base.start as usize + at).min(self.base.end as usize);
        Span::new(self.base.file, place(bytes.start)..place(bytes.end))
    }

    pub fn span(&self) -> Span {
        self.span_of(self.token(0).bytes.clone())
    }

    /// From `start` to the end of the last token that was taken.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.span_of(0..self.taken_to).end.max(start.start), ..start }
    }

    /// What `part` reads, with its text.
    pub fn spelled<T>(
        &mut self,
        part: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(T, &'a str)> {
        let start = self.token(0).bytes.start;
        let value = part(self)?;
        Ok((value, &self.text[start..self.taken_to.max(start)]))
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        match self.kind(0) {
            Kind::End => return span,
            Kind::Newline => {}
            _ => self.taken_to = self.token(0).bytes.end,
        }
        self.position += 1;
        if self.open_brackets > 0 && self.tokens[self.position].kind == Kind::Newline {
            self.position += 1;
        }
        span
    }

    /// Takes a token after which the line goes on.
    pub fn advance_over_line(&mut self) {
        self.advance();
        self.eat(Kind::Newline);
    }

    pub fn at(&self, kind: Kind) -> bool {
        self.kind(0) == kind
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.kind(0), Kind::Newline | Kind::CloseBrace | Kind::End)
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        self.at(kind).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, kind: Kind, what: &str) -> Parsed<Span> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// Expects a token after which the line goes on.
    pub fn expect_over_line(&mut self, kind: Kind, what: &str) -> Parsed<()> {
        self.expect(kind, what)?;
        self.eat(Kind::Newline);
        Ok(())
    }

    pub fn is_name(&self, ahead: usize) -> bool {
        matches!(self.kind(ahead), Kind::Word | Kind::Quoted)
    }

    /// For a place where no name could stand: any case will do.
    pub fn is_keyword(&self, ahead: usize, keyword: &str) -> bool {
        self.kind(ahead) == Kind::Word && self.text(ahead).eq_ignore_ascii_case(keyword)
    }

    /// For a place where a name could stand too: another case will do unless it is a name.
    pub fn is_reserved(&self, ahead: usize, keyword: &str) -> bool {
        let text = self.text(ahead);
        let is_name = || match self.names {
            Names::Declared(names) => names.contains(text),
            Names::Unknown => matches!(keyword, "any" | "none" | "self" | "initial"),
        };
        self.is_keyword(ahead, keyword) && (text == keyword || !is_name())
    }

    /// The current word in lower case, or nothing.
    pub fn keyword(&self) -> String {
        if self.at(Kind::Word) { self.text(0).to_ascii_lowercase() } else { String::new() }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.is_keyword(0, keyword).then(|| self.advance()).is_some()
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected(&format!("`{keyword}`"))) }
    }

    /// What `part` reads after `keyword`, if that comes next.
    pub fn clause<T>(
        &mut self,
        keyword: &str,
        part: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat_keyword(keyword).then(|| part(self)).transpose()
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        let text = match self.kind(0) {
            Kind::Word => self.text(0),
            Kind::Quoted if self.text(0).len() > 2 => self.text(0).trim_matches('`'),
            _ => return Err(self.expected(what)),
        };
        Ok(Name::new(text, self.advance()))
    }

    /// A name in the place that declares it.
    pub fn new_name(&mut self, what: &str) -> Parsed<Name> {
        let name = self.name(&format!("a name for the {what}"))?;
        if name.text.contains(|c: char| c.is_ascii_uppercase()) {
            self.declared.insert(name.text.clone());
        }
        Ok(name)
    }

    pub fn path(&mut self, what: &str) -> Parsed<Path> {
        let mut names = vec![self.name(what)?];
        while self.eat(Kind::Dot) {
            names.push(self.name(what)?);
        }
        Ok(Path(names))
    }

    /// One or more, between commas.
    pub fn list<T>(&mut self, mut each: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut list = vec![each(self)?];
        while self.at(Kind::Comma) {
            self.advance_over_line();
            if matches!(self.kind(0), Kind::CloseParenthesis | Kind::CloseBracket) {
                break;
            }
            list.push(each(self)?);
        }
        Ok(list)
    }

    /// What `inside` reads between the `(` or `[` at the cursor and its match.
    pub fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (close, what) = match self.kind(0) {
            Kind::OpenBracket => (Kind::CloseBracket, "`]`"),
            _ => (Kind::CloseParenthesis, "`)`"),
        };
        self.open_brackets += 1;
        let open = self.advance();
        let value = inside(self)?;
        if !self.at(close) {
            let mut error = self.expected(what).with_related(open, "opened here");
            error.hint.get_or_insert_with(|| "close the bracket, or add an operator".to_owned());
            return Err(Box::new(error));
        }
        self.open_brackets -= 1;
        self.advance();
        Ok(value)
    }

    /// `(a, b)`, `()` or nothing.
    pub fn arguments<T>(&mut self, each: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.at(Kind::OpenParenthesis) {
            return Ok(Vec::new());
        }
        self.bracketed(|p| if p.at(Kind::CloseParenthesis) { Ok(Vec::new()) } else { p.list(each) })
    }

    pub fn at_block(&self) -> bool {
        self.kind(usize::from(self.at(Kind::Newline))) == Kind::OpenBrace
    }

    /// `{ … }`, with `line` called for each line in it.
    pub fn block(&mut self, line: &mut dyn FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let open = self.open_block()?;
        self.lines(line);
        self.close_block(open)
    }

    pub fn open_block(&mut self) -> Parsed<Span> {
        if self.at_block() {
            self.eat(Kind::Newline);
        }
        self.expect(Kind::OpenBrace, "`{`")
    }

    pub fn close_block(&mut self, open: Span) -> Parsed<()> {
        if self.eat(Kind::CloseBrace) {
            return Ok(());
        }
        Err(error(open, "this `{` is never closed", "add the `}` that ends the block"))
    }

    /// Reads a part of the tree one level further down.
    pub fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer_peak = std::mem::replace(&mut self.peak, self.depth);
        self.depth += 1;
        self.deepen()?;
        let value = part(self)?;
        self.depth -= 1;
        self.peak = self.peak.max(outer_peak);
        Ok(value)
    }

    /// Notes that what has been read in this [`nested`](Self::nested) part becomes an operand.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.peak += 1;
        if self.peak <= MAX_EXPRESSION_DEPTH {
            return Ok(());
        }
        let message = format!("this is nested more than {MAX_EXPRESSION_DEPTH} deep");
        Err(error(self.span(), message, "split it up with `let` or a function"))
    }
}
