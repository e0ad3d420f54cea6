//! A first pass with partial order, made in instalments.
//!
//! The main search takes the pools to be roomy. Each then gets a search of its own, which watches it.
//! If none of these meets an overflow, each is also a reduced search of the system with unbounded
//! pools, in which the watched pool is thus never too full. If one does, all begins again with no
//! roomy pool.

use std::sync::atomic::AtomicBool;

use veristate_model::checked::ObjectId;
use veristate_model::run::Violation;
use veristate_search::{
    self as search, AfterError, FirstPass, GoalId, Limits, Reduced, States, Stop, Tally, Witness,
};

use super::rivals::Rivals;
use super::stubborn::{Chooser, Stubborn};
use crate::Context;
use crate::engine::{Goal, Goals, Grouping, Space};
use crate::shown::is_error;

/// How many states the searches may take, all told.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// Each attempt at the main search.
    pub main: u64,
    /// The searches of all pools together.
    pub pools: u64,
}

pub(super) struct PartialOrder<'a> {
    context: &'a Context<'a>,
    goals: &'a Goals<'a>,
    space: &'a Space<'a>,
    chooser: Chooser<'a>,
    /// The main search, once it has run to its end, and whether it put a step off.
    main: Option<(FirstPass, bool)>,
    /// The states and the depth of the last attempt at it.
    pub reach: (u64, usize),
    /// The roomy pools whose bounds are yet to be shown.
    unproven: Vec<ObjectId>,
    /// The states that a pool's search is expected to take, and that all have taken.
    estimate: u64,
    spent: u64,
}

/// Why an instalment gave no result.
enum Setback {
    OutOfStates,
    Overflow,
}

impl<'a> PartialOrder<'a> {
    /// `None` where it does not apply.
    pub fn new(
        context: &'a Context<'a>,
        goals: &'a Goals<'a>,
        space: &'a Space<'a>,
    ) -> Option<Self> {
        let (program, layout) = context.backend.program()?;
        if !context.settings.reduce || program.patient || program.objects.len() < 2 {
            return None;
        }
        let chooser = Chooser::new(Rivals::new(context.model, program), layout);
        let unproven = chooser.roomy();
        let (main, reach) = (None, (0, 0));
        Some(Self { context, goals, space, chooser, main, reach, unproven, estimate: 0, spent: 0 })
    }

    /// Goes on as far as it is allowed to. Gives the pass, and whether it put a step off, once it is
    /// complete or has been stopped.
    pub fn advance(&mut self, allowance: Allowance, limits: &Limits) -> Option<(FirstPass, bool)> {
        let result = self.search(allowance.main, limits);
        match result.and_then(|()| self.show_bounds(allowance.pools, limits)) {
            Ok(()) => self.main.take(),
            Err(Setback::OutOfStates) => None,
            Err(Setback::Overflow) => {
                self.chooser.tighten();
                (self.main, self.reach, self.unproven) = (None, (0, 0), Vec::new());
                self.advance(allowance, limits)
            }
        }
    }

    /// To witnesses of the pass that [`Self::advance`] gave.
    pub fn paths(&self, limits: &Limits, to: &[&Witness]) -> Result<Vec<States>, Stop> {
        search::paths(&self.reduced(self.space, None), limits, to)
    }

    fn search(&mut self, most: u64, limits: &Limits) -> Result<(), Setback> {
        if self.main.is_some() {
            return Ok(());
        }
        // An attempt starts afresh, so it has to get much further than the last.
        if most / 4 < self.reach.0 {
            return Err(Setback::OutOfStates);
        }
        let (context, goals, space) = (self.context, self.goals, self.reduced(self.space, None));
        let mut setback = None;
        let pass = search::first_pass_until(
            &space,
            limits,
            context.settings.after_error,
            &|id| is_error(context, goals.goal(id)),
            &mut |tally: Tally| {
                setback = (tally.states > most).then_some(Setback::OutOfStates);
                setback.is_some()
            },
        );
        let has_put_off = space.reduction.has_put_off.into_inner();
        (self.reach, self.estimate) = ((pass.states, pass.depth), pass.states);
        let overflows = pass.raised.keys().any(|&id| is_overflow(goals.goal(id)));
        if overflows && has_put_off && !self.unproven.is_empty() {
            return Err(Setback::Overflow);
        }
        setback.map_or(Ok(()), Err)?;
        self.main = Some((pass, has_put_off));
        Ok(())
    }

    fn show_bounds(&mut self, most: u64, limits: &Limits) -> Result<(), Setback> {
        let claims_absence =
            |(pass, has_put_off): &(FirstPass, bool)| *has_put_off && pass.stopped.is_none();
        if self.unproven.is_empty() || !self.main.as_ref().is_some_and(claims_absence) {
            return Ok(());
        }
        if self.spent + self.estimate * self.unproven.len() as u64 > most {
            return Err(Setback::OutOfStates);
        }
        // A space of its own, in which no states are merged: that would move the watched pool.
        let goals = Goals::new(is_overflow);
        let space = self.context.backend.space(&goals, Grouping::ByObject);
        while let Some(&object) = self.unproven.last() {
            let pass = search::first_pass_until(
                &self.reduced(&space, Some(object)),
                limits,
                AfterError::FailFast,
                &|_: GoalId| true,
                &mut |tally: Tally| self.spent + tally.states > most,
            );
            self.spent += pass.states;
            match pass.stopped {
                _ if !pass.raised.is_empty() => return Err(Setback::Overflow),
                None => self.unproven.pop(),
                Some(Stop::Error) => {
                    self.estimate = self.estimate.max(2 * pass.states);
                    return Err(Setback::OutOfStates);
                }
                Some(limit) => {
                    self.main.iter_mut().for_each(|(main, _)| main.stopped = Some(limit));
                    break;
                }
            };
        }
        Ok(())
    }

    fn reduced<'s>(
        &'s self,
        space: &'s Space<'s>,
        watched: Option<ObjectId>,
    ) -> Reduced<'s, Stubborn<'s, 'a>> {
        let reduction = Stubborn {
            chooser: &self.chooser,
            actors: &space.actors,
            merger: space.states.reduction(),
            watched,
            has_put_off: AtomicBool::new(false),
        };
        Reduced { space: &*space.states, reduction }
    }
}

fn is_overflow(goal: Goal) -> bool {
    matches!(goal, Goal::Violation(Violation::QueueOverflow(..)))
}
