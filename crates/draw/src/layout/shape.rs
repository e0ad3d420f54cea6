//! The size of one vertex, and where its own words stand.

use veristate_model::checked::PseudostateKind;

use crate::figure::{Kind, Vertex};
use crate::geometry::{Point, Rect, Size};
use crate::layered::Outline;
use crate::text::{Align, Style, Text};

/// Between a box and the words in it.
pub(super) const PADDING: i32 = 10;
pub(super) const POINT_RADIUS: i32 = 7;

/// A vertex in its place.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub rect: Rect,
    /// In a box, or beside a smaller shape.
    pub title: Option<Text>,
    /// One for each of [`Vertex::lines`].
    pub lines: Vec<Text>,
    /// How far below the top each line between two compartments lies.
    pub rules: Vec<i32>,
    /// How far from the left each line between two regions lies.
    pub dividers: Vec<i32>,
    pub region_names: Vec<Text>,
}

impl Shape {
    /// With room for its own words, and none yet for regions. They are placed by [`Shape::settle`].
    pub(super) fn of(vertex: &Vertex) -> Self {
        let Some((size, _)) = symbol(vertex.kind) else { return Self::boxed(vertex) };
        let words = [&vertex.title].into_iter().chain(vertex.lines.iter().map(|it| &it.0));
        let words = words.map(String::as_str).collect::<Vec<_>>().join("\n");
        let caption = match vertex.container {
            Some(_) => Text::new(&words, Style::Aside, 160),
            None => Text::one_line(&words, Style::Aside),
        };
        let title = Some(caption).filter(|it| !it.is_empty());
        Self { rect: size.at(Point::default()), title, ..Self::default() }
    }

    fn boxed(vertex: &Vertex) -> Self {
        let title = match vertex.kind {
            Kind::Note => None,
            Kind::Frame => Some(Text::new(&format!("stm {}", vertex.title), Style::Title, 520)),
            _ => Some(Text::new(&vertex.title, Style::Title, 240)),
        };
        let limit = if vertex.regions.is_empty() { 300 } else { 420 };
        let lines: Vec<Text> =
            vertex.lines.iter().map(|it| Text::new(&it.0, Style::Plain, limit)).collect();
        let width = title.iter().chain(&lines).map(|it| it.rect.width).max().unwrap_or(0);
        let is_bare = lines.is_empty() && vertex.regions.is_empty();
        let mut rules = Vec::new();
        let mut height = 0;
        if let Some(title) = &title {
            height +=
                title.rect.height.max(title.style.line_height()) + if is_bare { 20 } else { 12 };
            rules.extend((!is_bare).then_some(height));
        }
        if !lines.is_empty() {
            height += lines.iter().map(|it| it.rect.height).sum::<i32>() + 12;
            rules.extend((!vertex.regions.is_empty()).then_some(height));
        }
        let size = Size::new((width + 2 * PADDING + 6).max(64), height);
        Self { rect: size.at(Point::default()), title, lines, rules, ..Self::default() }
    }

    /// The room that the caption of a small shape takes on its right.
    pub(super) fn annex(&self, kind: Kind) -> Size {
        let caption = self.title.as_ref().filter(|_| symbol(kind).is_some());
        caption.map_or(Size::default(), |it| Size::new(it.rect.width + 4, 2 * (it.rect.height + 3)))
    }

    /// Places the words, once the size is final. They keep to the left if lines pass through them.
    pub(super) fn settle(&mut self, kind: Kind, is_crossed: bool) {
        let Rect { width, height, .. } = self.rect;
        let below_title = self.rules.first().copied().unwrap_or(0);
        self.title = self.title.take().map(|title| {
            let own = title.rect.height;
            match kind {
                _ if symbol(kind).is_some() => {
                    title.placed(Point::new(width + 3, height / 2 - 3 - own), Align::Left)
                }
                _ if is_crossed || kind == Kind::Frame => {
                    title.placed(Point::new(PADDING, 6), Align::Left)
                }
                _ if self.rules.is_empty() => {
                    title.placed(Point::new(width / 2, (height - own) / 2), Align::Centre)
                }
                _ => title.placed(Point::new(width / 2, 6), Align::Centre),
            }
        });
        let mut y = below_title + 6;
        for line in &mut self.lines {
            line.rect = line.rect.size().at(Point::new(PADDING, y));
            y += line.rect.height;
        }
    }

    pub(super) fn shift(&mut self, shift: Point) {
        self.rect = self.rect + shift;
        let texts = self.title.iter_mut().chain(&mut self.lines).chain(&mut self.region_names);
        texts.for_each(|text| text.rect = text.rect + shift);
    }
}

/// The least size and the outline of what is no box with words in it.
pub(super) fn symbol(kind: Kind) -> Option<(Size, Outline)> {
    let round = |radius: i32| (Size::new(2 * radius, 2 * radius), Outline::Circle);
    Some(match kind {
        Kind::Frame | Kind::State | Kind::Note => return None,
        Kind::Final => round(11),
        Kind::Pseudostate(kind) => match kind {
            PseudostateKind::Initial | PseudostateKind::Terminate => round(9),
            PseudostateKind::Junction => round(7),
            PseudostateKind::ShallowHistory | PseudostateKind::DeepHistory => round(13),
            PseudostateKind::EntryPoint | PseudostateKind::ExitPoint => round(POINT_RADIUS),
            PseudostateKind::Choice => (Size::new(28, 28), Outline::Diamond),
            PseudostateKind::Fork | PseudostateKind::Join => (Size::new(84, 6), Outline::Box),
        },
    })
}
