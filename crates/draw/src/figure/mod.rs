//! What the picture of a machine shows, in its author's words, before anything has a place.

mod drawn;
mod written;

use std::fmt;

use veristate_model::Span;
use veristate_model::arena::IdMap;
use veristate_model::checked::PseudostateKind;
use veristate_read::Diagram;

veristate_model::id!(
    /// A vertex, a note or the frame of a [`Figure`].
    VertexId
);
veristate_model::id!(
    /// A region of a [`Figure`].
    RegionId
);
veristate_model::id!(
    /// An arrow of a [`Figure`].
    ArrowId
);

/// The machine itself.
pub const FRAME: VertexId = VertexId(0);
/// The paper around the frame.
pub const SHEET: RegionId = RegionId(0);

#[derive(Clone, Debug)]
pub struct Figure {
    pub vertices: IdMap<VertexId, Vertex>,
    pub regions: IdMap<RegionId, Region>,
    pub arrows: IdMap<ArrowId, Arrow>,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    pub kind: Kind,
    /// What arrows call it.
    pub name: String,
    /// What the picture calls it.
    pub title: String,
    /// Behaviours, internal transitions and prose, each with its place in the file.
    pub lines: Vec<(String, Span)>,
    /// `None` for the frame.
    pub parent: Option<VertexId>,
    /// `None` for a connection point, which lies on the border of its parent.
    pub container: Option<RegionId>,
    /// A state with a connection point has at least one.
    pub regions: Vec<RegionId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Frame,
    State,
    Final,
    Pseudostate(PseudostateKind),
    Note,
}

#[derive(Clone, Debug)]
pub struct Region {
    /// `None` for the sheet.
    pub state: Option<VertexId>,
    pub name: String,
    pub vertices: Vec<VertexId>,
}

#[derive(Clone, Debug)]
pub struct Arrow {
    pub source: VertexId,
    pub target: VertexId,
    pub kind: ArrowKind,
    pub label: String,
    /// The arrows of a fork or a join in one line share it.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrowKind {
    External,
    Local,
    /// The line from a vertex to its note.
    Anchor,
}

/// What can be lit in a picture. It prints as the `data-id` of its group in the SVG.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Element {
    Vertex(VertexId),
    /// An index into [`Vertex::lines`].
    Line(VertexId, usize),
    Arrow(ArrowId),
}

/// The machines of a diagram: as they were drawn, or else as they are written in the model.
pub fn figures(diagram: &Diagram) -> Vec<Figure> {
    let mut figures: Vec<Figure> = diagram.model.iter().flat_map(written::figures).collect();
    figures.retain(|figure| diagram.drawings.iter().all(|it| it.span != figure.span()));
    figures.extend(diagram.drawings.iter().filter_map(|it| drawn::figure(it, &diagram.drawings)));
    figures
}

impl Figure {
    /// The machine's name.
    pub fn name(&self) -> &str {
        &self.vertices[FRAME].name
    }

    /// Where the machine is declared.
    pub fn span(&self) -> Span {
        self.vertices[FRAME].span
    }

    /// Every element, with its place in the file.
    pub fn elements(&self) -> impl Iterator<Item = (Element, Span)> {
        let vertices = self.vertices.iter().flat_map(|(id, vertex)| {
            let lines = vertex.lines.iter().enumerate();
            let lines = lines.map(move |(index, line)| (Element::Line(id, index), line.1));
            [(Element::Vertex(id), vertex.span)].into_iter().chain(lines)
        });
        vertices.chain(self.arrows.iter().map(|(id, arrow)| (Element::Arrow(id), arrow.span)))
    }

    /// The vertex and the states around it, up to the frame.
    pub fn ancestry(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> + '_ {
        std::iter::successors(Some(vertex), |&each| self.vertices[each].parent)
    }

    /// An empty frame.
    fn new(name: &str, span: Span) -> Self {
        let (vertices, regions, arrows) = Default::default();
        let mut figure = Self { vertices, regions, arrows };
        figure.regions.push(Region { state: None, name: String::new(), vertices: Vec::new() });
        figure.add_vertex(Kind::Frame, name, span);
        figure.place(FRAME, SHEET);
        figure
    }

    /// One that is nowhere yet.
    fn add_vertex(&mut self, kind: Kind, name: &str, span: Span) -> VertexId {
        let is_nameless = kind == Kind::Pseudostate(PseudostateKind::Initial);
        self.vertices.push(Vertex {
            kind,
            name: name.to_owned(),
            title: if is_nameless { "" } else { name }.to_owned(),
            lines: Vec::new(),
            parent: None,
            container: None,
            regions: Vec::new(),
            span,
        })
    }

    fn add_region(&mut self, state: VertexId, name: &str) -> RegionId {
        let region = Region { state: Some(state), name: name.to_owned(), vertices: Vec::new() };
        let region = self.regions.push(region);
        self.vertices[state].regions.push(region);
        region
    }

    /// Adds one if the state has none.
    fn first_region(&mut self, state: VertexId) -> RegionId {
        self.vertices[state].regions.first().copied().unwrap_or_else(|| self.add_region(state, ""))
    }

    fn place(&mut self, vertex: VertexId, region: RegionId) {
        self.regions[region].vertices.push(vertex);
        self.vertices[vertex].container = Some(region);
        self.vertices[vertex].parent = self.regions[region].state;
    }

    /// Puts a connection point on the border of a state whose regions have been added.
    fn attach(&mut self, point: VertexId, state: VertexId) {
        self.first_region(state);
        self.vertices[point].parent = Some(state);
    }

    /// The innermost region that holds `vertex`, or the state on whose border it lies.
    fn region_around(&mut self, vertex: VertexId) -> RegionId {
        let around = self.ancestry(vertex).find_map(|each| self.vertices[each].container);
        around.filter(|&region| region != SHEET).unwrap_or_else(|| self.first_region(FRAME))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Element::Vertex(vertex) => write!(f, "v{}", vertex.0),
            Element::Line(vertex, index) => write!(f, "v{}-{index}", vertex.0),
            Element::Arrow(arrow) => write!(f, "a{}", arrow.0),
        }
    }
}
