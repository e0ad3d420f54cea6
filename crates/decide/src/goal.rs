//! What a search can find, and the numbers by which it knows these things.

use std::sync::{LazyLock, RwLock};

use indexmap::IndexSet;
use veristate_model::checked::VertexId;
use veristate_model::run::{Fact, Violation};
use veristate_search::GoalId;

use crate::conditions::{Condition, Purpose};
use crate::{BuiltIn, Check};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Goal {
    Violation(Violation),
    Fact(Fact),
    /// The condition at this position is true.
    Condition(usize),
    /// The condition at this position has no value.
    FailedCondition(usize, Violation),
    /// No step is possible, and this state keeps its object from being idle.
    Blocked(VertexId),
}

impl Goal {
    /// The check that is violated where this goal is met.
    pub(crate) fn breaks(self, conditions: &[Condition]) -> Option<Check> {
        let built_in = match self {
            Goal::Violation(Violation::QueueOverflow(..)) => BuiltIn::QueueOverflow,
            Goal::Violation(Violation::Assertion(_)) => BuiltIn::Assertion,
            Goal::Violation(Violation::Range(_)) => BuiltIn::Range,
            Goal::Violation(Violation::StuckChoice(_)) => BuiltIn::StuckChoice,
            Goal::Violation(Violation::Livelock(_)) => BuiltIn::Livelock,
            Goal::Fact(Fact::Entered(_) | Fact::Traversed(_)) => return None,
            Goal::Fact(Fact::Conflict(..)) => BuiltIn::Nondeterminism,
            Goal::Fact(Fact::Unhandled(..)) => BuiltIn::UnhandledEvent,
            Goal::Fact(Fact::SentToFinished(..)) => BuiltIn::SendToFinished,
            Goal::Fact(Fact::RegionOrder(_)) => BuiltIn::RegionOrder,
            Goal::Condition(index) => match conditions[index].purpose {
                purpose @ (Purpose::Invariant(..) | Purpose::Breach(_)) => {
                    return Some(purpose.check());
                }
                Purpose::Aim(_)
                | Purpose::Home(_)
                | Purpose::Premise(_)
                | Purpose::Proposition(_) => return None,
            },
            // The requirement's own condition fails with its premise.
            Goal::FailedCondition(index, _) => match conditions[index].purpose {
                Purpose::Premise(_) => return None,
                _ => BuiltIn::Range,
            },
            Goal::Blocked(_) => BuiltIn::Deadlock,
        };
        Some(built_in.into())
    }

    /// Whether a step meets it, rather than a state.
    pub(crate) fn is_on_step(self, conditions: &[Condition]) -> bool {
        match self {
            Goal::Violation(_) | Goal::Fact(_) => true,
            Goal::Condition(index) | Goal::FailedCondition(index, _) => conditions[index].on_step,
            Goal::Blocked(_) => false,
        }
    }
}

/// The goals of one search. They are numbered as they are met, so no result may depend on a number.
pub struct Goals<'a> {
    is_wanted: Box<dyn Fn(Goal) -> bool + Send + Sync + 'a>,
    met: RwLock<IndexSet<Goal>>,
}

const NO_PANIC: &str = "no thread panics while it numbers a goal";

impl<'a> Goals<'a> {
    pub fn new(is_wanted: impl Fn(Goal) -> bool + Send + Sync + 'a) -> Self {
        Self { is_wanted: Box::new(is_wanted), met: RwLock::default() }
    }

    /// For a search that wants to hear of nothing.
    pub fn none() -> &'static Goals<'static> {
        static NONE: LazyLock<Goals> = LazyLock::new(|| Goals::new(|_| false));
        &NONE
    }

    /// `None` if nobody wants to hear of it.
    pub fn id(&self, goal: Goal) -> Option<GoalId> {
        (self.is_wanted)(goal).then(|| {
            let known = self.met.read().expect(NO_PANIC).get_index_of(&goal);
            let fresh = || self.met.write().expect(NO_PANIC).insert_full(goal).0;
            GoalId(known.unwrap_or_else(fresh) as u32)
        })
    }

    pub fn goal(&self, id: GoalId) -> Goal {
        self.met.read().expect(NO_PANIC)[id.0 as usize]
    }
}
