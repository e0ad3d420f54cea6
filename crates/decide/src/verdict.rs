//! From what the passes met to a status for each check. Only a complete search shows an absence.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use veristate_model::checked::RequirementId;

use crate::conditions::Purpose;
use crate::engine::Goal;
use crate::first::Pass;
use crate::replay::Run;
use crate::scenario::Scenarios;
use crate::second::Verdicts;
use crate::temporal::Temporal;
use crate::{
    BuiltIn, Check, Context, Defect, Finding, Outcome, Search, Status, Subject, Trace, Undecided,
    Violated, blame, coverage,
};

pub(crate) fn outcome(
    context: &Context,
    first: Pass,
    second: Verdicts,
    temporal: Temporal,
    scenarios: Scenarios,
) -> Outcome {
    let mut evidence = Evidence::default();
    for (goal, run) in first.shown {
        evidence.show(context, goal, run);
    }
    let cut_short = first.search.stopped.map(Undecided::CutShort);
    for (check, absent) in absences(context, &first.met) {
        let verdict = match cut_short {
            Some(why) if !absent.is_empty() => Err(why),
            _ => Ok(absent),
        };
        evidence.decided.insert(check, verdict);
    }
    evidence.decided.extend(second);
    evidence.take(context, temporal);
    evidence.take_scenarios(scenarios);
    // A limit that a later pass reaches is no pass either, even if only a warning was at stake.
    let stopped =
        first.search.stopped.or(evidence.decided.values().find_map(|verdict| match verdict {
            Err(Undecided::CutShort(limit)) => Some(*limit),
            _ => None,
        }));
    if !context.model.has_time() {
        evidence.decided.insert(BuiltIn::Timelock.into(), Ok(Vec::new()));
    }
    evidence.doubt(context, &first.met);

    let requirements = context.model.requirements.ids().map(Check::Requirement);
    let checks = BuiltIn::ALL.into_iter().map(Check::BuiltIn).chain(requirements);
    let mut findings = Vec::new();
    for check in checks.filter(|&check| context.settings.wants(check)) {
        let statuses = evidence.statuses(context, check, cut_short);
        findings.extend(statuses.into_iter().map(|status| Finding { check, status }));
    }
    Outcome { search: Search { stopped, ..first.search }, findings }
}

#[derive(Default)]
struct Evidence {
    /// What the first pass met, the nearest first.
    violations: BTreeMap<Check, Vec<Violated>>,
    /// The runs that show a `reachable`.
    proofs: BTreeMap<Check, Trace>,
    /// The checks that need more than the absence of violations in the first pass.
    decided: Verdicts,
}

impl Evidence {
    fn show(&mut self, context: &Context, goal: Goal, run: Option<Run>) {
        if let Some(check) = goal.breaks(context.conditions) {
            self.violations.entry(check).or_default().push(blame::violated(context, goal, run));
        } else if let Goal::Condition(index) = goal {
            let check = context.conditions[index].purpose.check();
            self.proofs.extend(run.map(|run| (check, run.trace)));
        }
    }

    fn take(&mut self, context: &Context, temporal: Temporal) {
        let vacuous = self.decided.get_mut(&BuiltIn::Vacuous.into());
        if let Some(Ok(vacuous)) = vacuous {
            vacuous.extend(temporal.idle.iter().map(|&id| Violated {
                defect: Defect::NoFairRun,
                subject: Subject::Requirement(id),
                span: context.model.requirements[id].span,
                trace: None,
            }));
            // The first pass meets no stay, in which a premise about steps may be true after all.
            vacuous.retain(|it| {
                !matches!(it.subject, Subject::Requirement(id)
                    if matches!(temporal.statuses.get(&id), Some(Status::Violated(_))))
            });
        }
        temporal.statuses.into_iter().for_each(|(id, status)| self.settle(id, status));
    }

    fn take_scenarios(&mut self, scenarios: Scenarios) {
        for (id, verdict) in scenarios.0 {
            match (self.decided.get_mut(&BuiltIn::Vacuous.into()), &verdict.status) {
                (Some(all @ Ok(_)), &Status::Unknown(why @ Undecided::CutShort(_)))
                    if all.as_ref().is_ok_and(Vec::is_empty) =>
                {
                    *all = Err(why)
                }
                (Some(Ok(all)), _) => all.extend(verdict.vacuous),
                _ => {}
            }
            self.settle(id, verdict.status);
        }
    }

    fn settle(&mut self, id: RequirementId, status: Status) {
        let check = Check::Requirement(id);
        let verdict = match status {
            Status::Holds(proof) => {
                self.proofs.extend(proof.map(|it| (check, it)));
                Ok(Vec::new())
            }
            Status::Violated(violated) => Ok(vec![violated]),
            Status::Unknown(why) => Err(why),
        };
        self.decided.insert(check, verdict);
    }

    /// Marks the checks that cannot be said to hold, whatever else was found.
    fn doubt(&mut self, context: &Context, met: &BTreeSet<Goal>) {
        for goal in met {
            let Goal::FailedCondition(index, _) = *goal else { continue };
            let purpose = context.conditions[index].purpose;
            let is_of_all_states = matches!(
                purpose,
                Purpose::Invariant(..) | Purpose::Breach(_) | Purpose::Proposition(_)
            );
            if is_of_all_states || !context.settings.wants(BuiltIn::Range) {
                self.decided.insert(purpose.check(), Err(Undecided::ConditionFails));
            }
        }
    }

    fn statuses(
        &mut self,
        context: &Context,
        check: Check,
        cut_short: Option<Undecided>,
    ) -> Vec<Status> {
        let verdict = self.decided.remove(&check).unwrap_or(cut_short.map_or(Ok(Vec::new()), Err));
        let undecided = verdict.as_ref().err().copied();
        let mut violations = self.violations.remove(&check).unwrap_or_default();
        violations.extend(verdict.unwrap_or_default());
        let mut subjects = HashSet::new();
        violations.retain(|it| {
            matches!(it.defect, Defect::UnhandledEvent { .. })
                || subjects.insert(it.subject.drawn(context.model))
        });
        match undecided {
            _ if !violations.is_empty() => violations.into_iter().map(Status::Violated).collect(),
            Some(why) => vec![Status::Unknown(why)],
            None => vec![Status::Holds(self.proofs.remove(&check))],
        }
    }
}

/// The checks that are violated by what never happens, each with what has not happened so far.
fn absences(context: &Context, met: &BTreeSet<Goal>) -> BTreeMap<Check, Vec<Violated>> {
    let (states, transitions) = coverage::missed(context.model, met)
        .into_iter()
        .partition(|it| matches!(it.defect, Defect::UnreachableState { .. }));
    let mut absences = BTreeMap::from([
        (BuiltIn::UnreachableState.into(), states),
        (BuiltIn::DeadTransition.into(), transitions),
        (BuiltIn::Vacuous.into(), Vec::new()),
    ]);
    for (index, condition) in context.conditions.iter().enumerate() {
        let (id, defect, span) = match condition.purpose {
            Purpose::Aim(id) => (id, Defect::Requirement, context.model.requirements[id].span),
            Purpose::Premise(id) => (id, Defect::Vacuous, condition.expression.span),
            Purpose::Invariant(..)
            | Purpose::Breach(_)
            | Purpose::Home(_)
            | Purpose::Proposition(_) => continue,
        };
        let violated = Violated { defect, subject: Subject::Requirement(id), span, trace: None };
        let is_absent = !met.contains(&Goal::Condition(index));
        absences
            .entry(condition.purpose.check())
            .or_default()
            .extend(is_absent.then_some(violated));
    }
    absences
}
