//! Holds the search of zones to the search in whole units, and whole checks of a timed model to each
//! other: across engines, threads, reductions and units of time.

use veristate_decide::engine::{self, Condition, Goals, Telling};
use veristate_decide::{
    AfterError, Check, Defect, Engine, Outcome, Settings, Status, TightBound, Undecided, Watch,
    check,
};
use veristate_model::checked::{CheckedModel, Property, Value};
use veristate_search::Limits;

use crate::findings::summary;
use crate::lock_step::same;
use crate::{Difference, WholeUnits, compile};

/// Larger models are left out.
const MOST_STATES: usize = 1500;
const MILLION: Value = 1_000_000;
/// Longer than any bound that a random model has.
const LONG: Value = 40;

pub fn compare(model: &CheckedModel, text: &str, engines: &[Engine]) -> Result<(), Difference> {
    let Some(truth) = WholeUnits::explore(model, MOST_STATES) else { return Ok(()) };
    let run = |model, engine, reduce, threads| {
        check(model, &Settings { engine, reduce, threads, ..Settings::default() }, Watch::default())
    };
    let wanted = run(model, Engine::Reference, false, 1)?;
    compare_verdicts(model, &truth, &wanted)?;
    let told = |outcome: &Outcome, scale| {
        summary(model, outcome).into_iter().chain(bounds(outcome, scale))
    };
    let scaled = compile(&text.replace("const T = 1\n", &format!("const T = {MILLION}\n")));
    let scaled = scaled.expect("a larger unit is as well-formed");
    for &engine in engines {
        compare_states(model, &truth, engine)?;
        let show = |line: &String| format!("{line}, on {engine:?}");
        let (plain, reduced) = (run(model, engine, false, 1)?, run(model, engine, true, 1)?);
        same("the findings differ", told(&wanted, 1), told(&plain, 1), show)?;
        same("a reduction changes the findings", told(&wanted, 1), told(&reduced, 1), show)?;
        let whole = |outcome: &Outcome| [format!("{outcome:?}")];
        same(
            "threads change the outcome",
            whole(&reduced),
            whole(&run(model, engine, true, 3)?),
            show,
        )?;

        let large = run(&scaled, engine, false, 1)?;
        let verdicts = |outcome: &Outcome, scale| {
            let statuses = outcome
                .findings
                .iter()
                .map(|it| format!("{:?}: {:?}", it.check, holds(&it.status)));
            let zones = format!("{} zones", outcome.search.states);
            Vec::from_iter(statuses.chain(bounds(outcome, scale)).chain([zones]))
        };
        same("the unit of time matters", verdicts(&plain, MILLION), verdicts(&large, 1), show)?;
    }
    Ok(())
}

fn compare_states(
    model: &CheckedModel,
    truth: &WholeUnits,
    engine: Engine,
) -> Result<(), Difference> {
    let (conditions, goals) = (Condition::all(model, &Settings::default()), Goals::new(|_| true));
    let backend = engine::prepare(model, &conditions, engine, false)?;
    let system = backend.timed(Telling::Goals(&goals));
    let found =
        veristate_zones::explore(&*system, &Limits::default(), AfterError::KeepGoing, &|_| false);
    let stepper = backend.stepper();
    let snapshots = found.states().map(|state| stepper.snapshot(state));
    same("zones reach other states", truth.snapshots(), snapshots, |it| format!("{it:?}"))?;
    let met = found.pass.raised.keys().map(|&id| goals.goal(id));
    same("zones meet other goals", truth.goals(&conditions), met, |it| format!("{it:?}"))
}

fn compare_verdicts(
    model: &CheckedModel,
    truth: &WholeUnits,
    outcome: &Outcome,
) -> Result<(), Difference> {
    let has = |wanted: fn(&Defect) -> bool| {
        [outcome
            .findings
            .iter()
            .any(|it| matches!(&it.status, Status::Violated(it) if wanted(&it.defect)))]
    };
    let timelock = has(|it| matches!(it, Defect::Timelock { .. }));
    same("a timelock is misjudged", [truth.has_timelock()], timelock, bool::to_string)?;
    let cycle = has(|it| matches!(it, Defect::CompletionCycle { .. }));
    same(
        "a cycle of completion steps is misjudged",
        [truth.has_completion_cycle()],
        cycle,
        bool::to_string,
    )?;
    for finding in &outcome.findings {
        let Check::Requirement(id) = finding.check else { continue };
        let requirement = &model.requirements[id];
        if finding.status == Status::Unknown(Undecided::ClockValues) {
            continue;
        }
        let Some(wanted) = truth.holds(&requirement.property) else { continue };
        let show = |verdict: &Option<bool>| format!("{}: {verdict:?}", requirement.name);
        same("a requirement is misjudged", [Some(wanted)], [holds(&finding.status)], show)?;

        let Some(tight) = tight_bound(&finding.status) else { continue };
        let holds_with = |bound| truth.holds(&with_bound(&requirement.property, bound));
        let tighter =
            if matches!(requirement.property, Property::LeadsToNotBefore(..)) { 1 } else { -1 };
        let is_right = match tight {
            TightBound::Is(bound) => {
                [bound, bound + tighter].map(holds_with) == [Some(true), Some(false)]
            }
            TightBound::None => holds_with(LONG) == Some(false),
            TightBound::Unknown => false,
        };
        same("a tight bound is wrong", [true], [is_right], |_| {
            format!("{}: {tight:?}", requirement.name)
        })?;
    }
    Ok(())
}

fn holds(status: &Status) -> Option<bool> {
    match status {
        Status::Holds(_) => Some(true),
        Status::Violated(_) => Some(false),
        Status::Unknown(_) => None,
    }
}

fn tight_bound(status: &Status) -> Option<TightBound> {
    match status {
        Status::Violated(it) if let Defect::Untimely { tight, .. } = it.defect => Some(tight),
        _ => None,
    }
}

/// The tight bounds, each multiplied by `scale`.
fn bounds(outcome: &Outcome, scale: Value) -> Vec<String> {
    let line = |check, tight| match tight {
        TightBound::Is(bound) => format!("{check:?}: tight at {}", bound * scale),
        other => format!("{check:?}: tight bound {other:?}"),
    };
    outcome
        .findings
        .iter()
        .filter_map(|it| Some(line(it.check, tight_bound(&it.status)?)))
        .collect()
}

fn with_bound(property: &Property, bound: Value) -> Property {
    let mut changed = property.clone();
    if let Property::LeadsToWithin(.., old)
    | Property::LeadsToNotBefore(.., old)
    | Property::ReachableWithin(_, old)
    | Property::EventuallyWithin(_, old) = &mut changed
    {
        *old = bound;
    }
    changed
}
