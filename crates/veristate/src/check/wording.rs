//! What is wrong, in plain words and the diagram's own names, with the likeliest cure.

use veristate_decide::{Defect, Subject, Trace, TraceStep, Violated};
use veristate_model::Span;
use veristate_model::checked::{CheckedModel, EventId, ObjectId, TransitionId, Trigger, VertexId};
use veristate_read::{Diagram, DiagramKind};
use veristate_semantics::Fault;

use super::scenario::Teller;
use super::slips::Slips;
use crate::narrate::Narrator;
use crate::{Related, Remark, words};

/// How many other places a finding points at.
const RELATED: usize = 6;

pub(crate) struct Writer<'a> {
    pub narrator: &'a Narrator<'a>,
    pub model: &'a CheckedModel,
    pub drawn: &'a Diagram,
    pub slips: Slips<'a>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(narrator: &'a Narrator<'a>, drawn: &'a Diagram) -> Self {
        Self { narrator, model: narrator.model, drawn, slips: Slips::new(narrator) }
    }

    pub(crate) fn subject(&self, subject: Subject) -> String {
        match subject {
            Subject::Vertex(vertex) => self.model.vertices[vertex].subject.clone(),
            Subject::Transition(transition) => self.model.transitions[transition].subject.clone(),
            Subject::Stimulus(stimulus) => {
                self.event(self.model.environment[stimulus].event).to_owned()
            }
            Subject::Requirement(requirement) => self.model.requirements[requirement].name.clone(),
        }
    }

    pub(crate) fn remark(&self, violated: &Violated) -> Remark {
        let last = violated.trace.as_ref().map(Trace::last);
        let teller = |id| Teller::new(self, &self.model.requirements[id]);
        let remark = match (&violated.defect, violated.subject) {
            (Defect::Deadlock { blocked }, Subject::Vertex(state)) => {
                self.deadlock(state, blocked, violated.trace.as_ref())
            }
            (Defect::StuckObject { object }, Subject::Vertex(state)) => {
                self.stuck_object(*object, state, violated.trace.as_ref())
            }
            (Defect::UnreachableState { .. }, Subject::Vertex(state)) => self.unreachable(state),
            (Defect::DeadTransition { .. }, Subject::Transition(id)) => self.dead_transition(id),
            (Defect::Nondeterminism { first, second }, _) => {
                return self.nondeterminism(*first, *second, last);
            }
            (Defect::Requirement, Subject::Requirement(id)) => {
                self.requirement(&self.model.requirements[id], violated.trace.as_ref(), None)
            }
            (Defect::Unmet { since }, Subject::Requirement(id)) => self.requirement(
                &self.model.requirements[id],
                violated.trace.as_ref(),
                Some(*since),
            ),
            (Defect::Untimely { since, tight }, Subject::Requirement(id)) => self.untimely(
                &self.model.requirements[id],
                violated.trace.as_ref().zip(*since),
                *tight,
            ),
            (Defect::Timelock { transitions }, subject) => {
                self.timelock(&self.name(subject), transitions, violated.span)
            }
            (Defect::Scenario(account), Subject::Requirement(id)) => {
                return teller(id).broken(account, violated.trace.as_ref());
            }
            (Defect::IdleRule, Subject::Requirement(id)) => teller(id).idle_rule(),
            (Defect::Unsent(arrow), Subject::Requirement(id)) => teller(id).unsent(*arrow),
            _ => self.of_a_step(violated),
        };
        Remark { location: Some(self.narrator.places.location(violated.span)), ..remark }
    }

    fn of_a_step(&self, violated: &Violated) -> Remark {
        let subject = self.name(violated.subject);
        let (message, hint) = match &violated.defect {
            Defect::EndlessStep { object } => (
                format!("a step{} can go round for ever", self.of(*object)),
                "lead the loop through a state, or bound it with a counter".to_owned(),
            ),
            Defect::CompletionCycle { object, transitions } => {
                return self.completion_cycle(*object, transitions, violated.span);
            }
            Defect::Invariant => (
                format!("the invariant of `{subject}` can be false while it is active"),
                "the last step of the run breaks it; guard that step, or correct the invariant"
                    .to_owned(),
            ),
            Defect::Assertion => (
                "this assertion can fail".to_owned(),
                "guard against the last step of the run, or handle its case".to_owned(),
            ),
            Defect::QueueOverflow { receiver } => {
                let receiver = &self.model.objects[*receiver];
                let room = words::count(receiver.queue, "event");
                (
                    format!("the pool of `{}` can overflow: it holds {room}", receiver.name),
                    format!(
                        "have the sender wait for an answer or, if bursts are bounded, raise `queue` in `{}`",
                        receiver.machine
                    ),
                )
            }
            Defect::Range { fault } => range(*fault),
            Defect::StuckChoice => (
                format!("a step can arrive at `{subject}` with no way out of it open"),
                "add an `[else]` branch, or close the gap between the guards".to_owned(),
            ),
            Defect::RegionOrder { object } => (
                format!(
                    "the outcome of a step{} depends on which of its regions acts first",
                    self.of(*object)
                ),
                format!(
                    "let only one region touch each variable and pool; if regions act in the \
                     order of the text, add {}",
                    self.line("option regions = ordered")
                ),
            ),
            Defect::UnhandledEvent { event, .. } => {
                let name = self.event(*event);
                let cure = || {
                    format!(
                        "add a transition for it, keep it with `defer {name}`, or drop it with `on {name}`"
                    )
                };
                (
                    format!("`{name}` can arrive in `{subject}`, which does nothing with it"),
                    self.slips.twin_event(*event).unwrap_or_else(cure),
                )
            }
            Defect::SendToFinished { receiver } => (
                format!(
                    "this can be sent to `{}` after it has finished",
                    self.model.objects[*receiver].name
                ),
                "the event is lost; have the receiver tell its senders before it finishes"
                    .to_owned(),
            ),
            Defect::Vacuous => (
                format!("`{subject}` holds only because this premise never does"),
                "check the premise, or add what makes it true".to_owned(),
            ),
            Defect::NoFairRun => (
                format!("`{subject}` holds only because no fair run goes on for ever"),
                "every fair run ends in a violation, or stops time; mend that first".to_owned(),
            ),
            other => unreachable!("{other:?} has a subject of its own kind"),
        };
        Remark::new(message).with_hint(hint)
    }

    fn completion_cycle(&self, object: ObjectId, cycle: &[TransitionId], main: Span) -> Remark {
        let transitions = cycle.iter().map(|&id| &self.model.transitions[id]);
        let states =
            transitions.clone().flat_map(|it| &it.sources).map(|&it| &self.model.vertices[it]);
        let states = words::distinct(states.filter(|it| it.state().is_some()).map(|it| &it.name));
        let others = transitions.map(|it| it.span).filter(|&span| span != main);
        let message = format!(
            "`{}` can go round {} for ever, without looking at an event",
            self.model.objects[object].name,
            words::names(states, "and")
        );
        Remark {
            related: self.pointers(others, "part of the cycle"),
            ..Remark::new(message).with_hint(
                "a transition with no trigger fires at once; give one of them a trigger, or a guard \
                 that ends the cycle",
            )
        }
    }

    fn nondeterminism(
        &self,
        first: TransitionId,
        second: TransitionId,
        last: Option<&TraceStep>,
    ) -> Remark {
        let [one, other] = [first, second].map(|id| &self.model.transitions[id]);
        let state = self.drawn_name(one.sources[0]);
        let theirs = self.triggers([second]);
        let shared = self.triggers([first]).into_iter().find(|event| theirs.contains(event));
        let event = shared.or(last.and_then(|step| Some(step.story.received.as_ref()?.event)));
        let message = match event.filter(|_| !one.triggers.is_empty()) {
            Some(event) => {
                format!(
                    "in `{state}`, `{}` enables two transitions, and either may fire",
                    self.event(event)
                )
            }
            None => {
                format!("two transitions out of `{state}` are enabled at once, and either may fire")
            }
        };
        let hint = if self.slips.is_copy(first, second) {
            "this looks like a slip of the pen: the same transition is drawn twice".to_owned()
        } else {
            format!(
                "give them guards that exclude each other; if the outcome is left open on purpose, {}",
                match self.drawn.kind {
                    DiagramKind::Model => "pass `--allow nondeterminism`".to_owned(),
                    _ => format!("add {}", self.line("allow nondeterminism")),
                }
            )
        };
        Remark {
            related: self.pointers(
                Some(other.span).filter(|&it| it != one.span),
                &format!("the other one, `{}`", other.subject),
            ),
            ..self.narrator.places.remark(one.span, message).with_hint(hint)
        }
    }

    /// `remark`, with the hint that two states may be one.
    pub(crate) fn with_twin(&self, remark: Remark, state: VertexId, twin: VertexId) -> Remark {
        let [state, twin] = [state, twin].map(|id| &self.model.vertices[id]);
        let hint = format!(
            "this looks like a slip of the pen: are `{}` and `{}` meant to be one state?",
            state.name, twin.name
        );
        let related = self.pointers([twin.span], "a state with nearly the same name");
        Remark { related, ..remark.with_hint(hint) }
    }

    /// The events that the author wrote as triggers of these transitions.
    pub(crate) fn triggers(
        &self,
        transitions: impl IntoIterator<Item = TransitionId>,
    ) -> Vec<EventId> {
        let triggers = transitions.into_iter().flat_map(|id| &self.model.transitions[id].triggers);
        words::distinct(triggers.filter_map(|trigger| match trigger {
            Trigger::Event(event) if !self.narrator.is_invented(*event) => Some(*event),
            _ => None,
        }))
    }

    pub(crate) fn pointers(
        &self,
        spans: impl IntoIterator<Item = Span>,
        label: &str,
    ) -> Vec<Related> {
        let spans = words::distinct(spans).into_iter().take(RELATED);
        spans.map(|span| self.narrator.places.related(span, label)).collect()
    }

    /// A line of the model language, as this diagram's author would add it.
    pub(crate) fn line(&self, text: &str) -> String {
        match self.drawn.kind {
            DiagramKind::Model => format!("`{text}`"),
            _ => format!("the comment `veristate: {text}`"),
        }
    }

    pub(crate) fn event(&self, event: EventId) -> &str {
        &self.model.events[event].name
    }

    /// For what holds of a state in all objects of its machine.
    pub(crate) fn drawn_name(&self, vertex: VertexId) -> String {
        match self.narrator.several_objects() {
            true => self.model.vertices[vertex].subject.clone(),
            false => self.narrator.vertex(vertex),
        }
    }

    fn name(&self, subject: Subject) -> String {
        match subject {
            Subject::Vertex(vertex) => self.narrator.vertex(vertex),
            _ => self.subject(subject),
        }
    }

    fn of(&self, object: ObjectId) -> String {
        format!(" of `{}`", self.model.objects[object].name)
    }
}

fn range(fault: Option<Fault>) -> (String, String) {
    let (message, hint) = match fault {
        Some(Fault::Outside { value, low, high }) => (
            format!("a value here can be {value}, which lies outside {low}..{high}"),
            "guard against it, saturate with `min` or `max`, or widen the range",
        ),
        Some(Fault::DivisionByZero) => {
            ("this can divide by zero".to_owned(), "test the divisor first")
        }
        Some(Fault::NoSuchCase(_)) => (
            "this index or reference can point at nothing".to_owned(),
            "test that the index is in range, or that the reference is not `none`",
        ),
        Some(Fault::SendToNone) => {
            ("this can send to `none`".to_owned(), "set the reference first, or test it")
        }
        Some(Fault::EmptyInterval { low, high }) => (
            format!("this interval can be {low}..{high}, which is empty"),
            "keep the low bound at or below the high one, with `min` or `max`",
        ),
        None => ("this can leave its range".to_owned(), "guard against it, or widen the range"),
    };
    (message, hint.to_owned())
}
