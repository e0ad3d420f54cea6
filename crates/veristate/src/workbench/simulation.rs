//! The server's side of a simulation. It keeps nothing: each request has all the moves so far.

use serde::{Deserialize, Serialize};

use super::checker::Findings;
use crate::show::{RunView, Stage, StepView};
use crate::{Session, Simulator, Trace};

#[derive(Deserialize)]
pub(super) struct Request {
    /// Of the findings that the page shows, in which the numbers below count.
    revision: u64,
    diagram: usize,
    origin: Option<Origin>,
    moves: Vec<Move>,
}

/// The first steps of a result's run.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    of_trial: bool,
    result: usize,
    steps: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Move {
    Take(usize),
    /// For a length of time, or until the next timer.
    Wait(Option<String>),
}

/// Where the moves have led.
#[derive(Serialize)]
pub(super) struct Position {
    run: Option<RunView>,
    possible: Vec<StepView>,
    ending: Option<&'static str>,
    /// `None` in a model with no time.
    timers: Option<Vec<String>>,
}

impl Request {
    /// # Errors
    /// With the words for the user, if a move cannot be made.
    pub(super) fn answer(&self, findings: &Findings) -> Result<Position, String> {
        let outdated = || "the file has been checked again since".to_owned();
        let input = findings.file.report.input.as_ref();
        let input = input
            .filter(|it| self.revision == findings.revision && self.diagram < it.diagrams.len());
        let input = input.ok_or_else(outdated)?;
        let stage = Stage::new(input, self.diagram);
        let model = stage.model.clone().ok_or("this diagram cannot be run")?;
        let simulator = Simulator::of(input.clone(), self.diagram, model);
        let mut session = match &self.origin {
            None => simulator.session(),
            Some(origin) => {
                let trace = self.trace(origin, findings).ok_or_else(outdated)?;
                Session::along(&simulator, trace, origin.steps).ok_or_else(outdated)?
            }
        };
        for each in &self.moves {
            match each {
                Move::Take(index) if session.take(*index) => {}
                Move::Take(_) => return Err("there is no such step".to_owned()),
                Move::Wait(length) => session.wait(length.as_deref()).map_err(|why| why.message)?,
            }
        }
        let possible: Vec<StepView> =
            session.possible().iter().map(|it| StepView::of(it, &stage)).collect();
        Ok(Position {
            run: session.trace().map(|trace| RunView::of(&trace, &stage, "simulation")),
            ending: possible.is_empty().then(|| session.ending()),
            possible,
            timers: session.has_time().then(|| session.timers()),
        })
    }

    fn trace<'a>(&self, origin: &Origin, findings: &'a Findings) -> Option<&'a Trace> {
        let result = match origin.of_trial {
            true => findings
                .trial
                .as_ref()
                .filter(|it| it.0.diagram == self.diagram)?
                .1
                .report
                .results
                .get(origin.result),
            false => findings
                .file
                .report
                .results
                .get(origin.result)
                .filter(|it| it.diagram == self.diagram),
        };
        result?.trace.as_ref()
    }
}
