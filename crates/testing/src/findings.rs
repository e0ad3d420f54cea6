//! Holds whole checks of a small model to each other: across engines, threads and reductions.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use veristate_decide::engine;
use veristate_decide::{
    BuiltIn, Check, Defect, Engine, Outcome, Search, Settings, Status, Watch, check,
};
use veristate_model::checked::CheckedModel;
use veristate_model::run::Cause;
use veristate_search::{Components, Limits};
use veristate_semantics::System;

use crate::Difference;
use crate::lock_step::same;

/// Reductions have more to do in models that are too large for the reference semantics.
const MOST_STATES_TO_REDUCE: u64 = 600;

pub fn compare(model: &CheckedModel, engines: &[Engine]) -> Result<(), Difference> {
    let run = |engine, reduce, threads| {
        check(model, &Settings { engine, reduce, threads, ..Settings::default() }, Watch::default())
    };
    let wanted = run(Engine::Reference, false, 1)?;
    let has_cycle = wanted.findings.iter().any(|finding| {
        matches!(&finding.status, Status::Violated(it) if matches!(it.defect, Defect::CompletionCycle { .. }))
    });
    let truth = has_completion_cycle(model);
    same("a cycle of completion steps is misjudged", [truth], [has_cycle], bool::to_string)?;
    for &engine in engines {
        let show = |line: &String| format!("{line}, on {engine:?}");
        let plain = run(engine, false, 1)?;
        let states = |outcome: &Outcome| [format!("{} states", outcome.search.states)];
        same("the numbers of states differ", states(&wanted), states(&plain), show)?;
        same("the findings differ", summary(model, &wanted), summary(model, &plain), show)?;
        let reduced = run(engine, true, 1)?;
        same(
            "a reduction changes the findings",
            summary(model, &wanted),
            summary(model, &reduced),
            show,
        )?;
        let whole = |outcome: &Outcome| [format!("{outcome:?}")];
        same("threads change the outcome", whole(&reduced), whole(&run(engine, true, 3)?), show)?;
    }
    Ok(())
}

/// Holds the reduced search to the plain one, on the interpreter. Gives what each of them counted,
/// unless the model is too large.
pub fn compare_reduced(model: &CheckedModel) -> Result<Option<[Search; 2]>, Difference> {
    let backend = engine::prepare(model, &[], Engine::Interpreter, false)?;
    let is_small = backend
        .lettered(&[])
        .with_graph(&Limits::default(), |graph| graph.explore(MOST_STATES_TO_REDUCE, &|_| false));
    if !is_small.expect("there is no limit") {
        return Ok(None);
    }
    let run = |reduce| {
        let settings = Settings { engine: Engine::Interpreter, reduce, ..Settings::default() };
        check(model, &settings, Watch::default())
    };
    let (plain, reduced) = (run(false)?, run(true)?);
    let [wanted, got] = [&plain, &reduced].map(|outcome| summary(model, outcome));
    same("a reduction changes the findings", wanted, got, String::clone)?;
    Ok(Some([plain.search, reduced.search]))
}

/// What does not depend on which of several equally short runs is shown.
pub fn summary(model: &CheckedModel, outcome: &Outcome) -> BTreeSet<String> {
    use BuiltIn::{
        DeadTransition, Deadlock, Invariant, StuckChoice, StuckObject, UnreachableState,
    };
    let mut lines = BTreeSet::new();
    let mut shortest: BTreeMap<Check, usize> = BTreeMap::new();
    for finding in &outcome.findings {
        let (status, trace) = match &finding.status {
            Status::Holds(trace) => ("holds".to_owned(), trace),
            Status::Unknown(why) => (format!("{why:?}"), &None),
            Status::Violated(it) => match finding.check {
                Check::BuiltIn(
                    Deadlock | Invariant | StuckChoice | StuckObject | UnreachableState
                    | DeadTransition,
                ) => (format!("violated by {:?}", it.subject.drawn(model)), &it.trace),
                _ => ("violated".to_owned(), &it.trace),
            },
        };
        lines.insert(format!("{:?}: {status}", finding.check));
        for trace in trace.iter().filter(|trace| trace.shortest) {
            let least = shortest.entry(finding.check).or_insert(usize::MAX);
            *least = trace.steps.len().min(*least);
        }
    }
    lines.extend(shortest.iter().map(|(check, steps)| format!("{check:?}: in {steps} steps")));
    lines
}

/// Decided on the whole graph, without the test on the diagram that usually spares that search.
fn has_completion_cycle(model: &CheckedModel) -> bool {
    let system = System::new(model);
    let mut numbers = HashMap::new();
    let mut edges: Vec<Vec<(Cause, u32)>> = Vec::new();
    let mut work = vec![(None, system.initial_steps())];
    while let Some((from, steps)) = work.pop() {
        for step in steps {
            let Ok(state) = step.outcome else { continue };
            let to = *numbers.entry(state).or_insert_with_key(|state| {
                work.push((Some(edges.len()), system.steps(state)));
                edges.push(Vec::new());
                edges.len() as u32 - 1
            });
            if let Some(from) = from {
                edges[from].push((step.label.cause, to));
            }
        }
    }
    model.objects.ids().any(|object| {
        let components = Components::of(edges.len(), |from| {
            let own =
                edges[from as usize].iter().filter(move |it| it.0 == Cause::Completion(object));
            own.map(|&(_, to)| to)
        });
        (0..edges.len() as u32).any(|state| components.is_on_a_cycle(state))
    })
}
