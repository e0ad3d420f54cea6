//! The machines of one diagram, and what a step or a finding lights in them.
//!
//! A figure is in its author's words and the model is what they were read as, so the two are
//! joined by their places in the file.

use std::collections::BTreeMap;
use std::fmt;

use veristate_draw::Figure;
use veristate_draw::figure::{Element, FRAME, Kind};
use veristate_model::Span;
use veristate_model::checked::{CheckedModel, ObjectId, TransitionId, TransitionKind, VertexId};

use crate::load::Input;
use crate::narrate::Narrator;
use crate::{CheckResult, Status, Step};

pub(crate) struct Stage<'a> {
    input: &'a Input,
    diagram: usize,
    /// `None` if it is ill-formed, or is checked only as part of another diagram.
    pub model: Option<CheckedModel>,
    pub figures: Vec<Figure>,
    pub panels: Vec<Panel>,
    /// For each figure. One line of a macro may draw several elements.
    elements: Vec<BTreeMap<Span, Vec<Element>>>,
}

/// A figure, as one object runs it. Without a model, each figure has a panel of no object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Panel {
    pub figure: usize,
    pub object: Option<ObjectId>,
}

/// An element in a panel. In JSON it is a string such as `2:v7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot {
    pub panel: usize,
    pub element: Element,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(input: &'a Input, diagram: usize) -> Self {
        let drawn = &input.diagrams[diagram];
        let model = drawn.model.as_ref().and_then(|model| input.elaborate(model).model);
        let figures = veristate_draw::figures(drawn);
        let index = |figure: &Figure| {
            let mut elements: BTreeMap<Span, Vec<Element>> = BTreeMap::new();
            figure
                .elements()
                .for_each(|(element, span)| elements.entry(span).or_default().push(element));
            elements
        };
        let elements = figures.iter().map(index).collect();
        let mut stage = Self { input, diagram, model, figures, panels: Vec::new(), elements };
        stage.panels = match &stage.model {
            Some(model) => model.objects.ids().flat_map(|it| stage.panels_of(model, it)).collect(),
            None => (0..stage.figures.len()).map(|figure| Panel { figure, object: None }).collect(),
        };
        stage
    }

    /// Its own machine, then its submachines.
    fn panels_of(&self, model: &CheckedModel, object: ObjectId) -> Vec<Panel> {
        let root = model.objects[object].root;
        let own = self.figures.iter().position(|it| it.span() == model.vertices[root].span);
        let mut figures = Vec::from_iter(own);
        for vertex in model.vertices.values().filter(|it| it.object == object) {
            let shows = |&figure: &usize| self.elements[figure].contains_key(&vertex.span);
            if !figures.iter().any(shows) {
                figures.extend((0..self.figures.len()).find(shows));
            }
        }
        figures.into_iter().map(|figure| Panel { figure, object: Some(object) }).collect()
    }

    /// # Panics
    /// If there is no model, in which case there is no run to tell of either.
    pub(crate) fn narrator(&self) -> Narrator<'_> {
        let model = self.model.as_ref().expect("a run is of a model");
        Narrator::new(model, &self.input.places, &self.input.diagrams[self.diagram].invented)
    }

    /// The name of the panel's object, where there are several.
    pub(crate) fn caption(&self, panel: Panel) -> Option<&str> {
        let model = self.model.as_ref().filter(|it| it.objects.len() > 1)?;
        Some(&model.objects[panel.object?].name)
    }

    pub(crate) fn active(&self, step: &Step) -> Vec<Spot> {
        let is_state = |spot: &Spot| {
            matches!(spot.element, Element::Vertex(it)
                if matches!(self.figure(spot).vertices[it].kind, Kind::State | Kind::Final))
        };
        step.taken.after.active.iter().flat_map(|&it| self.vertex(it)).filter(is_state).collect()
    }

    pub(crate) fn fired(&self, step: &Step) -> Vec<Spot> {
        step.taken.story.fired.iter().flat_map(|&it| self.transition(it)).collect()
    }

    /// What a finding is about. Of a state that several objects have, those that end in it.
    pub(crate) fn culprits(&self, result: &CheckResult) -> Vec<Spot> {
        let Some(remark) = result.remark.as_ref().filter(|_| result.status == Status::Violated)
        else {
            return Vec::new();
        };
        let last = result.trace.as_ref().map(|it| it.steps.last().unwrap_or(&it.start));
        let involved: Vec<Spot> =
            last.iter().flat_map(|it| [self.active(it), self.fired(it)]).flatten().collect();
        let places = remark.location.iter().chain(remark.related.iter().map(|it| &it.location));
        places
            .flat_map(|place| preferring(self.around(place.span), |it| involved.contains(it)))
            .collect()
    }

    /// The unreachable states and the dead transitions among `results`.
    pub(crate) fn dead<'r>(&self, results: impl Iterator<Item = &'r CheckResult>) -> Vec<Spot> {
        let place = |result: &CheckResult| {
            let span = result.remark.as_ref()?.location.as_ref()?.span;
            match (result.status, result.id.as_str()) {
                (Status::Violated, "unreachable-state") => Some((span, true)),
                (Status::Violated, "dead-transition") => Some((span, false)),
                _ => None,
            }
        };
        let spots = |(span, is_state)| {
            let spots = (0..self.panels.len()).flat_map(move |panel| self.at(panel, span));
            spots.filter(move |it| matches!(it.element, Element::Vertex(_)) == is_state)
        };
        results.filter_map(place).flat_map(spots).collect()
    }

    fn figure(&self, spot: &Spot) -> &Figure {
        &self.figures[self.panels[spot.panel].figure]
    }

    fn at(&self, panel: usize, span: Span) -> impl Iterator<Item = Spot> {
        let elements = self.elements[self.panels[panel].figure].get(&span).into_iter().flatten();
        elements
            .filter(|&&it| it != Element::Vertex(FRAME))
            .map(move |&element| Spot { panel, element })
    }

    fn of_object(&self, object: ObjectId, span: Span) -> impl Iterator<Item = Spot> {
        let panels =
            (0..self.panels.len()).filter(move |&it| self.panels[it].object == Some(object));
        panels.flat_map(move |panel| self.at(panel, span))
    }

    /// In each panel, the smallest element that holds `span`.
    fn around(&self, span: Span) -> Vec<Spot> {
        let smallest = |panel: usize| {
            let spans = self.elements[self.panels[panel].figure].keys();
            let holding =
                spans.filter(|it| it.file == span.file && it.range().contains(&span.range().start));
            Some(self.at(panel, *holding.min_by_key(|it| (**it != span, it.range().len()))?))
        };
        (0..self.panels.len()).filter_map(smallest).flatten().collect()
    }

    fn vertex(&self, id: VertexId) -> Vec<Spot> {
        let Some(vertex) = self.model.as_ref().map(|it| &it.vertices[id]) else {
            return Vec::new();
        };
        let name = |spot: &Spot| match spot.element {
            Element::Vertex(it) => Some(&self.figure(spot).vertices[it].name),
            _ => None,
        };
        let spots = self.of_object(vertex.object, vertex.span).filter(|it| name(it).is_some());
        preferring(spots.collect(), |it| name(it) == Some(&vertex.name))
    }

    fn transition(&self, id: TransitionId) -> Vec<Spot> {
        let Some(transition) = self.model.as_ref().map(|it| &it.transitions[id]) else {
            return Vec::new();
        };
        let is_internal = transition.kind == TransitionKind::Internal;
        let fits = |spot: &Spot| match spot.element {
            Element::Vertex(_) => false,
            Element::Line(..) => is_internal,
            Element::Arrow(_) => true,
        };
        let spots: Vec<Spot> =
            self.of_object(transition.object, transition.span).filter(fits).collect();
        if spots.len() < 2 || transition.sources.len() + transition.targets.len() > 2 {
            return spots;
        }
        let ends = transition.sources.iter().chain(&transition.targets);
        let ends: Vec<Element> =
            ends.flat_map(|&it| self.vertex(it)).map(|it| it.element).collect();
        preferring(spots, |spot| {
            let Element::Arrow(arrow) = spot.element else { return false };
            let arrow = &self.figure(spot).arrows[arrow];
            ends == [arrow.source, arrow.target].map(Element::Vertex)
        })
    }
}

/// Those that are `better`, if any is.
fn preferring(mut spots: Vec<Spot>, better: impl Fn(&Spot) -> bool) -> Vec<Spot> {
    if spots.iter().any(&better) {
        spots.retain(better);
    }
    spots
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.panel, self.element)
    }
}

impl serde::Serialize for Spot {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
