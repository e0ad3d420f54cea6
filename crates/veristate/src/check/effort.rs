//! The means that a search is given, and the account of what it did with them.

use std::time::Duration;

use veristate_decide::{self as decide, BuiltIn, Check, Limit, Part, Settings, Site, Watch};
use veristate_model::checked::CheckedModel;

use crate::narrate::Narrator;
use crate::policy::{Policy, id, usual_severity};
use crate::{Growth, Monitor, Progress, Reduction, Search, Severity, Stopped};

pub(crate) fn settings(model: &CheckedModel, policy: &Policy) -> Settings {
    let options = policy.options;
    let severity = |check| policy.severity(id(model, check), usual_severity(check));
    let requirements = model.requirements.ids().map(Check::Requirement);
    let checks = BuiltIn::ALL.map(Check::BuiltIn).into_iter().chain(requirements);
    let is_denied = |&check: &BuiltIn| {
        !check.is_error() && severity(Check::BuiltIn(check)) == Some(Severity::Error)
    };
    Settings {
        engine: options.engine.for_decide(),
        threads: options.thread_count(),
        reduce: !options.no_reduce,
        memory: options.memory_limit(),
        timeout: options.timeout,
        after_error: options.after_error.for_decide(),
        skipped: checks.filter(|&check| severity(check).is_none()).collect(),
        denied: BuiltIn::ALL.into_iter().filter(is_denied).collect(),
        insist_on_stuck_object: policy.insists_on(BuiltIn::StuckObject.id()),
        random: options.random_runs.map(|runs| decide::Random { runs, seed: options.seed }),
    }
}

/// Calls `work` with the means to tell `monitor` of a search at `site`.
pub(crate) fn watched<T>(monitor: &Monitor, site: Site, work: impl FnOnce(Watch) -> T) -> T {
    let progress = monitor.on_progress.as_ref().map(|tell| {
        move |decide::Progress { states, depth, bytes, .. }| tell(Progress { states, depth, bytes })
    });
    let progress = progress.as_ref().map(|tell| tell as &(dyn Fn(decide::Progress) + Sync));
    work(Watch { progress, interrupt: Some(&monitor.cancelled), site })
}

pub(crate) fn search(search: &decide::Search, time: Duration, narrator: &Narrator) -> Search {
    let reduction = |reduction: &decide::Reduction| match reduction {
        decide::Reduction::PartialOrder => Reduction::PartialOrder,
        decide::Reduction::Symmetry => Reduction::Symmetry,
        decide::Reduction::DeadSlots => Reduction::DeadSlots,
    };
    Search {
        states: search.states,
        steps: search.steps,
        complete: search.stopped.is_none(),
        seconds: time.as_micros() as f64 / 1e6,
        stopped: search.stopped.map(stopped),
        growth: search.growth.iter().map(|part| growth(part, narrator)).collect(),
        reductions: search.reductions.iter().map(reduction).collect(),
        resumed: search.resumed,
        cluster: None,
    }
}

pub(crate) fn stopped(limit: Limit) -> Stopped {
    match limit {
        Limit::Memory => Stopped::Memory,
        Limit::Timeout => Stopped::Timeout,
        Limit::Interrupted => Stopped::Interrupted,
        Limit::Error => Stopped::Error,
        Limit::Random => Stopped::Random,
        Limit::NoStart => Stopped::NoStart,
    }
}

fn growth(growth: &decide::Growth, narrator: &Narrator) -> Growth {
    let model = narrator.model;
    let (subject, span, hint) = match growth.part {
        Part::Variable(variable) => (
            narrator.variable(variable),
            model.variables[variable].span,
            "give it a smaller range, or reset it when its value no longer matters".to_owned(),
        ),
        Part::Pool(object) => {
            let object = &model.objects[object];
            let hint = format!(
                "its machine has `queue {}`: lower that, have senders wait for an answer, or set \
                 `option environment = patient`",
                object.queue
            );
            (format!("pool of {}", object.name), object.span, hint)
        }
    };
    Growth { subject, values: growth.values, hint, location: narrator.places.location(span) }
}
