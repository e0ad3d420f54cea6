//! The targets of a fork, and the sources of a join, must be able to be active together.

use super::Rules;
use crate::checked::{PseudostateKind, VertexId};
use crate::{Diagnostic, Span};

impl Rules<'_, '_> {
    pub(super) fn orthogonality(&mut self) {
        for vertex in self.chart.vertices.values() {
            if vertex.kind.is(PseudostateKind::Fork) {
                let targets =
                    self.outgoing(vertex).flat_map(|each| &each.targets).copied().collect();
                self.orthogonal(targets, "fork", &vertex.subject, vertex.span);
            } else if vertex.kind.is(PseudostateKind::Join) {
                let sources =
                    self.incoming(vertex).flat_map(|each| &each.sources).copied().collect();
                self.orthogonal(sources, "join", &vertex.subject, vertex.span);
            }
        }
        for transition in self.chart.transitions.values() {
            self.orthogonal(
                transition.sources.clone(),
                "join",
                &transition.subject,
                transition.span,
            );
            self.orthogonal(
                transition.targets.clone(),
                "fork",
                &transition.subject,
                transition.span,
            );
        }
    }

    /// If any two ends clash then two neighbours in preorder do, so only those are compared.
    fn orthogonal(&mut self, mut ends: Vec<VertexId>, what: &str, subject: &str, span: Span) {
        ends.sort_by_key(|&end| self.chart.vertices[end].position());
        let mut pairs = ends.iter().zip(ends.iter().skip(1));
        let Some((one, other, clash)) =
            pairs.find_map(|(&one, &other)| Some((one, other, self.clash(one, other)?)))
        else {
            return;
        };
        let side = if what == "fork" { "targets" } else { "sources" };
        let hint = format!("the {side} of a {what} must lie in different regions of one state");
        let mut error =
            Diagnostic::error(span, clash).of_check("orthogonality").about(subject).with_hint(hint);
        for end in [one, other].map(|end| &self.chart.vertices[end]) {
            error = error.with_related(end.span, format!("`{}` is declared here", end.name));
        }
        error.related.dedup();
        self.report.add(error);
    }

    /// Why two vertices are not orthogonal. `one` comes first in preorder.
    fn clash(&self, one: VertexId, other: VertexId) -> Option<String> {
        let chart = self.chart;
        let (first, second) = (chart.vertices[one].name, chart.vertices[other].name);
        if one == other {
            return Some(format!("`{first}` stands twice where different regions are needed"));
        }
        let state = chart.common_state(one, other);
        if state == one {
            return Some(format!(
                "`{first}` and `{second}` are not side by side: `{second}` lies inside `{first}`"
            ));
        }
        match (chart.region_holding(state, one), chart.region_holding(state, other)) {
            (Some(region), Some(other)) if region == other => Some(format!(
                "`{first}` and `{second}` cannot be active together: both lie in {}",
                chart.describe_region(region)
            )),
            (Some(_), Some(_)) => None,
            _ => Some(format!(
                "`{first}` and `{second}` are not side by side: `{first}` lies on the border of `{}`, in none of its regions",
                chart.vertices[state].name
            )),
        }
    }
}
