//! A finished picture, and several put together.

use quick_xml::escape::escape;

use crate::canvas::Canvas;
use crate::geometry::{Point, Size};
use crate::text::{Align, Style, Text, legible};

/// The style sheet of every picture. It leaves its colours and its font to variables.
pub const STYLE: &str = include_str!("picture.css");

/// The value of each variable in a picture that stands alone.
const PALETTE: [(&str, &str); 14] = [
    ("picture-font", "'DejaVu Sans Condensed', Helvetica, Arial, sans-serif"),
    ("paper", "#ffffff"),
    ("ink", "#1c2330"),
    ("faint", "#5b6575"),
    ("line", "#3c4657"),
    ("hairline", "#a9b1be"),
    ("state", "#eef2f8"),
    ("composite", "#fafbfd"),
    ("note", "#fdf8dc"),
    ("dead", "#8a93a1"),
    ("lit", "#0b5fd0"),
    ("lit-fill", "#d9e9ff"),
    ("fault", "#c0262d"),
    ("fault-fill", "#fde7e7"),
];

/// A row of pictures ends when it has grown this wide.
const ROW_WIDTH: i32 = 1400;

#[derive(Clone, Debug)]
pub struct Picture {
    /// For those who cannot see it.
    title: String,
    pub size: Size,
    pub(crate) body: String,
}

impl Picture {
    pub(crate) fn new(title: String, size: Size, canvas: Canvas) -> Self {
        Self { title: legible(&title), size, body: canvas.0 }
    }

    /// Side by side, in as many rows as it takes.
    pub fn tiled(pictures: Vec<Picture>) -> Self {
        let title = pictures.iter().map(|it| &*it.title).collect::<Vec<_>>().join("; ");
        let (mut canvas, mut size, mut corner) =
            (Canvas::default(), Size::default(), Point::default());
        for picture in &pictures {
            if corner.x > 0 && corner.x + picture.size.width > ROW_WIDTH {
                corner = Point::new(0, size.height);
            }
            picture.copy_to(&mut canvas, corner);
            corner.x += picture.size.width;
            size = Size::new(
                size.width.max(corner.x),
                size.height.max(corner.y + picture.size.height),
            );
        }
        Self::new(title, size, canvas)
    }

    /// Under a heading and a line or two of `words`.
    pub fn captioned(self, heading: &str, words: &str) -> Self {
        const MARGIN: i32 = 12;
        let (mut canvas, mut size) = (Canvas::default(), Size::new(self.size.width, MARGIN));
        let limit = (self.size.width - 2 * MARGIN).max(420);
        for text in [Text::new(heading, Style::Title, limit), Text::new(words, Style::Plain, limit)]
        {
            let text = text.placed(Point::new(MARGIN, size.height), Align::Left);
            size = Size::new(size.width.max(text.rect.right() + MARGIN), text.rect.bottom() + 3);
            canvas.text(&text);
        }
        self.copy_to(&mut canvas, Point::new(0, size.height));
        Self::new(
            format!("{heading}: {words}"),
            Size::new(size.width, size.height + self.size.height),
            canvas,
        )
    }

    fn copy_to(&self, canvas: &mut Canvas, Point { x, y }: Point) {
        canvas.put(format_args!("<g transform=\"translate({x} {y})\">\n{}</g>", self.body));
    }

    /// A file of its own.
    pub fn svg(&self) -> String {
        self.styled("")
    }

    /// An element for a page that has [`STYLE`] and sets its variables.
    pub fn inline_svg(&self) -> String {
        self.element("")
    }

    pub(crate) fn styled(&self, more_style: &str) -> String {
        let fill_in =
            |style: String, (name, value)| style.replace(&format!("var(--{name})"), value);
        let style = PALETTE.into_iter().fold(STYLE.to_owned(), fill_in);
        let paper = r#"<rect class="paper" width="100%" height="100%"/>"#;
        self.element(&format!("<style>\n{style}{more_style}</style>\n{paper}\n"))
    }

    fn element(&self, head: &str) -> String {
        let (Size { width, height }, title, body) = (self.size, escape(&self.title), &self.body);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" role=\"img\" aria-label=\"{title}\" \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n{head}{body}</svg>\n"
        )
    }
}
