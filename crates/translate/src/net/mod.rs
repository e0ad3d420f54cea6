//! A model as a place/transition net.
//!
//! Each value of each slot is a place, and a marking has a token on the values of one state. A
//! command gives one transition for each way to fill the slots that it touches (`unfold`).
//!
//! A counted pool is instead a place for each event, and one for its free room. That forgets the
//! order, so the net has every run of the model and perhaps more.

mod filling;
mod labels;
mod unfold;

use std::collections::{BTreeMap, BTreeSet};

pub use labels::Labels;
use veristate_ir::commands::{Command, Commands};
use veristate_ir::{Role, SlotId};
use veristate_model::Diagnostic;
use veristate_model::checked::{ObjectId, Value};

use crate::Refusal;
use crate::frame::Frame;

/// The most transitions of a net.
const MOST_TRANSITIONS: usize = 20_000;

/// How a net holds the events in pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pools {
    /// A place for each event at each position.
    #[default]
    Exact,
    /// A place for each event, whose tokens count it.
    Counted,
}

pub struct Net<'c> {
    pub places: BTreeSet<Place>,
    pub initial: Tokens,
    pub transitions: Vec<Transition<'c>>,
}

pub type Tokens = BTreeMap<Place, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// Marked before the start, if there are several ways to start.
    Start,
    /// Where a violation is possible: every transition needs this token, and a violation takes it.
    Running,
    /// With the id of its check.
    Violation(&'static str),
    Value(SlotId, Value),
    /// An entry of a counted pool.
    Counted(ObjectId, Value),
    /// How many more events a counted pool has room for.
    Free(ObjectId),
    /// How many it holds. Only a violation asks.
    Used(ObjectId),
}

pub struct Transition<'c> {
    pub command: &'c Command,
    pub takes: Tokens,
    pub gives: Tokens,
}

/// The net would be too large. These slots multiply its transitions, each with its number of values.
struct TooLarge(Vec<(SlotId, usize)>);

impl Pools {
    /// The lines of a header that say what is lost.
    pub(crate) fn caveat(self) -> Vec<String> {
        let lines = [
            "The pools are counted: a place holds the events of one kind, in no order. So the net has",
            "every run of the model, and perhaps more.",
        ];
        lines.into_iter().filter(|_| self == Pools::Counted).map(str::to_owned).collect()
    }
}

impl<'c> Net<'c> {
    /// # Errors
    /// If it would be too large.
    pub fn of(frame: &Frame, commands: &'c Commands, pools: Pools) -> Result<Self, Refusal> {
        Self::unfold(frame.model, &frame.program, &frame.terms, commands, pools)
            .map_err(|why| why.refusal(frame, pools))
    }
}

impl TooLarge {
    fn refusal(&self, frame: &Frame, pools: Pools) -> Refusal {
        let (model, slots) = (frame.model, &frame.program.slots);
        let causes = self.0.iter().take(3).map(|&(slot, values)| {
            let owner = slots[slot].owner.map(|it| format!("{}.", model.objects[it].name));
            format!("`{}{}` ({values} values)", owner.unwrap_or_default(), slots[slot].name)
        });
        let cause = match causes.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "a step chooses among too many values".to_owned(),
            causes => format!("its steps are multiplied by {causes}"),
        };
        let worst = self.0.first().map(|&(slot, _)| &slots[slot]);
        let span = match worst.map(|it| (&it.role, it.owner)) {
            Some((&Role::Variable(id), _)) => model.variables[id].span,
            Some((_, Some(owner))) => model.objects[owner].span,
            _ => frame.span,
        };
        let is_queued = |it: &(SlotId, usize)| matches!(slots[it.0].role, Role::Queued(_));
        let hint = match pools == Pools::Exact && self.0.iter().take(3).any(is_queued) {
            true => "try `--pools counted`, or a shorter `queue`",
            false => "give the variables and parameters narrower types",
        };
        let message =
            format!("the net would pass its limit of {MOST_TRANSITIONS} transitions: {cause}");
        Box::new(Diagnostic::error(span, message).with_hint(hint))
    }
}

impl Transition<'_> {
    /// By how much it changes each place that it changes.
    pub fn effect(&self) -> Tokens {
        let mut effect = self.gives.clone();
        self.takes.iter().for_each(|(&place, tokens)| *effect.entry(place).or_default() -= tokens);
        effect.retain(|_, tokens| *tokens != 0);
        effect
    }

    /// Whether `other` is enabled wherever this one is.
    fn needs_all_of(&self, other: &Self) -> bool {
        other.takes.iter().all(|(place, tokens)| self.takes.get(place) >= Some(tokens))
    }
}
