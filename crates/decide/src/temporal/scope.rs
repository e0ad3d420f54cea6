//! `precedes`, `between` and `after`: a condition that is forbidden within a scope.

use veristate_model::checked::{Expr, Property};
use veristate_search::Automaton;

use super::Reading;

const OUTSIDE: u32 = 0;
const INSIDE: u32 = 1;
const BROKEN: u32 = 2;

/// Accepts the finite runs that end where the condition holds within the scope.
pub(super) struct Scope<'a> {
    forbidden: &'a Expr,
    /// With none, the scope opens at the start, and never again.
    opens: Option<&'a Expr>,
    closes: Option<&'a Expr>,
    reading: &'a Reading<'a>,
}

impl<'a> Scope<'a> {
    /// `None` for any other form.
    pub fn of(property: &'a Property, reading: &'a Reading<'a>) -> Option<Self> {
        let (forbidden, opens, closes) = match property {
            Property::Precedes(first, second) => (second, None, Some(first)),
            Property::NeverBetween { never, opens, closes } => {
                (never, Some(opens), closes.as_ref())
            }
            _ => return None,
        };
        Some(Self { forbidden, opens, closes, reading })
    }

    /// The position at which the scope was opened that these letters end in.
    pub fn opened_at(&self, letters: &[&[u64]]) -> Option<usize> {
        let closed = letters.iter().rposition(|letter| self.is_closed_by(letter));
        let mut later = closed.map_or(0, |at| at + 1)..letters.len();
        self.opens.and_then(|opens| later.find(|&at| self.reading.holds(opens, letters[at])))
    }

    fn is_closed_by(&self, letter: &[u64]) -> bool {
        self.closes.is_some_and(|it| self.reading.holds(it, letter))
    }
}

impl Automaton for Scope<'_> {
    fn after(&mut self, state: u32, letter: &[u64], into: &mut Vec<u32>) {
        let holds = |condition| self.reading.holds(condition, letter);
        let is_inside =
            (state == INSIDE || self.opens.is_none_or(holds)) && !self.is_closed_by(letter);
        into.extend(match is_inside {
            true if holds(self.forbidden) => Some(BROKEN),
            true => Some(INSIDE),
            false => self.opens.map(|_| OUTSIDE),
        });
    }

    fn is_accepting(&self, state: u32) -> bool {
        state == BROKEN
    }
}
