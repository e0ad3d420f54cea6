//! What an observer in the text must know after each step, worked out on the model's own run.
//!
//! Both sides give a [`Reading`]. So a bound that was moved, or an observer that is never armed, is a
//! difference even where it changes no verdict.

use veristate_model::checked::{Expr, Operator, Property, Value};
use veristate_model::map::Datum;
use veristate_semantics::{Story, System, SystemState};

use crate::formula::{self, Formula};
use crate::questions::can_be;
use crate::text::{Claim, Claims, Demand, Text, Watch};

/// Whether the query speaks of the state. If so, also the truth of its demand, or the time that is
/// left until its bound, which is -1 once that has passed.
pub type Reading = [Value; 2];

pub struct Observer<'a> {
    property: &'a Property,
    watch: &'a Watch,
}

/// What a requirement has to remember of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    is_armed: bool,
    /// The premise of a `not before` has held since the last step.
    is_held: bool,
    /// It stops just past the bound.
    elapsed: Value,
}

impl<'a> Observer<'a> {
    /// `None` unless the property needs an observer, and the claim has the shape of a query on one.
    pub fn new(property: &'a Property, claim: &'a Claim) -> Option<Self> {
        use Property::*;
        let watch = claim.watch.as_ref()?;
        let fits = match watch.demand {
            Demand::Atom(_) => matches!(property, Precedes(..) | NeverBetween { .. }),
            Demand::Time(_, Operator::GreaterOrEqual, _) => {
                matches!(property, LeadsToNotBefore(..))
            }
            Demand::Time(_, Operator::LessOrEqual, _) => {
                matches!(property, LeadsToWithin(..) | EventuallyWithin(..) | ReachableWithin(..))
            }
            Demand::Time(..) => false,
        };
        let is_sought =
            matches!(claim.formula, Formula::Branching(_, formula::Operator::Finally, _));
        (fits && is_sought == matches!(property, ReachableWithin(..)))
            .then_some(Self { property, watch })
    }

    /// Before the start.
    pub fn first(&self) -> Memory {
        let is_armed =
            matches!(self.property, Property::EventuallyWithin(..) | Property::Precedes(..));
        Memory { is_armed, ..Memory::default() }
    }

    pub fn after_delay(&self, memory: Memory, length: Value) -> Memory {
        let counts = memory.is_armed || matches!(self.property, Property::ReachableWithin(..));
        match self.property.bound().filter(|_| counts) {
            Some(bound) => Memory { elapsed: (memory.elapsed + length).min(bound + 1), ..memory },
            None => memory,
        }
    }

    pub fn after_step(
        &self,
        memory: Memory,
        system: &System,
        state: &SystemState,
        story: &Story,
    ) -> (Memory, Reading) {
        let holds = |condition: &Expr| can_be(system, condition, true, state, Some(story));
        let armed = |is_armed| Memory { is_armed, ..memory };
        let next = match self.property {
            Property::LeadsToWithin(_, end, _)
            | Property::EventuallyWithin(end, _)
            | Property::Precedes(end, _)
            | Property::NeverBetween { closes: Some(end), .. }
                if holds(end) =>
            {
                Memory::default()
            }
            Property::LeadsToWithin(opens, ..) | Property::NeverBetween { opens, .. } => {
                armed(memory.is_armed || holds(opens))
            }
            Property::LeadsToNotBefore(premise, ..) => {
                let is_held = can_be(system, premise, true, state, None);
                match holds(premise) && !memory.is_held {
                    true => Memory { is_armed: true, is_held, elapsed: 0 },
                    false => Memory { is_held, ..memory },
                }
            }
            Property::ReachableWithin(aim, _) => armed(holds(aim)),
            _ => memory,
        };
        let reading = match self.property {
            _ if !next.is_armed => [0, 0],
            Property::LeadsToNotBefore(_, aim, _) if !holds(aim) => [0, 0],
            Property::Precedes(_, barred) | Property::NeverBetween { never: barred, .. } => {
                [1, (!holds(barred)).into()]
            }
            timed => [1, timed.bound().unwrap_or_default() - next.elapsed],
        };
        (next, reading)
    }

    pub fn of_text(
        &self,
        text: &dyn Text,
        claims: &dyn Claims,
        state: &[Value],
    ) -> Result<Reading, String> {
        if !claims.holds(self.watch.premise, state)? {
            return Ok([0, 0]);
        }
        match &self.watch.demand {
            Demand::Atom(atom) => Ok([1, claims.holds(*atom, state)?.into()]),
            Demand::Time(clock, _, bound) => match text.value(state, clock) {
                Some(Datum::Number(elapsed)) => Ok([1, bound.saturating_sub(elapsed).max(-1)]),
                _ => Err(format!("`{clock}` has no value")),
            },
        }
    }
}
