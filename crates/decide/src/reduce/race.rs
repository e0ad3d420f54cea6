//! Uses partial order only where it pays.
//!
//! Choosing a stubborn set costs many times what a state costs a plain search. So the plain search
//! runs, and between its levels the reduced one is allowed a small share of the states met so far.
//! If the reduced search ends first, the plain one goes on only to find shortest runs, and to
//! see whether a second pass would be too large. Shares are counted in states, never in time, so
//! the same search wins on any machine.

use std::collections::{BTreeMap, HashMap};

use veristate_search::{FirstPass, GoalId, Limits, Raised, Site, States, Stop, Tally, Witness};

use super::order::{Allowance, PartialOrder};
use crate::engine::{Goals, Space};
use crate::shown::{is_error, is_reported, needs_run};
use crate::{Context, LARGE, blame, stuck_limit};

/// The most states that are searched to shorten the run of an error, or of a `reachable`.
const STATES_TO_SHORTEN: u64 = 2_000_000;
/// Where the plain search runs out of memory, the reduced one goes on if it has so far needed no more
/// than one in so many of the states.
const LEAST_GAIN: u64 = 4;

/// The first pass, by whichever search ended first.
pub(crate) struct Race<'a> {
    /// Its witnesses are those of the plain search, where that got to them.
    pub pass: FirstPass,
    /// The system has at least so many states.
    pub least_states: u64,
    space: &'a Space<'a>,
    /// Present if the reduced search won, with the goals that the plain one did not get to.
    reduced: Option<(PartialOrder<'a>, Vec<GoalId>)>,
}

impl<'a> Race<'a> {
    pub fn run(context: &'a Context<'a>, goals: &'a Goals<'a>, space: &'a Space<'a>) -> Self {
        let order = PartialOrder::new(context, goals, space);
        let mut referee = Referee { context, goals, order, levels: Vec::new(), lead: None };
        let mut is_called_off = false;
        let plain = context.site.first_pass(
            &*space.states,
            &context.limits,
            context.settings.after_error,
            &|id| is_error(context, goals.goal(id)),
            &mut |tally| {
                is_called_off = referee.has_seen_enough(tally);
                is_called_off
                    || (context.has_failed
                        && context.settings.after_error.has_had_enough(tally.states))
            },
        );
        let is_conclusive = !is_called_off && matches!(plain.stopped, None | Some(Stop::Error));
        let lead = match referee.lead.take() {
            Some(lead) if lead.pass.stopped.is_some() && is_conclusive => None,
            None if plain.stopped == Some(Stop::Memory) => referee.go_on_alone(),
            lead => lead,
        };
        let pass = match lead.zip(referee.order) {
            Some((Lead { pass, has_put_off: true, .. }, order)) => {
                return Self::merged(pass, plain, space, order);
            }
            // Both ran out, and the plain search may have found errors on its way.
            Some((Lead { pass, .. }, _))
                if pass.stopped.is_some() && plain.stopped == Some(Stop::Memory) =>
            {
                plain
            }
            Some((Lead { pass, .. }, _)) => pass,
            None => plain,
        };
        Self { least_states: pass.states, pass, space, reduced: None }
    }

    fn merged(
        mut pass: FirstPass,
        plain: FirstPass,
        space: &'a Space<'a>,
        order: PartialOrder<'a>,
    ) -> Self {
        let (least_states, mut nearest) = (pass.states.max(plain.states), plain.raised);
        // A complete pass answers for itself, so that a goal which it lost would show in the tests.
        // Where states are merged, though, it may have met a counterpart of the nearest goal instead.
        let keeps_all = pass.stopped.is_some() || space.states.reduction().is_some();
        nearest.retain(|id, _| keeps_all || pass.raised.contains_key(id));
        let far = pass.raised.keys().copied().filter(|id| !nearest.contains_key(id)).collect();
        pass.raised.append(&mut nearest);
        Self { pass, least_states, space, reduced: Some((order, far)) }
    }

    pub fn is_reduced(&self) -> bool {
        self.reduced.is_some()
    }

