//! What UML 2.5.1 forbids and the language allows. Each hint names the constraint of clause 14.5,
//! or the clause whose text has the rule.

use super::Rules;
use crate::check::chart::{Kind, ROOT, Transition, Vertex};
use crate::checked::{PseudostateKind as Pseudostate, VertexId};

fn required_by(rule: &str) -> String {
    format!("`--strict` holds the model to UML 2.5.1 ({rule}); without it, this is allowed")
}

impl<'b> Rules<'_, 'b> {
    pub(super) fn relaxed_constraints(&mut self) {
        let chart = self.chart;
        for region in chart.regions.values() {
            for (kind, rule) in [
                (Pseudostate::ShallowHistory, "Region::shallow_history_vertex"),
                (Pseudostate::DeepHistory, "Region::deep_history_vertex"),
            ] {
                let vertices = region.vertices.iter().map(|&each| &chart.vertices[each]);
                for extra in vertices.filter(|each| each.kind.is(kind)).skip(1) {
                    let message =
                        format!("{} is not the only one in its region", extra.described());
                    self.refuse_vertex(extra, message, &required_by(rule));
                }
            }
        }
        for vertex in chart.vertices.values() {
            self.strict_vertex(vertex);
        }
        for transition in chart.transitions.values() {
            for &target in &transition.targets {
                self.strict_segment(transition, transition.sources[0], target);
            }
        }
    }

    fn strict_vertex(&mut self, vertex: &'b Vertex) {
        let (fault, rule) = match vertex.kind {
            _ if self.chart.has_gaps => return,
            Kind::Pseudostate(Pseudostate::Fork) if vertex.incoming.len() != 1 => {
                ("must have exactly one way in", "Pseudostate::fork_vertex")
            }
            Kind::Pseudostate(Pseudostate::Join) if vertex.outgoing.len() > 1 => {
                ("must have exactly one way out", "Pseudostate::join_vertex")
            }
            Kind::State if vertex.regions.is_empty() && !vertex.connection_points.is_empty() => {
                ("has connection points, but nothing inside it", "State::composite_states")
            }
            _ => return,
        };
        self.refuse_vertex(vertex, format!("{} {fault}", vertex.described()), &required_by(rule));
    }

    fn strict_segment(&mut self, transition: &Transition, source: VertexId, target: VertexId) {
        let chart = self.chart;
        let (from, to) = (&chart.vertices[source], &chart.vertices[target]);
        let labelled = transition.guard.is_some() || !transition.triggers.is_empty();
        let from_fork = from.kind.is(Pseudostate::Fork);
        let common = chart.common_state(source, target);
        let regions =
            chart.region_holding(common, source).zip(chart.region_holding(common, target));
        // A submachine's own connection points are the only vertices that its user may name.
        let is_foreign = |&end: &VertexId| {
            let Vertex { site, kind, .. } = chart.vertices[end];
            let user = chart.instances_around(site.instance).nth(1);
            let is_port =
                kind.is_connection_point() && chart.instances[site.instance].host == site.state;
            site.instance != transition.site.instance
                && !(is_port && user == Some(transition.site.instance))
        };
        let faults = [
            (
                from_fork && transition.guard.is_some(),
                "a transition out of a fork has a guard",
                "Transition::fork_segment_guards",
            ),
            (
                from_fork && to.kind.is_pseudostate(),
                "a transition out of a fork does not lead to a state",
                "Transition::fork_segment_state",
            ),
            (
                to.kind.is(Pseudostate::Join) && labelled,
                "a transition into a join has a trigger or a guard",
                "Transition::join_segment_guards",
            ),
            (
                transition.sources.iter().any(is_foreign) || is_foreign(&target),
                "this transition crosses the border of a submachine, and not at a connection point",
                "Transition::transition_vertices",
            ),
            (
                common != ROOT && regions.is_some_and(|(one, other)| one != other),
                "this transition runs between two regions of one state",
                "clause 14.2.3",
            ),
        ];
        for (_, message, rule) in faults.into_iter().filter(|(applies, ..)| *applies) {
            self.refuse(transition, message, &required_by(rule));
        }
        let without_start =
            to.regions.iter().find(|&&region| chart.regions[region].initial.is_none());
        if let Some(&region) = without_start.filter(|_| !chart.has_gaps && common != target) {
            let message = format!(
                "{} is entered here, but has no initial transition",
                chart.describe_region(region)
            );
            self.refuse(transition, message, &required_by("clause 14.2.3"));
        }
    }
}
