//! Keeping a step to the schedule in a label.
//!
//! Picks, abandonment and terminate leave no action in a label, so they are tried wherever they
//! are possible. To keep that linear, a pick that the rest of the label bears out is made as early
//! as it can be: it changes nothing that another branch can see.

use veristate_model::checked::{CheckedModel, TransitionId, Type, Value};
use veristate_model::run::{Action, Label};

use crate::execution::{Journal, Note};
use crate::nesting::Nesting;
use crate::path::Path;

/// A label, and how far a step has followed it.
#[derive(Clone, Copy)]
pub(crate) struct Guide<'a> {
    label: &'a Label,
    /// How many of its actions have been taken.
    pub followed: usize,
    /// The step has done something that the label does not say.
    pub strayed: bool,
}

impl<'a> Guide<'a> {
    pub fn new(label: &'a Label, followed: usize) -> Self {
        Self { label, followed, strayed: false }
    }

    pub fn is_exhausted(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn follow(&mut self, action: Action) {
        if self.rest().first() == Some(&action) {
            self.followed += 1;
        } else if !(self.is_exhausted() && matches!(action, Action::Traverse(_))) {
            self.strayed = true;
        }
    }

    /// The value that the label picks next. If it has none of this type, any value will stray.
    pub fn next_pick(&self, ty: &Type) -> Value {
        let (low, high) = ty.bounds();
        match self.rest().first() {
            Some(&Action::Pick(value)) if (low..=high).contains(&value) => value,
            _ => low,
        }
    }

    /// Whether a path was picked in `notes`, and the label goes on along each of its segments.
    pub fn bears_out(&self, model: &CheckedModel, notes: &[Note]) -> bool {
        let picked: Vec<TransitionId> = notes.iter().filter_map(Note::picked).collect();
        let next_from = |vertex| {
            self.rest().iter().find_map(|action| match *action {
                Action::Traverse(segment) if model.source(segment) == vertex => Some(segment),
                _ => None,
            })
        };
        let mut ahead = picked.iter().filter_map(|&it| next_from(model.source(it))).peekable();
        ahead.peek().is_some() && ahead.all(|segment| picked.contains(&segment))
    }

    fn rest(&self) -> &'a [Action] {
        &self.label.actions[self.followed..]
    }
}

impl Journal<'_> {
    /// Whether the action may come next.
    pub fn expects(&self, action: Action) -> bool {
        self.guide.is_none_or(|guide| guide.rest().first() == Some(&action))
    }

    /// Whether a segment with no effect may be traversed now. The label of a livelock may end just
    /// before one, since that is no action.
    pub fn lets_pass(&self, segment: TransitionId) -> bool {
        self.expects(Action::Traverse(segment)) || self.guide.is_some_and(|it| it.is_exhausted())
    }

    /// Whether the path may be picked.
    pub fn allows(&self, path: &Path) -> bool {
        self.guide.is_none_or(|guide| path.iter().all(|it| guide.label.picked.contains(it)))
    }

    /// One of the paths. `None` if the label has none of them, and the step has strayed.
    pub fn pick_path(&mut self, mut paths: Vec<Path>) -> Option<Path> {
        paths.retain(|path| self.allows(path));
        if let Some(guide) = &mut self.guide {
            guide.strayed |= paths.is_empty();
        }
        self.chooser.one_of(paths)
    }
}
