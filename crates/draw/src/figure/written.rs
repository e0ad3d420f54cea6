//! A machine in the model language, with its redefinitions merged and its submachines folded.

use veristate_export::{instantiation, label, member_text};
use veristate_model::Span;
use veristate_model::arena::IdMap;
use veristate_model::chart::{self, Chart, OUTERMOST, ROOT};
use veristate_model::checked::{self, PseudostateKind, TransitionKind};
use veristate_model::syntax::{self, Label, Member};

use super::{Arrow, ArrowKind, FRAME, Figure, Kind, VertexId};

pub(super) fn figures(file: &syntax::File) -> Vec<Figure> {
    chart::charts(file).iter().map(figure).collect()
}

fn figure(chart: &Chart) -> Figure {
    let root = &chart.vertices[ROOT];
    let mut figure = Figure::new(root.name, root.span);
    // What lies inside a submachine is shown by its state.
    let mut shown: IdMap<checked::VertexId, VertexId> = chart.vertices.map(|_| FRAME);
    let mut regions = chart.regions.map(|_| None);
    for (id, vertex) in chart.vertices.iter() {
        if let Some(parent) = vertex.parent {
            let is_own = |it: &chart::Vertex| it.site.instance == OUTERMOST;
            shown[id] = shown[parent];
            if !(is_own(vertex) || vertex.container.is_none() && is_own(&chart.vertices[parent])) {
                continue;
            }
            shown[id] = figure.add_vertex(kind(vertex.kind), vertex.name, vertex.span);
            match vertex.container.and_then(|it| regions[it]) {
                Some(region) => figure.place(shown[id], region),
                None => figure.attach(shown[id], shown[parent]),
            }
        }
        describe(&mut figure.vertices[shown[id]], vertex, chart);
        if vertex.submachine.is_none() && vertex.site.instance == OUTERMOST {
            for &region in &vertex.regions {
                let name = chart.regions[region].name.unwrap_or_default();
                regions[region] = Some(figure.add_region(shown[id], name));
            }
        }
    }
    for transition in chart.transitions.values().filter(|it| it.site.instance == OUTERMOST) {
        let ends =
            |ends: &[checked::VertexId]| ends.iter().map(|&it| shown[it]).collect::<Vec<_>>();
        add_transition(
            &mut figure,
            transition,
            &ends(&transition.sources),
            &ends(&transition.targets),
        );
    }
    figure
}

fn kind(kind: chart::Kind) -> Kind {
    match kind {
        chart::Kind::State => Kind::State,
        chart::Kind::Final => Kind::Final,
        chart::Kind::Pseudostate(kind) => Kind::Pseudostate(kind),
    }
}

fn describe(shown: &mut super::Vertex, vertex: &chart::Vertex, chart: &Chart) {
    let origin = vertex.submachine.and_then(|it| chart.instances[it].origin);
    shown.title.extend(origin.map(|(_, it)| format!(" : {}", instantiation(it))));
    if vertex.idle {
        shown.title += " {idle}";
    }
    let invariants = vertex.invariants.iter().filter(|it| it.0.instance == OUTERMOST);
    let invariants = invariants.map(|&(_, it)| (Member::Invariant(it.clone()), it.span));
    let behaviors =
        vertex.behaviors.iter().map(|&(_, it)| (Member::Behavior(it.clone()), it.behavior.span));
    let members = invariants.chain(behaviors).map(|(member, span)| (member_text(&member), span));
    let deferred = vertex.deferred.iter().map(|it| (format!("{} / defer", it.text), it.span));
    shown.lines = members.chain(deferred).collect();
}

/// Several sources or targets in one line get the bar that UML draws for them.
fn add_transition(
    figure: &mut Figure,
    transition: &chart::Transition,
    sources: &[VertexId],
    targets: &[VertexId],
) {
    let (label, span) = (words(transition), transition.span);
    let kind = if transition.kind == TransitionKind::Local {
        ArrowKind::Local
    } else {
        ArrowKind::External
    };
    match (sources, targets) {
        ([], _) => {}
        (&[state], []) => figure.vertices[state].lines.push((label, span)),
        (&[source], &[target]) => {
            figure.arrows.push(Arrow { source, target, kind, label, span });
        }
        _ => {
            let bar = add_bar(figure, sources, targets, span);
            let ways_in = sources.iter().map(|&source| (source, bar));
            let ways_out = targets.iter().map(|&target| (bar, target));
            let labelled = if sources.len() == 1 { 0 } else { sources.len() };
            for (index, (source, target)) in ways_in.chain(ways_out).enumerate() {
                let label = if index == labelled { label.clone() } else { String::new() };
                figure.arrows.push(Arrow {
                    source,
                    target,
                    kind: ArrowKind::External,
                    label,
                    span,
                });
            }
        }
    }
}

/// In the innermost region that holds every end.
fn add_bar(
    figure: &mut Figure,
    sources: &[VertexId],
    targets: &[VertexId],
    span: Span,
) -> VertexId {
    let around = |end| figure.ancestry(end).filter_map(|it| figure.vertices[it].container);
    let holds_all =
        |&region: &_| sources.iter().chain(targets).all(|&end| around(end).any(|it| it == region));
    let region = around(sources[0]).find(holds_all).filter(|&it| it != super::SHEET);
    let region = region.unwrap_or_else(|| figure.first_region(FRAME));
    let kind = if sources.len() == 1 { PseudostateKind::Fork } else { PseudostateKind::Join };
    let bar = figure.add_vertex(Kind::Pseudostate(kind), "", span);
    figure.place(bar, region);
    bar
}

fn words(transition: &chart::Transition) -> String {
    let words = label(&Label {
        triggers: transition.triggers.iter().map(|it| it.1.clone()).collect(),
        guard: transition.guard.map(|it| it.1.clone()),
        effect: transition.effect.map(|it| it.1.clone()),
    });
    match transition.name {
        Some(name) if words.is_empty() => name.text.clone(),
        Some(name) => format!("{}: {words}", name.text),
        None => words,
    }
}
