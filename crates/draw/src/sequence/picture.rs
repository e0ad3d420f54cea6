//! Lays out a run from the top down, and draws it.

use super::{MessageSort, NoteKind, Occurrence, Run};
use crate::canvas::Canvas;
use crate::geometry::{Point, Rect, Size};
use crate::picture::Picture;
use crate::text::{Align, Style, Text};

const MARGIN: i32 = 12;
/// Between a box and its words.
const PADDING: i32 = 9;
/// How far a message to its own lifeline sticks out.
const REACH: i32 = 22;
const TEXT_WIDTH: i32 = 220;

impl Run {
    pub fn picture(&self) -> Picture {
        let heads: Vec<Text> =
            self.lifelines.iter().map(|it| Text::new(it, Style::Title, TEXT_WIDTH)).collect();
        let steps: Vec<Vec<(&Occurrence, Text)>> = self
            .steps
            .iter()
            .map(|step| step.occurrences.iter().map(|it| (it, text(it))).collect())
            .collect();
        let number_width = Text::one_line(&self.steps.len().to_string(), Style::Aside).rect.width;
        let times = self.steps.iter().flat_map(|step| &step.time);
        let time_width = times.map(|it| time(it).rect.width + 8).max().unwrap_or(0);
        let left = MARGIN + number_width + time_width + 8;
        let (columns, right) = columns(&heads, steps.iter().flatten(), left + 8);
        let width = right.max(left + 110) + 8 + MARGIN;
        let head_height = heads.iter().map(|it| it.rect.height).max().unwrap_or(0) + 14;

        let (mut bands, mut marks) = (Canvas::default(), Canvas::default());
        let (mut y, mut loop_top) = (MARGIN + head_height + 6, None);
        for (number, step) in steps.into_iter().enumerate() {
            if self.loop_start == Some(number) {
                loop_top = Some(y + 4);
                y += 30;
            }
            let top = y;
            marks.group("step", format_args!("s{number}"), |canvas| {
                if !self.steps[number].is_epilogue {
                    let label = Text::one_line(&number.to_string(), Style::Aside);
                    canvas.text(
                        &label.placed(Point::new(MARGIN + number_width, top + 6), Align::Right),
                    );
                }
                if let Some(now) = self.new_time(number) {
                    canvas.text(&time(now).placed(Point::new(left - 8, top + 5), Align::Right));
                }
                y = draw_step(canvas, step, &columns, top + 5).max(top + 24);
            });
            let band = Rect { x: 0, y: top, width, height: y - top };
            bands.group("row", format_args!("r{number}"), |canvas| canvas.rect("band", band, 0));
        }

        let mut canvas = bands;
        for &x in &columns {
            canvas.line("lifeline", &[Point::new(x, MARGIN), Point::new(x, y + 12)]);
        }
        if let Some(top) = loop_top {
            draw_loop(
                &mut canvas,
                Rect { x: left, y: top, width: width - MARGIN - left, height: y + 4 - top },
            );
        }
        canvas.0 += &marks.0;
        canvas.group("heads", "heads", |canvas| {
            for (head, &x) in heads.into_iter().zip(&columns) {
                let size = Size::new(head.rect.width + 2 * PADDING, head_height);
                canvas.rect("shape", size.at(Point::new(x - size.width / 2, MARGIN)), 0);
                let top = MARGIN + (head_height - head.rect.height) / 2;
                canvas.text(&head.placed(Point::new(x, top), Align::Centre));
            }
        });
        Picture::new(
            "Sequence diagram of a run".to_owned(),
            Size::new(width, y + 12 + MARGIN),
            canvas,
        )
    }
}

fn time(time: &str) -> Text {
    Text::one_line(&format!("t = {time}"), Style::Plain)
}

fn text(occurrence: &Occurrence) -> Text {
    match occurrence {
        Occurrence::Note { words, kind: NoteKind::Aside, .. } => {
            Text::new(words, Style::Aside, TEXT_WIDTH)
        }
        Occurrence::Note { words, .. } | Occurrence::Message { words, .. } => {
            Text::new(words, Style::Plain, TEXT_WIDTH)
        }
    }
}

