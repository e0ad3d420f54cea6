//! Splits text into tokens. There are no keyword tokens, since every keyword can also be a name.

use std::ops::Range;

use logos::{FilterResult, Lexer, Logos};
use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub bytes: Range<usize>,
}

/// Why some text is no token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Fault {
    #[default]
    StrayCharacter,
    OpenComment,
    OpenName,
    OpenText,
}

// Runs of arbitrary characters are scanned by callbacks: the generated code would recurse on each.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(error = Fault, skip r"[ \t\x0C]+")]
pub(super) enum Kind {
    #[regex(r"[A-Za-z_]|[^\x00-\x7F]", word)]
    Word,
    #[token("`", quoted_name)]
    Quoted,
    #[token("\"", text)]
    Text,
    /// Digits, and any letters that touch them.
    #[regex("[0-9][0-9A-Za-z_]*")]
    Number,
    #[regex(r"[\r\n]")]
    Newline,
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    #[token("(")]
    OpenParenthesis,
    #[token(")")]
    CloseParenthesis,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token(".")]
    Dot,
    #[token("..")]
    Dots,
    #[token("->")]
    Arrow,
    #[token("-->")]
    LongArrow,
    #[token("=")]
    Assign,
    #[token("+=")]
    AddAssign,
    #[token("-=")]
    SubtractAssign,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("==")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterOrEqual,
    #[token("!")]
    Not,
    #[token("&&")]
    And,
    #[token("||")]
    Or,
    #[token("?")]
    Question,
    Invalid(Fault),
    End,
}

/// The tokens of `text`. The last is `End`, and no `Newline` follows another.
pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for (kind, bytes) in Kind::lexer(text).spanned() {
        let kind = kind.unwrap_or_else(Kind::Invalid);
        let blank_line =
            kind == Kind::Newline && tokens.last().is_none_or(|last| last.kind == kind);
        if kind != Kind::Comment && !blank_line {
            tokens.push(Token { kind, bytes });
        }
    }
    tokens.push(Token { kind: Kind::End, bytes: text.len()..text.len() });
    tokens
}

fn word(lexer: &mut Lexer<Kind>) -> FilterResult<(), Fault> {
    let first = lexer.slice();
    if first.starts_with(|c: char| c.is_whitespace() || c == '\u{feff}') {
        return FilterResult::Skip;
    }
    if !first.starts_with(|c| c == '_' || is_xid_start(c)) {
        return FilterResult::Error(Fault::StrayCharacter);
    }
    let rest = lexer.remainder();
    lexer.bump(rest.find(|c| !is_xid_continue(c)).unwrap_or(rest.len()));
    FilterResult::Emit(())
}

fn quoted_name(lexer: &mut Lexer<Kind>) -> Result<(), Fault> {
    close(lexer, |c| c == '`').ok_or(Fault::OpenName)
}

fn text(lexer: &mut Lexer<Kind>) -> Result<(), Fault> {
    let mut escaped = false;
    let closes = |c| {
        let closes = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    };
    close(lexer, closes).ok_or(Fault::OpenText)
}

fn line_comment(lexer: &mut Lexer<Kind>) {
    close(lexer, |_| false);
}

/// Moves past the first ASCII character that `closes`, or else to the end of the line.
fn close(lexer: &mut Lexer<Kind>, mut closes: impl FnMut(char) -> bool) -> Option<()> {
    let rest = lexer.remainder();
    let end = rest.find(|c| matches!(c, '\r' | '\n') || closes(c)).unwrap_or(rest.len());
    let closed = rest[end..].starts_with(|c| !matches!(c, '\r' | '\n'));
    lexer.bump(end + usize::from(closed));
    closed.then_some(())
}

fn block_comment(lexer: &mut Lexer<Kind>) -> Result<(), Fault> {
    let rest = lexer.remainder();
    let end = rest.find("*/");
    lexer.bump(end.map_or(rest.len(), |end| end + 2));
    end.map(drop).ok_or(Fault::OpenComment)
}
