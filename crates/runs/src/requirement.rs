//! The invariants and requirements that a finite run can break, and how far a run has come with each.
//!
//! A requirement on time has a timer of its own. That of a `within` expires one tick after the
//! deadline, which breaks it. That of a `not before` runs for as long as the answer is too early.

use veristate_model::Span;
use veristate_model::checked::{
    CheckedModel, Expr, Formula, Linear, Ltl, Property, RequirementId, VertexId,
};
use veristate_model::run::Violation;
use veristate_semantics::{Story, System, SystemState};

use crate::TooLarge;
use crate::obligation::{Obligation, Terms};
use crate::zone::Ticks;

/// What a run has broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Breach {
    Requirement(RequirementId),
    /// The invariant of this state, at this place.
    Invariant(VertexId, Span),
    Step(Violation),
}

/// Whether a finite run can be held to the property.
pub fn is_monitored(property: &Property) -> bool {
    match property {
        Property::Ltl(formula) => can_settle(formula, false),
        _ => Rule::of(property).is_some(),
    }
}

/// Whether a finite run can show, by the shape of the formula, that it has this truth.
fn can_settle(formula: &Ltl, truth: bool) -> bool {
    let can = |operand: &Ltl| can_settle(operand, truth);
    let joined = |needs_all: bool, parts: &[bool]| match needs_all {
        true => !parts.contains(&false),
        false => parts.contains(&true),
    };
    match formula {
        Formula::Condition(_) => true,
        Formula::Not(operand) => can_settle(operand, !truth),
        Formula::And(all) => joined(truth, &Vec::from_iter(all.iter().map(can))),
        Formula::Or(all) => joined(!truth, &Vec::from_iter(all.iter().map(can))),
        Formula::Implies(premise, then) => {
            joined(!truth, &[can_settle(premise, !truth), can(then)])
        }
        Formula::Temporal(operator) => match &**operator {
            Linear::Next(only) => can(only),
            Linear::Finally(only) => truth && can(only),
            Linear::Globally(only) => !truth && can(only),
            Linear::Until(left, right) | Linear::WeakUntil(left, right) => {
                can(right) && (truth || can(left))
            }
            Linear::Release(left, right) => can(right) && (!truth || can(left)),
        },
    }
}

#[derive(Default)]
pub struct Requirements<'m> {
    rules: Vec<(RequirementId, Rule<'m>, Option<Ticks>)>,
    invariants: Vec<(VertexId, &'m Expr, Span)>,
}

enum Rule<'m> {
    Formula(Terms),
    /// With no premise, the time counts from the start.
    Within {
        premise: Option<&'m Expr>,
        aim: &'m Expr,
    },
    NotBefore {
        premise: &'m Expr,
        aim: &'m Expr,
    },
}

/// For each requirement how far it has come, or else the first breach.
pub type Standing = Result<Vec<Status>, Breach>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Owed(Obligation),
    Timed { running: bool, premise_held: bool },
}

impl<'m> Rule<'m> {
    fn of(property: &'m Property) -> Option<Self> {
        match property {
            Property::LeadsToWithin(premise, aim, _) => {
                Some(Rule::Within { premise: Some(premise), aim })
            }
            Property::EventuallyWithin(aim, _) => Some(Rule::Within { premise: None, aim }),
            Property::LeadsToNotBefore(premise, aim, _) => Some(Rule::NotBefore { premise, aim }),
            _ if property.is_safety() || matches!(property, Property::Ltl(_)) => {
                Some(Rule::Formula(Terms::new(&property.ltl()?)))
            }
            _ => None,
        }
    }
}

impl<'m> Requirements<'m> {
    /// `unit` is the length of the model's unit of time.
    pub fn new(
        model: &'m CheckedModel,
        chosen: &[RequirementId],
        with_invariants: bool,
        unit: Ticks,
    ) -> Self {
        let rule = |&id: &RequirementId| {
            let property = &model.requirements[id].property;
            Some((id, Rule::of(property)?, property.bound().map(|it| Ticks::from(it) * unit)))
        };
        let states = model.vertices.iter().filter_map(|(id, it)| Some((id, it.state()?)));
        let invariants = states.filter(|_| with_invariants).flat_map(|(id, state)| {
            state.invariants.iter().map(move |it| (id, &it.condition, it.span))
        });
        Self { rules: chosen.iter().filter_map(rule).collect(), invariants: invariants.collect() }
    }

