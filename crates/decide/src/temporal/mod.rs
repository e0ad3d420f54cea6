//! The untimed requirements that speak of whole runs: patterns, LTL and CTL.
//!
//! They share one graph of the plain states, whose letters hold all their conditions. A short
//! *probe* comes before the first pass, so that a counterexample near the start is found however
//! large the model is. In a small model it decides everything.

mod automata;
mod ctl;
mod judge;
mod scope;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use veristate_logic::{Ltl, TooLarge};
use veristate_model::checked::{Expr, Property, Requirement, RequirementId};
use veristate_model::{Diagnostic, Span};

use crate::conditions::{Purpose, is_temporal};
use crate::engine::{Goal, Letter};
use crate::first::Pass;
use crate::trace::Halt;
use crate::{AfterError, BuiltIn, Check, Context, Error, Propositions, Status, Undecided, timed};
use automata::Translated;
use judge::Judge;

/// About how many states of a product the probe may meet.
pub(crate) const PROBE: u64 = 1 << 16;

/// The requirements that are wanted, and what is known of them so far.
pub(crate) struct Temporal<'m> {
    claims: Vec<Claim<'m>>,
    /// The positions of the conditions that make up a letter.
    conditions: Vec<usize>,
    pub statuses: BTreeMap<RequirementId, Status>,
    /// The requirements that hold only because the model has no fair run.
    pub idle: Vec<RequirementId>,
}

struct Claim<'m> {
    id: RequirementId,
    requirement: &'m Requirement,
    reading: Reading<'m>,
    /// For a form of LTL: the runs that are sought, which break it or, for `E[]`, show it.
    sought: Option<Rc<Translated>>,
}

/// How one requirement finds its conditions in a letter.
struct Reading<'m> {
    propositions: Propositions<'m>,
    /// The position of the first.
    first: usize,
}

impl<'m> Temporal<'m> {
    pub fn new(context: &Context<'m>) -> Result<Self, Error> {
        let (mut claims, mut conditions) = (Vec::new(), Vec::new());
        let mut translations = FxHashMap::<Ltl, Rc<Translated>>::default();
        for (id, requirement) in context.model.requirements.iter() {
            if !is_temporal(&requirement.property)
                || !context.settings.wants(Check::Requirement(id))
            {
                continue;
            }
            let propositions = Propositions::of(requirement.property.conditions());
            let reading = Reading { propositions, first: conditions.len() };
            let is_own = |&at: &usize| context.conditions[at].purpose == Purpose::Proposition(id);
            conditions.extend((0..context.conditions.len()).filter(is_own));
            let formula = sought(&requirement.property, &reading.propositions);
            if let Some(formula) = formula.as_ref().filter(|it| !translations.contains_key(it)) {
                let translated = Translated::new(formula.clone())
                    .map_err(|why| Error::TooLarge(too_large(why, requirement.span).into()))?;
                translations.insert(formula.clone(), translated.into());
            }
            let sought = formula.map(|formula| translations[&formula].clone());
            claims.push(Claim { id, requirement, reading, sought });
        }
        Ok(Self { claims, conditions, statuses: BTreeMap::new(), idle: Vec::new() })
    }

    pub fn has_failed(&self) -> bool {
        self.statuses.values().any(|it| matches!(it, Status::Violated(_)))
    }

    /// Decides what a small search can.
    pub fn probe(&mut self, context: &Context) -> Result<(), Error> {
        if context.settings.random.is_none() {
            // What a limit leaves open here, the first pass leaves open too.
            _ = Halt::split(self.search(context, PROBE, false))?;
        }
        Ok(())
    }

    /// Decides the rest, if the first pass was complete.
    pub fn finish(&mut self, context: &Context, first: &Pass) -> Result<(), Error> {
        let why = match first.search.stopped {
            Some(limit) => {
                self.statuses.retain(|_, status| !matches!(status, Status::Holds(None)));
                Undecided::CutShort(limit)
            }
            None => {
                // Where every step has a successor and time does not matter, some run is fair.
                let ends_badly = first.met.iter().any(|it| matches!(it, Goal::Violation(_)));
                let doubts = context.settings.wants(BuiltIn::Vacuous)
                    && (ends_badly || !context.model.timed.is_empty());
                match Halt::split(self.search(context, u64::MAX, doubts))? {
                    Ok(()) => Undecided::ClockValues,
                    Err(stop) => Undecided::CutShort(stop.into()),
                }
            }
        };
        for claim in &self.claims {
            self.statuses.entry(claim.id).or_insert(Status::Unknown(why));
        }
        Ok(())
    }

    fn search(&mut self, context: &Context, most: u64, doubts_runs: bool) -> Result<(), Halt> {
        let is_open = |claim: &&Claim| {
            !self.statuses.contains_key(&claim.id)
                && (context.knows_what_can_follow
                    || !timed::needs_clock_values(&claim.requirement.property))
        };
        let open: Vec<&Claim> = self.claims.iter().filter(is_open).collect();
        if open.is_empty() && (!doubts_runs || self.claims.is_empty()) {
            return Ok(());
        }
        let space = context.backend.lettered(&self.conditions);
        let fails_fast = context.settings.after_error == AfterError::FailFast;
        space.with_graph(&context.limits, |graph| {
            let mut judge = Judge::new(context, &space, &self.conditions, most);
            for claim in open {
                let has_failed = self.statuses.values().any(|it| matches!(it, Status::Violated(_)));
                if fails_fast && has_failed {
                    return Err(veristate_search::Stop::Error.into());
                }
                self.statuses.extend(judge.status(graph, claim)?.map(|it| (claim.id, it)));
            }
            let rests_on_runs = |claim: &&Claim| {
                self.statuses.get(&claim.id) == Some(&Status::Holds(None))
                    && claim.requirement.property.assumes_fairness()
            };
            let resting = Vec::from_iter(self.claims.iter().filter(rests_on_runs).map(|it| it.id));
            if doubts_runs && !resting.is_empty() && !judge.has_fair_run(graph)? {
                self.idle = resting;
            }
            Ok(())
        })
    }
}

/// The refusal of a formula whose automaton is too large.
pub fn too_large(why: TooLarge, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("this formula is too large: {why}")).with_hint(
        "split it into several requirements, such as a family: `check name[i: N]: …`; \
         for fairness, use `option fairness` and `fair send`",
    )
}

fn sought(property: &Property, propositions: &Propositions) -> Option<Ltl> {
    match property {
        Property::PossiblyAlways(claim) => {
            Property::Always(claim.clone()).ltl().map(|it| propositions.ltl(&it))
        }
        _ => property.ltl().filter(|_| !property.is_safety()).map(|it| !propositions.ltl(&it)),
    }
}

impl Reading<'_> {
    fn proposition(&self, number: usize, letter: &[u64]) -> bool {
        Letter(letter).holds(self.first + number)
    }

    /// Whether one of the requirement's conditions is true.
    fn holds(&self, condition: &Expr, letter: &[u64]) -> bool {
        let (number, value) = self.propositions.literal(condition);
        self.proposition(number, letter) == value
    }

    /// Whether one of them has no value.
    fn fails(&self, letter: &[u64]) -> bool {
        (0..self.propositions.conditions().len()).any(|it| Letter(letter).fails(self.first + it))
    }
}
