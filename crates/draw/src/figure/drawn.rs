//! A machine from PlantUML, Mermaid or a modelling tool, with no reading taken.

use veristate_model::Span;
use veristate_model::checked::PseudostateKind;
use veristate_read::drawing::{self, Content, Drawing, Label, Machine, Owner, Trigger, VertexKind};

use super::{Arrow, ArrowKind, FRAME, Figure, Kind, VertexId};

/// Its submachines are among `others`.
pub(super) fn figure(drawing: &Drawing, others: &[Drawing]) -> Option<Figure> {
    let machine = machine(drawing)?;
    let mut figure = Figure::new(drawing.name.as_deref().unwrap_or_default(), drawing.span);
    let ids = machine.vertices.map(|vertex| add_vertex(&mut figure, vertex, others));
    let regions = machine
        .regions
        .map(|region| figure.add_region(region.owner.map_or(FRAME, |it| ids[it]), ""));
    for (id, region) in machine.regions.iter() {
        let state = &figure.vertices[region.owner.map_or(FRAME, |it| ids[it])];
        if state.regions.len() > 1 {
            figure.regions[regions[id]].name = region.name.clone().unwrap_or_default();
        }
    }
    for (id, vertex) in machine.vertices.iter() {
        let owner = match vertex.owner {
            Owner::Region(region) => machine.regions[region].owner,
            Owner::State(state) => Some(state),
            Owner::Machine => None,
        };
        let owner = owner.map_or(FRAME, |it| ids[it]);
        if owner != FRAME {
            figure.vertices[owner].kind = Kind::State;
        }
        let region = match vertex.owner {
            Owner::Region(region) => regions[region],
            _ => figure.first_region(owner),
        };
        figure.place(ids[id], region);
    }
    move_points_to_borders(&mut figure);
    for arrow in &machine.arrows {
        let (source, target, span) = (ids[arrow.source], ids[arrow.target], arrow.span);
        let mut label = label(&arrow.label);
        if label.is_empty() {
            label.extend(arrow.name.as_ref().map(|name| &*name.text));
        }
        let kind = match arrow.kind {
            drawing::ArrowKind::Internal if figure.vertices[source].kind == Kind::State => {
                figure.vertices[source].lines.push((label, span));
                continue;
            }
            drawing::ArrowKind::Local => ArrowKind::Local,
            _ => ArrowKind::External,
        };
        figure.arrows.push(Arrow { source, target, kind, label, span });
    }
    for note in machine.notes.iter().filter(|note| !note.text.text.trim().is_empty()) {
        add_note(&mut figure, &note.text, note.on.map(|it| ids[it]));
    }
    Some(figure)
}

fn machine(drawing: &Drawing) -> Option<&Machine> {
    match &drawing.content {
        Content::Machine(machine) => Some(machine),
        Content::Interaction(_) => None,
    }
}

fn add_vertex(figure: &mut Figure, vertex: &drawing::Vertex, others: &[Drawing]) -> VertexId {
    let id = figure.add_vertex(kind(vertex.kind), &vertex.name, vertex.span);
    let shown = &mut figure.vertices[id];
    shown.title = vertex.display.clone().unwrap_or_else(|| shown.title.replace("\\n", "\n"));
    let submachine = vertex.submachine.as_ref().and_then(|reference| {
        let is_meant = |it: &Machine| it.element.as_ref() == Some(&reference.text);
        others.iter().find(|other| machine(other).is_some_and(is_meant))?.name.as_ref()
    });
    shown.title.extend(submachine.map(|name| format!(" : {name}")));
    let behaviors = [("entry", &vertex.entry), ("do", &vertex.activity), ("exit", &vertex.exit)];
    let behaviors = behaviors.into_iter().flat_map(|(keyword, texts)| {
        texts.iter().map(move |it| (format!("{keyword} / {}", it.text), it.span))
    });
    let deferred = vertex.deferred.iter().map(trigger);
    shown.lines = (vertex.invariant.iter().map(|it| (format!("[{}]", it.text), it.span)))
        .chain(behaviors)
        .chain(deferred.map(|(event, span)| (format!("{event} / defer"), span)))
        .chain(vertex.descriptions.iter().map(|it| (it.text.clone(), it.span)))
        .collect();
    id
}

/// Only now is it known which of them hold nothing themselves.
fn move_points_to_borders(figure: &mut Figure) {
    use PseudostateKind::{EntryPoint, ExitPoint};
    let Figure { regions, vertices, .. } = figure;
    for region in regions.values_mut() {
        let is_point = |id: &mut VertexId| {
            matches!(vertices[*id].kind, Kind::Pseudostate(EntryPoint | ExitPoint))
        };
        let points: Vec<VertexId> = region.vertices.extract_if(.., is_point).collect();
        points.into_iter().for_each(|point| vertices[point].container = None);
    }
}

fn add_note(figure: &mut Figure, text: &drawing::Text, on: Option<VertexId>) {
    let note = figure.add_vertex(Kind::Note, "", text.span);
    figure.vertices[note].lines.push((text.text.clone(), text.span));
    let region = figure.region_around(on.unwrap_or(FRAME));
    figure.place(note, region);
    if let Some(source) = on {
        let (kind, label) = (ArrowKind::Anchor, String::new());
        figure.arrows.push(Arrow { source, target: note, kind, label, span: text.span });
    }
}

fn kind(kind: VertexKind) -> Kind {
    Kind::Pseudostate(match kind {
        VertexKind::State => return Kind::State,
        VertexKind::Final => return Kind::Final,
        VertexKind::Initial => PseudostateKind::Initial,
        VertexKind::Choice => PseudostateKind::Choice,
        VertexKind::Junction => PseudostateKind::Junction,
        VertexKind::Fork => PseudostateKind::Fork,
        VertexKind::Join => PseudostateKind::Join,
        VertexKind::ShallowHistory => PseudostateKind::ShallowHistory,
        VertexKind::DeepHistory => PseudostateKind::DeepHistory,
        VertexKind::EntryPoint => PseudostateKind::EntryPoint,
        VertexKind::ExitPoint => PseudostateKind::ExitPoint,
        VertexKind::Terminate => PseudostateKind::Terminate,
    })
}

fn label(label: &Label) -> String {
    match label {
        Label::None => String::new(),
        Label::Raw(text) => text.text.clone(),
        Label::Parts { triggers, guard, effects } => {
            let triggers: Vec<String> = triggers.iter().map(|it| trigger(it).0).collect();
            let mut label = triggers.join(", ");
            let guard = guard.as_ref().map(|it| it.text.trim()).filter(|it| !it.is_empty());
            label.extend(guard.map(|it| match it.starts_with('[') && it.ends_with(']') {
                true => format!(" {it}"),
                false => format!(" [{it}]"),
            }));
            for (index, effect) in effects.iter().enumerate() {
                label += if index == 0 { " / " } else { "; " };
                label += effect.text.trim();
            }
            label.trim().to_owned()
        }
    }
}

fn trigger(trigger: &Trigger) -> (String, Span) {
    match trigger {
        Trigger::Named(name) => (name.text.clone(), name.span),
        Trigger::Time(time) => (format!("after({})", time.text), time.span),
        Trigger::Change(condition) => (format!("when({})", condition.text), condition.span),
        Trigger::Any(span) => ("all".to_owned(), *span),
    }
}
