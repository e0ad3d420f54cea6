//! Cutting text that may be code or prose, without looking inside brackets and quotes.

use std::ops::Range;

use regex::Regex;
use veristate_model::Span;

use crate::drawing::Text;

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The characters outside all brackets and quotes, with the outermost brackets themselves.
pub(super) fn top_level(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    let mut quote = None;
    text.char_indices().filter(move |&(_, character)| {
        if quote.is_some() {
            quote = quote.filter(|&open| open != character);
            return false;
        }
        match character {
            '"' | '`' => {
                quote = Some(character);
                false
            }
            '(' | '[' | '{' => {
                depth += 1;
                depth == 1
            }
            ')' | ']' | '}' => {
                depth = depth.saturating_sub(1);
                depth == 0
            }
            _ => depth == 0,
        }
    })
}

/// Where the outermost pairs of `open` and `close` are, both included.
pub(super) fn groups(text: &str, open: char, close: char) -> Vec<Range<usize>> {
    let mut start = None;
    let mut found = Vec::new();
    for (at, character) in top_level(text) {
        if character == open {
            start = Some(at);
        } else if let Some(start) = start.take().filter(|_| character == close) {
            found.push(start..at + 1);
        }
    }
    found
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_character(character)).filter(|word| !word.is_empty())
}

impl Text {
    /// These bytes without the white space around them, at their own place if that is known.
    pub(super) fn part(&self, bytes: Range<usize>) -> Text {
        let text = self.text[bytes.clone()].trim_start();
        let start = bytes.end - text.len();
        let text = text.trim_end();
        let start = self.span.start as usize + start;
        let is_verbatim = self.span.range().len() == self.text.len();
        let span = if is_verbatim {
            Span::new(self.span.file, start..start + text.len())
        } else {
            self.span
        };
        Text::new(text, span)
    }

    pub(super) fn after(&self, start: usize) -> Text {
        self.part(start..self.text.len())
    }

    /// What is inside, if one pair of these brackets encloses it all.
    pub(super) fn inside(&self, open: char, close: char) -> Option<Text> {
        let all = 0..self.text.len();
        (groups(&self.text, open, close).first() == Some(&all)).then(|| self.part(1..all.end - 1))
    }

    /// The parts between the matches of `separator` that lie outside brackets and quotes.
    pub(super) fn split(&self, separator: &Regex) -> Vec<Text> {
        let mut outside = top_level(&self.text).map(|(at, _)| at).peekable();
        let (mut parts, mut start) = (Vec::new(), 0);
        for found in separator.find_iter(&self.text) {
            while outside.next_if(|&at| at < found.start()).is_some() {}
            if outside.peek() == Some(&found.start()) {
                parts.push(self.part(start..found.start()));
                start = found.end();
            }
        }
        parts.push(self.after(start));
        parts
    }
}
