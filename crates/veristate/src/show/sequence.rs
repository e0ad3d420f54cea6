//! A trace as a sequence diagram. A message is drawn where it is sent, and an object that does not
//! take it at once says when it does. A reply is drawn where the caller goes on.

use veristate_draw::sequence::{self, MessageSort, NoteKind, Occurrence, Run};
use veristate_model::arena::Id;
use veristate_model::checked::{EventKind, ObjectId};

use crate::narrate::Narrator;
use crate::render::table;
use crate::{Cause, Step, Trace};

pub(super) fn run(trace: &Trace, narrator: &Narrator) -> Run {
    let has_environment = trace.steps.iter().any(|it| comes_from_outside(it).is_some());
    let objects = narrator.model.objects.values().map(|object| object.name.clone());
    let lifelines = has_environment.then(|| "(environment)".to_owned()).into_iter().chain(objects);
    let mut teller = Teller {
        narrator,
        first_object: usize::from(has_environment),
        states: vec![String::new(); narrator.model.objects.len()],
        calls: vec![None; narrator.model.objects.len()],
        just_sent: None,
    };
    let aside = |words: &str| note(0, words.to_owned(), NoteKind::Aside);
    let steps = std::iter::once(&trace.start).chain(&trace.steps);
    let mut steps: Vec<_> = steps.map(|step| teller.step(step)).collect();
    for &after in &trace.pauses {
        steps[after].occurrences.push(aside("(pause)"));
    }
    let epilogue =
        |time, words| sequence::Step { time, occurrences: vec![aside(words)], is_epilogue: true };
    steps.extend(
        trace.until.as_ref().map(|until| epilogue(Some(until.to_string()), "(time passes)")),
    );
    let mut loop_start = trace.loop_start.map(|index| index + 1);
    if trace.loop_start == Some(trace.steps.len()) {
        loop_start = Some(steps.len());
        steps.push(epilogue(None, "(nothing more happens)"));
    }
    Run { lifelines: lifelines.collect(), steps, loop_start }
}

fn comes_from_outside(step: &Step) -> Option<&String> {
    match step.cause {
        Cause::Environment => step.event.as_ref(),
        Cause::Every => step.arrived.as_ref(),
        _ => None,
    }
}

fn note(on: usize, words: String, kind: NoteKind) -> Occurrence {
    Occurrence::Note { on, words, kind }
}

struct Teller<'a> {
    narrator: &'a Narrator<'a>,
    /// The index of its lifeline.
    first_object: usize,
    /// As they were last shown, for each object.
    states: Vec<String>,
    /// For each object that waits in a call: the reply.
    calls: Vec<Option<Occurrence>>,
    /// The receiver and the words of the last message, if the step before had one.
    just_sent: Option<(usize, String)>,
}

impl Teller<'_> {
    fn lifeline(&self, object: ObjectId) -> usize {
        self.first_object + object.index()
    }

    fn step(&mut self, step: &Step) -> sequence::Step {
        let on = step.taken.story.object.map_or(self.first_object, |it| self.lifeline(it));
        let mut occurrences = Vec::from_iter(self.cause(step, on));
        occurrences.extend(self.messages(step));
        occurrences.extend(self.states(step));
        let changes = table::values(step).into_iter().chain(table::logs(step)).collect::<Vec<_>>();
        if step.cause != Cause::Start && !changes.is_empty() {
            occurrences.push(note(on, changes.join("\n"), NoteKind::Aside));
        }
        let violation = step.violation.as_ref().map(|id| format!("✗ {id}"));
        occurrences.extend(violation.map(|words| note(on, words, NoteKind::Violation)));
        self.just_sent = occurrences.iter().rev().find_map(|it| match it {
            Occurrence::Message { to, words, .. } => Some((*to, words.clone())),
            Occurrence::Note { .. } => None,
        });
        sequence::Step {
            time: step.time.as_ref().map(ToString::to_string),
            occurrences,
            is_epilogue: false,
        }
    }

    fn cause(&mut self, step: &Step, on: usize) -> Option<Occurrence> {
        if let Some(words) = comes_from_outside(step) {
            return Some(Occurrence::Message {
                from: 0,
                to: on,
                words: words.clone(),
                sort: MessageSort::Signal,
            });
        }
        let words = match (step.cause, table::event(step)) {
            (Cause::Start, _) => return None,
            (Cause::Return, _) => return self.calls[on - self.first_object].take(),
            (Cause::Pool, event) if step.fired.is_empty() => {
                format!("takes {event}; nothing fires")
            }
            (Cause::Pool, event) if self.just_sent == Some((on, event.clone())) => return None,
            (Cause::Pool, event) => format!("takes {event}"),
            (_, words) => words,
        };
        Some(note(on, words, NoteKind::Aside))
    }

    fn messages(&mut self, step: &Step) -> Vec<Occurrence> {
        let mut messages = Vec::new();
        for sent in &step.taken.story.sent {
            let (from, event) =
                (self.lifeline(sent.sender), &self.narrator.model.events[sent.message.event]);
            for &receiver in &sent.receivers {
                let (to, words) = (self.lifeline(receiver), self.narrator.message(&sent.message));
                if matches!(event.kind, EventKind::Signal) {
                    messages.push(Occurrence::Message {
                        from,
                        to,
                        words,
                        sort: MessageSort::Signal,
                    });
                    continue;
                }
                messages.push(Occurrence::Message { from, to, words, sort: MessageSort::Call });
                let (words, sort) = (event.name.clone(), MessageSort::Reply);
                self.calls[sent.sender.index()] =
                    Some(Occurrence::Message { from: to, to: from, words, sort });
            }
        }
        messages
    }

    /// Of each object whose states have changed, and of one that has fired a transition.
    fn states(&mut self, step: &Step) -> Vec<Occurrence> {
        let model = self.narrator.model;
        let leaves = self.narrator.leaf_states(&step.taken.after);
        let mut notes = Vec::new();
        for (id, object) in model.objects.iter() {
            let own = leaves.iter().filter(|&&it| model.vertices[it].object == id);
            let paths: Vec<String> =
                own.map(|&it| model.path(it).split_off(object.name.len() + 1)).collect();
            let is_between_states =
                paths.is_empty() && (step.violation.is_some() || self.calls[id.index()].is_some());
            let words = if paths.is_empty() { "(finished)".to_owned() } else { paths.join("\n") };
            let has_fired = step.taken.story.object == Some(id) && !step.fired.is_empty();
            if !is_between_states && (has_fired || words != self.states[id.index()]) {
                notes.push(note(self.lifeline(id), words.clone(), NoteKind::State));
            }
            self.states[id.index()] = words;
        }
        notes
    }
}
