//! What a transition may connect.

use super::Rules;
use crate::check::chart::{ROOT, Transition, Vertex};
use crate::checked::{PseudostateKind as Pseudostate, TransitionKind, VertexId};

impl Rules<'_, '_> {
    pub(super) fn transition(&mut self, transition: &Transition) {
        for &source in &transition.sources {
            self.source(transition, source);
            // With several of each, every pair is covered: orthogonality ties the ends of a side together.
            self.course(transition, source, transition.targets[0]);
        }
        for &target in &transition.targets {
            self.target(transition, target);
            self.course(transition, transition.sources[0], target);
        }
    }

    fn source(&mut self, transition: &Transition, source: VertexId) {
        let source = &self.chart.vertices[source];
        if !source.kind.is_pseudostate() {
            return;
        }
        if transition.sources.len() > 1 {
            let message = format!("{} cannot be one of several sources", source.described());
            self.refuse(transition, message, "only states can be active together");
        } else if !transition.triggers.is_empty() {
            let message =
                format!("a transition out of {} cannot have a trigger", source.described());
            self.refuse(transition, message, "an object waits for events only in a state; put one in between, or move the trigger to the transition before");
        }
    }

    fn target(&mut self, transition: &Transition, target: VertexId) {
        let (source, target) =
            (&self.chart.vertices[transition.sources[0]], &self.chart.vertices[target]);
        if !target.kind.is(Pseudostate::Join) && !target.kind.is(Pseudostate::ExitPoint) {
            return;
        }
        if transition.sources.len() + transition.targets.len() > 2 {
            let message =
                format!("a transition with several ends cannot lead to {}", target.described());
            self.refuse(transition, message, "write one transition from each source");
        } else if source.kind.is(Pseudostate::Fork) {
            let message = format!("a fork cannot lead to {}", target.described());
            self.refuse(transition, message, "put a state in between");
        } else if target.kind.is(Pseudostate::Join) && source.kind.is_pseudostate() {
            let message = format!("each way into {} must come from a state", target.described());
            self.refuse(
                transition,
                message,
                "put a state in between; to merge alternatives, use a `junction`",
            );
        }
    }

    /// Where a transition may run.
    fn course(&mut self, transition: &Transition, source: VertexId, target: VertexId) {
        let chart = self.chart;
        let (from, to) = (&chart.vertices[source], &chart.vertices[target]);
        let owner = |point: &Vertex| chart.vertices[point.site.state].name.to_owned();
        let top_regions =
            chart.region_holding(ROOT, source).zip(chart.region_holding(ROOT, target));
        let within = |state, vertex| chart.region_holding(state, vertex).is_some();
        let to_exit_point = to.kind.is(Pseudostate::ExitPoint);
        let stays_in = |state| within(state, target) || (to_exit_point && to.site.state == state);
        if let Some((one, other)) = top_regions.filter(|(one, other)| one != other) {
            let (one, other) = (chart.describe_region(one), chart.describe_region(other));
            let hint = "top regions run side by side; send a signal, or test `in State`";
            self.refuse(transition, format!("this transition runs from {one} to {other}"), hint);
        } else if from.kind.is(Pseudostate::EntryPoint) {
            if !stays_in(from.site.state) && target != from.site.state {
                let message = format!(
                    "a transition out of {} must stay inside `{}`",
                    from.described(),
                    owner(from)
                );
                self.refuse(
                    transition,
                    message,
                    "an entry point leads in; to lead out, use an `exitpoint`",
                );
            }
        } else if to_exit_point && !within(to.site.state, source) && source != to.site.state {
            let message =
                format!("{} can only be reached from inside `{}`", to.described(), owner(to));
            self.refuse(
                transition,
                message,
                "an exit point leads out; to lead in, use an `entrypoint`",
            );
        } else if transition.kind == TransitionKind::Local && !stays_in(source) {
            let message = format!(
                "a local transition must stay inside its source, but `{}` is not inside `{}`",
                to.name, from.name
            );
            self.refuse(
                transition,
                message,
                "remove `local`, or use `on` for a transition that leaves nothing",
            );
        } else if top_regions.is_none() && !to_exit_point {
            let point = if within(ROOT, source) { to } else { from };
            let message = format!(
                "{} belongs to the machine, so this transition would leave the machine",
                point.described()
            );
            self.refuse(
                transition,
                message,
                "connect it where the machine is used as a submachine",
            );
        }
    }
}
