//! Well-formedness: the rules of docs/well-formedness.md that need a whole chart.
//!
//! Names that are used twice are found while the chart is built. If the chart has gaps, no rule
//! says that something is missing.

mod orthogonality;
mod strict;
mod transitions;
mod vertices;

use super::chart::{Chart, Transition, Vertex};
use super::report::{Report, ill_formed};

pub(super) fn check(chart: &Chart, strict: bool, report: &mut Report) {
    let mut rules = Rules { chart, report };
    rules.top_regions();
    rules.static_cycles();
    for vertex in chart.vertices.values() {
        rules.vertex(vertex);
    }
    for transition in chart.transitions.values().filter(|each| !each.targets.is_empty()) {
        rules.transition(transition);
    }
    rules.orthogonality();
    if strict {
        rules.relaxed_constraints();
    }
}

struct Rules<'a, 'b> {
    chart: &'b Chart<'a>,
    report: &'b mut Report,
}

impl<'a, 'b> Rules<'a, 'b> {
    fn refuse_vertex(&mut self, vertex: &Vertex, message: impl Into<String>, hint: &str) {
        self.report.add(ill_formed(vertex.span, &vertex.subject, message, hint));
    }

    fn refuse(&mut self, transition: &Transition, message: impl Into<String>, hint: &str) {
        self.report.add(ill_formed(transition.span, &transition.subject, message, hint));
    }

    fn outgoing(
        &self,
        vertex: &'b Vertex,
    ) -> impl Iterator<Item = &'b Transition<'a>> + use<'a, 'b> {
        let chart = self.chart;
        vertex.outgoing.iter().map(move |&id| &chart.transitions[id])
    }

    fn incoming(
        &self,
        vertex: &'b Vertex,
    ) -> impl Iterator<Item = &'b Transition<'a>> + use<'a, 'b> {
        let chart = self.chart;
        vertex.incoming.iter().map(move |&id| &chart.transitions[id])
    }
}
