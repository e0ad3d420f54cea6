//! SVG elements. All of users' text passes through here, and is escaped.

use std::fmt::Write;

use quick_xml::escape::escape;

use crate::geometry::{Point, Rect};
use crate::text::{Align, Style, Text};

/// Of the corners of a line.
const BEND: f32 = 7.0;

#[derive(Default)]
pub(crate) struct Canvas(pub String);

impl Canvas {
    pub fn put(&mut self, markup: std::fmt::Arguments) {
        writeln!(self.0, "{markup}").expect("a string takes any text");
    }

    pub fn group(&mut self, class: &str, id: impl std::fmt::Display, draw: impl FnOnce(&mut Self)) {
        self.put(format_args!(r#"<g class="{class}" data-id="{id}">"#));
        draw(self);
        self.put(format_args!("</g>"));
    }

    pub fn rect(&mut self, class: &str, Rect { x, y, width, height }: Rect, radius: i32) {
        self.put(format_args!(
            r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>"#
        ));
    }

    pub fn circle(&mut self, class: &str, Point { x, y }: Point, radius: i32) {
        self.put(format_args!(r#"<circle class="{class}" cx="{x}" cy="{y}" r="{radius}"/>"#));
    }

    /// Straight from each point to the next, all counted from `origin`.
    pub fn polyline(&mut self, class: &str, origin: Point, points: &[(i32, i32)]) {
        let points = points.iter().map(|(x, y)| format!("{} {}", origin.x + x, origin.y + y));
        self.put(format_args!(
            r#"<path class="{class}" d="M{}"/>"#,
            points.collect::<Vec<_>>().join("L")
        ));
    }

    /// The same, and back to the first.
    pub fn polygon(&mut self, class: &str, origin: Point, points: &[(i32, i32)]) {
        self.polyline(class, origin, &[points, &points[..2]].concat());
    }

    /// With round corners.
    pub fn line(&mut self, class: &str, path: &[Point]) {
        let [first, .., last] = path else { return };
        let mut data = format!("M{} {}", first.x, first.y);
        for corner in path.windows(3) {
            let (back, on) = (direction(corner[1], corner[0]), direction(corner[1], corner[2]));
            let radius = BEND.min(back.length / 2.0).min(on.length / 2.0);
            let (from, to) = (back.beyond(radius, 0.0), on.beyond(radius, 0.0));
            data += &format!("L{from}Q{} {} {to}", corner[1].x, corner[1].y);
        }
        self.put(format_args!(r#"<path class="{class}" d="{data}L{} {}"/>"#, last.x, last.y));
    }

    /// At the end of `path`.
    pub fn arrowhead(&mut self, class: &str, path: &[Point]) {
        let &[.., before, tip] = path else { return };
        let back = direction(tip, before);
        let [left, right] = [-4.0, 4.0].map(|aside| back.beyond(9.0, aside));
        self.put(format_args!(
            r#"<path class="{class}" d="M{left}L{} {}L{right}"/>"#,
            tip.x, tip.y
        ));
    }

    /// Each line is given its length, so that it keeps to its place in whatever font is found.
    pub fn text(&mut self, text: &Text) {
        let class = match text.style {
            Style::Title => "title",
            Style::Plain => "plain",
            Style::Aside => "aside",
        };
        for (index, line) in text.lines.iter().enumerate().filter(|it| it.1.width > 0) {
            let x = text.rect.x + text.align.of(text.rect.width) - text.align.of(line.width);
            let y = text.rect.y + index as i32 * text.style.line_height() + text.style.size() - 1;
            let (width, words) = (line.width, escape(&line.words));
            self.put(format_args!(
                r#"<text class="{class}" x="{x}" y="{y}" textLength="{width}" lengthAdjust="spacingAndGlyphs">{words}</text>"#
            ));
        }
    }

    /// One line, with its middle at `centre`.
    pub fn symbol(&mut self, words: &str, style: Style, centre: Point) {
        let text = Text::one_line(words, style);
        let top = Point::new(centre.x, centre.y - text.rect.height / 2);
        self.text(&text.placed(top, Align::Centre));
    }
}

struct Direction {
    origin: Point,
    x: f32,
    y: f32,
    length: f32,
}

fn direction(origin: Point, to: Point) -> Direction {
    let (x, y) = ((to.x - origin.x) as f32, (to.y - origin.y) as f32);
    let length = x.hypot(y).max(1.0);
    Direction { origin, x: x / length, y: y / length, length }
}

impl Direction {
    /// The coordinates of a point that lies `ahead` of the origin, and `aside`.
    fn beyond(&self, ahead: f32, aside: f32) -> String {
        let x = self.origin.x as f32 + self.x * ahead - self.y * aside;
        let y = self.origin.y as f32 + self.y * ahead + self.x * aside;
        format!("{} {}", (x * 10.0).round() / 10.0, (y * 10.0).round() / 10.0)
    }
}
