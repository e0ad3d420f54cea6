//! What each kind of vertex needs, and what it cannot have.

use super::Rules;
use crate::check::chart::{Kind, ROOT, Transition, Vertex};
use crate::check::cycles;
use crate::check::report::ill_formed;
use crate::checked::{PseudostateKind as Pseudostate, VertexId};
use crate::syntax::Guard;

impl<'b> Rules<'_, 'b> {
    pub(super) fn top_regions(&mut self) {
        if self.chart.has_gaps {
            return;
        }
        let root = &self.chart.vertices[ROOT];
        if root.regions.is_empty() {
            let message = format!("the machine `{}` has no states", root.name);
            self.refuse_vertex(root, message, "start with `initial -> Idle` and `state Idle`");
        }
        for &id in &root.regions {
            let region = &self.chart.regions[id];
            if region
                .initial
                .is_some_and(|initial| !self.chart.vertices[initial].outgoing.is_empty())
            {
                continue;
            }
            let vertices = region.vertices.iter().map(|&each| &self.chart.vertices[each]);
            let first = vertices
                .into_iter()
                .find(|each| each.kind == Kind::State)
                .map_or("Idle", |it| it.name);
            let message = format!("{} has no initial transition", self.chart.describe_region(id));
            let span = if region.name.is_some() { region.span } else { root.span };
            let hint = format!("say where it starts: `initial -> {first}`");
            self.report.add(ill_formed(span, &root.subject, message, hint));
        }
    }

    /// A path through junctions is chosen before anything runs, so it must have an end.
    pub(super) fn static_cycles(&mut self) {
        let chart = self.chart;
        let is_static = |vertex: &Vertex| {
            vertex.kind.is(Pseudostate::Junction) || vertex.kind.is_connection_point()
        };
        let successors = chart.vertices.map(|vertex| {
            let segments = vertex.outgoing.iter().filter(|_| is_static(vertex));
            segments.flat_map(|&id| &chart.transitions[id].targets).copied().collect()
        });
        cycles::for_each(&successors, |cycle: &[VertexId]| {
            let first = &chart.vertices[cycle[0]];
            let message = format!(
                "{} leads back to itself with no state or choice on the way",
                first.described()
            );
            self.refuse_vertex(
                first,
                message,
                "a loop needs a `choice`, whose guards see what the effects have changed",
            );
        });
    }

    pub(super) fn vertex(&mut self, vertex: &'b Vertex) {
        self.else_guards(vertex);
        match vertex.kind {
            Kind::Final | Kind::Pseudostate(Pseudostate::Terminate) => {
                for transition in self.outgoing(vertex) {
                    let message = format!("nothing can leave {}", vertex.described());
                    self.refuse(
                        transition,
                        message,
                        "make it a state, or start from the state around it",
                    );
                }
            }
            Kind::Pseudostate(Pseudostate::Initial) => {
                self.default_way(vertex, "initial transition")
            }
            Kind::Pseudostate(Pseudostate::ShallowHistory | Pseudostate::DeepHistory) => {
                self.default_way(vertex, "default transition");
            }
            Kind::Pseudostate(kind) if !self.chart.has_gaps => self.ways(vertex, kind),
            _ => {}
        }
    }

    /// The one transition out of an initial pseudostate or a history.
    fn default_way(&mut self, vertex: &'b Vertex, what: &str) {
        let region = vertex.container.expect("only connection points lie in no region");
        let owner = match vertex.kind {
            Kind::Pseudostate(Pseudostate::Initial) => self.chart.describe_region(region),
            _ => vertex.described(),
        };
        for (position, transition) in self.outgoing(vertex).enumerate() {
            if position > 0 {
                let message = format!("{owner} has more than one {what}");
                self.refuse(
                    transition,
                    message,
                    "keep one, and lead it to a `choice` if there are several ways",
                );
            }
            if transition.guard.is_some() {
                let message = format!("the {what} of {owner} has a guard");
                self.refuse(
                    transition,
                    message,
                    "lead it to a `choice`, and put the guards after that",
                );
            }
            if !transition.targets.iter().all(|&target| self.chart.is_in_region(target, region)) {
                let message =
                    format!("the {what} leads out of {}", self.chart.describe_region(region));
                self.refuse(transition, message, "lead it to a vertex inside the region");
            }
        }
    }

    fn ways(&mut self, vertex: &'b Vertex, kind: Pseudostate) {
        let ways_in = self.incoming(vertex).map(|each| each.sources.len()).sum::<usize>();
        let ways_out = self.outgoing(vertex).map(|each| each.targets.len()).sum::<usize>();
        let (needs_in, needs_out) = match kind {
            Pseudostate::Choice | Pseudostate::Junction => (1, 1),
            Pseudostate::Fork => (0, 2),
            Pseudostate::Join => (2, 1),
            Pseudostate::ExitPoint if ways_in > 0 => (0, 1),
            _ => (0, 0),
        };
        for (has, needs, direction) in [(ways_in, needs_in, "in"), (ways_out, needs_out, "out")] {
            if has < needs {
                let lack = if needs == 1 { "has no way" } else { "needs at least two ways" };
                let message = format!("{} {lack} {direction}", vertex.described());
                self.refuse_vertex(
                    vertex,
                    message,
                    "add the missing transition, or remove this vertex",
                );
            }
        }
    }

    fn else_guards(&mut self, vertex: &'b Vertex) {
        let is_else =
            |transition: &&Transition| matches!(transition.guard, Some((_, Guard::Else(_))));
        for (position, transition) in self.outgoing(vertex).filter(is_else).enumerate() {
            if vertex.kind == Kind::State || vertex.kind.is(Pseudostate::Fork) {
                let message = format!(
                    "`[else]` cannot stand on a transition out of a {}",
                    vertex.kind.noun()
                );
                self.refuse(
                    transition,
                    message,
                    "write the condition out, or branch at a `choice` or a `junction`",
                );
            } else if position > 0 {
                let message = format!("{} has more than one `[else]`", vertex.described());
                self.refuse(transition, message, "give all but one a condition");
            }
        }
    }
}
