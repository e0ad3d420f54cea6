//! The findings of a search as results: each with its severity, and folded where one tells of another.

use std::collections::{BTreeMap, BTreeSet};

use veristate_decide::{
    self as decide, Check, Defect, Finding, Outcome, Subject, Undecided, Violated,
};
use veristate_model::checked::{CheckedModel, Transition};
use veristate_model::run::Action;

use super::effort::stopped;
use super::sentence::Speaker;
use super::wording::Writer;
use crate::policy::{Policy, family, id, usual_severity};
use crate::{CheckResult, Remark, Severity, Status, words};

pub(crate) fn of(outcome: &Outcome, writer: &Writer, policy: &Policy) -> Vec<CheckResult> {
    let decided = outcome.findings.iter().filter_map(|it| Some((it, result(it, writer, policy)?)));
    let (findings, mut results): (Vec<&Finding>, Vec<CheckResult>) = decided.unzip();
    fold_consequences(&findings, &mut results, writer.narrator.model);
    fold_casualties(&findings, &mut results);
    fold_later_segments(&findings, &mut results, writer.model);
    fold_shared_runs(&findings, &mut results);
    fold_supplied_starts(&findings, &mut results, writer);
    results
}

fn result(finding: &Finding, writer: &Writer, policy: &Policy) -> Option<CheckResult> {
    let narrator = writer.narrator;
    let id = id(narrator.model, finding.check);
    let doubtful = violation(finding).is_some_and(|it| writer.doubt(&it.defect).is_some());
    let usual = if doubtful { Severity::Warning } else { usual_severity(finding.check) };
    let requirement = match finding.check {
        Check::Requirement(requirement) => Some(&narrator.model.requirements[requirement]),
        Check::BuiltIn(_) => None,
    };
    let sentence = requirement.map(|requirement| Speaker { narrator, requirement }.sentence());
    let plain = |status| {
        let result = CheckResult::new(id, status, policy.severity(id, usual)?);
        Some(CheckResult { sentence: sentence.clone(), ..result })
    };
    let location = requirement.map(|it| narrator.places.location(it.span));
    Some(match &finding.status {
        decide::Status::Holds(None) => {
            CheckResult { remark: sentence.clone().map(Remark::new), ..plain(Status::Holds)? }
        }
        decide::Status::Holds(Some(trace)) => CheckResult {
            remark: requirement.map(|it| {
                narrator
                    .places
                    .remark(it.span, format!("a run satisfies `{}`", words::one_line(&it.text)))
            }),
            trace: Some(narrator.trace(trace)),
            ..plain(Status::Holds)?
        },
        decide::Status::Violated(violated) => CheckResult {
            subject: Some(writer.subject(violated.subject)),
            remark: Some(writer.remark(violated)),
            trace: violated.trace.as_ref().map(|trace| narrator.trace(trace)),
            ..plain(Status::Violated)?
        },
        decide::Status::Unknown(why) => CheckResult {
            remark: Some(Remark { location, ..undecided(id, *why) }),
            ..plain(Status::Unknown)?
        },
    })
}

fn undecided(id: &str, why: Undecided) -> Remark {
    match why {
        Undecided::CutShort(limit) => Remark::new(stopped(limit).reason()),
        Undecided::TooManyStates(limit) => Remark::new(format!(
            "this check needs a second pass, which is not made unasked past {}",
            words::count(limit, "state")
        ))
        .with_hint(format!("`--deny {id}` or `--only {id}` asks for it")),
        Undecided::ConditionFails => Remark::new("its condition has no value in some state")
            .with_hint("the check `range` shows where"),
        Undecided::ClockValues => Remark::new(
            "it asks what can still happen in the middle of a run, which here depends on exact \
             times that zones do not tell apart",
        )
        .with_hint(format!(
            "`reachable`, `leads to` and `within` need no such times; `--allow {}` leaves it out",
            family(id)
        )),
        Undecided::ShortStay => Remark::new(
            "a run breaks it that waits for less than one unit of time, which no trace can show",
        )
        .with_hint("write the durations in a finer unit to see that run"),
        Undecided::GuardFails => {
            Remark::new("a guard of its diagram has no value where it is read")
                .with_hint("look in the guards for a division by zero, or an index out of range")
        }
        Undecided::Lag(lag) => Remark::new(format!(
            "on some run, one lifeline is more than {} of a loop ahead of another",
            words::count(lag, "round")
        ))
        .with_hint(
            "raise `option lag`; or, if nothing keeps the lifelines in step, give each its own \
             diagram",
        ),
    }
}

fn violation(finding: &Finding) -> Option<&Violated> {
    match &finding.status {
        decide::Status::Violated(violated) => Some(violated),
        _ => None,
    }
}

