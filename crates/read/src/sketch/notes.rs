//! The readings that can be taken, and the record of those that were.

use veristate_model::{Diagnostic, Span};

use crate::document::Diagram;
use crate::drawing::{Assumption, Text};

/// An assumption's id, and its words.
#[derive(Clone, Copy)]
pub(super) struct Reading(&'static str, &'static str);

impl Reading {
    pub const PROSE_GUARD: Self = Self("prose-guard", "a guard in prose may be true or false");
    pub const PROSE_ACTION: Self = Self("prose-action", "an action in prose does nothing");
    pub const PROSE_INVARIANT: Self =
        Self("prose-invariant", "an invariant in prose is not checked");
    pub const PROSE_VALUE: Self = Self("prose-value", "a value in prose may be any value");
    pub const OUTSIDE: Self =
        Self("environment", "a trigger that nothing sends comes from outside");
    pub const TIMER: Self =
        Self("timer", "a timer that cannot be timed may fire at any later moment");
    pub const LATER: Self = Self("later", "an arrow with no trigger is taken at some later moment");
    pub const INTENDED_END: Self =
        Self("intended-end", "a state with no way out is an intended end");
    pub const START: Self =
        Self("start", "with no initial arrow, the likeliest state is the start");
    pub const WAYS_TO_START: Self =
        Self("ways-to-start", "labelled or several initial arrows are ways to start");
    pub const ATTRIBUTE_VALUES: Self =
        Self("attribute-values", "an integer attribute takes only the constants assigned to it");
    pub const PROSE_ATTRIBUTE: Self =
        Self("prose-attribute", "an attribute whose values are not known is prose");
    pub const FORK_REGIONS: Self =
        Self("fork-regions", "the branches of a fork in one region run side by side");
    pub const FORK_CHOICE: Self = Self("fork-choice", "a fork into no regions is a choice");
    pub const JOIN_MERGE: Self = Self("join-merge", "a join of no regions is a merge");
    pub const BAR: Self = Self("bar", "a bar forks, joins or passes on as its arrows show");
    pub const BARE_GUARD: Self = Self("bare-guard", "a bare label out of a choice is a guard");
    pub const SEGMENT_LABEL: Self =
        Self("segment-label", "a bare label out of a pseudostate only comments on the step");
    pub const ELSE_BRANCH: Self = Self("else-branch", "the one unguarded branch is the else");
    pub const ELSE_ON_STATE: Self =
        Self("else-on-state", "`else` holds when no other guard for its trigger does");
    pub const SOME_BRANCH: Self = Self("some-branch", "one of the prose guards of a choice holds");
    pub const MANY_GUARDS: Self =
        Self("many-guards", "of many guards in prose, any one may hold, or none");
    pub const CHOICE_LOOP: Self = Self("choice-loop", "a loop of choices alone takes time");
    pub const PRIORITY: Self = Self("priority", "numbered labels are tried in order");
    pub const EITHER_TRIGGER: Self = Self("either-trigger", "`a/b` of two triggers means either");
    pub const INTERNAL: Self =
        Self("internal", "`event / action` in a state's box is an internal transition");
    pub const RE_ENTRY: Self = Self("re-entry", "an arrow to an enclosing state enters it anew");
    pub const NOT_LOCAL: Self = Self("not-local", "an arrow that leaves its state is external");
    pub const LOOSE_POINT: Self =
        Self("loose-point", "a connection point on no state's way in or out only passes on");
    pub const GROUPING: Self =
        Self("grouping", "a top region with no start only groups its states");
    pub const UNCONNECTED: Self = Self("unconnected", "a pseudostate with no arrows is left out");
    pub const ANY_STATE: Self = Self("any-state", "a box named for any state stands for each one");
    pub const TOOL_BOX: Self =
        Self("tool-box", "a code generator's special box means what it does there");

    pub fn of(self, subject: impl Into<String>, span: Span) -> Assumption {
        Assumption { id: self.0, reading: self.1, subject: subject.into(), span }
    }
}

/// What is to be said of a diagram. The fields are those of [`Diagram`].
#[derive(Default)]
pub(super) struct Notes {
    pub assumptions: Vec<Assumption>,
    pub diagnostics: Vec<Diagnostic>,
    pub invented: Vec<String>,
    pub doubtful_ends: Vec<(Span, &'static str)>,
    pub remarks: Vec<(Span, String)>,
}

impl Notes {
    pub fn assume(&mut self, reading: Reading, subject: impl Into<String>, span: Span) {
        self.assumptions.push(reading.of(subject, span));
    }

    pub fn assume_of(&mut self, reading: Reading, text: &Text) {
        self.assume(reading, super::names::clean(&text.text), text.span);
    }

    /// Keeps words that the model leaves out, beside the state or transition at `place`.
    pub fn remark(&mut self, place: Span, words: &str) {
        self.remarks.push((place, super::names::clean(words)));
    }

    pub fn absorb(&mut self, other: Notes) {
        self.assumptions.extend(other.assumptions);
        self.diagnostics.extend(other.diagnostics);
        self.remarks.extend(other.remarks);
    }

    pub fn hand_to(self, diagram: &mut Diagram) {
        diagram.assumptions.extend(self.assumptions);
        diagram.assumptions.sort_by_key(|each| each.span);
        diagram.assumptions.dedup();
        diagram.diagnostics.extend(self.diagnostics);
        diagram.invented = self.invented;
        diagram.doubtful_ends = self.doubtful_ends;
        diagram.remarks = self.remarks;
    }
}
