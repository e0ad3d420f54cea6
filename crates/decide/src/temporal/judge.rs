//! Decides one requirement on the shared graph, and has the run that shows it replayed.

use veristate_model::checked::{Ctl, Property};
use veristate_search::{Branching, Fairness, Graph, Sought, Walk, fair_lasso, shortest_run};

use super::automata::{AnyRun, Satisfying, Translated};
use super::scope::Scope;
use super::{Claim, ctl};
use crate::engine::Lettered;
use crate::trace::Halt;
use crate::walk::Retracer;
use crate::{Context, Defect, Error, Status, Subject, Trace, Undecided, Violated, fairness};

pub(super) struct Judge<'a> {
    retracer: Retracer<'a>,
    fairness: Fairness<'a>,
    /// How many states a search may meet.
    most: u64,
}

/// What a search has shown of a requirement.
struct Answer {
    holds: bool,
    walk: Option<Walk>,
    /// The position in the walk from which on the requirement asks for what it does not get.
    since: Option<usize>,
}

impl<'a> Judge<'a> {
    pub fn new(
        context: &'a Context<'a>,
        space: &'a Lettered,
        conditions: &'a [usize],
        most: u64,
    ) -> Self {
        let retracer = Retracer::new(context, space, conditions);
        Self { retracer, fairness: fairness::of(context.model, space), most }
    }

    /// `None` if that takes more states than are allowed.
    pub fn status(&mut self, graph: &mut Graph, claim: &Claim) -> Result<Option<Status>, Halt> {
        let Claim { id, requirement, reading, sought } = claim;
        let answer = match (&requirement.property, sought) {
            (Property::Ctl(formula), _) => self.branching(graph, claim, formula)?,
            (_, Some(sought)) => self.linear(graph, claim, sought)?,
            (_, None) => self.safety(graph, claim)?,
        };
        let Some(Answer { holds, walk, since }) = answer else { return Ok(None) };
        let fails =
            match walk.as_ref().filter(|_| !matches!(requirement.property, Property::Ctl(_))) {
                Some(walk) => letters(graph, walk).into_iter().any(|it| reading.fails(it)),
                None => graph.labels().iter().any(|label| reading.fails(&label.letter)),
            };
        if fails {
            return Ok(Some(Status::Unknown(Undecided::ConditionFails)));
        }
        let shortest = requirement.property.is_safety();
        let trace = walk.as_ref().map(|walk| self.retracer.trace(graph, walk)).transpose()?;
        let trace = trace.map(|trace| Trace { shortest, ..trace });
        if holds {
            return Ok(Some(Status::Holds(trace)));
        }
        let steps_until = |(at, walk): (usize, &Walk)| {
            walk.edges().take(at + 1).filter(|&edge| !graph.is_stay(edge)).count() - 1
        };
        let defect = match since.zip(walk.as_ref()).map(steps_until) {
            Some(step) => Defect::Unmet { since: step },
            None => Defect::Requirement,
        };
        let (subject, span) = (Subject::Requirement(*id), requirement.span);
        Ok(Some(Status::Violated(Violated { defect, subject, span, trace })))
    }

    pub fn has_fair_run(&self, graph: &mut Graph) -> Result<bool, Halt> {
        Ok(fair_lasso(graph, &mut AnyRun, &self.fairness, self.most)? != Sought::Absent)
    }

    fn safety(&self, graph: &mut Graph, claim: &Claim) -> Result<Option<Answer>, Halt> {
        let scope = Scope::of(&claim.requirement.property, &claim.reading);
        let mut scope = scope.expect("every other form has a formula");
        Ok(match shortest_run(graph, &mut scope, self.most)? {
            Sought::Found(walk) => {
                let since = scope.opened_at(&letters(graph, &walk));
                Some(Answer { holds: false, walk: Some(walk), since })
            }
            Sought::Absent => Some(Answer { holds: true, walk: None, since: None }),
            Sought::GaveUp => None,
        })
    }

    fn linear(
        &self,
        graph: &mut Graph,
        claim: &Claim,
        sought: &Translated,
    ) -> Result<Option<Answer>, Halt> {
        let Claim { requirement, reading, .. } = claim;
        let is_wished = matches!(requirement.property, Property::PossiblyAlways(_));
        let automaton = &mut Satisfying(sought, reading);
        let found = match fair_lasso(graph, automaton, &self.fairness, self.most)? {
            Sought::Found(walk) => walk,
            Sought::Absent => {
                return Ok(Some(Answer { holds: !is_wished, walk: None, since: None }));
            }
            Sought::GaveUp => return Ok(None),
        };
        // Evaluated directly, so that no fault of an automaton becomes a finding.
        let satisfies = |walk: &Walk| {
            let letters = letters(graph, walk);
            let value = |at: usize, proposition| reading.proposition(proposition, letters[at]);
            sought.formula.holds_on(letters.len(), walk.stem.len(), &value)
        };
        let wrong = || Error::Internal(format!("a lasso does not decide `{}`", requirement.name));
        let walks = [found.without_pauses(graph), found];
        let walk = walks.into_iter().find(satisfies).ok_or_else(wrong)?;
        let since = match &requirement.property {
            Property::LeadsTo(premise, aim) => {
                let letters = letters(graph, &walk);
                let answered = letters.iter().rposition(|it| reading.holds(aim, it));
                let mut later = answered.map_or(0, |at| at + 1)..letters.len();
                later.find(|&at| reading.holds(premise, letters[at]))
            }
            _ => None,
        };
        Ok(Some(Answer { holds: is_wished, walk: Some(walk), since }))
    }

    fn branching(
        &self,
        graph: &mut Graph,
        claim: &Claim,
        formula: &Ctl,
    ) -> Result<Option<Answer>, Halt> {
        if !graph.explore(self.most, &|_| true)? {
            return Ok(None);
        }
        let branching = Branching::new(graph, &self.fairness)?;
        let (holds, walk) = ctl::decide(formula, &branching, &claim.reading)?;
        Ok(Some(Answer { holds, walk, since: None }))
    }
}

fn letters<'g>(graph: &'g Graph, walk: &Walk) -> Vec<&'g [u64]> {
    walk.edges().map(|edge| &*graph.label(edge).letter).collect()
}
