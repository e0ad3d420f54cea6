//! Holds a translation to its model.
//!
//! Whoever runs the text, be it a reader of ours or an outside tool, gives a [`Testimony`]. That is
//! set beside what our own search says of the model.

mod beside;
mod difference;
mod outside;
mod readers;

use std::path::Path;
use std::time::Instant;

use veristate_model::map::{MapBack, Unreadable};
use veristate_model::{Diagnostic, FileId, Span};
use veristate_read::files::{DiskFiles, Loader};
use veristate_search::{Limits, Stop};
use veristate_semantics::System;
use veristate_validate::{Answer, Run};

use crate::guard::guarded;
use crate::load::{Input, Machine, unreadable};
use crate::narrate::Narrator;
use crate::report::{Difference, Relation, Sides};
use crate::{Notation, Options, Remark, Report, Script, Trace, Validation};

/// Checks that a translation keeps the behaviour of the one state machine in a file.
///
/// It judges a fresh export, or the file `with`. For Promela, SMV, Maude and TChecker it runs the
/// outside tool.
///
/// # Errors
/// If the model or the text cannot be understood, the target cannot say the model, or the outside
/// tool is missing.
pub fn validate(
    path: impl AsRef<Path>,
    against: Notation,
    with: Option<&Path>,
    options: &Options,
) -> Result<Validation, Box<Report>> {
    let (path, started) = (path.as_ref(), Instant::now());
    guarded(&path.display().to_string(), || {
        let mut input = Input::load_named(path, &DiskFiles, options, &Script::default())?;
        crate::export::check_net_options(&input, against, options)?;
        let Machine { diagram, ref model, .. } = input.machine()?;
        let fresh =
            |input: &Input| crate::export::translate(input, diagram, model, against, options);
        let file = match with {
            Some(path) => read(&mut input, path)?,
            None => {
                let text = fresh(&input)?.text;
                input.places.add(format!("{} as {against}", input.file), text)
            }
        };
        let case = Case {
            input: &input,
            narrator: Narrator::new(model, &input.places, &input.diagrams[diagram].invented),
            system: System::new(model),
            against,
            file,
            fresh_map: &|| Ok(fresh(&input)?.map),
            options,
            limits: Limits {
                memory: options.memory_limit(),
                deadline: options.timeout.and_then(|timeout| started.checked_add(timeout)),
                interrupt: Some(&options.monitor.cancelled),
                ..Limits::default()
            },
        };
        let testimony = match against {
            Notation::Promela | Notation::Smv | Notation::Maude | Notation::TChecker => {
                outside::testimony(&case)?
            }
            Notation::Pnml => readers::pnml(&case)?,
            Notation::Sal => readers::sal(&case)?,
            Notation::Uppaal => readers::uppaal(&case)?,
            _ => return Err(input.invalid([no_translation(against)])),
        };
        let with = with.map(|path| path.display().to_string());
        let not_understood = input.not_understood(&input.diagrams[diagram]);
        Ok(Validation { with, not_understood, ..beside::model(&case, testimony)? })
    })?
}

/// A text to be judged, and its model.
struct Case<'a> {
    input: &'a Input,
    narrator: Narrator<'a>,
    system: System<'a>,
    against: Notation,
    /// Among the input's sources.
    file: FileId,
    fresh_map: &'a dyn Fn() -> Result<MapBack, Box<Report>>,
    options: &'a Options,
    limits: Limits<'a>,
}

/// What whoever ran the text has to say.
struct Testimony {
    /// Such as `SPIN 6.5.2`.
    judge: String,
    /// What holds if the verdicts and counts prove to be the model's.
    relation: Relation,
    compared: Vec<String>,
    /// Without the text's extra states. If only the text's are given, they must be the model's count.
    states: Sides<Option<u64>>,
    verdicts: Vec<Said>,
    difference: Option<Difference>,
    extra_run: Option<Difference>,
    stopped: Option<Remark>,
}

/// The text's verdict on a requirement or a check.
struct Said {
    id: String,
    answer: Answer,
    trace: Option<Trace>,
}

impl Case<'_> {
    fn text(&self) -> &str {
        self.input.places.sources.text(self.file)
    }

    /// The text's own map. One that has none is taken to use the names of a fresh export.
    fn map(&self) -> Result<MapBack, Box<Report>> {
        match MapBack::read(self.text(), self.system.model()) {
            Ok(Some(map)) => Ok(map),
            Ok(None) => (self.fresh_map)(),
            Err(Unreadable(line)) => {
                let message = "this line of the map back says nothing of the model";
                let fault = Diagnostic::error(Span::new(self.file, line), message).with_hint(
                    "the text may be of another model, or of other constants; give the same `-D`",
                );
                Err(self.input.refusal(&[fault]))
            }
        }
    }

    /// Fails once a limit of the options is reached.
    fn check_limits(&self) -> Result<(), Stop> {
        self.limits.check_time().and_then(|()| self.limits.check_memory(0))
    }

    /// `None` for a run that has not started.
    fn trace(&self, run: &Run, loop_start: Option<usize>, shortest: bool) -> Option<Trace> {
        let mut steps = run
            .steps
            .iter()
            .map(|it| veristate_decide::TraceStep { time: it.time, ..(&it.step).into() });
        let start = steps.next()?;
        let until = run.steps.last().filter(|last| last.time < run.time).map(|_| run.time);
        let trace = veristate_decide::Trace {
            start,
            steps: steps.collect(),
            loop_start,
            shortest,
            until,
            pauses: Vec::new(),
            passed_over: Vec::new(),
        };
        Some(self.narrator.trace(&trace))
    }
}

impl Testimony {
    fn new(judge: String, relation: Relation) -> Self {
        Self {
            judge,
            relation,
            compared: Vec::new(),
            states: Sides::default(),
            verdicts: Vec::new(),
            difference: None,
            extra_run: None,
            stopped: None,
        }
    }
}

fn read(input: &mut Input, path: &Path) -> Result<FileId, Box<Report>> {
    let name = path.display().to_string();
    let loaded = Loader::new(&DiskFiles, path).open(path);
    let loaded = loaded.map_err(|refusal| input.invalid([unreadable(&name, &refusal)]))?;
    Ok(input.places.add(name, veristate_read::xmi::decode(&loaded.bytes).into_owned()))
}

fn no_translation(notation: Notation) -> Remark {
    Remark::new(format!("`{notation}` is no translation of a model's behaviour"))
        .with_hint("validate against promela, smv, maude, tchecker, uppaal, pnml or sal")
}

/// Why a comparison was cut short.
fn cut_short(stop: Stop) -> Remark {
    let (reason, hint) = match stop {
        Stop::Memory => ("reached its memory limit", "raise `--memory`, or make the model smaller"),
        Stop::Timeout => ("ran out of time", "raise `--timeout`, or make the model smaller"),
        Stop::Interrupted | Stop::Error => ("was interrupted", "make the model smaller with `-D`"),
    };
    Remark::new(format!("the comparison {reason}")).with_hint(hint)
}
