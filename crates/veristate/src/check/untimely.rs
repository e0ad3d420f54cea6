//! What is wrong with time: a deadline is missed, an answer comes too soon, or time stands still.

use veristate_decide::{TightBound, Trace};
use veristate_model::Span;
use veristate_model::checked::{Property, Requirement, TransitionId, Value};

use super::sentence::Speaker;
use super::wording::Writer;
use crate::Remark;

impl Writer<'_> {
    /// `run` is the trace, with the time from which the bound counts in it.
    pub(super) fn untimely(
        &self,
        requirement: &Requirement,
        run: Option<(&Trace, Value)>,
        tight: TightBound,
    ) -> Remark {
        let speaker = Speaker { narrator: self.narrator, requirement };
        let (it, time) = (|condition| speaker.condition(condition), |it| self.model.show_time(it));
        let bound = requirement.property.bound().map(time).expect("the requirement has a bound");
        let since = run.map_or(0, |(_, since)| since);
        let (fault, is_tight, has_none) = match &requirement.property {
            Property::LeadsToWithin(premise, aim, _) => (
                format!(
                    "{} holds at time {}, and {} does not follow within {bound}",
                    it(premise),
                    time(since),
                    it(aim)
                ),
                "the least deadline that holds is",
                "no deadline holds, as it can be put off for ever",
            ),
            Property::EventuallyWithin(aim, _) => (
                format!("a run does not reach {} within {bound}", it(aim)),
                "the least deadline that holds is",
                "no deadline holds, as it can be put off for ever",
            ),
            Property::ReachableWithin(aim, _) => (
                format!("no run reaches {} within {bound}", it(aim)),
                "the least deadline that holds is",
                "no deadline holds, as no run reaches it at all",
            ),
            Property::LeadsToNotBefore(premise, aim, _) => {
                let gap = time(run.map_or(0, |(trace, since)| trace.last().time - since));
                (
                    format!(
                        "{} becomes true at time {}, and {} holds only {gap} later",
                        it(premise),
                        time(since),
                        it(aim)
                    ),
                    "the longest delay that holds is",
                    "no delay holds",
                )
            }
            _ => unreachable!("no other form has a bound"),
        };
        let is_late =
            run.is_some() && !matches!(requirement.property, Property::LeadsToNotBefore(..));
        match tight {
            TightBound::Is(tight) => Remark::new(format!("{fault}; {is_tight} {}", time(tight))),
            TightBound::None if is_late => Remark::new(format!("{fault}; {has_none}")).with_hint(
                "the environment may take any time, and a timer that is started again need never \
                 expire; bound the wait with an `after(…)` on a state around it",
            ),
            TightBound::None => Remark::new(format!("{fault}; {has_none}")),
            TightBound::Unknown => {
                Remark::new(fault).with_hint("the search for a bound that holds reached its limit")
            }
        }
    }

    /// The loop fires `transitions`, and the finding stands at `main`.
    pub(super) fn timelock(&self, state: &str, transitions: &[TransitionId], main: Span) -> Remark {
        let others = transitions.iter().map(|&id| self.model.transitions[id].span);
        let hint = match self.model.timed.is_empty() {
            true => "only timers and the environment take time; let the cycle pass an `after(…)`",
            false => "let the cycle pass a timer whose upper end is above 0",
        };
        let message =
            format!("steps that take no time go round `{state}` for ever, so time cannot pass");
        Remark {
            related: self.pointers(others.filter(|&span| span != main), "part of the cycle"),
            ..Remark::new(message).with_hint(hint)
        }
    }
}
