//! A machine in UML's notation.

use std::collections::BTreeMap;

use veristate_model::checked::PseudostateKind;

use crate::canvas::Canvas;
use crate::figure::{ArrowKind, Element, FRAME, Figure, Kind, VertexId};
use crate::geometry::{Point, Rect, Size};
use crate::layout::{Layout, Shape};
use crate::picture::Picture;
use crate::text::Style;

/// How an element stands out. Each is a class of `picture.css`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Active,
    Fired,
    /// A finding is about it.
    Faulty,
    /// It is never reached.
    Dead,
}

pub type Marks = BTreeMap<Element, Mark>;

impl Picture {
    pub fn of_machine(figure: &Figure, layout: &Layout, marks: &Marks) -> Self {
        let class = |plain: &str, element| match marks.get(&element) {
            None => plain.to_owned(),
            Some(Mark::Active) => format!("{plain} active"),
            Some(Mark::Fired) => format!("{plain} fired"),
            Some(Mark::Faulty) => format!("{plain} faulty"),
            Some(Mark::Dead) => format!("{plain} dead"),
        };
        let mut canvas = Canvas::default();
        // A state lies over the one around it, and its connection points over both.
        let mut order: Vec<VertexId> = figure.vertices.ids().collect();
        order.sort_by_cached_key(|&it| figure.ancestry(it).count());
        for id in order {
            let (vertex, shape) = (&figure.vertices[id], &layout.shapes[id]);
            let plain = match vertex.kind {
                Kind::Frame => "frame",
                Kind::Note => "note",
                Kind::State if vertex.regions.is_empty() => "state",
                Kind::State => "state composite",
                Kind::Final | Kind::Pseudostate(_) => "symbol",
            };
            canvas.group(&class(plain, Element::Vertex(id)), Element::Vertex(id), |canvas| {
                outline(canvas, vertex.kind, shape);
                shape.title.iter().chain(&shape.region_names).for_each(|text| canvas.text(text));
                for (index, text) in shape.lines.iter().enumerate() {
                    let line = Element::Line(id, index);
                    canvas.group(&class("words", line), line, |canvas| canvas.text(text));
                }
            });
        }
        // A marked arrow lies over those with which it shares a stretch.
        let mut arrows: Vec<_> = figure.arrows.iter().collect();
        arrows.sort_by_key(|it| marks.get(&Element::Arrow(it.0)).map(|&mark| mark != Mark::Dead));
        for (id, arrow) in arrows {
            let (route, element) = (&layout.routes[id], Element::Arrow(id));
            canvas.group(&class("arrow", element), element, |canvas| {
                if arrow.kind == ArrowKind::Anchor {
                    return canvas.line("anchor", &route.path);
                }
                canvas.line("line", &route.path);
                canvas.arrowhead("tip", &route.path);
                route.label.iter().for_each(|label| canvas.text(label));
            });
        }
        Self::new(format!("State machine {}", figure.vertices[FRAME].title), layout.size, canvas)
    }
}

fn outline(canvas: &mut Canvas, kind: Kind, shape: &Shape) {
    let Rect { width, height, .. } = shape.rect;
    let (corner, centre) = (shape.rect.corner(), shape.rect.centre());
    let mut rules = &shape.rules[..];
    match kind {
        Kind::Frame => {
            canvas.rect("shape", shape.rect, 0);
            let right = shape.title.as_ref().map_or(0, |it| it.rect.width) + 24;
            let bottom = rules.split_off_first().copied().unwrap_or(height);
            canvas.polyline(
                "rule",
                corner,
                &[(0, bottom), (right - 9, bottom), (right, bottom - 9), (right, 0)],
            );
            rules = &[];
        }
        Kind::State => {
            // A second border, which only a state at fault shows.
            canvas.rect(
                "halo",
                Size::new(width + 10, height + 10).at(corner + Point::new(-5, -5)),
                15,
            );
            canvas.rect("shape", shape.rect, 10);
        }
        Kind::Note => {
            let fold = width - 9;
            canvas.polygon(
                "shape",
                corner,
                &[(0, 0), (fold, 0), (width, 9), (width, height), (0, height)],
            );
            canvas.polyline("rule", corner, &[(fold, 0), (fold, 9), (width, 9)]);
        }
        Kind::Final => {
            canvas.circle("shape", centre, width / 2);
            canvas.circle("solid", centre, width / 2 - 4);
        }
        Kind::Pseudostate(kind) => pseudostate(canvas, kind, shape.rect),
    }
    for &y in rules {
        canvas.polyline("rule", corner, &[(0, y), (width, y)]);
    }
    let top = shape.rules.last().copied().unwrap_or(0);
    for &x in &shape.dividers {
        canvas.polyline("divider", corner, &[(x, top), (x, height)]);
    }
}

fn pseudostate(canvas: &mut Canvas, kind: PseudostateKind, rect: Rect) {
    let (centre, radius) = (rect.centre(), rect.height / 2);
    let cross = |canvas: &mut Canvas, class, arm: i32| {
        canvas.polyline(class, centre, &[(-arm, -arm), (arm, arm)]);
        canvas.polyline(class, centre, &[(-arm, arm), (arm, -arm)]);
    };
    match kind {
        PseudostateKind::Initial | PseudostateKind::Junction => {
            canvas.circle("solid", centre, radius)
        }
        PseudostateKind::Fork | PseudostateKind::Join => canvas.rect("solid", rect, 1),
        PseudostateKind::Choice => {
            canvas.polygon(
                "shape",
                centre,
                &[(0, -radius), (radius, 0), (0, radius), (-radius, 0)],
            );
        }
        PseudostateKind::ShallowHistory | PseudostateKind::DeepHistory => {
            canvas.circle("shape", centre, radius);
            let letters = if kind == PseudostateKind::DeepHistory { "H*" } else { "H" };
            canvas.symbol(letters, Style::Title, centre + Point::new(0, 1));
        }
        PseudostateKind::EntryPoint => canvas.circle("shape", centre, radius),
        PseudostateKind::ExitPoint => {
            canvas.circle("shape", centre, radius);
            cross(canvas, "line", 5);
        }
        PseudostateKind::Terminate => cross(canvas, "cross", 7),
    }
}
