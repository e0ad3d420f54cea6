//! Holds partial order to the plain search, on models that are made for it and are too large for the
//! reference semantics.

use std::collections::BTreeSet;
use std::time::Duration;

use veristate_decide::{
    AfterError, BuiltIn, Check, Engine, Outcome, Reduction, Settings, Status, Watch, check,
};
use veristate_model::checked::CheckedModel;

use crate::generate::network;
use crate::lock_step::same;
use crate::{Difference, Failure, compile};

/// The few networks that take longer than this are passed over.
const PATIENCE: Duration = Duration::from_secs(2);

/// The text of a seed's network.
pub fn network(seed: u64) -> String {
    well_formed(seed).0.text()
}

/// Returns how many states partial order saved on the network of a seed, which is shrunk if it fails.
pub fn try_network(seed: u64) -> Result<usize, Failure> {
    let (draft, model) = well_formed(seed);
    compare(&model).map_err(|first| draft.failure(seed, first, |model, _| compare(model)))
}

fn well_formed(seed: u64) -> (crate::Draft, CheckedModel) {
    let mut drafts = (0..100).map(|attempt| network::draft(seed, attempt));
    let found = drafts.find_map(|draft| compile(&draft.text()).ok().map(|it| (draft, it)));
    found.expect("most drafts are well-formed")
}

fn compare(model: &CheckedModel) -> Result<usize, Difference> {
    let run = |reduce| {
        let settings = Settings {
            engine: Engine::Interpreter,
            reduce,
            timeout: Some(PATIENCE),
            after_error: AfterError::KeepGoing,
            // The second pass is never reduced.
            skipped: [BuiltIn::StuckObject, BuiltIn::Livelock].map(Check::from).into(),
            ..Settings::default()
        };
        check(model, &settings, Watch::default())
    };
    let reduced = run(true)?;
    if !reduced.search.reductions.contains(&Reduction::PartialOrder) {
        return Ok(0);
    }
    let plain = run(false)?;
    if plain.search.stopped.or(reduced.search.stopped).is_some() {
        return Ok(0);
    }
    same("partial order changes the findings", places(&plain), places(&reduced), String::clone)?;
    Ok(plain.search.states.saturating_sub(reduced.search.states) as usize)
}

/// Each finding with its place, and the length of its run if that is said to be shortest.
fn places(outcome: &Outcome) -> BTreeSet<String> {
    let lines = outcome.findings.iter().map(|finding| {
        let (status, trace) = match &finding.status {
            Status::Holds(trace) => ("holds".to_owned(), trace),
            Status::Unknown(why) => (format!("{why:?}"), &None),
            Status::Violated(it) => (format!("violated at {:?}", it.span), &it.trace),
        };
        let steps = trace.as_ref().filter(|it| it.shortest).map(|it| it.steps.len());
        format!("{:?}: {status}, {steps:?}", finding.check)
    });
    lines.collect()
}