/// Where each lifeline lies, and the right edge. A label fits between its sender and the next lifeline.
fn columns<'a>(
    heads: &[Text],
    occurrences: impl Iterator<Item = &'a (&'a Occurrence, Text)>,
    left: i32,
) -> (Vec<i32>, i32) {
    let half = |text: &Text| text.rect.width / 2 + PADDING;
    let mut halves: Vec<i32> = heads.iter().map(half).collect();
    // To the right of each lifeline.
    let mut gaps = vec![0; heads.len()];
    for (occurrence, text) in occurrences {
        let (slot, needed) = match **occurrence {
            Occurrence::Note { on, .. } => (&mut halves[on], half(text)),
            Occurrence::Message { from, to, .. } if from == to => {
                (&mut gaps[from], text.rect.width + REACH + 14)
            }
            Occurrence::Message { from, to, .. } => {
                (&mut gaps[from - usize::from(to < from)], text.rect.width + 26)
            }
        };
        *slot = needed.max(*slot);
    }
    let mut columns = vec![left + halves.first().unwrap_or(&0)];
    for (index, gap) in gaps.into_iter().enumerate() {
        let next = halves.get(index + 1).map_or(0, |it| it + 14);
        columns.push(columns[index] + gap.max(halves[index] + next));
    }
    let right = columns.pop().expect("the right edge comes last");
    (columns, right)
}

/// Gives the step's bottom edge. Notes on different lifelines may lie side by side.
fn draw_step(
    canvas: &mut Canvas,
    step: Vec<(&Occurrence, Text)>,
    columns: &[i32],
    top: i32,
) -> i32 {
    let mut reached = vec![top; columns.len()];
    let lowest = |reached: &[i32]| reached.iter().copied().max().unwrap_or(top);
    for (occurrence, text) in step {
        match *occurrence {
            Occurrence::Note { on, kind, .. } => {
                reached[on] =
                    draw_note(canvas, kind, text, Point::new(columns[on], reached[on])) + 4;
            }
            Occurrence::Message { from, to, sort, .. } => {
                let start = Point::new(columns[from], lowest(&reached));
                reached.fill(draw_message(canvas, text, start, columns[to], sort) + 9);
            }
        }
    }
    lowest(&reached) + 1
}

fn draw_note(canvas: &mut Canvas, kind: NoteKind, text: Text, top: Point) -> i32 {
    let (class, padding) = match kind {
        NoteKind::State => ("state", 4),
        NoteKind::Violation => ("state faulty", 4),
        NoteKind::Aside => ("words", 0),
    };
    let size = Size::new(text.rect.width + 2 * PADDING, text.rect.height + 2 * padding);
    let rect = size.at(Point::new(top.x - size.width / 2, top.y));
    canvas.group(class, "note", |canvas| {
        match kind {
            NoteKind::Aside => canvas.rect("paper", rect, 4),
            _ => canvas.rect("shape", rect, 9),
        }
        canvas.text(&text.placed(top + Point::new(0, padding), Align::Centre));
    });
    rect.bottom()
}

fn draw_message(
    canvas: &mut Canvas,
    label: Text,
    start: Point,
    end: i32,
    sort: MessageSort,
) -> i32 {
    let y = start.y + label.rect.height + 2;
    let (path, label) = if end == start.x {
        let path = [(0, 2), (REACH, 2), (REACH, y - start.y), (0, y - start.y)];
        let path = path.map(|(x, y)| start + Point::new(x, y)).to_vec();
        (path, label.placed(start + Point::new(REACH + 5, 2), Align::Left))
    } else {
        let (x, align) = if end > start.x { (9, Align::Left) } else { (-9, Align::Right) };
        (
            vec![Point::new(start.x, y), Point::new(end, y)],
            label.placed(start + Point::new(x, 0), align),
        )
    };
    canvas.line(if sort == MessageSort::Reply { "line reply" } else { "line" }, &path);
    canvas.arrowhead(if sort == MessageSort::Call { "tip closed" } else { "tip" }, &path);
    canvas.text(&label);
    y
}

fn draw_loop(canvas: &mut Canvas, rect: Rect) {
    let title = Text::one_line("loop for ever", Style::Title)
        .placed(rect.corner() + Point::new(7, 3), Align::Left);
    let (tab, Rect { width, height, .. }) = (title.rect.width + 20, rect);
    canvas.polygon("shape", rect.corner(), &[(0, 0), (tab, 0), (tab, 14), (tab - 8, 22), (0, 22)]);
    canvas.polygon("line", rect.corner(), &[(0, 0), (width, 0), (width, height), (0, height)]);
    canvas.text(&title);
}
