//! What has come of a log, in plain words and the model's own names.

use veristate_model::checked::Requirement;
use veristate_model::run::{Snapshot, Violation};
use veristate_runs::monitor::{Breach, Fault, Settings, Stop, Summary, is_monitored};

use super::{Arrow, Monitoring, remark};
use crate::narrate::Narrator;
use crate::report::VERSION;
use crate::{Remark, Verdict, words};

/// `needs_time` if the user has asked for a bound in time to be checked.
pub(super) fn monitoring(
    narrator: &Narrator,
    settings: &Settings,
    summary: Summary,
    needs_time: bool,
) -> Monitoring {
    let arrows = |wanted: bool| {
        let transitions = summary.coverage.iter().filter(|it| it.1 == wanted);
        let arrow = |&(id, _): &(_, bool)| {
            let transition = &narrator.model.transitions[id];
            let location = narrator.places.location(transition.span);
            Arrow { transition: transition.subject.clone(), location }
        };
        transitions.map(arrow).collect()
    };
    let stop = summary.stop.as_ref();
    let lacks_time = summary.untimed == summary.lines;
    let (verdict, remark) = match stop {
        Some(stop) => stopped(narrator, settings, stop),
        None if summary.lines == summary.foreign => (Verdict::Invalid, nothing(&summary)),
        None if needs_time && lacks_time => {
            let remark = Remark::new("`--check` has a bound in time, and no line has a time");
            (Verdict::Invalid, remark.with_hint("call the field with the times `time`"))
        }
        None => (Verdict::Pass, Remark::new("the model explains the log")),
    };
    let unchecked = [
        lacks_time.then(|| "no line has a time, so no timer or deadline was checked".to_owned()),
        unmonitored(narrator, settings).map(|names| format!("not checked: {names}")),
    ];
    let allowed = stop.iter().flat_map(|stop| &stop.allowed);
    let mut allowed: Vec<String> =
        allowed.map(|it| narrator.delivery(it.object, it.event, it.arguments.as_deref())).collect();
    allowed.sort();
    Monitoring {
        version: VERSION,
        verdict,
        lines: summary.lines,
        line: stop.map(|stop| stop.line),
        allowed,
        remark,
        broken: stop.and_then(|stop| match stop.fault {
            Fault::Breach(breach) => Some(broken(narrator, breach).0),
            _ => None,
        }),
        run: stop.and_then(|stop| stop.run.clone()),
        runs: summary.runs,
        skipped: summary.skipped,
        covered: arrows(true),
        uncovered: arrows(false),
        notes: notes(narrator, settings, &summary),
        unchecked: unchecked.into_iter().flatten().filter(|_| verdict == Verdict::Pass).collect(),
        log: String::new(),
        text: stop.map(|stop| stop.text.clone()).unwrap_or_default(),
    }
}

fn stopped(narrator: &Narrator, settings: &Settings, stop: &Stop) -> (Verdict, Remark) {
    let event = &stop.event;
    let remark = match &stop.fault {
        Fault::NotAllowed(states) => {
            let states = places(states.iter().map(|it| narrator.leaves(it).join(", ")));
            let remark =
                Remark::new(format!("`{event}` cannot come here: the model is in {states}"));
            let hint = "if events that fire nothing are harmless, add `--allow unhandled-event`";
            Remark { hint: (!settings.allows_unhandled).then(|| hint.to_owned()), ..remark }
        }
        Fault::Fields(states) => {
            let states = places(states.iter().map(|it| in_full(narrator, it)));
            Remark::new(format!(
                "after `{event}` the model is in {states}, and not as the line says"
            ))
        }
        Fault::Late => {
            Remark::new(format!("`{event}` comes too late: another event was due before"))
                .with_hint(
                    "see that the times are in the right unit, and count from the right start",
                )
        }
        Fault::Impossible(complaint) => remark(complaint.clone()),
        Fault::Breach(breach) => {
            let (_, what) = broken(narrator, *breach);
            Remark { message: format!("every run that explains the log {}", what.message), ..what }
        }
        Fault::Unreadable(complaint) => return (Verdict::Invalid, remark(complaint.clone())),
        Fault::TooLarge => {
            let most = words::count(settings.most, "state");
            let remark =
                Remark::new(format!("the explanations of the log pass the limit of {most}"));
            let hint =
                "log more (`active`, variables, `time`, `--observe`), or raise `--max-states`";
            return (Verdict::Incomplete, remark.with_hint(hint));
        }
    };
    (Verdict::Fail, remark)
}

