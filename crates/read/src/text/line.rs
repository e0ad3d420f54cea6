//! Lines of a diagram and parts of them, each with its place in the outer file.

use std::ops::Range;

use regex::{Captures, Regex};
use veristate_model::{Diagnostic, FileId, Span};

use crate::drawing::{Text, not_understood};

/// A line, or a part of one, with no space at either end.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub span: Span,
    /// The text is the file's own, byte for byte, so a part of it has a span of its own.
    verbatim: bool,
}

/// The lines in a range of a file's text, blank ones too, whatever ends them.
pub fn split(file: FileId, text: &str, range: Range<usize>) -> Vec<Line> {
    let lines = text[range].lines().flat_map(|line| line.split('\r'));
    lines.map(|line| Line::new(file, text, line)).collect()
}

impl Line {
    /// `piece` is a slice of `source`, the text of `file`.
    fn new(file: FileId, source: &str, piece: &str) -> Self {
        let piece = piece.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
        let span = Span::new(file, range_in(source, piece));
        let is_unusual = |c: char| !c.is_ascii() && (c.is_whitespace() || is_invisible(c));
        if !piece.contains(is_unusual) {
            return Self { text: piece.to_owned(), span, verbatim: true };
        }
        Self::made(&piece.replace(is_invisible, "").replace(is_unusual, " "), span)
    }

    /// Text that stands for what is at `span`, such as a macro's expansion.
    pub fn made(text: &str, span: Span) -> Self {
        Self { text: text.trim().to_owned(), span, verbatim: false }
    }

    /// `piece` is a slice of this line's text.
    pub fn part(&self, piece: &str) -> Self {
        let piece = piece.trim();
        if !self.verbatim {
            return Self::made(piece, self.span);
        }
        let (base, range) = (self.span.start as usize, range_in(&self.text, piece));
        let span = Span::new(self.span.file, base + range.start..base + range.end);
        Self { text: piece.to_owned(), span, verbatim: true }
    }

    /// What a named group matched in this line's text, unless that is blank.
    pub fn group(&self, captures: &Captures, name: &str) -> Option<Self> {
        self.part(captures.name(name)?.as_str()).unless_empty()
    }

    pub fn unless_empty(self) -> Option<Self> {
        (!self.text.is_empty()).then_some(self)
    }

    pub fn unquoted(&self) -> Self {
        self.part(self.text.trim_matches(['"', '“', '”']))
    }

    /// Several lines as one text, which spans those that lie in the first one's file.
    pub fn join(lines: &[Line], separator: &str) -> Option<Self> {
        let first = lines.first()?.span;
        let own = lines.iter().filter(|line| line.span.file == first.file);
        let span = own.fold(first, |span, line| span.to(line.span));
        let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
        Some(Self::made(&texts.join(separator), span))
    }

    /// The drawing's text for this line, given what it reads as.
    pub fn reading(&self, text: String) -> Text {
        // Equal lengths promise equal offsets, which only the file's own text can keep.
        let is_own = self.verbatim && text == self.text;
        let misleads = !is_own && text.len() == self.span.range().len();
        Text::new(
            text,
            if misleads { Span { end: self.span.start, ..self.span } } else { self.span },
        )
    }

    /// What follows `veristate:` in the text of a comment.
    pub fn directive(&self) -> Option<Text> {
        let start = pattern!(r"^(?i-u:veristate)\s*:").find(&self.text)?;
        let rest = self.part(&self.text[start.end()..]);
        Some(rest.reading(rest.text.clone()))
    }

    /// The warning for a line that is no statement of `what`.
    pub fn not_understood(&self, what: &str) -> Diagnostic {
        not_understood(self.span, format!("this is not understood as a line of {what}"))
            .with_hint("it is left out of the model; correct it, or make it a comment")
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{feff}')
}

fn range_in(whole: &str, piece: &str) -> Range<usize> {
    let start = piece.as_ptr().addr() - whole.as_ptr().addr();
    debug_assert!(start + piece.len() <= whole.len());
    start..start + piece.len()
}

pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Splits off the letters, digits and underscores that `text` starts with.
pub fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_letter(c)).unwrap_or(text.len()))
}

/// The first word in lower case, and what follows it.
pub fn keyword(text: &str) -> (String, &str) {
    let (word, rest) = split_word(text);
    (word.to_ascii_lowercase(), rest)
}

/// The lines before the first that `is_end`, which is consumed too. If there is none, all are.
pub fn take_until<'a>(
    lines: &mut &'a [Line],
    mut is_end: impl FnMut(&str) -> bool,
) -> Option<&'a [Line]> {
    let all = std::mem::take(lines);
    let end = all.iter().position(|line| is_end(&line.text))?;
    *lines = &all[end + 1..];
    Some(&all[..end])
}

/// The warning for a note, a comment or the like that runs to the end of the diagram.
pub fn never_closed(opening: &Line, closer: &str) -> Diagnostic {
    not_understood(opening.span, "this is never closed, so all that follows it is left out")
        .with_hint(format!("close it with `{closer}`"))
}

/// In a pattern, `%L` inside brackets is the letters of any script, the digits and the underscore,
/// and `%Q` is a text in straight or curly quotes.
pub fn compile(source: &str) -> Regex {
    // Wider than Unicode's letters, so as to take marks too, and far quicker to compile.
    let letters = r"0-9A-Za-z_\x{A1}-\x{201B}\x{201E}-\x{10FFFF}";
    let source = source.replace("%L", letters).replace("%Q", r#"["“”][^"“”]*["“”]"#);
    Regex::new(&source).expect("our patterns are well-formed")
}
