//! The plain text of a label: its line breaks and entities resolved, its styling taken off.
//!
//! Labels hold code, so only what is surely markup goes: `a<b && c>d` and `x ** y` stay. One pass
//! does it all, so what an entity or an escape stands for is never read as markup again.

use super::line::{Line, is_letter};
use crate::drawing::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    /// PlantUML's.
    Creole,
    Mermaid,
}

impl Markup {
    pub fn text(self, line: &Line) -> Text {
        line.reading(self.plain(&line.text))
    }

    pub fn plain(self, text: &str) -> String {
        let marks: &[&str] = match self {
            Self::Creole => &["**", "__", "//", "\"\"", "~~"],
            Self::Mermaid => &["**", "__"],
        };
        let mut emphases: Vec<_> = marks.iter().map(|mark| Emphasis::new(mark)).collect();
        let mut plain = String::with_capacity(text.len());
        let mut at = 0;
        while let Some(next) = text[at..].chars().next() {
            let in_word = plain.ends_with(|c| is_letter(c) || c == ':');
            if emphases.iter_mut().any(|emphasis| emphasis.is_at(text, at, in_word)) {
                at += 2;
            } else if let Some((length, meaning)) = self.special(&text[at..]) {
                plain.push_str(&meaning);
                at += length;
            } else {
                plain.push(next);
                at += next.len_utf8();
            }
        }
        let lines: Vec<&str> = plain.trim().lines().map(str::trim).collect();
        lines.join("\n")
    }

    /// The length and the meaning of the escape, tag, entity or link that `rest` starts with.
    fn special(self, rest: &str) -> Option<(usize, String)> {
        let creole = self == Self::Creole;
        match rest.as_bytes() {
            [b'\\', b'n', ..] => Some((2, "\n".into())),
            [b'\\', b'l' | b'r', ..] if creole => Some((2, "\n".into())),
            [b'\\', b't', ..] if creole => Some((2, " ".into())),
            [b'\\', b'\\', ..] if creole => Some((2, "\\".into())),
            [b'~', escaped, ..] if creole && b"~*_/\"-#[]<".contains(escaped) => {
                Some((2, char::from(*escaped).into()))
            }
            [b'[', b'[', ..] if creole => link(rest),
            [b'<', b'<', ..] => Some((2, "<<".into())),
            [b'<', ..] => tag(rest),
            [b'&', ..] => entity(rest),
            [b'#', ..] if !creole => entity(rest),
            _ => None,
        }
    }
}

/// Finds the pairs of one two-character mark, such as `**`.
struct Emphasis {
    mark: &'static str,
    closes_at: Option<usize>,
    /// No closing mark is left, so there is no need to look again.
    exhausted: bool,
}

impl Emphasis {
    fn new(mark: &'static str) -> Self {
        Self { mark, closes_at: None, exhausted: false }
    }

    fn is_at(&mut self, text: &str, at: usize, in_word: bool) -> bool {
        let Some(inner) = text[at..].strip_prefix(self.mark) else { return false };
        match self.closes_at {
            Some(end) if end >= at => return end == at,
            _ if self.exhausted || in_word || inner.starts_with([' ', ')', ']', ',', ';']) => {
                return false;
            }
            _ => {}
        }
        let closes = |&end: &usize| {
            end > 0 && !inner[..end].ends_with(' ') && !inner[end + 2..].starts_with(is_letter)
        };
        let end = inner.match_indices(self.mark).map(|(end, _)| end).find(closes);
        self.closes_at = end.map(|end| at + 2 + end);
        self.exhausted = end.is_none();
        end.is_some()
    }
}

fn tag(rest: &str) -> Option<(usize, String)> {
    if let Some(found) = pattern!(r"^</?(?i-u:br)\s*/?>").find(rest) {
        return Some((found.end(), "\n".into()));
    }
    if let Some(found) = pattern!(r"^<U\+([0-9A-Fa-f]{4,6})>").captures(rest) {
        let character = char::from_u32(u32::from_str_radix(&found[1], 16).ok()?)?;
        return Some((found[0].len(), character.into()));
    }
    let styling = pattern!(
        r"(?x)^<(?:
            /? (?i-u:b|i|u|s|w|p|a|em|strong|del|strike|plain|code|tt|sub|sup|small|big|center|div|span|hr)
               (?: :[\#%L]+ | \s+[a-z]+=[^<>]* | \s*/ )?
          | /? (?i-u:color|back|size|font|img) (?:[:\s][^<>]*)?
          | [&$][%L][-%L]*(?:[{*,][^<>]*)?
          | :[%L]+:
        )>"
    );
    Some((styling.find(rest)?.end(), String::new()))
}

/// `&amp;` and `&#38;`, or Mermaid's `#amp;` and `#38;`.
fn entity(rest: &str) -> Option<(usize, String)> {
    let found = pattern!(r"^(?:&#|[&#])([0-9A-Za-z]+);").captures(rest)?;
    let is_number = rest.starts_with("&#") || found[1].starts_with(|c: char| c.is_ascii_digit());
    let html = format!("&{}{};", if is_number { "#" } else { "" }, &found[1]);
    let meaning = html_escape::decode_html_entities(&html).replace('\u{a0}', " ");
    (meaning != html).then(|| (found[0].len(), meaning))
}

/// `[[address{tip} words]]` shows its words, or else its address.
fn link(rest: &str) -> Option<(usize, String)> {
    let link = pattern!(r"^\[\[([^\s\[\]{]*)\s*(?:\{[^\[\]{}]*\})?([^\[\]]*)\]\]");
    let found = link.captures(rest)?;
    let words = found[2].trim();
    Some((found[0].len(), if words.is_empty() { &found[1] } else { words }.into()))
}