/// The id of what is broken, and the end of a sentence about a run that breaks it.
fn broken(narrator: &Narrator, breach: Breach) -> (String, Remark) {
    let model = narrator.model;
    let (id, span, what) = match breach {
        Breach::Requirement(id) => {
            let it = &model.requirements[id];
            (&*it.name, it.span, format!("breaks `{}`: {}", it.name, words::one_line(&it.text)))
        }
        Breach::Invariant(state, span) => (
            "invariant",
            span,
            format!("breaks the invariant of `{}`", model.vertices[state].subject),
        ),
        Breach::Step(violation) => {
            let (span, what) = match violation {
                Violation::QueueOverflow(span, _) => (span, "overflows a pool"),
                Violation::Assertion(span) => (span, "fails an assertion"),
                Violation::Range(span) => (span, "meets a value that is out of range"),
                Violation::StuckChoice(at) => (model.vertices[at].span, "is stuck at a choice"),
                Violation::Livelock(object) => (model.objects[object].span, "goes round for ever"),
            };
            (violation.check(), span, what.to_owned())
        }
    };
    (id.to_owned(), narrator.places.remark(span, what))
}

fn nothing(summary: &Summary) -> Remark {
    let remark = Remark::new("no line of the log was held against the model");
    remark.with_hint(match (summary.foreign, summary.skipped) {
        (0, 0) => "the log has no line with an event".to_owned(),
        (0, skipped) => {
            format!("`--pattern` matches none of its {}", words::count(skipped, "line"))
        }
        _ => "none has an event that the model's environment sends".to_owned(),
    })
}

pub(super) fn unbreakable(narrator: &Narrator, requirement: &Requirement) -> Remark {
    let message = format!("a log cannot be held to `{}`", words::one_line(&requirement.text));
    narrator.places.remark(requirement.span, message).with_hint(
        "ask for what a finite run can break, such as `always`, `never` or a deadline with `within`",
    )
}

/// The names of the requirements that a log is not held to, if there are any.
fn unmonitored(narrator: &Narrator, settings: &Settings) -> Option<String> {
    let requirements = settings.requirements.iter().map(|&id| &narrator.model.requirements[id]);
    let open = requirements.filter(|it| !is_monitored(&it.property)).map(|it| &it.name);
    Some(words::names(open, "and")).filter(|names| !names.is_empty())
}

fn notes(narrator: &Narrator, settings: &Settings, summary: &Summary) -> Vec<String> {
    let lines = |number: u64| (number > 0).then(|| words::count(number, "line"));
    let names = |list: String| (!list.is_empty()).then_some(list);
    let notes = [
        lines(summary.skipped).map(|lines| format!("{lines} did not match the pattern")),
        lines(summary.titles).map(|lines| format!("the title above the header has {lines}")),
        lines(summary.foreign).map(|lines| format!("{lines} had no event of the environment")),
        lines(summary.untimed).map(|lines| format!("{lines} had no time, so any time was allowed")),
        names(words::names(&summary.ignored, "and"))
            .map(|names| format!("fields that mean nothing to the model: {names}")),
        unmonitored(narrator, settings)
            .map(|names| format!("requirements that a log is not held to: {names}")),
        summary.doom.map(|breach| {
            format!(
                "unless a signal comes first, the system now {}",
                broken(narrator, breach).1.message
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}

fn places(states: impl Iterator<Item = String>) -> String {
    let named = |it: String| if it.is_empty() { "no state".to_owned() } else { format!("`{it}`") };
    words::list(words::distinct(states).into_iter().map(named), "or")
}

fn in_full(narrator: &Narrator, snapshot: &Snapshot) -> String {
    let values = narrator.variables(snapshot, |_| true).into_iter();
    let values = values.map(|(name, value)| format!("{name} = {value}"));
    narrator.leaves(snapshot).into_iter().chain(values).collect::<Vec<_>>().join(", ")
}