    pub fn need_time(&self) -> bool {
        self.rules.iter().any(|(.., bound)| bound.is_some())
    }

    /// The standing in the `state` that a step has led to, and the requirements whose timers it has
    /// started. `before` is `None` at the start.
    pub fn after(
        &self,
        before: Option<&Standing>,
        system: &System,
        state: &SystemState,
        story: &Story,
    ) -> Result<(Standing, Vec<usize>), TooLarge> {
        let before = match before {
            Some(Err(breach)) => return Ok((Err(*breach), Vec::new())),
            Some(Ok(statuses)) => Some(statuses),
            None => None,
        };
        let mut valueless = None;
        let mut holds = |condition: &Expr| {
            let results = system.evaluate(condition, state, Some(story));
            valueless = valueless.or(results.iter().find_map(|it| it.err()));
            results.iter().any(|it| it.is_ok_and(|value| value != 0))
        };
        let mut active = self.invariants.iter().filter(|it| system.is_active(state, it.0));
        let mut breach = active.find(|it| !holds(it.1)).map(|it| Breach::Invariant(it.0, it.2));
        let (mut statuses, mut started) = (Vec::new(), Vec::new());
        for (index, (id, rule, bound)) in self.rules.iter().enumerate() {
            let earlier = before.map(|statuses| &statuses[index]);
            let (ran, held) = match earlier {
                Some(&Status::Timed { running, premise_held }) => (running, premise_held),
                _ => (false, false),
            };
            let (status, starts, breaks) = match rule {
                Rule::Formula(terms) => {
                    let owed = match earlier {
                        Some(Status::Owed(owed)) => terms.progress(owed, &mut holds)?,
                        _ => terms.progress(&terms.obligation(), &mut holds)?,
                    };
                    let breaks = owed.is_broken();
                    (Status::Owed(owed), false, breaks)
                }
                Rule::Within { premise, aim } => {
                    let is_asked = premise.map_or(before.is_none(), &mut holds);
                    let running = (ran || is_asked) && !holds(aim);
                    (Status::Timed { running, premise_held: false }, !ran, false)
                }
                Rule::NotBefore { premise, aim } => {
                    let premise_held = holds(premise);
                    let starts = premise_held && !held && *bound != Some(0);
                    let running = ran || starts;
                    (Status::Timed { running, premise_held }, starts, running && holds(aim))
                }
            };
            statuses.push(status);
            started.extend(starts.then_some(index));
            breach = breach.or(breaks.then_some(Breach::Requirement(*id)));
        }
        let breach = valueless.map(|it| Breach::Step(Violation::Range(it.span))).or(breach);
        Ok((breach.map_or(Ok(statuses), Err), started))
    }

    /// The requirements whose timers run, each with the moment of its expiry.
    pub fn timers(&self, standing: &Standing) -> Vec<(usize, Ticks)> {
        let statuses = standing.iter().flatten().zip(&self.rules).enumerate();
        let timer =
            |(index, (status, (_, rule, bound))): (_, (&Status, &(_, _, Option<Ticks>)))| {
                let late = Ticks::from(matches!(rule, Rule::Within { .. }));
                matches!(status, Status::Timed { running: true, .. })
                    .then_some((index, (*bound)? + late))
            };
        statuses.filter_map(timer).collect()
    }

    /// The standing once the timer of a requirement has expired.
    pub fn after_expiry(&self, standing: &Standing, index: usize) -> Standing {
        let mut statuses = standing.clone()?;
        match (&self.rules[index], &mut statuses[index]) {
            ((_, Rule::NotBefore { .. }, _), Status::Timed { running, .. }) => *running = false,
            ((id, ..), _) => return Err(Breach::Requirement(*id)),
        }
        Ok(statuses)
    }
}
