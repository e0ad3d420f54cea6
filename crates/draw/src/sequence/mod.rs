//! A run as a sequence diagram: a picture, or text for PlantUML or Mermaid.

mod picture;
mod text;

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub lifelines: Vec<String>,
    /// The start, then each step, so that an index is the step's number.
    pub steps: Vec<Step>,
    /// The number of the first step of those that are repeated for ever.
    pub loop_start: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub time: Option<String>,
    pub occurrences: Vec<Occurrence>,
    /// It tells of what comes after the last step, and has no number.
    pub is_epilogue: bool,
}

/// Each number is an index into [`Run::lifelines`].
#[derive(Clone, Debug)]
pub enum Occurrence {
    Message {
        from: usize,
        to: usize,
        words: String,
        sort: MessageSort,
    },
    /// Something on one lifeline. Its words may have several lines.
    Note {
        on: usize,
        words: String,
        kind: NoteKind,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageSort {
    Signal,
    Call,
    Reply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// The states that the object is now in.
    State,
    /// What it takes from its pool, sets or logs.
    Aside,
    /// What stops the step.
    Violation,
}

impl Run {
    /// The time of a step, if it differs from that of the step before.
    fn new_time(&self, number: usize) -> Option<&String> {
        let before = number.checked_sub(1).and_then(|it| self.steps[it].time.as_ref());
        self.steps[number].time.as_ref().filter(|&time| Some(time) != before)
    }
}