fn dead_transition<'a>(finding: &Finding, model: &'a CheckedModel) -> Option<&'a Transition> {
    match violation(finding)? {
        Violated {
            defect: Defect::DeadTransition { .. },
            subject: Subject::Transition(id),
            ..
        } => Some(&model.transitions[*id]),
        _ => None,
    }
}

/// What is out of reach only because a state is, is counted in that state's finding.
fn fold_consequences(findings: &[&Finding], results: &mut [CheckResult], model: &CheckedModel) {
    let violations =
        || findings.iter().enumerate().filter_map(|(at, it)| Some((at, violation(it)?)));
    let causes: BTreeMap<_, usize> = violations()
        .filter_map(|(at, violated)| match (&violated.defect, violated.subject) {
            (Defect::UnreachableState { follows_from: None }, Subject::Vertex(state)) => {
                Some((model.vertices[state].span, at))
            }
            _ => None,
        })
        .collect();
    let mut followers: BTreeMap<usize, [usize; 2]> = BTreeMap::new();
    for (at, violated) in violations() {
        let (kind, state) = match violated.defect {
            Defect::UnreachableState { follows_from: Some(state) } => (0, state),
            Defect::DeadTransition { follows_from: Some(state) } => (1, state),
            _ => continue,
        };
        let cause = causes.get(&model.vertices[state].span);
        if let Some(&cause) =
            cause.filter(|&&cause| results[cause].severity >= results[at].severity)
        {
            results[at].folded = true;
            followers.entry(cause).or_default()[kind] += 1;
        }
    }
    for (cause, counts) in followers {
        let parts = counts.into_iter().zip(["more state", "transition"]).filter(|it| it.0 > 0);
        let parts = words::list(parts.map(|(count, noun)| words::count(count, noun)), "and");
        if let Some(remark) = &mut results[cause].remark {
            remark.message += &format!(", which also puts {parts} out of reach");
        }
    }
}

/// What a step does on its way to a violation never counts as done, and the error tells of that.
fn fold_casualties(findings: &[&Finding], results: &mut [CheckResult]) {
    let last_steps = findings.iter().filter_map(|it| Some(violation(it)?.trace.as_ref()?.last()));
    let actions = last_steps.filter(|it| it.violation.is_some()).flat_map(|it| &it.label.actions);
    let begun: BTreeSet<Subject> = actions
        .filter_map(|action| match *action {
            Action::Enter(state) => Some(Subject::Vertex(state)),
            Action::Traverse(transition) => Some(Subject::Transition(transition)),
            _ => None,
        })
        .collect();
    for (finding, result) in findings.iter().zip(results) {
        if let (Some(Violated { defect, subject, .. }), Some(remark)) =
            (violation(finding), &mut result.remark)
            && matches!(defect, Defect::UnreachableState { .. } | Defect::DeadTransition { .. })
            && begun.contains(subject)
        {
            remark.hint = Some("each step that gets this far ends in an error".to_owned());
            result.folded = true;
        }
    }
}

/// A segment is dead as a matter of course if all ways to its pseudostate are.
fn fold_later_segments(findings: &[&Finding], results: &mut [CheckResult], model: &CheckedModel) {
    // In the order of the text, so that the first segment of a cycle is never folded.
    let mut earlier = BTreeSet::new();
    for (finding, result) in findings.iter().zip(results) {
        let Some(transition) = dead_transition(finding, model) else { continue };
        let source = &model.vertices[transition.sources[0]];
        result.folded |= source.pseudostate().is_some()
            && !source.incoming.is_empty()
            && source.incoming.iter().all(|&id| earlier.contains(&model.transitions[id].span));
        earlier.insert(transition.span);
    }
}

/// A deadlock has a result for each state that waits in it, and the first names them all.
fn fold_shared_runs(findings: &[&Finding], results: &mut [CheckResult]) {
    let mut told = BTreeSet::new();
    for (finding, result) in findings.iter().zip(results) {
        if let Some(Defect::Deadlock { blocked }) = violation(finding).map(|it| &it.defect) {
            result.folded = !told.insert(blocked);
        }
    }
}

/// Nobody drew a start that the reader supplied, so nobody needs a warning that it never fires.
fn fold_supplied_starts(findings: &[&Finding], results: &mut [CheckResult], writer: &Writer) {
    let starts = writer.drawn.assumptions.iter().filter(|it| it.id == "start");
    let supplied: BTreeSet<_> = starts.map(|it| it.span).collect();
    for (finding, result) in findings.iter().zip(results) {
        result.folded |= result.severity == Severity::Warning
            && dead_transition(finding, writer.model).is_some_and(|it| supplied.contains(&it.span));
    }
}