    /// Whether no run to the goal is shorter than the one to its witness.
    pub fn is_shortest(&self, goal: GoalId) -> bool {
        self.reduced.as_ref().is_none_or(|(_, far)| far.binary_search(&goal).is_err())
    }

    /// For each of these goals of the pass, the states on the way to its witness.
    pub fn paths(
        &self,
        site: Site,
        limits: &Limits,
        to: &[(GoalId, &Witness)],
    ) -> Result<Vec<States>, Stop> {
        let witnesses = |shortest| {
            let fitting = to.iter().filter(|&&(goal, _)| self.is_shortest(goal) == shortest);
            Vec::from_iter(fitting.map(|&(_, witness)| witness))
        };
        let mut near = site.paths(&*self.space.states, limits, &witnesses(true))?.into_iter();
        let far = self.reduced.as_ref().map(|(order, _)| order.paths(limits, &witnesses(false)));
        let mut far = far.transpose()?.unwrap_or_default().into_iter();
        let next = |&(goal, _): &_| if self.is_shortest(goal) { near.next() } else { far.next() };
        Ok(to.iter().filter_map(next).collect())
    }
}

/// Looks at the plain search between its levels.
struct Referee<'a> {
    context: &'a Context<'a>,
    goals: &'a Goals<'a>,
    order: Option<PartialOrder<'a>>,
    /// The states that the plain search had met at each depth.
    levels: Vec<u64>,
    lead: Option<Lead>,
}

/// A reduced search that has ended.
struct Lead {
    pass: FirstPass,
    has_put_off: bool,
    /// While the plain search has met so many goals, it is worth going on to so many states.
    worth: Option<(usize, u64)>,
}

impl Referee<'_> {
    fn has_seen_enough(&mut self, plain: Tally) -> bool {
        let Some(order) = &mut self.order else { return false };
        if self.lead.is_none() {
            self.levels.resize(plain.depth + 1, plain.states);
            let allowance =
                Allowance { main: (plain.states / 256).max(512), pools: 4096 + plain.states / 8 };
            let limits = Limits { progress: None, ..self.context.limits };
            let ended = order.advance(allowance, &limits);
            self.lead = ended.map(|(pass, has_put_off)| Lead { pass, has_put_off, worth: None });
            self.lead.take_if(|lead| lead.pass.stopped.is_some_and(|stop| stop != Stop::Error));
        }
        let Some(lead) = &mut self.lead else { return false };
        if lead.worth.is_none_or(|(goals, _)| goals != plain.raised.len()) {
            let worth = match lead.pass.stopped {
                _ if !lead.has_put_off => 0,
                None => worth_of_runs(self.context, self.goals, &lead.pass.raised, plain.raised)
                    .max(stuck_limit::states_to_rule_out(self.context)),
                // The plain search may end at a nearer error.
                Some(_) => STATES_TO_SHORTEN,
            };
            lead.worth = Some((plain.raised.len(), worth));
        }
        lead.worth.is_some_and(|(_, worth)| plain.states >= worth)
    }

    fn go_on_alone(&mut self) -> Option<Lead> {
        let order = self.order.as_mut()?;
        let (states, depth) = order.reach;
        if *self.levels.get(depth).or(self.levels.last())? < LEAST_GAIN * states {
            return None;
        }
        let allowance = Allowance { main: u64::MAX, pools: u64::MAX };
        let (pass, has_put_off) = order.advance(allowance, &self.context.limits)?;
        Some(Lead { pass, has_put_off, worth: None })
    }
}

/// How many states a plain search that has `met` some of `all` goals may take to get to the others.
fn worth_of_runs(
    context: &Context,
    goals: &Goals,
    all: &BTreeMap<GoalId, Raised>,
    met: &BTreeMap<GoalId, Raised>,
) -> u64 {
    let mut worths = HashMap::new();
    for &id in all.keys().chain(met.keys()) {
        let goal = goals.goal(id);
        if is_reported(context, goal) {
            let full = if needs_run(context, goal) { STATES_TO_SHORTEN } else { LARGE };
            let worth = worths.entry(blame::key(context, goal)).or_insert(full);
            *worth = if met.contains_key(&id) { 0 } else { *worth };
        }
    }
    worths.into_values().max().unwrap_or(0)
}
