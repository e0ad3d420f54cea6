//! Holds the requirements on runs to their plain meaning, on random models with random requirements.
//!
//! The judge shares no search with the product: it has the whole graph of the reference semantics
//! (`positions`), finds fair runs by fixpoints (`meaning`), and takes each run that a finding shows
//! once more (`lasso`).

mod claim;
mod lasso;
mod meaning;
mod positions;
mod rivals;

use std::ops::AddAssign;

use fastrand::Rng;
use veristate_decide::{
    AfterError, Check, Engine, Outcome, Settings, Status, Trace, Undecided, Watch, check,
};
use veristate_model::checked::CheckedModel;

use crate::{Difference, Draft, Failure, compile, generate};
use claim::{ATOMS, Claim};
use positions::Positions;

/// What was compared.
#[derive(Clone, Copy, Debug, Default)]
pub struct TemporalTally {
    /// Those that were small enough.
    pub models: usize,
    pub holding: usize,
    pub violated: usize,
    /// Formulas that were decided both as LTL and as CTL.
    pub pairs: usize,
    pub lassos: usize,
}

/// The text of a seed's model, with its requirements on runs.
pub fn temporal_model(seed: u64) -> String {
    let trial = Trial::new(seed);
    trial.text(&trial.draft.text())
}

/// Judges the requirements of a seed's model on `engines`. The model is shrunk if it fails.
pub fn try_temporal(seed: u64, engines: &[Engine]) -> Result<TemporalTally, Failure> {
    let trial = Trial::new(seed);
    trial.compare(&trial.draft.text(), engines).map_err(|first| {
        let compare = |_: &CheckedModel, text: &str| trial.compare(text, engines);
        let failure = trial.draft.clone().failure(seed, first, compare);
        Failure { text: trial.text(&failure.text), ..failure }
    })
}

struct Trial {
    draft: Draft,
    fairness: &'static str,
    atoms: [String; ATOMS],
    claims: Vec<Claim>,
}

impl Trial {
    /// Every other model has all of UML, and the rest are made to put fairness to the test.
    fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let draft = if seed % 2 == 1 { generate(seed).0 } else { rivals::draft(random) };
        Self {
            atoms: claim::atoms(random, &draft.text()),
            draft,
            fairness: ["none", "weak", "strong"][random.usize(..3)],
            claims: claim::claims(random),
        }
    }

    /// The model with these requirements in the place of its own: first one for each atom.
    fn text(&self, model: &str) -> String {
        let is_replaced = |it: &&str| it.starts_with("check ") || it.starts_with("option fairness");
        let mut lines = Vec::from_iter(model.lines().filter(|it| !is_replaced(it)).map(Into::into));
        lines.push(format!("option fairness = {}", self.fairness));
        let atoms = self.atoms.iter().map(|atom| format!("reachable {atom}"));
        let all = atoms.chain(self.claims.iter().map(|claim| claim.text(&self.atoms)));
        lines.extend(all.enumerate().map(|(number, text)| format!("check t{number}: {text}")));
        lines.join("\n") + "\n"
    }

    fn compare(&self, model: &str, engines: &[Engine]) -> Result<TemporalTally, Difference> {
        let model = compile(&self.text(model)).map_err(|errors| Difference {
            kind: "a requirement is refused",
            details: format!("{errors:?}"),
        })?;
        let atoms = model.requirements.values().take(ATOMS).map(|it| it.property.conditions()[0]);
        let Some(positions) = Positions::of(&model, atoms.collect()) else {
            return Ok(TemporalTally::default());
        };
        let truths = Vec::from_iter(self.claims.iter().map(|it| meaning::holds(it, &positions)));
        let mut tally = TemporalTally { models: 1, ..TemporalTally::default() };
        let ways = engines.iter().map(|&engine| (engine, true)).chain([(Engine::Reference, false)]);
        for (engine, reduce) in ways.chain([(Engine::Interpreter, false)]) {
            let after_error = AfterError::KeepGoing;
            let settings = Settings { engine, reduce, after_error, ..Settings::default() };
            let outcome = check(&model, &settings, Watch::default())?;
            let judged = self.judge(&model, &outcome, &positions, &truths);
            tally = judged.map_err(|Difference { kind, details }| Difference {
                kind,
                details: format!("{details}, on {engine:?} with reductions {reduce}"),
            })?;
        }
        Ok(tally)
    }

    fn judge(
        &self,
        model: &CheckedModel,
        outcome: &Outcome,
        positions: &Positions,
        truths: &[bool],
    ) -> Result<TemporalTally, Difference> {
        let mut tally = TemporalTally { models: 1, ..TemporalTally::default() };
        let mut previous = None;
        let requirements = model.requirements.iter().skip(ATOMS);
        for ((id, requirement), (claim, &truth)) in requirements.zip(self.claims.iter().zip(truths))
        {
            let wrong = |kind| Difference { kind, details: requirement.name.clone() };
            let finding = outcome.findings.iter().find(|it| it.check == Check::Requirement(id));
            let (holds, trace) = verdict(&finding.expect("each has a finding").status)
                .map_err(|_| wrong("a requirement is not decided"))?;
            if let Claim::Ctl { repeats_ltl: true, .. } = claim {
                tally.pairs += 1;
                if previous != Some(holds) {
                    return Err(wrong("LTL and CTL disagree"));
                }
            }
            if holds != truth {
                return Err(wrong(if holds { "a wrong pass" } else { "a wrong failure" }));
            }
            lasso::confirm(claim, holds, trace, positions).map_err(wrong)?;
            *(if holds { &mut tally.holding } else { &mut tally.violated }) += 1;
            tally.lassos += usize::from(trace.is_some_and(|it| it.loop_start.is_some()));
            previous = Some(holds);
        }
        Ok(tally)
    }
}

fn verdict(status: &Status) -> Result<(bool, Option<&Trace>), Undecided> {
    match status {
        Status::Holds(trace) => Ok((true, trace.as_ref())),
        Status::Violated(violated) => Ok((false, violated.trace.as_ref())),
        Status::Unknown(why) => Err(*why),
    }
}

impl AddAssign for TemporalTally {
    fn add_assign(&mut self, other: Self) {
        self.models += other.models;
        self.holding += other.holding;
        self.violated += other.violated;
        self.pairs += other.pairs;
        self.lassos += other.lassos;
    }
}
