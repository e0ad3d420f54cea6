//! The words for what is drawn and never happens.

use veristate_model::Span;
use veristate_model::checked::{
    Guard, PseudostateKind, Transition, TransitionId, Trigger, VertexId,
};

use super::wording::Writer;
use crate::{Remark, words};

impl Writer<'_> {
    pub(crate) fn unreachable(&self, state: VertexId) -> Remark {
        let remark = Remark::new(format!("no run enters `{}`", self.drawn_name(state)));
        let ways_in =
            self.model.vertices[state].incoming.iter().map(|&id| &self.model.transitions[id]);
        let ways_in: Vec<Span> =
            ways_in.filter(|it| it.sources != [state]).map(|it| it.span).collect();
        if !ways_in.is_empty() {
            let related = self.pointers(ways_in, "never fires");
            return Remark { related, ..remark.with_hint("no transition into it ever fires") };
        }
        match self.slips.twin_state(state) {
            Some(twin) => self.with_twin(remark, state, twin),
            None => {
                remark.with_hint("nothing leads to it: draw a transition into it, or remove it")
            }
        }
    }

    pub(crate) fn dead_transition(&self, id: TransitionId) -> Remark {
        let transition = &self.model.transitions[id];
        let remark = Remark::new(format!("no run fires `{}`", transition.subject));
        if let Some(winner) = self.always_first(transition) {
            return Remark {
                related: self.pointers([winner.span], "always fires first"),
                ..remark
                    .with_hint("a transition with no trigger fires before any event is looked at")
            };
        }
        remark.with_hint(match self.model.vertices[transition.sources[0]].pseudostate() {
            Some(kind) => self.why_no_segment(transition, kind),
            None => self.why_no_event(id),
        })
    }

    /// A completion transition that leaves the source of `transition` before any event can.
    fn always_first(&self, transition: &Transition) -> Option<&Transition> {
        let source = &self.model.vertices[transition.sources[0]];
        let state = source.state().filter(|_| !transition.triggers.is_empty())?;
        let completes_at_once = state.regions.is_empty() && state.do_activity.is_empty();
        let mut others = source.outgoing.iter().map(|&other| &self.model.transitions[other]);
        others.find(|it| {
            completes_at_once && it.triggers.is_empty() && matches!(it.guard, Guard::None)
        })
    }

    fn why_no_segment(&self, segment: &Transition, kind: PseudostateKind) -> String {
        let source = &self.model.vertices[segment.sources[0]];
        let name = &source.name;
        match (kind, &segment.guard) {
            (PseudostateKind::Initial, _) => {
                "its region is never entered by default, but only by transitions to a vertex inside it".to_owned()
            }
            _ if source.incoming.is_empty() => format!("nothing leads to `{name}`"),
            (PseudostateKind::ShallowHistory | PseudostateKind::DeepHistory, _) => {
                format!("no run comes to `{name}` before it has something to remember")
            }
            (PseudostateKind::Join, _) => format!("no run takes all transitions into `{name}` together"),
            (_, Guard::If(_)) => format!("its guard is never true when a run comes to `{name}`"),
            (_, Guard::Else) => format!("another guard is true whenever a run comes to `{name}`"),
            (_, Guard::None) => format!("no run gets through `{name}`"),
        }
    }

    fn why_no_event(&self, id: TransitionId) -> String {
        let transition = &self.model.transitions[id];
        let state = &self.model.vertices[transition.sources[0]].name;
        let events = self.triggers([id]);
        if let Some(slip) = events.iter().find_map(|&event| self.slips.twin_event(event)) {
            return slip;
        }
        let names = words::names(events.iter().map(|&event| self.event(event)), "or");
        match (events.is_empty(), &transition.guard) {
            (true, Guard::None) if transition.triggers.is_empty() => {
                format!("it waits until `{state}` has completed, which never happens")
            }
            (true, Guard::None) if matches!(transition.triggers[..], [Trigger::Time(_)]) => {
                format!("no run stays in `{state}` until its time is up")
            }
            (true, Guard::None) => format!("its trigger never occurs while `{state}` is active"),
            (true, _) => "its guard is never true when it is looked at".to_owned(),
            (false, Guard::None) => {
                format!("{names} never comes in `{state}`, or another transition always takes it")
            }
            (false, _) => format!("{names} never comes in `{state}` while the guard is true"),
        }
    }
}
