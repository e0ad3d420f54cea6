//! Text, measured in the built-in font and broken into lines.

use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size as FontSize};
use skrifa::metrics::GlyphMetrics;
use skrifa::{FontRef, MetadataProvider};
use unicode_width::UnicodeWidthChar;

use crate::geometry::{Point, Rect};

/// Lines of text, and the rectangle that they fill.
#[derive(Clone, Debug)]
pub struct Text {
    pub lines: Vec<Line>,
    pub style: Style,
    pub align: Align,
    pub rect: Rect,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub words: String,
    pub width: i32,
}

/// Each is a class of `picture.css`, which gives the same sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Title,
    Plain,
    Aside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

impl Text {
    /// Keeps the line breaks of `words`, and adds more where a line would be wider than `limit`.
    pub(crate) fn new(words: &str, style: Style, limit: i32) -> Self {
        let paragraphs = words.trim().lines().map(legible);
        let lines: Vec<Line> = paragraphs.flat_map(|it| by_clauses(&it, style, limit)).collect();
        let width = lines.iter().map(|line| line.width).max().unwrap_or(0);
        let height = lines.len() as i32 * style.line_height();
        Self { lines, style, align: Align::Left, rect: Rect { x: 0, y: 0, width, height } }
    }

    pub(crate) fn one_line(words: &str, style: Style) -> Self {
        Self::new(&legible(words), style, i32::MAX)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// With the top of the edge or middle that `align` names at `anchor`.
    pub(crate) fn placed(self, anchor: Point, align: Align) -> Self {
        let corner = Point::new(anchor.x - align.of(self.rect.width), anchor.y);
        Self { rect: self.rect.size().at(corner), align, ..self }
    }

    pub(crate) fn shifted(self, shift: Point) -> Self {
        Self { rect: self.rect + shift, ..self }
    }
}

impl Align {
    /// How much of `width` lies to the left of the anchor.
    pub(crate) fn of(self, width: i32) -> i32 {
        match self {
            Align::Left => 0,
            Align::Centre => width / 2,
            Align::Right => width,
        }
    }
}

impl Style {
    pub(crate) fn size(self) -> i32 {
        match self {
            Style::Title => 13,
            Style::Plain => 12,
            Style::Aside => 11,
        }
    }

    pub(crate) fn line_height(self) -> i32 {
        self.size() + 3
    }

    fn advance(self, character: char) -> f32 {
        let font = &FONTS[usize::from(self == Style::Title)];
        let known = font.characters.map(character).and_then(|it| font.metrics.advance_width(it));
        let guessed = || character.width().unwrap_or(0) as f32 / 2.0;
        known.map_or_else(guessed, |width| width / EM) * self.size() as f32
    }

    fn measure(self, words: &str) -> f32 {
        words.chars().map(|character| self.advance(character)).sum()
    }
}

/// The files of the regular and the bold font.
pub(crate) fn font_files() -> [&'static [u8]; 2] {
    [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()]
}

pub(crate) fn is_built_in(character: char) -> bool {
    FONTS.iter().all(|font| font.characters.map(character).is_some())
}

const EM: f32 = 1000.0;

struct Font {
    characters: Charmap<'static>,
    /// At the size [`EM`].
    metrics: GlyphMetrics<'static>,
}

static FONTS: LazyLock<[Font; 2]> = LazyLock::new(|| {
    font_files().map(|file| {
        let font = FontRef::new(file).expect("the built-in fonts are valid");
        let metrics = font.glyph_metrics(FontSize::new(EM), LocationRef::default());
        Font { characters: font.charmap(), metrics }
    })
});

/// One space for each run of them, and nothing that XML forbids or that turns the text round.
pub(crate) fn legible(words: &str) -> String {
    let is_unfit = |it: char| {
        it.is_control()
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    words.split_whitespace().collect::<Vec<_>>().join(" ").replace(is_unfit, "\u{fffd}")
}

/// Breaks a label before its guard or its effect and between statements, and elsewhere only if it must.
fn by_clauses(words: &str, style: Style, limit: i32) -> Vec<Line> {
    let is_break = |before: &str, after: &str| {
        let is_keyword = matches!(before, "entry" | "exit" | "do");
        before.ends_with(';') || after.starts_with(['[', '/']) && !is_keyword
    };
    let mut stretches: Vec<String> = Vec::new();
    for clause in parts(words, is_break) {
        match stretches.last_mut() {
            Some(last) if style.measure(&format!("{last} {clause}")) <= limit as f32 => {
                *last += &format!(" {clause}")
            }
            _ => stretches.push(clause.to_owned()),
        }
    }
    stretches.iter().flat_map(|it| evenly_wrapped(it, style, limit)).collect()
}

/// As few lines as `limit` allows, and among those the narrowest, so that no word is left alone.
fn evenly_wrapped(words: &str, style: Style, limit: i32) -> Vec<Line> {
    let fewest = wrapped(words, style, limit);
    let even = style.measure(words) as i32 / fewest.len() as i32;
    let longest_word = unbreakable(words).map(|it| style.measure(it) as i32 + 1).max().unwrap_or(0);
    let limits = (even.max(longest_word)..limit).step_by(12).take_while(|_| fewest.len() > 1);
    let narrower = limits.map(|it| wrapped(words, style, it)).find(|it| it.len() <= fewest.len());
    narrower.unwrap_or(fewest)
}

/// A line does not end just inside a bracket.
fn unbreakable(words: &str) -> impl Iterator<Item = &str> {
    parts(words, |before, after| {
        !before.ends_with(['[', '(']) && !after.starts_with([']', ')', '}'])
    })
}

/// Splits at each space of which `is_break` approves, given the text on either side.
fn parts(words: &str, is_break: fn(&str, &str) -> bool) -> impl Iterator<Item = &str> {
    let spaces = words.match_indices(' ').map(|it| it.0);
    let ends = spaces.filter(move |&at| is_break(&words[..at], &words[at + 1..]));
    let mut start = 0;
    ends.chain([words.len()]).map(move |end| &words[std::mem::replace(&mut start, end + 1)..end])
}

/// Breaks at spaces. A word is broken only if it is far wider than `limit`, as in Chinese.
fn wrapped(words: &str, style: Style, limit: i32) -> Vec<Line> {
    let limit = limit as f32;
    let mut lines = vec![(String::new(), 0.0)];
    for word in unbreakable(words) {
        let width = style.measure(word);
        let (line, used) = lines.last_mut().expect("there is a line");
        if !line.is_empty() && *used + style.advance(' ') + width > limit {
            lines.push((String::new(), 0.0));
        } else if !line.is_empty() {
            line.push(' ');
            *used += style.advance(' ');
        }
        for character in word.chars() {
            let advance = style.advance(character);
            if width > 2.0 * limit && lines.last().is_some_and(|it| it.1 + advance > limit) {
                lines.push((String::new(), 0.0));
            }
            let (line, used) = lines.last_mut().expect("there is a line");
            line.push(character);
            *used += advance;
        }
    }
    lines.into_iter().map(|(words, width)| Line { words, width: width.ceil() as i32 }).collect()
}
