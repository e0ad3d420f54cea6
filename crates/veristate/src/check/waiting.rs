//! The words for states that wait for ever, and the doubt whether a sketch means them to.

use veristate_decide::{Defect, Trace};
use veristate_model::checked::{EventId, EventKind, ObjectId, TransitionId, VertexId};
use veristate_read::DiagramKind;

use super::wording::Writer;
use crate::{Remark, words};

impl Writer<'_> {
    /// Why a deadlock may be meant, if every state that waits in it may be.
    pub(crate) fn doubt(&self, defect: &Defect) -> Option<&'static str> {
        let Defect::Deadlock { blocked } = defect else { return None };
        let doubts: Option<Vec<_>> = blocked.iter().map(|&state| self.doubt_of(state)).collect();
        doubts?.first().copied()
    }

    fn doubt_of(&self, state: VertexId) -> Option<&'static str> {
        let span = self.model.vertices[state].span;
        self.drawn.doubtful_ends.iter().find(|(end, _)| *end == span).map(|&(_, why)| why)
    }

    pub(crate) fn deadlock(
        &self,
        state: VertexId,
        blocked: &[VertexId],
        run: Option<&Trace>,
    ) -> Remark {
        let name = self.narrator.vertex(state);
        let others = blocked.iter().copied().filter(|&other| other != state);
        if others.clone().next().is_some() {
            let all =
                std::iter::once(state).chain(others.clone()).map(|it| self.narrator.vertex(it));
            let message =
                format!("nothing can happen any more: {} wait for ever", words::names(all, "and"));
            let here = self.model.vertices[state].span;
            let spans = others.map(|it| self.model.vertices[it].span).filter(|&span| span != here);
            let related = self.pointers(spans, "waits too");
            let hint = self.hint_on_waiting(state, run);
            return Remark { related, ..Remark::new(message).with_hint(hint) };
        }
        if self.ways_out(state).is_empty() && self.open_call(state, run).is_none() {
            return self.dead_end(state);
        }
        Remark::new(format!("a run can get stuck in `{name}`, where nothing can happen any more"))
            .with_hint(self.hint_on_waiting(state, run))
    }

    fn dead_end(&self, state: VertexId) -> Remark {
        let name = self.narrator.vertex(state);
        let remark = Remark::new(format!("a run can get stuck in `{name}`, which has no way out"));
        let mark = self.how_to_mark_an_end(state);
        if let Some(twin) = self.slips.twin_state(state) {
            return self.with_twin(remark, state, twin);
        }
        if let Some(doubt) = self.doubt_of(state) {
            return remark.with_hint(format!("this may be meant, since {doubt}; {mark}"));
        }
        match self.slips.copy_beside(state).filter(|_| self.drawn.is_sketch) {
            Some(copy) => Remark {
                related: self.pointers([self.model.transitions[copy].span], "drawn twice"),
                ..remark.with_hint(format!(
                    "this looks like a slip of the pen: the second `{}` may be meant to leave `{name}`; {mark}",
                    self.model.transitions[copy].subject
                ))
            },
            None => remark.with_hint(format!("add a transition out of it; {mark}")),
        }
    }

    pub(crate) fn stuck_object(
        &self,
        object: ObjectId,
        state: VertexId,
        run: Option<&Trace>,
    ) -> Remark {
        let message = format!(
            "`{}` can get stuck in `{}` for ever, while others go on",
            self.model.objects[object].name, self.model.vertices[state].name
        );
        let hint = self.hint_on_waiting(state, run);
        Remark::new(message).with_hint(hint)
    }

    /// The transitions out of a state and the states around it.
    fn ways_out(&self, state: VertexId) -> Vec<TransitionId> {
        let own = self.model.vertices[state].outgoing.iter().copied();
        // A state around it does not complete while this one is active.
        let around = self.model.ancestors(state).flat_map(|it| &self.model.vertices[it].outgoing);
        own.chain(around.copied().filter(|&id| !self.model.transitions[id].triggers.is_empty()))
            .collect()
    }

    /// The operation that the object of `state` called in its last step of `run`, and so still waits for.
    fn open_call(&self, state: VertexId, run: Option<&Trace>) -> Option<EventId> {
        let (object, run) = (self.model.vertices[state].object, run?);
        let last = run.steps.iter().rfind(|step| step.story.object == Some(object));
        let sent = last.unwrap_or(&run.start).story.sent.iter().rfind(|it| it.sender == object)?;
        let event = sent.message.event;
        matches!(self.model.events[event].kind, EventKind::Operation { .. }).then_some(event)
    }

    fn hint_on_waiting(&self, state: VertexId, run: Option<&Trace>) -> String {
        match self.open_call(state, run) {
            Some(operation) => format!(
                "`{}` has called `{}`, and takes no event until that returns; \
                 if the callee may call back or defer it, send a signal instead",
                self.model.objects[self.model.vertices[state].object].name,
                self.event(operation)
            ),
            None => {
                format!("{}; {}", self.what_it_waits_for(state), self.how_to_mark_an_end(state))
            }
        }
    }

    fn what_it_waits_for(&self, state: VertexId) -> String {
        let name = self.narrator.vertex(state);
        let ways_out = self.ways_out(state);
        let events = self.triggers(ways_out.iter().copied());
        if let Some(slip) = events.iter().find_map(|&event| self.slips.twin_event(event)) {
            slip
        } else if ways_out.is_empty() {
            format!("`{name}` has no way out")
        } else if events.is_empty() {
            format!("no transition out of `{name}` is enabled")
        } else {
            let events = words::names(events.iter().map(|&event| self.event(event)), "or");
            format!("`{name}` waits for {events}, and nothing that it accepts can come any more")
        }
    }

    fn how_to_mark_an_end(&self, state: VertexId) -> String {
        let name = &self.model.vertices[state].name;
        match self.drawn.kind {
            DiagramKind::Model => format!("if a run may end there, declare it `idle state {name}`"),
            _ => format!(
                "if a run may end there, lead it to a final state or add {}",
                self.line(&format!("idle {}", veristate_export::as_name(name)))
            ),
        }
    }
}
