//! A template as Uppaal's XML, with coordinates.
//!
//! The labels of each edge are a block with a place of its own in the layout, between the columns of
//! locations, so that no two lie on each other.

use super::code::Functions;
use crate::layout::{self, GAP, LETTER, Node, Size, Spot};
use crate::lines::{Lines, wrapped};
use crate::xml;

/// How wide and high a location is drawn.
const CIRCLE: i64 = 34;

pub struct Template {
    pub name: String,
    /// Its own variables and functions.
    pub functions: Functions,
    /// The first is the initial one.
    pub locations: Vec<Location>,
    pub edges: Vec<Edge>,
}

pub struct Location {
    pub name: String,
    pub invariant: String,
    pub is_committed: bool,
}

#[derive(Default)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    pub comments: Vec<String>,
    pub select: String,
    /// All must hold.
    pub guard: Vec<String>,
    pub sync: &'static str,
    pub update: String,
}

impl Template {
    pub fn new(name: String) -> Self {
        Self { name, functions: Functions::default(), locations: Vec::new(), edges: Vec::new() }
    }

    pub fn add(&mut self, location: Location) -> usize {
        self.locations.push(location);
        self.locations.len() - 1
    }

    /// The location that violations lead to.
    pub fn violation(&mut self) -> usize {
        let found = self.locations.iter().rposition(|it| it.name == "violation");
        found.unwrap_or_else(|| self.add(Location::committed("violation")))
    }

    /// The ids of its locations are numbers from `first_id` on.
    pub fn write(&self, first_id: usize, out: &mut Lines) {
        let labels: Vec<_> = self.edges.iter().map(Edge::labels).collect();
        let nodes = self.nodes(&labels);
        let spots = layout::arrange(&nodes);
        out.line(format!("<template>\n  <name>{}</name>", self.name));
        out.line(format!("  <declaration>{}</declaration>", xml::content(self.functions.text())));
        for (at, location) in self.locations.iter().enumerate() {
            location.write(first_id + at, spots[at], out);
        }
        out.line(format!(r#"  <init ref="id{first_id}"/>"#));
        for ((edge, labels), at) in self.edges.iter().zip(&labels).zip(self.locations.len()..) {
            out.line("  <transition>");
            out.line(format!(r#"    <source ref="id{}"/>"#, first_id + edge.source));
            out.line(format!(r#"    <target ref="id{}"/>"#, first_id + edge.target));
            let Spot { x, mut y, .. } = spots[at];
            for (kind, text) in labels {
                out.line(label(kind, (x, y), text));
                y += Size::of_lines(text.lines()).height;
            }
            let nails = nails([edge.source, at, edge.target].map(|it| spots[it]), nodes[at].size);
            out.lines(nails.iter().map(|(x, y)| format!(r#"    <nail x="{x}" y="{y}"/>"#)));
            out.line("  </transition>");
        }
        out.line("</template>");
    }

    /// The locations, and then the edges.
    fn nodes(&self, labels: &[Vec<(&str, String)>]) -> Vec<Node> {
        let of_location = |(at, location): (usize, &Location)| {
            let text = Size::of_lines(location.invariant.lines().chain([location.name.as_str()]));
            let size = Size { width: text.width.max(CIRCLE), height: text.height + CIRCLE };
            Node { size, successors: Vec::new(), needs: at.min(1) }
        };
        let mut nodes: Vec<_> = self.locations.iter().enumerate().map(of_location).collect();
        for (edge, labels) in self.edges.iter().zip(labels) {
            let size = Size::of_lines(labels.iter().flat_map(|(_, text)| text.lines()));
            let number = nodes.len();
            nodes[edge.source].successors.push(number);
            nodes.push(Node { size, successors: vec![edge.target], needs: 1 });
        }
        nodes
    }
}

impl Location {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), invariant: String::new(), is_committed: false }
    }

    pub fn committed(name: &str) -> Self {
        Self { is_committed: true, ..Self::new(name) }
    }

    /// Its name is above it, and its invariant below.
    fn write(&self, id: usize, spot: Spot, out: &mut Lines) {
        let (x, y) = centre(spot);
        out.line(format!(r#"  <location id="id{id}" x="{x}" y="{y}">"#));
        out.line(format!(r#"    <name x="{}" y="{}">{}</name>"#, spot.x, spot.y, self.name));
        if !self.invariant.is_empty() {
            out.line(label("invariant", (spot.x, y + CIRCLE / 2), &self.invariant));
        }
        out.lines(self.is_committed.then_some("    <committed/>"));
        out.line("  </location>");
    }
}

impl Edge {
    pub fn new(source: usize, target: usize) -> Self {
        Self { source, target, ..Self::default() }
    }

    /// Each with its kind.
    fn labels(&self) -> Vec<(&'static str, String)> {
        let all = [
            ("select", self.select.clone()),
            ("guard", wrapped(&self.guard, " && ", "")),
            ("synchronisation", self.sync.to_owned()),
            ("assignment", self.update.clone()),
            ("comments", self.comments.join("\n")),
        ];
        all.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }
}

fn label(kind: &str, (x, y): (i64, i64), text: &str) -> String {
    format!(r#"    <label kind="{kind}" x="{x}" y="{y}">{}</label>"#, xml::content(text))
}

fn centre(location: Spot) -> (i64, i64) {
    (location.x + CIRCLE / 2, location.y + LETTER.height + CIRCLE / 2)
}

/// An edge that leads on runs under its labels. Any other turns before them, and if it goes back to
/// an earlier column, it does so above everything.
fn nails([source, labels, target]: [Spot; 3], size: Size) -> Vec<(i64, i64)> {
    let (left, bottom) = (labels.x - LETTER.width, labels.y + size.height);
    if target.column > labels.column {
        vec![(left, bottom), (labels.x + size.width, bottom)]
    } else if target.column == source.column {
        vec![(left, bottom), (left, labels.y - GAP.height / 3)]
    } else {
        let (top, before) = (-GAP.height * labels.column as i64 / 4, target.x - GAP.width / 3);
        let lane = left - LETTER.width;
        vec![
            (left, bottom),
            (lane, labels.y),
            (lane, top),
            (before, top),
            (before, centre(target).1),
        ]
    }
}
